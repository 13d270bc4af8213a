"""Starts real nodes, each in a namespace of its own, and talks to them as a robot would."""

import math
import subprocess
import time
import uuid
from contextlib import ExitStack

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Joy, LaserScan

from beat_core.teleop.tuning import BACKLOG_FOR, STOP_REPEATS
from beat_ros.launch.processes import Process
from beat_ros.node.outputs import six_of

MAPPING = {
    "axis_linear.x": 1,
    "axis_angular.yaw": 0,
    "scale_linear.x": 1.2,
    "scale_angular.yaw": 1.9,
    "enable_button": 0,
}
FIXED = {**MAPPING, "mode": "fixed"}
PLAYED = {"use_sim_time": True, "joy_timeout": 0, "frozen_timeout": 0}  # so no stall stops a play
ZERO = [0.0] * 6


class Rig:
    def __init__(self, folder):
        self.namespace = f"/test_{uuid.uuid4().hex[:10]}"
        self.node = rclpy.create_node("rig", namespace=self.namespace)
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.node)
        self.processes, self.twists, self.statuses = [], [], []
        self._log = folder / f"{self.namespace[1:]}.log"
        self._log.touch()
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_status, 1000)
        self.joy = self.odom = self.clock = None

    def _on_status(self, message):
        for status in message.status:
            if status.name.startswith(f"{self.namespace}/"):
                self.statuses.append(
                    {"message": status.message, **{p.key: p.value for p in status.values}}
                )

    def spawn(self, command, **options):
        with self._log.open("a") as log:
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, **options))
        return self.processes[-1]

    def beat_node(self, values, files=(), **options):
        process = Process(
            "beat_node", self.namespace, values, tuple(map(str, files)), {"/clock": "clock"}
        )
        return self.spawn(process.command(), **options)

    def start(self, values=FIXED, files=(), kind=Twist, **options):
        self.process = self.beat_node(values, files, **options)
        return self.connect(kind)

    def connect(self, kind=Twist, topic="cmd_vel"):
        self.joy = self.joy or self.node.create_publisher(Joy, "joy", 100)
        self.odom = self.odom or self.node.create_publisher(
            Odometry, "odom", qos_profile_sensor_data
        )
        self.clock = self.clock or self.node.create_publisher(Clock, "clock", 100)
        if kind:
            self.node.create_subscription(kind, topic, self.twists.append, 1000)
        self.until(
            lambda: (
                self.joy.get_subscription_count()
                and (not kind or self.node.count_publishers(topic))
            )
        )
        self.fresh_status()  # by then the node has discovered the rig too
        return self

    def listen(self, kind, topic, qos=100):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    @property
    def log(self):
        return self._log.read_text()

    @property
    def commands(self):
        return [six_of(getattr(twist, "twist", twist)) for twist in self.twists]

    def until(self, condition, each=None, timeout=60):
        deadline = time.monotonic() + timeout
        while not condition():
            assert time.monotonic() < deadline, self.log
            if each:
                each()
            self.spin(0.03)

    def spin(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.executor.spin_once(left)

    def fresh_status(self, each=None):
        self.spin(0.02)
        count = len(self.statuses)
        self.until(lambda: len(self.statuses) > count, each)
        return self.statuses[-1]

    def send(self, axes, buttons=(1,)):
        self.joy.publish(
            Joy(axes=[float(value) for value in axes], buttons=[int(b) for b in buttons])
        )

    def hold(self, axes, buttons=(1,), seconds=0.3, gaps=(0.04,)):
        """Send Joy for a while, and return the commands that came meanwhile."""
        self.spin(0.02)
        before = len(self.twists)
        for gap in gaps * math.ceil(seconds / sum(gaps)):
            self.send(axes, buttons)
            self.spin(gap)
        return self.commands[before:]

    def drive(self, axes, buttons=(1,)):
        """Centre the stick until the node is armed, push it, and return the command."""
        centre, start = [0] * len(axes), len(self.twists)
        answered = [ZERO] * (STOP_REPEATS + 2)  # more zeros than a stop sends
        self.until(
            lambda: self.commands[start:][-len(answered) :] == answered,
            lambda: self.send(centre, buttons),
            20,
        )
        self.hold(centre, buttons, BACKLOG_FOR)  # or pushes that bunch up would pass for a backlog
        before = len(self.twists)
        self.until(
            lambda: any(map(any, self.commands[before:])), lambda: self.send(axes, buttons), 10
        )
        return next(command for command in self.commands[before:] if any(command))

    def scanner(self, topic="scan"):
        """Return a function that publishes ranges which go all the way round."""
        publisher = self.node.create_publisher(LaserScan, topic, qos_profile_sensor_data)

        def publish(ranges, frame="base_link", stamp=0):
            message = LaserScan(angle_min=-math.pi, angle_increment=math.tau / len(ranges))
            message.header.frame_id, message.range_min, message.range_max = frame, 0.05, 30.0
            message.header.stamp.sec = stamp
            message.ranges = [float(value) for value in ranges]
            publisher.publish(message)

        return publish

    def tell_time(self, seconds):
        self.clock.publish(Clock(clock=Time(seconds=seconds).to_msg()))

    def play(self, rows, pause=0.002, buttons=(1,)):
        """Publish a log's rows to a node with `PLAYED`, each after the last has been answered."""
        self.until(self.clock.get_subscription_count)
        for t, forward, steer, x, y, yaw, v, omega in rows[:, :8].tolist():
            self.tell_time(10 + t)
            message = Odometry()
            pose, twist = message.pose.pose, message.twist.twist
            pose.position.x, pose.position.y, twist.linear.x, twist.angular.z = x, y, v, omega
            pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
            self.odom.publish(message)
            self.exchange([steer, forward], buttons)
            time.sleep(pause)

    def exchange(self, axes, buttons):
        """Send Joy and wait for its answer. One that precedes discovery is lost, so Joy repeats."""
        before = len(self.twists)
        for _ in range(12):
            self.send(axes, buttons)
            again = time.monotonic() + 5
            while time.monotonic() < again:
                self.executor.spin_once(0.1)
                if len(self.twists) > before:
                    return
        raise AssertionError(self.log)

    def call(self, kind, name, each=None, **fields):
        client = self.node.create_client(kind, f"beat_node/{name}")
        self.until(client.service_is_ready, each)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done, each)
        self.node.destroy_client(client)
        return future.result()

    def set(self, name, value, each=None):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, "set_parameters", each, parameters=parameters).results[0]

    def stop(self, number=2):
        self.process.send_signal(number)
        self.until(lambda: self.process.poll() is not None)
        self.spin(0.1)
        return self.process.returncode

    def close(self):
        """End every process, even if one of them hangs."""
        with ExitStack() as stack:
            stack.callback(self.node.destroy_node)
            stack.callback(self.executor.shutdown)
            for process in self.processes:
                stack.callback(process.kill)
                process.send_signal(2)
            for process in self.processes:
                process.wait(15)
