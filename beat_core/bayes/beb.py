"""The Bayesian exploration bonus (Kolter and Ng, "Near-Bayesian Exploration in Polynomial Time").

An unknown distribution has a Dirichlet belief with counts alpha, whose sum is alpha_0. The learner
plans on the posterior mean, with a reward of beta / (1 + alpha_0) added for what it has rarely
tried.
"""

import numpy as np

from beat_core.arrays import Floats, LaneFloat, LaneInt


def bonus(beta: float, alpha_0: Floats) -> Floats:
    """Return beta / (1 + alpha_0)."""
    return beta / (1 + alpha_0)


def optimistic(loss: Floats, beta: float, alpha_0: Floats) -> Floats:
    """Return a positive loss less the bonus, where beta is a share of the loss."""
    return loss * (1 - bonus(beta, alpha_0))


def posterior_mean(alpha: Floats, axis: int = -1) -> Floats:
    """Return the mean of Dirichlet beliefs whose outcomes lie along `axis`."""
    return np.asarray(alpha / alpha.sum(axis=axis, keepdims=True))


class OwnCounts:
    """What each user has lost under each action set, where the sets lie along a scale.

    The types predict a loss for each set, and these counts correct it. That carries a user whom no
    type fits. They fade, so a set that has long gone untried earns its bonus again.

    Args:
        users: B.
        sets: Z.
        prior_weight: The seconds of a user's own that weigh as much as the types' prediction.
        memory: The seconds over which they fade.
    """

    def __init__(self, users: int, sets: int, prior_weight: float, memory: float) -> None:
        self._prior_weight, self._memory = prior_weight, memory
        # What happens under one set counts by half for the next one, and so on.
        self._shared = 0.5 ** np.abs(np.subtract.outer(np.arange(sets), np.arange(sets)))
        self._counts = np.zeros((3, users, sets))  # seconds, loss, and the loss that was predicted

    def add(self, used: LaneInt, seconds: Floats, loss: LaneFloat, predicted: LaneFloat) -> None:
        """Count some seconds, shape (B, 1), under the sets with these indices."""
        self._counts *= 1 - seconds / self._memory
        for row, amount in enumerate((seconds[..., 0], loss, predicted)):
            self._counts[row] += np.asarray(amount)[..., None] * self._shared[used]

    def misfit(self) -> Floats:
        """Return the factor by which each set is worse than the types predict, shape (B, Z).

        A user who does worse than predicted under one set may well do so under all. So half of the
        overall misfit, by ratio, is put down to the user, and only the rest to the set. Doing
        better than predicted earns a set nothing, or a user who improves would be kept there.
        """
        loss, due, weight = self._counts[1], np.maximum(self._counts[2], 0), self._prior_weight
        overall = np.maximum((loss.sum(axis=1) + weight) / (due.sum(axis=1) + weight), 1) ** 0.5
        return np.asarray(np.maximum((loss + weight) / (due * overall[:, None] + weight), 1))

    def bonus(self, beta: float) -> Floats:
        """Return the bonus for each set, shape (B, Z), which falls as the user tries it."""
        return bonus(beta, self._counts[0] / self._prior_weight)


def plan(transitions: Floats, reward: Floats, horizon: int) -> Floats:
    """Plan `horizon` undiscounted steps for B learners at once.

    Args:
        transitions: P(s' | s, a), shape (A, S, S', B).
        reward: Expected reward with any bonus, shape (A, S, B).
        horizon: H.

    Returns:
        Q_H, shape (A, S, B).
    """
    q = reward
    for _ in range(horizon - 1):
        q = np.einsum("astb,tb->asb", transitions, q.max(axis=0))
        q += reward
    return q
