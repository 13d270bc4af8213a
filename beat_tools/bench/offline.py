"""The `beat` command and the Python interface, on the usual input and on ten times as much."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from beat_core.arrays import Floats
from beat_core.robot.adapter import RobotAdapter
from beat_core.settings.footprint import Footprint
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import Settings
from beat_core.settings.paths import shipped
from beat_core.settings.yaml_files import read_yaml
from beat_core.sim.single import SingleRobot
from beat_core.sim.world import DISC, GLASS, Place
from beat_core.teleop.guard.lidar import Scan
from beat_tools.bench.timing import Row, best_times, peak_megabytes, program, wall_times
from beat_tools.logs.csv_log import write_csv
from beat_tools.logs.source import Source
from beat_tools.replay import Replay, model_for

RATE = 50  # Hz, for both topics
LAP = 120  # seconds that are simulated; longer logs repeat them
SETTINGS = Settings.of(Limits(1.2, 1.9))
POLYGON = Footprint.polygon([(0.35, 0.25), (-0.3, 0.25), (-0.3, -0.25), (0.35, -0.25)])
DECODE = """
import pathlib, sys
from rosbags.highlevel import AnyReader
with AnyReader([pathlib.Path(sys.argv[1])]) as bag:
    for connection, _, raw in bag.messages():
        bag.deserialize(raw, connection.msgtype)
"""


def sample_rows(rng: np.random.Generator, minutes: float) -> list[list[float]]:
    """Return a simulated drive at 50 Hz, in the required columns of a CSV log."""
    seed = int(rng.integers(2**31))
    robot = SingleRobot(SETTINGS.limits, Place.of("ordinary", DISC, GLASS, seed), seed)
    return _resampled(np.array(list(robot.drive(0.4, LAP))), 60 * minutes)


def sample_scans(
    rng: np.random.Generator, seconds: float, beams: int
) -> tuple[list[list[float]], list[Scan]]:
    """Return the rows of a guarded drive over a tight floor, and the latest scan at each."""
    seed, lap, scans = int(rng.integers(2**31)), [], list[Scan]()
    robot = SingleRobot(SETTINGS.limits, Place.of("tight", POLYGON, GLASS, seed), seed)
    for row in robot.drive(
        0.4, seconds, RobotAdapter(model_for(SETTINGS, None), footprint=POLYGON)
    ):
        lap.append(row)
        scans += filter(None, [robot.world.scan(beams)])
    rows = _resampled(np.array(lap), seconds)
    return rows, [scans[n * len(scans) // len(rows)] for n in range(len(rows))]


def _resampled(lap: Floats, seconds: float) -> list[list[float]]:
    t = np.arange(round(seconds * RATE)) / RATE
    columns = [np.interp(t % LAP, lap[:, 0], column) for column in lap.T[1:8]]
    rows: list[list[float]] = np.column_stack([t, *columns]).tolist()
    return rows


def _params(folder: Path) -> list[str]:
    (folder / "robot.yaml").write_text(yaml.safe_dump(dict(SETTINGS.given)))
    return ["--params", str(folder / "robot.yaml")]


def start(_rng: np.random.Generator) -> Iterator[Row]:
    """Time `beat --help`."""
    times = wall_times([[program("beat"), "--help"], [sys.executable, "-c", "import numpy"]], 10)
    yield Row("beat --help", 'python -c "import numpy"', "ms", *(1e3 * t for t in times))


def beams(rng: np.random.Generator) -> Iterator[Row]:
    """Time the guard on ten times the beams, against itself on the usual number."""
    rows, scans = sample_scans(rng, 20, 1080)

    def drive(times: int) -> None:
        adapter = RobotAdapter(model_for(SETTINGS, None), footprint=POLYGON)
        for (t, forward, steer, x, y, yaw, v, omega), scan in zip(rows, scans, strict=True):
            adapter.odom(t, x, y, yaw, v, omega)
            adapter.scan(t, scan.ranges.repeat(times), scan.angle_min, scan.angle_increment / times)
            adapter.joy(t, forward, steer)

    each = (1e6 * t / len(rows) for t in best_times([lambda: drive(10), lambda: drive(1)], 2))
    yield Row("RobotAdapter: a scan of 10,800 beams and a stick", "1,080 beams", "µs", *each)


def replay(rng: np.random.Generator) -> Iterator[Row]:
    """Time replaying bags against only decoding them."""
    from beat_tools.bench.bag_writer import drive_messages, new_bag, write_bag

    for storage, minutes in (("db3", 3), ("db3", 30), ("mcap", 30), ("bag", 30)):
        with tempfile.TemporaryDirectory() as name:
            messages = drive_messages(sample_rows(rng, minutes))
            bag = str(write_bag(new_bag(Path(name), storage), messages))
            ours = [program("beat"), "replay", bag, *_params(Path(name))]
            times = wall_times([ours, [sys.executable, "-c", DECODE, bag]], 3)
        work = f"beat replay, {minutes} min of {storage}"
        yield Row(work, "only decoding with rosbags", "s", *times)


def scaling(rng: np.random.Generator) -> Iterator[Row]:
    """Time each command on ten times the input, against itself on the usual input."""
    with tempfile.TemporaryDirectory() as name:
        yield from _longer_log(rng, Path(name))
        yield _larger_map(Path(name))


def _longer_log(rng: np.random.Generator, folder: Path) -> Iterator[Row]:
    logs = [str(write_csv(folder / f"{h}.csv", sample_rows(rng, 60 * h))) for h in (10, 1)]
    model = model_for(SETTINGS, None)
    replays = [Replay(model, Source(log, SETTINGS)).run for log in logs]
    yield Row("replay in Python, 10 h of CSV", "1 h", "s", *best_times(replays, 1))
    for command, output in (("train", "m.npz"), ("report", "r.html")):
        work = f"beat {command}, 10 h of CSV"
        options = [*_params(folder), "-o", str(folder / output)]
        commands = [[program("beat"), command, log, *options] for log in logs]
        yield Row(work, "1 h", "s", *wall_times(commands, 1))
        yield Row(f"{work}: memory", "1 h", "MB", *map(peak_megabytes, commands))


def _larger_map(folder: Path) -> Row:
    usual = read_yaml(shipped("maps", "default.yaml"))
    lengths = usual.keys() - {"cell"}  # cells keep their size, so that there are more of them
    large = {key: (np.array(usual[key], float) * 10**0.5).tolist() for key in lengths}
    path = folder / "large.yaml"
    path.write_text(yaml.safe_dump(large))
    commands = [[program("beat"), "solve", "--map", name] for name in (str(path), "default")]
    return Row("beat solve, 10 times the cells", "the default map", "s", *wall_times(commands, 1))
