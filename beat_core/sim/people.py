"""A continuous population of operators, and the habits that both operator models share.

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
from beat_core.sim.world import Delay, Dice, World

TIED_TO_SKILL = 0.7  # correlation
TRAITS = 8
HABITUAL_LEVEL = 0.6  # the sensitivity that a hand expects before it has adapted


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
    """Pauses, lapses, tremor, reversing by choice, and getting free after a collision."""

    def __init__(self, people: People, world: World, dice: Dice) -> None:
        self._world, self._dice = world, dice
        self._pause_rate, self._reverse_rate = dice.between(0, 2), dice.between(0, 0.4)
        self._tremor_step = 2 * np.pi * TICK * dice.between(4, 9.5)
        self._backs_off = dice.between(0.5, 1.0)  # how often; otherwise they pivot
        self._misjudged, self._phase, self._forward, self._steer = np.zeros((4, dice.lanes))
        self._paused, self._lapsed, self._reversing, self._freeing = np.zeros((4, dice.lanes))
        self._shunt_time, self._shunt_push = np.zeros((2, dice.lanes))
        self._felt = np.full(dice.lanes, HABITUAL_LEVEL)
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
        self._seen_offset, self._seen_heading = Delay(self._reaction), Delay(self._reaction)
        self._set_own_traits(people)

    def act(self, sensitivity: Floats | float) -> tuple[Floats, Floats]:
        """Return the stick for this tick: forward and steer, each in -1..1."""
        world = self._world
        expected = HABITUAL_LEVEL * (sensitivity / HABITUAL_LEVEL) ** self._compensation
        self._felt += (expected - self._felt) * (TICK / 4)
        self._misjudged = wander(self._misjudged, self._dice.normal(1)[0], 3.0)
        offset = self._seen_offset(world.offset) + self._misjudged * self._misjudges
        forward, steer = self._aim(offset, self._seen_heading(world.heading))

        pause, lapse, reverse, length = self._dice.uniform(4)
        self._paused = _timer(self._paused, pause, self._pause_rate, 1 + 4 * length)
        self._lapsed = _timer(self._lapsed, lapse, self._lapse_rate, 0.2 + 0.7 * length)
        self._reversing = _timer(self._reversing, reverse, self._reverse_rate, 1 + 1.5 * length)
        hit = world.collided & (self._freeing <= 0)
        self._shunt_time = np.where(hit, 1.0 + 0.8 * length, self._shunt_time)
        self._shunt_push = np.where(hit, -0.7 * (pause < self._backs_off), self._shunt_push)
        pushes_on = self._reaction + 0.1 + 0.5 * lapse
        self._freeing = np.where(hit, self._shunt_time + pushes_on, self._freeing - TICK)
        shunting = (self._freeing > 0) & (self._freeing <= self._shunt_time)

        holds = (self._lapsed > 0) | (self._freeing > 0)
        forward = np.where(self._reversing > 0, -0.5, np.where(holds, self._forward, forward))
        self._forward = np.where(shunting, self._shunt_push, forward)
        steer = np.where(holds, self._steer, steer)
        self._steer = np.where(shunting, np.clip(-world.heading - world.offset, -0.6, 0.6), steer)
        self._phase += self._tremor_step
        driving = (self._paused <= 0) | (self._freeing > 0)
        forward, steer = self._gate(self._forward, self._steer + self._tremor * np.sin(self._phase))
        return forward * driving, steer * driving

    @abstractmethod
    def _set_own_traits(self, people: People) -> None:
        """Draw the traits that only this model has."""

    @abstractmethod
    def _aim(self, offset: Floats, heading: Floats) -> tuple[Floats, Floats]:
        """Return the stick that follows the course, from the late and misjudged view of it."""

    @abstractmethod
    def _gate(self, forward: Floats, steer: Floats) -> tuple[Floats, Floats]:
        """Confine the stick to its travel."""


def wander(value: Floats, normal: Floats, seconds: float) -> Floats:
    """Advance noise of unit variance that is correlated over `seconds`."""
    keep = np.exp(-TICK / seconds)
    return np.asarray(keep * value + np.sqrt(1 - keep**2) * normal)


def _timer(left: Floats, uniform: Floats, per_minute: Floats, seconds: Floats) -> Floats:
    return np.where(uniform < per_minute * (TICK / 60), seconds, left - TICK)
