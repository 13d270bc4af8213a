"""`beat_node` against a bare relay, over real DDS on this machine, with the same messages."""

import itertools
import math
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import numpy as np
import psutil
import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.serialization import deserialize_message, serialize_message
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Joy

from beat_core.errors import BeatError
from beat_core.robot.adapter import RobotAdapter
from beat_ros.isolation import SIM_NAMESPACE, isolated
from beat_tools.bench.offline import RATE, SETTINGS, sample_rows
from beat_tools.bench.timing import Row, best_times, program
from beat_tools.replay import model_for

PEER = "a bare rclpy relay"
SECONDS = 40
SOAK_SECONDS, SOAK_JOY_RATE, SOAK_ODOM_RATE = 600, 500, 200
_COUNTER = itertools.count()


class _Subject:
    """A running node, and the topics to drive it by."""

    def __init__(self, *, ours: bool) -> None:
        namespace = f"{SIM_NAMESPACE}/bench_{os.getpid()}_{next(_COUNTER)}"
        self._node = rclpy.create_node("bench", namespace=namespace, start_parameter_services=False)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._joy = self._node.create_publisher(Joy, "joy", 10)
        self._odom = self._node.create_publisher(Odometry, "odom", 10)
        self._node.create_subscription(Twist, "cmd_vel", self._on_command, 10)
        self._answered_at = self._start = time.perf_counter()
        self._message = Odometry()
        command = [program("beat_node")] if ours else [sys.executable, "-m", f"{__package__}.relay"]
        command += ["--ros-args", "-r", f"__ns:={namespace}"]
        command += [word for n, v in SETTINGS.given.items() if ours for word in ("-p", f"{n}:={v}")]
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
def _subjects(*ours: bool) -> Iterator[list[_Subject]]:
    """Start `beat_node` for each True and the relay for each False, and end them afterwards."""
    os.environ.update(isolated(os.environ, os.getpid()))
    with ExitStack() as stack:
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)  # Ctrl+C is Python's
        stack.callback(rclpy.shutdown)
        yield [stack.enter_context(closing(_Subject(ours=each))) for each in ours]


def _sleep_until(moment: float) -> None:
    time.sleep(max(moment - time.perf_counter(), 0))


def node(rng: np.random.Generator) -> Iterator[Row]:
    """Time the start; then drive both nodes at once, taking turns, with both topics at 50 Hz."""
    starts = []
    for ours in (True, False) * 15:
        with _subjects(ours) as (subject,):
            starts.append(subject.first_command())
    means = np.reshape(starts, (-1, 2)).mean(axis=0)
    yield Row("node: start to first command", PEER, "ms", *(1e3 * means))

    rows, latencies = sample_rows(rng, SECONDS / 60), list[float]()
    with _subjects(True, False) as subjects:
        for subject in subjects:
            subject.first_command()
        for subject in subjects:
            subject.ask(0.0, 0.0)  # ours has timed out meanwhile, and needs a centred stick
        cpu, start = [subject.cpu() for subject in subjects], time.perf_counter()
        for t, forward, steer, *odometry in rows:
            for turn, subject in enumerate(subjects):
                _sleep_until(start + t + turn / 2 / RATE)
                latencies.append(subject.ask(forward, steer))
                _sleep_until(start + t + (turn + 0.5) / 2 / RATE)
                subject.tell(*odometry)
        used = [100 * (s.cpu() - before) / SECONDS for s, before in zip(subjects, cpu, strict=True)]
        memory = [subject.megabytes() for subject in subjects]
    for label, share in (("median", 50), ("99th percentile", 99)):
        times = np.percentile(np.reshape(latencies, (-1, 2)), share, axis=0)
        yield Row(f"node: Joy to cmd_vel, {label}", PEER, "ms", *(1e3 * times))
    yield Row("node: CPU", PEER, "%", *used)
    yield Row("node: memory", PEER, "MB", *memory)


def adapter(rng: np.random.Generator) -> Iterator[Row]:
    """Time the adapter, all its work included, against deserialising one message."""
    rows, model = sample_rows(rng, 10), model_for(SETTINGS, None)
    raw = serialize_message(Odometry())

    def ours() -> None:
        robot = RobotAdapter(model)
        for t, forward, steer, x, y, yaw, v, omega in rows:
            robot.joy(t, forward, steer)
            robot.odom(t, x, y, yaw, v, omega)

    def theirs() -> None:
        for _ in rows:
            deserialize_message(raw, Odometry)

    mine, peer = (1e6 * t / len(rows) for t in best_times([ours, theirs], 3))
    yield Row("RobotAdapter, per message", "deserialising an Odometry", "µs", mine / 2, peer)


def soak(rng: np.random.Generator) -> Iterator[Row]:
    """Drive for ten minutes at high rates, and compare the last minute with the second."""
    rows = sample_rows(rng, SOAK_SECONDS / 60)
    latencies, memory = np.zeros(SOAK_SECONDS * SOAK_JOY_RATE), []
    with _subjects(True) as (subject,):
        subject.first_command()
        start = time.perf_counter()
        for n in range(len(latencies)):
            _, forward, steer, *odometry = rows[n * RATE // SOAK_JOY_RATE]
            _sleep_until(start + n / SOAK_JOY_RATE)
            latencies[n] = subject.ask(forward, steer)
            if n * SOAK_ODOM_RATE % SOAK_JOY_RATE < SOAK_ODOM_RATE:
                subject.tell(*odometry)
            if (n + 1) % (60 * SOAK_JOY_RATE) == 0:
                memory.append(subject.megabytes())
    minutes = 1e3 * latencies.reshape(len(memory), -1)[[-1, 1]]
    yield Row("soak: memory in minute 10", "minute 2", "MB", memory[-1], memory[1])
    for label, share in (("median latency", 50), ("99th percentile", 99)):
        times = np.percentile(minutes, share, axis=1)
        yield Row(f"soak: {label} in minute 10", "minute 2", "ms", *times)
