"""The game's physics on one field, for a batch of B balls."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from beat_core.arrays import Bools, Floats, Ints
from beat_core.bayes.belief import log
from beat_core.bayes.selectors import draw
from beat_core.game.field import Field
from beat_core.game.rules import COLLISION_LOSS, DRIFTS, STEP_LOSS, TYPES, Ball, Moves
from beat_core.game.settings import SPEEDS


class Situation(NamedTuple):
    """All that a move depends on, in the order that indexes a table from `Board.by_cell`.

    Each field is an index: one number for one ball, or shape (B,) for a batch.
    """

    cell: Ints | int
    speed: Ints | int
    ball: Ints | int
    drift: Ints | int


class Step(NamedTuple):
    """What an onlooker sees of one step. Each field has shape (B,)."""

    cell: Ints
    speed: Ints  # an index into SPEEDS
    heading: Ints  # as chosen, before any slip
    reached: Ints
    collided: Bools

    @property
    def loss(self) -> Floats:
        """What the step cost."""
        return np.asarray(STEP_LOSS + COLLISION_LOSS * self.collided.astype(float))


class Board:
    """K balls and D drifts on a field of N cells, at Z speeds."""

    def __init__(
        self, field: Field, balls: Sequence[Ball] = TYPES, drifts: Floats = DRIFTS
    ) -> None:
        self.field = field
        self.drifts = drifts
        self.moves = [Moves(field, ball) for ball in balls]
        self._happens = np.array([ball.happens for ball in balls])
        self._chance = self._happens[..., None] * self.drifts.mean(axis=0)
        reached = [m.cell_of(m.reached).swapaxes(0, 1) for m in self.moves]
        self._reached = self.by_cell(reached, fill=-1)
        self._collides = self.by_cell([m.collides.swapaxes(0, 1) for m in self.moves], fill=False)

    def by_cell(self, per_ball: Sequence[Any], fill: float) -> Any:  # noqa: ANN401 - any dtype
        """Lay each ball's array over its states, (S, ...), out as one table (N, Z, K, ...)."""
        tail = per_ball[0].shape[1:]
        shape = (len(self.field.goal), len(SPEEDS), len(per_ball), *tail)
        table = np.full(shape, fill, per_ball[0].dtype)
        for ball, (moves, values) in enumerate(zip(self.moves, per_ball, strict=True)):
            table[moves.cells, :, ball] = values.reshape(len(SPEEDS), -1, *tail).swapaxes(0, 1)
        return table

    def roll(self, at: Situation, heading: Ints | int, rng: Generator) -> tuple[Ints, Bools]:
        """Roll each ball once. Return the cell that it reaches, and whether it collides."""
        taken = draw(self._happens[at.ball, heading], rng)
        drifted = draw(self.drifts[at.drift], rng)
        outcome = (at.cell, at.speed, at.ball, taken, drifted)
        return self._reached[outcome], self._collides[outcome]

    def log_likelihood(self, step: Step) -> Floats:
        """Return log P(next cell | cell, heading, speed, ball), averaged over drifts: (B, K)."""
        leads_there = self._reached[step.cell, step.speed] == step.reached[:, None, None, None]
        chance = self._chance.swapaxes(0, 1)[step.heading]
        return log(np.einsum("bkhd,bkhd->bk", chance, leads_there))

    def slipped(self, step: Step) -> Bools:
        """Say whether each ball failed to go the way chosen, allowing for drift."""
        along, across = self.displacement(step)
        return np.asarray((along <= 0) | (np.abs(across) > 2))

    def displacement(self, step: Step) -> tuple[Ints, Ints]:
        """Return the cells moved along the chosen heading, and across it."""
        up = self.field.shape[1]
        x, y = step.reached // up - step.cell // up, step.reached % up - step.cell % up
        upright, sign = step.heading < 2, 1 - 2 * (step.heading % 2)
        return sign * np.where(upright, y, x), sign * np.where(upright, -x, y)
