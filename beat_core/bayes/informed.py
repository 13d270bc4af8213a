"""The default selector wherever the types are MDPs: the game, the trap and `Beat`.

It scores a set by its expected regret from where the user is now, plus the regret that would
stay unresolved because the set reveals too little:

    score(z) = regret(z) + HORIZON * least regret * exp(-HORIZON * information(z) / entropy)

The second term vanishes when the types agree on the best set, or when the set tells them apart
well enough anyway, so the selector explores only when the greedy set would leave it ignorant.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes.belief import entropy, expected, information
from beat_core.bayes.learner import Learner

HORIZON = 64.0  # rounds for which what is learned stays useful
BUDGET = 3  # switches an episode


@dataclass
class Informed:
    """Looks at where the user is, prices information, and keeps within a budget of switches.

    Attributes:
        plan: Loss to come, by switches left, state, type and set: shape (M + 1, S, K, Z).
            With M = 0 there is no budget.
        outcomes: Gives P(outcome | type, set), shape (K, Z, O), for the users' states.
        steps: Outcomes seen in the span that `plan` covers.
    """

    plan: Floats
    outcomes: Callable[[Ints], Floats]
    steps: float = 1.0

    def choose(self, learner: Learner) -> Ints:
        """Return the set of least score; a tie keeps the current one."""
        belief, budget = learner.belief, len(self.plan) - 1
        left = np.maximum(budget - learner.switches, 0)
        stays = learner.current[:, None] == np.arange(self.plan.shape[-1])
        free = stays | learner.fresh[:, None]
        loss = np.where(
            free[:, None],
            self.plan[left, learner.state],
            self.plan[np.maximum(left - 1, 0), learner.state],
        )
        regret = expected(belief, loss - loss.min(axis=-1, keepdims=True))
        revealed = self.steps * information(belief, self.outcomes(learner.state))
        unresolved = np.exp(-HORIZON * revealed / (entropy(belief)[:, None] + 1e-9))
        score = regret + HORIZON * regret.min(axis=-1, keepdims=True) * unresolved - 1e-9 * stays
        if budget:
            score[~free & (left == 0)[:, None]] = np.inf
        return np.asarray(score.argmin(axis=-1))
