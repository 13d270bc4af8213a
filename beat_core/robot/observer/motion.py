"""Finds the robot's real velocity in odometry whose twist or pose may be wrong."""

import math
from typing import Any, NamedTuple

from beat_core.robot import tuning
from beat_core.robot.observer import doubts
from beat_core.robot.tuning import TICK
from beat_core.teleop.tuning import DEAD_ZONE

FARTHEST = 1e9  # metres or radians; a larger pose is garbage


class Pose(NamedTuple):
    """Where odometry put the robot, and when that arrived."""

    t: float
    x: float
    y: float
    yaw: float


def yaw_of(q: Any) -> float:  # noqa: ANN401 - a message of any ROS library
    """Return the heading of a quaternion with fields x, y, z and w."""
    return math.atan2(2 * (q.w * q.z + q.x * q.y), q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z)


class MotionMonitor:
    """Uses the twist, until it is missing or the pose keeps moving in a way that it cannot explain.

    That happens when the twist is stale, always zero, or given in the world frame.

    Attributes:
        velocity: Forward and leftward, in m/s.
        has_heard: Whether any odometry has come.
        doubt: Why odometry could hide a collision now, as a cause from `doubts`.
    """

    def __init__(self, max_speed: float) -> None:
        self.velocity = self._last_velocity = (0.0, 0.0)
        self.doubt = doubts.NO_DOUBT
        self._max_speed, self._fastest = max_speed, 10 * max_speed + 1  # turbo can be 5 times
        self.has_heard = self._jumped = self._twist_works = self._pose_works = False
        self._twist = self._sampled_twist = (-math.inf, 0.0, 0.0)  # time, forward and leftward
        self._pose = (-math.inf, 0.0, 0.0, 0.0)
        self._omega = math.nan
        self._by_twist = self._by_pose = (0.0, 0.0)
        self._start: Pose | None = None  # of this block
        self._ticks = self._distrust = self._frozen = self._skipped = self._wrong = 0
        self._interval = math.inf  # between the last two samples of the twist
        self._unturned = self._unslowed = 0  # ticks in a row
        self._strikes = self._agreed = 0  # blocks in a row
        self._forward = self._left = 0.0  # summed over this block
        self._excess = (0.0, 0.0)  # of the pose's velocity over the twist, in the last block

    @property
    def uses_pose(self) -> bool:
        """Whether the twist has been found wrong or missing."""
        return self._wrong > 0 or self._pose[0] - self._twist[0] > tuning.LATE_AFTER

    def hear(
        self, t: float, x: float, y: float, yaw: float, v: float, omega: float, lateral: float
    ) -> None:
        """Take in a message, and keep those parts of it that are possible."""
        self.has_heard, self._omega = True, omega
        if abs(v) < self._fastest:
            self._twist = (t, v, lateral if abs(lateral) < self._fastest else 0.0)
        if abs(x) + abs(y) + abs(yaw) < FARTHEST:
            self._pose = (t, x, y, yaw)

    def forget_times(self) -> None:
        """Drop the latest message, because the clock has been set back."""
        self._twist, self._pose = (-math.inf, 0.0, 0.0), (-math.inf, 0.0, 0.0, 0.0)
        self.has_heard = False

    def tick(self, now: float) -> bool:
        """Sample the latest message, and say whether `velocity` can be trusted."""
        if self._twist is not self._sampled_twist:
            self._sample_twist()
        if now - self._pose[0] > tuning.STALE_AFTER:
            self._start = None
        else:
            self._follow_pose()
        uses_pose = self.uses_pose
        self._last_velocity = self.velocity
        self.velocity = self._by_pose if uses_pose else self._by_twist
        age = now - (self._pose if uses_pose else self._twist)[0]
        trusted = age <= tuning.STALE_AFTER and not self._distrust
        self.doubt = (
            doubts.ODOMETRY_GAP if self._skipped else doubts.ODOMETRY_FROZEN * (self._frozen > 0)
        )
        if (age > tuning.LATE_AFTER and self.has_heard) or (uses_pose and self._jumped):
            self.doubt = doubts.ODOMETRY_GAP
        self._distrust -= self._distrust > 0
        self._frozen -= self._frozen > 0
        self._skipped -= self._skipped > 0
        return trusted

    def ignores(self, push: float, steer: float) -> int:
        """Return the doubt if odometry ignores the stick in a way that gives no stall.

        That is a robot which stands though it is steered, or which keeps the very same speed
        though the stick is released. Call this after each `tick`.
        """
        stands = math.hypot(*self.velocity) < tuning.STANDING
        unturned = stands and abs(steer) > tuning.FIRM and abs(self._omega) < tuning.STANDING
        unslowed = not stands and abs(push) <= DEAD_ZONE and self.velocity == self._last_velocity
        self._unturned = (self._unturned + 1) * unturned
        self._unslowed = (self._unslowed + 1) * unslowed
        if self._unslowed > tuning.STALE_AFTER / TICK:
            return doubts.ODOMETRY_FROZEN
        return doubts.STILL * (self._unturned >= tuning.CATCHES_UP_WITHIN)

    def _sample_twist(self) -> None:
        """Believe a leap in speed only once it is confirmed, and doubt a stop within a gap."""
        before, twist = self._sampled_twist[1:], self._twist[1:]
        was, speed = math.hypot(*before), math.hypot(*twist)
        usual, self._interval = self._interval, self._twist[0] - self._sampled_twist[0]
        if (
            self._interval > max(tuning.LATE_AFTER / 2, 2 * usual)
            and speed + tuning.STANDING < was / 2
        ):
            self._skipped = tuning.DISTRUST
        leaps = speed > 2 * was + tuning.LEAP * self._max_speed
        self._by_twist, self._sampled_twist = before if leaps else twist, self._twist

    def _follow_pose(self) -> None:
        if self._start is None or (self._ticks >= tuning.BLOCK and self._pose[0] > self._start.t):
            start, self._start = self._start, Pose(*self._pose)
            if start:
                self._compare(start, self._start)
            self._ticks, self._forward, self._left = 0, 0.0, 0.0
        self._ticks += 1
        self._forward += self._by_twist[0]
        self._left += self._by_twist[1]

    def _compare(self, start: Pose, end: Pose) -> None:
        """Set a block's mean twist against the distance that its pose covered."""
        seconds = max(end.t - start.t, tuning.BLOCK * TICK / 2)
        east, north = (end.x - start.x) / seconds, (end.y - start.y) / seconds
        yaw = start.yaw + math.remainder(end.yaw - start.yaw, math.tau) / 2
        cos, sin = math.cos(yaw), math.sin(yaw)
        by_pose = (cos * east + sin * north, cos * north - sin * east)
        by_twist = (self._forward / self._ticks, self._left / self._ticks)
        speed, claimed = math.hypot(east, north), math.hypot(*by_twist)
        self._jumped = speed > 2 * self._max_speed + tuning.JUMP
        if self._jumped:
            # A driver that restarts begins again at the origin, and may report a false stop.
            if self._agreed and math.hypot(end.x, end.y) < self._max_speed * seconds:
                self._distrust = tuning.DISTRUST
            self._strikes, self._agreed, self._pose_works = 0, 0, False
            return
        slow, brisk = tuning.CREEPING * self._max_speed, tuning.CRUISING * self._max_speed
        self._pose_works |= self._agreed >= tuning.STRIKES
        if self._pose_works and speed < tuning.DROPPED_OUT * claimed and claimed > brisk:
            self._frozen = tuning.DISTRUST
        # A pose that flips between places errs one way and then the other; a wrong twist does not.
        before, excess = self._excess, (by_pose[0] - by_twist[0], by_pose[1] - by_twist[1])
        persists = before[0] * excess[0] + before[1] * excess[1] > 0
        was, factor = math.hypot(*self._by_pose), tuning.STEADY_WITHIN
        going_on = persists and speed / factor < was < speed * factor
        self._by_pose, self._excess = by_pose, excess
        moving, agrees = speed > slow, math.hypot(*excess) <= tuning.AGREES_WITHIN * speed
        self._agreed = (self._agreed + 1) * agrees if moving else self._agreed * (claimed < slow)
        self._twist_works |= claimed > slow
        dropped_out = claimed < tuning.DROPPED_OUT * speed and (going_on or not self._twist_works)
        if moving and dropped_out and not self.uses_pose:
            self._distrust += 1  # one tick drops a stall in hand
        # A twist that claims more than the pose is wheels spinning, or merely late.
        if moving and not agrees and claimed < tuning.WHEELS_SPIN * speed:
            self._strikes = self._strikes * persists + 1
        else:
            self._strikes = 0
            self._wrong -= moving and self._wrong > 0
        if self._strikes >= tuning.STRIKES:
            self._distrust = 0 if self.uses_pose else tuning.DISTRUST
            self._wrong = tuning.FORGIVEN_AFTER
