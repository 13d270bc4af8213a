"""Puts a log's samples on one steady clock, and keeps account of what is missing from it."""

import math
from collections.abc import Callable
from pathlib import Path

from beat_core.errors import BeatError
from beat_core.robot.tuning import TICK

OUT_OF_ORDER = 0.5  # seconds by which a sample may be earlier than the last on a steady clock
SILENCE = 1.1  # seconds without any sample, which point to the recorder and not to the pad
LONGEST_PAUSE = 24 * 3600.0  # seconds; a longer step forward is the clock being set
MOST_JUMPS = 50  # and one more for each ten seconds; beyond that, the samples are in no order
MOST_TOLD = 8  # places that are named one by one


class Timeline:
    """Counts seconds from a log's first sample, and joins the log up where its clock jumps.

    Attributes:
        now: The time of the latest sample.
    """

    def __init__(self, path: Path, on_break: Callable[[float], object]) -> None:
        """`on_break` is told the time of the last sample before each jump, pause or loss."""
        self.now = 0.0
        self._path, self._on_break = path, on_break
        self._origin = self._last_origin = math.nan  # what the log's clock reads at time 0
        self._jumps = 0
        self._lost: dict[str, None] = {}  # since the latest sample
        self._notes: list[str] = []

    def place(self, stamp: float) -> float:
        """Return the time of the next sample, given what the log's clock read, in seconds."""
        t = stamp - self._origin
        if self._lost or not -OUT_OF_ORDER <= t - self.now <= SILENCE:
            t = self._after_break(stamp)
        if t > self.now:  # noqa: PLR1730 - max() is slower, and this runs for every message
            self.now = t
        return self.now

    def lose(self, what: str) -> None:
        """Note that something is missing after the latest sample."""
        self._lost[what] = None

    def warnings(self) -> list[str]:
        """Say what was lost and where the clock jumped. Call it once, at the end."""
        self._tell_lost(f"after {self.now:.1f} s, where the log ends")
        told, untold = self._notes[:MOST_TOLD], self._notes[MOST_TOLD:]
        if untold:
            told.append(f"{len(untold)} more losses or jumps of the clock follow")
        return [f"{self._path}: {note}" for note in told]

    def _after_break(self, stamp: float) -> float:
        if math.isnan(self._origin):
            self._origin = stamp
            self._tell_lost("before the log begins")
            return 0.0
        self._on_break(self.now)
        step = stamp - self._origin - self.now
        if abs(step) > OUT_OF_ORDER >= abs(stamp - self._last_origin - self.now):
            self._jump(step, self._last_origin)  # the clock is back from a stray reading
        elif not -OUT_OF_ORDER <= step <= LONGEST_PAUSE:
            self._jump(step, stamp - self.now - TICK)
        elif not self._lost:
            self.lose("nothing was recorded")
        t = max(stamp - self._origin, self.now)
        self._tell_lost(f"from {self.now:.1f} s to {t:.1f} s")
        return t

    def _jump(self, step: float, origin: float) -> None:
        self._jumps += 1
        if self._jumps > MOST_JUMPS + self.now / 10:
            raise BeatError(f"{self._path}: the time goes back again and again; it must rise")
        self._last_origin, self._origin = self._origin, origin
        way = "forward" if step > 0 else "back"
        jump = f"the clock jumps {way} by {abs(step):.4g} s at {self.now:.1f} s; read on"
        self._notes.append(jump)

    def _tell_lost(self, where: str) -> None:
        if lost := list(self._lost):
            more = f", and {len(lost) - 3} more losses" * (len(lost) > 3)
            self._notes.append(f"{where}, {', and '.join(lost[:3])}{more}")
            self._lost.clear()
