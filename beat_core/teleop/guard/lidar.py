"""Turns one lidar's scans into the obstacles around the robot."""

from __future__ import annotations

import cmath
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Bools, Floats, Ints, Points, Ranges
from beat_core.settings.footprint import Footprint
from beat_core.teleop import tuning
from beat_core.teleop.guard.contacts import Contacts
from beat_core.teleop.guard.sweep import last_crossing

NOWHERE = 1e4  # metres; a beam that found no obstacle is put this far away
MOST_BEAMS = 50_000


class Mounting(NamedTuple):
    """Where a lidar is on the robot, and where its own x and y axes point, seen from above."""

    origin: complex = 0j
    x_axis: complex = 1 + 0j
    y_axis: complex = 1j

    @classmethod
    def at(cls, x: float, y: float, yaw: float) -> Mounting:
        """Return that of a level lidar which is the right way up."""
        return cls(complex(x, y), cmath.rect(1, yaw), 1j * cmath.rect(1, yaw))


class Scan(NamedTuple):
    """The fields of a `sensor_msgs/LaserScan`, with `ranges` of shape (robots, beams)."""

    ranges: Ranges
    angle_min: float
    angle_increment: float
    range_min: float = 0.0
    range_max: float = math.inf

    @property
    def is_sound(self) -> bool:
        """Whether it has beams, and says where they point."""
        fans_out = 1e-6 < abs(self.angle_increment) <= math.pi and abs(self.angle_min) < 1e3
        return fans_out and 0 < self.ranges.shape[1] <= MOST_BEAMS


class Lidar:
    """What one lidar last saw.

    Attributes:
        points: The obstacles, in the robot's frame, shape (robots, beams).
        heard_at: When the last scan came, in seconds.
        blind: Whether that scan had hardly any valid beam, for each robot.
    """

    def __init__(self, robots: int) -> None:
        self._both = np.full((2, robots, 1), NOWHERE, np.complex64)
        self.points, self._unconfirmed = self._both  # the second still has the strays
        self.heard_at = -math.inf
        self.blind: Bools = np.zeros(robots, bool)
        self._sighted_at = np.full(robots, -math.inf)  # when it was last not blind
        self._contacts = Contacts(robots, tuning.CONTACT_SLIDES, tuning.OWN_BODY_AFTER)

    def see(
        self, now: float, scan: Scan, mounting: Mounting, footprint: Footprint, driven: Floats
    ) -> None:
        """Take in a scan. `driven` is the metres that each robot has ever driven."""
        self.heard_at = now
        if not scan.is_sound:
            scan = Scan(np.zeros((len(self.blind), 360)), 0.0, math.radians(1))
        ranges = scan.ranges
        beams, body = _beams(footprint, mounting, *scan[1:3], ranges.shape[1])
        # A driver that leaves the limits unset sends zeros for them.
        nearest = scan.range_min if 0 < scan.range_min < NOWHERE else 0.0
        farthest = scan.range_max if nearest < scan.range_max < NOWHERE else NOWHERE
        valid = (ranges > body) & (ranges >= nearest) & (ranges <= farthest)
        self.blind = np.asarray(valid.sum(axis=1) <= tuning.BLIND_BELOW * ranges.shape[1])
        found = np.where(valid, ranges, np.float32(NOWHERE))
        self._sighted_at[~self.blind] = now
        contacts, at_outline = self._contacts, body + np.float32(tuning.STANDOFF / 2)
        touching = contacts.find(ranges, scan.angle_increment, valid, body, nearest, driven)
        # What was last seen stays if the lidar has just failed, or is now too near it to see it.
        just_failed = self.blind & (now - self._sighted_at < tuning.KEPT_FOR)
        too_near = (nearest + tuning.KEPT_WITHIN) * (nearest > body - tuning.STANDOFF)
        within = np.where(just_failed, NOWHERE / 2, too_near.max())
        if within.any():
            robot, beam, kept = self._on_beams(scan, mounting, within)
            hidden = (kept < too_near[beam]) & ~contacts.own[robot, beam]
            lost = ~valid[robot, beam] & (just_failed[robot] | hidden)
            kept = np.maximum(kept, at_outline[beam])
            np.minimum.at(found, (robot[lost], beam[lost]), kept[lost])
        found = np.where(touching, at_outline, found)
        contacts.remember(ranges, found < body + tuning.KEPT_WITHIN, found < NOWHERE)
        points = np.complex64(mounting.origin) + found * beams
        self._both = np.array([points, points])
        self._both[0][self._strays(points, found)] = NOWHERE
        self.points, self._unconfirmed = self._both

    def carry(self, shift: Points, rotation: Points) -> None:
        """Move the obstacles as the robot has moved since. Both have shape (robots, 1)."""
        self._both -= shift
        self._both *= rotation

    def _on_beams(
        self, scan: Scan, mounting: Mounting, within: Floats
    ) -> tuple[Ints, Ints, Ranges]:
        """Return the robot, the beam and the range of each obstacle this near to the lidar."""
        seen, (_, x_axis, y_axis) = self.points - np.complex64(mounting.origin), mounting
        robot, point = np.divmod(np.flatnonzero(np.abs(seen) < within[:, None]), seen.shape[1])
        seen, area = seen[robot, point], (x_axis.conjugate() * y_axis).imag
        x, y = (seen.conj() * y_axis).imag / area, (x_axis.conjugate() * seen).imag / area
        turned = (np.arctan2(y, x) - scan.angle_min) * math.copysign(1, scan.angle_increment)
        step = abs(scan.angle_increment)
        beam = (turned + step / 2) % math.tau / step
        in_view = beam < scan.ranges.shape[1]
        return robot[in_view], beam[in_view].astype(int), np.hypot(x, y)[in_view]

    def _strays(self, points: Points, ranges: Floats) -> tuple[Ints, Ints]:
        """Return the robot and the beam of each return that no neighbour or last scan bears out."""
        alike = np.abs(ranges[:, 1:] - ranges[:, :-1]) < tuning.SAME_SURFACE * ranges[:, 1:]
        lone = ranges < NOWHERE
        lone[:, 1:] &= ~alike
        lone[:, :-1] &= ~alike
        lone &= (lone.sum(axis=1) <= tuning.MOST_STRAYS)[:, None]
        robot, beam = np.divmod(np.flatnonzero(lone), lone.shape[1])
        if not len(robot):
            return robot, beam
        apart = np.abs(self._unconfirmed[robot] - points[robot, beam, None]).min(axis=1)
        stray = apart > tuning.SAME_SURFACE * ranges[robot, beam]
        return robot[stray], beam[stray]


@lru_cache(maxsize=64)
def _beams(
    footprint: Footprint, mounting: Mounting, first: float, step: float, count: int
) -> tuple[Points, Floats]:
    """Return each beam's direction, and the range up to which it is inside the robot."""
    angles = first + step * np.arange(count)
    beams = np.cos(angles) * mounting.x_axis + np.sin(angles) * mounting.y_axis
    return beams.astype(np.complex64), last_crossing(footprint, mounting.origin, beams).astype("f4")
