"""What a log reader is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from beat_core.estimates import Progress, silent
from beat_core.robot.settings import Settings


@dataclass(frozen=True)
class Source:
    """A log, the robot's settings, and any topics chosen by role."""

    path: str
    settings: Settings
    topics: Mapping[str, str] = field(default_factory=dict)
    progress: Progress = silent


class Span(NamedTuple):
    """The times of the first and last samples, and what the user should be told."""

    first: float
    last: float
    warnings: list[str]


class Sink(Protocol):
    """The part of `RobotAdapter` that a log feeds."""

    def joy(
        self,
        t: float,
        forward: float,
        steer: float,
        strafe: float,
        scale: float,
        /,
        *,
        in_control: bool,
    ) -> None:
        """Take in the stick, and the sensitivity that was in force."""

    def odom(
        self, t: float, x: float, y: float, yaw: float, v: float, omega: float, lateral: float, /
    ) -> None:
        """Take in odometry."""

    def collision(self, t: float, /, *, touching: bool) -> None:
        """Take in the bumper."""
