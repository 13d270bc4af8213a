"""Decides when the stick may move the robot, so that nothing moves that nobody asked for."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from beat_core.teleop.mapping import Six

CENTRED = 0.05  # a resting stick reads less than this
BACKLOG_GAP = 0.008  # messages closer than this, in seconds, were queued...
BACKLOG_FOR = 0.15  # ...if they come this soon after a silence
RESTS_FOR = 2.0  # seconds at full scale, with enable not held, that show an axis to be a trigger
SETTLES_FOR = 0.5  # seconds at the centre that show it to be a stick; a squeeze passes through


class Interlock:
    """Once tripped, stays so until the stick is centred or enable is pressed anew.

    Attributes:
        armed: Whether the stick may drive.
        heard_at: When the last message came.
        rested: The pegged axes that came to rest at full scale, and so may be a stick held over.
    """

    def __init__(self) -> None:
        self.armed = True
        self.heard_at = -math.inf
        self.rested: list[int] = []
        self._axes_seen = 0
        self._pegged: list[int] = []
        self._suspects: dict[int, float] = {}  # axes once pegged, and when each was last off centre
        self._at_rim_since: dict[int, float] = {}
        self._silent = self._needs_centre = False
        self._back_at = -math.inf
        self._was_held = True

    def trip(self) -> None:
        """Demand a new sign of intent. A button that is down now is not pressed anew."""
        self.armed, self._was_held = False, self._was_held or not self._silent

    def lose_pad(self) -> None:
        """Trip for silence. What comes next may be a backlog."""
        self._silent = True
        self.trip()

    def remap(self) -> None:
        """Trip, and forget which buttons were up."""
        self.armed, self._was_held = False, True

    def demand_centre(self) -> None:
        """Trip, and take nothing but a centred stick for a sign of intent."""
        self.armed, self._needs_centre = False, True

    def watch_rim(
        self, now: float, axes: Sequence[float], mapped: Iterable[tuple[int, int]], *, idle: bool
    ) -> None:
        """Peg an axis that rests at full scale while the operator does not ask to drive."""
        if self._pegged or self._suspects:
            self._follow_suspects(now, axes)
        if idle or self._at_rim_since:
            at_rim = (i for _, i in mapped if i < len(axes) and abs(axes[i]) == 1)
            since = {i: self._at_rim_since.get(i, now) for i in at_rim if i not in self._pegged}
            rested = [
                i for i in since if now - since[i] >= RESTS_FOR or (idle and i in self._suspects)
            ]
            self._pegged += rested
            self.rested += rested
            self._at_rim_since = since if idle else {}

    def _follow_suspects(self, now: float, axes: Sequence[float]) -> None:
        """Keep an axis that was pegged under suspicion, until it has stayed at the centre."""
        last = dict.fromkeys(self._pegged, now) | self._suspects
        last |= {i: now for i in last if i >= len(axes) or abs(axes[i]) > CENTRED}
        self._suspects = {i: at for i, at in last.items() if now - at < SETTLES_FOR}

    def pegged(self, axes: Sequence[float]) -> list[int]:
        """Return the axes that began or rested at full scale, as a trigger does, until centred."""
        count = len(axes)
        if count > self._axes_seen:
            self._pegged += [i for i in range(self._axes_seen, count) if abs(axes[i]) == 1]
            self._axes_seen = count
        if self._pegged:
            self._pegged = [i for i in self._pegged if i >= count or not abs(axes[i]) <= CENTRED]
            self.rested = [i for i in self.rested if i in self._pegged]
        return self._pegged

    def allows(self, now: float, stick: Six, *, held: bool) -> bool:
        """Take in a message, and say whether it may be acted on."""
        gap, self.heard_at = now - self.heard_at, now
        anew, self._was_held = held and not self._was_held, held
        returning, self._silent = self._silent, False
        if returning:
            self._back_at = now
        if gap < BACKLOG_GAP and now - self._back_at < BACKLOG_FOR:
            self.armed = max(map(abs, stick)) <= CENTRED
            return False
        if not self.armed:
            self.armed = (anew and not self._needs_centre) or max(map(abs, stick)) <= CENTRED
        self._needs_centre &= not self.armed
        return self.armed and not returning
