"""The way from everywhere on a floor to each of a few destinations, as a person would plan it."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from beat_core.arrays import Bools, Floats, Ints, Points, Sparse
from beat_core.errors import BeatError
from beat_core.sim.places.floor import Floor

DESTINATIONS = 12
PITCH = 0.1  # metres between the places at which the way is known, on a floor of usual size
MOST_PLACES = 600_000  # beyond this, the pitch grows
LEAST_SPARE = 0.08  # metres on each side, below which nobody plans to pass
LEAST_AREA = 3.0  # square metres
WIDE_BERTH = 0.5  # metres of room at which a route costs about twice its length
LOOKS_AHEAD = (2, 4, 8, 16)  # places along the route; the second is the nearest that is aimed at
MOVES = ((0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (1, -2), (2, -1))


class Way(NamedTuple):
    """What lies ahead.

    Attributes:
        aim: The farthest place on the route that can be driven straight at.
        beyond: A place about 2 m along the route.
        room: The least that is left on each side of the robot, on the way there.
        to_go: Metres to the destination.
    """

    aim: Points
    beyond: Points
    room: Floats
    to_go: Floats


class Routes:
    """Covers the largest part of the floor that a robot of this half-width can get around.

    Attributes:
        destinations: Shape (DESTINATIONS,).
    """

    def __init__(self, floor: Floor, half_width: float, rng: np.random.Generator) -> None:
        pitch = max(PITCH, floor.cell * (floor.free.sum() / MOST_PLACES) ** 0.5)
        block = max(round(pitch / floor.cell), 1)
        self._pitch, self._corner = block * floor.cell, floor.cell * (0.5 + 0.5j)
        places, room = _roomiest_of_each_block(floor, block)
        room = room - half_width
        passable = room >= LEAST_SPARE
        if passable.any():
            _, part = connected_components(_graph(places, room, passable), directed=False)
            passable[passable] = part == np.bincount(part).argmax()
        if passable.sum() * self._pitch**2 < LEAST_AREA:
            raise BeatError(
                f"the map has under {LEAST_AREA:g} m² of connected floor for a robot that is "
                f"{2 * half_width:.2g} m wide: check its resolution and negate"
            )
        nearest = ndimage.distance_transform_edt(~passable, None, False, True)
        self._index = (np.cumsum(passable) - 1).reshape(passable.shape)[tuple(nearest)]
        graph, places, room = _graph(places, room, passable), places[passable], room[passable]
        goals = rng.choice(np.flatnonzero(room >= np.quantile(room, 0.6)), DESTINATIONS)
        self.destinations: Points = places[goals]
        ways = (_ways_to(goal, graph, places.astype("c8"), room.astype("f4")) for goal in goals)
        self._ways = Way(*map(np.array, zip(*ways, strict=True)))

    def way(self, places: Points, destinations: Ints) -> Way:
        """Return the way from each place to the destination with this index."""
        at = (places + self._corner) / self._pitch
        here = self._index[at.imag.astype(int), at.real.astype(int)]
        return Way(*(table[destinations, here] for table in self._ways))


def _roomiest_of_each_block(floor: Floor, block: int) -> tuple[Points, Floats]:
    """Return the cell of each block that is farthest from a wall, so that no doorway is missed."""
    room = np.pad(floor.to_wall, [(0, -side % block) for side in floor.to_wall.shape])
    rows, columns = (side // block for side in room.shape)
    blocks = room.reshape(rows, block, columns, block).swapaxes(1, 2).reshape(rows, columns, -1)
    down, across = np.divmod(blocks.argmax(axis=-1), block)
    y, x = np.indices((rows, columns)) * block
    return (x + across + 1j * (y + down)) * floor.cell, blocks.max(axis=-1)


def _graph(places: Points, room: Floats, passable: Bools) -> Sparse:
    """Join neighbouring places, at a cost that keeps routes away from walls."""
    index = np.pad(np.where(passable, np.cumsum(passable).reshape(room.shape), 0), 2) - 1
    y, x = np.nonzero(passable)
    ends = np.array([index[y + 2 + down, x + 2 + across] for down, across in MOVES])
    move, start = np.nonzero(ends >= 0)
    end, places = ends[move, start], places[passable]
    dread = 1 + (WIDE_BERTH / room[passable]) ** 2
    cost = np.abs(places[start] - places[end]) * (dread[start] + dread[end]) / 2
    return sparse.csr_matrix((cost, (start, end)), (len(y), len(y)))


def _ways_to(goal: int, graph: Sparse, places: Points, room: Floats) -> Way:
    """Follow the cheapest routes by doubling: 1, 2, 4 and more places ahead of everywhere."""
    _, ahead = dijkstra(graph, directed=False, indices=goal, return_predecessors=True)
    ahead[goal] = goal
    to_go, stride = np.abs(places[ahead] - places), 1
    aim = beyond = places
    in_sight = np.ones(len(places), bool)
    while stride < LOOKS_AHEAD[-1] or (ahead != goal).any():
        halfway, stride = ahead, 2 * stride
        to_go, ahead = to_go + to_go[halfway], ahead[halfway]
        if stride in LOOKS_AHEAD:
            room, beyond = np.minimum(room, room[halfway]), places[ahead]
            chord, bulge = beyond - places, places[halfway] - places
            cuts_corner = np.abs((bulge * chord.conj()).imag) > 0.4 * room * np.abs(chord)
            in_sight &= ~cuts_corner | (stride <= LOOKS_AHEAD[1])
            aim = np.where(in_sight, beyond, aim)
    return Way(aim, beyond, room, to_go)
