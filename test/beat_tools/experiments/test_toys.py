import math

import numpy as np
import pytest

from beat_core.bayes import beb
from beat_core.bayes.estimates import Estimate
from beat_tools.experiments import chain
from beat_tools.experiments.trap import simulate_trap


@pytest.mark.parametrize(
    ("selector", "exact"),
    [("greedy", 10), ("beat", 5.114), ("thompson", 1.76), ("default", 1.148), ("oracle", 0)],
)
def test_the_traps_regrets_are_the_exact_ones(selector, exact, rng):
    mean, se = simulate_trap(selector, rng, 10_000).regret

    assert mean == pytest.approx(exact, abs=3 * se + 1e-9)


def test_the_true_type_wins_with_exploration_and_never_without(rng):
    assert simulate_trap("greedy", rng, 100).belief_in_truth == pytest.approx(0.5)
    assert (simulate_trap("beat", rng, 2000).belief_in_truth > 0.5).mean() > 0.98


def test_the_less_tried_lever_wins_above_a_beta_of_1_041():
    assert chain.lever_scores(2) == pytest.approx([0.539, 0.650], abs=1e-3)
    assert [chain.lever_scores(beta).argmax() for beta in (1.04, 1.042)] == [0, 1]


def test_planning_on_the_known_chain_gives_its_optimum():
    reward = np.einsum("ast,st->as", chain.TRANSITIONS, chain.REWARD)

    q = beb.plan(chain.TRANSITIONS[..., None], reward[..., None], 1000)

    assert q[:, 0].max() == pytest.approx(3665.8, abs=0.05)


@pytest.mark.parametrize(
    ("selector", "reward", "error"),
    [("beb", 3453, 5), ("mbie", 3442, 5), ("exploit", 2230, 12), ("thompson", 2884, 9)],
)
def test_the_chains_rewards_match_an_independent_implementation(selector, reward, error, rng):
    mean, se = Estimate.of(chain.simulate_chain(selector, rng, 600).sum(axis=0))

    assert mean == pytest.approx(reward, abs=3 * math.hypot(se, error))
