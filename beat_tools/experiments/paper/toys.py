"""The trap, the levers and the chain. Each returns points for `charts`."""

from __future__ import annotations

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


def trap(rng: np.random.Generator) -> list[Point]:
    """Each selector's regret, and how sure it ends."""
    points = []
    for name in SELECTORS:
        runs = simulate_trap(name, rng, 20_000)
        points.append(Point("trap", "total regret", "regret", name, *runs.regret))
        points.append(
            Point(
                "trap",
                "belief in the true type",
                "belief",
                name,
                *Estimate.of(runs.belief_in_truth),
            )
        )
    return points


def levers() -> Iterator[Point]:
    """Each lever's score as the bonus grows."""
    for beta in range(5):
        for name, score in zip(("52 of 100", "2 of 5"), lever_scores(beta), strict=True):
            yield Point("levers", "", f"paid {name}", beta, score, 0)


def chain(name: str, rng: np.random.Generator) -> list[Point]:
    """Reward over time at the learner's own β, and total reward against β."""
    rewards, label = simulate_chain(name, rng, 2000), LABELS[name]
    blocks = rewards.reshape(-1, BLOCK, rewards.shape[1]).mean(axis=1)
    points = [
        Point("chain_time", "", label, BLOCK * n, *Estimate.of(b)) for n, b in enumerate(blocks, 1)
    ]
    total = Estimate.of(rewards.sum(axis=0))
    for beta in BETAS:
        own = name not in BETA or beta == BETA[name]
        estimate = total if own else Estimate.of(simulate_chain(name, rng, 500, beta).sum(axis=0))
        points.append(Point("chain_beta", "", label, beta, *estimate))
    return points
