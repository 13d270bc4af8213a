"""The Bayesian exploration bonus (Kolter and Ng, "Near-Bayesian Exploration in Polynomial Time").

An unknown distribution has a Dirichlet belief with counts alpha, whose sum is alpha_0. The learner
plans on the posterior mean, with a reward of beta / (1 + alpha_0) added for what it has rarely
tried.
"""

import numpy as np

from beat_core.arrays import Floats


def bonus(beta: float, alpha_0: Floats) -> Floats:
    """Return beta / (1 + alpha_0)."""
    return beta / (1 + alpha_0)


def optimistic(loss: Floats, beta: float, alpha_0: Floats) -> Floats:
    """Return a positive loss less the bonus, where beta is a share of the loss."""
    return loss * (1 - bonus(beta, alpha_0))


def posterior_mean(alpha: Floats, axis: int = -1) -> Floats:
    """Return the mean of Dirichlet beliefs whose outcomes lie along `axis`."""
    return np.asarray(alpha / alpha.sum(axis=axis, keepdims=True))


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
