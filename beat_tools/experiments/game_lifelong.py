"""The game with no types and no labels: each finished run adds a record, and types emerge.

A record counts steps with and without a slip, and the loss of episodes played at each speed. Only
the slips identify a type: evidence that also depends on the speed splits one kind of user into a
type for each speed, each confirming itself.

R sites learn side by side, each from its own users.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Bools, Floats, Ints
from beat_core.bayes import beb
from beat_core.bayes.learner import Learner
from beat_core.bayes.mixture import Fitter, Mixture
from beat_core.bayes.selectors import Greedy
from beat_core.game.board import Board, Step
from beat_core.game.methods import Method
from beat_core.game.rules import EPISODES
from beat_core.game.settings import SPEEDS
from beat_core.game.solved import SolvedGame
from beat_tools.experiments.game_runs import Runs, play_runs
from beat_tools.jobs import Progress, silent

SLIPS = slice(0, 2)
PLAYED = slice(2, 2 + len(SPEEDS))
LOSS = slice(PLAYED.stop, PLAYED.stop + len(SPEEDS))
MOST_TYPES = 12
BETA = 0.6  # of the loss
ONE_SPEED = 0.8  # an episode counts for a speed that had this share of its steps


def _weights(tables: Floats) -> Floats:
    weights = np.zeros_like(tables)
    weights[..., SLIPS] = np.log(beb.posterior_mean(tables[..., SLIPS] + 1))
    return weights


FITTER = Fitter(_weights, price=6.0, most=MOST_TYPES)


@dataclass(frozen=True)
class Lifetime:
    """For each user in turn and each site, shape (U, R): their run, and the type they fit best."""

    runs: list[Runs]
    types_known: Ints  # after that user
    explained_by_own_kind: Bools  # most users of their best type, after that user, are like them


def live(
    game: SolvedGame, arrivals: Ints, rng: np.random.Generator, progress: Progress = silent
) -> Lifetime:
    """Serve the users whose hidden types are `arrivals`, shape (U, R), one after another."""
    users, sites = arrivals.shape
    records = np.zeros((sites, users, LOSS.stop))
    mixtures = [Mixture(np.zeros((1, records.shape[2])), np.zeros(1), np.zeros((0, 1)))] * sites
    runs, known, own_kind = [], np.zeros_like(arrivals), np.zeros(arrivals.shape, bool)
    for user, true_type in enumerate(arrivals):
        recorder = _Recorder(game.board, sites)
        method = _method(game.board, mixtures, records)
        runs.append(play_runs(game, method, true_type, rng, watcher=recorder.see))
        records[:, user] = recorder.records(runs[-1].losses)
        for site in range(sites):
            mixtures[site] = mixture = FITTER.fit(mixtures[site], records[site, : user + 1], 2)
            members = mixture.membership[:, mixture.membership[-1].argmax()]
            alike = arrivals[: user + 1, site] == true_type[site]
            known[user, site] = len(mixture.base)
            own_kind[user, site] = members[alike].sum() > members.sum() / 2
        progress((user + 1) / users)
    return Lifetime(runs, known, own_kind)


def _method(board: Board, mixtures: list[Mixture], records: Floats) -> Method:
    """Return greedy choice on each site's types, with BEB's bonus for rarely tried speeds."""
    site = np.arange(len(mixtures))
    prior = np.zeros((len(site), MOST_TYPES))
    tables = np.zeros((len(site), MOST_TYPES, records.shape[2]))
    for i, mixture in enumerate(mixtures):
        prior[i, : len(mixture.base)] = mixture.prior
        tables[i, : len(mixture.base)] = FITTER.tables(mixture, records[i])
    weights, played, loss = _weights(tables), tables[..., PLAYED], tables[..., LOSS]
    usual = (loss.sum(-1, keepdims=True) + 1e-6) / (played.sum(-1, keepdims=True) + 1e-6)
    mean = (loss + usual) / (played + 1)
    return Method(
        Greedy(beb.optimistic(mean, BETA, played / 2)),
        prior,
        lambda step: weights[site, :, board.slipped(step) * 1],
    )


class _Recorder:
    """Counts one run at each site."""

    def __init__(self, board: Board, sites: int) -> None:
        self._board, self._site = board, np.arange(sites)
        self._records = np.zeros((sites, LOSS.stop))
        self._steps = np.zeros((sites, EPISODES, len(SPEEDS)))

    def see(self, step: Step, playing: Bools, learner: Learner) -> None:
        self._records[self._site, self._board.slipped(step) * 1] += playing
        self._steps[self._site, np.minimum(learner.episode, EPISODES - 1), step.speed] += playing

    def records(self, losses: Floats) -> Floats:
        played = beb.posterior_mean(self._steps) >= ONE_SPEED
        self._records[:, PLAYED] = played.sum(axis=1)
        self._records[:, LOSS] = (played * losses[..., None]).sum(axis=1)
        return self._records
