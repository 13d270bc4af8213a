"""Decides when an intent may move the robot, so that nothing moves that nobody asked for."""

import math

from beat_core.teleop import tuning
from beat_core.teleop.intent import Intent


class Interlock:
    """Once tripped, it stays so until the control is centred or the deadman is pressed anew.

    Attributes:
        armed: Whether an intent may drive.
        heard_at: When the last message came.
        silent: Whether the input has been lost, so that what comes next may be a backlog.
    """

    def __init__(self) -> None:
        self.armed = True
        self.heard_at = self._back_at = -math.inf
        self.silent = self._needs_centre = False
        self._was_held = True

    def trip(self) -> None:
        """Demand a new sign of intent. A deadman that is down now is not pressed anew."""
        self.armed, self._was_held = False, self._was_held or not self.silent

    def lose_input(self) -> None:
        """Trip for silence."""
        self.silent = True
        self.trip()

    def remap(self) -> None:
        """Trip because the controls have new meanings. The new deadman may be down already."""
        self.armed, self._was_held = False, True

    def demand_centre(self) -> None:
        """Trip, and take nothing but a centred control for a sign of intent."""
        self.armed, self._needs_centre, self.silent = False, True, True

    def allows(self, now: float, intent: Intent | None) -> bool:
        """Take in a message, and say whether it may be acted on. None is one that is malformed."""
        gap, self.heard_at = now - self.heard_at, now
        if intent is None:
            self.trip()
            return False
        anew, self._was_held = intent.deadman and not self._was_held, intent.deadman
        returning, self.silent = self.silent, False
        if returning:
            self._back_at = now
        centred = intent.centred and max(map(abs, intent.shares)) <= tuning.CENTRED
        if gap < tuning.BACKLOG_GAP and now - self._back_at < tuning.BACKLOG_FOR:
            self.armed = centred
            return False
        if not self.armed:
            self.armed = centred or (anew and not self._needs_centre)
        self._needs_centre &= not self.armed
        return self.armed and not returning
