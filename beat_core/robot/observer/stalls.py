"""Signs of a collision in stick and odometry, and the moments at which neither can tell.

A stall is a robot that was following the command and has stopped, though the command goes on. It
is judged once the robot moves again. If the operator backs off, something was very likely hit. If
they push on in vain for seconds, something else may hold the robot, such as an emergency stop, and
the stall becomes a doubt. So does a robot that does not follow the command at all.
"""

from __future__ import annotations

from collections import deque

import numpy as np

from beat_core.robot.lanes import Lane, anywhere, where
from beat_core.robot.observer import sight
from beat_core.robot.observer.reversals import BACKING_FOR, MOVING, Reversals
from beat_core.robot.observer.sight import SECOND

NONE, STALL_AND_BACK_OFF, STALL, BACK_OFF = range(4)
SIGNS = ("stall, then backed off", "stall")  # the two that count as collisions

# Speeds are shares of the top speed; times are in ticks.
FIRM = 0.2  # a command that no base's dead band swallows
STALLED_FOR = 3
SAGGED_FOR = 5  # longer than a sill slows a robot
QUIET_AFTER = 3 * SECOND  # at most one sign in this time
HELD_AFTER = 3 * SECOND  # nobody pushes at a wall for this long
JUDGED_AFTER = 6 * SECOND
SETTLED_AFTER = 3 * SECOND  # going one way for this long makes it the direction of travel
STARTS_WITHIN = 16  # odometry that shows a start later than this would show a stall too late


class StallDetector:
    """Takes one sample a tick, for one lane or many.

    Attributes:
        direction: Of travel, 1 or -1; 0 before the robot has moved.
        age: Ticks from the start of the last stall to its judgement.
        held: Whether the robot has long ignored the command.
        keeping_up: Whether the robot is fast enough for a stall to be seen.
        doubt: Why this tick may have hidden a collision, as a cause from `sight`.
    """

    def __init__(self) -> None:
        self.direction: Lane = 0
        self.held: Lane = False
        self.age: Lane = 0
        self.keeping_up: Lane = False
        self.doubt: Lane = sight.NO_DOUBT
        self._commands: deque[Lane] = deque(maxlen=SECOND)
        self._speeds: deque[Lane] = deque(maxlen=SECOND)
        self._stalled: Lane = 0  # ticks, like the next seven
        self._in_vain: Lane = 0
        self._against: Lane = 0
        self._pending: Lane = 0
        self._quiet: Lane = 0
        self._sagged: Lane = 0
        self._behind: Lane = 0
        self._still: Lane = 0
        self._stood: Lane = False
        self._reversals = Reversals()
        self._calm = True  # no lane has anything in hand

    def tick(self, command: Lane, speed: Lane, trusted: Lane) -> Lane:
        """Return the sign that this tick completes, or NONE. Both speeds are signed."""
        command = command * trusted
        self._commands.append(command)
        self._speeds.append(speed)
        pushing = abs(command) > MOVING
        achieved = command * speed  # over command squared, the share of it that is achieved
        self.keeping_up = pushing & (2 * achieved > command * command)
        onwards = self.keeping_up & (command * self.direction > 0)
        unaccounted = self._pending + self._quiet == 0
        self.doubt = self._reversals.tick(command, self.keeping_up, unaccounted & trusted)
        if self._calm and not anywhere((pushing ^ onwards) | (self.doubt > sight.NO_DOUBT)):
            return NONE

        against = pushing & (command * self.direction <= 0)
        lagging = pushing & (4 * achieved < command * command)
        follows = pushing ^ lagging
        standing = pushing & (8 * abs(achieved) < command * command)
        self._in_vain = where(follows, 0, self._in_vain + standing)
        self.held = self._in_vain >= HELD_AFTER
        backs_off = self._follow_direction(command, follows, against)

        stalled, sagged = (
            self._has_slowed(command, speed)
            if anywhere(pushing ^ self.keeping_up)
            else (False, False)
        )
        self._sagged = (self._sagged + 1) * sagged
        self._stalled = (self._stalled + 1) * stalled
        begins = (self._stalled == STALLED_FOR) & (self._quiet == 0) & (self._pending == 0)
        waiting = (self._pending > 0) & trusted & (self._in_vain < HELD_AFTER)
        self._stood = (self._stood & (waiting | stalled)) | (standing & (waiting | stalled))
        resumed = follows & (command * self.direction > 0) & (self._pending > SECOND)
        over = waiting & (backs_off | resumed | (self._pending >= JUDGED_AFTER))
        sign = over * where(backs_off, STALL_AND_BACK_OFF, STALL * self._stood)
        self.age = where(over, self._pending + STALLED_FOR, self.age)
        was_pending = self._pending > 0
        self._pending = where(over, 0, (self._pending + 1) * waiting + begins)
        self._quiet = where(begins | (sign > NONE), QUIET_AFTER, self._quiet - (self._quiet > 0))

        dropped = was_pending & (self._pending == 0) & (sign == NONE)
        self.doubt = self._doubt(command, speed, dropped)
        sign = where((self.doubt == sight.BACKED_OFF) & (sign == NONE), BACK_OFF, sign)
        busy = self._pending + self._quiet + self._against + self._in_vain + self._stalled
        self._calm = not anywhere(busy + self._behind + self._still + self._sagged > 0)
        return sign

    def _follow_direction(self, command: Lane, follows: Lane, against: Lane) -> Lane:
        """Keep the direction of travel, and say whether the robot has just backed off."""
        self._against = where(against, self._against + follows, where(follows, 0, self._against))
        settles = (self._against >= SETTLED_AFTER) | (follows & (self.direction == 0))
        self.direction = where(settles, where(command > 0, 1, -1), self.direction)
        self._against = where(settles, 0, self._against)
        return against & follows & (self._against == BACKING_FOR)

    def _has_slowed(self, command: Lane, speed: Lane) -> tuple[Lane, Lane]:
        """Say whether the robot has stalled, and whether it has sagged, as on slipping wheels.

        With c the least command of the last second, a stall is a speed that was over c/2 and is
        under c/4. A sag is one that was over 3c/4 and is under c/2.
        """
        way = np.sign(command)
        least = (np.array(self._commands) * way).min(axis=0)
        peak = (np.array(self._speeds) * way).max(axis=0)
        stalled = (least > MOVING) & (peak > least / 2) & (np.abs(speed) < least / 4)
        sagged = (least > MOVING) & (peak > 0.75 * least) & (np.abs(speed) < least / 2)
        return (stalled, sagged) if stalled.ndim else (bool(stalled), bool(sagged))

    def _doubt(self, command: Lane, speed: Lane, dropped: Lane) -> Lane:
        """Return why a collision may have gone unseen, where no stall accounts for the moment."""
        unaccounted = self._pending + self._quiet == 0
        firm = (abs(command) > FIRM) & unaccounted
        still = 16 * abs(speed) < abs(command)
        self._still = (self._still + 1) * (firm & still)
        self._behind = where(self.keeping_up | still, 0, (self._behind + 1) * firm)
        doubt = where((self._sagged == SAGGED_FOR) & unaccounted, sight.SAGGED, self.doubt)
        doubt = where(self._behind >= sight.CATCHES_UP_WITHIN, sight.BEHIND, doubt)
        doubt = where(self._still >= STARTS_WITHIN, sight.STILL, doubt)
        return where(dropped, sight.UNEXPLAINED_STOP, doubt)
