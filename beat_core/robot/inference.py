"""The belief over a robot's types, for B operators at once. It is built to be wrong gracefully.

Collisions are weighed in full, since they mean the same on any robot. Driving style is tempered,
forgotten and bounded, since no real operator drives as the model's do. And at any moment the
operator or the site may have changed, so no type is ever ruled out.
"""

from __future__ import annotations

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.belief import log, update_log_belief
from beat_core.robot import counting
from beat_core.robot.lanes import anywhere
from beat_core.robot.model import Model
from beat_core.robot.observer.discretiser import Window
from beat_core.settings.limits import LEVELS

EVENT_WEIGHT = 0.8  # collisions come in clusters
STYLE_WEIGHT = 0.11
STYLE_BOUND = 2.4  # nats by which style may put a type behind the best
STYLE_MEMORY = 110.0  # seconds of driving
CHANGE_EVERY = 800.0  # seconds of driving, on average
# A change for the worse shows itself in a few collisions, and one for the better only by their
# absence. So the faster types are kept more alive, by this many nats from slowest to fastest.
FASTER_TYPES_BY = 2.0


class Inference:
    """Gathers windows with `add`; `step` then gives the two factors of the posterior."""

    def __init__(self, model: Model, prior: Floats, lanes: int) -> None:
        signs, hits = counting.sign_rates(model.counts), counting.hit_rates(model.counts)
        # Indexed by level first and type last; "no sign" and "no state" are evidence of nothing.
        self._log_sign = EVENT_WEIGHT * np.pad(
            np.log(signs).transpose(1, 2, 0), ((0, 0), (1, 0), (0, 0))
        )
        self._sign_rate = EVENT_WEIGHT * signs.sum(axis=-1).T
        self._log_hit = EVENT_WEIGHT * np.log(hits).T
        style = STYLE_WEIGHT * counting.log_transitions(model.counts).transpose(1, 2, 3, 0)
        self._log_style = np.pad(style, ((0, 0), (0, 1), (0, 1), (0, 0)))
        after_change = prior * np.exp(FASTER_TYPES_BY * model.best_levels / (len(LEVELS) - 1))
        self._after_change = after_change / after_change.sum()
        self._events, self._style = np.zeros((2, lanes, len(prior)))
        self.restart(log(prior))

    def restart(self, log_belief: Floats) -> None:
        """Begin again from this belief."""
        self._events[:], self._style[:] = 0, 0
        self._log_belief = self._events + log_belief

    def add(self, window: Window, seconds: Floats | float) -> None:
        """Weigh a window. `seconds` is the window's, as a column."""
        level = window.level
        self._events += self._log_sign[level, window.evidence] - seconds * self._sign_rate[level]
        if anywhere(window.hits > 0):
            self._events += np.asarray(window.hits)[..., None] * self._log_hit[level]
        self._style += self._log_style[level, window.before, window.state]

    def step(self, seconds: Floats | float) -> tuple[Floats, Floats]:
        """Return the log belief from collisions, and the log likelihood of the style: (B, K)."""
        belief = np.exp(update_log_belief(self._log_belief, self._events))
        belief += (self._after_change - belief) * (seconds / CHANGE_EVERY)
        self._log_belief = np.log(belief + 1e-300)
        self._events.fill(0)
        self._style *= 1 - seconds / STYLE_MEMORY
        behind = self._style - self._style.max(axis=-1, keepdims=True)
        return self._log_belief, np.maximum(behind, -STYLE_BOUND)
