"""What is known about one operator, in a form that outlives the model it was learned under."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.belief import log, update_log_belief
from beat_core.robot import tuning
from beat_core.robot.counting import nearest_level
from beat_core.robot.decision import Decision


@dataclass(frozen=True)
class Profile:
    """A belief and the prior that it came from, with the top speed that suits each type, in m/s."""

    belief: Floats
    prior: Floats
    best_speeds: Floats
    level: float
    max_speed: float

    @classmethod
    def of(cls, decision: Decision, lane: int = 0) -> Profile:
        """Take down what has been learned."""
        model, level = decision.model, float(decision.level[lane])
        belief = decision.belief[lane]
        return cls(belief, decision.prior, model.best_speeds, level, model.limits.max_speed)

    @property
    def is_empty(self) -> bool:
        """Whether the belief is still the prior, as it is before any driving."""
        return bool(np.allclose(self.belief, self.prior, rtol=1e-6, atol=1e-9))

    def restore(self, decision: Decision, away: float = 0.0) -> None:
        """Let a decision go on from this belief, softened by the seconds away.

        Someone who has driven never starts faster, in m/s, than they left, unless even the lowest
        level allowed is faster.
        """
        model, weight = decision.model, 0.5 ** (max(away, 0) / tuning.HALF_LIFE)
        evidence, top = weight * self._evidence(model.best_speeds), model.limits.max_speed
        belief = np.exp(update_log_belief(log(decision.prior), evidence))
        fresh = weight > tuning.STILL_FRESH and top <= self.max_speed
        decision.resume(belief, nearest_level(model.levels, self.level) if fresh else None)
        if not self.is_empty:
            no_faster = model.level_below(self.level * self.max_speed / top)
            decision.move_to(np.minimum(decision.current, no_faster))

    def _evidence(self, speeds: Floats) -> Floats:
        """Return the log likelihood of types, perhaps another model's, by their best speeds."""
        if np.array_equal(speeds, self.best_speeds):
            return np.log(self.belief + 1e-12) - np.log(self.prior + 1e-12)
        known, group = np.unique(self.best_speeds, return_inverse=True)
        odds = (np.bincount(group, self.belief) + 1e-12) / (np.bincount(group, self.prior) + 1e-12)
        return np.asarray(np.interp(np.log(speeds), np.log(known), np.log(odds)))
