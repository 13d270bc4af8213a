"""Signs of a collision in stick and odometry, and the moments at which neither can tell.

A stall is a robot that was following the command and has stopped, though the command goes on. It
is judged once the robot moves again. If the operator backs off, something was very likely hit. If
they push on in vain for seconds, something else may hold the robot, such as an emergency stop, and
the stall becomes a doubt. So does a robot that does not follow the command at all.
"""

from collections import deque

import numpy as np

from beat_core.arrays import LaneBool, LaneFloat, LaneInt, anywhere, magnitude, where
from beat_core.robot import tuning
from beat_core.robot.counting import BACK_OFF, NO_SIGN, STALL, STALL_AND_BACK_OFF
from beat_core.robot.observer import doubts


class StallDetector:
    """Takes one sample a tick, for one lane or many.

    Attributes:
        direction: Of travel, 1 or -1; 0 before the robot has moved.
        age: Ticks from the start of the last stall to its judgement.
        held: Whether the robot has long ignored the command.
        keeping_up: Whether the robot is fast enough for a stall to be seen.
        doubt: Why this tick may have hidden a collision, as a cause from `doubts`.
    """

    def __init__(self) -> None:
        self.direction: LaneInt = 0
        self.held: LaneBool = False
        self.age: LaneInt = 0
        self.keeping_up: LaneBool = False
        self.doubt: LaneInt = doubts.NO_DOUBT
        self._commands: deque[LaneFloat] = deque(maxlen=tuning.SECOND)
        self._speeds: deque[LaneFloat] = deque(maxlen=tuning.SECOND)
        self._stalled: LaneInt = 0  # ticks, like the next seven
        self._in_vain: LaneInt = 0
        self._against: LaneInt = 0
        self._pending: LaneInt = 0
        self._quiet: LaneInt = 0
        self._sagged: LaneInt = 0
        self._behind: LaneInt = 0
        self._still: LaneInt = 0
        self._stood: LaneBool = False
        self._overrun_ends: LaneInt = 0  # in ticks from now
        self._reversals = Reversals()
        self._calm = True  # no lane has anything in hand

    def tick(
        self, command: LaneFloat, speed: LaneFloat, trusted: LaneBool, free: LaneBool
    ) -> LaneInt:
        """Return any sign that this tick completes. Both speeds are signed shares of the top.

        `free` is false while the guard holds the robot, which is reason enough to back away.
        """
        command = command * trusted
        self._commands.append(command)
        self._speeds.append(speed)
        pushing = magnitude(command) > tuning.MOVING
        # The first is a share of the second, which is compared without dividing by zero.
        achieved, asked = command * speed, command * command
        self.keeping_up = pushing & (achieved > tuning.KEEPING_UP * asked)
        onwards = self.keeping_up & (command * self.direction > 0)
        unaccounted = self._pending + self._quiet == 0
        self.doubt = self._reversals.tick(command, self.keeping_up, unaccounted & trusted & free)
        if self._calm and not anywhere((pushing ^ onwards) | (self.doubt > doubts.NO_DOUBT)):
            return NO_SIGN

        against = pushing & (command * self.direction <= 0)
        lagging = pushing & (achieved < tuning.STALLED * asked)
        follows = pushing ^ lagging
        standing = pushing & (magnitude(achieved) < tuning.STOOD * asked)
        self._in_vain = where(follows, 0, self._in_vain + standing)
        self.held = self._in_vain >= tuning.HELD_AFTER
        backs_off = self._follow_direction(command, follows, against)

        stalled, sagged = (
            self._has_slowed(command, speed)
            if anywhere(pushing ^ self.keeping_up)
            else (False, False)
        )
        self._sagged = (self._sagged + 1) * sagged
        self._stalled = (self._stalled + 1) * stalled
        begins = (self._stalled == tuning.STALLED_FOR) & (self._quiet == 0) & (self._pending == 0)
        waiting = (self._pending > 0) & trusted & (self._in_vain < tuning.HELD_AFTER)
        self._stood = (self._stood & (waiting | stalled)) | (standing & (waiting | stalled))
        resumed = follows & (command * self.direction > 0) & (self._pending > tuning.SECOND)
        over = waiting & (backs_off | resumed | (self._pending >= tuning.JUDGED_AFTER))
        sign = over * where(backs_off, STALL_AND_BACK_OFF, STALL * self._stood)
        self.age = where(over, self._pending + tuning.STALLED_FOR, self.age)
        was_pending = self._pending > 0
        self._pending = where(over, 0, (self._pending + 1) * waiting + begins)
        self._quiet = where(
            begins | (sign > NO_SIGN), tuning.QUIET_AFTER, self._quiet - (self._quiet > 0)
        )

        dropped = was_pending & (self._pending == 0) & (sign == NO_SIGN)
        self.doubt = self._doubt(command, speed, dropped)
        sign = where((self.doubt == doubts.BACKED_OFF) & (sign == NO_SIGN), BACK_OFF, sign)
        busy = self._pending + self._quiet + self._against + self._in_vain + self._stalled
        self._calm = not anywhere(busy + self._behind + self._still + self._sagged > 0)
        return sign

    def has_crashed(self, speed: LaneFloat, overruns: LaneBool, touches: LaneBool) -> LaneBool:
        """Say whether the robot stands against something, just after the guard failed to stop it.

        That is no ordinary stall, since the guard has cut the command. Call it after each `tick`.
        """
        if not anywhere(overruns | (self._overrun_ends > 0)):
            return False
        crashed = (self._overrun_ends > 0) & (magnitude(speed) < tuning.STANDING) & touches
        self._overrun_ends = where(overruns, tuning.STEP, where(crashed, 0, self._overrun_ends - 1))
        crashed = crashed & (self._pending + self._quiet == 0)
        self.age = where(crashed, 0, self.age)
        self._quiet = where(crashed, tuning.QUIET_AFTER, self._quiet)
        self._calm = False
        return crashed

    def _follow_direction(
        self, command: LaneFloat, follows: LaneBool, against: LaneBool
    ) -> LaneBool:
        """Keep the direction of travel, and say whether the robot has just backed off."""
        self._against = where(against, self._against + follows, where(follows, 0, self._against))
        settles = (self._against >= tuning.SETTLED_AFTER) | (follows & (self.direction == 0))
        self.direction = where(settles, where(command > 0, 1, -1), self.direction)
        self._against = where(settles, 0, self._against)
        return against & follows & (self._against == tuning.BACKING_FOR)

    def _has_slowed(self, command: LaneFloat, speed: LaneFloat) -> tuple[LaneBool, LaneBool]:
        """Say whether the robot has stalled, and whether it has sagged, as on slipping wheels.

        With c the least command of the last second, a stall is a speed that was over c/2 and is
        under c/4. A sag is one that was over 3c/4 and is under c/2.
        """
        way = np.sign(command)
        least = (np.array(self._commands) * way).min(axis=0)
        peak = (np.array(self._speeds) * way).max(axis=0)
        now, pushed = np.abs(speed), least > tuning.MOVING
        stalled = pushed & (peak > tuning.KEEPING_UP * least) & (now < tuning.STALLED * least)
        sagged = pushed & (peak > tuning.AT_SPEED * least) & (now < tuning.KEEPING_UP * least)
        return (stalled, sagged) if stalled.ndim else (bool(stalled), bool(sagged))

    def _doubt(self, command: LaneFloat, speed: LaneFloat, dropped: LaneBool) -> LaneInt:
        """Return why a collision may have gone unseen, where no stall accounts for the moment."""
        unaccounted = self._pending + self._quiet == 0
        firm = (magnitude(command) > tuning.FIRM) & unaccounted
        still = magnitude(speed) < tuning.UNMOVED * magnitude(command)
        self._still = (self._still + 1) * (firm & still)
        self._behind = where(self.keeping_up | still, 0, (self._behind + 1) * firm)
        doubt = where((self._sagged == tuning.SAGGED_FOR) & unaccounted, doubts.SAGGED, self.doubt)
        doubt = where(self._behind >= tuning.CATCHES_UP_WITHIN, doubts.BEHIND, doubt)
        doubt = where(self._still >= tuning.STARTS_WITHIN, doubts.STILL, doubt)
        return where(dropped, doubts.UNEXPLAINED_STOP, doubt)


