"""One function for each subcommand. It takes the parsed arguments, does the work and prints.

`cli` names the function that each subcommand runs, and each module here names its subcommands. This
file holds the ways of printing that they share.
"""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from beat_core.errors import BeatError


def show(arguments: Namespace, result: Mapping[str, object], lines: Iterable[str]) -> None:
    """Print the result as JSON or as text."""
    print(json.dumps(result, allow_nan=False) if arguments.json else "\n".join(lines))


def warn(*warnings: str) -> None:
    """Tell the user, without disturbing standard output."""
    for warning in warnings:
        print(f"beat: {warning}", file=sys.stderr)


def columns(rows: Sequence[Sequence[object]]) -> list[str]:
    """Lay a table out as text."""
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, map(str, row), widths)).rstrip() for row in rows]


def cells(figures: dict[str, Any], layouts: dict[str, tuple[str, str]]) -> list[str]:
    """Lay out the figures with these keys, each with its standard error if it has one."""
    found = []
    for key, layout in layouts.values():
        value, error = figures[key], figures.get(f"{key}_se")
        margin = "" if error is None else f" ± {error:{layout}}"
        found.append("-" if value is None else f"{value:{layout}}{margin}")
    return found


def output_file(name: str, inputs: Iterable[str | Path | None]) -> Path:
    """Check before the work that the result has somewhere to go, and will destroy no input."""
    path = Path(name)
    if path.is_dir():
        raise BeatError(f"{path} is a folder; give a file's name")
    if path.exists() and any(i and Path(i).exists() and path.samefile(i) for i in inputs):
        raise BeatError(f"{path} is also an input; give the output another name")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
