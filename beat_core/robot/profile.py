"""What is known about one operator, in a form that outlives the model it was learned under."""

from __future__ import annotations

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.belief import log, update_log_belief
from beat_core.robot.observer.discretiser import nearest_level
from beat_core.robot.policy import Policy
from beat_core.settings.limits import LEVELS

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

    @property
    def is_empty(self) -> bool:
        """Whether the belief is still the prior, as it is before any driving."""
        return bool(np.allclose(self.belief, self.prior, rtol=1e-6, atol=1e-9))

    def restore(self, policy: Policy, away: float = 0.0) -> None:
        """Hand the belief to a policy, softened by the seconds away.

        Someone who has driven never starts faster, in m/s, than they left, unless even the lowest
        level allowed is faster.
        """
        weight, top = 0.5 ** (max(away, 0) / HALF_LIFE), policy.model.limits.max_speed
        belief = np.exp(update_log_belief(log(policy.prior), weight * self._evidence(policy)))
        fresh = weight > STILL_FRESH and top <= self.max_speed
        policy.resume(belief, nearest_level(self.level) if fresh else None)
        if not self.is_empty:
            no_faster = bisect(LEVELS, self.level * self.max_speed / top + 1e-9) - 1
            policy.set_level(np.minimum(policy.level, max(no_faster, 0)))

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
