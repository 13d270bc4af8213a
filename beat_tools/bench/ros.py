"""`beat_node` against a bare relay, over real DDS on this machine, with the same messages."""

import time
from collections.abc import Iterator

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message

from beat_core.robot.adapter import RobotAdapter
from beat_core.teleop.guard.lidar import Scan
from beat_tools.bench.offline import RATE, SETTINGS, sample_rows, sample_scans
from beat_tools.bench.subject import running, sleep_until
from beat_tools.bench.timing import Row, best_times
from beat_tools.replay import model_for

PEER = "a bare rclpy relay"
SECONDS, SCAN_RATE = 40, 40
SOAK_SECONDS, SOAK_JOY_RATE, SOAK_ODOM_RATE = 600, 500, 200


def node(rng: np.random.Generator) -> Iterator[Row]:
    """Time the start; then drive both nodes at once, taking turns, with both topics at 50 Hz."""
    starts = []
    for ours in (True, False) * 15:
        with running(ours) as (subject,):
            starts.append(subject.first_command())
    middle = np.median(np.reshape(starts, (-1, 2)), axis=0)  # discovery sometimes takes seconds
    yield Row("node: start to first command", PEER, "ms", *(1e3 * middle))

    yield from _side_by_side("node", sample_rows(rng, SECONDS / 60), [])


def lidar(rng: np.random.Generator) -> Iterator[Row]:
    """Drive both nodes through a tight floor as well, with 1,080 beams at 40 Hz and a polygon."""
    yield from _side_by_side("node with lidar", *sample_scans(rng, SECONDS, 1080))


def _side_by_side(name: str, rows: list[list[float]], scans: list[Scan]) -> Iterator[Row]:
    latencies = []
    with running(True, False, lidar=bool(scans)) as subjects:
        for subject in subjects:
            subject.first_command()
        for subject in subjects:
            subject.ask(0.0, 0.0)  # ours has timed out meanwhile, and needs a centred stick
        cpu, start = [subject.cpu() for subject in subjects], time.perf_counter()
        for n, (t, forward, steer, *odometry) in enumerate(rows):
            for turn, subject in enumerate(subjects):
                sleep_until(start + t + turn / 2 / RATE)
                latencies.append(subject.ask(forward, steer))
                sleep_until(start + t + (turn + 0.4) / 2 / RATE)
                subject.tell(*odometry)
                if scans and n * SCAN_RATE % RATE < SCAN_RATE:
                    subject.show(scans[n])
        used = [100 * (s.cpu() - before) / SECONDS for s, before in zip(subjects, cpu, strict=True)]
        memory = [subject.megabytes() for subject in subjects]
    for label, share in (("median", 50), ("99th percentile", 99)):
        times = np.percentile(np.reshape(latencies, (-1, 2)), share, axis=0)
        yield Row(f"{name}: Joy to cmd_vel, {label}", PEER, "ms", *(1e3 * times))
    yield Row(f"{name}: CPU", PEER, "%", *used)
    yield Row(f"{name}: memory", PEER, "MB", *memory)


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
    with running(True) as (subject,):
        subject.first_command()
        start = time.perf_counter()
        for n in range(len(latencies)):
            _, forward, steer, *odometry = rows[n * RATE // SOAK_JOY_RATE]
            sleep_until(start + n / SOAK_JOY_RATE)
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
