"""The `beat` command and the Python interface, on the usual input and on ten times as much."""

from __future__ import annotations

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml

from beat_core.arrays import Floats
from beat_core.settings.limits import Limits
from beat_core.settings.paths import shipped
from beat_core.settings.yaml_files import read_yaml
from beat_core.sim.single import SingleRobot
from beat_tools.bench.timing import Row, best_times, peak_megabytes, program, wall_times
from beat_tools.logs.csv_log import write_csv
from beat_tools.logs.source import Source
from beat_tools.replay import Replay, model_for, settings_for

RATE = 50  # Hz, for both topics
LAP = 120  # seconds that are simulated; longer logs repeat them
SETTINGS = settings_for(Limits(1.2, 1.9))
DECODE = """
import pathlib, sys
from rosbags.highlevel import AnyReader
with AnyReader([pathlib.Path(sys.argv[1])]) as bag:
    for connection, _, raw in bag.messages():
        bag.deserialize(raw, connection.msgtype)
"""


def sample_rows(rng: np.random.Generator, minutes: float) -> Floats:
    """Return a simulated drive at 50 Hz."""
    robot = SingleRobot(SETTINGS.limits, "ordinary", int(rng.integers(2**31)))
    lap = np.array(list(robot.drive(0.4, LAP)))
    t = np.arange(round(minutes * 60 * RATE)) / RATE
    return np.column_stack([t, *(np.interp(t % LAP, lap[:, 0], column) for column in lap.T[1:8])])


def _params(folder: Path) -> list[str]:
    (folder / "robot.yaml").write_text(yaml.safe_dump(dict(SETTINGS.given)))
    return ["--params", str(folder / "robot.yaml")]


def start(_rng: np.random.Generator) -> Iterator[Row]:
    """Time `beat --help`."""
    times = wall_times([[program("beat"), "--help"], [sys.executable, "-c", "import numpy"]], 10)
    yield Row("beat --help", 'python -c "import numpy"', "ms", *(1e3 * t for t in times))


def replay(rng: np.random.Generator) -> Iterator[Row]:
    """Time replaying bags against only decoding them."""
    from beat_tools.bench.bag_writer import drive_messages, new_bag, write_bag

    for storage, minutes in (("db3", 3), ("db3", 30), ("mcap", 30), ("bag", 30)):
        with tempfile.TemporaryDirectory() as name:
            messages = drive_messages(sample_rows(rng, minutes).tolist())
            bag = str(write_bag(new_bag(Path(name), storage), messages))
            ours = [program("beat"), "replay", bag, *_params(Path(name))]
            times = wall_times([ours, [sys.executable, "-c", DECODE, bag]], 3)
        work = f"beat replay, {minutes} min of {storage}"
        yield Row(work, "only decoding with rosbags", "s", *times)


def scaling(rng: np.random.Generator) -> Iterator[Row]:
    """Time each command on ten times the input, against itself on the usual input."""
    beat = program("beat")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        logs = [
            str(write_csv(folder / f"{h}.csv", sample_rows(rng, 60 * h).tolist())) for h in (10, 1)
        ]
        model, params = model_for(SETTINGS, None), _params(folder)
        times = best_times(
            [lambda log=log: Replay(model, Source(log, SETTINGS)).run() for log in logs], 1
        )
        yield Row("replay in Python, 10 h of CSV", "1 h", "s", *times)
        for command, output in (("train", "m.npz"), ("report", "r.html")):
            commands = [[beat, command, log, *params, "-o", str(folder / output)] for log in logs]
            yield Row(f"beat {command}, 10 h of CSV", "1 h", "s", *wall_times(commands, 1))
            yield Row(
                f"beat {command}, 10 h of CSV: memory", "1 h", "MB", *map(peak_megabytes, commands)
            )
        usual = read_yaml(shipped("maps", "default.yaml"))
        large = {
            key: (np.array(usual[key], float) * 10**0.5).tolist() for key in usual.keys() - {"cell"}
        }
        (folder / "large.yaml").write_text(yaml.safe_dump(large))
        commands = [[beat, "solve", "--map", m] for m in (str(folder / "large.yaml"), "default")]
        yield Row(
            "beat solve, 10 times the cells", "the default map", "s", *wall_times(commands, 1)
        )
