"""Figures 5 to 7 of the BEAT paper, from the files that `beat play --protocol` saved."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from beat_core.bayes.estimates import Estimate
from beat_core.game.settings import BALLS, SPEEDS
from beat_tools.experiments.paper.charts import Point
from beat_tools.experiments.paper.game import subsets
from beat_tools.play.session import ADAPTIVE, STATIC, TRAINING, Session, steps_of


def human_points(sessions: Sequence[Session]) -> Iterator[Point]:
    """Yield what the sessions support; they need not be complete."""
    losses: dict[tuple[int, int, int], list[float]] = defaultdict(list)
    beliefs: dict[tuple[int, int], list[float]] = defaultdict(list)
    for session in sessions:
        for kind in (TRAINING, ADAPTIVE, STATIC):
            for trial, frames, _ in session.played(kind):
                losses[kind, trial.ball, trial.speed].append(steps_of(frames).loss.sum())
        for ball in range(len(BALLS)):
            run = (belief for trial, _, belief in session.played(ADAPTIVE) if trial.ball == ball)
            for episode, belief in enumerate(run, 1):
                beliefs[ball, episode].append(belief[ball])
    means = {key: Estimate.of(np.array(values)) for key, values in sorted(losses.items())}
    for (kind, ball, speed), estimate in means.items():
        if kind == TRAINING:
            yield Point(
                "human_phase_transition", "", f"ball {BALLS[ball]}", SPEEDS[speed], *estimate
            )
    for (ball, episode), values in sorted(beliefs.items()):
        yield Point(
            "human_identification",
            "",
            f"ball {BALLS[ball]}",
            episode,
            *Estimate.of(np.array(values)),
        )
    yield from _diversity(means)


def _diversity(means: dict[tuple[int, int, int], Estimate]) -> Iterator[Point]:
    """The blind arms do not depend on the population; its best static speed comes from training."""
    if len(means) < len(BALLS) * (len(SPEEDS) + 2):
        return
    table = np.array(
        [[means[TRAINING, k, z] for z in range(len(SPEEDS))] for k in range(len(BALLS))]
    )
    for size in range(1, len(BALLS) + 1):
        for kind, label in ((ADAPTIVE, "BEAT, blind"), (STATIC, "one static speed, blind")):
            mean, se = np.array([means[kind, k, 0] for k in range(len(BALLS))]).T
            yield Point(
                "human_diversity", "", label, size, mean.mean(), np.linalg.norm(se) / len(se)
            )
        weights = np.zeros(table.shape[:2])
        for subset in map(list, subsets(size)):
            weights[subset, table[subset, :, 0].sum(axis=0).argmin()] += 1
        mean, se = ((weights / weights.sum())[..., None] * table).reshape(-1, 2).T
        label = "the population's best speed, in training"
        yield Point("human_diversity", "", label, size, mean.sum(), float(np.linalg.norm(se)))
