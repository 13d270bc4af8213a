import numpy as np
import pytest

from beat_core import MDP, Beat, BeatError
from beat_core.bayes.belief import information, update_log_belief
from beat_core.bayes.learner import Learner
from beat_core.bayes.selectors import Published


def test_belief_keeps_the_odds_when_likelihoods_underflow():
    posterior = np.exp(update_log_belief(np.log([0.5, 0.5]), np.log([3.0, 1.0]) - 2000))

    assert posterior == pytest.approx([0.75, 0.25])


def test_a_step_that_no_type_explains_leaves_that_users_belief_as_it_was():
    before = np.log([[0.2, 0.8], [0.5, 0.5]])

    after = np.exp(update_log_belief(before, np.array([[-np.inf, -np.inf], [0, -np.inf]])))

    assert after == pytest.approx(np.array([[0.2, 0.8], [1, 0]]))


def test_a_set_that_reveals_the_type_is_worth_one_bit():
    outcomes = np.array([[[1, 0], [0.5, 0.5]], [[0, 1], [0.5, 0.5]]])

    assert information(np.array([[0.5, 0.5]]), outcomes)[0] == pytest.approx([np.log(2), 0])


def test_published_beat_chooses_after_steps_0_k_2k(rng):
    learner = Learner(np.ones(1), Published(np.arange(50.0)[None], [1.0], rng), 100, period=3)
    sets = [learner.select(learner.state)]
    for _ in range(7):
        learner.observe(np.zeros((100, 1)))
        sets.append(learner.select(learner.state))

    assert not sets[0].any()
    assert np.diff(sets, axis=0).any(axis=1).tolist() == [1, 0, 0, 1, 0, 0, 1]


def test_published_beat_explores_by_its_schedule_and_the_last_entry_holds(rng):
    learner = Learner(np.ones(1), Published(np.array([[0.0, 1.0]]), [0.5, 0.2], rng), 20_000)
    learner.observe(np.zeros((20_000, 1)))
    shares = []
    for _ in range(3):
        shares.append(learner.select(learner.state).mean())
        learner.end_episode()

    assert shares == pytest.approx([0.25, 0.1, 0.1], abs=0.01)


def trap(**options):
    def user(pays):
        rows = [[[1 - p, p]] * 2 for p in (pays, 0.6)]
        return MDP.of(rows, [[1 - pays] * 2, [0.4] * 2], discount=0.9)

    return Beat({"sharp": user(0.8), "blunt": user(0.2)}, {"A": [0], "B": [1]}, **options)


def test_values_are_each_types_loss_under_each_set():
    assert trap().values == pytest.approx(np.array([[2, 4], [8, 4]]), abs=1e-5)


@pytest.mark.parametrize(("prior", "first"), [(None, "B"), ([9, 1], "A")])
@pytest.mark.parametrize("selector", ["beat", "greedy", "static"])
def test_the_first_choice_is_the_populations_best_set(selector, prior, first):
    assert trap(selector=selector, prior=prior).action_set == first


def test_the_default_explores_where_greedy_would_learn_nothing_and_then_stops():
    beat = trap()
    offered = [beat.action_set, *(beat.observe(0, 0, 0) for _ in range(3))]

    assert offered == ["A", "A", "A", "B"]
    assert beat.posterior["blunt"] == pytest.approx(64 / 65)


def test_a_step_outside_the_problem_is_refused():
    with pytest.raises(BeatError, match=r"state 2 is not in 0\.\.1"):
        trap().observe(0, 0, 2)
