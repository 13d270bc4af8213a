"""The published rules for choosing an action set, which serve as baselines.

`loss` is always the expected loss of each type under each set: shape (K, Z), or (B, K, Z) where
each user has a table of their own. Ties go to the first set.
"""

from __future__ import annotations  # or the hints would load numpy.random as the node starts

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes.belief import expected
from beat_core.bayes.learner import Learner, Selector
from beat_core.errors import BeatError
from beat_core.names import PUBLISHED_EPSILON, SELECTORS


def draw(probability: Floats, rng: np.random.Generator) -> Ints:
    """Draw one index from each row of `probability`, shape (..., N)."""
    below = probability.cumsum(axis=-1)
    total = below[..., -1:]
    return np.asarray((below < rng.random(total.shape) * total).sum(axis=-1))


@dataclass
class Fixed:
    """One set for each user throughout: the population's best, or the user's own."""

    sets: Ints | int

    def choose(self, learner: Learner) -> Ints:
        """Return the same sets every time."""
        return np.broadcast_to(self.sets, learner.current.shape)


@dataclass
class Greedy:
    """The Bayes-optimal action set, equation 3 of the paper."""

    loss: Floats

    def choose(self, learner: Learner) -> Ints:
        """Return the set of least posterior mean loss."""
        return np.asarray(expected(learner.belief, self.loss).argmin(axis=-1))


@dataclass
class Published(Greedy):
    """Line 8 of Algorithm 1. `epsilon` has one entry an episode, and its last entry holds."""

    epsilon: Sequence[float]
    rng: np.random.Generator

    def choose(self, learner: Learner) -> Ints:
        """Return a random set with probability epsilon, but never before the first step."""
        users = len(learner.step)
        epsilon = np.take(self.epsilon, learner.episode, mode="clip")
        explore = (self.rng.random(users) < epsilon) & (learner.step > 0)
        random = self.rng.integers(self.loss.shape[-1], size=users)
        return np.where(explore, random, super().choose(learner))


@dataclass
class Thompson:
    """Posterior sampling."""

    loss: Floats
    rng: np.random.Generator

    def choose(self, learner: Learner) -> Ints:
        """Return the best set of a type drawn from the belief."""
        belief = learner.belief
        best = np.broadcast_to(self.loss.argmin(axis=-1), belief.shape)
        return np.asarray(best[np.arange(len(belief)), draw(belief, self.rng)])


class Exp3:
    """The adversarial bandit of Auer et al., which knows no types and learns from loss alone."""

    def __init__(
        self, sets: int, rng: np.random.Generator, gamma: float = 0, eta: float = 1, k: int = 5
    ) -> None:
        self._rng, self._gamma, self._eta, self._k = rng, gamma, eta, k
        self._weight: Floats = np.zeros((1, sets))
        self._chance: Floats = np.full((1, sets), np.inf)  # nothing is charged before a draw
        self._drawn_at: Ints = np.array([-k])
        self._charged: Floats = np.zeros(1)

    def choose(self, learner: Learner) -> Ints:
        """Every k steps and at an episode's start, charge the last set and draw another."""
        due = learner.fresh | (learner.step - self._drawn_at >= self._k)
        sets = self._weight.shape[1]
        played = due[:, None] & (learner.current[:, None] == np.arange(sets))
        charge = self._eta * (learner.loss - self._charged)[:, None] * played
        self._weight = self._weight - charge / np.maximum(self._chance, 1e-12)
        odds = np.exp(self._weight - self._weight.max(axis=1, keepdims=True))
        chance = (1 - self._gamma) * odds / odds.sum(axis=1, keepdims=True) + self._gamma / sets
        self._chance = np.where(due[:, None], chance, self._chance)
        self._charged = np.where(due, learner.loss, self._charged)
        self._drawn_at = np.where(due, learner.step, self._drawn_at)
        return np.where(due, draw(chance, self._rng), learner.current)


def baseline(
    name: str,
    loss: Floats,
    prior: Floats,
    rng: np.random.Generator,
    *,
    epsilon: Sequence[float] = PUBLISHED_EPSILON,
    true_type: Ints | int | None = None,
) -> Selector:
    """Return the selector of this name. Each domain supplies its own `default`."""
    match name:
        case "greedy":
            return Greedy(loss)
        case "beat":
            return Published(loss, epsilon, rng)
        case "thompson":
            return Thompson(loss, rng)
        case "exp3":
            return Exp3(loss.shape[-1], rng)
        case "static":
            return Fixed(np.asarray(expected(prior, loss).argmin(axis=-1)))
        case "oracle" if true_type is not None:
            return Fixed(loss.argmin(axis=-1)[true_type])
        case "oracle":
            raise BeatError("selector 'oracle' needs the user's true type, which is not known here")
    raise BeatError(f"unknown selector '{name}'; choose from {', '.join(SELECTORS)}")
