"""A way to adapt the game: a selector, and the evidence that its belief is built on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes.learner import Selector
from beat_core.bayes.selectors import Exp3, baseline
from beat_core.game.board import Step
from beat_core.game.settings import SPEEDS
from beat_core.game.solved import SolvedGame
from beat_core.names import PUBLISHED_EPSILON

Evidence = Callable[[Step], Floats]  # the log likelihood of each type, shape (B, K)

TUNED_EXP3 = {"optimal": (0.0, 1.0, 5), "astar": (0.05, 0.3, 20)}  # gamma, eta, k


@dataclass(frozen=True)
class Method:
    """`motion` weighs where the ball went; `choice`, if given, what the user chose."""

    selector: Selector
    prior: Floats
    motion: Evidence
    choice: Evidence | None = None

    def log_likelihood(self, step: Step, *, modelled_choice: bool = True) -> Floats:
        """Weigh a step. A person's choices are not modelled, so they are no evidence."""
        if self.choice is None or not modelled_choice:
            return self.motion(step)
        return self.motion(step) + self.choice(step)


def known_method(
    game: SolvedGame,
    name: str,
    rng: np.random.Generator,
    *,
    prior: Floats | None = None,
    epsilon: Sequence[float] = PUBLISHED_EPSILON,
    true_type: Ints | None = None,
) -> Method:
    """Return the named method, for a learner that knows the rules."""
    types, motion = len(game.loss), game.board.log_likelihood
    prior = np.full(types, 1 / types) if prior is None else prior
    if name == "default":
        return Method(game.default, prior, motion, game.choice_log_likelihood)
    if name == "exp3":
        return Method(Exp3(len(SPEEDS), rng, *TUNED_EXP3[game.user]), prior, motion)
    selector = baseline(name, game.loss, prior, rng, epsilon=epsilon, true_type=true_type)
    return Method(selector, prior, motion)
