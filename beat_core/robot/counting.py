"""A drive as a small table of counts: one row a level. Models are fitted from these alone."""

from __future__ import annotations

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes import beb
from beat_core.robot.lanes import Lane, anywhere
from beat_core.robot.observer.discretiser import NO_STATE, STATES, Window
from beat_core.settings.limits import LEVELS

SECONDS, METRES, COLLISIONS, BUMPER_SECONDS, HITS = range(5)
SIGNS = slice(5, 8)
TRANSITIONS = slice(8, 8 + STATES * STATES)
SHAPE = (len(LEVELS), TRANSITIONS.stop)

COLLISION_SECONDS = 10.0  # what a collision costs
# Collisions that each sign stands for, from the training simulation. A back-off alone is none.
COLLISIONS_PER_SIGN = np.array([0.0, 1.0, 1.3, 0.0])
# Signs a second that any robot may show with nothing hit. They bound what one sign can prove.
SPURIOUS_SIGNS = np.array([0.01, 0.03, 0.15]) / 60


def collisions(window: Window) -> Lane:
    """Return the best estimate of the collisions in a window."""
    return window.hits + COLLISIONS_PER_SIGN[window.evidence]


def add_window(tallies: Floats, lane: Lane, window: Window, *, bumper: bool) -> None:
    """Count a window into these lanes of `tallies`, shape (B, *SHAPE)."""
    level, steps = window.level, (window.before != NO_STATE) & (window.state != NO_STATE)
    tallies[lane, level, SECONDS] += window.seconds
    tallies[lane, level, METRES] += window.metres
    tallies[lane, level, TRANSITIONS.start + (window.before * STATES + window.state) * steps] += (
        steps
    )
    if bumper:
        tallies[lane, level, BUMPER_SECONDS] += window.seconds
    if anywhere(window.sign + window.hits > 0):
        tallies[lane, level, COLLISIONS] += collisions(window)
        tallies[lane, level, HITS] += window.hits
        tallies[lane, level, SIGNS.start + window.sign - 1] += window.sign > 0


def loss(seconds: Floats, collisions: Floats, metres: Floats, max_speed: float) -> Floats:
    """Return the seconds that 10 metres cost, collisions included; capped for a stuck driver."""
    progress = np.maximum(metres, 0.05 * max_speed * seconds + 1e-9)
    return np.asarray(10 * (seconds + COLLISION_SECONDS * collisions) / progress)


def loss_of(tallies: Floats, max_speed: float) -> Floats:
    """Return the loss of each row."""
    return loss(tallies[..., SECONDS], tallies[..., COLLISIONS], tallies[..., METRES], max_speed)


def checked(counts: Floats, *, batch: bool = False) -> Floats:
    """Return counts from a file, or raise ValueError."""
    if counts.shape[batch:] != SHAPE:
        raise ValueError(f"its counts have shape {counts.shape}")
    counts = counts.astype(float)
    if not np.isfinite(counts).all() or np.delete(counts, METRES, axis=-1).min(initial=0) < 0:
        raise ValueError("a count is negative or not finite")
    return counts


def sign_rates(counts: Floats) -> Floats:
    """Return how often a type shows each sign, per second, shape (..., 3)."""
    return np.asarray((counts[..., SIGNS] + 0.3) / counts[..., SECONDS, None] + SPURIOUS_SIGNS)


def hit_rates(counts: Floats) -> Floats:
    """Return how often a type hits its bumper, per second."""
    return np.asarray((counts[..., HITS] + 0.3) / counts[..., BUMPER_SECONDS] + SPURIOUS_SIGNS[0])


def log_transitions(counts: Floats) -> Floats:
    """Return log T(s' | s, level; type), shape (K, Z, S, S'), each row leaning on all types'."""
    seen = counts[..., TRANSITIONS].reshape(*counts.shape[:-1], STATES, STATES)
    pooled = beb.posterior_mean(seen.sum(axis=0) + 0.1)
    return np.log(beb.posterior_mean(seen + 100 * pooled))
