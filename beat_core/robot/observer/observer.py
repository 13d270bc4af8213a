"""Samples one robot's latest messages at a steady rate, and gives out a step each half second."""

import math
from typing import NamedTuple

from beat_core.robot import counting, tuning
from beat_core.robot.model import Model
from beat_core.robot.observer import doubts
from beat_core.robot.observer.motion import MotionMonitor
from beat_core.robot.observer.overrides import Overrides
from beat_core.robot.observer.step_builder import StepBuilder
from beat_core.robot.tuning import TICK
from beat_core.teleop.command_path import CommandPath
from beat_core.teleop.guard.lookout import NO_SIGHT
from beat_core.teleop.tuning import DEAD_ZONE

STALLS = {counting.STALL_AND_BACK_OFF: "stall, then backed off", counting.STALL: "stall"}


class Collision(NamedTuple):
    """A stall or a bumper hit, and when it began."""

    t: float
    what: str


Observation = tuple[float, counting.Step, list[Collision]]  # the first is when the step ended


class Observer:
    """What it knows of the sensors outlasts a drive, an operator and a model.

    Attributes:
        stick: The latest forward, steer and strafe.
        stick_at: When that came.
        sight: What the lidar and the guard made of it.
        has_bumper: Whether a bumper has shown that it works, by reporting a contact.
        problems: Each `problem` so far.
        unfollowed: Seconds of driving in which odometry was dead, if it has never yet been alive.
    """

    def __init__(self, model: Model) -> None:
        self.overrides = Overrides()
        self.stick = (0.0, 0.0, 0.0)
        self.stick_at = self._moved_at = self._next_tick = -math.inf
        self.sight = NO_SIGHT
        self.has_bumper = False
        self.problems: list[str] = []
        self.unfollowed = 0.0
        self._way = (1.0, 0.0)  # the line of travel
        self._in_control = True
        self._overridden_for = 0
        self.measure_for(model)

    @property
    def problem(self) -> str:
        """Why driving does not count as safe now, and the fix; empty while it does."""
        return doubts.PROBLEMS.get(int(self._builder.safe_time.cause), "")

    def measure_for(self, model: Model) -> None:
        """Measure against this model's limits and levels from now on."""
        self.motion = MotionMonitor(model.limits.max_speed)
        self._builder = StepBuilder(model.limits, model.levels, model.states)

    def count_as(self, *, guarded: bool) -> None:
        """Say whether the guard acts from now on."""
        self._builder.guarded = guarded

    def hear_stick(self, t: float, stick: tuple[float, float, float], *, in_control: bool) -> None:
        """Hold a stick until the next one."""
        if stick != self.stick:
            self.stick, self._moved_at = stick, t
        self.stick_at, self._in_control = t, in_control

    def follow(self, t: float, path: CommandPath) -> None:
        """Take in a command path's last command, and what its guard saw."""
        self.overrides.sent(t, path.command)
        self.sight = path.sight

    def hear_bumper(self, *, touching: bool) -> None:
        """Note a contact. It counts even while overridden, since it may have caused that."""
        self.has_bumper |= touching
        self._builder.touch(touching and self._in_control and not self.sight.takes_over)

    def advance(self, t: float, sensitivity: float) -> list[Observation]:
        """Take every sample that is due by this time."""
        if self._next_tick - tuning.STALE_AFTER <= t < self._next_tick or not math.isfinite(t):
            return []
        observations = []
        if t < self._next_tick:  # the clock was set back
            self.motion.forget_times()
            self.stick_at = self._next_tick = -math.inf
        if self._next_tick > -math.inf:
            for _ in range(min(int((t - self._next_tick) / TICK + 1), tuning.LONGEST_SILENCE)):
                if step := self._sample(self._next_tick, sensitivity):
                    observations += self._observed(step)
                self._next_tick += TICK
        if t >= self._next_tick + TICK:
            self._next_tick = t + TICK / 2  # samples fall between messages that come at 20 Hz
        return observations

    def settle(self, sensitivity: float) -> list[Observation]:
        """Go on as if the robot stood, until any stall in hand has been judged."""
        self.stick_at = -math.inf  # the next drive, perhaps another person's, has its own stick
        observations = []
        for _ in range(tuning.JUDGED_AFTER + tuning.SECOND):
            if step := self._builder.tick(0.0, 0.0, 0.0, sensitivity):
                observations += self._observed(step)
        return observations

    def _sample(self, now: float, sensitivity: float) -> counting.Step | None:
        motion, overridden = self.motion, self.overrides.active
        measured, silent_for = motion.tick(now), now - self.stick_at
        asks = self._in_control and not self.sight.takes_over and silent_for <= tuning.STALE_AFTER
        forward, steer, strafe = self.stick if asks and not overridden else (0.0, 0.0, 0.0)
        self._overridden_for = (self._overridden_for + 1) * (
            asks and overridden and any(self.stick)
        )
        measured = measured and asks and not overridden and silent_for <= tuning.LATE_AFTER
        push, speed = forward, motion.velocity[0]
        if strafe or self._way[1]:
            push, speed = self._along_line(forward, strafe)
        doubt = motion.doubt or doubts.JOY_GAP * (silent_for > tuning.LATE_AFTER)
        doubt *= abs(push) > DEAD_ZONE or abs(steer) > DEAD_ZONE
        if measured:
            doubt = motion.ignores(push, steer * (self.sight.allowed == 1)) or doubt
            if self.has_bumper and self._builder.bumper_is_stuck:
                doubt = doubts.BUMPER_STUCK
        elif self._overridden_for == tuning.OVERRIDDEN_FOR:
            doubt = doubts.OVERRIDDEN
        allowed, clearance, _, overruns = self.sight
        live = now - self._moved_at < tuning.FROZEN_AFTER or not (push or steer)
        return self._builder.tick(
            push,
            steer,
            speed,
            sensitivity,
            measured=measured,
            live=live,
            doubt=doubt,
            allowed=allowed,
            clearance=clearance,
            overruns=overruns and measured,
        )

    def _along_line(self, forward: float, strafe: float) -> tuple[float, float]:
        """Give holonomic motion a sign: a line of travel that turns with the stick, never flips."""
        (ahead, left), velocity = self._way, self.motion.velocity
        push = math.copysign(math.hypot(forward, strafe), ahead * forward + left * strafe)
        if push:
            ahead, left = (forward / push, strafe / push)
            self._way = (ahead, left) if left or ahead > 0 else (ahead, 1e-9)
        return push, math.copysign(math.hypot(*velocity), ahead * velocity[0] + left * velocity[1])

    def _observed(self, step: counting.Step) -> list[Observation]:
        """Return a step with its collisions, unless nothing at all happened in it."""
        if not (step.driven or step.sign or step.hits or step.doubted):
            return []
        now, safe_time = self._next_tick, self._builder.safe_time
        if self.problem and self.problem not in self.problems:
            self.problems.append(self.problem)
        if safe_time.proven:
            self.unfollowed = 0.0
        elif safe_time.cause in (doubts.STILL, doubts.ODOMETRY_GAP):  # a slow one is still alive
            self.unfollowed += float(step.driven)
        collisions = [Collision(now, "bumper hit")] if step.hits else []
        if stall := STALLS.get(int(step.new_sign)):
            collisions.append(Collision(now - int(self._builder.stalls.age) * TICK, stall))
        return [(now, step, collisions)]
