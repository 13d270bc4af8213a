"""Signs of a collision in stick and odometry, for robots without a bumper.

A stall is a robot that was following the command and has stopped, though the command goes on. It
is judged once the robot moves again. If the operator backs off, something was very likely hit. If
they push on in vain for seconds, something else holds the robot, such as an emergency stop, and it
is dropped. Backing off with no stall is a weaker sign, which catches wheels that spin on.
"""

from __future__ import annotations

from collections import deque

import numpy as np

from beat_core.robot.lanes import Lane, anywhere, where
from beat_core.robot.limits import TICK

NONE, STALL_AND_BACK_OFF, STALL, BACK_OFF = range(4)
SIGNS = ("stall, then backed off", "stall", "backed off")

# Speeds are shares of the top speed; times are in ticks.
MOVING = 0.05
SECOND = round(1 / TICK)
STALLED_FOR = 3
QUIET_AFTER = 3 * SECOND  # at most one sign in this time
HELD_AFTER = 3 * SECOND  # nobody pushes at a wall for this long
JUDGED_AFTER = 6 * SECOND
SETTLED_AFTER = 3 * SECOND  # going one way for this long makes it the direction of travel
BACKING_FOR = 4


class StallDetector:
    """Takes one sample a tick, for one lane or many.

    Attributes:
        direction: Of travel, 1 or -1; 0 before the robot has moved.
        age: Ticks from the start of the last stall to its judgement.
        held: Whether the robot has long ignored the command.
    """

    def __init__(self) -> None:
        self.direction: Lane = 0
        self.held: Lane = False
        self.age: Lane = 0
        self._commands: deque[Lane] = deque(maxlen=SECOND)
        self._speeds: deque[Lane] = deque(maxlen=SECOND)
        self._stalled: Lane = 0  # ticks, like the next five
        self._in_vain: Lane = 0
        self._against: Lane = 0
        self._pending: Lane = 0
        self._quiet: Lane = 0
        self._stood: Lane = False
        self._calm = True  # no lane has anything in hand

    def tick(self, command: Lane, speed: Lane, trusted: Lane) -> Lane:
        """Return the sign that this tick completes, or NONE. Both speeds are signed."""
        self._commands.append(command * trusted)
        self._speeds.append(speed)
        pushing = abs(command) > MOVING
        achieved = command * speed  # over command squared, the share of it that is achieved
        lagging = pushing & (4 * achieved < command * command)
        against = pushing & (command * self.direction <= 0)
        if self._calm and not anywhere(lagging | against):
            return NONE

        follows = pushing & (4 * achieved >= command * command)
        standing = pushing & (8 * abs(achieved) < command * command)
        self._in_vain = where(follows, 0, self._in_vain + standing)
        self.held = self._in_vain >= HELD_AFTER
        self._against = where(against, self._against + follows, where(follows, 0, self._against))
        settles = (self._against >= SETTLED_AFTER) | (follows & (self.direction == 0))
        self.direction = where(settles, where(command > 0, 1, -1), self.direction)
        self._against = where(settles, 0, self._against)
        backs_off = against & follows & (self._against == BACKING_FOR) & trusted

        stalled = self._is_stalled(command, speed) if anywhere(lagging) else False
        self._stalled = (self._stalled + 1) * stalled
        begins = (self._stalled == STALLED_FOR) & (self._quiet == 0) & (self._pending == 0)
        waiting = (self._pending > 0) & trusted & (self._in_vain < HELD_AFTER)
        self._stood = (self._stood & (waiting | stalled)) | (standing & (waiting | stalled))
        resumed = follows & (command * self.direction > 0) & (self._pending > SECOND)
        over = waiting & (backs_off | resumed | (self._pending >= JUDGED_AFTER))
        alone = backs_off & (self._quiet == 0)
        sign = where(
            over, where(backs_off, STALL_AND_BACK_OFF, STALL * self._stood), BACK_OFF * alone
        )
        self.age = where(over, self._pending + STALLED_FOR, self.age)
        self._pending = where(over, 0, (self._pending + 1) * waiting + begins)
        self._quiet = where(begins | (sign > NONE), QUIET_AFTER, self._quiet - (self._quiet > 0))
        busy = self._pending + self._quiet + self._against + self._in_vain + self._stalled
        self._calm = not anywhere(busy > 0)
        return sign

    def _is_stalled(self, command: Lane, speed: Lane) -> Lane:
        """With c the least command of the last second: the speed was over c/2, and is under c/4."""
        way = np.sign(command)
        least = (np.array(self._commands) * way).min(axis=0)
        peak = (np.array(self._speeds) * way).max(axis=0)
        stalled = (least > MOVING) & (peak > least / 2) & (np.abs(speed) < least / 4)
        return stalled if stalled.ndim else bool(stalled)
