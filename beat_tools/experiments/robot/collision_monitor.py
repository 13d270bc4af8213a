"""The rule of Nav2's Collision Monitor, with the `approach` action that it ships with.

It follows `Polygon::getCollisionTime` and `processApproach` in Jazzy's nav2_collision_monitor, with
the values in nav2_bringup's nav2_params.yaml. The command is stepped forward, and at the first step
with enough points inside the footprint, the whole command is scaled by the time left. As there, the
time that is reported is that of the step before. The footprint is the one that the local costmap
publishes, which has the default `footprint_padding`.
"""

import math

import numpy as np

from beat_core.arrays import Floats, Points
from beat_core.settings.footprint import Footprint
from beat_core.sim.places.rays import for_robots
from beat_core.teleop.guard.guard import Verdict
from beat_core.teleop.guard.lidar import NOWHERE, Mounting, Scan

TIME_BEFORE_COLLISION, SIMULATION_TIME_STEP, MIN_POINTS = 1.2, 0.1, 6
FOOTPRINT_PADDING = 0.01


class CollisionMonitor:
    """A `Brake` that moves each scan on by odometry, as `base_shift_correction` does."""

    def __init__(self, footprint: Footprint, robots: int) -> None:
        corners = np.array(footprint.corners, complex)
        self._corners = corners + FOOTPRINT_PADDING * (
            np.sign(corners.real) + 1j * np.sign(corners.imag)
        )
        self._reach = float(np.abs(self._corners).max(initial=footprint.reach + FOOTPRINT_PADDING))
        self._points: Points = np.full((robots, 1), NOWHERE, np.complex64)
        self._felt_at = 0.0

    def see(self, _now: float, scan: Scan, _mounting: Mounting) -> None:
        """Keep every return within the scan's limits."""
        ranges = scan.ranges
        angles = scan.angle_min + scan.angle_increment * np.arange(ranges.shape[1])
        valid = (ranges >= scan.range_min) & (ranges <= scan.range_max)
        self._points = np.where(valid, ranges, NOWHERE) * np.exp(1j * angles).astype("c8")

    def feel(self, now: float, travel: Points, turn: Floats) -> None:
        """Move the points as the robot has moved."""
        seconds, self._felt_at = now - self._felt_at, now
        shift, back = (travel * seconds).astype("c8"), np.exp(-1j * turn * seconds).astype("c8")
        self._points = (self._points - shift[:, None]) * back[:, None]

    def judge(self, _now: float, travel: Points, turn: Floats) -> Verdict:
        """Return one share for the whole of each command."""
        seconds, no = np.full(len(travel), np.inf), np.zeros(len(travel), bool)
        find = for_robots(len(travel), _collision_times)
        find(self._points, self._reach, self._corners, travel, turn, seconds)
        share = np.minimum(seconds / TIME_BEFORE_COLLISION, 1)
        return Verdict(share, share, share == 0, no, no, seconds)

    def clearance(self) -> float:
        """Tell the adapter nothing."""
        return math.inf

    def overruns(self) -> bool:
        """Tell the adapter nothing."""
        return False


def _collision_times(
    points: Points, reach: float, corners: Points, travel: Points, turn: Floats, seconds: Floats
) -> None:
    """Write each robot's time before a collision into `seconds`, if it has one."""
    for robot in range(len(travel)):
        velocity, step = travel[robot], SIMULATION_TIME_STEP
        farthest = reach + abs(velocity) * (TIME_BEFORE_COLLISION + step)
        every = points[robot]
        near = every[every.real**2 + every.imag**2 <= farthest**2]
        place, heading, time = 0j, 1 + 0j, -step  # the first pass is the robot as it stands
        while time <= TIME_BEFORE_COLLISION and len(near) >= MIN_POINTS:
            inside = 0
            for point in near:
                z = (point - place) * heading.conjugate()
                if z.real**2 + z.imag**2 < reach**2:
                    crossings = 0
                    for n in range(len(corners)):
                        a, b = corners[n - 1], corners[n]
                        if (z.imag <= a.imag) == (z.imag > b.imag):
                            x = a.real + (z.imag - a.imag) * (b.real - a.real) / (b.imag - a.imag)
                            crossings += x > z.real
                    inside += crossings % 2 == 1 or len(corners) == 0
            if inside >= MIN_POINTS:
                seconds[robot] = max(time, 0.0)
                break
            rotation = np.exp(1j * turn[robot] * step)
            place, heading = place + velocity * step, heading * rotation
            velocity, time = velocity * rotation, time + step
