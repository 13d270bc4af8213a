"""One loop that lets simulated operators drive under any rule for the level, and any guard."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from beat_core.arrays import Floats, LaneBool, LaneFloat, Points
from beat_core.robot import counting
from beat_core.robot.observer.step_builder import StepBuilder
from beat_core.robot.tuning import TICK
from beat_core.sim.people import Operator
from beat_core.sim.world import World
from beat_core.teleop.guard.guard import Verdict
from beat_core.teleop.guard.lidar import Mounting, Scan
from beat_core.teleop.guard.lookout import NO_SIGHT
from beat_core.teleop.ramp import ramp
from beat_core.teleop.tuning import DEAD_ZONE

BEAMS = 360


class Rule(Protocol):
    """Chooses each lane's level, from among its `levels`."""

    levels: tuple[float, ...]
    states: counting.States

    @property
    def level(self) -> Floats:
        """Shape (B,)."""

    def update(self, step: counting.Step, /) -> None:
        """Take in half a second of driving."""


class EveryLevel:
    """The rule that holds the n-th copy of each drive at the n-th level."""

    def __init__(self, drives: int, levels: tuple[float, ...], states: counting.States) -> None:
        self.levels, self.states, self.level = levels, states, np.repeat(levels, drives)

    def update(self, step: counting.Step) -> None:
        """Learn nothing."""


class Brake(Protocol):
    """What stands between the command and the base: our `Guard`, or a rival to it."""

    def see(self, now: float, scan: Scan, mounting: Mounting, /) -> None:
        """Take in a scan."""

    def feel(self, now: float, travel: Points, turn: Floats, /) -> None:
        """Take in odometry."""

    def judge(self, now: float, travel: Points, turn: Floats, /) -> Verdict:
        """Return how much of a command may go out."""

    def clearance(self) -> LaneFloat:
        """Return the metres to the nearest obstacle."""

    def overruns(self) -> LaneBool:
        """Say whether the robot is about to hit something, too fast for any brake."""


class Sensing(NamedTuple):
    """A lidar, and what is done with it.

    Attributes:
        brake: Takes its scans.
        acts: False if that only watches.
        late: False for a brake that makes up for a scan's age, and so gets it with no delay.
        beams: In a scan.
    """

    brake: Brake
    acts: bool = True
    late: bool = True
    beams: int = BEAMS


@dataclass(frozen=True)
class Totals:
    """The truth about each lane's drive, and the counts that the robot itself would keep."""

    seconds: Floats
    collisions: Floats
    metres: Floats
    switches: Floats
    back_outs: Floats
    counts: Floats
    levels: Floats  # after each step, shape (steps, B)


class Drives:
    """Operators at the sticks of a world's robots.

    Attributes:
        watch: Is called after each tick, if it is set.
    """

    def __init__(self, world: World, operator: Operator, sensing: Sensing | None = None) -> None:
        self.world, self.operator, self._sensing = world, operator, sensing
        self.watch: Callable[[World], object] | None = None
        self._builder: StepBuilder | None = None
        self._now = 0.0

    def run(
        self,
        rule: Rule,
        seconds: float,
        *,
        bumper: bool = False,
        sees_all: bool = False,
        ramps: bool = True,
    ) -> Totals:
        """Drive on for this long. `StepBuilder` explains `sees_all`."""
        world, operator = self.world, self.operator
        builder = self._builder = self._builder or StepBuilder(
            world.limits, rule.levels, rule.states, sees_all=sees_all
        )
        builder.guarded = bool(self._sensing and self._sensing.acts)
        start, backed, levels, sensitivity = (
            world.distance,
            operator.back_outs,
            [rule.level],
            rule.level,
        )
        active, collisions = np.zeros((2, len(start)))
        counts = np.zeros((len(start), 2 * len(rule.levels), counting.COLUMNS))
        for _ in range(round(seconds / TICK)):
            forward, steer = operator.act(world.view(), sensitivity)
            allowed, clearance, takes_over, overruns = self._move(
                forward * sensitivity, steer * sensitivity
            )
            free = takes_over ^ True
            active += np.maximum(np.abs(forward), np.abs(steer)) > DEAD_ZONE
            collisions += world.collided
            if bumper:
                builder.touch(world.collided & free)
            step = builder.tick(
                forward * free,
                steer * free,
                world.measured[0],
                sensitivity,
                measured=free,
                allowed=allowed,
                clearance=clearance,
                overruns=overruns,
            )
            if step:
                counting.add_step(counts, np.arange(len(start)), step, bumper=bumper)
                rule.update(step)
                levels.append(rule.level)
            ramped = ramp(sensitivity, levels[-1], TICK, (forward, 0.0, steer))
            sensitivity = np.asarray(ramped) if ramps else levels[-1]
            if self.watch:
                self.watch(world)
        switches = (np.diff(levels, axis=0) != 0).sum(axis=0)
        metres, back_outs = world.distance - start, operator.back_outs - backed
        return Totals(
            active * TICK, collisions, metres, switches, back_outs, counts, np.array(levels)
        )

    def _move(
        self, forward: Floats, steer: Floats
    ) -> tuple[LaneFloat, LaneFloat, LaneBool, LaneBool]:
        """Send these shares of the limits, and return the fields of a `Sight` for each lane."""
        world, self._now = self.world, self._now + TICK
        speed, turn = forward * world.limits.max_speed, steer * world.limits.max_turn_rate
        if not self._sensing:
            world.step(speed, turn)
            return NO_SIGHT
        brake, acts, late, beams = self._sensing
        brake.feel(self._now, world.measured[0].astype(complex), world.measured[1])
        if scan := world.scan(beams, late=late):
            brake.see(self._now, scan, Mounting())
        if not acts:
            world.step(speed, turn)
            return 1.0, brake.clearance(), False, False
        verdict = brake.judge(self._now, speed.astype(complex), turn)
        world.step(speed * verdict.travel, turn * verdict.turn)
        return verdict.travel, brake.clearance(), verdict.creeps | verdict.blind, brake.overruns()
