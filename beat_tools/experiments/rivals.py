"""The rules that the adapter is compared with on the test bed."""

from __future__ import annotations

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes import beb
from beat_core.bayes.belief import update_log_belief
from beat_core.robot import counting
from beat_core.robot.observer import stalls
from beat_core.robot.observer.discretiser import NO_STATE, SPEED_CUTS, STATES, STEER_CUTS, Window
from beat_core.settings.limits import MAIN_LEVELS

START = MAIN_LEVELS.index(0.63)


class _Stepping:
    """A rule that holds one level a lane, and reacts to plain stalls."""

    def __init__(self, lanes: int) -> None:
        self._level: Ints = np.full(lanes, START)
        self._dwelt: Floats = np.zeros(lanes)

    @property
    def target(self) -> Floats:
        """Each lane's sensitivity."""
        return np.take(MAIN_LEVELS, self._level)

    def _step(self, by: Ints) -> None:
        self._level = np.clip(self._level + by, 0, len(MAIN_LEVELS) - 1)
        self._dwelt *= by == 0


def _stalled(window: Window) -> Ints:
    return np.isin(window.sign, (stalls.STALL, stalls.STALL_AND_BACK_OFF)).astype(int)


class DownOnStall(_Stepping):
    """One level down on a stall; one up after 60 s at full speed without one."""

    def observe(self, window: Window) -> None:
        """Take in half a second."""
        flat_out = window.state // (len(STEER_CUTS) + 1) == len(SPEED_CUTS)
        self._dwelt += window.seconds * flat_out
        self._step(np.where(_stalled(window), -1, self._dwelt >= 60))


class FiveTypes(_Stepping):
    """The first formulation of BEAT for a robot, from which the adapter was developed.

    A type is a training operator's best level. Style and stalls each keep a log likelihood that
    is forgotten over 300 s and bounded, and the bonus is the same for every level.
    """

    PRIOR = (0.05, 0.1, 0.2, 0.25, 0.4)

    def __init__(self, training: Floats, max_speed: float, lanes: int) -> None:
        super().__init__(lanes)
        training = training[:, ::2]
        best = counting.loss_of(training, max_speed).argmin(axis=1)
        pooled = training.sum(axis=0)
        types = np.array([training[best == k].sum(axis=0) for k in range(len(MAIN_LEVELS))])
        types += pooled / len(training) / 10  # so that a level nobody prefers is still a type
        counts = types[..., counting.TRANSITIONS].reshape(-1, len(MAIN_LEVELS), STATES, STATES)
        rows = beb.posterior_mean(pooled[:, counting.TRANSITIONS].reshape(-1, STATES, STATES) + 0.1)
        style = np.log(beb.posterior_mean(counts + 100 * rows)).transpose(1, 2, 3, 0)
        self._log_style = np.pad(style, ((0, 0), (0, NO_STATE + 1 - STATES), (0, 1), (0, 0)))
        events = types[..., counting.SIGNS][..., :2].sum(axis=-1)
        self._rate = ((events + 0.5) / types[..., counting.SECONDS]).T
        self._values = counting.loss_of(types, max_speed)
        self._style, self._events, self._tried = np.zeros((3, lanes, len(MAIN_LEVELS)))

    def observe(self, window: Window) -> None:
        """Take in half a second."""
        level = window.level // 2
        lane, seconds = np.arange(len(self._level)), window.seconds[:, None]
        keep, rate = np.exp(-seconds / 300), self._rate[level]
        steady = (self._dwelt >= 1)[:, None]
        step = self._log_style[level, window.before, window.state]
        self._style = keep * self._style + steady * step
        events = keep * self._events + _stalled(window)[..., None] * np.log(rate) - rate * seconds
        self._events = _trailing(events, 5)
        evidence = self._events + _trailing(0.05 * self._style, 1.5)
        belief = np.exp(update_log_belief(np.log(self.PRIOR), evidence))
        self._tried *= np.exp(-seconds / 900)
        self._tried[lane, level] += window.seconds / 10
        score = beb.optimistic(belief @ self._values, 0.1, self._tried)
        self._dwelt += window.seconds
        wins = (score.min(axis=1) < 0.98 * score[lane, self._level]) & (self._dwelt >= 5)
        self._step(np.sign(score.argmin(axis=1) - self._level) * wins)


def _trailing(log_likelihood: Floats, most: float) -> Floats:
    return np.asarray(np.maximum(log_likelihood - log_likelihood.max(axis=1, keepdims=True), -most))
