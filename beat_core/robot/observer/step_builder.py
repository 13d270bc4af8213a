"""Sums ten samples of stick and speed into a step: its state, its progress and its collisions."""

import math
from collections.abc import Sequence
from typing import cast

from beat_core.arrays import LaneBool, LaneFloat, LaneInt, Points, anywhere, magnitude, where
from beat_core.robot import counting, tuning
from beat_core.robot.counting import BACK_OFF, NO_CLEARANCE, NO_SIGN, NO_STATE, States, Step
from beat_core.robot.observer import doubts
from beat_core.robot.observer.safe_time import SafeTime
from beat_core.robot.observer.signs import StallDetector
from beat_core.robot.tuning import TICK
from beat_core.settings.limits import Limits
from beat_core.teleop.tuning import DEAD_ZONE, STANDOFF

LONG_AGO = -1_000_000  # ticks


class StepBuilder:
    """Takes one sample a tick, for one lane or many.

    Args:
        limits: The robot's.
        levels: The model's.
        states: The model's.
        sees_all: Count all driving as seen. That is right for training in simulation, where
            `touch` is told of every collision.

    Attributes:
        guarded: Whether the guard acts on the command.
    """

    def __init__(
        self, limits: Limits, levels: Sequence[float], states: States, *, sees_all: bool = False
    ) -> None:
        self._max_speed, self._max_turn_rate = limits.pair
        self._levels, self._states, self._sees_all = levels, states, sees_all
        self.guarded = False
        self.stalls, self.safe_time = StallDetector(), SafeTime()
        self._ticks = 0
        self._state: LaneInt = NO_STATE
        self._clearance: LaneInt = NO_CLEARANCE
        self._row: LaneInt = -1
        self._chord: complex | Points = 0j  # the recent path from end to end, in the robot's frame
        self._arc: LaneFloat = 0.0  # the length of that path, in metres
        self._last_touch: LaneInt = -tuning.CONTACT_ENDS_AFTER
        self._touched_since: LaneInt = 0
        self._last_hit: LaneInt = LONG_AGO
        self._last_stall: LaneInt = LONG_AGO
        self._direction: LaneInt = 0  # of travel, in the last step
        self._backed: LaneFloat = 0.0  # metres against it, since the robot last advanced
        self._was_driven: LaneBool = False  # in the last step
        self._start_step()

    def _start_step(self) -> None:
        self._driven: LaneInt = 0
        self._watched: LaneInt = 0
        self._speed: LaneFloat = 0.0
        self._steer: LaneFloat = 0.0
        self._nearest: LaneFloat = math.inf
        self._sign: LaneInt = NO_SIGN
        self._new_sign: LaneInt = NO_SIGN
        self._hits: LaneInt = 0
        self._doubted: LaneBool = False

    @property
    def bumper_is_stuck(self) -> LaneBool:
        """Whether the bumper has long reported one contact, though the robot drives on."""
        ongoing = self._ticks - self._last_touch < tuning.CONTACT_ENDS_AFTER
        lasts = self._last_touch - self._touched_since
        return ongoing & self.stalls.keeping_up & (lasts > tuning.LONGEST_CONTACT)

    def touch(self, touching: LaneBool) -> None:
        """Note bumper contact. One contact is one hit, however often it is reported."""
        anew = touching & (self._ticks - self._last_touch >= tuning.CONTACT_ENDS_AFTER)
        hit = anew & (self._was_driven | (self._driven > 0))
        self._hits = self._hits + hit
        self._touched_since = where(anew, self._ticks, self._touched_since)
        self._last_hit = where(hit, self._ticks, self._last_hit)
        self._last_touch = where(touching, self._ticks, self._last_touch)

    def tick(
        self,
        push: LaneFloat,
        steer: LaneFloat,
        speed: LaneFloat,
        sensitivity: LaneFloat,
        *,
        measured: LaneBool = True,
        live: LaneBool = True,
        doubt: LaneInt = doubts.NO_DOUBT,
        allowed: LaneFloat = 1.0,
        clearance: LaneFloat = math.inf,
        overruns: LaneBool = False,
    ) -> Step | None:
        """Return the step that this tick completes, if any.

        Args:
            push: The stick along the line of travel, -1..1.
            steer: The stick's turn, -1..1.
            speed: Measured along the line of travel, in m/s.
            sensitivity: The sensitivity in force.
            measured: False while the speed is unknown, or is not this operator's doing.
            live: False while the stick may be a dead pad's last state, repeated.
            doubt: What else may hide a collision now, as a cause from `doubts`.
            allowed: The share of the push that the guard let through.
            clearance: Metres from the footprint to the nearest obstacle, if a lidar sees.
            overruns: Whether the guard finds the robot too fast to stop short of something.
        """
        stalls, command = self.stalls, push * sensitivity * allowed
        sign = stalls.tick(command, speed / self._max_speed, measured, allowed > tuning.STALLED)
        crashed = stalls.has_crashed(speed / self._max_speed, overruns, clearance < STANDOFF * 0.6)
        sign = where(crashed, counting.STALL, sign)
        driving = (magnitude(push) > DEAD_ZONE) | (magnitude(steer) > DEAD_ZONE)
        if anywhere(sign + stalls.doubt > 0):
            doubt = where(doubt > doubts.NO_DOUBT, doubt, self._note(sign, live))
        if anywhere(doubt > doubts.MANOEUVRE):
            doubt = self._excused(doubt)
        watched = self.safe_time.tick(driving, stalls.keeping_up, doubt) & measured & live
        if self._sees_all:
            watched = driving
        self._doubted = self._doubted | (doubt > doubts.NO_DOUBT)
        self._driven = self._driven + driving
        self._watched = self._watched + watched
        self._speed = self._speed + speed * watched
        self._steer = self._steer + steer * watched
        self._nearest = where(clearance < self._nearest, clearance, self._nearest)
        self._ticks += 1
        return None if self._ticks % tuning.STEP else self._close(sensitivity)

    def _note(self, sign: LaneInt, live: LaneBool) -> LaneInt:
        """Keep the stall detector's sign, and return its doubt unless the bumper settles that."""
        doubt = where(sign * live == sign, self.stalls.doubt, doubts.UNEXPLAINED_STOP)
        sign, since_hit = sign * live, self._ticks - self._last_hit
        self._sign = where(sign > NO_SIGN, sign, self._sign)
        news = (
            (sign > NO_SIGN)
            & (sign < BACK_OFF)
            & (since_hit > self.stalls.age + tuning.CONTACT_ENDS_AFTER)
        )
        # Where someone has lately hit things and no bumper tells of it, wheels may have spun on.
        suspect = (self._ticks - self._last_stall < tuning.PROOF_LASTS) & (
            since_hit > tuning.PROOF_LASTS
        )
        self._new_sign = where(news | ((sign == BACK_OFF) & suspect), sign, self._new_sign)
        self._last_stall = where(news, self._ticks, self._last_stall)
        return doubt * (since_hit > tuning.JUDGED_AFTER)

    def _excused(self, doubt: LaneInt) -> LaneInt:
        """Take one of the common doubts for a manoeuvre, if the sensors do see collisions."""
        since = self._ticks - tuning.PROOF_LASTS
        sees = (self._last_hit > since) | (self._last_stall > since)
        common = (doubt >= doubts.BACKED_OFF) & (doubt <= doubts.OVERRIDDEN)
        return where(common & sees, doubts.MANOEUVRE, doubt)

    def _progress(self, watched: LaneInt) -> LaneFloat:
        """Return the metres gained. Backing loses ground, until it proves to be the new way."""
        direction, before = self.stalls.direction, self._direction
        metres = self._speed * direction * TICK * (watched > 0)
        regained = 2 * self._backed * (direction != before)
        self._direction, self._backed = direction, (self._backed - metres) * (metres < 0)
        return metres + regained

    def _straightness(self, sensitivity: LaneFloat) -> LaneFloat:
        """Return the share of the last few seconds' path that took the robot somewhere.

        The path is worked out from the stick's turn, which every robot has, and the measured speed.
        """
        turned = self._steer * TICK * sensitivity * self._max_turn_rate
        metres, keep = magnitude(self._speed) * TICK, 1 - 1 / tuning.WEAVE_STEPS
        self._chord = cast("Points", self._chord * math.e ** (-1j * turned) * keep + metres)
        self._arc = self._arc * keep + metres
        return (magnitude(self._chord) + 1e-9) / (self._arc + 1e-9)

    def _close(self, sensitivity: LaneFloat) -> Step:
        row = counting.nearest_level(self._levels, sensitivity) + len(self._levels) * self.guarded
        watched = where(self.stalls.held, 0, self._watched)
        ticks, seen = watched + (watched == 0), 2 * watched > tuning.STEP
        share = magnitude(self._speed) / (ticks * sensitivity * self._max_speed)
        straight = self._straightness(sensitivity)
        metres, goes_on = self._progress(watched), row == self._row
        step = Step(
            row=row,
            driven=self._driven * TICK,
            seconds=watched * TICK,
            metres=metres,
            progress=metres * straight,
            before=where(goes_on, self._state, NO_STATE),
            state=where(seen, self._states.of(share, self._steer / ticks, straight), NO_STATE),
            clearance_before=where(goes_on, self._clearance, NO_CLEARANCE),
            clearance=where(seen, self._states.of_clearance(self._nearest), NO_CLEARANCE),
            hits=self._hits,
            sign=self._sign,
            new_sign=self._new_sign,
            doubted=self._doubted,
        )
        self._state, self._clearance, self._row = step.state, step.clearance, row
        self._was_driven = self._driven > 0
        self._start_step()
        return step
