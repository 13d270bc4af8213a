"""What is known about one operator, in a form that outlives the model it was learned under."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats
from beat_core.belief import log, update_log_belief
from beat_core.robot.discretiser import nearest_level
from beat_core.robot.limits import LEVELS
from beat_core.robot.policy import Policy

HALF_LIFE = 30 * 86_400.0  # seconds away that halve the weight of what was learned
STILL_FRESH = 0.9  # above this weight, the operator starts at the very level that they left


@dataclass(frozen=True)
class Profile:
    """A belief and the prior that it came from, with the top speed that suits each type, in m/s."""

    belief: Floats
    prior: Floats
    best_speeds: Floats
    level: float
    max_speed: float

    @classmethod
    def of(cls, policy: Policy, lane: int = 0) -> Profile:
        """Take down what a policy has learned."""
        level, top = float(policy.target[lane]), policy.model.limits.max_speed
        return cls(policy.belief[lane], policy.prior, _best_speeds(policy), level, top)

    def restore(self, policy: Policy, away: float = 0.0) -> None:
        """Hand the belief to a policy, softened by the seconds away."""
        weight = 0.5 ** (max(away, 0) / HALF_LIFE)
        belief = np.exp(update_log_belief(log(policy.prior), weight * self._evidence(policy)))
        fresh = weight > STILL_FRESH and policy.model.limits.max_speed <= self.max_speed
        policy.resume(belief, nearest_level(self.level) if fresh else None)

    def _evidence(self, policy: Policy) -> Floats:
        """Return each of the policy's types' log likelihood. Other types are matched by speed."""
        speeds = _best_speeds(policy)
        if np.array_equal(speeds, self.best_speeds):
            return np.log(self.belief + 1e-12) - np.log(self.prior + 1e-12)
        known, group = np.unique(self.best_speeds, return_inverse=True)
        odds = (np.bincount(group, self.belief) + 1e-12) / (np.bincount(group, self.prior) + 1e-12)
        return np.asarray(np.interp(np.log(speeds), np.log(known), np.log(odds)))


def _best_speeds(policy: Policy) -> Floats:
    return np.asarray(np.take(LEVELS, policy.model.best_levels) * policy.model.limits.max_speed)
