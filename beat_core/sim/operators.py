"""Two structurally different operator models: one trains the starters, the other tests them."""

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot.tuning import TICK
from beat_core.sim.people import Operator, People, wander
from beat_core.sim.world import Dice, World


class PreviewOperator(Operator):
    """Steers continuously at a point ahead, and plans a speed for doors and bends.

    It predicts part of its delay away, its noise grows with the deflection, and its stick has a
    square gate. The starters are trained on this model alone.
    """

    def __init__(self, people: People, world: World, dice: Dice) -> None:
        super().__init__(people, world, dice)
        self._noise = np.zeros((2, dice.lanes))

    def _set_own_traits(self, people: People) -> None:
        self._look_ahead = people.trait(7, 0.9, 1.6, tie=0.4)
        self._predicts = people.trait(2, 0.1, 0.8) * self._reaction
        self._nerve = people.trait(4, 0.7, 1.5, tie=0.0)

    def _aim(self, offset: Floats, heading: Floats) -> tuple[Floats, Floats]:
        world, courses = self._world, self._world.courses
        speed = np.abs(world.speed)
        bend = courses.curvature[courses.at(world.distance + 0.3 * speed)]
        offset = offset + self._predicts * world.speed * heading
        heading = heading + self._predicts * (world.turn - world.speed * bend)
        reach = 0.6 + speed * self._look_ahead
        error = np.arctan(offset / reach) + heading
        turn = world.speed * bend - 2 * error * (speed + 0.3) / reach / (0.8 + 2 * self._reaction)

        room = courses.room_ahead[world.here]
        wish = self._nerve * (0.55 + 2.0 * room) / (1 + 0.5 * np.abs(bend) + 2 * error**2)
        forward = np.minimum(wish / (world.limits.max_speed * self._felt), 1.1)
        steer = turn / (world.limits.max_turn_rate * self._felt)
        coarse = np.round(np.minimum(np.maximum(steer * 2.5, -2), 2)) / 2
        forward = np.where(self._all_or_nothing, np.abs(error) < 0.7, forward)
        steer = np.where(self._all_or_nothing, coarse, steer)
        self._noise = wander(self._noise, self._dice.normal(2), 0.4)
        shake = self._noise * self._motor_noise
        return forward * (1 + 0.3 * shake[0]), steer + shake[1] * (np.abs(steer) + 0.25)

    def _gate(self, forward: Floats, steer: Floats) -> tuple[Floats, Floats]:
        return np.minimum(forward, 1), np.minimum(np.maximum(steer, -1), 1)


class GlancingOperator(Operator):
    """Glances now and then, and throws the stick to a new place if the drift looks too large.

    It predicts nothing, scatters each throw, and rides the rim of a round gate unless the wall
    is too few seconds away. Every published figure is measured on this model.
    """

    def __init__(self, people: People, world: World, dice: Dice) -> None:
        super().__init__(people, world, dice)
        self._next_glance = np.zeros(dice.lanes)
        self._target, self._hand = np.zeros((2, 2, dice.lanes))

    def _set_own_traits(self, people: People) -> None:
        self._glance_every = people.trait(7, 0.45, 0.15)
        self._tolerates = people.trait(3, 0.05, 0.01)
        self._corrects_in = 0.5 + 2.8 * self._reaction
        self._margin = people.trait(6, 0.05, 0.45, tie=0.3) * ~self._all_or_nothing

    def _aim(self, offset: Floats, heading: Floats) -> tuple[Floats, Floats]:
        world, courses = self._world, self._world.courses
        speed = np.abs(world.speed)
        drift = heading + offset / (0.9 + 1.2 * speed)
        drift *= np.abs(drift) > self._tolerates
        bend = courses.curvature[courses.at(world.distance + 0.45 * speed)]
        turn = world.speed * bend - drift / self._corrects_in
        steer = turn * (1 + 0.25 * self._all_or_nothing) / (world.limits.max_turn_rate * self._felt)

        seconds_to_wall = courses.room_ahead[world.here] / (world.limits.max_speed * self._felt)
        radius = np.where(seconds_to_wall < self._margin, 0.65, 1.0)
        radius = np.where(np.abs(drift) > 0.6, 0.3, radius)
        scatter = self._dice.normal(2) * self._motor_noise
        steer = np.minimum(np.maximum(steer + scatter[1] * (np.abs(steer) + 0.25), -1), 1)
        forward = radius * np.sqrt(1 - steer**2) * (1.05 + 0.15 * scatter[0])

        glances = self._next_glance <= 0
        wait = self._glance_every * (0.5 + self._dice.uniform(1)[0])
        self._next_glance = np.where(glances, wait, self._next_glance) - TICK
        self._target = np.where(glances, [forward, steer], self._target)
        self._hand = self._hand + 0.5 * (self._target - self._hand)
        return self._hand[0], self._hand[1]

    def _gate(self, forward: Floats, steer: Floats) -> tuple[Floats, Floats]:
        beyond = np.maximum(np.sqrt(forward**2 + steer**2), 1) / 100
        return np.round(forward / beyond) / 100, np.round(steer / beyond) / 100
