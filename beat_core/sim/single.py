"""One simulated robot in plain numbers, for the simulator's nodes and for sample logs."""

import math
from collections.abc import Iterator

import numpy as np

from beat_core.robot.adapter import RobotAdapter
from beat_core.robot.tuning import TICK
from beat_core.settings.limits import Limits
from beat_core.sim.chance import Dice
from beat_core.sim.drive import BEAMS
from beat_core.sim.operators import GlancingOperator
from beat_core.sim.people import TRAITS, People
from beat_core.sim.world import GOOD, Place, World


def typical_operator(
    skill: float, limits: Limits, seed: int, link_delay: float = 0.0
) -> GlancingOperator:
    """Return a typical operator of this skill, from 0 to 1."""
    people = People(np.array([skill]), np.zeros((TRAITS, 1)))
    dice = Dice(np.random.default_rng([seed, 1]), 1)
    return GlancingOperator(people, limits, dice, np.array([link_delay]))


class SingleRobot:
    """A world of one lane. Its odometry starts at the origin, and drifts as real odometry does."""

    def __init__(self, limits: Limits, place: Place, seed: int) -> None:
        self.world = World(limits, place, GOOD, Dice(np.random.default_rng(seed), 1))
        self._seed = seed
        self._pose = [0.0, 0.0, 0.0]

    def step(self, speed: float, turn: float) -> tuple[float, float, float, float, float]:
        """Advance one tick, and return the odometry: x, y, yaw, v and omega."""
        self.world.step(np.array([speed]), np.array([turn]))
        v, omega = self.world.measured[:, 0].tolist()
        x, y, yaw = self._pose
        yaw = math.remainder(yaw + omega * TICK, math.tau)
        self._pose = [x + v * math.cos(yaw) * TICK, y + v * math.sin(yaw) * TICK, yaw]
        return self._pose[0], self._pose[1], yaw, v, omega

    def drive(
        self, skill: float, seconds: float, adapter: RobotAdapter | None = None, scale: float = 1.0
    ) -> Iterator[tuple[float, ...]]:
        """Yield a log's rows: t, forward, steer, x, y, yaw, v, omega, scale, collision."""
        world = self.world
        operator, (top_speed, top_turn) = (
            typical_operator(skill, world.limits, self._seed),
            world.limits.pair,
        )
        for tick in range(round(seconds / TICK)):
            t = tick * TICK
            forward, steer = operator.act(world.view(), scale)[:, 0].tolist()
            command = (forward * scale * top_speed, steer * scale * top_turn)
            if adapter:
                if adapter.lookout and (scan := world.scan(BEAMS)):
                    adapter.scan(t, scan.ranges[0], *scan[1:])
                adapter.joy(t, forward, steer)
                scale, command = adapter.scale, adapter.command[:2]
            odometry = self.step(*command)
            if adapter:
                adapter.odom(t, *odometry)
            yield t, forward, steer, *odometry, scale, float(world.collided[0])
