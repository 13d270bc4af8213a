"""How likely some driving is under each type. The node and training both use this one model.

Each type shows signs and bumper hits at rates of its own (Poisson), and moves from state to state
and from one clearance to another with chances of its own (two Markov chains). The log likelihood of
any driving is then a weighted sum of its counts, whether those are of one step or of a whole drive.
"""

import math

import numpy as np

from beat_core.arrays import Floats, anywhere
from beat_core.bayes.beb import posterior_mean
from beat_core.robot import counting, tuning
from beat_core.robot.counting import BUMPER_SECONDS, HITS, METRES, SECONDS, SIGNS


def weights(counts: Floats, *, style: float, visits: float, speed: float = 0.0) -> Floats:
    """Return what one count in each column adds to each type's log likelihood.

    Args:
        counts: The types' own, shape (types, rows, COLUMNS), as is the result.
        style: How far to trust the moves from state to state; 1 is in full.
        visits: The same for how often each state is reached. The chances of the moves alone miss
            that a good driver is seldom in a bad state, since once there they move like anyone.
        speed: The same for the metres covered.
    """
    seconds, unseen = counts[..., SECONDS], tuning.UNSEEN_COLLISIONS
    signs = (counts[..., SIGNS] + unseen) / seconds[..., None] + tuning.SPURIOUS_SIGNS
    hits = (counts[..., HITS] + unseen) / counts[..., BUMPER_SECONDS] + tuning.SPURIOUS_SIGNS[0]
    pace = np.maximum(counts[..., METRES] / seconds, 1e-3)
    table = np.zeros_like(counts)
    table[..., SECONDS] = -signs.sum(axis=-1) - speed * pace
    table[..., METRES] = speed * np.log(pace)
    table[..., SIGNS] = np.log(signs)
    table[..., BUMPER_SECONDS] = -hits
    table[..., HITS] = np.log(hits)
    for columns in (counting.TRANSITIONS, counting.CLEARANCE_TRANSITIONS):
        moves = style * np.log(chances(counts[..., columns]))
        reached = posterior_mean(counts[..., columns].reshape(moves.shape).sum(axis=-2) + 1)
        moves += visits * np.log(reached)[..., None, :]
        table[..., columns] = moves.reshape(*seconds.shape, -1)
    return table


def chances(moves: Floats) -> Floats:
    """Return the paper's T(s' | s, level; type), shape (types, rows, S, S), from those columns."""
    seen = moves.reshape(*moves.shape[:-1], -1, math.isqrt(moves.shape[-1]))
    shared = posterior_mean(seen.sum(axis=0) + 0.1)
    return posterior_mean(seen + tuning.SHARED_STYLE * shared)


def bounded(log_likelihood: Floats, most: float = tuning.STYLE_BOUND) -> Floats:
    """Return how far each type is behind the best, but never by more than this many nats."""
    behind = log_likelihood - log_likelihood.max(axis=-1, keepdims=True)
    return np.asarray(np.maximum(behind, -most))


class StepLikelihood:
    """Looks up the few `weights` that one step touches."""

    def __init__(self, counts: Floats, *, style: float, visits: float) -> None:
        by_row = weights(counts, style=style, visits=visits).transpose(1, 2, 0)
        self._weights = np.pad(by_row, ((0, 0), (0, 1), (0, 0)))  # NO_COLUMN weighs nothing

    def of(self, *steps: counting.Step) -> tuple[Floats, Floats]:
        """Return each type's log likelihood of these steps' collisions, and of their style.

        A bumper's silence is no evidence, since it may be dead or cover only one side.
        """
        table = self._weights
        collisions = style = np.zeros(table.shape[-1])
        for step in steps:
            seconds = np.asarray(step.seconds)[..., None]
            collisions = collisions + seconds * table[step.row, SECONDS]
            style = (
                style
                + table[step.row, step.transition_column]
                + table[step.row, step.clearance_column]
            )
            if anywhere(step.new_sign + step.hits > 0):
                collisions += np.asarray(step.hits)[..., None] * table[step.row, HITS]
                collisions += table[step.row, counting.sign_column(step.new_sign)]
        return collisions, style
