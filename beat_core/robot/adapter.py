"""Adapts the level on one robot: observe, update the belief, choose, and return what happened."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Floats, Ranges
from beat_core.errors import BeatError, counted
from beat_core.robot import counting, tuning
from beat_core.robot.counting import Step
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model
from beat_core.robot.observer.observer import Collision, Observation, Observer
from beat_core.settings.footprint import Footprint
from beat_core.settings.parameters import MOST_LIDARS, Settings
from beat_core.teleop.guard.lidar import Lidar, Mounting, Scan
from beat_core.teleop.guard.lookout import Lookout
from beat_core.teleop.intent import ZERO, Six
from beat_core.teleop.ramp import ramp
from beat_core.teleop.tuning import LONGEST_GAP


class Change(NamedTuple):
    """A new level, and why."""

    t: float
    previous: float
    current: float
    reason: str


class DriveEnd(NamedTuple):
    """The counts of a finished drive."""

    counts: Floats


class Command(NamedTuple):
    """What to send to the base, in m/s and rad/s."""

    v: float
    omega: float
    lateral: float


Happening = Step | Collision | Change | DriveEnd


class RobotAdapter:
    """Give it each message with its time of arrival, in seconds on any one clock.

    Each call returns what has happened since the last. A stick that is not finite is ignored, and
    so is each such part of the odometry. Given a footprint, it expects scans, and guards `command`.
    One that is paired with a `CommandPath`, which has its own guard, gets its settings by `use`.

    Attributes:
        scale: The sensitivity in force. Under the node, `joy` is told it. For a caller with no
            command path, the adapter ramps it to `level` itself.
        counts: Those of the drive so far, shape (rows, COLUMNS). A minute idle ends a drive.
        events: Collisions so far, whether from the bumper or from stalls.
        changes: Changes of level so far.
    """

    def __init__(
        self,
        model: Model,
        settings: Settings | Mapping[str, object] | None = None,
        *,
        footprint: Footprint | None = None,
    ) -> None:
        if not isinstance(settings, Settings):
            settings = Settings.of(model.limits).changed(settings or {})
        settings = settings.changed(footprint.parameters) if footprint else settings
        self.lookout = Lookout(settings.footprint, settings) if settings.footprint else None
        self._guarded: Six = ZERO  # the guard's last command
        self._mountings: dict[Mounting, int] = {}  # a lidar is known by where it is
        self._now = -math.inf
        self.observer = Observer(model)
        self.decision = Decision(model, settings)
        self.observer.count_as(guarded=self.decision.guarded)
        self.scale = self.level
        self.counts = np.zeros_like(model.counts[0])
        self.count_afresh()
        self._driven_at = math.inf  # while no drive is open

    @property
    def level(self) -> float:
        """The level chosen."""
        decision = self.decision
        return float(min(decision.levels[decision.current[0]], decision.cap))

    @property
    def command(self) -> Command:
        """The last stick times the limits, after the sensitivity and the guard."""
        asked = self._asked()
        v, lateral, *_, omega = self._guarded if self.lookout and any(asked) else asked
        return Command(v, omega, lateral)

    @property
    def odds(self) -> Floats:
        """For each level, the probability that it suits this driving best."""
        best = self.decision.losses.argmin(axis=1)
        return np.asarray(np.bincount(best, self.posterior, len(self.decision.levels)), float)

    @property
    def posterior(self) -> Floats:
        """The probability of each of the model's types."""
        return np.asarray(self.decision.belief[0])

    @property
    def odometry_is_useless(self) -> bool:
        """Whether odometry has never shown the robot moving as told, and so has told nothing."""
        return self.observer.unfollowed >= tuning.USELESS_AFTER and not self.events

    def joy(
        self,
        t: float,
        forward: float,
        steer: float,
        strafe: float = 0.0,
        scale: float | None = None,
        *,
        in_control: bool = True,
    ) -> list[Happening]:
        """Take in the stick, each axis in -1..1 with forward and left positive.

        Args:
            t: Seconds.
            forward: Along the robot.
            steer: Its turn.
            strafe: Across it.
            scale: The sensitivity really in force, if it is not `self.scale`.
            in_control: False while this stick is no evidence, as under turbo.
        """
        if not math.isfinite(t + forward + steer + strafe):
            return []
        happened, observer = self.advance(t), self.observer
        if scale is not None:
            self.scale = float(scale)
        elif self.scale != self.level:
            ahead, turn, aside = observer.stick
            seconds = min(max(t - observer.stick_at, 0.0), LONGEST_GAP)
            self.scale = float(ramp(self.scale, self.level, seconds, (ahead, aside, turn)))
        observer.hear_stick(t, (float(forward), float(steer), float(strafe)), in_control=in_control)
        self._guard(t)
        return happened

    def scan(
        self,
        t: float,
        ranges: Sequence[float] | Ranges,
        angle_min: float,
        angle_increment: float,
        range_min: float = 0.0,
        range_max: float = math.inf,
        pose: Sequence[float] = (0.0, 0.0, 0.0),
    ) -> list[Happening]:
        """Take in the fields of a LaserScan, from a lidar at this x, y and yaw on the robot."""
        if not (self.lookout and math.isfinite(t)):
            return []
        if len(pose) != 3 or not math.isfinite(sum(pose)):
            raise BeatError(f"a lidar's pose is a finite x, y and yaw, not {pose}")
        happened, mounting, lidars = self.advance(t), Mounting.at(*pose), self.lookout.lidars
        if mounting not in self._mountings and len(self._mountings) == MOST_LIDARS:
            raise BeatError(f"each pose is another lidar, and there can be only {MOST_LIDARS}")
        lidar = self._mountings.setdefault(mounting, len(self._mountings))
        lidars += [Lidar(1)] * (lidar == len(lidars))
        with np.errstate(over="ignore"):  # a range too large for a LaserScan is no obstacle
            beams = np.asarray(ranges, np.float32).reshape(1, -1)
        scan = Scan(beams, angle_min, angle_increment, range_min, range_max)
        self.lookout.see(t, scan, mounting, lidar)
        self._guard(t)
        return happened

    def odom(
        self, t: float, x: float, y: float, yaw: float, v: float, omega: float, lateral: float = 0.0
    ) -> list[Happening]:
        """Take in the pose in m and rad, and the twist in the robot's frame."""
        if not math.isfinite(t):
            return []
        happened = self.advance(t)
        self.observer.motion.hear(t, x, y, yaw, v, omega, lateral)
        if self.lookout:
            self.lookout.feel(t, complex(v, lateral), omega)
        return happened

    def collision(self, t: float, *, touching: bool = True) -> list[Happening]:
        """Take in the bumper. Stalls still count, since it may be dead or cover only one side."""
        happened = self.advance(t)
        self.observer.hear_bumper(touching=bool(touching))
        return happened

    def advance(self, t: float) -> list[Happening]:
        """Let time pass. The other methods do this themselves."""
        self._now, observations = t, self.observer.advance(t, self.scale)
        happened = list(self._learn(observations)) if observations else []
        if tuning.DRIVE_ENDS_AFTER < abs(t - self._driven_at) < math.inf:  # or a clock set back
            happened += self.end_drive()
        return happened

    def end_drive(self) -> list[Happening]:
        """Judge any stall that has just begun, and close the drive's counts."""
        if self._driven_at == math.inf:
            return []
        happened = list(self._learn(self.observer.settle(self.scale)))
        previous = self.level
        self.decision.catch_up()
        happened += [*self._change_from(previous, self._driven_at), DriveEnd(self.counts)]
        self.counts, self._driven_at = np.zeros_like(self.counts), math.inf
        return happened

    def count_afresh(self) -> None:
        """Count collisions and changes from nothing, as for a new operator."""
        self.events = self.changes = self._events_since_change = 0

    def use(self, decision: Decision) -> None:
        """Take another decision. If its limits or levels differ, any open drive is dropped."""
        model = decision.model
        if not model.counts_like(self.decision.model):
            self.observer.measure_for(model)
            self.counts = np.zeros_like(model.counts[0])
        self.decision = decision
        self.observer.count_as(guarded=decision.guarded)

    def _asked(self) -> Six:
        """Return the command before the guard. A stick that has fallen silent asks for none."""
        observer, (speed, turn) = self.observer, self.decision.model.limits.pair
        scale = self.scale * (abs(self._now - observer.stick_at) <= tuning.LATE_AFTER)
        forward, steer, strafe = (scale * min(max(axis, -1), 1) for axis in observer.stick)
        return [forward * speed, strafe * speed, 0.0, 0.0, 0.0, steer * turn]

    def _guard(self, t: float) -> None:
        if self.lookout:
            self._guarded = self.lookout.limit(t, self._asked())
            self.observer.sight = self.lookout.sight

    def _learn(self, observations: Iterable[Observation]) -> Iterator[Happening]:
        for t, step, collisions in observations:
            if step.seconds or step.new_sign or step.hits:
                self._driven_at = t
                one_lane = self.counts[None]
                counting.add_step(one_lane, 0, step, bumper=self.observer.has_bumper)
            self.events += len(collisions)
            self._events_since_change += len(collisions)
            yield from collisions
            previous = self.level
            self.decision.update(step)
            yield from self._change_from(previous, t)
            yield step

    def _change_from(self, previous: float, t: float) -> Iterator[Change]:
        if self.level != previous:
            yield Change(t, previous, self.level, self._reason(previous))
            self.changes += 1
            self._events_since_change = 0

    def _reason(self, previous: float) -> str:
        kind = "collision" if self.observer.has_bumper else "stall"
        count = self._events_since_change
        seen = f"{counted(count, kind) if count else f'no {kind}s'} since the last change"
        odds, index = self.odds, int(np.searchsorted(self.decision.levels, previous))
        way = "slower" if self.level < previous else "faster"
        suits = odds[:index] if way == "slower" else odds[index + 1 :]
        if way == "faster" and suits.sum() < 0.5:
            return f"{seen}; trying whether a faster level suits this driving"
        return f"{seen}; {suits.sum():.0%} likely that a {way} level suits this driving"
