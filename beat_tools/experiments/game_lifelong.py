"""The game with no types and no labels: each finished run adds a record, and types emerge.

A record counts steps with and without a slip, and the loss of episodes played at each speed. Only
the slips identify a type: evidence that also depends on the speed splits one kind of user into a
type for each speed, each confirming itself.

R sites learn side by side, each from its own users.
"""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from beat_core.arrays import Bools, Floats, Ints
from beat_core.bayes import beb
from beat_core.bayes.learner import Learner
from beat_core.bayes.mixture import Fitter, Mixture
from beat_core.bayes.selectors import Greedy
from beat_core.game.board import Board, Step
from beat_core.game.settings import EPISODES, SPEEDS
from beat_core.game.solved import Method, SolvedGame
from beat_tools.experiments.game_runs import Runs, play_runs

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


def live(game: SolvedGame, arrivals: Ints, rng: Generator) -> Iterator[tuple[Runs, list[Mixture]]]:
    """Serve the users whose hidden types are `arrivals`, shape (U, R), one after another.

    Yields:
        The run of each site's latest user, and the types that each site knows after it.
    """
    users, sites = arrivals.shape
    records = np.zeros((sites, users, LOSS.stop))
    blank = Mixture(np.zeros((1, LOSS.stop)), np.zeros(1), np.zeros((0, 1)))
    mixtures = [blank] * sites
    for user, true_type in enumerate(arrivals):
        method = _method(game.board, mixtures, records)
        runs, records[:, user] = _recorded(game, method, true_type, rng)
        for site in range(sites):
            mixtures[site] = FITTER.fit(mixtures[site], records[site, : user + 1], rounds=2)
        yield runs, mixtures.copy()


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
    selector = Greedy(beb.optimistic(mean, BETA, played / 2))

    def motion(step: Step) -> Floats:
        return weights[site, :, board.slipped(step).astype(int)]

    return Method(selector, prior, motion)


def _recorded(game: SolvedGame, method: Method, balls: Ints, rng: Generator) -> tuple[Runs, Floats]:
    """Play one run at each site, and return the runs with a record of each."""
    site = np.arange(len(balls))
    records = np.zeros((len(site), LOSS.stop))
    steps = np.zeros((len(site), EPISODES, len(SPEEDS)))

    def count(step: Step, playing: Bools, learner: Learner) -> None:
        records[site, game.board.slipped(step).astype(int)] += playing
        steps[site, np.minimum(learner.episode, EPISODES - 1), step.speed] += playing

    runs = play_runs(game, method, balls, rng, watcher=count)
    played = beb.posterior_mean(steps) >= ONE_SPEED
    records[:, PLAYED] = played.sum(axis=1)
    records[:, LOSS] = (played * runs.losses[..., None]).sum(axis=1)
    return runs, records
