"""A simulated robot with a lidar, on a floor of rooms and doorways or on a map."""

import array
import math
from collections.abc import Sequence

import numpy as np
from builtin_interfaces.msg import Time as Stamp
from geometry_msgs.msg import Point, Twist
from nav_msgs.msg import Odometry
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool, Float64MultiArray
from visualization_msgs.msg import Marker, MarkerArray

from beat_core.game.settings import SEED
from beat_core.robot.tuning import TICK
from beat_core.settings.declaration import Parameter, table
from beat_core.settings.layers import Section
from beat_core.settings.limits import Limits
from beat_core.sim.drive import BEAMS
from beat_core.sim.places.sites import SITES
from beat_core.sim.single import SingleRobot
from beat_core.sim.world import DISC, GLASS, Place
from beat_ros.base import LATCHED, RELIABLE, SENSOR, SimNode, run
from beat_ros.sim import markers

# sim_joystick needs the same values, to know what its stick does.
ROBOT = table(
    Parameter("max_speed", 1.2, "The robot's top speed, in m/s.", 0.05, 5),
    Parameter("max_turn_rate", 1.9, "Its top turn rate, in rad/s.", 0.1, 10),
    SEED,
)
PARAMETERS = ROBOT | table(
    Parameter("site", "ordinary", "The kind of floor.", choices=tuple(SITES)),
    Parameter("floor", "", "A map in the map server's format, to drive on in place of a site."),
    Parameter("bumper", False, "Publish collisions."),
    Parameter(
        "speedup", 1.0, "Simulated seconds a second. Above 1, follow the clock topic.", 1, 20
    ),
)
VIEW_TOPIC = "sim_robot/view"
COMMAND_LASTS = 20  # ticks
DRAW_EVERY = 4
DRAWN_WITHIN = 8.0  # metres


class SimRobot(SimNode):
    """Steps the world 20 times a simulated second."""

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__("sim_robot", PARAMETERS, sections)
        values = self.values
        plan = values["site"]
        if values["floor"]:
            from beat_core.sim.places.map_file import read_map

            plan = read_map(values["floor"])
        place = Place.of(plan, DISC, GLASS, values["seed"])
        limits = Limits(values["max_speed"], values["max_turn_rate"])
        self._robot, self._faces = SingleRobot(limits, place, values["seed"]), place.floor.faces()
        self._command, self._commanded_at, self._ticks = (0.0, 0.0), 0, 0
        self._odom = self.create_publisher(Odometry, "odom", SENSOR)
        self._scan = self.create_publisher(LaserScan, "scan", RELIABLE)
        self._collision = values["bumper"] and self.create_publisher(Bool, "collision", RELIABLE)
        self._view = self.create_publisher(Float64MultiArray, VIEW_TOPIC, RELIABLE)
        self._sim_clock = self.create_publisher(Clock, "clock", RELIABLE)
        self._markers = self.create_publisher(MarkerArray, "markers", LATCHED)
        self.create_subscription(Twist, "cmd_vel", self._on_command, RELIABLE)
        self.every(TICK / values["speedup"], self._on_tick)

    def _on_command(self, message: Twist) -> None:
        if math.isfinite(message.linear.x + message.angular.z):
            self._command, self._commanded_at = (message.linear.x, message.angular.z), self._ticks

    def _on_tick(self) -> None:
        self._ticks += 1
        fresh, world = self._ticks - self._commanded_at <= COMMAND_LASTS, self._robot.world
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
        if self._scan.get_subscription_count():
            self._publish_scan(message.header.stamp)
        self._view.publish(Float64MultiArray(data=[float(seen[0]) for seen in world.view()]))
        if self._collision:
            self._collision.publish(Bool(data=bool(world.collided[0])))
        if self._ticks % DRAW_EVERY == 0 and self._markers.get_subscription_count():
            self._draw()

    def _publish_scan(self, stamp: Stamp) -> None:
        if scan := self._robot.world.scan(BEAMS):
            fields = scan._asdict() | {"ranges": array.array("f", scan.ranges.tobytes())}
            message = LaserScan(**fields)
            message.angle_max = scan.angle_min + (BEAMS - 1) * scan.angle_increment
            message.header.frame_id, message.header.stamp = "base_link", stamp
            self._scan.publish(message)

    def _draw(self) -> None:
        world, size = self._robot.world, [2 * DISC.reach] * 2
        shapes = [markers.marker("base_link", "robot", Marker.CYLINDER, (0, 0), size, markers.RED)]
        goal = np.array([world.destination[0]])
        looks = (
            ("walls", markers.GREY, 0.06),
            ("glass", markers.BLUE, 0.06),
            ("goal", markers.GREEN, 0.4),
        )
        for (name, colour, side), places in zip(looks, (*self._faces, goal), strict=True):
            near = (places - world.position[0]) * np.exp(-1j * world.heading[0])
            near = near if name == "goal" else near[np.abs(near) < DRAWN_WITHIN]
            shape = markers.marker("base_link", name, Marker.POINTS, (0, 0), (side, side), colour)
            shape.points = [Point(x=point.real, y=point.imag) for point in near.tolist()]
            shapes.append(shape)
        self._markers.publish(MarkerArray(markers=shapes))


def main() -> None:
    """Run the node."""
    run("sim_robot", SimRobot)
