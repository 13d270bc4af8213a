"""A recorded drive's collisions and near misses, each with what the guard made of it."""

from bisect import bisect
from dataclasses import dataclass
from typing import NamedTuple

from beat_core.errors import counted
from beat_core.robot.observer.observer import Collision
from beat_core.teleop.guard.lookout import Lookout
from beat_core.teleop.status import NOTICED

NEAR_MISS = "near miss"
ONE_INCIDENT = 2.0  # seconds within which a near miss, a slowing and a collision belong together


class Incident(NamedTuple):
    """`guard` is a few words, or "" for a drive with no lidar."""

    t: float
    what: str
    guard: str


@dataclass
class _Slowing:
    start: float
    end: float
    stopped: bool = False


class Incidents:
    """Follows the guard through a replay.

    Attributes:
        near_misses: Their times.
        acted: Whether the guard was acting on the robot; None if the drive had no lidar.
    """

    def __init__(self) -> None:
        self.near_misses: list[float] = []
        self.acted: bool | None = None
        self._slowings: list[_Slowing] = []
        self._blind_at: list[float] = []
        self._has_seen = False

    def watch(self, t: float, lookout: Lookout) -> None:
        """Take in the guard's latest ruling."""
        ruling, self.acted = lookout.ruling, lookout.acts
        self._has_seen |= any(lookout.asked) and not ruling.blind
        if ruling.blind:
            if not self._blind_at or t - self._blind_at[-1] > ONE_INCIDENT / 2:
                self._blind_at.append(t)
        elif min(ruling.travel, ruling.turn) < NOTICED:
            if not self._slowings or t - self._slowings[-1].end > ONE_INCIDENT / 4:
                self._slowings.append(_Slowing(t, t))
            self._slowings[-1].end = t
            self._slowings[-1].stopped |= ruling.held

    def listed(self, collisions: list[Collision]) -> list[Incident]:
        """Return them all in order. A near miss that was the start of a collision is left out."""
        times, starts = sorted(t for t, _ in collisions), [each.start for each in self._slowings]
        missed = [(t, NEAR_MISS) for t in self.near_misses if not _any_near(times, t)]
        return [
            Incident(t, what, self._guard_at(t, starts))
            for t, what in sorted([*collisions, *missed])
        ]

    def summary(self) -> str:
        """Say what the guard did or would have done, or return "" for a drive with no lidar."""
        if self.acted is None:
            return ""
        if self._blind_at and not self._has_seen:
            return "The lidar could never see, so nothing can be said of the guard."
        seconds = sum(each.end - each.start for each in self._slowings)
        stops = sum(each.stopped for each in self._slowings)
        does = "was acting, and slowed" if self.acted else "was not acting. It would have slowed"
        return (
            f"The guard {does} the robot {counted(len(self._slowings), 'time')}, "
            f"for {seconds:.0f} s in all, and {stops} of those to a stop."
        )

    def _guard_at(self, t: float, starts: list[float]) -> str:
        if self.acted is None:
            return ""
        before = bisect(starts, t)
        if before and (slowing := self._slowings[before - 1]).end > t - ONE_INCIDENT / 2:
            does = "began" if self.acted else "would have begun"
            return f"the guard {does} to slow {t - slowing.start:.1f} s before"
        if _any_near(self._blind_at, t):
            return "the lidar could not see"
        return "the guard saw nothing in the way"


def _any_near(times: list[float], t: float) -> bool:
    return bisect(times, t + ONE_INCIDENT) > bisect(times, t - ONE_INCIDENT)
