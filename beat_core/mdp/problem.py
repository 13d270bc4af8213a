"""A finite Markov decision process, stated in losses (a reward is a negative loss)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from beat_core.arrays import Floats, Sparse
from beat_core.errors import BeatError

ROUNDING = 1e-9


@dataclass(frozen=True)
class MDP:
    """S states and A actions. Build one with `MDP.of`, which checks its input.

    Attributes:
        transitions: CSR, shape (A * S, S); row a * S + s is T(. | s, a). Whatever a row lacks
            to sum to 1 is the probability that the episode ends.
        loss: Expected loss of a step, shape (A, S).
        discount: In (0, 1]; 1 makes the problem episodic.
        slip: Probability that a uniformly drawn action happens in place of the chosen one.
            Stating it here keeps `transitions` A times sparser.
        endless: Whether every row is known to sum to 1, which lets the solver stop sooner.
    """

    transitions: Sparse
    loss: Floats
    discount: float = 1.0
    slip: float = 0.0
    endless: bool = False

    @classmethod
    def of(cls, transitions: Sequence[ArrayLike], loss: ArrayLike, discount: float = 1.0) -> MDP:
        """Build an MDP from one (S, S) matrix per action, dense or sparse, and losses (A, S).

        Raises:
            BeatError: The shapes disagree, or a number is not a probability or not finite.
        """
        losses = np.array(loss, dtype=float)
        matrices = [sparse.csr_matrix(matrix, dtype=float) for matrix in transitions]
        if losses.ndim != 2 or losses.size == 0 or len(losses) != len(matrices):
            raise BeatError(f"loss must have shape ({len(matrices)}, states), not {losses.shape}")
        states = losses.shape[1]
        if any(matrix.shape != (states, states) for matrix in matrices):
            raise BeatError(f"each action needs a {states} x {states} matrix of transitions")
        if not np.isfinite(losses).all():
            raise BeatError("every loss must be finite")
        if not 0 < discount <= 1:
            raise BeatError(f"discount must be above 0 and at most 1, not {discount}")
        stacked = sparse.vstack(matrices, format="csr")
        sums = stacked @ np.ones(states)
        if not ((stacked.data >= 0).all() and (sums <= 1 + ROUNDING).all()):
            raise BeatError("transitions must be probabilities, with rows that sum to at most 1")
        return cls(stacked, losses, discount, endless=bool(sums.min() >= 1 - ROUNDING))

    @property
    def states(self) -> int:
        """S."""
        return int(self.loss.shape[1])

    def restricted_to(self, actions: Sequence[int]) -> MDP:
        """Return the MDP in which only these actions exist."""
        rows = np.add.outer(np.multiply(actions, self.states), np.arange(self.states))
        return replace(
            self, transitions=self.transitions[rows.ravel()], loss=self.loss[list(actions)]
        )

    def under(self, policy: Floats) -> MDP:
        """Return the one-action MDP of following `policy`, P(a | s) of shape (A, S)."""
        actions, states = self.loss.shape
        happens = (1 - self.slip) * policy + self.slip / actions
        rows = np.arange(actions * states).reshape(actions, states).T.ravel()
        starts = np.arange(0, actions * states + 1, actions)
        mix = sparse.csr_matrix((happens.T.ravel(), rows, starts), (states, actions * states))
        return MDP(mix @ self.transitions, (happens * self.loss).sum(axis=0)[None], self.discount)

    def q_values(self, values: Floats) -> Floats:
        """Return the loss of choosing each action and then getting `values`, shape (A, S)."""
        q: Floats = (self.transitions @ (self.discount * values)).reshape(self.loss.shape)
        q += self.loss
        if self.slip:
            return np.asarray((1 - self.slip) * q + self.slip * q.mean(axis=0))
        return q
