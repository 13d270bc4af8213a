"""How a ball moves: a chosen heading may slip, the move may be blocked, and then it drifts."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from beat_core.arrays import Bools, Floats, Ints
from beat_core.errors import BeatError
from beat_core.game.field import CELL, Field
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.mdp.problem import MDP
from beat_core.mdp.solver import steps_to

HEADINGS = np.array([[0, 1], [0, -1], [1, 0], [-1, 0]])  # north, south, east, west
SIGMAS = (0.85, 1.95, 3.05, 4.15, 5.25, 6.35, 7.45)
STEP_LOSS, COLLISION_LOSS = 0.01, 0.5
STRAIGHT = 2  # the index of no drift, among drifts of -2..2 cells


@dataclass(frozen=True)
class Ball:
    """A type of user: a radius, and the chance that a heading slips to one of the other three."""

    radius: float
    slip: float

    @property
    def happens(self) -> Floats:
        """P(heading taken | heading chosen), shape (4, 4)."""
        return np.where(np.eye(4, dtype=bool), 1 - self.slip, self.slip / 3)


TYPES = tuple(Ball(radius, radius / 200) for radius in BALLS)


def drift_of(sigma: float) -> Floats:
    """Return the chance of drifting -2..2 cells."""
    if not 0 < sigma <= 100:
        raise BeatError(f"sigma must be above 0 and at most 100, not {sigma}")
    return np.asarray(np.diff(special.ndtr(np.array([-np.inf, -15, -5, 5, 15, np.inf]) / sigma)))


DRIFTS = np.array([drift_of(sigma) for sigma in SIGMAS])


class Moves:
    """Every move of one ball at all speeds. State z * n + i is speed z in the i-th of its cells.

    Attributes:
        cells: The n free cells that are joined to the start.
        reached: The state after each heading and drift, shape (4, S, 5).
        collides: Whether that is a collision, the same shape.
        goal: Shape (S,).
        depth: The fewest steps to the goal without slip or drift, shape (S,).
    """

    def __init__(self, field: Field, ball: Ball) -> None:
        self.field, self.ball = field, ball
        self.cells, neighbour = _free_cells(field, ball.radius)
        self.reached, self.collides = _roll(neighbour)
        self.goal: Bools = np.tile(field.goal[self.cells], len(SPEEDS))
        if not self.goal.any():
            raise BeatError(f"the goal is out of reach for ball {ball.radius:g}")
        states = np.tile(np.arange(len(self.goal)), 4)
        self.depth: Ints = steps_to(self.goal, states, self.reached[..., STRAIGHT].ravel())
        if self.depth.min() < 0:
            speed, cell = divmod(int(self.depth.argmin()), len(self.cells))
            raise BeatError(
                f"ball {ball.radius:g} at speed {SPEEDS[speed]} has no route that stops in the "
                f"goal from {field.centres[:, self.cells[cell]].tolist()}; widen the goal"
            )

    def mdp(self, drift: Floats) -> MDP:
        """Return the episodic MDP over all speeds, which never mix. Nothing follows the goal."""
        states = len(self.goal)
        chances = np.tile(drift, 4 * states).reshape(self.reached.shape)
        chances[:, self.goal] = 0
        starts = np.arange(0, chances.size + 1, len(drift), dtype=np.int32)
        matrix = sparse.csr_matrix(
            (chances.ravel(), self.reached.ravel(), starts), (4 * states, states)
        )
        return MDP(matrix, self.loss(drift), slip=self.ball.slip * 4 / 3)

    def loss(self, drift: Floats) -> Floats:
        """Return the expected loss of taking each heading, shape (4, S)."""
        collides = np.einsum("hsd,d->hs", self.collides, drift)
        return np.asarray((STEP_LOSS + COLLISION_LOSS * collides) * ~self.goal)

    def cell_of(self, states: Ints) -> Ints:
        """Return the field's cell for each of these states."""
        return self.cells.astype(np.int32)[states % len(self.cells)]

    def at_start(self, values: Floats) -> Floats:
        """Return a value of each state at the start cell, speed by speed."""
        return values[np.searchsorted(self.cells, self.field.start) :: len(self.cells)]


def _free_cells(field: Field, radius: float) -> tuple[Ints, Ints]:
    """Return the cells joined to the start, and each one's four neighbours (itself if blocked)."""
    free = field.clearance >= radius
    if not free[field.start]:
        raise BeatError(
            f"the start is {field.clearance[field.start]:g} from a wall or an edge, "
            f"too close for ball {radius:g}"
        )
    cell = np.arange(len(free))
    index = np.pad(np.where(free, cell, -1).reshape(field.shape), 1, constant_values=-1)
    beside = np.array([np.roll(index, -step, (0, 1))[1:-1, 1:-1].ravel() for step in HEADINGS])
    beside = np.where(free & (beside >= 0), beside, cell)
    joined = steps_to(cell == field.start, np.tile(cell, 4), beside.ravel()) >= 0
    return cell[joined], (np.cumsum(joined, dtype=np.int32) - 1)[beside[:, joined]]


def _roll(neighbour: Ints) -> tuple[Ints, Bools]:
    cells = neighbour.shape[1]
    here = np.arange(cells, dtype=np.int32)
    reached = np.empty((4, len(SPEEDS), cells, 5), np.int32)
    collides = np.empty(reached.shape, bool)
    for heading, ahead in enumerate(neighbour):
        # Where a drift ends from each cell; the second half is for a move that was blocked.
        left, right = neighbour[[3, 2]] if heading < 2 else neighbour[[1, 0]]
        ends = np.stack([left[left], left, here, right, right[right]], axis=1)
        stuck = ends == ends[:, [1, 2, 2, 2, 3]]
        stuck[:, STRAIGHT] = False
        ends = np.concatenate([ends, np.repeat(here[:, None], 5, axis=1)])
        stuck = np.concatenate([stuck, np.ones_like(stuck)])
        at = here
        for moved in range(1, max(SPEEDS) // CELL + 1):
            before, at = at, ahead.take(at)
            if moved * CELL in SPEEDS:
                speed, row = SPEEDS.index(moved * CELL), at + cells * (at == before)
                reached[heading, speed] = ends.take(row, axis=0) + speed * cells
                collides[heading, speed] = stuck.take(row, axis=0)
    return reached.reshape(4, -1, 5), collides.reshape(4, -1, 5)
