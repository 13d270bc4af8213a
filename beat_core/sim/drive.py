"""One loop that lets simulated operators drive under any rule for the sensitivity."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot import counting
from beat_core.robot.observer.step_builder import StepBuilder
from beat_core.robot.tuning import TICK
from beat_core.settings.limits import Limits
from beat_core.sim.people import Operator, People
from beat_core.sim.sites import Courses
from beat_core.sim.world import Dice, Odometry, World
from beat_core.teleop.ramp import ramp
from beat_core.teleop.tuning import DEAD_ZONE


class Rule(Protocol):
    """Chooses each lane's level, from among its `levels`."""

    levels: tuple[float, ...]

    @property
    def level(self) -> Floats:
        """Shape (B,)."""

    def update(self, step: counting.Step, /) -> None:
        """Take in half a second of driving."""


class EveryLevel:
    """The rule that holds the n-th copy of each drive at the n-th level."""

    def __init__(self, drives: int, levels: tuple[float, ...]) -> None:
        self.levels, self.level = levels, np.repeat(levels, drives)

    def update(self, step: counting.Step) -> None:
        """Learn nothing."""


@dataclass(frozen=True)
class Totals:
    """The truth about each lane's drive, and the counts that the robot itself would keep."""

    seconds: Floats
    collisions: Floats
    metres: Floats
    switches: Floats
    counts: Floats
    levels: Floats  # after each step, shape (steps, B)


class Drives:
    """D drives, each repeated in `copies` lanes that share the course and every random draw."""

    def __init__(
        self,
        limits: Limits,
        sites: Sequence[str],
        odometry: Odometry,
        model: Callable[[People, World, Dice], Operator],
        people: People,
        rng: np.random.Generator,
        copies: int = 1,
    ) -> None:
        dice = Dice(rng, len(sites), copies)
        self.world = World(limits, Courses(sites, rng, copies), odometry, dice)
        self.operator = model(people.repeated(copies), self.world, dice)
        self._builder: StepBuilder | None = None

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
        world, (max_speed, max_turn_rate) = self.world, self.world.limits.pair
        builder = self._builder = self._builder or StepBuilder(
            max_speed, rule.levels, sees_all=sees_all
        )
        start, levels, sensitivity = world.distance, [rule.level], rule.level
        active, collisions = np.zeros((2, len(start)))
        counts = np.zeros((len(start), len(rule.levels), counting.COLUMNS))
        for _ in range(round(seconds / TICK)):
            forward, steer = self.operator.act(sensitivity)
            world.step(forward * sensitivity * max_speed, steer * sensitivity * max_turn_rate)
            active += np.maximum(np.abs(forward), np.abs(steer)) > DEAD_ZONE
            collisions += world.collided
            if bumper:
                builder.touch(world.collided)
            if step := builder.tick(forward, steer, world.measured_speed, sensitivity):
                counting.add_step(counts, np.arange(len(start)), step, bumper=bumper)
                rule.update(step)
                levels.append(rule.level)
            ramped = ramp(sensitivity, levels[-1], TICK, (forward, 0.0, steer))
            sensitivity = np.asarray(ramped) if ramps else levels[-1]
        switches = (np.diff(levels, axis=0) != 0).sum(axis=0)
        metres = world.distance - start
        return Totals(active * TICK, collisions, metres, switches, counts, np.array(levels))
