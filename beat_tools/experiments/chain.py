"""The two levers and the five-state chain on which BEB was shown.

In the chain, advancing pays nothing until the last state, where it pays 10. Resetting returns to
the first state and pays 2. One time in five the other action happens.
"""

import numpy as np
from numpy.random import Generator

from beat_core.arrays import Floats
from beat_core.bayes import beb

STATES, STEPS, HORIZON, SLIP = 5, 1000, 20, 0.2
RESAMPLE_EVERY = 10
# The size of each selector's bonus. The default is BEB.
BETA = {"default": 30, "beb": 30, "mbie": 10, "exploit": 0, "greedy": 0, "thompson": 0, "oracle": 0}

_ADVANCE = np.minimum(np.arange(STATES) + 1, STATES - 1)
_OUTCOMES = np.eye(STATES)[np.stack([_ADVANCE, np.zeros(STATES, int)])]
TRANSITIONS = (1 - SLIP) * _OUTCOMES + SLIP * _OUTCOMES[::-1]  # (A, S, S')
REWARD = np.zeros((STATES, STATES))
REWARD[:, 0], REWARD[-1, -1] = 2.0, 10.0


def lever_scores(beta: float) -> Floats:
    """Score a lever that has paid 52 of 100 and one that has paid 2 of 5."""
    paid, pulls = np.array([52.0, 2.0]), np.array([100.0, 5.0])
    return np.asarray(paid / pulls + beb.bonus(beta, pulls + 2))


def simulate_chain(selector: str, rng: Generator, runs: int, beta: float | None = None) -> Floats:
    """Return each step's reward, shape (STEPS, runs), learning from a Dirichlet count of 1."""
    beta = BETA[selector] if beta is None else beta
    run, state = np.arange(runs), np.zeros(runs, int)
    alpha = np.ones((2, STATES, STATES, runs))
    rewards = np.empty((STEPS, runs))
    for step in range(STEPS):
        if step % RESAMPLE_EVERY == 0 or selector not in ("thompson", "oracle"):
            q = _plan(selector, alpha, beta, rng)
        lead = q[0, state, run] - q[1, state, run]
        action = np.where(np.abs(lead) < 1e-9, rng.random(runs) < 0.5, lead < 0)
        reached = np.where(action ^ (rng.random(runs) < SLIP), 0, _ADVANCE[state])
        alpha[action.astype(int), state, reached, run] += 1
        rewards[step], state = REWARD[state, reached], reached
    return rewards


def _plan(selector: str, alpha: Floats, beta: float, rng: Generator) -> Floats:
    if selector == "oracle":
        transitions = np.broadcast_to(TRANSITIONS[..., None], alpha.shape)
    else:
        counts = rng.gamma(alpha) if selector == "thompson" else alpha
        transitions = beb.posterior_mean(counts, axis=2)
    alpha_0 = alpha.sum(axis=2)
    bonus = beta / np.sqrt(alpha_0) if selector == "mbie" else beb.bonus(beta, alpha_0)
    return beb.plan(transitions, np.einsum("astb,st->asb", transitions, REWARD) + bonus, HORIZON)
