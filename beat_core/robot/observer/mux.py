"""Tells our own command from another controller's in what the base is really sent."""

from __future__ import annotations

import math
from collections import deque

from beat_core.teleop.mapping import Six

MUX_DELAY = 0.4  # seconds within which a multiplexer passes our command on
SAME_COMMAND = 0.03  # m/s or rad/s by which a smoother's rounding or dead band may change it


class MuxWatch:
    """Compares the commands that we send with those that reach the base. Times are in seconds.

    A velocity smoother may lie between the two, so an output is ours if it is among our recent
    commands or on its way towards them. One that moves away from them, or stays away, comes from
    something else, such as Nav2 or its Collision Monitor.
    """

    def __init__(self) -> None:
        self._sent: deque[tuple[float, Six]] = deque(maxlen=512)
        self._output: Six = [0.0] * 6
        self._passed_at = self._replaced_at = -math.inf

    def sent(self, t: float, command: Six) -> None:
        """Take in a command of ours."""
        while self._sent and not 0 <= t - self._sent[0][0] < MUX_DELAY:
            self._sent.popleft()
        self._sent.append((t, command))

    def heard(self, t: float, output: Six) -> None:
        """Take in what the base was sent."""
        before, self._output = self._output, output
        recent = list(zip(*(command for _, command in self._sent), strict=True))
        if not recent:
            return
        gaps, gaps_before = _gaps(output, recent), _gaps(before, recent)
        apart = [pair for pair in zip(gaps, gaps_before, strict=True) if pair[0] > SAME_COMMAND]
        if any(gap > gap_before for gap, gap_before in apart):
            self._replaced_at = t
        elif all(gap < gap_before for gap, gap_before in apart):
            self._passed_at = t

    def overrides(self, t: float) -> bool:
        """Say whether the base is being sent something else, or nothing at all."""
        return not 0 <= t - self._passed_at <= MUX_DELAY or t >= self._replaced_at > self._passed_at


def _gaps(output: Six, recent: list[tuple[float, ...]]) -> Six:
    """Return how far each component lies outside the range of our recent commands."""
    return [
        max(min(values) - value, value - max(values), 0.0) if math.isfinite(value) else math.inf
        for value, values in zip(output, recent, strict=True)
    ]
