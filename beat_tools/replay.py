"""Runs the node's adapter over a recorded drive."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.robot import counting
from beat_core.robot.adapter import Change, DriveEnd, Happening, RobotAdapter
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model
from beat_core.robot.observer.observer import Collision
from beat_core.robot.observer.overrides import Overrides
from beat_core.robot.profile import Profile
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import GAME, Settings
from beat_core.teleop.guard.lookout import Lookout
from beat_tools.incidents import Incidents
from beat_tools.logs.reading import read_log
from beat_tools.logs.source import Source

NO_LEVEL = "No driving could be judged in this log, so no level is offered."


class Replay:
    """What the adapter makes of a log. A minute idle ends one drive and starts the next."""

    def __init__(self, model: Model, source: Source) -> None:
        self._source = source
        self.adapter = RobotAdapter(model)
        self.adapter.use(Decision(model, source.settings.changed({"guard": False})))
        self.incidents, self._now = Incidents(), 0.0
        self.overrides = self.adapter.observer.overrides
        self.changes: list[Change] = []
        self.events: list[Collision] = []
        self.drives: list[Floats] = []
        self.duration = self._driven = 0.0
        self.warnings: list[str] = []

    @property
    def counts(self) -> Floats:
        """The counts of the whole log."""
        return sum(self.drives, np.zeros_like(self.adapter.counts))

    @property
    def level(self) -> float | None:
        """The level that the adapter would choose; None if it could judge no driving."""
        observer = self.adapter.observer
        sound = self._driven and observer.motion.has_heard and not observer.problems
        judged = sound or self.counts[:, counting.SECONDS].any() or self.events
        return self.adapter.level if judged else None

    def run(self) -> None:
        """Replay the log."""
        path, observer = self._source.path, self.adapter.observer
        self.duration, self.warnings = read_log(self._source, self)
        self._keep(self.adapter.end_drive())
        self.warnings += [f"{path}: {problem}" for problem in observer.problems]
        if self.level is None and not observer.problems:
            self.warnings.append(
                f"{path} holds no driving: the stick never drove the robot while there was odometry"
            )
        if observer.motion.uses_pose:
            self.warnings.append(f"{path}: the twist does not match the pose; used the pose")

    def joy(self, *sample: float, in_control: bool) -> None:
        """Take in the stick."""
        self._now = sample[0]
        self._keep(self.adapter.joy(*sample, in_control=in_control))

    def odom(self, *sample: float) -> None:
        """Take in odometry."""
        self._keep(self.adapter.odom(*sample))

    def collision(self, t: float, *, touching: bool) -> None:
        """Take in the bumper."""
        self._keep(self.adapter.collision(t, touching=touching))

    def watch(self, t: float, lookout: Lookout) -> None:
        """Take in what the guard made of the stick, and decide as under it if it was acting."""
        adapter = self.adapter
        if lookout.acts and not adapter.decision.guarded:
            learned = Profile.of(adapter.decision)
            adapter.use(Decision(adapter.decision.model, self._source.settings))
            if not learned.is_empty:
                learned.restore(adapter.decision)
        adapter.observer.sight = lookout.sight
        self.incidents.watch(t, lookout)

    def _keep(self, happened: list[Happening]) -> None:
        for item in happened:
            if isinstance(item, Change):
                self.changes.append(item)
            elif isinstance(item, Collision):
                self.events.append(item)
            elif isinstance(item, DriveEnd):
                self.drives.append(item.counts)
            else:
                self._driven += float(item.driven)  # even if it is only turning on the spot
                self.incidents.near_misses += [self._now] * bool(item.is_near_miss)


def model_for(settings: Settings, path: str | None) -> Model:
    """Return the model named here or in the settings, or else the starter."""
    path = path or settings["model"]
    if path == GAME:
        raise BeatError("model 'game' is for the game; a drive needs a robot's model")
    if path:
        return Model.load(path).for_robot(settings.limits)
    return Model.starter(*settings.limits.pair)


class _Histograms:
    """Counts the sizes of the command (forward, steer) and of the motion (v, omega), by 0.01."""

    def __init__(self) -> None:
        self.counts = np.zeros((4, 1000))
        self.overrides = Overrides()

    def joy(self, *sample: float, in_control: bool) -> None:  # noqa: ARG002
        self._count(0, [value * sample[-1] for value in sample[1:3]])

    def odom(self, *sample: float) -> None:
        self._count(2, sample[4:6])

    def collision(self, t: float, *, touching: bool) -> None:
        pass

    def watch(self, t: float, lookout: Lookout) -> None:
        pass

    def _count(self, first: int, values: Sequence[float]) -> None:
        for row, value in enumerate(values, first):
            if 0.05 < abs(value) < 9.99:
                self.counts[row, round(100 * abs(value))] += 1


def guess_limits(source: Source) -> Limits:
    """Divide a log's speed and turn rate by its stick, each at the 95th percentile."""
    seen = _Histograms()
    read_log(replace(source, settings=Settings.of(Limits(1, 1)), guessed=True), seen)
    below = seen.counts.cumsum(axis=1)
    command, motion = (below >= 0.95 * below[:, -1:]).argmax(axis=1).reshape(2, 2).tolist()
    return Limits(
        *(round(m / c, 1) or 0.1 if m and c else 0.5 for m, c in zip(motion, command, strict=True))
    )
