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
from sensor_msgs.msg import Joy

from beat_ros.outputs import six_of
from beat_ros.plans import Process

MAPPING = {
    "axis_linear.x": 1,
    "axis_angular.yaw": 0,
    "scale_linear.x": 1.2,
    "scale_angular.yaw": 1.9,
    "enable_button": 0,
}
FIXED = {**MAPPING, "mode": "fixed"}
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
        self.joy = self.odom = None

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
        """Centre the stick, push it, and return the command."""
        centre = [0] * len(axes)
        self.hold(centre, buttons, 0.2)
        self.until(  # or a late command from an earlier push would pass for this one
            lambda: not (self.twists and any(self.commands[-1])), lambda: self.send(centre, buttons)
        )
        before = len(self.twists)
        self.until(
            lambda: any(map(any, self.commands[before:])), lambda: self.send(axes, buttons), 10
        )
        return next(command for command in self.commands[before:] if any(command))

    def play(self, rows, pause=0.002, buttons=(1,)):
        """Publish a log's rows on simulated time, each after the last has been answered."""
        clock = self.node.create_publisher(Clock, "clock", 100)
        self.until(clock.get_subscription_count)
        self.spin(0.2)
        for t, forward, steer, x, y, yaw, v, omega in rows[:, :8].tolist():
            clock.publish(Clock(clock=Time(seconds=10 + t).to_msg()))
            message = Odometry()
            pose, twist = message.pose.pose, message.twist.twist
            pose.position.x, pose.position.y, twist.linear.x, twist.angular.z = x, y, v, omega
            pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
            self.odom.publish(message)
            before, deadline = len(self.twists), time.monotonic() + 0.1
            self.send([steer, forward], buttons)
            while len(self.twists) == before and time.monotonic() < deadline:
                self.executor.spin_once(0.1)
            time.sleep(pause)
        self.node.destroy_publisher(clock)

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
