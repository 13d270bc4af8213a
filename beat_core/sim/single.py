"""One simulated robot in plain coordinates, for the simulator's nodes and for sample logs."""

import math
from collections.abc import Iterator

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot.adapter import RobotAdapter
from beat_core.robot.tuning import TICK
from beat_core.settings.limits import Limits
from beat_core.sim.operators import GlancingOperator
from beat_core.sim.people import TRAITS, People
from beat_core.sim.sites import GRID, SAMPLES, Courses
from beat_core.sim.world import GOOD, Dice, World

TRUTH = ("distance", "offset", "heading", "speed", "turn")
HALF_WIDTH = 0.3  # of the robot, for drawing


class SingleRobot:
    """A world of one lane. The same seed gives the same course in any process."""

    def __init__(self, limits: Limits, site: str, seed: int) -> None:
        rng = np.random.default_rng(seed)
        self.world = World(limits, Courses([site], rng), GOOD, Dice(rng, 1))
        self._seed = seed
        self._pose = [0.0, 0.0, 0.0]

    def operator(self, skill: float) -> GlancingOperator:
        """Return a typical operator of this skill, from 0 to 1."""
        people = People(np.array([skill]), np.zeros((TRAITS, 1)))
        return GlancingOperator(people, self.world, Dice(np.random.default_rng([self._seed, 1]), 1))

    def step(self, speed: float, turn: float) -> tuple[float, float, float, float, float]:
        """Advance one tick, and return the odometry: x, y, yaw, v and omega."""
        self.world.step(np.array([speed]), np.array([turn]))
        v, omega = float(self.world.measured_speed[0]), float(self.world.turn[0])
        x, y, yaw = self._pose
        yaw = math.remainder(yaw + omega * TICK, math.tau)
        self._pose = [x + v * math.cos(yaw) * TICK, y + v * math.sin(yaw) * TICK, yaw]
        return self._pose[0], self._pose[1], yaw, v, omega

    def truth(self) -> list[float]:
        """Return what the operator can see, ending with whether the robot has just collided."""
        return [float(getattr(self.world, name)[0]) for name in (*TRUTH, "collided")]

    def mirror(self, truth: list[float]) -> None:
        """Take on the state of the same world in another process."""
        for name, value in zip(TRUTH, truth, strict=False):
            setattr(self.world, name, np.array([value]))
        self.world.collided = np.array([bool(truth[-1])])
        self.world.here = self.world.courses.at(self.world.distance)

    def surroundings(self, metres: float = 12.0) -> Floats:
        """Return the left and right walls near the robot in its own frame: shape (2, n, 2)."""
        world, behind = self.world, round(metres / 4 / GRID)
        steps = np.arange(-behind, min(round(metres / GRID), SAMPLES))
        index = world.courses.at(world.distance + GRID * steps[:, None])[:, 0]
        angle = np.cumsum(world.courses.curvature[index]) * GRID
        along = np.exp(1j * (angle - angle[behind]))
        centre = np.cumsum(along) * GRID
        aside = 1j * along * (world.courses.room[index] + HALF_WIDTH)
        walls = centre - centre[behind] - 1j * world.offset + np.array([aside, -aside])
        walls *= np.exp(-1j * world.heading)
        return np.stack([walls.real, walls.imag], axis=-1)

    def drive(
        self, skill: float, seconds: float, adapter: RobotAdapter | None = None, scale: float = 1.0
    ) -> Iterator[tuple[float, ...]]:
        """Yield a log's rows: t, forward, steer, x, y, yaw, v, omega, scale, collision."""
        operator, (top_speed, top_turn) = self.operator(skill), self.world.limits.pair
        for tick in range(round(seconds / TICK)):
            t = tick * TICK
            forward, steer = (float(axis[0]) for axis in operator.act(scale))
            if adapter:
                adapter.joy(t, forward, steer)
                scale = adapter.scale
            odometry = self.step(forward * scale * top_speed, steer * scale * top_turn)
            if adapter:
                adapter.odom(t, *odometry)
            yield t, forward, steer, *odometry, scale, float(self.world.collided[0])
