"""Figures 5 to 7 of the BEAT paper, from the files that `beat play --protocol` saved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.game.live import steps_of
from beat_core.game.settings import BALLS, SPEEDS
from beat_tools.experiments.paper.charts import Point
from beat_tools.experiments.paper.game import subsets
from beat_tools.play.session import ADAPTIVE, STATIC, TRAINING, Session


def human_points(sessions: Sequence[Session]) -> Iterator[Point]:
    """Yield what the sessions support; they need not be complete."""
    losses: dict[tuple[int, int, int], list[float]] = defaultdict(list)
    beliefs: dict[tuple[int, int], list[float]] = defaultdict(list)
    for session in sessions:
        episodes = [0] * len(BALLS)  # that BEAT has seen of each ball
        for (kind, ball, speed, _), frames, belief in session.played():
            losses[kind, ball, speed].append(steps_of(frames).loss.sum())
            if kind == ADAPTIVE:
                episodes[ball] += 1
                beliefs[ball, episodes[ball]].append(belief[ball])
    means = {key: Estimate.of(np.array(values)) for key, values in sorted(losses.items())}
    for (kind, ball, speed), estimate in means.items():
        if kind == TRAINING:
            yield ("human_phase_transition", "", f"ball {BALLS[ball]}", SPEEDS[speed]), estimate
    for (ball, episode), values in sorted(beliefs.items()):
        place = ("human_identification", "", f"ball {BALLS[ball]}", episode)
        yield place, Estimate.of(np.array(values))
    yield from _diversity(means)


def _diversity(means: dict[tuple[int, int, int], Estimate]) -> Iterator[Point]:
    """The blind arms do not depend on the population; its best static speed comes from training."""
    if len(means) < len(BALLS) * (len(SPEEDS) + 2):
        return
    balls, speeds = range(len(BALLS)), range(len(SPEEDS))
    table = np.array([[means[TRAINING, k, z] for z in speeds] for k in balls])
    for size in range(1, len(BALLS) + 1):
        for kind, label in ((ADAPTIVE, "BEAT, blind"), (STATIC, "one static speed, blind")):
            blind = np.array([means[kind, k, 0] for k in balls])
            yield ("human_diversity", "", label, size), _average(blind, np.ones(len(BALLS)))
        weights = np.zeros(table.shape[:2])
        for subset in map(list, subsets(size)):
            weights[subset, table[subset, :, 0].sum(axis=0).argmin()] += 1
        label = "the population's best speed, in training"
        yield ("human_diversity", "", label, size), _average(table, weights)


def _average(estimates: Floats, weights: Floats) -> Estimate:
    """Average independent estimates, whose last axis holds a mean and its standard error."""
    shares = weights / weights.sum()
    mean, se = (shares[..., None] * estimates).reshape(-1, 2).T
    return Estimate(mean.sum(), float(np.linalg.norm(se)))
