"""`beat bench`."""

from argparse import Namespace
from collections.abc import Iterator
from pkgutil import resolve_name

import numpy as np

from beat_core.errors import BeatError
from beat_tools.bench.timing import Row
from beat_tools.commands import columns, show, warn
from beat_tools.jobs import progress_bar

# The function in `beat_tools.bench` that measures each part. Each needs its own libraries.
PARTS = {
    "start": "offline:start",
    "solver": "solving:general",
    "game": "solving:game",
    "replay": "offline:replay",
    "scaling": "offline:scaling",
    "beams": "offline:beams",
    "adapter": "ros:adapter",
    "node": "ros:node",
    "lidar": "ros:lidar",
    "soak": "ros:soak",
}


def bench(arguments: Namespace) -> None:
    """Print our cost, the peer's and the ratio. If it is interrupted, print what is done."""
    parts = arguments.parts or [part for part in PARTS if part != "soak"]
    for part in parts:
        if part not in PARTS:
            raise BeatError(f"there is no benchmark {part!r}; choose from {', '.join(PARTS)}")
    rows: list[Row] = []
    try:
        rows.extend(_measured(parts, arguments))
    finally:
        if rows:
            table = [["work", "ours", "peer", "ratio", "against"], *(row.cells() for row in rows)]
            result = {"rows": [{**row._asdict(), "ratio": row.ratio} for row in rows]}
            show(arguments, result, columns(table))


def _measured(parts: list[str], arguments: Namespace) -> Iterator[Row]:
    with progress_bar("benchmarks") as progress:
        for done, part in enumerate(parts):
            try:
                measure = resolve_name(f"beat_tools.bench.{PARTS[part]}")
            except ModuleNotFoundError as error:
                if error.name != "rclpy" or arguments.parts:
                    raise
                warn(f"skipping {part}, which needs ROS 2")
                continue
            for row in measure(np.random.default_rng(arguments.seed)):
                yield row
                progress((done + 0.5) / len(parts))
