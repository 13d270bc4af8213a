"""The least expected loss V(s) of an MDP, by the method that suits its structure.

* Where states mix quickly: modified policy iteration, stopped by the span of the Bellman
  residual (Puterman, Markov Decision Processes, sections 6.5 and 6.6).
* Where steps reach only neighbouring states, as in a queue: policy iteration, each policy
  evaluated by a banded LU.
* Where value has far to travel, as in a maze: Gauss-Seidel value iteration. States are coloured
  by their number of steps from the goal, modulo the number of colours, and each colour is updated
  by one sparse product. A sweep then carries value as many steps as there are colours. States that
  have settled are left out until a last sweep of them all.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph

from beat_core.arrays import Bools, Floats, Ints
from beat_core.errors import BeatError
from beat_core.mdp.problem import MDP

MAX_SWEEPS = 50_000
MAX_BANDWIDTH = 12
MAX_COLOURS = 32
CHECK_EVERY = 3  # sweeps
LEAP = 0.6  # sweeps to extrapolate at each check
PROBE_SWEEPS = 6  # enough to see whether states mix quickly
SLOW_MIXING = 0.8  # a sweep leaves more than this share of the residual's span
LAYERED_FROM = 500  # states; below it, colouring costs more than it saves


def solve(mdp: MDP, tolerance: float = 1e-6, depth: Ints | None = None) -> Floats:
    """Return V, shape (S,), within `tolerance` of the least expected loss from each state.

    Args:
        mdp: The problem. If it is episodic, the bound is strict where every step has a loss.
        tolerance: Largest error allowed.
        depth: Steps from each state to the goal, if the caller knows them. Only speed depends
            on it.

    Raises:
        BeatError: The problem is episodic and its episodes do not end.
    """
    if depth is None and mdp.discount < 1 and not mdp.slip:
        return _policy_iteration(mdp, tolerance)
    values, settled = _gauss_seidel(mdp, tolerance, _depth(mdp) if depth is None else depth)
    if not settled:
        raise BeatError(
            f"the expected loss did not settle in {MAX_SWEEPS} sweeps: some episodes never end, "
            "or take far too long"
        )
    return values


def steps_to(goal: Bools, source: Ints, target: Ints) -> Ints:
    """Count the fewest edges from each node to a goal node; -1 where there is no way."""
    root = len(goal)
    ends = np.flatnonzero(goal)
    edges = (np.append(target, np.full(len(ends), root)), np.append(source, ends))
    graph = sparse.coo_matrix((np.ones(len(edges[0])), edges), (root + 1, root + 1))
    _, parent = csgraph.breadth_first_order(graph.tocsr(), root)
    steps = (parent >= 0).astype(np.intp)
    parent = np.where(parent < 0, root, parent)
    while (parent != root).any():  # pointer doubling
        steps, parent = steps + steps[parent], parent[parent]
    return np.asarray(steps[:root] - 1)


def _policy_iteration(mdp: MDP, tolerance: float) -> Floats:
    gain = mdp.discount / (1 - mdp.discount)
    states = np.arange(mdp.states)
    values, q = np.zeros(mdp.states), mdp.loss
    for round_ in range(MAX_SWEEPS):
        better = q.min(axis=0)
        change = better - values
        low, high = change.min(), change.max()
        if round_ > 8:  # perhaps the tolerance is finer than floating point
            tolerance = max(tolerance, 8 * gain * float(np.spacing(np.abs(better).max())))
        if not mdp.endless:  # the end of an episode is one more state, whose value never changes
            low, high = min(low, 0.0), max(high, 0.0)
        if gain * (high - low) < 2 * tolerance:
            return np.asarray(better + gain * (low + high) / 2)
        rows = _first_minimum(q, better) * mdp.states + states
        chain = MDP(mdp.transitions[rows], mdp.loss.ravel()[rows][None], mdp.discount)
        exact = _evaluate_banded(chain)
        if exact is not None:
            values = exact
        else:
            enough = max((high - low) * 0.1, tolerance / gain)
            values, slow = _evaluate_partly(chain, better, enough)
            if slow and round_ == 0 and mdp.states >= LAYERED_FROM:
                depth = _depth(mdp)
                values, settled = _gauss_seidel(mdp, tolerance, depth, 50 + int(depth.max()) // 2)
                if settled:
                    return values
        q = mdp.q_values(values)
    raise BeatError(f"the solver did not reach a tolerance of {tolerance:g}")


def _first_minimum(q: Floats, least: Floats) -> Ints:
    """Return `q.argmin(axis=0)`, which numpy is slow to find along a short first axis."""
    action = np.zeros(len(least), np.intp)
    above = np.ones(len(least), bool)
    for row in q[:-1]:
        above &= row > least
        action += above
    return action


def _evaluate_partly(chain: MDP, values: Floats, enough: float) -> tuple[Floats, bool]:
    """Sweep a few times, or until the change spans less than `enough`; say if it fell slowly."""
    matrix, loss = chain.transitions, chain.loss[0]
    matrix.data *= chain.discount
    span = np.inf
    for sweeps in (4, PROBE_SWEEPS):
        for _ in range(sweeps):
            before, values = values, matrix @ values
            values += loss
        change = values - before
        last, span = span, change.max() - change.min()
        if span < enough:
            return values, False
    return values, bool(span > last * SLOW_MIXING**PROBE_SWEEPS)


def _evaluate_banded(chain: MDP) -> Floats | None:
    """Solve (I - discount T) V = loss if T is narrowly banded."""
    matrix, states = chain.transitions, chain.states
    if np.abs(matrix.indices[: matrix.indptr[1]]).max(initial=0) > MAX_BANDWIDTH:
        return None
    offset = np.repeat(np.arange(states), np.diff(matrix.indptr)) - matrix.indices
    below, above = offset.max(initial=1), -offset.min(initial=-1)
    if max(below, above) > MAX_BANDWIDTH:
        return None
    where = (offset + above) * states + matrix.indices
    band = np.bincount(where, -chain.discount * matrix.data, (below + above + 1) * states)
    band = band.reshape(-1, states).astype(float, copy=False)
    band[above] += 1
    return np.asarray(linalg.solve_banded((below, above), band, chain.loss[0], check_finite=False))


def _depth(mdp: MDP) -> Ints:
    """Count likely steps from each state to the states of least loss."""
    matrix, least = mdp.transitions, mdp.loss.min(axis=0)
    likely = np.flatnonzero(matrix.data > 0.3)
    source = np.repeat(np.arange(matrix.shape[0]) % mdp.states, np.diff(matrix.indptr))
    return steps_to(least == least.min(), source[likely], matrix.indices[likely])


def _gauss_seidel(
    mdp: MDP, tolerance: float, depth: Ints, sweeps: int = MAX_SWEEPS
) -> tuple[Floats, bool]:
    """Return the values after at most `sweeps`, and whether they are within the tolerance."""
    values = np.zeros(mdp.states)
    if mdp.discount < 1:  # from above, so that no action looks good for being unexplored
        forever = mdp.loss.min(axis=0) / (1 - mdp.discount)
        values = np.where(depth == 0, forever, forever.max())
    smallest = np.abs(mdp.loss).min(initial=np.inf, where=mdp.loss != 0)
    untouched, unchecked = depth > 0, CHECK_EVERY - 1
    least = np.inf
    sweep = everything = _Sweep(mdp, np.arange(mdp.states), depth)
    for _ in range(0, sweeps, CHECK_EVERY):
        for _ in range(unchecked):
            sweep.update(values)
        before = values.copy()
        sweep.update(values)
        step = values - before
        change, largest = np.abs(step), np.abs(values).max()
        # The error is at most a whole sweep's change times the number of steps still to come.
        steps = 1 / (1 - mdp.discount) if mdp.discount < 1 else max(largest / smallest, 1)
        enough = max(tolerance / steps, 4 * np.spacing(largest))
        if change.max() <= enough:
            if sweep is everything:
                return values, True
            sweep, unchecked = everything, 0
            continue
        unchecked, total = CHECK_EVERY - 1, change.sum()
        if total < 0.9 * least:  # while that pays, go on as if for more sweeps alike
            values += LEAP * step
            least = total
        moving = change > enough / 3
        untouched &= ~moving
        if np.count_nonzero(moving | untouched) < 0.45 * sweep.states > 4 * LAYERED_FROM:
            sweep = _Sweep(mdp, np.flatnonzero(moving | untouched), depth)
    return values, False


class _Sweep:
    """Updates some of an MDP's states in place, colour by colour."""

    def __init__(self, mdp: MDP, states: Ints, depth: Ints) -> None:
        actions, keeps = len(mdp.loss), 1 - mdp.slip
        self.states = len(states)
        # With Q scaled by 1 - slip, V is its least entry plus this mix of them all.
        self._mix = np.full(actions, mdp.slip / actions / keeps) if mdp.slip else None
        colours = int(np.clip(np.sqrt(len(states)) / 28, 2, MAX_COLOURS))
        colour, first_rows = depth[states] % colours, mdp.states * np.arange(actions)
        self._blocks = []
        for members in (states[colour == c] for c in range(colours)):
            matrix = mdp.transitions[np.add.outer(first_rows, members).ravel()]
            matrix.data *= keeps * mdp.discount
            self._blocks.append((members, matrix, keeps * mdp.loss.take(members, axis=1)))

    def update(self, values: Floats) -> None:
        for members, matrix, loss in self._blocks:
            q = (matrix @ values).reshape(loss.shape)
            q += loss
            best = np.minimum.reduce(q)
            if self._mix is not None:
                best += self._mix @ q
            values[members] = best
