"""A map of the game, and its YAML file."""

import reprlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from beat_core.arrays import Bools, Floats
from beat_core.errors import BeatError, suggestion
from beat_core.settings.paths import shipped
from beat_core.settings.yaml_files import read_yaml

CELL = 10
MAX_CELLS = 150_000
MAX_SIDE = 20_000
MAX_WALLS = 1000
KEYS = ("size", "cell", "start", "goal", "walls")


@dataclass(frozen=True)
class Field:
    """Rectangles are (x0, y0, x1, y1). Cells are numbered column by column."""

    size: tuple[float, ...]
    start_point: tuple[float, ...]
    goal_box: tuple[float, ...]
    walls: tuple[tuple[float, ...], ...]

    @property
    def shape(self) -> tuple[int, int]:
        """Cells across and up."""
        return int(self.size[0] / CELL + 0.5), int(self.size[1] / CELL + 0.5)

    @cached_property
    def centres(self) -> Floats:
        """Each cell's x and y, shape (2, N)."""
        return (np.indices(self.shape).reshape(2, -1) + 0.5) * CELL

    @cached_property
    def clearance(self) -> Floats:
        """The distance from each cell's centre to the nearest wall or edge, shape (N,)."""
        x, y = ((np.arange(cells) + 0.5) * CELL for cells in self.shape)
        nearest = np.minimum.outer(np.minimum(x, self.size[0] - x), np.minimum(y, self.size[1] - y))
        for x0, y0, x1, y1 in self.walls:
            across, up = np.abs(x - np.clip(x, x0, x1)), np.abs(y - np.clip(y, y0, y1))
            np.minimum(nearest, np.sqrt(np.add.outer(across**2, up**2)), out=nearest)
        return np.asarray(nearest.ravel())

    @cached_property
    def goal(self) -> Bools:
        """Whether each cell's centre is in the goal, edges included, shape (N,)."""
        (x, y), (x0, y0, x1, y1) = self.centres, self.goal_box
        return np.asarray((x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1))

    @property
    def start(self) -> int:
        """The cell in which an episode begins."""
        cell = self.cell_at(*self.start_point)
        if cell is None:
            raise BeatError(f"the start {list(self.start_point)} is outside the field")
        return cell

    def cell_at(self, x: float, y: float) -> int | None:
        """Return the cell that holds a point, if any does."""
        across, up = self.shape
        if not (0 <= x < across * CELL and 0 <= y < up * CELL):
            return None
        return int(x // CELL) * up + int(y // CELL)


def load_field(name: str | Path = "default") -> Field:
    """Read a map from a file, or by the name of one that is shipped."""
    known = {path.stem: path for path in shipped("maps").glob("*.yaml")}
    content = {key.lower(): v for key, v in read_yaml(known.get(str(name), name)).items()}
    try:
        return _parse(content)
    except BeatError as error:
        raise BeatError(f"map {name}: {error}") from None


def _parse(content: dict[str, object]) -> Field:
    for key in content:
        if key not in KEYS:
            raise BeatError(f"unknown key {key!r}{suggestion(key, KEYS)}")
    if content.get("cell", CELL) not in (CELL, str(CELL), str(float(CELL))):
        raise BeatError(f"'cell' must be {CELL}, on which the speeds and the drift are defined")
    size = _numbers("size", content.get("size"), "width, height")
    if min(size) < CELL or max(size) > MAX_SIDE or size[0] * size[1] > MAX_CELLS * CELL**2:
        raise BeatError(
            f"size {size[0]:g} x {size[1]:g} is outside the limits: sides of {CELL} to {MAX_SIDE}, "
            f"and at most {MAX_CELLS} cells"
        )
    walls = content.get("walls") or []
    if not isinstance(walls, list) or len(walls) > MAX_WALLS:
        raise BeatError(f"'walls' must be a list of at most {MAX_WALLS} rectangles")
    field = Field(
        size,
        _numbers("start", content.get("start"), "x, y"),
        _rectangle("goal", content.get("goal")),
        tuple(_rectangle(f"wall {n}", wall) for n, wall in enumerate(walls, 1)),
    )
    if field.clearance[field.start] <= 0:
        raise BeatError(f"the start {list(field.start_point)} is in a wall")
    if not field.goal.any():
        raise BeatError("the goal holds no cell of the field")
    if field.goal[field.start]:
        raise BeatError("the start is already in the goal")
    return field


def _numbers(name: str, value: object, parts: str) -> tuple[float, ...]:
    if value is None:
        raise BeatError(f"'{name}' is missing; give [{parts}]")
    try:
        numbers = tuple(float(item) for item in value) if isinstance(value, list) else ()
    except (TypeError, ValueError, OverflowError):
        numbers = ()
    if len(numbers) != len(parts.split(",")) or not np.isfinite(numbers).all():
        raise BeatError(f"'{name}' must be the numbers [{parts}], not {reprlib.repr(value)}")
    return numbers


def _rectangle(name: str, value: object) -> tuple[float, ...]:
    x0, y0, x1, y1 = _numbers(name, value, "x0, y0, x1, y1")
    if x1 < x0 or y1 < y0:
        raise BeatError(f"'{name}' needs x0 <= x1 and y0 <= y1, not {[x0, y0, x1, y1]}")
    return x0, y0, x1, y1
