"""A simulated robot on a course of corridors, bends and doorways."""

import math
from collections.abc import Sequence

from beat_core.sim.sites import SITES
from geometry_msgs.msg import Point, Twist
from nav_msgs.msg import Odometry
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float64MultiArray
from visualization_msgs.msg import Marker, MarkerArray

from beat_core.game.settings import SEED
from beat_core.robot.tuning import TICK
from beat_core.settings.declaration import Parameter, table
from beat_core.settings.layers import Section
from beat_core.settings.limits import Limits
from beat_core.sim.single import HALF_WIDTH, SingleRobot
from beat_ros.base import LATCHED, RELIABLE, SENSOR, SimNode, run
from beat_ros.sim import markers

# sim_joystick needs the same values, to see the same course.
WORLD = table(
    Parameter("site", "ordinary", "The kind of course.", choices=tuple(SITES)),
    Parameter("max_speed", 1.2, "The robot's top speed, in m/s.", 0.05, 5),
    Parameter("max_turn_rate", 1.9, "Its top turn rate, in rad/s.", 0.1, 10),
    SEED,
)
PARAMETERS = WORLD | table(
    Parameter("bumper", False, "Publish collisions."),
    Parameter(
        "speedup", 1.0, "Simulated seconds a second. Above 1, follow the clock topic.", 1, 20
    ),
)
TRUTH_TOPIC = "sim_robot/truth"
COMMAND_LASTS = 20  # ticks
DRAW_EVERY = 4


def single_robot(node: SimNode) -> SingleRobot:
    """Return the world that a node's parameters describe."""
    site, speed, turn_rate, seed = (node.values[name] for name in WORLD)
    return SingleRobot(Limits(speed, turn_rate), site, seed)


class SimRobot(SimNode):
    """Steps the world 20 times a simulated second."""

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__("sim_robot", PARAMETERS, sections)
        self._robot = single_robot(self)
        self._command, self._commanded_at, self._ticks = (0.0, 0.0), 0, 0
        self._odom = self.create_publisher(Odometry, "odom", SENSOR)
        self._collision = self.values["bumper"] and self.create_publisher(
            Bool, "collision", RELIABLE
        )
        self._truth = self.create_publisher(Float64MultiArray, TRUTH_TOPIC, RELIABLE)
        self._sim_clock = self.create_publisher(Clock, "clock", RELIABLE)
        self._markers = self.create_publisher(MarkerArray, "markers", LATCHED)
        self.create_subscription(Twist, "cmd_vel", self._on_command, RELIABLE)
        self.every(TICK / self.values["speedup"], self._on_tick)

    def _on_command(self, message: Twist) -> None:
        if math.isfinite(message.linear.x + message.angular.z):
            self._command, self._commanded_at = (message.linear.x, message.angular.z), self._ticks

    def _on_tick(self) -> None:
        self._ticks += 1
        fresh = self._ticks - self._commanded_at <= COMMAND_LASTS
        x, y, yaw, v, omega = self._robot.step(*(self._command if fresh else (0.0, 0.0)))
        now = Time(seconds=self._ticks * TICK).to_msg()
        self._sim_clock.publish(Clock(clock=now))
        message = Odometry(child_frame_id="base_link")
        message.header.frame_id = "odom"
        message.header.stamp = (
            now if self.values["speedup"] > 1 else self.get_clock().now().to_msg()
        )
        pose, twist = message.pose.pose, message.twist.twist
        pose.position.x, pose.position.y, twist.linear.x, twist.angular.z = x, y, v, omega
        pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self._odom.publish(message)
        truth = self._robot.truth()
        self._truth.publish(Float64MultiArray(data=truth))
        if self._collision:
            self._collision.publish(Bool(data=bool(truth[-1])))
        if self._ticks % DRAW_EVERY == 0 and self._markers.get_subscription_count():
            self._draw()

    def _draw(self) -> None:
        size = [2 * HALF_WIDTH] * 2
        shapes = [markers.marker("base_link", "robot", Marker.CYLINDER, (0, 0), size, markers.RED)]
        for side, points in zip(
            ("left", "right"), self._robot.surroundings().tolist(), strict=True
        ):
            wall = markers.marker(
                "base_link", side, Marker.LINE_STRIP, (0, 0), (0.05, 0), markers.GREY
            )
            wall.points = [Point(x=x, y=y) for x, y in points]
            shapes.append(wall)
        self._markers.publish(MarkerArray(markers=shapes))


def main() -> None:
    """Run the node."""
    run("sim_robot", SimRobot)
