"""The BEAT paper's experiments on the game. Each yields points for `charts`."""

import itertools
from collections.abc import Iterator

import numpy as np
from scipy import special

from beat_core.arrays import Bools
from beat_core.bayes.estimates import Estimate
from beat_core.bayes.learner import Learner
from beat_core.game.board import Step
from beat_core.game.rules import TYPES
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.solved import SolvedGame
from beat_core.names import SELECTORS
from beat_tools.experiments.game_runs import play_runs
from beat_tools.experiments.game_training import play_training
from beat_tools.experiments.paper.charts import Point

EVERYONE = np.tile(np.arange(len(BALLS)), 200)  # the true type of each run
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


def phase_transition(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Figure 2: the mean loss of 400 episodes at each ball and speed."""
    mean, variance = play_training(game, 400, rng).losses()
    for (k, ball), (z, speed) in itertools.product(enumerate(BALLS), enumerate(SPEEDS)):
        loss = Estimate(mean[k, z], variance[k, z] ** 0.5)
        yield ("phase_transition", game.user, f"ball {ball}", speed), loss


def baselines(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Each selector's regret on the whole population."""
    for name in SELECTORS:
        method = game.method(name, rng, true_type=EVERYONE)
        runs = play_runs(game, method, EVERYONE, rng)
        yield ("baselines", game.user, "regret", name), runs.regret


def diversity(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Figure 3: every selector is told the population, and plays each of its members equally."""
    cases = []
    for size in range(1, len(BALLS) + 1):
        members = [(population, k) for population in subsets(size) for k in population]
        for population, k in members * (240 // len(members)):
            weights = np.isin(range(len(BALLS)), population) / size
            cases.append((weights, k, size))
    prior, true_type, sizes = map(np.array, zip(*cases, strict=True))
    best = game.loss.min(axis=1)[true_type]
    exact = {"static": game.loss[true_type, (prior @ game.loss).argmin(axis=1)], "oracle": best}
    for name in ("beat", "exp3", "static", "oracle", "greedy", "default"):
        loss = exact.get(name)
        if loss is None:
            runs = play_runs(game, game.method(name, rng, prior=prior), true_type, rng)
            loss = best + runs.regrets.mean(axis=1)
        for size in np.unique(sizes).tolist():
            mean, se = Estimate.of(loss[sizes == size], true_type[sizes == size])
            place = ("diversity", game.user, LABELS.get(name, name), size)
            yield place, Estimate(mean, 0 if name in exact else se)


def identification(game: SolvedGame, rng: np.random.Generator) -> Iterator[Point]:
    """Figure 4, and Corollary 1 for balls 5 and 2, which differ in nothing but their slip."""
    method = game.method("beat", rng)
    history = [np.tile(np.log(method.prior), (len(EVERYONE), 1))]  # the log belief at each step

    def watch(_step: Step, _playing: Bools, learner: Learner) -> None:
        if len(history) <= STEPS[-1]:
            history.append(learner.log_belief)

    play_runs(game, method, EVERYONE, rng, watcher=watch)
    for (k, ball), step in itertools.product(enumerate(BALLS), STEPS):
        belief = np.exp(history[step][k == EVERYONE, k])
        yield ("identification", game.user, f"ball {ball}", step), Estimate.of(belief)
    panel = f"ball 5 against ball 2, {game.user}"
    divergence = special.rel_entr(TYPES[1].happens[0], TYPES[0].happens[0]).sum()
    for step in STEPS:
        five = history[step][EVERYONE == 1]
        log_odds = five[:, 1] - five[:, 0]
        yield ("convergence", panel, "measured", step), Estimate.of(log_odds)
        yield ("convergence", panel, "KL prediction", step), Estimate(divergence * step, 0)


EXPERIMENTS = (baselines, diversity, phase_transition, identification)
