"""The solver against quantecon's `DiscreteDP`, by whichever of its methods is fastest."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

from beat_core.arrays import Floats
from beat_core.game.field import load_field
from beat_core.game.rules import TYPES, Moves, drift_of
from beat_core.game.settings import SPEEDS
from beat_core.game.users import loss_table
from beat_core.mdp.problem import MDP
from beat_core.mdp.solver import solve
from beat_tools.bench.problems import FAMILIES
from beat_tools.bench.timing import Call, Row, best_times

ACCURACY = 1e-3
NEARLY_ONE = 1 - 1e-7  # DiscreteDP needs a discount
PEER = "quantecon, its fastest method"


def general(rng: np.random.Generator) -> Iterator[Row]:
    """Time only the solving, from each library's own ready-built problem."""
    rows = []
    for family, build in FAMILIES.items():
        for states in (1000, 10_000, 100_000):
            mdp = build(states, rng)
            peer = _discrete_dp(mdp)
            # Its epsilon is twice the error of the values. Value iteration is always far slower,
            # and policy iteration's LU fills in unless the problem is small or banded.
            modified = partial(peer.solve, "mpi", epsilon=2 * ACCURACY, max_iter=10**5)
            methods = [partial(modified, k=k) for k in (5, 10, 20, 50)]
            if family == "queue" or states <= 1000:
                methods.append(partial(peer.solve, "pi"))
            ours = partial(solve, mdp, ACCURACY)
            repeats = 2 if states > 10_000 else 7
            _agree(ours(), -methods[0]().v)
            rows.append(_race(f"solve: {family}, {states} states", ours, methods, repeats))
            yield rows[-1]
    means = np.exp(np.log([row[3:] for row in rows]).mean(axis=0))
    yield Row("solve: geometric mean of the nine", PEER, "ms", *means)


def game(_rng: np.random.Generator) -> Iterator[Row]:
    """Time building and solving the 30 MDPs. The peer gets our own quick geometry."""

    def ours() -> Floats:
        return loss_table(load_field(), "optimal", [drift_of(4)], ACCURACY)

    _agree(ours(), _peer_table(10))
    methods = [partial(_peer_table, k) for k in (5, 10, 20)]
    yield _race("build and solve the game's 30 MDPs", ours, methods, 3)


def _race(work: str, ours: Call, methods: Sequence[Call], repeats: int) -> Row:
    """Time our solver against the fastest of the peer's methods."""
    mine, *theirs = best_times([ours, *methods], repeats)
    return Row(work, PEER, "ms", 1e3 * mine, 1e3 * min(theirs))


def _agree(ours: Floats, theirs: Floats) -> None:
    if np.abs(ours - theirs).max() > 2 * ACCURACY:
        raise RuntimeError("the solvers disagree")


def _discrete_dp(mdp: MDP) -> Any:  # noqa: ANN401
    actions, states = mdp.loss.shape
    by_state = np.arange(actions * states).reshape(actions, states).T.ravel()
    pairs = np.divmod(np.arange(actions * states), actions)
    return DiscreteDP(-mdp.loss.T.ravel(), mdp.transitions[by_state], mdp.discount, *pairs)


def _peer_table(k: int) -> Floats:
    field, drift, table = load_field(), drift_of(4), []
    for ball in TYPES:
        moves = Moves(field, ball)
        cells, loss = len(moves.cells), ball.happens @ moves.loss(drift)
        for speed in range(len(SPEEDS)):
            mine = slice(speed * cells, (speed + 1) * cells)
            reached, goal = moves.reached[:, mine].swapaxes(0, 1) - mine.start, moves.goal[mine]
            reached[goal] = np.flatnonzero(goal)[:, None, None]
            columns = np.broadcast_to(reached[:, None], (cells, 4, 4, 5)).ravel()
            chances = np.tile(np.multiply.outer(ball.happens, drift).ravel(), cells)
            matrix = sparse.csr_matrix(
                (chances, columns, np.arange(0, 80 * cells + 1, 20)), (4 * cells, cells)
            )
            peer = DiscreteDP(
                -loss[:, mine].T.ravel(), matrix, NEARLY_ONE, *np.divmod(np.arange(4 * cells), 4)
            )
            # Stops when a step changes no value by more than 1e-5, which meets the accuracy.
            values = peer.solve("mpi", np.zeros(cells), 1e-5 / (1 - NEARLY_ONE), 10**4, k).v
            table.append(values[goal][0] - values[np.searchsorted(moves.cells, field.start)])
    return np.reshape(table, (len(TYPES), len(SPEEDS)))
