"""Section 3.2 of the BEAT paper: the set that is best on average reveals nothing.

Two equally likely types play rounds that pay 1 or 0. Set A pays with probability 0.8 for the first
type and 0.2 for the second. Set B pays with 0.6 for both, so greedy takes B and never learns.
"""

from typing import NamedTuple

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.bayes.informed import BUDGET, Informed
from beat_core.bayes.learner import Learner, Selector
from beat_core.bayes.selectors import baseline

PAYS = np.array([[0.8, 0.6], [0.2, 0.6]])  # type by set
OUTCOMES = np.stack([1 - PAYS, PAYS], axis=-1)
EPISODES, ROUNDS = 5, 20


class TrapRuns(NamedTuple):
    """The mean total regret against each type's best set, and each run's belief in its type."""

    regret: Estimate
    belief_in_truth: Floats


def simulate_trap(selector: str, rng: np.random.Generator, runs: int) -> TrapRuns:
    """Play 100 rounds in each run."""
    loss, prior = 1 - PAYS, np.full(2, 0.5)
    true_type = np.arange(runs) % 2
    rule: Selector
    if selector == "default":
        rule = Informed(np.broadcast_to(loss, (BUDGET + 1, 1, 2, 2)), lambda _: OUTCOMES)
    else:
        rule = baseline(selector, loss, prior, rng, true_type=true_type)
    learner = Learner(prior, rule, runs)
    regrets = np.zeros(runs)
    for _ in range(EPISODES):
        for _ in range(ROUNDS):
            chosen = learner.select(learner.state)
            paid = (rng.random(runs) < PAYS[true_type, chosen]).astype(int)
            regrets += PAYS.max(axis=1)[true_type] - PAYS[true_type, chosen]
            learner.observe(np.log(OUTCOMES)[:, chosen, paid].T, 1.0 - paid)
        learner.end_episode()
    belief_in_truth = learner.belief[np.arange(runs), true_type]
    return TrapRuns(Estimate.of(regrets, true_type), belief_in_truth)
