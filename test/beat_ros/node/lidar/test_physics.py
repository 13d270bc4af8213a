"""The real node drives a MuJoCo robot, whose wheels, inertia and contacts we did not write.

The physics runs no faster than real time, and waits for each answer, so a busy machine only slows
it. The node's scans are 0.1 s old, and its commands take 0.05 s to reach the motors.
"""

import math
import time
from collections import deque

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rig import FIXED

mujoco = pytest.importorskip("mujoco")

MASS, WHEEL, TRACK = 25.0, 0.1, 0.4
FOOTPRINT = "[[0.3, 0.25], [-0.3, 0.25], [-0.3, -0.25], [0.3, -0.25]]"
CREEP = 0.1  # m/s
WALL = 7.0  # metres ahead of the origin
SCENE = """
<mujoco>
  <option timestep="0.002" integrator="implicitfast"/>
  <worldbody>
    <geom type="plane" size="40 40 1"/>
    {walls}
    <body pos="{x} {y} 0.1" euler="0 0 {degrees}">
      <freejoint/>
      <geom name="hull" type="box" size="0.3 0.25 0.05" mass="{mass}" group="1"
            contype="2" conaffinity="2"/>
      <geom size="0.02" pos="0.25 0 -0.079" mass="0.01" condim="1" priority="1" group="1"/>
      <geom size="0.02" pos="-0.25 0 -0.079" mass="0.01" condim="1" priority="1" group="1"/>
      <body pos="0 0.2 0">
        <joint name="left" axis="0 1 0"/><geom size="0.1" mass="0.5" group="1"/>
      </body>
      <body pos="0 -0.2 0">
        <joint name="right" axis="0 1 0"/><geom size="0.1" mass="0.5" group="1"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <velocity joint="left" kv="1" forcerange="-{torque} {torque}"/>
    <velocity joint="right" kv="1" forcerange="-{torque} {torque}"/>
  </actuator>
</mujoco>
"""
A_WALL = '<geom type="box" pos="{} {} 0.5" size="0.1 {} 0.5" contype="2" conaffinity="2"/>'


class Robot:
    """It starts `run_up` metres from a wall, and its motors can brake at `braking` m/s²."""

    def __init__(self, run_up, door=0.0, y=0.0, degrees=0, braking=1.5):
        sides = [(WALL + 0.1, side * (door / 2 + 10), 10) for side in (1, -1)]
        walls = "".join(A_WALL.format(*wall) for wall in [*sides, (-3, 0, 20), (25, 0, 20)])
        start, torque = {"x": WALL - run_up, "y": y, "degrees": degrees}, MASS * braking * WHEEL / 2
        scene = SCENE.format(walls=walls, mass=MASS, torque=torque, **start)
        self.model = mujoco.MjModel.from_xml_string(scene)
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)
        self.top_speed = self.hardest_touch = self.pushed_on_at = 0.0

    @property
    def pose(self):
        w, *_, z = self.data.qpos[3:7]
        return *self.data.qpos[:2], 2 * math.atan2(z, w)

    def ranges(self):
        (x, y, yaw), walls_only = self.pose, np.array([1, 0, 0, 0, 0, 0], "u1")
        origin, hit = np.array([x, y, 0.3]), np.zeros(1, "i4")
        angles = yaw + np.radians(np.arange(-180, 180))
        ways = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        return [
            mujoco.mj_ray(self.model, self.data, origin, way, walls_only, 1, -1, hit)
            for way in ways
        ]

    def odometry(self):
        left, right = self.data.qvel[6:] * WHEEL
        message = Odometry()
        message.twist.twist.linear.x = float(left + right) / 2
        message.twist.twist.angular.z = float(right - left) / TRACK
        return message

    def run(self, command, seconds):
        self.data.ctrl = (command[0] + np.array([-1, 1]) * command[5] * TRACK / 2) / WHEEL
        hull = self.model.geom("hull").id
        for _ in range(round(seconds / 0.002)):
            speed = math.hypot(*self.data.qvel[:2])
            mujoco.mj_step(self.model, self.data)
            self.top_speed = max(self.top_speed, speed)
            if hull in self.data.contact.geom:
                self.hardest_touch = max(self.hardest_touch, speed)


def drive(rig, robot, speed, until, steer=lambda *_pose: 0.0, **values):
    """Hold the stick fully forward until a condition holds, and for at most 30 s."""
    scan = rig.scanner()
    limits = {
        "scale_linear.x": speed,
        "joy_timeout": 0,
        "frozen_timeout": 0,
        "footprint": FOOTPRINT,
    }
    rig.start({**FIXED, **limits, **values}).drive([0, 0.01])
    rig.until(lambda: rig.node.count_subscribers(f"{rig.namespace}/scan"))
    scans, command = deque([robot.ranges()] * 2, 2), [0.0] * 6
    for tick in range(600):
        began = time.monotonic()
        rig.odom.publish(robot.odometry())
        if tick % 2 == 0:
            scans.append(robot.ranges())
            scan(scans[0])
        rig.exchange([steer(*robot.pose), 1], [1])
        robot.run(command, 0.05)
        rig.spin(max(began + 0.05 - time.monotonic(), 0.005))
        command = rig.commands[-1]
        if until():
            return robot
    raise AssertionError(f"it ended at {robot.pose}")


def into_the_wall(rig, robot, speed, **values):
    """Drive until the first touch, and push on for two seconds."""
    touching = []

    def done():
        touching.extend([rig.commands[-1][0]] * bool(robot.hardest_touch))
        return len(touching) == 40

    drive(rig, robot, speed, done, **values)
    robot.pushed_on_at = max(touching[10:])
    return robot


@pytest.mark.parametrize("degrees", [0, 40])
@pytest.mark.parametrize("speed", [0.5, 1.2, 2.0])
def test_full_stick_at_a_wall_ends_in_no_more_than_a_creep(rig, speed, degrees):
    robot = into_the_wall(rig, Robot(1 + 2.5 * speed, degrees=degrees), speed)

    assert robot.top_speed > 0.95 * speed
    assert robot.hardest_touch < CREEP
    assert robot.pushed_on_at < CREEP


@pytest.mark.parametrize("speed", [0.5, 1.2, 2.0])
def test_a_doorway_is_passed_with_no_contact(rig, speed):
    robot = Robot(1.5 + 2.5 * speed, door=0.8, y=0.3)

    def steer(_x, y, yaw):
        return np.clip(-math.atan(y / (0.5 + speed)) - yaw, -0.3, 0.3)

    drive(rig, robot, speed, lambda: robot.pose[0] > WALL + 0.6, steer)

    assert robot.top_speed > 0.95 * speed
    assert robot.hardest_touch == 0


def test_with_the_guard_off_the_same_drive_is_a_crash(rig):
    assert into_the_wall(rig, Robot(3), 1.2, guard=False).hardest_touch > 1.1


@pytest.mark.parametrize(("values", "is_gentle"), [({}, False), ({"braking": 0.3}, True)])
def test_a_robot_with_weak_brakes_needs_them_named(rig, values, is_gentle):
    robot = into_the_wall(rig, Robot(7, braking=0.4), 2.0, **values)

    assert robot.top_speed > 1.2
    assert (robot.hardest_touch < CREEP) == is_gentle
