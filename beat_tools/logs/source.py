"""What a log reader is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from beat_core.robot.observer.overrides import Overrides
from beat_core.settings.parameters import Settings
from beat_core.teleop.guard.lookout import Lookout
from beat_tools.jobs import Progress, silent


@dataclass(frozen=True)
class Source:
    """A log, and how to read it.

    Attributes:
        path: The file, or a bag's folder.
        settings: The robot's.
        topics: The topics that the user chose, by role.
        progress: Hears how much has been read.
        guessed: Whether the settings are only assumed, so that the log's commands cannot be
            measured against them.
    """

    path: str
    settings: Settings
    topics: Mapping[str, str] = field(default_factory=dict)
    progress: Progress = silent
    guessed: bool = False


class Span(NamedTuple):
    """The seconds that a log lasts, and what the user should be told."""

    duration: float
    warnings: list[str]


class Sink(Protocol):
    """What a log feeds, much as a `RobotAdapter` is fed. Times are seconds from the log's start."""

    overrides: Overrides

    def joy(self, t: float, /, *stick: float, in_control: bool) -> None:
        """Take in forward, steer, strafe, and the sensitivity that was in force."""

    def odom(self, t: float, /, *odometry: float) -> None:
        """Take in x, y, yaw, v, omega and the lateral speed, with NaN for what is not known."""

    def collision(self, t: float, /, *, touching: bool) -> None:
        """Take in the bumper."""

    def watch(self, t: float, lookout: Lookout, /) -> None:
        """Take in what the guard has just made of the stick and the scans."""
