"""Structurally different operator models. Two train the starters, and the others test them.

Each steers as firmly as their own reaction time allows at the sensitivity that they feel. None
allows for a link's delay, so one who is given more sensitivity than they feel will weave over it.
"""

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot.tuning import TICK
from beat_core.sim.chance import wander
from beat_core.sim.people import Operator, People
from beat_core.sim.world import View


class PreviewOperator(Operator):
    """Steers continuously on a curve through a point ahead, and plans a speed for doors and bends.

    It predicts part of its delay away, and its noise grows with the deflection.
    """

    def _set_own_traits(self, people: People) -> None:
        self._look_ahead = people.trait(7, 1.0, 1.6, tie=0.4)
        self._predicts = people.trait(2, 0.2, 0.9) * self._reaction
        self._nerve = people.trait(4, 0.7, 1.5, tie=0.0)

    def _aim(self, seen: View) -> tuple[Floats, Floats]:
        error, speed = seen.error - self._predicts * seen.turn, np.abs(seen.speed)
        turn = 2 * error * (speed + 0.6) / (0.6 + speed * self._look_ahead) / (0.8 + self._reaction)
        wish = self._nerve * (0.5 + 1.6 * seen.room) / (1 + np.abs(seen.beyond))
        forward = np.minimum(wish / (self._limits.max_speed * self._felt), 1.1)
        forward *= np.maximum(1 - error**2, 0)
        steer = turn / (self._limits.max_turn_rate * self._felt)
        coarse = np.round(np.minimum(np.maximum(steer * 2.5, -2), 2)) / 2
        forward = np.where(self._all_or_nothing, np.abs(error) < 0.5, forward)
        steer = np.where(self._all_or_nothing, coarse, steer)
        self._hand = wander(self._hand, self._dice.normal(2), 0.4)
        shake = self._hand * self._motor_noise
        return forward * (1 + 0.3 * shake[0]), steer + shake[1] * (np.abs(steer) + 0.15)


class PointingOperator(Operator):
    """Steers at where they want to go. Some ease off when they point amiss, and some never do."""

    def _set_own_traits(self, people: People) -> None:
        self._gain = people.trait(7, 0.5, 1.3, tie=0.0) / (0.35 + self._reaction)
        self._eases = people.trait(5, 0.3, 1.8, tie=0.0)
        self._care = people.trait(4, 0.2, 0.8, tie=0.3) * ~self._all_or_nothing

    def _aim(self, seen: View) -> tuple[Floats, Floats]:
        error = seen.error - 0.4 * self._reaction * seen.turn
        steer = self._gain * error / (self._limits.max_turn_rate * self._felt)
        forward = np.cos(np.minimum(self._eases * np.abs(error), np.pi / 2)) * (np.abs(error) < 2)
        forward *= 1.1 - self._care * np.exp(-2 * seen.room)
        self._hand = wander(self._hand, self._dice.normal(2), 0.25)
        shake = self._hand * self._motor_noise
        return forward * (1 + 0.3 * shake[0]), steer + shake[1] * (np.abs(steer) + 0.1)


class GlancingOperator(Operator):
    """Glances now and then, and throws the stick to a new place if the drift looks too large.

    It predicts nothing, scatters each throw, and rides the rim of a round gate unless the wall
    is too few seconds away. No starter has met it, and the manual's figures are measured on it.
    """

    def _set_own_traits(self, people: People) -> None:
        self._glance_every = people.trait(7, 0.45, 0.15)
        self._tolerates = people.trait(3, 0.05, 0.01)
        self._corrects_in = 0.55 + 2.2 * self._reaction
        self._margin = people.trait(6, 0.05, 0.45, tie=0.3)
        self._next_glance = np.zeros(len(people.skill))
        self._target = np.zeros((2, len(people.skill)))

    def _aim(self, seen: View) -> tuple[Floats, Floats]:
        drift = seen.error * (np.abs(seen.error) > self._tolerates)
        turn = drift / self._corrects_in * (1 + 0.25 * self._all_or_nothing)
        steer = turn / (self._limits.max_turn_rate * self._felt)
        seconds_to_wall = seen.room / (self._limits.max_speed * self._felt)
        radius = np.where(seconds_to_wall < self._margin, 0.6, 1.0)
        radius *= np.select([np.abs(drift) > 0.75, np.abs(drift) > 0.5], [0.0, 0.5], 1.0)
        scatter = self._dice.normal(2) * self._motor_noise
        steer = np.minimum(np.maximum(steer + scatter[1] * (np.abs(steer) + 0.15), -1), 1)
        forward = radius * np.sqrt(1 - steer**2) * (1.05 + 0.15 * scatter[0])

        glances = self._next_glance <= 0
        wait = self._glance_every * (0.5 + self._dice.uniform(1)[0])
        self._next_glance = np.where(glances, wait, self._next_glance) - TICK
        self._target = np.where(glances, [forward, steer], self._target)
        self._hand = self._hand + 0.5 * (self._target - self._hand)
        return self._hand[0], self._hand[1]

    def _gate(self, forward: Floats, steer: Floats) -> tuple[Floats, Floats]:
        beyond = np.maximum(np.hypot(forward, steer), 1) / 100
        return np.round(forward / beyond) / 100, np.round(steer / beyond) / 100


class SlalomOperator(PreviewOperator):
    """A good driver who swings from side to side on purpose, and so fits no type."""

    _swung = 0.0  # radians

    def _aim(self, seen: View) -> tuple[Floats, Floats]:
        self._swung += 2 * np.pi * TICK / 2.5
        forward, steer = super()._aim(seen)
        return forward, steer + 0.6 * np.sin(self._swung)
