"""The BEAT paper's experiments on the game. Each returns points for `charts`."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

import numpy as np
from scipy import special

from beat_core.arrays import Bools, Floats
from beat_core.bayes.estimates import Estimate
from beat_core.bayes.learner import Learner
from beat_core.game.board import Step
from beat_core.game.field import load_field
from beat_core.game.methods import known_method
from beat_core.game.rules import TYPES
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.solved import SolvedGame
from beat_core.names import SELECTORS
from beat_tools.experiments.game_runs import play_runs
from beat_tools.experiments.game_training import play_training
from beat_tools.experiments.paper.charts import Point
from beat_tools.experiments.repeats import GameExperiment, solved

Experiment = Callable[[SolvedGame, np.random.Generator], Iterator[Point]]

RUNS = 1200
STEPS = range(0, 241, 12)  # the shortest runs are a little longer
LABELS = {
    "beat": "published BEAT",
    "exp3": "EXP-3",
    "static": "best static",
    "oracle": "each type's best",
}


def subsets(size: int) -> list[tuple[int, ...]]:
    """Return every population of this many types."""
    return list(itertools.combinations(range(len(BALLS)), size))


def run(experiment: Experiment, user: str, rng: np.random.Generator) -> list[Point]:
    """Run one experiment for one kind of user."""
    return list(experiment(solved(load_field(), user), rng))


def phase_transition(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Figure 2: the mean loss of 400 episodes at each ball and speed."""
    mean, variance = play_training(game, 400, rng).losses()
    for (k, ball), (z, speed) in itertools.product(enumerate(BALLS), enumerate(SPEEDS)):
        yield Point(
            "phase_transition", game.user, f"ball {ball}", speed, mean[k, z], variance[k, z] ** 0.5
        )


def baselines(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Each selector's regret on the whole population."""
    for name in SELECTORS:
        runs = GameExperiment(game.board.field, game.user, name).known(rng, RUNS)
        yield Point("baselines", game.user, "regret", name, *runs.regret)


def diversity(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Figure 3: every selector is told the population, and plays each of its members equally."""
    lanes = []
    for size in range(1, len(BALLS) + 1):
        members = [
            (np.isin(range(len(BALLS)), s) / size, k, size) for s in subsets(size) for k in s
        ]
        lanes += members * (240 // len(members))
    prior, true_type, sizes = map(np.array, zip(*lanes, strict=True))
    best = game.loss.min(axis=1)[true_type]
    exact = {"static": game.loss[true_type, (prior @ game.loss).argmin(axis=1)], "oracle": best}
    for name in ("beat", "exp3", "static", "oracle", "greedy", "default"):
        loss = exact.get(name)
        if loss is None:
            runs = play_runs(game, known_method(game, name, rng, prior=prior), true_type, rng)
            loss = best + runs.regrets.mean(axis=1)
        for size in np.unique(sizes).tolist():
            mean, se = Estimate.of(loss[sizes == size], true_type[sizes == size])
            yield Point(
                "diversity", game.user, LABELS.get(name, name), size, mean, se * (name not in exact)
            )


def identification(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Figure 4, and Corollary 1 for balls 5 and 2, which differ in nothing but their slip."""
    true_type, history = np.arange(RUNS) % len(BALLS), list[Floats]()

    def watch(_step: Step, _playing: Bools, learner: Learner) -> None:
        if len(history) <= STEPS[-1]:
            history.append(learner.log_belief)

    method = known_method(game, "beat", rng)
    history.append(np.tile(np.log(method.prior), (RUNS, 1)))
    play_runs(game, method, true_type, rng, watcher=watch)
    for (k, ball), step in itertools.product(enumerate(BALLS), STEPS):
        belief = np.exp(history[step][true_type == k, k])
        yield Point("identification", game.user, f"ball {ball}", step, *Estimate.of(belief))
    panel = f"ball 5 against ball 2, {game.user}"
    divergence = special.rel_entr(TYPES[1].happens[0], TYPES[0].happens[0]).sum()
    for step in STEPS:
        five = history[step][true_type == 1]
        yield Point("convergence", panel, "measured", step, *Estimate.of(five[:, 1] - five[:, 0]))
        yield Point("convergence", panel, "KL prediction", step, divergence * step, 0)


EXPERIMENTS = (baselines, diversity, phase_transition, identification)