class Reversals:
    """Notices short reversals that no stall explains, by splitting a drive into legs.

    Such a reversal may be a manoeuvre. It may also be the only trace of a hit, where the wheels
    spun on or the odometry merely copies the command. It is timed by the stick alone, since the
    odometry is what is in question.
    """

    def __init__(self) -> None:
        self._way: LaneInt = 0  # of this leg, 1 or -1
        self._leg: LaneInt = 0
        self._leg_before: LaneInt = 0
        self._paused: LaneInt = 0
        self._under_way: LaneBool = False  # the robot has moved, and nothing known has stopped it
        self._suspicion: LaneInt = (
            doubts.NO_DOUBT
        )  # the doubt, should this leg turn out to be short

    def tick(self, command: LaneFloat, keeping_up: LaneBool, unaccounted: LaneBool) -> LaneInt:
        """Return the doubt that arises when the operator drives on after a short reversal.

        Args:
            command: Signed, as a share of the top speed.
            keeping_up: Whether the robot follows it.
            unaccounted: False while a stall or another controller would explain a reversal.
        """
        pushing = magnitude(command) > tuning.MOVING
        doubt: LaneInt = doubts.NO_DOUBT
        self._under_way = self._under_way & unaccounted
        turns = pushing & (command * self._way <= 0)
        if anywhere(turns):
            leg = self._leg
            short = (
                (leg >= tuning.BACKING_FOR)
                & (leg < tuning.BACKS_OFF_WITHIN)
                & (leg < tuning.BACKS_OFF_FOR * self._leg_before)
            )
            doubt = self._suspicion * (turns & short & unaccounted)
            suspicion: LaneInt = where(
                self._paused < tuning.PAUSE, doubts.BACKED_OFF, doubts.MANOEUVRE
            )
            suspicion = suspicion * (self._under_way & (self._paused < tuning.ERRAND))
            self._suspicion = where(turns, suspicion, self._suspicion)
            self._leg_before, self._leg = where(turns, leg, self._leg_before), where(turns, 0, leg)
            self._way = where(turns, where(command > 0, 1, -1), self._way)
        self._leg = self._leg + pushing
        self._paused = where(pushing, 0, self._paused + 1)
        self._under_way = self._under_way | keeping_up
        return doubt
