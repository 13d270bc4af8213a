"""Runs the node's adapter over a recorded drive."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.robot import counting
from beat_core.robot.adaptation import options_of
from beat_core.robot.adapter import Change, Listener, RobotAdapter
from beat_core.robot.model import Model
from beat_core.robot.observer.discretiser import Window
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import AXES, GAME, SCALES, YAW, Settings, X
from beat_tools.logs.reading import read_log
from beat_tools.logs.source import Sink, Source

NO_LEVEL = "No driving could be judged in this log, so no level is offered."


class Replay(Listener):
    """What the adapter makes of a log. A minute idle ends one drive and starts the next."""

    def __init__(self, model: Model, source: Source) -> None:
        self._source = source
        self.adapter = RobotAdapter(model, options_of(source.settings), self)
        self.changes: list[Change] = []
        self.events: list[tuple[float, str]] = []
        self.drives: list[Floats] = []
        self.duration = self._driven = 0.0
        self.warnings: list[str] = []

    def on_change(self, change: Change) -> None:
        """Keep it."""
        self.changes.append(change)

    def on_event(self, t: float, what: str) -> None:
        """Keep it."""
        self.events.append((t, what))

    def on_window(self, _t: float, window: Window) -> None:
        """Count the driving, even if it is only turning on the spot."""
        self._driven += window.driven

    def on_drive_end(self, counts: Floats) -> None:
        """Keep it."""
        self.drives.append(counts)

    @property
    def counts(self) -> Floats:
        """The tally of the whole log."""
        return sum(self.drives, np.zeros(counting.SHAPE))

    @property
    def level(self) -> float | None:
        """The level that the adapter would choose; None if it could judge no driving."""
        sound = self._driven and self.adapter.motion.has_heard and not self.adapter.problems
        judged = sound or self.counts[:, counting.SECONDS].any() or self.events
        return self.adapter.level if judged else None

    def run(self, through: Sink | None = None) -> None:
        """Replay the log, perhaps through a sink that passes it on to the adapter."""
        source, adapter = self._source, self.adapter
        self.duration, self.warnings = read_log(source, through or adapter)
        adapter.end_drive()
        self.warnings += [f"{source.path}: {problem}" for problem in adapter.problems]
        if self.level is None and not adapter.problems:
            self.warnings.append(
                f"{source.path} holds no driving: the stick never drove the robot while there "
                "was odometry"
            )
        if adapter.motion.uses_pose:
            self.warnings.append(f"{source.path}: the twist does not match the pose; used the pose")


def model_for(settings: Settings, path: str | None) -> Model:
    """Return the model named here or in the settings, or else the starter."""
    path = path or settings["model"]
    if path == GAME:
        raise BeatError("model 'game' is for the game; a drive needs a robot's model")
    return (
        Model.load(path).for_robot(settings.limits)
        if path
        else Model.starter(*settings.limits.pair)
    )


def settings_for(limits: Limits) -> Settings:
    """Return the settings of a robot that is driven by the left stick, with no enable button."""
    scales = dict(zip((SCALES[X], SCALES[YAW]), limits.pair, strict=True))
    return Settings({AXES[X]: 1, AXES[YAW]: 0, "require_enable_button": False, **scales})


class _Histograms:
    """Counts the sizes of the command (forward, steer) and of the motion (v, omega), by 0.01."""

    def __init__(self) -> None:
        self.counts = np.zeros((4, 1000))
        self.overridden = False

    def joy(self, *sample: float, in_control: bool) -> None:  # noqa: ARG002
        self._count(0, [value * sample[-1] for value in sample[1:3]])

    def odom(self, *sample: float) -> None:
        self._count(2, sample[4:6])

    def collision(self, t: float, *, touching: bool) -> None:
        pass

    def _count(self, first: int, values: Sequence[float]) -> None:
        for row, value in enumerate(values, first):
            if 0.05 < abs(value) < 9.99:
                self.counts[row, round(100 * abs(value))] += 1


def guess_limits(source: Source) -> Limits:
    """Divide a log's speed and turn rate by its stick, each at the 95th percentile."""
    seen = _Histograms()
    read_log(replace(source, settings=settings_for(Limits(1, 1)), guessed=True), seen)
    below = seen.counts.cumsum(axis=1)
    command, motion = (below >= 0.95 * below[:, -1:]).argmax(axis=1).reshape(2, 2).tolist()
    return Limits(
        *(round(m / c, 1) or 0.1 if m and c else 0.5 for m, c in zip(motion, command, strict=True))
    )
