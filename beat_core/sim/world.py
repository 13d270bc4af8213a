"""Robots on a floor, with the odometry and the scans that they report. One lane is one drive."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Bools, Floats, Points
from beat_core.robot.tuning import TICK
from beat_core.settings.footprint import Footprint
from beat_core.settings.limits import Limits
from beat_core.sim.chance import Delay, Dice
from beat_core.sim.places import rays, sites
from beat_core.sim.places.floor import Floor, Plan
from beat_core.sim.places.routes import DESTINATIONS, Routes, Way
from beat_core.teleop.guard.lidar import Scan
from beat_core.teleop.guard.sweep import outline

DISC = Footprint.circle(0.3)
GLASS = 0.15  # the share of the walls
TURN_ACCELERATION = 6.0
SILLS_PER_METRE = 1 / 30
NEW_COLLISION_AFTER = 1.5  # seconds clear of the wall
HARMLESS = 0.03  # m/s; a touch that is slower is no collision
ARRIVED = 1.0  # metres
ERRANDS = 64  # destinations that each lane visits before it repeats them
SCAN_EVERY = 2  # ticks
RANGE_MIN, RANGE_MAX, RANGE_NOISE = 0.05, 12.0, 0.01  # metres
LATE_SCANS = (0.05, 0.15)  # seconds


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


class Place(NamedTuple):
    """A floor, and the routes over it for one shape of robot."""

    floor: Floor
    routes: Routes
    footprint: Footprint

    @classmethod
    def of(cls, plan: str | Plan, footprint: Footprint, glass: float, seed: int) -> Place:
        """Draw a floor of the site with this name, or take a map's."""
        rng = np.random.default_rng([seed, 7])
        half_width = float(np.abs(outline(footprint, 1.0).imag).max())
        if isinstance(plan, str):
            plan = Plan(sites.draw(sites.SITES[plan], 2 * half_width, rng), sites.CELL)
        floor = Floor(plan, glass, rng)
        return cls(floor, Routes(floor, half_width, rng), footprint)


class View(NamedTuple):
    """What an operator sees. Angles are in radians to the left of the robot's heading."""

    error: Floats  # the angle to the place that they aim at
    reach: Floats  # metres to that place
    beyond: Floats  # the angle to the route about 2 m ahead
    room: Floats  # the least that is left on each side on the way there, in metres
    speed: Floats
    turn: Floats
    collided: Floats  # 1 in the tick of a new collision


