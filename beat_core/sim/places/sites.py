"""Floors of our own, drawn at random: rooms, corridors, doorways and clutter."""

from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from beat_core.arrays import Bools

CELL = 0.05  # metres
WALL = 3  # cells
ROOMS = (5, 4)  # along each side
WALLED_UP = 0.15  # the share of walls between two rooms that have no door


@dataclass(frozen=True)
class Site:
    """Ranges are in metres, beyond the robot's own width.

    Attributes:
        room: The length of a room's side. A short side makes a corridor.
        door: What a doorway leaves on each side of the robot.
        clutter: Pieces of furniture to the square metre.
    """

    room: tuple[float, float]
    door: tuple[float, float]
    clutter: float


SITES = {
    "roomy": Site((6.0, 12.0), (1.0, 2.5), 0.008),
    "yard": Site((4.0, 10.0), (0.4, 0.9), 0.02),
    "ordinary": Site((1.4, 7.0), (0.2, 0.6), 0.04),
    "tight": Site((1.0, 4.5), (0.12, 0.35), 0.07),
}


def draw(site: Site, width: float, rng: np.random.Generator) -> Bools:
    """Return the open cells of a floor for a robot that is this many metres wide."""

    def cells(metres: float) -> int:
        return round(metres / CELL)

    # Each range is covered evenly, so that one floor is much like another of its site.
    sides = (rng.permutation(np.linspace(*site.room, count)) + width for count in ROOMS)
    ys, xs = (np.cumsum([0, *(cells(side) + WALL for side in axis)]) for axis in sides)
    free, doorways = np.zeros((2, ys[-1], xs[-1]), bool)
    for (top, bottom), (left, right) in product(pairwise(ys), pairwise(xs)):
        free[top : bottom - WALL, left : right - WALL] = True
    for grid, ahead, walls, spans in ((free, doorways, ys, xs), (free.T, doorways.T, xs, ys)):
        for wall, (start, end) in product(walls[1:-1], pairwise(spans)):
            wide = min(cells(width + 2 * rng.uniform(*site.door)), end - WALL - start)
            at = rng.integers(start, end - WALL - wide + 1)
            if rng.random() > WALLED_UP:
                grid[wall - WALL : wall, at : at + wide] = True
                ahead[max(wall - cells(2 * width), 0) : wall + cells(2 * width), at : at + wide] = (
                    True
                )
    for _ in range(round(site.clutter * free.size * CELL**2)):
        y, x = rng.integers(free.shape)
        piece = np.s_[y : y + cells(rng.uniform(0.1, 1.4)), x : x + cells(rng.uniform(0.1, 1.4))]
        free[piece] &= doorways[piece].any()
    return np.asarray(free)
