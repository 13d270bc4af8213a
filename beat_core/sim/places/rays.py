"""Casts a lidar's beams over a floor."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

import numpy as np

from beat_core.arrays import Floats, Points, Ranges
from beat_core.sim.places.floor import Floor

F = TypeVar("F", bound=Callable[..., object])


def cast(floor: Floor, origins: Points, beams: Points, farthest: float) -> Ranges:
    """Return the range along each beam to what a lidar sees; infinity beyond the farthest.

    Args:
        floor: Its glass lets the beams through.
        origins: Each robot's lidar, shape (B,).
        beams: Directions of length 1, shape (B, N), as is the result.
        farthest: In metres.
    """
    ranges = np.empty(beams.shape, np.float32)
    trace = for_robots(len(origins), _trace)
    trace(floor.cells_to_opaque, origins / floor.cell, beams, farthest / floor.cell, ranges)
    return ranges * np.float32(floor.cell)


def for_robots(robots: int, loop: F) -> F:
    """Return a loop over robots, compiled by numba unless there is only one."""
    return loop if robots == 1 else _compiled(loop)  # type: ignore[return-value]


@cache
def _compiled(loop: Callable[..., object]) -> Callable[..., object]:
    from numba import njit

    return njit(loop, error_model="numpy", fastmath={"nnan", "contract"})  # type: ignore[no-any-return]


def _trace(field: Floats, origins: Points, beams: Points, farthest: float, ranges: Ranges) -> None:
    """Walk along each beam, in cells, by steps that the distance to the nearest wall allows.

    All of a robot's beams take one step in turn. A processor overlaps those steps, as it cannot
    the steps of one beam, which makes this several times quicker.
    """
    for robot in range(len(origins)):
        x0, y0 = origins[robot].real + 0.5, origins[robot].imag + 0.5
        dx, dy = beams[robot].real + 1e-12, beams[robot].imag + 1e-12
        per_x, per_y, gone = 1 / dx, 1 / dy, np.zeros(len(dx))
        going, count = np.arange(len(dx)).astype(np.uint32), len(dx)
        while count:
            last, count = count, 0
            for beam in going[:last]:
                so_far = gone[beam]
                column, row = np.uint32(x0 + so_far * dx[beam]), np.uint32(y0 + so_far * dy[beam])
                free = field[row, column]
                to_column = (column - x0 + (dx[beam] > 0)) * per_x[beam]
                to_row = (row - y0 + (dy[beam] > 0)) * per_y[beam]
                onwards = max(min(to_column, to_row), so_far + max(free - 0.92, 0.0)) + 1e-3
                gone[beam] = so_far + (onwards - so_far) * (free > 0)
                going[count] = beam
                count += int((free > 0) & (so_far < farthest))
        ranges[robot] = np.where(gone < farthest, gone, np.inf)
