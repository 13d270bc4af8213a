"""A floor plan, held as the distance from every place to the nearest wall."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from beat_core.arrays import Bools, Floats, Points

BORDER = 3  # cells of wall around the plan, which no robot and no beam gets through
PANE = 1.0  # metres; walls are glass or opaque in squares of this size


class Plan(NamedTuple):
    """A floor as it is drawn.

    Attributes:
        free: Which cells are open floor, shape (rows, columns), with y rising along the rows.
        cell: The side of a cell, in metres.
        corner: Where the first cell's outer corner is, in the coordinates of the user's map.
    """

    free: Bools
    cell: float
    corner: complex = 0j


class Floor:
    """Places are in metres from the centre of the first cell.

    Args:
        plan: What it is made from.
        glass: The share of the walls that are solid, but unseen by a lidar.
        rng: Decides which those are.

    Attributes:
        free: The plan's open cells, with a border of wall.
        origin: What to add to a place, to get it in the coordinates of the user's map.
        clear: The cells that a lidar's beam passes through.
    """

    def __init__(self, plan: Plan, glass: float, rng: np.random.Generator) -> None:
        free, cell, corner = plan
        self.origin = corner - (BORDER - 0.5) * cell * (1 + 1j)
        rows, columns = (np.arange(side) * cell // PANE for side in free.shape)
        panes = rng.random((int(rows[-1]) + 1, int(columns[-1]) + 1)) < glass
        self.cell = cell
        self.free: Bools = np.pad(free, BORDER)
        self.clear: Bools = np.pad(
            free | panes[np.ix_(rows.astype(int), columns.astype(int))], BORDER
        )

    @cached_property
    def to_wall(self) -> Floats:
        """Metres from each cell's centre to the nearest wall; below zero inside one."""
        return _signed_distance(self.free) * self.cell

    @cached_property
    def cells_to_opaque(self) -> Floats:
        """The same for the walls that a lidar sees, counted in cells."""
        return _signed_distance(self.clear)

    def faces(self) -> tuple[Points, Points]:
        """Return the places of the wall cells beside open floor: the opaque ones, and the glass."""
        y, x = np.nonzero(ndimage.binary_dilation(self.free) & ~self.free)
        places, is_glass = np.asarray((x + 1j * y) * self.cell, complex), self.clear[y, x]
        return places[~is_glass], places[is_glass]

    def room_at(self, places: Points) -> Floats:
        """Return the metres from each place to the nearest wall, between the cells' centres too."""
        where = np.array([places.imag, places.real]) / self.cell
        return np.asarray(ndimage.map_coordinates(self.to_wall, where, float, 1, "nearest"))


def _signed_distance(is_open: Bools) -> Floats:
    return np.asarray(np.maximum(ndimage.distance_transform_edt(is_open) - 0.5, -0.5), np.float32)
