"""The posterior over K types. Every function takes any leading batch axes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from beat_core.arrays import Floats
from beat_core.errors import BeatError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def log(probability: ArrayLike) -> Floats:
    """Return the logarithm, with log 0 = -inf and no warning."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.asarray(probability, dtype=float)))


def checked_prior(weights: ArrayLike, types: int) -> Floats:
    """Return W, shape (K,), from weights on any scale."""
    prior = np.asarray(weights, dtype=float)
    if prior.shape != (types,):
        raise BeatError(f"prior needs one weight for each of the {types} types, not {prior.size}")
    if not (np.isfinite(prior).all() and prior.min() >= 0 and prior.sum() > 0):
        raise BeatError("prior needs weights that are finite, not negative, and not all zero")
    return np.asarray(prior / prior.sum())


def update_log_belief(log_belief: Floats, log_likelihood: Floats) -> Floats:
    """Apply Bayes' rule: b'(k) ∝ b(k) T(s' | s, a; k).

    Args:
        log_belief: log b, shape (..., K), normalised.
        log_likelihood: log T(s' | s, a; k), shape (..., K).

    Returns:
        log b', shape (..., K); b itself where no type explains the step.
    """
    joint = log_belief + log_likelihood
    peak = joint.max(axis=-1, keepdims=True)
    explained = peak > -np.inf
    if not explained.all():
        joint, peak = np.where(explained, joint, log_belief), np.where(explained, peak, 0.0)
    joint -= peak
    joint -= np.log(np.exp(joint).sum(axis=-1, keepdims=True))
    return joint


def expected(belief: Floats, table: Floats) -> Floats:
    """Average a table (..., K, Z) over the belief (..., K), giving (..., Z)."""
    if table.ndim == 2:
        return belief @ table
    return np.asarray(np.einsum("...k,...kz->...z", belief, table))


def entropy(probability: Floats) -> Floats:
    """Return the entropy along the last axis, in nats."""
    return np.asarray(-(probability * np.log(np.maximum(probability, 1e-300))).sum(axis=-1))


def information(belief: Floats, outcomes: Floats) -> Floats:
    """Return the mutual information between type and outcome under each action set.

    Args:
        belief: Shape (B, K).
        outcomes: P(outcome | type, set), shape (K, Z, O).

    Returns:
        Nats, shape (B, Z).
    """
    marginal = np.tensordot(belief, outcomes, axes=1)
    return np.maximum(entropy(marginal) - belief @ entropy(outcomes), 0.0)
