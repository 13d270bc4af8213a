"""Adaptation for one robot: messages in, sensitivity out."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot import counting
from beat_core.robot.model import Model
from beat_core.robot.observer import sight, stalls
from beat_core.robot.observer.discretiser import Discretiser, Window
from beat_core.robot.observer.motion import LATE_AFTER, STALE_AFTER, MotionMonitor
from beat_core.robot.policy import Options, Policy
from beat_core.settings.limits import DEAD_ZONE, LEVELS, TICK
from beat_core.teleop.ramp import ramp

FROZEN_AFTER = 8.0  # seconds of a stick that never changes, as when the radio has dropped
USELESS_AFTER = 10.0  # seconds of driving that odometry has never followed
OVERRIDE_TICKS = 10  # a multiplexer takes less than this to hand over to the stick
LONGEST_CONTACT = 10.0  # seconds, after which a bumper on a moving robot is taken to be stuck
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
    A stick that is not finite is ignored, and so is each such part of the odometry.

    Attributes:
        scale: The sensitivity to apply now. It ramps to `level`.
        level: The sensitivity chosen.
        overridden: Set it while something else commands or holds the robot.
        events: Collisions so far, whether from the bumper or from stalls.
        changes: Changes of level so far.
        problems: Each `problem` so far.
        has_bumper: Whether a bumper has shown that it works, by reporting a contact.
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
        self.problems: list[str] = []
        self.has_bumper = False
        self._listener = listener or Listener()
        self._discretiser = Discretiser(model.limits.max_speed)
        self._counts = np.zeros((1, *counting.SHAPE))
        self._target = self.level
        self._stick = (0.0, 0.0, 0.0)
        self._way = (1.0, 0.0)  # the line of travel
        self._in_control = True
        self._joy_at = self._moved_at = self._next_tick = -math.inf
        self._driven_at = math.inf
        self._recent_events = self._overridden_for = 0
        self._unfollowed = 0.0

    @property
    def level(self) -> float:
        """The sensitivity chosen."""
        return LEVELS[int(self.policy.level[0])]

    @property
    def posterior(self) -> Floats:
        """The probability of each of the model's types."""
        return np.asarray(self.policy.belief[0])

    @property
    def problem(self) -> str:
        """Why driving does not count as safe now, and the fix; empty while it does."""
        return sight.PROBLEMS.get(self._discretiser.sight.cause, "")

    @property
    def odometry_is_useless(self) -> bool:
        """Whether odometry has never shown the robot moving as told, and so has told nothing."""
        return self._unfollowed >= USELESS_AFTER and not self.events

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
        if not math.isfinite(t):
            return
        if not self._next_tick - 2 * TICK < t < self._next_tick:
            self.advance(t)
        self.motion.hear(t, x, y, yaw, v, omega, lateral)

    def collision(self, t: float, *, touching: bool = True) -> None:
        """Take in the bumper. Stalls still count, since it may be dead or cover only one side."""
        self.advance(t)
        self.has_bumper |= bool(touching)
        # A hit just after the operator drove counts even if overridden: it may be what did that.
        self._discretiser.touch(bool(touching) and self._in_control)

    def advance(self, t: float) -> None:
        """Let time pass. The other methods do this themselves."""
        if not math.isfinite(t):
            return
        if t < self._next_tick - STALE_AFTER:  # the clock was set back
            self.motion.forget_times()
            self._joy_at = self._next_tick = -math.inf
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
        for _ in range(stalls.JUDGED_AFTER + sight.SECOND):
            window = self._discretiser.tick(0.0, 0.0, 0.0, self.scale)
            if window is not None:
                self._weigh(self._next_tick, window)
        counts, self._driven_at = self.counts, math.inf
        self._counts.fill(0)
        self._listener.on_drive_end(counts)

    def continue_drive(self, other: RobotAdapter) -> None:
        """Take over the unfinished drive of another adapter, and what it knows of the sensors."""
        if self.policy.model.limits == other.policy.model.limits:  # these measure against them
            self.motion, self._discretiser = other.motion, other._discretiser
        self._unfollowed, self.has_bumper = other._unfollowed, other.has_bumper
        self._counts, self._driven_at = other._counts, other._driven_at
        self.events, self.changes = other.events, other.changes

    def sync(self) -> None:
        """Take up a level that was set on `policy` directly."""
        self._target = self.level

    def _tick(self, now: float) -> None:
        motion = self.motion
        measured, silent_for = motion.tick(now), now - self._joy_at
        forward, steer, strafe = self._stick
        asks = self._in_control and silent_for <= STALE_AFTER and (forward or steer or strafe)
        self._overridden_for = (self._overridden_for + 1) * bool(asks and self.overridden)
        if not self._in_control or self.overridden or silent_for > STALE_AFTER:
            forward, steer, strafe, measured = 0.0, 0.0, 0.0, False
        push, speed = forward, motion.velocity[0]
        if strafe or self._way[1]:
            push, speed = self._along_line(forward, strafe)
        doubt = motion.doubt or sight.JOY_GAP * (silent_for > LATE_AFTER)
        doubt *= abs(push) > DEAD_ZONE or abs(steer) > DEAD_ZONE
        measured &= silent_for <= LATE_AFTER
        if measured:
            doubt = motion.ignores(push, steer) or doubt
            if self.has_bumper and self._bumper_is_stuck():
                doubt = sight.BUMPER_STUCK
        elif self._overridden_for == OVERRIDE_TICKS:
            doubt = sight.OVERRIDDEN
        window = self._discretiser.tick(
            *(push, steer, speed, self.scale),
            measured=measured,
            live=now - self._moved_at < FROZEN_AFTER or not (push or steer),
            doubt=doubt,
        )
        if window is not None:
            self._weigh(now, window)

    def _bumper_is_stuck(self) -> bool:
        seen = self._discretiser
        return bool(seen.stalls.keeping_up and seen.contact_lasts > LONGEST_CONTACT / TICK)

    def _along_line(self, forward: float, strafe: float) -> tuple[float, float]:
        """Give holonomic motion a sign: a line of travel that turns with the stick, never flips."""
        (ahead, left), velocity = self._way, self.motion.velocity
        push = math.copysign(math.hypot(forward, strafe), ahead * forward + left * strafe)
        if push:
            ahead, left = (forward / push, strafe / push)
            self._way = (ahead, left) if left or ahead > 0 else (ahead, 1e-9)
        return push, math.copysign(math.hypot(*velocity), ahead * velocity[0] + left * velocity[1])

    def _weigh(self, now: float, window: Window) -> None:
        if not (window.driven or window.sign or window.hits or window.doubted):
            return
        problem = self.problem
        if problem and problem not in self.problems:
            self.problems.append(problem)
        # Odometry that is merely slower than the command is alive, and no reason to give up.
        seen = self._discretiser.sight
        dead = seen.cause in (sight.STILL, sight.ODOMETRY_GAP)
        self._unfollowed = 0.0 if seen.proven else self._unfollowed + window.driven * dead
        if window.seconds or window.evidence or window.hits:
            self._driven_at = now
            counting.add_window(self._counts, 0, window, bumper=self.has_bumper)
        if window.hits:
            self._count(now, "bumper hit")
        if stalls.NONE < window.evidence < stalls.BACK_OFF:
            self._count(
                now - self._discretiser.stalls.age * TICK, stalls.SIGNS[window.evidence - 1]
            )
        if self.policy.observe(window) and self.level != self._target:
            previous, self._target = self._target, self.level
            self.changes += 1
            self._listener.on_change(Change(now, previous, self.level, self._reason(previous)))
            self._recent_events = 0
        self._listener.on_window(now, window)

    def _count(self, t: float, what: str) -> None:
        self.events += 1
        self._recent_events += 1
        self._listener.on_event(t, what)

    def _reason(self, previous: float) -> str:
        kind, count = "collision" if self.has_bumper else "stall", self._recent_events
        seen = f"{count or 'no'} {kind}{'s' * (count != 1)} since the last change"
        odds, level = self.policy.model.by_level(self.posterior), LEVELS.index(previous)
        if self.level < previous:
            return f"{seen}; {odds[:level].sum():.0%} likely that a slower level suits this driving"
        return (
            f"{seen}; {odds[level + 1 :].sum():.0%} likely that a faster level suits this driving"
        )
