"""A board solved for one kind of user: what they choose, what it costs, and how to adapt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from beat_core.arrays import Floats, Ints
from beat_core.bayes.informed import BUDGET, Informed
from beat_core.bayes.learner import Selector
from beat_core.bayes.selectors import Exp3, baseline, draw
from beat_core.game.board import Board, Situation, Step
from beat_core.game.rules import COLLISION_LOSS, STEP_LOSS, Moves
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.users import plays
from beat_core.mdp.problem import MDP
from beat_core.mdp.solver import solve
from beat_core.names import PUBLISHED_EPSILON

TOLERANCE = 1e-5  # leaves the residual below the 1e-9 within which headings tie
PLAN_TOLERANCE = 1e-2
ATTENTIVE = 0.9  # the share of choices that a user is trusted to make as modelled
TUNED_EXP3 = {"optimal": (0.0, 1.0, 5), "astar": (0.05, 0.3, 20)}  # gamma, eta, k
EVEN_PRIOR = np.full(len(BALLS), 1 / len(BALLS))

# A set of tied headings is stored as four bits; this is P(heading | those bits).
_BITS = (np.arange(16)[:, None] >> np.arange(4)) & 1
_CHOICE = _BITS / np.maximum(_BITS.sum(axis=1, keepdims=True), 1)


@dataclass(frozen=True)
class Method:
    """A way to adapt the game: a selector, and the evidence that its belief is built on.

    Attributes:
        selector: Chooses the speed.
        prior: Shape (K,), or (B, K) where each user has their own.
        motion: Gives each type's log likelihood, shape (B, K), of where the ball went.
        choice: Gives the same for the heading that the user chose, if that is weighed.
    """

    selector: Selector
    prior: Floats
    motion: Callable[[Step], Floats]
    choice: Callable[[Step], Floats] | None = None

    def log_likelihood(self, step: Step, *, modelled_choice: bool = True) -> Floats:
        """Weigh a step. A person's choices are not modelled, so they are no evidence."""
        if self.choice is None or not modelled_choice:
            return self.motion(step)
        return self.motion(step) + self.choice(step)


class SolvedGame:
    """The users' policies and losses on a board.

    Attributes:
        loss: L(ball, speed) from the start, averaged over drifts, shape (K, Z).
        advantage: What one step adds to the regret against the ball's best fixed speed, shape
            (N, Z, K, D). Summed over an episode it has the regret's mean, and far less noise.
    """

    def __init__(
        self,
        board: Board,
        user: str = "optimal",
        progress: Callable[[float], object] = lambda _: None,
    ) -> None:
        self.board, self.user = board, user
        self._chains: list[MDP] = []
        losses, choices, advantages = [], [], []
        for moves in board.moves:
            played = list(plays(moves, user, board.drifts, TOLERANCE))
            chains = [play.chain for play in played]
            losses.append(np.mean([moves.at_start(play.values) for play in played], axis=0))
            best_speed = int(losses[-1].argmin())
            best = [_at_speed(play.values, best_speed) for play in played]
            gaps = [chain.q_values(v)[0] - v for chain, v in zip(chains, best, strict=True)]
            advantages.append(np.stack(gaps, axis=1).astype(np.float32))
            bits = [np.packbits(play.chosen, axis=0, bitorder="little")[0] for play in played]
            choices.append(np.stack(bits, axis=1))
            transitions = sum(chain.transitions for chain in chains) / len(chains)
            loss = np.mean([chain.loss for chain in chains], axis=0)
            self._chains.append(MDP(transitions, loss))
            progress(len(losses) / len(board.moves))
        self.loss: Floats = np.array(losses)
        self.advantage: Floats = board.by_cell(advantages, fill=0)
        self._choices: Ints = board.by_cell(choices, fill=15)

    def heading(self, at: Situation, rng: np.random.Generator) -> Ints:
        """Return what each simulated user chooses."""
        return draw(_CHOICE[self._choices[at]], rng)

    def choice_log_likelihood(self, step: Step) -> Floats:
        """Return log P(chosen heading | cell, speed, ball), allowing for lapses: (B, K)."""
        chance = _CHOICE[self._choices[step.cell, step.speed], step.heading[:, None, None]]
        return np.asarray(np.log(ATTENTIVE * chance.mean(axis=-1) + (1 - ATTENTIVE) / 4))

    def method(
        self,
        name: str,
        rng: np.random.Generator,
        true_type: Ints | int | None = None,
        prior: Floats = EVEN_PRIOR,
        epsilon: Sequence[float] = PUBLISHED_EPSILON,
    ) -> Method:
        """Return the named method, for a learner that knows the rules."""
        motion = self.board.log_likelihood
        if name == "default":
            return Method(self.default, prior, motion, self.choice_log_likelihood)
        if name == "exp3":
            return Method(Exp3(len(SPEEDS), rng, *TUNED_EXP3[self.user]), prior, motion)
        selector = baseline(name, self.loss, prior, rng, epsilon=epsilon, true_type=true_type)
        return Method(selector, prior, motion)

    @cached_property
    def default(self) -> Informed:
        """The game's default selector."""
        return self.selector(np.ones_like(self.loss))

    def selector(self, correction: Floats) -> Informed:
        """Plan with each ball's loss at each speed multiplied by `correction`, shape (K, Z)."""
        plans = [
            _plan(moves, replace(chain, loss=chain.loss * np.repeat(factor, len(moves.cells))))
            for moves, chain, factor in zip(self.board.moves, self._chains, correction, strict=True)
        ]
        plan = self.board.by_cell(plans, fill=0).transpose(3, 0, 2, 1).copy()

        # What a step reveals, wherever it is taken: whether it slips, and whether it collides.
        depth = np.array([moves.at_start(moves.depth.astype(float)) for moves in self.board.moves])
        collides = np.clip((self.loss / depth - STEP_LOSS) / COLLISION_LOSS, 0, 1)
        slips = np.array([[[1 - m.ball.slip, m.ball.slip]] for m in self.board.moves])
        outcomes = np.concatenate([slips * p[..., None] for p in (1 - collides, collides)], axis=-1)
        return Informed(plan, lambda _: outcomes, steps=float(depth.mean()))


def _at_speed(values: Floats, speed: int) -> Floats:
    """Give each state the value that its cell has at this speed."""
    return np.tile(values.reshape(len(SPEEDS), -1)[speed], len(SPEEDS))


def _plan(moves: Moves, chain: MDP) -> Floats:
    """Return Q_m(state), shape (S, BUDGET + 1), with m switches left after this step's speed.

    Q_m = loss + T min(Q_m, the best speed's Q_m-1): a stopping problem whose second action is to
    switch.
    """
    q = [solve(chain, PLAN_TOLERANCE, moves.depth)]
    stopping = sparse.vstack([chain.transitions, sparse.csr_matrix(chain.transitions.shape)], "csr")
    for _ in range(BUDGET):
        switch = np.tile(q[-1].reshape(len(SPEEDS), -1).min(axis=0), len(SPEEDS))
        values = solve(MDP(stopping, np.vstack([chain.loss, switch])), PLAN_TOLERANCE, moves.depth)
        q.append(chain.q_values(values)[0])
    return np.stack(q, axis=1).astype(np.float32)
