"""Random draws, noise and delays, for many drives at once. One lane is one drive."""

import numpy as np

from beat_core.arrays import Floats, LaneFloat
from beat_core.robot.tuning import TICK


class Dice:
    """Random draws for D drives, repeated for each copy so that comparisons are paired."""

    def __init__(self, rng: np.random.Generator, drives: int, copies: int = 1) -> None:
        self._rng, self._drives, self._copies = rng, drives, copies
        self.lanes = drives * copies

    def normal(self, rows: int) -> Floats:
        """Return standard normal draws, shape (rows, lanes)."""
        return self._repeated(self._rng.standard_normal((rows, self._drives)))

    def uniform(self, rows: int) -> Floats:
        """Return draws from [0, 1), shape (rows, lanes)."""
        return self._repeated(self._rng.random((rows, self._drives)))

    def between(self, low: float, high: float) -> Floats:
        """Return one uniform draw a lane."""
        return np.asarray(low + (high - low) * self.uniform(1)[0])

    def _repeated(self, draws: Floats) -> Floats:
        return np.concatenate([draws] * self._copies, axis=1)


class Delay:
    """Gives back each lane's values a number of seconds late. Until then it gives the first."""

    def __init__(self, seconds: Floats) -> None:
        self._late = np.round(seconds / TICK).astype(int)
        self._lanes, self._now = np.arange(len(seconds)), 0
        self._past = np.empty(0)

    def __call__(self, *values: LaneFloat) -> Floats:
        """Store this tick's values, and return the delayed ones, shape (values, lanes)."""
        newest = np.array(values).T
        if not len(self._past):
            self._past = np.repeat(newest[None], self._late.max() + 1, axis=0)
        self._now = (self._now + 1) % len(self._past)
        self._past[self._now] = newest
        return np.asarray(self._past[self._now - self._late, self._lanes].T)


def wander(value: Floats, normal: Floats, seconds: float) -> Floats:
    """Advance noise of unit variance that is correlated over `seconds`."""
    keep = np.exp(-TICK / seconds)
    return np.asarray(keep * value + np.sqrt(1 - keep**2) * normal)
