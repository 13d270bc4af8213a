"""The two simulated users. Each acts as if the speed lasts, and picks evenly among ties."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from beat_core.arrays import Bools, Floats
from beat_core.game.field import Field
from beat_core.game.rules import STRAIGHT, TYPES, Moves
from beat_core.mdp.problem import MDP
from beat_core.mdp.solver import solve

TIE = 1e-9
WARY_OF = 20  # the A* user keeps this much further from walls than it must


@dataclass(frozen=True)
class Play:
    """How a user plays one ball under one drift. With no route, they play optimally."""

    mdp: MDP
    values: Floats  # the loss to come, shape (S,)
    route: Bools | None = None

    @cached_property
    def chosen(self) -> Bools:
        """The headings that tie for best, shape (4, S)."""
        return _best(self.mdp.q_values(self.values)) if self.route is None else self.route

    @property
    def chain(self) -> MDP:
        """The one-action MDP of playing so."""
        return _chain(self.mdp, self.chosen)


def plays(moves: Moves, user: str, drifts: Iterable[Floats], tolerance: float) -> Iterator[Play]:
    """Yield the user's play under each drift."""
    route = _cheapest_route(moves) if user == "astar" else None
    for drift in drifts:
        mdp = moves.mdp(drift)
        followed = mdp if route is None else _chain(mdp, route)
        yield Play(mdp, solve(followed, tolerance, moves.depth), route)


def loss_table(
    field: Field,
    user: str,
    drifts: Collection[Floats],
    tolerance: float = 1e-3,
    progress: Callable[[float], object] = lambda _: None,
) -> Floats:
    """Return the expected loss from the start, ball by speed, averaged over the drifts."""
    rows = []
    for moves in [Moves(field, ball) for ball in TYPES]:
        values = [moves.at_start(play.values) for play in plays(moves, user, drifts, tolerance)]
        rows.append(np.mean(values, axis=0))
        progress(len(rows) / len(TYPES))
    return np.array(rows)


def _chain(mdp: MDP, chosen: Bools) -> MDP:
    return mdp.under(chosen / chosen.sum(axis=0))


def _best(costs: Floats) -> Bools:
    return np.asarray(costs <= costs.min(axis=0) + TIE)


def _cheapest_route(moves: Moves) -> Bools:
    """Mark the first moves of the cheapest routes without slip or drift."""
    states = len(moves.goal)
    reached = moves.reached[..., STRAIGHT]
    clearance = moves.field.clearance[moves.cell_of(reached)]
    cost = 1.0 + 50 * moves.collides[..., STRAIGHT] + (clearance < moves.ball.radius + WARY_OF)
    edges = (reached.ravel(), np.tile(np.arange(states), 4))
    backwards = sparse.csr_matrix((cost.ravel(), edges), (states, states))
    to_go = csgraph.dijkstra(backwards, indices=np.flatnonzero(moves.goal), min_only=True)
    return _best(cost + to_go[reached])
