"""Finds the robot's real velocity in odometry whose twist or pose may be wrong."""

from __future__ import annotations

import math
from typing import Any

from beat_core.robot.limits import TICK

STALE_AFTER = 1.1  # seconds without a message
BLOCK = 8  # ticks over which twist and pose are compared
DOUBT = 3 * BLOCK  # ticks of distrust after a jump, a freeze or a change of source
STRIKES = 3  # blocks that must disagree in a row, since one will whenever either is late
FORGIVEN_AFTER = 75  # blocks in motion for which a wrong twist must agree again

# One message: time of arrival, x, y, yaw, and the twist forward and leftward.
Odom = tuple[float, float, float, float, float, float]


def yaw_of(q: Any) -> float:  # noqa: ANN401 - a message of any ROS library
    """Return the heading of a quaternion with fields x, y, z and w."""
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


class MotionMonitor:
    """Uses the twist, until the pose moves in a way that the twist does not explain.

    That happens when the twist is stale, always zero, or given in the world frame.

    Attributes:
        velocity: Forward and leftward, in m/s.
    """

    def __init__(self, max_speed: float) -> None:
        self.velocity = (0.0, 0.0)
        self._max_speed = max_speed
        self._start: Odom | None = None  # of this block
        self._ticks = self._doubt = self._wrong = self._strikes = 0
        self._forward = self._left = 0.0  # the twist, summed over this block
        self._pose_works, self._last_speed = False, 0.0

    @property
    def uses_pose(self) -> bool:
        """Whether the twist has been found wrong."""
        return self._wrong > 0

    def tick(self, now: float, odom: Odom | None) -> bool:
        """Take in the latest message, and say whether `velocity` can be trusted."""
        if odom is None or now - odom[0] > STALE_AFTER:
            self._start = None
            return False
        if self._start is None:
            self._begin(odom)
        elif self._ticks >= BLOCK and odom[0] > self._start[0]:
            self._compare(self._start, odom)
            self._begin(odom)
        self._ticks += 1
        self._forward += odom[4]
        self._left += odom[5]
        if not self._wrong:
            self.velocity = odom[4:]
        if self._doubt:
            self._doubt -= 1
            return False
        return True

    def _begin(self, odom: Odom) -> None:
        self._start, self._ticks, self._forward, self._left = odom, 0, 0.0, 0.0

    def _compare(self, start: Odom, end: Odom) -> None:
        (t0, x0, y0, yaw0, v0, _), (t1, x1, y1, yaw1, v1, _) = start, end
        seconds = max(t1 - t0, BLOCK * TICK / 2)
        east, north = (x1 - x0) / seconds, (y1 - y0) / seconds
        yaw = yaw0 + math.remainder(yaw1 - yaw0, math.tau) / 2
        cos, sin = math.cos(yaw), math.sin(yaw)
        by_pose = (cos * east + sin * north, cos * north - sin * east)
        by_twist = (self._forward / self._ticks, self._left / self._ticks)
        speed = math.hypot(east, north)
        at_origin = x1 == y1 == 0
        jumped = speed > 2 * self._max_speed + 0.2 or (at_origin and speed > 0)
        frozen = self._pose_works and speed == 0 and v1 == v0 != 0
        self._pose_works |= speed > 0
        if jumped or frozen:
            self._doubt = DOUBT
            return
        moving, claimed = speed > 0.05 * self._max_speed, math.hypot(*by_twist)
        going_on, self._last_speed = moving and 0.8 < self._last_speed / speed < 1.25, speed
        if going_on and claimed < 0.05 * speed:
            self._doubt += not self._wrong  # one tick drops a stall in hand
        # A twist that claims more than the pose is wheels spinning, or merely late.
        if moving and claimed < 1.3 * speed and math.dist(by_pose, by_twist) > 0.6 * speed:
            self._strikes += 1
        else:
            self._strikes = 0
            self._wrong -= moving and self._wrong > 0
        if self._strikes >= STRIKES:
            self._doubt = 0 if self._wrong else DOUBT
            self._wrong = FORGIVEN_AFTER
        if self._wrong:
            self.velocity = by_pose
