"""Walls made of straight pieces, an exact lidar, and a base with inertia to drive among them."""

import cmath
import math

import numpy as np
from drives import starter

from beat_core import Footprint, RobotAdapter

DISC = Footprint.circle(0.3)
CORNERS = [[0.5, 0.25], [-0.3, 0.25], [-0.3, -0.25], [0.5, -0.25]]
BOX = Footprint.polygon(CORNERS)
BEAMS = 720
FIRST, STEP = -math.pi, math.tau / BEAMS


def loop(*corners):
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


HALL = loop(-9 - 9j, 20 - 9j, 20 + 9j, -9 + 9j)


def wall_at(x):
    return [*HALL, (x - 9j, x + 9j)]


def doorway(x, width):
    return [*HALL, (x - 9j, x - 0.5j * width), (x + 0.5j * width, x + 9j)]


def post(at, side=0.03):
    return loop(*(at + side / 2 * corner for corner in (1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j)))


def ranges_of(walls, origin=0j, yaw=0.0, first=FIRST, step=STEP, beams=BEAMS):
    """Intersect each beam with each wall."""
    way = np.exp(1j * (yaw + first + step * np.arange(beams)))[:, None]
    start, end = (np.array(walls) - origin).T[:, None] / way
    with np.errstate(all="ignore"):
        at = start.real - start.imag * (end - start).real / (end - start).imag
    return np.where((start.imag * end.imag <= 0) & (at > 0), at, np.inf).min(axis=1)


def guarded(footprint=DISC, **values):
    """Return an adapter that is held at level 1, so that only the guard can slow it."""
    return RobotAdapter(starter(), {"min_sensitivity": 1.0, **values}, footprint=footprint)


def command_for(ranges, stick=(1, 0), footprint=DISC, scans=2, first=FIRST, step=STEP, **scan):
    """Return the first command of a standing robot that has had the same scan a few times."""
    adapter = guarded(footprint)
    for n in range(scans):
        adapter.odom(n / 10, 0, 0, 0, 0, 0)
        adapter.scan(n / 10, ranges, first, step, **scan)
    adapter.joy(scans / 10 - 0.05, *stick)
    return adapter.command


class Base:
    """Follows commands with a lag and limited braking. At x = `ends_at`, its wheels slip."""

    def __init__(
        self, adapter, walls, place=0j, yaw=0.0, scan_every=2, range_min=0.0, ends_at=math.inf
    ):
        self.adapter, self.walls, self.place, self.yaw = adapter, walls, place, yaw
        self.range_min, self.ends_at = range_min, ends_at
        self.velocity, self.omega, self.ticks, self.scan_every = 0j, 0.0, 0, scan_every

    def drive(self, stick, seconds):
        """Return the places that it went through."""
        adapter, places = self.adapter, []
        for _ in range(round(seconds * 20)):
            t, v = self.ticks / 20, self.velocity
            adapter.odom(t, self.place.real, self.place.imag, self.yaw, v.real, self.omega, v.imag)
            if self.ticks % self.scan_every == 0:
                adapter.scan(
                    t, ranges_of(self.walls, self.place, self.yaw), FIRST, STEP, self.range_min
                )
            adapter.joy(t, stick[0] * (1 - 1e-4 * (self.ticks % 2)), *stick[1:])
            command = adapter.command
            change = (complex(command.v, command.lateral) - v) / 5
            self.velocity += cmath.rect(min(abs(change), 1.5 / 20), cmath.phase(change))
            self.omega += (command.omega - self.omega) / 3
            self.yaw += self.omega / 20
            self.place += self.velocity * cmath.rect(1 / 20, self.yaw)
            self.place = complex(min(self.place.real, self.ends_at), self.place.imag)
            self.ticks += 1
            places.append(self.place)
        return np.array(places)
