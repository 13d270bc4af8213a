"""Turns ticks of stick and odometry into half-second windows: BEAT's states and events."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from beat_core.robot.lanes import Lane, where
from beat_core.robot.limits import DEAD_ZONE, LEVELS, TICK
from beat_core.robot.stalls import NONE, SECOND, StallDetector

WINDOW = 10  # ticks
SPEED_CUTS = (0.55, 0.85)  # measured speed, as a share of the limit in force
STEER_CUTS = (-0.3, -0.08, 0.08, 0.3)  # mean stick
STATES = (len(SPEED_CUTS) + 1) * (len(STEER_CUTS) + 1)
NO_STATE = STATES
LEVEL_CUTS = tuple((low * high) ** 0.5 for low, high in pairwise(LEVELS))
CONTACT_ENDS_AFTER = 3 * SECOND // 2


class Window(NamedTuple):
    """Half a second of driving, as lane values."""

    level: Lane  # the index of the level nearest the sensitivity in force
    seconds: Lane  # of active driving
    metres: Lane  # in the direction of travel
    before: Lane  # the last window's state; NO_STATE if it had none, or another level
    state: Lane  # NO_STATE if the stick was mostly idle
    sign: Lane  # of a collision, from `stalls`
    hits: Lane  # on the bumper


def nearest_level(scale: Lane) -> Lane:
    """Return the index of the level nearest a sensitivity."""
    return _bin(scale, LEVEL_CUTS)


def _bin(value: Lane, cuts: tuple[float, ...]) -> Lane:
    index = 0
    for cut in cuts:
        index = index + (value > cut)
    return index


class Discretiser:
    """Takes one sample a tick, for one lane or many."""

    def __init__(self, max_speed: float) -> None:
        self._max_speed = max_speed
        self.stalls = StallDetector()
        self._ticks = 0
        self._state: Lane = NO_STATE
        self._level: Lane = -1
        self._last_touch: Lane = -CONTACT_ENDS_AFTER
        self._driven: Lane = False  # in the last window
        self._start_window()

    def _start_window(self) -> None:
        self._active: Lane = 0
        self._speed: Lane = 0.0
        self._steer: Lane = 0.0
        self._sign: Lane = NONE
        self._hits: Lane = 0

    def touch(self, touching: Lane) -> None:
        """Note bumper contact. One contact is one hit, however often it is reported."""
        anew = touching & (self._ticks - self._last_touch >= CONTACT_ENDS_AFTER)
        self._hits = self._hits + (anew & (self._driven | (self._active > 0)))
        self._last_touch = where(touching, self._ticks, self._last_touch)

    def tick(
        self, push: Lane, steer: Lane, speed: Lane, scale: Lane, trusted: Lane
    ) -> Window | None:
        """Return the window that this tick completes, if any.

        Args:
            push: The stick along the line of travel, -1..1.
            steer: The stick's turn, -1..1.
            speed: Measured along the line of travel, in m/s.
            scale: The sensitivity in force.
            trusted: Whether this operator's command drives the robot, and odometry is sound.
        """
        sign = self.stalls.tick(push * scale, speed / self._max_speed, trusted)
        if sign is not NONE:
            self._sign = where(sign > NONE, sign, self._sign)
        active = ((abs(push) > DEAD_ZONE) | (abs(steer) > DEAD_ZONE)) & trusted
        self._active = self._active + active
        self._speed = self._speed + speed * active
        self._steer = self._steer + steer * active
        self._ticks += 1
        return None if self._ticks % WINDOW else self._close(scale)

    def _close(self, scale: Lane) -> Window:
        level, active = nearest_level(scale), where(self.stalls.held, 0, self._active)
        ticks = active + (active == 0)
        share = abs(self._speed) / (ticks * scale * self._max_speed)
        state = _bin(share, SPEED_CUTS) * (len(STEER_CUTS) + 1) + _bin(
            self._steer / ticks, STEER_CUTS
        )
        state = where(2 * active > WINDOW, state, NO_STATE)
        before = where(level == self._level, self._state, NO_STATE)
        metres = self._speed * self.stalls.direction * TICK * (active > 0)
        window = Window(level, active * TICK, metres, before, state, self._sign, self._hits)
        self._state, self._level, self._driven = state, level, active > 0
        self._start_window()
        return window
