"""Simulations of the game and the chain, repeated until their error is small.

Work is cut into parts with seeds of their own, so results never depend on the number of workers.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.game.board import Board
from beat_core.game.field import Field
from beat_core.game.methods import known_method
from beat_core.game.rules import EPISODES
from beat_core.game.settings import BALLS
from beat_core.game.solved import SolvedGame
from beat_tools.experiments.chain import simulate_chain
from beat_tools.experiments.game_lifelong import live
from beat_tools.experiments.game_runs import Runs, play_runs
from beat_tools.experiments.game_training import Episodes, learned_method, play_training
from beat_tools.jobs import Progress, run_jobs, silent

GAME_ERROR, CHAIN_ERROR = 0.01, 8.0
MOST_ROUNDS = 12
MOST_LANES = 3000

T = TypeVar("T")


@lru_cache(maxsize=2)
def solved(field: Field, user: str) -> SolvedGame:
    """Solve a game once in each process."""
    return SolvedGame(Board(field), user)


@dataclass(frozen=True)
class GameExperiment:
    """Each method plays one part. It returns a row a sample: regret, then each type's switches."""

    field: Field
    user: str = "optimal"
    selector: str = "default"
    episodes: int = EPISODES

    def known(self, rng: np.random.Generator, runs: int, people: Episodes | None = None) -> Runs:
        """Play runs with the rules known, or with what people's episodes taught."""
        game, true_type = solved(self.field, self.user), np.arange(runs) % len(BALLS)
        if people:
            method = learned_method(game.board, people, self.selector, rng, true_type)
        else:
            method = known_method(game, self.selector, rng, true_type=true_type)
        return play_runs(game, method, true_type, rng, episodes=self.episodes)

    def learned(self, rng: np.random.Generator, runs: int, per_pair: int) -> Runs:
        """Train once on simulated episodes, and play runs."""
        return self.known(rng, runs, play_training(solved(self.field, self.user), per_pair, rng))

    def lifelong(
        self, rng: np.random.Generator, sites: int, users: int, progress: Progress
    ) -> list[Runs]:
        """Return the last third of the users at each site."""
        arrivals = rng.integers(len(BALLS), size=(users, sites))
        last = live(solved(self.field, self.user), arrivals, rng, progress).runs[-(users // 3) :]
        fields = (np.array(part) for part in zip(*(vars(r).values() for r in last), strict=True))
        return [Runs(*site) for site in zip(*(part.swapaxes(0, 1) for part in fields), strict=True)]


def pooled(parts: list[Runs]) -> Runs:
    """Join runs."""
    return Runs(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def between(parts: list[Runs]) -> Estimate:
    """Return the regret over parts that each learned for themselves, with the error among them."""
    return Estimate.of(np.array([part.regrets.mean() for part in parts]))


def until_precise(
    part: Callable[[np.random.Generator], T],
    error: Callable[[list[T]], float],
    *,
    at_a_time: int,
    rounds: int,
    seed: int,
    jobs: int,
    progress: Progress = silent,
) -> list[T]:
    """Run parts, a round at a time, until `error` of them all is at most 1."""
    done: list[T] = []
    needed = float(at_a_time)

    def report(share: float) -> None:
        progress((len(done) + share * at_a_time) / needed)

    for _ in range(rounds):
        work = [(part, np.random.default_rng([seed, len(done) + n])) for n in range(at_a_time)]
        done += run_jobs(work, jobs, report)
        if error(done) <= 1:
            break
        needed = max(error(done) ** 2 * len(done), len(done) + at_a_time)
    return done


def chain_totals(selector: str, runs: int, rng: np.random.Generator) -> Floats:
    """Return each run's total reward."""
    return np.asarray(simulate_chain(selector, rng, runs).sum(axis=0))
