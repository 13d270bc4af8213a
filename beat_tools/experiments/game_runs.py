"""Many simulated users play the game at once."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Bools, Floats, Ints
from beat_core.bayes.estimates import Estimate
from beat_core.bayes.learner import Learner
from beat_core.game.board import Board, Situation, Step
from beat_core.game.field import Field
from beat_core.game.settings import EPISODES
from beat_core.game.solved import Method, SolvedGame

# Sees each step, the users who are still playing, and the learner before any episode ends.
Watcher = Callable[[Step, Bools, Learner], object]


class Runs(NamedTuple):
    """Each user's type, shape (B,), and what each of their episodes came to, shape (B, E)."""

    true_type: Ints
    losses: Floats
    regrets: Floats
    switches: Ints

    @property
    def regret(self) -> Estimate:
        """Loss per episode above the type's best fixed speed."""
        return Estimate.of(self.regrets.mean(axis=1), self.true_type)


def pooled(parts: Iterable[Runs]) -> Runs:
    """Join batches of runs into one."""
    return Runs(*map(np.concatenate, zip(*parts, strict=True)))


@lru_cache(maxsize=2)
def solved(field: Field, user: str) -> SolvedGame:
    """Solve a game once in each process."""
    return SolvedGame(Board(field), user)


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
        speed = learner.select(cell)
        at = Situation(cell, speed, true_type, drifts[now])
        heading = game.heading(at, rng)
        reached, collided = board.roll(at, heading, rng)
        step = Step(cell, speed, heading, reached, collided)
        loss = step.loss
        learner.observe(method.log_likelihood(step), loss)
        losses[now] += loss
        regrets[now] += game.advantage[at]
        switches[now] = learner.switches
        if watcher:
            watcher(step, playing, learner)
        ended = board.field.goal[step.reached]
        learner.end_episode(ended=ended)
        cell = np.where(ended, board.field.start, step.reached)
    return Runs(true_type, losses[:, :-1], regrets[:, :-1], switches[:, :-1])
