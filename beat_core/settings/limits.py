"""A robot's configured limits."""

from __future__ import annotations

import math
from dataclasses import dataclass

from beat_core.errors import BeatError

SAME_ROBOT = 1.15  # limits within this factor count as the same


@dataclass(frozen=True)
class Limits:
    """Speed in m/s and turn rate in rad/s at full stick and sensitivity 1."""

    max_speed: float
    max_turn_rate: float

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise BeatError(f"{name} must be a finite number above 0, not {value}")

    @property
    def pair(self) -> tuple[float, float]:
        """Both limits."""
        return self.max_speed, self.max_turn_rate

    def apart(self, other: Limits) -> float:
        """Return the largest factor by which a limit differs from the other's."""
        return max(max(a / b, b / a) for a, b in zip(self.pair, other.pair, strict=True))

    def matches(self, other: Limits) -> bool:
        """Say whether what was learned on one robot holds on the other. It is not transitive."""
        return self.apart(other) <= SAME_ROBOT

    def __str__(self) -> str:
        return f"{self.max_speed:g} m/s and {self.max_turn_rate:g} rad/s"
