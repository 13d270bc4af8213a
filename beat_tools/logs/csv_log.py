"""Reads a drive from CSV, as programs, spreadsheets and people save it."""

from __future__ import annotations

import csv
import math
import operator
import reprlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from beat_core.errors import BeatError, suggestion
from beat_core.estimates import Progress
from beat_tools.logs.source import Sink, Source, Span

REQUIRED = ("t", "forward", "steer", "x", "y", "yaw", "v", "omega")
OPTIONAL = {"scale": 1.0, "collision": math.nan, "strafe": 0.0, "lateral": 0.0}
HEADER_WITHIN = 50  # lines
MAX_LINE = 1 << 16
STICK_SLACK = 1.25
OUT_OF_ORDER = 0.5  # seconds by which a row may be earlier than the last
SPARSE = 2.0  # seconds between rows
WORDS = {"": math.nan, "n/a": math.nan, "na": math.nan, "true": 1.0, "false": 0.0}


def read_csv(source: Source, sink: Sink) -> Span:
    """Feed the sink. An empty or NaN cell leaves out that row's stick, or its odometry."""
    path, warnings = Path(source.path), list[str]()
    first = last = math.nan
    rows = gaps = holes = moves = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for line, row in _rows(_lines(file, path, source.progress), path, warnings):
            t, forward, steer, x, y, yaw, v, omega, scale, collision, strafe, lateral = row
            has_stick = math.isfinite(t + forward + steer + strafe + scale)
            has_odometry = math.isfinite(t + x + y + yaw + v + omega + lateral)
            holes += not (has_stick and has_odometry)
            if not math.isfinite(t):
                continue
            if not last <= t <= last + SPARSE:
                gaps += t > last
                _check_time(f"{path}, line {line}", t, last, sparse=gaps > 20 + rows / 2)
                first, t = (first, max(t, last)) if rows else (t, t)
            last, rows = t, rows + 1
            if has_odometry:
                moves += 1
                sink.odom(t, x, y, yaw, v, omega, lateral)
            if has_stick:
                if max(abs(forward), abs(steer), abs(strafe)) > 1 or not 0 < scale <= 1:
                    forward, steer, strafe = _clamped(f"{path}, line {line}", row)
                sink.joy(t, forward, steer, strafe, scale, in_control=True)
            if not math.isnan(collision):
                sink.collision(t, touching=collision != 0)
    if not moves:
        raise BeatError(
            f"{path} has no row with {'all of x, y, yaw, v, omega' if rows else 'data'}"
        )
    if holes:
        warnings.append(f"{path}: {holes} rows have an empty or non-finite cell, and count in part")
    return Span(first, last, warnings)


def _check_time(place: str, t: float, last: float, *, sparse: bool) -> None:
    if t < last - OUT_OF_ORDER:
        raise BeatError(
            f"{place}: t goes back from {last:g} to {t:g}; give each drive its own file"
        )
    if sparse:
        raise BeatError(
            f"{place}: rows are {t - last:g} apart; t must be in seconds, at 2 Hz or more"
        )


def _clamped(place: str, row: list[float]) -> tuple[float, float, float]:
    values = dict(zip((*REQUIRED, *OPTIONAL), row, strict=True))
    if not 0 < values["scale"] <= 1:
        raise BeatError(f"{place}: scale must be above 0 and at most 1, not {values['scale']:g}")
    for name in ("forward", "steer", "strafe"):
        if abs(values[name]) > STICK_SLACK:
            raise BeatError(f"{place}: {name} must be the stick in -1..1, not {values[name]:g}")
        values[name] = min(max(values[name], -1.0), 1.0)
    return values["forward"], values["steer"], values["strafe"]


def _lines(file: IO[str], path: Path, progress: Progress) -> Iterator[str]:
    read, size = 0, max(path.stat().st_size, 1)
    for count, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), 1):
        read += len(line)
        if count % 20_000 == 0:
            progress(read / size)
        yield line


def _rows(
    lines: Iterator[str], path: Path, warnings: list[str]
) -> Iterator[tuple[int, list[float]]]:
    """Yield each row's line number, and its numbers in the order of REQUIRED and OPTIONAL."""
    above, delimiter, header = _header(lines, path)
    present = [name for name in (*REQUIRED, *OPTIONAL) if name in header]
    pick = operator.itemgetter(*map(header.index, present))
    absent = [(i, OPTIONAL[n]) for i, n in enumerate(OPTIONAL, len(REQUIRED)) if n not in header]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    misshapen = ""  # an error, unless it is the last row
    try:
        for cells in reader:
            if not "".join(cells).strip():
                continue
            if misshapen:
                raise BeatError(misshapen)
            line = above + reader.line_num
            if len(cells) < len(header) or "".join(cells[len(header) :]).strip():
                misshapen = (
                    f"{path}, line {line}: {len(cells)} cells under {len(header)} column names"
                )
                continue
            try:
                row = list(map(float, pick(cells)))
            except ValueError:
                row = _as_typed(pick(cells), present, f"{path}, line {line}")
            for index, default in absent:
                row.insert(index, default)
            yield line, row
    except csv.Error as error:
        raise BeatError(f"{path}, line {above + reader.line_num}: {error}") from None
    if misshapen:
        warnings.append(f"{misshapen}: the log is truncated, and is read up to there")


def _as_typed(cells: Sequence[str], names: Sequence[str], place: str) -> list[float]:
    """Read decimal commas, typographic minus signs, empty cells and truth values."""
    row: list[float] = []
    try:
        for cell in cells:
            text = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").strip().lower()
            row.append(WORDS[text] if text in WORDS else float(text))
    except ValueError:
        name, cell = names[len(row)], reprlib.repr(cells[len(row)])
        raise BeatError(f"{place}: {name} is {cell}, which is not a number") from None
    return row


def _header(lines: Iterator[str], path: Path) -> tuple[int, str, list[str]]:
    """Find the line that names the columns; return its number, its separator and its names."""
    nearest: list[str] = []
    for number, line in zip(range(1, HEADER_WITHIN + 1), lines, strict=False):
        if "\0" in line:
            raise BeatError(f"{path} is not a bag, or CSV text in UTF-8")
        for delimiter in ",;\t| ":
            cells = next(
                csv.reader([line.strip("\r\n")], delimiter=delimiter, skipinitialspace=True)
            )
            names = [cell.strip(" #\t\N{NO-BREAK SPACE}").lower() for cell in cells]
            while names and not names[-1]:
                names.pop()
            if set(REQUIRED) <= set(names):
                twice = [name for name in (*REQUIRED, *OPTIONAL) if names.count(name) > 1]
                if twice:
                    raise BeatError(f"{path}, line {number}: two columns are named '{twice[0]}'")
                return number, delimiter, names
            nearest = max(nearest, names, key=lambda found: len(set(found) & set(REQUIRED)))
    missing = [name for name in REQUIRED if name not in nearest]
    if len(missing) > len(REQUIRED) / 2:
        raise BeatError(f"{path} has no header line with the columns {','.join(REQUIRED)}")
    unused = [name for name in nearest if name not in (*REQUIRED, *OPTIONAL)]
    hint = suggestion(missing[0], unused).replace("did you mean", "is it")
    raise BeatError(f"{path} lacks the column {', '.join(missing)}{hint}")
