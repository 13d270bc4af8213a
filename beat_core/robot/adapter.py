"""Adaptation for one robot: messages in, sensitivity out."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot import stalls, tally
from beat_core.robot.discretiser import Discretiser, Window
from beat_core.robot.limits import LEVELS, TICK
from beat_core.robot.model import Model
from beat_core.robot.motion import STALE_AFTER, MotionMonitor, Odom
from beat_core.robot.policy import Options, Policy
from beat_core.robot.ramp import ramp

FROZEN_AFTER = 8.0  # seconds of a stick that never changes, as when the radio has dropped
LONGEST_GAP = 8.0  # seconds of a silence that are worth stepping through
DRIVE_ENDS_AFTER = 60.0  # seconds idle


class Change(NamedTuple):
    """A new level, and why."""

    t: float
    previous: float
    current: float
    reason: str


class Listener:
    """Override what you want to hear of."""

    def on_change(self, change: Change, /) -> None:
        """Hear that the adapter chose another level."""

    def on_event(self, t: float, what: str, /) -> None:
        """Hear of a stall or a bumper hit."""

    def on_window(self, t: float, window: Window, /) -> None:
        """Hear of half a second of driving, once it has been weighed."""

    def on_drive_end(self, counts: Floats, /) -> None:
        """Take the tally of a finished drive."""


class RobotAdapter:
    """Give it each message with its time of arrival, in seconds on any one clock.

    Messages are held and sampled 20 times a second, so results depend on time and not on rates.
    A message with a number that is not finite is ignored.

    Attributes:
        scale: The sensitivity to apply now. It ramps to `level`.
        level: The sensitivity chosen.
        overridden: Set it while something else commands or holds the robot.
        events: Stalls or bumper hits so far.
        changes: Changes of level so far.
    """

    def __init__(
        self,
        model: Model,
        options: Options | None = None,
        listener: Listener | None = None,
        rng: np.random.Generator | None = None,
    ) -> None:
        self.policy = Policy(model, options, rng=rng)
        self.motion = MotionMonitor(model.limits.max_speed)
        self.scale = self.level
        self.overridden = False
        self.events = self.changes = 0
        self.problem = ""
        self.problems: list[str] = []
        self.odometry_is_useless = self.has_bumper = False
        self._listener = listener or Listener()
        self._discretiser = Discretiser(model.limits.max_speed)
        self._counts = np.zeros((1, *tally.SHAPE))
        self._target = self.level
        self._stick = (0.0, 0.0, 0.0)
        self._way = (1.0, 0.0)  # the line of travel
        self._odom: Odom | None = None
        self._in_control = True
        self._joy_at = self._moved_at = self._next_tick = -math.inf
        self._driven_at = math.inf
        self._recent_events = self._recent_backing = 0

    @property
    def level(self) -> float:
        """The sensitivity chosen."""
        return LEVELS[int(self.policy.level[0])]

    @property
    def posterior(self) -> Floats:
        """The probability of each of the model's types."""
        return np.asarray(self.policy.belief[0])

    @property
    def counts(self) -> Floats:
        """A copy of the tally of the drive so far."""
        return np.array(self._counts[0])

    def joy(
        self,
        t: float,
        forward: float,
        steer: float,
        strafe: float = 0.0,
        scale: float | None = None,
        *,
        in_control: bool = True,
    ) -> None:
        """Take in the stick, each axis in -1..1 with forward and left positive.

        Args:
            t: Seconds.
            forward: Along the robot.
            steer: Its turn.
            strafe: Across it.
            scale: The sensitivity really in force, if it is not `self.scale`.
            in_control: False while this stick is no evidence, as under turbo.
        """
        if not math.isfinite(t + forward + steer + strafe):
            return
        if not self._next_tick - 2 * TICK < t < self._next_tick:
            self.advance(t)
        if scale is not None:
            self.scale = float(scale)
        elif self.scale != self._target:
            held = self._stick
            push, seconds = math.hypot(held[0], held[2]), min(max(t - self._joy_at, 0.0), 0.2)
            self.scale = ramp(self.scale, self._target, seconds, push, max(push, abs(held[1])))
        stick = (float(forward), float(steer), float(strafe))
        if stick != self._stick:
            self._stick, self._moved_at = stick, t
        self._joy_at, self._in_control = t, in_control

    def odom(
        self, t: float, x: float, y: float, yaw: float, v: float, omega: float, lateral: float = 0.0
    ) -> None:
        """Take in the pose in m and rad, and the twist in the robot's frame."""
        if not math.isfinite(t + x + y + yaw + v + omega + lateral):
            return
        if not self._next_tick - 2 * TICK < t < self._next_tick:
            self.advance(t)
        self._odom = (t, x, y, yaw, v, lateral)

    def collision(self, t: float, *, touching: bool = True) -> None:
        """Take in the bumper. From the first call on, it is used in place of stalls."""
        self.advance(t)
        self.policy.bumper = True
        self._discretiser.touch(bool(touching) and self._in_control and not self.overridden)

    def advance(self, t: float) -> None:
        """Let time pass. The other methods do this themselves."""
        if not math.isfinite(t):
            return
        if t < self._next_tick - STALE_AFTER:  # the clock was set back
            self._odom, self._joy_at, self._next_tick = None, -math.inf, -math.inf
            self._driven_at = t if self._driven_at < math.inf else math.inf
        if self._next_tick > -math.inf:
            for _ in range(min(int((t - self._next_tick) / TICK + 1), round(LONGEST_GAP / TICK))):
                self._tick(self._next_tick)
                self._next_tick += TICK
        if t >= self._next_tick + TICK:
            self._next_tick = t + TICK / 2  # samples fall between messages that come at 20 Hz
        if t - self._driven_at > DRIVE_ENDS_AFTER:
            self.end_drive()

    def end_drive(self) -> None:
        """Judge any stall still in hand, and give the listener the drive's tally."""
        if self._driven_at == math.inf:
            return
        for _ in range(stalls.JUDGED_AFTER + stalls.SECOND):
            window = self._discretiser.tick(0.0, 0.0, 0.0, self.scale, True)
            if window is not None:
                self._weigh(self._next_tick, window)
        counts, self._driven_at = self.counts, math.inf
        self._counts.fill(0)
        self._listener.on_drive_end(counts)

    def continue_drive(self, other: RobotAdapter) -> None:
        """Take over the unfinished drive of an adapter for the same robot."""
        self._counts, self._driven_at = other._counts, other._driven_at
        self.events, self.changes = other.events, other.changes

    def sync(self) -> None:
        """Take up a level that was set on `policy` directly."""
        self._target = self.level

    def _tick(self, now: float) -> None:
        forward, steer, strafe = self._stick
        trusted = bool(
            self.motion.tick(now, self._odom)
            and self._in_control
            and not self.overridden
            and now - self._joy_at < STALE_AFTER
            and (now - self._moved_at < FROZEN_AFTER or not (forward or steer or strafe))
        )
        push, speed = forward, self.motion.velocity[0]
        if strafe or self._way[1]:
            push, speed = self._along_line(forward, strafe)
        window = self._discretiser.tick(push, steer, float(speed), self.scale, trusted)
        if window is not None:
            self._weigh(now, window)

    def _along_line(self, forward: float, strafe: float) -> tuple[float, float]:
        """Give holonomic motion a sign: a line of travel that turns with the stick, never flips."""
        (ahead, left), velocity = self._way, self.motion.velocity
        push = math.copysign(math.hypot(forward, strafe), ahead * forward + left * strafe)
        if push:
            ahead, left = (forward / push, strafe / push)
            self._way = (ahead, left) if left or ahead > 0 else (ahead, 1e-9)
        return push, math.copysign(math.hypot(*velocity), ahead * velocity[0] + left * velocity[1])

    def _weigh(self, now: float, window: Window) -> None:
        if not (window.seconds or window.sign or window.hits):
            return
        policy = self.policy
        self._driven_at = now
        tally.add_window(self._counts, 0, window, bumper=policy.bumper)
        if window.hits if policy.bumper else stalls.NONE < window.sign < stalls.BACK_OFF:
            self.events += 1
            self._recent_events += 1
            if policy.bumper:
                self._listener.on_event(now, "bumper hit")
            else:
                began = now - self._discretiser.stalls.age * TICK
                self._listener.on_event(began, stalls.SIGNS[window.sign - 1])
        self._recent_backing += window.sign == stalls.BACK_OFF and not policy.bumper
        if policy.observe(window) and self.level != self._target:
            previous, self._target = self._target, self.level
            self.changes += 1
            self._listener.on_change(Change(now, previous, self.level, self._reason(previous)))
            self._recent_events = self._recent_backing = 0
        self._listener.on_window(now, window)

    def _reason(self, previous: float) -> str:
        kind, count = "bumper hit" if self.policy.bumper else "stall", self._recent_events
        seen = f"{count or 'no'} {kind}{'s' * (count != 1)} since the last change"
        if self._recent_backing:
            seen += (
                f", and backed off {self._recent_backing} time{'s' * (self._recent_backing > 1)}"
            )
        odds, level = self.policy.model.by_level(self.posterior), LEVELS.index(previous)
        if self.level < previous:
            return f"{seen}; {odds[:level].sum():.0%} likely that a slower level suits this driving"
        return (
            f"{seen}; {odds[level + 1 :].sum():.0%} likely that a faster level suits this driving"
        )
