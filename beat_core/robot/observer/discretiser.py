"""Turns ticks of stick and odometry into half-second windows: BEAT's states and events."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from beat_core.robot.lanes import Lane, anywhere, where
from beat_core.robot.observer import sight
from beat_core.robot.observer.sight import SECOND
from beat_core.robot.observer.stalls import BACK_OFF, JUDGED_AFTER, NONE, StallDetector
from beat_core.settings.limits import DEAD_ZONE, LEVELS, TICK

WINDOW = 10  # ticks
SPEED_CUTS = (0.55, 0.85)  # measured speed, as a share of the limit in force
STEER_CUTS = (-0.3, -0.08, 0.08, 0.3)  # mean stick
STATES = (len(SPEED_CUTS) + 1) * (len(STEER_CUTS) + 1)
NO_STATE = STATES
LEVEL_CUTS = tuple((low * high) ** 0.5 for low, high in pairwise(LEVELS))
CONTACT_ENDS_AFTER = 3 * SECOND // 2
PROOF_LASTS = 300 * SECOND  # for which a collision that was seen shows that the sensors see them
LONG_AGO = -1_000_000


class Window(NamedTuple):
    """Half a second of driving, as lane values."""

    level: Lane  # the index of the level nearest the sensitivity in force
    driven: Lane  # seconds in which the operator drove
    seconds: Lane  # those of them in which a collision would have been seen
    metres: Lane  # covered in those seconds, in the direction of travel
    before: Lane  # the last window's state; NO_STATE if it had none, or another level
    state: Lane  # NO_STATE if the stick was mostly idle, or the driving could not be seen
    sign: Lane  # of a collision, from `stalls`
    hits: Lane  # on the bumper
    evidence: Lane  # the sign again, if it counts beside what the bumper has told
    doubted: Lane  # whether a collision may have gone unseen


def nearest_level(scale: Lane) -> Lane:
    """Return the index of the level nearest a sensitivity."""
    return _bin(scale, LEVEL_CUTS)


def _bin(value: Lane, cuts: tuple[float, ...]) -> Lane:
    index = 0
    for cut in cuts:
        index = index + (value > cut)
    return index


class Discretiser:
    """Takes one sample a tick, for one lane or many.

    Args:
        max_speed: In m/s.
        sees_all: Count all driving as seen. That is right for training in simulation, where
            `touch` is told of every collision.
    """

    def __init__(self, max_speed: float, *, sees_all: bool = False) -> None:
        self._max_speed, self._sees_all = max_speed, sees_all
        self.stalls, self.sight = StallDetector(), sight.Sight()
        self._ticks = 0
        self._state: Lane = NO_STATE
        self._level: Lane = -1
        self._last_touch: Lane = -CONTACT_ENDS_AFTER
        self._touched_since: Lane = 0
        self._last_hit: Lane = LONG_AGO
        self._last_stall: Lane = LONG_AGO
        self._direction: Lane = 0  # of travel, in the last window
        self._backed: Lane = 0.0  # metres against it, since the robot last advanced
        self._was_driven: Lane = False  # in the last window
        self._start_window()

    def _start_window(self) -> None:
        self._driven: Lane = 0
        self._watched: Lane = 0
        self._speed: Lane = 0.0
        self._steer: Lane = 0.0
        self._sign: Lane = NONE
        self._evidence: Lane = NONE
        self._hits: Lane = 0
        self._doubted: Lane = False

    @property
    def contact_lasts(self) -> Lane:
        """The ticks for which the bumper has been reporting one contact; 0 once that has ended."""
        ongoing = self._ticks - self._last_touch < CONTACT_ENDS_AFTER
        return (self._last_touch - self._touched_since) * ongoing

    def touch(self, touching: Lane) -> None:
        """Note bumper contact. One contact is one hit, however often it is reported."""
        anew = touching & (self._ticks - self._last_touch >= CONTACT_ENDS_AFTER)
        hit = anew & (self._was_driven | (self._driven > 0))
        self._hits = self._hits + hit
        self._touched_since = where(anew, self._ticks, self._touched_since)
        self._last_hit = where(hit, self._ticks, self._last_hit)
        self._last_touch = where(touching, self._ticks, self._last_touch)

    def tick(
        self,
        push: Lane,
        steer: Lane,
        speed: Lane,
        scale: Lane,
        *,
        measured: Lane = True,
        live: Lane = True,
        doubt: Lane = sight.NO_DOUBT,
    ) -> Window | None:
        """Return the window that this tick completes, if any.

        Args:
            push: The stick along the line of travel, -1..1.
            steer: The stick's turn, -1..1.
            speed: Measured along the line of travel, in m/s.
            scale: The sensitivity in force.
            measured: False while the speed is unknown, or is not this operator's doing.
            live: False while the stick may be a dead pad's last state, repeated.
            doubt: What else may hide a collision now, as a cause from `sight`.
        """
        stalls = self.stalls
        sign = stalls.tick(push * scale, speed / self._max_speed, measured)
        driving = (abs(push) > DEAD_ZONE) | (abs(steer) > DEAD_ZONE)
        if anywhere(sign + stalls.doubt > 0):
            doubt = where(doubt > sight.NO_DOUBT, doubt, self._note(sign, live))
        if anywhere(doubt > sight.MANOEUVRE):
            doubt = self._excused(doubt)
        watched = self.sight.tick(driving, stalls.keeping_up, doubt) & measured & live
        if self._sees_all:
            watched = driving
        self._doubted = self._doubted | (doubt > sight.NO_DOUBT)
        self._driven = self._driven + driving
        self._watched = self._watched + watched
        self._speed = self._speed + speed * watched
        self._steer = self._steer + steer * watched
        self._ticks += 1
        return None if self._ticks % WINDOW else self._close(scale)

    def _note(self, sign: Lane, live: Lane) -> Lane:
        """Keep the stall detector's sign, and return its doubt unless the bumper settles that."""
        doubt = where(sign * live == sign, self.stalls.doubt, sight.UNEXPLAINED_STOP)
        sign, since_hit = sign * live, self._ticks - self._last_hit
        self._sign = where(sign > NONE, sign, self._sign)
        news = (
            (sign > NONE) & (sign < BACK_OFF) & (since_hit > self.stalls.age + CONTACT_ENDS_AFTER)
        )
        # Where someone has lately hit things and no bumper tells of it, wheels may have spun on.
        suspect = (self._ticks - self._last_stall < PROOF_LASTS) & (since_hit > PROOF_LASTS)
        self._evidence = where(news | ((sign == BACK_OFF) & suspect), sign, self._evidence)
        self._last_stall = where(news, self._ticks, self._last_stall)
        return doubt * (since_hit > JUDGED_AFTER)

    def _excused(self, doubt: Lane) -> Lane:
        """Take one of the common doubts for a manoeuvre, if the sensors do see collisions."""
        since = self._ticks - PROOF_LASTS
        sees = (self._last_hit > since) | (self._last_stall > since)
        common = (doubt >= sight.BACKED_OFF) & (doubt <= sight.OVERRIDDEN)
        return where(common & sees, sight.MANOEUVRE, doubt)

    def _progress(self, watched: Lane) -> Lane:
        """Return the metres gained. Backing loses ground, until it proves to be the new way."""
        direction, before = self.stalls.direction, self._direction
        metres = self._speed * direction * TICK * (watched > 0)
        regained = 2 * self._backed * (direction != before)
        self._direction, self._backed = direction, (self._backed - metres) * (metres < 0)
        return metres + regained

    def _close(self, scale: Lane) -> Window:
        level, watched = nearest_level(scale), where(self.stalls.held, 0, self._watched)
        ticks = watched + (watched == 0)
        share = abs(self._speed) / (ticks * scale * self._max_speed)
        state = _bin(share, SPEED_CUTS) * (len(STEER_CUTS) + 1) + _bin(
            self._steer / ticks, STEER_CUTS
        )
        state = where(2 * watched > WINDOW, state, NO_STATE)
        before = where(level == self._level, self._state, NO_STATE)
        window = Window(
            *(level, self._driven * TICK, watched * TICK, self._progress(watched), before, state),
            *(self._sign, self._hits, self._evidence, self._doubted),
        )
        self._state, self._level, self._was_driven = state, level, self._driven > 0
        self._start_window()
        return window
