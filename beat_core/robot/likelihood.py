"""How likely some driving is under each type. The node and training both use this one model.

Each type shows signs and bumper hits at rates of its own (Poisson), and moves from state to state
with chances of its own (a Markov chain). The log likelihood of any driving is then a weighted sum
of its counts, whether those are of one step or of a whole drive.
"""

import numpy as np

from beat_core.arrays import Floats, anywhere
from beat_core.bayes.beb import posterior_mean
from beat_core.robot import counting, tuning
from beat_core.robot.counting import BUMPER_SECONDS, HITS, METRES, SECONDS, SIGNS, TRANSITIONS


def weights(counts: Floats, *, collisions: float, style: float, speed: float = 0.0) -> Floats:
    """Return what one count in each column adds to each type's log likelihood.

    Args:
        counts: The types' own, shape (types, levels, COLUMNS), as is the result.
        collisions: How far to trust signs, hits and their absence; 1 is in full.
        style: The same for the moves from state to state.
        speed: The same for the metres covered.
    """
    seconds, unseen = counts[..., SECONDS], tuning.UNSEEN_COLLISIONS
    signs = (counts[..., SIGNS] + unseen) / seconds[..., None] + tuning.SPURIOUS_SIGNS
    hits = (counts[..., HITS] + unseen) / counts[..., BUMPER_SECONDS] + tuning.SPURIOUS_SIGNS[0]
    pace = np.maximum(counts[..., METRES] / seconds, 1e-3)
    table = np.zeros_like(counts)
    table[..., SECONDS] = -collisions * signs.sum(axis=-1) - speed * pace
    table[..., METRES] = speed * np.log(pace)
    table[..., SIGNS] = collisions * np.log(signs)
    table[..., BUMPER_SECONDS] = -collisions * hits
    table[..., HITS] = collisions * np.log(hits)
    table[..., TRANSITIONS] = style * _log_transitions(counts)
    return table


def _log_transitions(counts: Floats) -> Floats:
    """Return the paper's log T(s' | s, level; type), in the order of the columns."""
    seen = counts[..., TRANSITIONS].reshape(*counts.shape[:-1], -1, counting.STATES)
    shared = posterior_mean(seen.sum(axis=0) + 0.1)
    chances = posterior_mean(seen + tuning.SHARED_STYLE * shared)
    return np.log(chances).reshape(*counts.shape[:-1], -1)


def bounded(log_likelihood: Floats, most: float = tuning.STYLE_BOUND) -> Floats:
    """Return how far each type is behind the best, but never by more than this many nats."""
    behind = log_likelihood - log_likelihood.max(axis=-1, keepdims=True)
    return np.asarray(np.maximum(behind, -most))


class StepLikelihood:
    """Looks up the few `weights` that one step touches."""

    def __init__(self, counts: Floats, *, collisions: float, style: float) -> None:
        by_level = weights(counts, collisions=collisions, style=style).transpose(1, 2, 0)
        self._weights = np.pad(by_level, ((0, 0), (0, 1), (0, 0)))  # NO_COLUMN weighs nothing

    def of(self, *steps: counting.Step) -> tuple[Floats, Floats]:
        """Return each type's log likelihood of these steps' collisions, and of their style.

        A bumper's silence is no evidence, since it may be dead or cover only one side.
        """
        table = self._weights
        collisions = style = np.zeros(table.shape[-1])
        for step in steps:
            seconds = np.asarray(step.seconds)[..., None]
            collisions = collisions + seconds * table[step.level, SECONDS]
            style = style + table[step.level, step.transition_column]
            if anywhere(step.new_sign + step.hits > 0):
                collisions += np.asarray(step.hits)[..., None] * table[step.level, HITS]
                collisions += table[step.level, counting.sign_column(step.new_sign)]
        return collisions, style