class World:
    """Each robot runs errands between the floor's destinations.

    Attributes:
        position: In metres.
        heading: In radians.
        distance: Metres gained along the routes. Weaving and backing out gain none.
        collided: Whether there was a new collision in this tick.
        measured: The speed and the turn rate that odometry reports, shape (2, lanes).
    """

    def __init__(self, limits: Limits, place: Place, odometry: Odometry, dice: Dice) -> None:
        self.limits, self.place, self._dice = limits, place, dice
        hops = 1 + (dice.uniform(ERRANDS) * (DESTINATIONS - 1)).astype(int)
        self._errands, self._errand = hops.cumsum(axis=0) % DESTINATIONS, np.ones(dice.lanes, int)
        self._lanes, self._ticks = np.arange(dice.lanes), 0
        self.position: Points = place.routes.destinations[self._errands[0]]
        self._way = place.routes.way(self.position, self._errands[1])
        self.heading = np.angle(self._way.aim - self.position)
        self.speed, self.turn, self.distance = np.zeros((3, dice.lanes))
        self.measured: Floats = np.zeros((2, dice.lanes))
        self.collided: Bools = np.zeros(dice.lanes, bool)
        shape = place.footprint
        self._body = outline(shape, 0.05)[:, None] if shape.corners else np.zeros((1, 1), complex)
        self._skin, self._swing = (0.0, shape.reach) if shape.corners else (shape.reach, 0.0)
        self._gap = self._gap_at(self.position, self.heading)
        self._follow = 1 - np.exp(-TICK / dice.between(0.1, 0.4))
        self._acceleration = dice.between(1.0, 2.0) * max(limits.max_speed, 0.5) * TICK
        self._noise, self._spin = dice.between(*odometry.noise), dice.between(*odometry.spin)
        self._bias, self._late = dice.between(0.96, 1.04), Delay(dice.between(*odometry.delay))
        self._false_stall = odometry.false_stalls / 60 * TICK
        self._wheels, self._dip, self._blank = np.zeros((3, dice.lanes))
        self._clear_for = np.full(dice.lanes, np.inf)
        self._spinning: Bools = np.zeros(dice.lanes, bool)
        self._lidar_late = Delay(dice.between(*LATE_SCANS))
        self._scanned_from = self._lidar_late(self.position.real, self.position.imag, self.heading)
        self._speckle = RANGE_NOISE * dice.normal(2048).T.astype(np.float32)

    def step(self, speed: Floats, turn: Floats) -> None:
        """Advance one tick under these commands, in m/s and rad/s."""
        self._ticks += 1
        self.speed = self._towards(self.speed, speed, self._acceleration)
        self.turn = self._towards(self.turn, turn, TURN_ACCELERATION * TICK)
        heading = self.heading + self.turn * TICK
        position = self.position + self.speed * TICK * np.exp(0.5j * (heading + self.heading))
        gap = self._gap_at(position, heading)
        blocked = gap < np.minimum(self._gap, 0)
        hit = blocked & (np.abs(self.speed) + np.abs(self.turn) * self._swing > HARMLESS)
        self.collided = hit & (self._clear_for > NEW_COLLISION_AFTER)
        self._clear_for = np.where(hit, 0, self._clear_for + TICK)
        self.speed = self.speed * ~blocked
        if self._swing:  # a circle can still turn against a wall
            self.turn, heading = self.turn * ~blocked, np.where(blocked, self.heading, heading)
        self.position, self.heading = np.where(blocked, self.position, position), heading
        self._gap = np.where(blocked, self._gap, gap)
        self._scanned_from = self._lidar_late(self.position.real, self.position.imag, heading)
        self._follow_route()
        self._measure(speed)

    @property
    def destination(self) -> Points:
        """Where each robot is going."""
        return np.asarray(self.place.routes.destinations[self._errands[self._errand, self._lanes]])

    def view(self) -> View:
        """Return what the operators would see now."""
        way, back = self._way, np.exp(-1j * self.heading)
        aim, beyond = (way.aim - self.position) * back, (way.beyond - self.position) * back
        seen = np.angle(aim), np.abs(aim), np.angle(beyond), way.room
        return View(*seen, self.speed, self.turn, self.collided.astype(float))

    def scan(self, beams: int, *, late: bool = True) -> Scan | None:
        """Return the scan of a lidar at each robot's centre, if one is due in this tick."""
        if self._ticks % SCAN_EVERY:
            return None
        x, y, heading = self._scanned_from
        origins, heading = (x + 1j * y, heading) if late else (self.position, self.heading)
        fan = np.exp(2j * np.pi * (np.arange(beams) / beams - 0.5)).astype("c8")
        directions = np.exp(1j * heading).astype("c8")[:, None] * fan
        ranges = rays.cast(self.place.floor, origins, directions, RANGE_MAX)
        # The noise of each scan is another stretch of one long draw, which is much quicker.
        first = self._ticks * 389 % (self._speckle.shape[1] - beams)
        ranges += self._speckle[:, first : first + beams]
        return Scan(ranges, -np.pi, 2 * np.pi / beams, RANGE_MIN, RANGE_MAX)

    def _gap_at(self, position: Points, heading: Floats) -> Floats:
        body = position + self._body * np.exp(1j * heading) if self._swing else position[None]
        return np.asarray(self.place.floor.room_at(body).min(axis=0) - self._skin)

    def _follow_route(self) -> None:
        def way() -> Way:
            return self.place.routes.way(self.position, self._errands[self._errand, self._lanes])

        before, self._way = self._way.to_go, way()
        self.distance = self.distance + (before - self._way.to_go)
        if (arrived := self._way.to_go < ARRIVED).any():
            self._errand = (self._errand + arrived) % ERRANDS
            self._way = way()

    def _towards(self, value: Floats, command: Floats, most: Floats | float) -> Floats:
        return np.asarray(
            value + np.minimum(np.maximum((command - value) * self._follow, -most), most)
        )

    def _measure(self, command: Floats) -> None:
        spin, sill, blank = self._dice.uniform(3)
        self._spinning = np.where(self.collided, spin < self._spin, self._spinning)
        free = self._towards(self._wheels, command, self._acceleration)
        self._wheels = np.where(self._spinning & (self._clear_for < 0.3), free, self.speed)
        self._dip = np.where(sill < self.speed * (TICK * SILLS_PER_METRE), 0.5, self._dip * 0.7)
        self._blank = np.where(blank < self._false_stall, 0.7, self._blank - TICK)
        reading = self._wheels * (1 - self._dip) * (self._blank <= 0) * self._bias
        noise = self._dice.normal(2) * self._noise
        speed = reading + noise[0] * (reading + 0.1 * self.limits.max_speed)
        self.measured = self._late(speed, self.turn * (self._bias + noise[1]))
