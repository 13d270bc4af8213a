"""Notices short reversals that no stall explains.

Such a reversal may be a manoeuvre. It may also be the only trace of a hit, where the wheels spun on
or the odometry merely copies the command. It is timed by the stick alone, since the odometry is
what is in question.
"""

from __future__ import annotations

from beat_core.robot.lanes import Lane, anywhere, where
from beat_core.robot.observer import sight
from beat_core.robot.observer.sight import SECOND

MOVING = 0.1  # the least command that counts, as a share of the top speed; motors may ignore less
# Times are in ticks.
BACKING_FOR = 4  # anything shorter is the stick springing past its centre
BACKS_OFF_WITHIN = 6 * SECOND  # a longer reversal is a journey of its own
PAUSE = SECOND  # of standing beforehand, which suggests that a reversal was planned
ERRAND = 3 * SECOND  # of standing, after which a reversal has nothing to do with the stop


class Reversals:
    """Splits a drive into legs, each of which goes one way. Takes one sample a tick."""

    def __init__(self) -> None:
        self._way: Lane = 0  # of this leg, 1 or -1
        self._leg: Lane = 0
        self._leg_before: Lane = 0
        self._paused: Lane = 0
        self._under_way: Lane = False  # the robot has moved, and nothing known has stopped it
        self._suspicion: Lane = sight.NO_DOUBT  # the doubt, should this leg turn out to be short

    def tick(self, command: Lane, keeping_up: Lane, unaccounted: Lane) -> Lane:
        """Return the doubt that arises when the operator drives on after a short reversal.

        Args:
            command: Signed, as a share of the top speed.
            keeping_up: Whether the robot follows it.
            unaccounted: False while a stall or another controller would explain a reversal.
        """
        pushing, doubt = abs(command) > MOVING, sight.NO_DOUBT
        self._under_way = self._under_way & unaccounted
        turns = pushing & (command * self._way <= 0)
        if anywhere(turns):
            leg = self._leg
            short = (leg >= BACKING_FOR) & (leg < BACKS_OFF_WITHIN) & (2 * leg < self._leg_before)
            doubt = self._suspicion * (turns & short & unaccounted)
            suspicion = where(self._paused < PAUSE, sight.BACKED_OFF, sight.MANOEUVRE)
            suspicion = suspicion * (self._under_way & (self._paused < ERRAND))
            self._suspicion = where(turns, suspicion, self._suspicion)
            self._leg_before, self._leg = where(turns, leg, self._leg_before), where(turns, 0, leg)
            self._way = where(turns, where(command > 0, 1, -1), self._way)
        self._leg = self._leg + pushing
        self._paused = where(pushing, 0, self._paused + 1)
        self._under_way = self._under_way | keeping_up
        return doubt
