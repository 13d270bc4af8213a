"""Notices a pad whose messages never change, or that sends only its changes."""

from __future__ import annotations

import math
from array import array
from collections.abc import Sequence

EASE_OUT = 2.0  # seconds from the full command to a stand, in which a real hand can answer
EASE_IN = 0.4  # seconds from a stand back to the full command


class FreezeWatch:
    """When a pad's radio drops, its driver may repeat the last message for ever.

    Attributes:
        timeout: Seconds without a change before the pad counts as frozen; 0 for never.
        share: How much of the command is let through, from 0 to 1.
        silences: How often Joy has timed out since a message was last repeated.
    """

    def __init__(self) -> None:
        self.timeout = 0.0
        self.share = 1.0
        self.silences = 0
        self._message = b""
        self._changed_at = self._eased_at = -math.inf

    def hear(self, now: float, axes: Sequence[float], buttons: Sequence[int]) -> None:
        """Take in a message. Every axis and button counts, whether it is mapped or not."""
        message = array("d", (*axes, *buttons)).tobytes()  # as bytes, a NaN equals itself
        if message == self._message:
            self.silences = 0
        else:
            self._message, self._changed_at = message, now

    def is_frozen(self, now: float) -> bool:
        """Say whether nothing has changed for too long."""
        return 0 < self.timeout < now - self._changed_at

    def ease(self, now: float) -> float:
        """Move `share` down while the pad is frozen, and back up once it is not; return it."""
        seconds, self._eased_at = now - self._eased_at, now
        if self.is_frozen(now):
            left = 1 - (now - self._changed_at - self.timeout) / EASE_OUT
            self.share = min(self.share, max(left, 0.0))
        elif self.share < 1:
            self.share = min(self.share + min(seconds, 0.25) / EASE_IN, 1.0)
        return self.share
