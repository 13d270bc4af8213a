from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from beat_core import MDP, BeatError, solve
from beat_tools.bench.problems import FAMILIES


def by_plain_iteration(mdp, sweeps=3000):
    values = np.zeros(mdp.states)
    for _ in range(sweeps):
        values = (mdp.loss + mdp.discount * (mdp.transitions @ values).reshape(mdp.loss.shape)).min(
            0
        )
    return values


def test_putermans_two_state_example_has_its_closed_form():
    stay_or_leave, leave = [[0.5, 0.5], [0, 1]], [[0, 1], [0, 1]]
    mdp = MDP.of([stay_or_leave, leave], [[-5, 1], [-10, 1]], discount=0.95)

    assert solve(mdp) == pytest.approx([-(5 - 5.5 * 0.95) / ((1 - 0.475) * 0.05), 20], abs=1e-6)


def test_an_episode_that_ends_one_time_in_four_takes_four_steps():
    assert solve(MDP.of([[[0.75]]], [[1.0]])) == pytest.approx([4.0], abs=1e-6)


def test_an_absorbing_goal_ends_an_episode_too():
    assert solve(MDP.of([[[0.5, 0.5], [0, 1]]], [[3.0, 0.0]])) == pytest.approx([6, 0], abs=1e-6)


@pytest.mark.parametrize("states", [100, 2500])
@pytest.mark.parametrize("family", FAMILIES)
def test_each_method_meets_the_tolerance(family, states, rng):
    mdp = FAMILIES[family](states, rng)

    assert solve(mdp, 1e-4) == pytest.approx(by_plain_iteration(mdp), abs=1e-4)


def test_a_slowly_mixing_problem_with_no_goal_is_solved(rng):
    maze = FAMILIES["grid world"](2500, rng)
    mdp = MDP(maze.transitions, rng.normal(size=maze.loss.shape), 0.99)

    assert solve(mdp, 1e-4) == pytest.approx(by_plain_iteration(mdp), abs=1e-4)


@given(st.integers(0, 10**6), st.integers(1, 30), st.sampled_from([0.3, 0.9, 1.0]), st.booleans())
def test_any_small_problem_is_solved(seed, states, discount, ends):
    rng = np.random.default_rng(seed)
    going_on = rng.uniform(0.3, 0.9, (3, states, 1)) if ends or discount == 1 else 1.0
    loss = rng.uniform(0.1 if discount == 1 else -1, 1, (3, states))
    mdp = MDP.of(list(going_on * rng.dirichlet(np.full(states, 0.1), (3, states))), loss, discount)

    assert solve(mdp, 1e-5) == pytest.approx(by_plain_iteration(mdp, 250), abs=1e-5)


@pytest.mark.parametrize("family", ["random sparse", "queue"])
def test_a_discount_next_to_one_still_ends_near_the_fixed_point(family, rng):
    mdp = replace(FAMILIES[family](50, rng), discount=1 - 1e-7)

    values = solve(mdp, 1e-9)

    assert mdp.q_values(values).min(axis=0) == pytest.approx(values, rel=1e-12)


def test_an_episode_that_never_ends_is_refused():
    with pytest.raises(BeatError, match="never end"):
        solve(MDP.of([[[1.0]]], [[1.0]]))


@pytest.mark.parametrize(
    ("transitions", "loss", "discount", "cause"),
    [
        ([[[1.5]]], [[1]], 0.9, "sum to at most 1"),
        ([[[np.nan]]], [[1]], 0.9, "probabilities"),
        ([[[1.0]]], [[1, 2]], 0.9, "2 x 2"),
        ([[[1.0]]], [[np.inf]], 0.9, "finite"),
        ([[[1.0]]], [[1]], 1.1, "discount"),
    ],
)
def test_a_bad_problem_names_its_fault(transitions, loss, discount, cause):
    with pytest.raises(BeatError, match=cause):
        MDP.of(transitions, loss, discount)
