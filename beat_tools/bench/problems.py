"""Three families of discounted MDPs, at any size."""

import numpy as np
from scipy import sparse

from beat_core.arrays import Floats, Ints, Sparse
from beat_core.mdp.problem import MDP

DISCOUNT = 0.99


def _matrix(targets: Ints, chances: Floats) -> Sparse:
    """Build one action's transitions from each state's successors, both of shape (S, n)."""
    states, width = targets.shape
    sources = np.repeat(np.arange(states), width)
    return sparse.csr_matrix((chances.ravel(), (sources, targets.ravel())), (states, states))


def random_sparse(states: int, rng: np.random.Generator) -> MDP:
    """Five actions, each leading to five states drawn at random."""
    actions = [
        _matrix(rng.integers(states, size=(states, 5)), rng.dirichlet(np.ones(5), states))
        for _ in range(5)
    ]
    return MDP.of(actions, rng.random((5, states)), DISCOUNT)


def grid_world(states: int, rng: np.random.Generator) -> MDP:
    """A square with a tenth of its cells blocked; a move slips sideways one time in five."""
    side = round(states**0.5)
    cells = np.arange(side * side)
    blocked = rng.random(side * side) < 0.1
    goal = side * (side // 3) + side // 3
    blocked[goal] = False
    row, column = np.divmod(cells, side)
    moves = []
    for down, right in ((0, 1), (1, 0), (0, -1), (-1, 0)):
        to = np.clip(row + down, 0, side - 1) * side + np.clip(column + right, 0, side - 1)
        moves.append(np.where(blocked[to] | (cells == goal), cells, to))
    chances = np.tile([0.8, 0.1, 0.1], (len(cells), 1))
    actions = [
        _matrix(np.stack([moves[a], moves[a - 1], moves[a - 3]], axis=1), chances) for a in range(4)
    ]
    return MDP.of(actions, np.tile(cells != goal, (4, 1)), DISCOUNT)


def queue(states: int, rng: np.random.Generator) -> MDP:
    """One queue with a cost for waiting, and four service rates at rising cost."""
    length = np.arange(states)
    arrival = rng.uniform(0.25, 0.35)
    rates = np.array([0.1, 0.25, 0.45, 0.6])
    targets: Ints = np.clip(length[:, None] + np.arange(-1, 2), 0, states - 1)
    actions = [
        _matrix(targets, np.tile([rate, 1 - rate - arrival, arrival], (states, 1)))
        for rate in rates
    ]
    return MDP.of(actions, 0.1 * length + 20 * rates[:, None] ** 2, DISCOUNT)


FAMILIES = {"random sparse": random_sparse, "grid world": grid_world, "queue": queue}
