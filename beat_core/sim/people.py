"""A continuous population of operators, and the habits that all operator models share.

Each trait is tied loosely to one skill, so that style predicts the best level imperfectly. The
ranges are modelling choices.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from beat_core.arrays import Bools, Floats
from beat_core.robot.tuning import TICK
from beat_core.settings.limits import Limits
from beat_core.sim.chance import Delay, Dice, wander
from beat_core.sim.world import View

TIED_TO_SKILL = 0.7  # correlation
TRAITS = 8
HABITUAL_LEVEL = 0.6  # the sensitivity that a hand expects before it has adapted
STANDS = (0.05, 0.1)  # in m/s and rad/s, below which a robot looks held


@dataclass(frozen=True)
class People:
    """Each person's skill in (0, 1), shape (P,), and quirks as standard normals, (TRAITS, P)."""

    skill: Floats
    quirks: Floats

    @classmethod
    def draw(cls, count: int, rng: np.random.Generator, skill: tuple[float, float]) -> People:
        """Draw people whose skill lies in a range of quantiles."""
        return cls(rng.uniform(*skill, count), rng.standard_normal((TRAITS, count)))

    def repeated(self, times: int) -> People:
        """Return everyone `times` over."""
        return People(np.tile(self.skill, times), np.tile(self.quirks, times))

    def trait(self, index: int, worst: float, best: float, tie: float = TIED_TO_SKILL) -> Floats:
        """Return one trait for everyone."""
        skill = ndtri(np.clip(self.skill, 0.001, 0.999))
        rank = ndtr(tie * skill + np.sqrt(1 - tie**2) * self.quirks[index])
        return np.asarray(worst + (best - worst) * rank)


