"""Notices when something other than the operator commands the robot, or holds it."""

import math
from collections import deque

from beat_core.robot.tuning import MUX_DELAY, SAME_COMMAND
from beat_core.teleop.intent import ZERO, Six

LONG_OVERRIDE = 5.0  # seconds after which a pause in learning is worth a warning


class Overrides:
    """Follows `stop_topic`, and compares our commands with those on `mux_topic`.

    A velocity smoother may lie between us and the base, so what the base is sent is ours if it is
    among our recent commands or on its way towards them. What moves away from them, or stays away,
    comes from something else, such as Nav2 or its Collision Monitor.

    Attributes:
        stopped_at: When the stop flag went up, in seconds; infinity while it is down.
    """

    def __init__(self) -> None:
        self.stopped_at = math.inf
        self._sent: deque[tuple[float, Six]] = deque(maxlen=512)
        self._output = ZERO
        self._passed_at = self._replaced_at = -math.inf
        self.expect_mux(expected=False)

    @property
    def active(self) -> bool:
        """Whether the robot's motion is not the operator's doing now."""
        return self._muxed or self.stopped_at < math.inf

    def expect_mux(self, *, expected: bool) -> None:
        """Say whether `heard` will be told what the base is sent."""
        self._has_mux, self._muxed = expected, False
        self._muxed_from = self._muxed_until = -math.inf  # the stick drove, and was not passed on

    def stop(self, t: float, *, raised: bool) -> None:
        """Take in the stop flag."""
        self.stopped_at = min(self.stopped_at, t) if raised else math.inf

    def sent(self, t: float, command: Six) -> None:
        """Take in a command of ours, and judge whether the base is still sent such commands."""
        if not self._has_mux:
            return
        while self._sent and not 0 <= t - self._sent[0][0] < MUX_DELAY:
            self._sent.popleft()
        self._sent.append((t, command))
        passes = 0 <= t - self._passed_at <= MUX_DELAY
        self._muxed = not passes or t >= self._replaced_at > self._passed_at
        if any(command):
            if t - self._muxed_until > LONG_OVERRIDE:
                self._muxed_from = t
            self._muxed_until = t if self._muxed else -math.inf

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

    def is_long_muxed(self, t: float) -> bool:
        """Say whether the stick has long been driving without its command reaching the base."""
        return t - self._muxed_until < LONG_OVERRIDE < self._muxed_until - self._muxed_from


def _gaps(output: Six, recent: list[tuple[float, ...]]) -> Six:
    """Return how far each component lies outside the range of our recent commands."""
    return [
        max(min(values) - value, value - max(values), 0.0) if math.isfinite(value) else math.inf
        for value, values in zip(output, recent, strict=True)
    ]
