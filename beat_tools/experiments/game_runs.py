"""Many simulated users play the game at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Bools, Floats, Ints
from beat_core.bayes.estimates import Estimate
from beat_core.bayes.learner import Learner
from beat_core.game.board import Step
from beat_core.game.methods import Method
from beat_core.game.rules import EPISODES
from beat_core.game.solved import SolvedGame

# Sees each step, the users who are still playing, and the learner before any episode ends.
Watcher = Callable[[Step, Bools, Learner], object]


@dataclass(frozen=True)
class Runs:
    """Each user's type, shape (B,), and what each of their episodes came to, shape (B, E)."""

    true_type: Ints
    losses: Floats
    regrets: Floats
    switches: Ints

    @property
    def regret(self) -> Estimate:
        """Loss per episode above the type's best fixed speed."""
        return Estimate.of(self.regrets.mean(axis=1), self.true_type)


def play_runs(
    game: SolvedGame,
    method: Method,
    true_type: Ints,
    rng: np.random.Generator,
    *,
    episodes: int = EPISODES,
    watcher: Watcher | None = None,
) -> Runs:
    """Play one run for each entry of `true_type`."""
    board, users = game.board, len(true_type)
    learner = Learner(method.prior, method.selector, users)
    user = np.arange(users)
    cell = np.full(users, board.field.start)
    drifts = rng.integers(len(board.drifts), size=(users, episodes + 1))
    losses, regrets = np.zeros((2, users, episodes + 1))  # the last column takes what is over
    switches = np.zeros((users, episodes + 1), int)
    while (playing := learner.episode < episodes).any():
        now = (user, np.minimum(learner.episode, episodes))
        drift, speed = drifts[now], learner.select(cell)
        heading = game.heading(true_type, drift, cell, speed, rng)
        step = board.step(true_type, drift, cell, speed, heading, rng)
        loss = step.loss
        learner.observe(method.log_likelihood(step), loss)
        losses[now] += loss
        regrets[now] += game.advantage[cell, speed, true_type, drift]
        switches[now] = learner.switches
        if watcher:
            watcher(step, playing, learner)
        ended = board.field.goal[step.reached]
        learner.end_episode(ended=ended)
        cell = np.where(ended, board.field.start, step.reached)
    return Runs(true_type, losses[:, :-1], regrets[:, :-1], switches[:, :-1])
