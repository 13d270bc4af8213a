"""A node under test, in a process of its own, and the topics to drive it by."""

import array
import itertools
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import psutil
import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Joy, LaserScan

from beat_core.errors import BeatError
from beat_core.teleop.guard.lidar import Scan
from beat_ros.isolation import SIM_NAMESPACE, isolated
from beat_tools.bench.offline import POLYGON, SETTINGS
from beat_tools.bench.timing import program

_COUNTER = itertools.count()


class Subject:
    """A running node, and the topics to drive it by."""

    def __init__(self, *, ours: bool, lidar: bool) -> None:
        namespace = f"{SIM_NAMESPACE}/bench_{os.getpid()}_{next(_COUNTER)}"
        self._node = rclpy.create_node("bench", namespace=namespace, start_parameter_services=False)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._joy = self._node.create_publisher(Joy, "joy", 10)
        self._odom = self._node.create_publisher(Odometry, "odom", 10)
        self._scan = self._node.create_publisher(LaserScan, "scan", 10)
        self._node.create_subscription(Twist, "cmd_vel", self._on_command, 10)
        self._answered_at = self._start = time.perf_counter()
        self._message = Odometry()
        command = [program("beat_node")] if ours else [sys.executable, "-m", f"{__package__}.relay"]
        command += [*["--lidar"] * (lidar and not ours), "--ros-args", "-r", f"__ns:={namespace}"]
        values = {**SETTINGS.given, **(POLYGON.parameters if lidar else {})}
        command += [word for n, v in values.items() if ours for word in ("-p", f"{n}:={v}")]
        self.process = psutil.Popen(command, stderr=subprocess.DEVNULL)

    def _on_command(self, _twist: Twist) -> None:
        self._answered_at = time.perf_counter()

    def first_command(self) -> float:
        """Return the seconds from its start until it answers."""
        while math.isinf(self._exchange(0.0, 0.0, patience=0.005)):
            if time.perf_counter() - self._start > 30:
                raise BeatError("the node under test did not answer within 30 s")
        seconds = self._answered_at - self._start
        self._drain()
        return seconds

    def _drain(self) -> None:
        """Take late answers out of the way, so that none passes for the next one."""
        last = None
        while last != self._answered_at:
            last = self._answered_at
            self._executor.spin_once(0.1)

    def ask(self, forward: float, steer: float) -> float:
        """Send Joy, and return the seconds until the command is back."""
        seconds = self._exchange(forward, steer, patience=0.2)
        if math.isinf(seconds):
            self._drain()
        return min(seconds, 0.2)

    def _exchange(self, forward: float, steer: float, patience: float) -> float:
        joy = Joy(axes=[steer, forward])
        while self._commands_waiting():  # a scan can bring one about, and it is no answer to this
            pass
        sent = time.perf_counter()
        self._joy.publish(joy)
        while self._answered_at < sent and time.perf_counter() - sent < patience:
            self._executor.spin_once(patience)
        return self._answered_at - sent if self._answered_at > sent else math.inf

    def tell(self, x: float, y: float, yaw: float, v: float, omega: float) -> None:
        """Send odometry."""
        pose, twist = self._message.pose.pose, self._message.twist.twist
        pose.position.x, pose.position.y, twist.linear.x, twist.angular.z = x, y, v, omega
        pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        self._odom.publish(self._message)

    def _commands_waiting(self) -> bool:
        before = self._answered_at
        self._executor.spin_once(0)
        return self._answered_at != before

    def show(self, scan: Scan) -> None:
        """Send a scan."""
        message = LaserScan(**scan._asdict() | {"ranges": array.array("f", scan.ranges.tobytes())})
        message.header.frame_id = "base_link"
        self._scan.publish(message)

    def cpu(self) -> float:
        """Return its CPU seconds so far."""
        return sum(self.process.cpu_times()[:2])

    def megabytes(self) -> float:
        """Return its resident memory."""
        return self.process.memory_info().rss / 2**20

    def close(self) -> None:
        """End it."""
        self.process.terminate()
        self.process.wait()
        self._executor.shutdown()
        self._node.destroy_node()


@contextmanager
def running(*ours: bool, lidar: bool = False) -> Iterator[list[Subject]]:
    """Start `beat_node` for each True and the relay for each False, and end them afterwards."""
    os.environ.update(isolated(os.environ, os.getpid()))
    with ExitStack() as stack:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)  # Ctrl+C is Python's
        stack.callback(rclpy.shutdown)
        yield [stack.enter_context(closing(Subject(ours=each, lidar=lidar))) for each in ours]


def sleep_until(moment: float) -> None:
    """Wait for a moment on `time.perf_counter`."""
    time.sleep(max(moment - time.perf_counter(), 0))
