"""One loop that lets simulated operators drive under any rule for the sensitivity."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot import counting
from beat_core.robot.observer.discretiser import Discretiser, Window
from beat_core.settings.limits import DEAD_ZONE, TICK, Limits
from beat_core.sim.people import Operator, People
from beat_core.sim.sites import Courses
from beat_core.sim.world import Dice, Odometry, World
from beat_core.teleop.ramp import ramp


class Rule(Protocol):
    """Chooses each lane's sensitivity."""

    @property
    def target(self) -> Floats:
        """The sensitivity to ramp to, shape (B,)."""

    def observe(self, window: Window, /) -> object:
        """Take in half a second."""


@dataclass
class FixedLevel:
    """The same sensitivity throughout."""

    target: Floats

    def observe(self, window: Window) -> None:
        """Learn nothing."""


@dataclass(frozen=True)
class Totals:
    """The truth about each lane's drive, and the tally that the robot itself would keep."""

    seconds: Floats
    collisions: Floats
    metres: Floats
    switches: Floats
    tallies: Floats
    targets: Floats  # after each window, shape (windows, B)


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
        *,
        sees_all: bool = False,
    ) -> None:
        dice = Dice(rng, len(sites), copies)
        self.world = World(limits, Courses(sites, rng, copies), odometry, dice)
        self.operator = model(people.repeated(copies), self.world, dice)
        self._discretiser = Discretiser(limits.max_speed, sees_all=sees_all)

    def run(self, rule: Rule, seconds: float, *, bumper: bool = False) -> Totals:
        """Drive on for this long."""
        world, limits = self.world, self.world.limits
        scale = target = rule.target
        start, targets = world.distance, [target]
        active, collisions = np.zeros((2, len(start)))
        tallies = np.zeros((len(start), *counting.SHAPE))
        lane = np.arange(len(start))
        for _ in range(round(seconds / TICK)):
            forward, steer = self.operator.act(scale)
            world.step(forward * scale * limits.max_speed, steer * scale * limits.max_turn_rate)
            deflection = np.maximum(np.abs(forward), np.abs(steer))
            active += deflection > DEAD_ZONE
            collisions += world.collided
            if bumper:
                self._discretiser.touch(world.collided)
            window = self._discretiser.tick(forward, steer, world.measured_speed, scale)
            if window is not None:
                counting.add_window(tallies, lane, window, bumper=bumper)
                rule.observe(window)
                targets.append(target := rule.target)
            scale = ramp(scale, target, TICK, np.abs(forward), deflection)
        history = np.array(targets)
        switches = (np.diff(history, axis=0) != 0).sum(axis=0)
        return Totals(active * TICK, collisions, world.distance - start, switches, tallies, history)


def every_level(drives: int, levels: Sequence[float]) -> FixedLevel:
    """Return the rule that gives the n-th copy of each drive the n-th level."""
    return FixedLevel(np.repeat(levels, drives))
