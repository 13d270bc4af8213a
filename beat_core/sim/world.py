"""Robots on their courses, with the odometry that they report. One lane is one drive."""

from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Bools, Floats, Ints
from beat_core.robot.tuning import TICK
from beat_core.settings.limits import Limits
from beat_core.sim.sites import Courses

MEMORY = 32  # ticks of history, for delays
TURN_ACCELERATION = 6.0
SILLS_PER_METRE = 1 / 30
NEW_COLLISION_AFTER = 1.5  # seconds clear of the wall
SHUNTING = 2.5


class Dice:
    """Random draws for D drives, repeated for each copy so that comparisons are paired."""

    def __init__(self, rng: np.random.Generator, drives: int, copies: int = 1) -> None:
        self._rng, self._drives, self._copies = rng, drives, copies
        self.lanes = drives * copies

    def normal(self, rows: int) -> Floats:
        """Return standard normal draws, shape (rows, lanes)."""
        return np.tile(self._rng.standard_normal((rows, self._drives)), self._copies)

    def uniform(self, rows: int) -> Floats:
        """Return draws from [0, 1), shape (rows, lanes)."""
        return np.tile(self._rng.random((rows, self._drives)), self._copies)

    def between(self, low: float, high: float) -> Floats:
        """Return one uniform draw a lane."""
        return np.asarray(low + (high - low) * self.uniform(1)[0])


class Delay:
    """Gives back each lane's values a number of ticks late."""

    def __init__(self, seconds: Floats) -> None:
        lanes = len(seconds)
        late = np.round(seconds / TICK).astype(int)
        self._past = np.zeros((MEMORY, lanes))
        self._where: Ints = ((np.arange(MEMORY)[:, None] - late) % MEMORY) * lanes + np.arange(
            lanes
        )
        self._now = 0

    def __call__(self, values: Floats) -> Floats:
        """Store this tick's values, and return the delayed ones."""
        self._now = (self._now + 1) % MEMORY
        self._past[self._now] = values
        return np.asarray(self._past.take(self._where[self._now]))


@dataclass(frozen=True)
class Odometry:
    """How good a robot's odometry is. Each drive draws its own figures from these ranges."""

    noise: tuple[float, float] = (0.01, 0.03)  # share of the speed
    delay: tuple[float, float] = (0.0, 0.1)  # seconds
    spin: tuple[float, float] = (0.1, 0.1)  # share of collisions in which the wheels spin on
    false_stalls: float = 0.0  # a minute: the speed reads zero although nothing was hit


GOOD = Odometry()
SLIPPING = Odometry(noise=(0.03, 0.05), delay=(0.05, 0.15), spin=(0.35, 0.35))
POOR = Odometry(noise=(0.06, 0.08), delay=(0.15, 0.3), spin=(0.5, 0.5))


class World:
    """State is relative to the centre line: distance along it, offset to its left, and heading."""

    def __init__(self, limits: Limits, courses: Courses, odometry: Odometry, dice: Dice) -> None:
        self.limits, self.courses, self._dice = limits, courses, dice
        self.distance = np.zeros(dice.lanes)
        self.offset, self.heading, self.speed, self.turn = np.zeros((4, dice.lanes))
        self.here = courses.at(self.distance)
        self.measured_speed: Floats = np.zeros(dice.lanes)
        self.collided: Bools = np.zeros(dice.lanes, bool)  # a new collision in this tick
        self._follow = 1 - np.exp(-TICK / dice.between(0.1, 0.4))
        self._acceleration = dice.between(1.0, 2.0) * max(limits.max_speed, 0.5) * TICK
        self._noise, self._spin = dice.between(*odometry.noise), dice.between(*odometry.spin)
        self._bias, self._late = dice.between(0.96, 1.04), Delay(dice.between(*odometry.delay))
        self._false_stall = odometry.false_stalls / 60 * TICK
        self._wheels, self._dip, self._blank = np.zeros((3, dice.lanes))
        self._clear_for = np.full(dice.lanes, np.inf)
        self._spinning: Bools = np.zeros(dice.lanes, bool)

    def step(self, speed: Floats, turn: Floats) -> None:
        """Advance one tick under these commands, in m/s and rad/s."""
        self.speed = self._towards(self.speed, speed, self._acceleration)
        self.turn = self._towards(self.turn, turn, TURN_ACCELERATION * TICK)
        along = self.speed * np.cos(self.heading) * TICK
        offset = self.offset + self.speed * np.sin(self.heading) * TICK
        there = self.courses.at(self.distance + along)
        overlap = np.abs(offset) - self.courses.room[there]
        blocked = overlap > np.maximum(np.abs(self.offset) - self.courses.room[self.here], 0)

        self.collided = blocked & (self._clear_for > NEW_COLLISION_AFTER) & (self.speed > 0)
        self._clear_for = np.where(blocked, 0, self._clear_for + TICK)
        along *= ~blocked
        self.speed = self.speed * ~blocked
        self.heading = self.heading + self.turn * TICK - self.courses.curvature[self.here] * along
        self.distance = self.distance + along
        self.offset = np.where(blocked, self.offset, offset)
        self.here = np.where(blocked, self.here, there)
        self._measure(speed, along)

        # Easing off just after a collision stands for the shunting that frees the robot.
        keep = 1 - ((self._clear_for < SHUNTING) & (speed <= 0)) * (TICK / 0.7)
        self.offset, self.heading = self.offset * keep, self.heading * keep

    def _towards(self, value: Floats, command: Floats, most: Floats | float) -> Floats:
        return np.asarray(
            value + np.minimum(np.maximum((command - value) * self._follow, -most), most)
        )

    def _measure(self, command: Floats, along: Floats) -> None:
        spin, sill, blank = self._dice.uniform(3)
        self._spinning = np.where(self.collided, spin < self._spin, self._spinning)
        free = self._towards(self._wheels, command, self._acceleration)
        self._wheels = np.where(self._spinning & (self._clear_for < 0.3), free, self.speed)
        self._dip = np.where(sill < along * SILLS_PER_METRE, 0.5, self._dip * 0.7)
        self._blank = np.where(blank < self._false_stall, 0.7, self._blank - TICK)
        reading = self._wheels * (1 - self._dip) * (self._blank <= 0) * self._bias
        noise = self._dice.normal(1)[0] * self._noise
        self.measured_speed = self._late(reading + noise * (reading + 0.1 * self.limits.max_speed))
