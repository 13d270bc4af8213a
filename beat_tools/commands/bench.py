"""`beat bench`."""

from __future__ import annotations

from argparse import Namespace
from importlib import import_module

import numpy as np

from beat_core.errors import BeatError
from beat_tools.commands import columns, show, warn
from beat_tools.jobs import progress_bar

PARTS = {
    "start": "offline.start",
    "solver": "solving.general",
    "game": "solving.game",
    "replay": "offline.replay",
    "scaling": "offline.scaling",
    "adapter": "ros.adapter",
    "node": "ros.node",
    "soak": "ros.soak",
}


def bench(arguments: Namespace) -> None:
    """Print our cost, the peer's and the ratio."""
    parts, rows = arguments.parts or [part for part in PARTS if part != "soak"], []
    for part in parts:
        if part not in PARTS:
            raise BeatError(f"there is no benchmark {part!r}; choose from {', '.join(PARTS)}")
    with progress_bar("benchmarks") as progress:
        for done, part in enumerate(parts):
            module, function = PARTS[part].split(".")
            try:
                measure = getattr(import_module(f"beat_tools.bench.{module}"), function)
            except ModuleNotFoundError as error:
                if error.name != "rclpy" or arguments.parts:
                    raise
                warn(f"skipping {part}, which needs ROS 2")
                continue
            for row in measure(np.random.default_rng(arguments.seed)):
                rows.append(row)
                progress((done + 0.5) / len(parts))
    table = [
        [
            row.work,
            f"{row.ours:.3g} {row.unit}",
            f"{row.theirs:.3g} {row.unit}",
            f"{row.ratio:.2f}",
            row.peer,
        ]
        for row in rows
    ]
    result = {"rows": [{**row._asdict(), "ratio": row.ratio} for row in rows]}
    show(arguments, result, columns([["work", "ours", "peer", "ratio", "against"], *table]))
