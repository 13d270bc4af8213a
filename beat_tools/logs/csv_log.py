"""Reads a drive from CSV, as programs, spreadsheets and people save it, and writes one."""

import csv
import math
import operator
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from beat_core.errors import BeatError, suggestion
from beat_tools.jobs import Progress
from beat_tools.logs.source import Sink, Source, Span
from beat_tools.logs.timeline import Timeline

REQUIRED = ("t", "forward", "steer", "x", "y", "yaw", "v", "omega")
OPTIONAL = {"scale": 1.0, "collision": math.nan, "strafe": 0.0, "lateral": 0.0}
COLUMNS = (*REQUIRED, *OPTIONAL)
ODOMETRY = (*REQUIRED[3:], "lateral")
HEADER_WITHIN = 50  # lines
MAX_LINE = 1 << 16
STICK_SLACK = 1.25
LARGEST = 1e12  # of any odometry value
SPARSE = 2.0  # seconds between rows
WORDS = {"": math.nan, "n/a": math.nan, "na": math.nan, "true": 1.0, "false": 0.0}


def read_csv(source: Source, sink: Sink) -> Span:
    """Feed the sink. An empty or NaN cell leaves out that row's stick, or that odometry value."""
    path, warnings = Path(source.path), list[str]()
    timeline = Timeline(path, lambda t: sink.joy(t, 0.0, 0.0, 0.0, in_force, in_control=False))
    last, in_force = math.nan, 1.0
    rows = gaps = moves = holes = first_hole = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        for line, row in _rows(_lines(file, path, source.progress), path, warnings):
            stamp, forward, steer, x, y, yaw, v, omega, scale, collision, strafe, lateral = row
            has_stick = math.isfinite(stamp + forward + steer + strafe + scale)
            has_odometry = math.hypot(x, y, yaw, v, omega, lateral) < LARGEST
            if not (has_stick and has_odometry):
                x, y, yaw, v, omega, lateral = _usable(f"{path}, line {line}", row)
                has_odometry = not all(map(math.isnan, (x, y, yaw, v, omega)))
                holes, first_hole = holes + 1, first_hole or line
            if not math.isfinite(stamp):
                continue
            gaps += stamp > last + SPARSE
            if gaps > 20 + rows / 2:
                raise BeatError(
                    f"{path}, line {line}: rows are {stamp - last:g} apart; t must be in "
                    "seconds, at 2 Hz or more"
                )
            t, last, rows = timeline.place(stamp), stamp, rows + 1
            if has_odometry:
                moves += 1
                sink.odom(t, x, y, yaw, v, omega, lateral)
            if has_stick:
                if max(abs(forward), abs(steer), abs(strafe)) > 1 or not 0 < scale <= 1:
                    forward, steer, strafe = _clamped(f"{path}, line {line}", row)
                in_force = scale
                sink.joy(t, forward, steer, strafe, scale, in_control=True)
            if not math.isnan(collision):
                sink.collision(t, touching=collision != 0)
    if not moves:
        raise BeatError(f"{path} has no row with {'odometry' if rows else 'data'}")
    partial = (
        f"{path}: {holes} of its rows, from line {first_hole} on, have an empty or non-finite "
        "cell, and count in part"
    )
    return Span(timeline.now, timeline.warnings() + warnings + [partial] * bool(holes))


def write_csv(path: Path, rows: Iterable[Sequence[float]], extra: Sequence[str] = ()) -> Path:
    """Write the required columns, and any of the optional ones that follow them."""
    names = (*REQUIRED, *extra)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        writer.writerows([f"{value:.4f}" for value in row[: len(names)]] for row in rows)
    return path


def _usable(place: str, row: list[float]) -> list[float]:
    """Return a row's odometry, with NaN for what is not finite."""
    values = dict(zip(COLUMNS, row, strict=True))
    for name in ODOMETRY:
        if LARGEST <= abs(values[name]) < math.inf:
            raise BeatError(f"{place}: {name} is {values[name]:g}, which no robot could measure")
    return [values[name] if math.isfinite(values[name]) else math.nan for name in ODOMETRY]


def _clamped(place: str, row: list[float]) -> tuple[float, float, float]:
    """Return a row's forward, steer and strafe in -1..1, unless they are too far out to be so."""
    values = dict(zip(COLUMNS, row, strict=True))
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
    """Yield each row's line number, and its numbers in the order of COLUMNS."""
    above, delimiter, header = _header(lines, path)
    present = [name for name in COLUMNS if name in header]
    pick = operator.itemgetter(*map(header.index, present))
    absent = [(i, OPTIONAL[n]) for i, n in enumerate(OPTIONAL, len(REQUIRED)) if n not in header]
    misshapen = ""  # an error, unless it is the last row
    for line, cells in _cells(lines, above, delimiter, path):
        if not "".join(cells).strip():
            continue
        if misshapen:
            raise BeatError(misshapen)
        if len(cells) < len(header) or "".join(cells[len(header) :]).strip():
            misshapen = f"{path}, line {line}: {len(cells)} cells under {len(header)} column names"
            continue
        try:
            row = list(map(float, pick(cells)))
        except ValueError:
            row = _as_typed(pick(cells), present, f"{path}, line {line}")
        for index, default in absent:
            row.insert(index, default)
        yield line, row
    if misshapen:
        warnings.append(f"{misshapen}: the log is truncated, and is read up to there")


def _cells(
    lines: Iterator[str], number: int, delimiter: str, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's line number and cells. A quoted cell may span lines, but never a row."""
    closing = re.compile(rf'((?:[^"]|"")*)" *(?:{re.escape(delimiter)}|\s*$)')
    in_quotes = False  # the reader asks for a second line of one row only inside quotes

    def with_quotes_closed() -> Iterator[str]:
        nonlocal number, in_quotes
        for line in lines:
            if in_quotes:
                quoted = found[1] if (found := closing.match(line)) else line
                if quoted.count(delimiter) >= len(REQUIRED) - 1:
                    yield '"\n'
            number, in_quotes = number + 1, True
            yield line

    try:
        for cells in csv.reader(with_quotes_closed(), delimiter=delimiter, skipinitialspace=True):
            in_quotes = False
            yield number, cells
    except csv.Error as error:
        raise BeatError(f"{path}, line {number}: {error}") from None


def _as_typed(cells: Sequence[str], names: Sequence[str], place: str) -> list[float]:
    """Read decimal commas, typographic minus signs, empty cells and truth values."""
    row = []
    for name, cell in zip(names, cells, strict=True):
        text = cell.replace(",", ".").replace("\N{MINUS SIGN}", "-").strip().lower()
        try:
            row.append(WORDS[text] if text in WORDS else float(text))
        except ValueError:
            shown = reprlib.repr(cell)
            raise BeatError(f"{place}: {name} is {shown}, which is not a number") from None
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
                twice = [name for name in COLUMNS if names.count(name) > 1]
                if twice:
                    raise BeatError(f"{path}, line {number}: two columns are named '{twice[0]}'")
                return number, delimiter, names
            nearest = max(nearest, names, key=lambda found: len(set(found) & set(REQUIRED)))
    missing = [name for name in REQUIRED if name not in nearest]
    if len(missing) > len(REQUIRED) / 2:
        raise BeatError(f"{path} has no header line with the columns {','.join(REQUIRED)}")
    unused = [name for name in nearest if name not in COLUMNS]
    hint = suggestion(missing[0], unused).replace("did you mean", "is it")
    raise BeatError(f"{path} lacks the column {', '.join(missing)}{hint}")
