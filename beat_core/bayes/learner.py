"""The loop of Algorithm 1 in the BEAT paper, for a batch of B users at once.

Mahmud, Rosman, Ramamoorthy and Kohli: weigh each step against every type, and every k steps let a
selector choose the action set. The game, the robot and `Beat` differ only in the evidence that
they bring and the selector that they plug in.
"""

from __future__ import annotations

from typing import Protocol

import numpy as np

from beat_core.arrays import Bools, Floats, Ints
from beat_core.bayes.belief import log, update_log_belief


class Selector(Protocol):
    """A rule for choosing the action set."""

    def choose(self, learner: Learner, /) -> Ints:
        """Return the set that each user should have now, shape (B,)."""


class Learner:
    """What is known about each user, and the action set that each has.

    Attributes:
        log_belief: Shape (B, K).
        current: The set in force, shape (B,) like the rest.
        state: Where the user was at the last `select`.
        step: Steps observed, over all episodes.
        episode: Episodes finished.
        fresh: Whether this episode has yet to see a step.
        switches: Changes of set in this episode; its first set is not one.
        loss: Loss observed, over all episodes.
    """

    def __init__(self, prior: Floats, selector: Selector, users: int = 1, period: int = 1) -> None:
        self.selector = selector
        self.period = period
        self.log_belief: Floats = np.broadcast_to(log(prior), (users, prior.shape[-1])).copy()
        self.current: Ints = np.zeros(users, np.intp)
        self.state: Ints = np.zeros(users, np.intp)
        self.step: Ints = np.zeros(users, np.intp)
        self.episode: Ints = np.zeros(users, np.intp)
        self.switches: Ints = np.zeros(users, np.intp)
        self.fresh: Bools = np.ones(users, bool)
        self.loss: Floats = np.zeros(users)

    @property
    def belief(self) -> Floats:
        """The posterior over types, shape (B, K)."""
        return np.exp(self.log_belief)

    def observe(self, log_likelihood: Floats, loss: Floats | float = 0.0) -> None:
        """Count one step, given log T(s' | s, a; k) of shape (B, K)."""
        self.log_belief = update_log_belief(self.log_belief, log_likelihood)
        self.loss = self.loss + loss
        self.step += 1
        self.fresh[:] = False

    def select(self, state: Ints) -> Ints:
        """Return the set for the next step from these states."""
        self.state = state
        choice = self.selector.choose(self)
        if self.period > 1:
            due = (self.step == 0) | ((self.step - 1) % self.period == 0)
            choice = np.where(due, choice, self.current)
        self.switches += (choice != self.current) & ~self.fresh
        self.current = choice
        return choice

    def end_episode(self, *, ended: Bools | bool = True) -> None:
        """Begin the next episode for these users. The belief carries over."""
        self.episode += ended
        self.switches *= np.logical_not(ended)
        self.fresh |= ended