class Operator(ABC):
    """Pauses, lapses, tremor, reversing by choice, and getting free when stuck.

    Args:
        people: One for each lane.
        limits: The robot's.
        dice: The source of chance.
        link_delay: Seconds that each lane's stick takes to reach the robot.

    Attributes:
        back_outs: How often each has been held for about 2 s while pushing, and has reversed.
    """

    def __init__(self, people: People, limits: Limits, dice: Dice, link_delay: Floats) -> None:
        self._limits, self._dice, self._link = limits, dice, Delay(link_delay)
        self._pause_rate, self._reverse_rate = dice.between(0, 2), dice.between(0, 0.4)
        self._tremor_step = 2 * np.pi * TICK * dice.between(4, 9.5)
        self._backs_off = dice.between(0.5, 1.0)  # how often after a hit; otherwise they pivot
        self._patience = dice.between(1.6, 2.4)
        self._misjudged, self._phase, self._forward, self._steer = np.zeros((4, dice.lanes))
        self._paused, self._lapsed, self._reversing, self._freeing = np.zeros((4, dice.lanes))
        self._shunt_time, self._shunt_push, self._held, self.back_outs = np.zeros((4, dice.lanes))
        self._shaken = np.zeros(dice.lanes)
        self._felt = np.full(dice.lanes, HABITUAL_LEVEL)
        self._hand = np.zeros((2, dice.lanes))  # whatever a model carries from tick to tick
        self.become(people)

    def become(self, people: People) -> None:
        """Take on these people's traits, as after a hand-over or with practice."""
        self._reaction = people.trait(0, 0.7, 0.1)
        self._motor_noise = people.trait(1, 0.45, 0.05)
        self._compensation = people.trait(2, 0.2, 0.95)
        self._misjudges = people.trait(3, 0.1, 0.01)
        self._lapse_rate = people.trait(4, 2.0, 0.0, tie=0.5)
        self._tremor = np.maximum(people.trait(5, 0.25, -1.0, tie=0.3), 0)
        self._all_or_nothing: Bools = people.trait(6, 0, 1, tie=0.6) < 0.22
        self._eyes = Delay(self._reaction)
        self._set_own_traits(people)

    def act(self, view: View, sensitivity: Floats | float) -> Floats:
        """Return the stick that reaches the robot in this tick: forward and steer, in -1..1."""
        expected = HABITUAL_LEVEL * (sensitivity / HABITUAL_LEVEL) ** self._compensation
        self._felt += (expected - self._felt) * (TICK / 4)
        self._misjudged = wander(self._misjudged, self._dice.normal(1)[0], 3.0)
        seen = View(*self._eyes(*view))
        error = seen.error + self._misjudged * self._misjudges / np.maximum(seen.reach, 0.4)
        forward, steer = self._aim(seen._replace(error=error))
        # Whoever has just been stuck takes the next few seconds gently.
        self._shaken = np.where(self._freeing > 0, 0.6, self._shaken * (1 - TICK / 5))
        forward, steer = forward * (1 - self._shaken), steer * (1 - self._shaken / 2)

        pause, lapse, reverse, length = self._dice.uniform(4)
        self._paused = _timer(self._paused, pause, self._pause_rate, 1 + 4 * length)
        self._lapsed = _timer(self._lapsed, lapse, self._lapse_rate, 0.2 + 0.7 * length)
        self._reversing = _timer(self._reversing, reverse, self._reverse_rate, 1 + 1.5 * length)
        # People look before they reverse by choice, so they do it only where there is room.
        self._reversing *= seen.room > 0.6
        hit, gives_up = (view.collided > 0) & (self._freeing <= 0), self._gives_up(view)
        stuck = hit | gives_up
        self._shunt_time = np.where(stuck, 0.7 + 0.6 * length, self._shunt_time)
        away = np.where(self._forward < 0, 0.5, -0.5) * (gives_up | (pause < self._backs_off))
        self._shunt_push = np.where(stuck, away, self._shunt_push)
        pushes_on = hit * (self._reaction + 0.1 + 0.5 * lapse)
        self._freeing = np.where(stuck, self._shunt_time + pushes_on, self._freeing - TICK)
        shunting = (self._freeing > 0) & (self._freeing <= self._shunt_time)

        holds = (self._lapsed > 0) | (self._freeing > 0)
        forward = np.where(holds, self._forward, np.where(self._reversing > 0, -0.5, forward))
        self._forward = np.where(shunting, self._shunt_push, forward)
        self._steer = np.where(holds & ~shunting, self._steer, steer)
        self._phase += self._tremor_step
        driving = (self._paused <= 0) | (self._freeing > 0)
        forward, steer = self._gate(self._forward, self._steer + self._tremor * np.sin(self._phase))
        return self._link(forward * driving, steer * driving)

    def _gives_up(self, view: View) -> Bools:
        """Say who has just lost patience with a robot that stands though they push."""
        unturned = (np.abs(self._steer) > 0.3) & (np.abs(view.turn) < STANDS[1])
        stands = np.abs(view.speed) < min(STANDS[0], 0.05 * self._limits.max_speed)
        tries = ((self._forward > 0.3) | unturned) & (self._paused <= 0) & (self._freeing <= 0)
        self._held = (self._held + TICK) * (tries & stands)
        gives_up = self._held > self._patience
        self.back_outs = self.back_outs + gives_up
        return gives_up

    @abstractmethod
    def _set_own_traits(self, people: People) -> None:
        """Draw the traits that only this model has."""

    @abstractmethod
    def _aim(self, seen: View) -> tuple[Floats, Floats]:
        """Return the stick that follows the route, from the late and misjudged view of it."""

    def _gate(self, forward: Floats, steer: Floats) -> tuple[Floats, Floats]:
        """Confine the stick to its travel, which is square unless a model says otherwise."""
        return np.minimum(forward, 1), np.minimum(np.maximum(steer, -1), 1)


def _timer(left: Floats, uniform: Floats, per_minute: Floats, seconds: Floats) -> Floats:
    return np.where(uniform < per_minute * (TICK / 60), seconds, left - TICK)
