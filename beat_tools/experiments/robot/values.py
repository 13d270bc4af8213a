"""Each type at each level as an MDP, and the choice by belief and state that the paper makes."""

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.mdp.problem import MDP
from beat_core.mdp.solver import solve
from beat_core.robot import counting, likelihood, tuning
from beat_core.robot.counting import CLEARANCES, STATES, Step
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model
from beat_core.settings.parameters import Settings

JOURNEY = 10.0  # metres


def state_values(model: Model, collision_cost: float, *, guarded: bool) -> Floats:
    """Return the seconds that 10 m cost from each state, shape (K, levels, STATES, CLEARANCES).

    A step costs its seconds and its collisions. It ends the journey with a chance of its progress
    over 10 m, so that journeys are of that length on average.
    """
    table = model.table(guarded=guarded)
    driving = likelihood.chances(table[..., counting.TRANSITIONS])
    clearing = likelihood.chances(table[..., counting.CLEARANCE_TRANSITIONS])
    step = tuning.STEP * tuning.TICK
    pace, rate = (
        (step * table[..., column] / table[..., counting.SECONDS])[..., None, None]
        for column in (counting.PROGRESS, counting.COLLISIONS)
    )
    progress = pace * _lift(table, counting.PROGRESS_BY_STATE, counting.TRANSITIONS)[..., None]
    risk = _lift(table, counting.COLLISIONS_BY_STATE, counting.TRANSITIONS)[..., None]
    nearness = _lift(table, counting.COLLISIONS_BY_CLEARANCE, counting.CLEARANCE_TRANSITIONS)
    loss = step + collision_cost * rate * risk * nearness[..., None, :]
    least = step * tuning.STUCK_PACE * model.limits.max_speed
    goes_on = np.broadcast_to(1 - np.clip(progress, least, JOURNEY) / JOURNEY, loss.shape)
    values = np.empty_like(loss)
    for at in np.ndindex(loss.shape[:2]):
        moves = np.kron(driving[at], clearing[at]) * goes_on[at].reshape(-1, 1)
        mdp = MDP.of([moves], loss[at].reshape(1, -1))
        values[at] = solve(mdp, tolerance=1e-2).reshape(STATES, CLEARANCES)
    return values


def _lift(table: Floats, amounts: slice, moves: slice) -> Floats:
    """Return how many times the mean amount a step from each state brings."""
    amount = np.maximum(table[..., amounts], 0)
    visits = table[..., moves].reshape(*amount.shape, -1).sum(axis=-1)
    due = visits * (amount.sum(axis=-1, keepdims=True) / (visits.sum(axis=-1, keepdims=True) + 1))
    return np.asarray((amount + 1) / (due + 1))


class ByState(Decision):
    """The adapter, choosing by V[type, level, state] in place of each level's pooled loss."""

    def __init__(self, model: Model, settings: Settings, lanes: int) -> None:
        super().__init__(model, settings, lanes)
        values = np.log(state_values(model, settings["collision_cost"], guarded=self.guarded))
        # An unknown clearance takes the mean of those away from the walls.
        values = np.concatenate([values, values[..., -2:].mean(axis=-1, keepdims=True)], axis=-1)
        self._values = values.transpose(2, 3, 0, 1)
        self._last: tuple[Ints, Ints] = np.full(lanes, STATES - 1), np.full(lanes, CLEARANCES)

    def update(self, step: Step) -> None:
        """Take in half a second of driving, and remember the last state that was seen."""
        seen = step.state != counting.NO_STATE
        state, clearance = self._last
        self._last = np.where(seen, step.state, state), np.where(seen, step.clearance, clearance)
        super().update(step)

    def _expected_loss(self) -> Floats:
        return np.asarray(np.exp(np.einsum("bk,bkz->bz", self.belief, self._values[self._last])))
