"""The trap, the levers and the chain. Each yields points for `charts`."""

from collections.abc import Iterator

import numpy as np

from beat_core.bayes.estimates import Estimate
from beat_core.names import SELECTORS
from beat_tools.experiments.chain import BETA, lever_scores, simulate_chain
from beat_tools.experiments.paper.charts import Point
from beat_tools.experiments.trap import simulate_trap

LABELS = {"beb": "BEB", "mbie": "MBIE-EB", "exploit": "no bonus"}
BETAS = (0, 1, 3, 10, 20, 30, 50, 100)
BLOCK = 50  # steps


def trap(rng: np.random.Generator) -> Iterator[Point]:
    """Each selector's regret, and how sure it ends."""
    for name in SELECTORS:
        regret, belief = simulate_trap(name, rng, 20_000)
        yield ("trap", "total regret", "regret", name), regret
        yield ("trap", "belief in the true type", "belief", name), Estimate.of(belief)


def levers() -> Iterator[Point]:
    """Each lever's score as the bonus grows."""
    for beta in range(5):
        for name, score in zip(("52 of 100", "2 of 5"), lever_scores(beta), strict=True):
            yield ("levers", "", f"paid {name}", beta), Estimate(score, 0)


def chain(name: str, rng: np.random.Generator) -> Iterator[Point]:
    """Reward over time at the learner's own β, and total reward against β."""
    rewards, label = simulate_chain(name, rng, 2000), LABELS[name]
    blocks = rewards.reshape(-1, BLOCK, rewards.shape[1]).mean(axis=1)
    for n, block in enumerate(blocks, 1):
        yield ("chain_time", "", label, BLOCK * n), Estimate.of(block)
    for beta in BETAS:
        own = BETA[name] in (0, beta)  # a learner with no bonus is the same at every β
        run = rewards if own else simulate_chain(name, rng, 500, beta)
        yield ("chain_beta", "", label, beta), Estimate.of(run.sum(axis=0))
