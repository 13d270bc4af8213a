"""The training phase: what can be learned from played episodes whose ball is known.

The baselines use the paper's plain tables. The default fits each type's transition model (the
room that it needs and how often it slips), solves that MDP as Algorithm 1 does, and then corrects
the result by the losses that were really measured.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from beat_core.arrays import Bools, Floats, Ints
from beat_core.bayes import beb
from beat_core.bayes.learner import Learner
from beat_core.bayes.selectors import Fixed, baseline
from beat_core.errors import BeatError
from beat_core.game.board import Board, Step
from beat_core.game.rules import STRAIGHT, Ball
from beat_core.game.settings import BALLS, SPEEDS, USERS
from beat_core.game.solved import EVEN_PRIOR, Method, SolvedGame
from beat_tools.experiments.game_runs import play_runs

REACH = 7  # cells; a displacement is -REACH..REACH each way
PAIRS = (len(BALLS), len(SPEEDS))
SURPRISE = 1e-4  # the chance of a step that the fitted model forbids
MODEL_ERROR = 0.01  # least share by which a solved loss is taken to be off


@dataclass(frozen=True)
class Episodes:
    """Played steps, each with its ball and the number of its episode; shapes (T,)."""

    steps: Step
    ball: Ints
    episode: Ints

    def losses(self) -> tuple[Floats, Floats]:
        """Return the mean loss of each ball at each speed, and the variance of that mean."""
        _, first, index = np.unique(self.episode, return_index=True, return_inverse=True)
        totals = np.bincount(index, self.steps.loss)
        pair = self.ball[first] * len(SPEEDS) + self.steps.speed[first]
        count, total, squares = (
            np.bincount(pair, totals**power, np.prod(PAIRS)).reshape(PAIRS) for power in range(3)
        )
        if not count.all():
            ball, speed = np.argwhere(count == 0)[0]
            raise BeatError(f"no training episode has ball {BALLS[ball]} at speed {SPEEDS[speed]}")
        mean = total / count
        # Pooled over speeds, with one episode's worth of a guess so that a single trial will do.
        scatter = (squares - total * mean).sum(axis=1) + (0.3 * mean.mean(axis=1)) ** 2
        return mean, (scatter / ((count - 1).sum(axis=1) + 1))[:, None] / count


def play_training(game: SolvedGame, per_pair: int, rng: Generator) -> Episodes:
    """Let the simulated user play every ball at every speed."""
    ball, speed = np.indices((*PAIRS, per_pair))[:2].reshape(2, -1)
    method = Method(Fixed(speed), np.ones(1), lambda step: np.zeros((len(step.cell), 1)))
    seen: list[tuple[Ints | Bools, ...]] = []

    def watch(step: Step, playing: Bools, _learner: Learner) -> None:
        seen.append((np.flatnonzero(playing), *(part[playing] for part in step)))

    play_runs(game, method, ball, rng, episodes=1, watcher=watch)
    episode, *parts = map(np.concatenate, zip(*seen, strict=True))
    return Episodes(Step(*parts), ball[episode], episode)


def learned_method(
    board: Board, played: Episodes, name: str, rng: Generator, true_type: Ints | int | None = None
) -> Method:
    """Return the named method for a learner that knows the field, and no ball's size or slip."""
    if name == "default":
        return _fitted(board, played)

    def outcome(step: Step) -> Ints:
        along, across = board.displacement(step)
        return (along + REACH) * (2 * REACH + 1) + across + REACH

    counts = np.full((*PAIRS, (2 * REACH + 1) ** 2), 0.1)
    np.add.at(counts, (played.ball, played.steps.speed, outcome(played.steps)), 1)
    table = np.log(beb.posterior_mean(counts)).transpose(1, 2, 0)
    selector = baseline(name, played.losses()[0], EVEN_PRIOR, rng, true_type=true_type)
    return Method(selector, EVEN_PRIOR, lambda step: table[step.speed, outcome(step)])


def _fitted(board: Board, played: Episodes) -> Method:
    """Fit each ball and the drift, solve that game, and correct it by the measured losses."""
    measured, noise = played.losses()
    steps = played.steps
    _, across = board.displacement(steps)
    clearance, slipped = board.field.clearance[steps.reached], board.slipped(steps)
    balls = []
    for mine in (played.ball == k for k in range(len(BALLS))):
        room = min(clearance[mine].min(), board.field.clearance[board.field.start])
        balls.append(Ball(room, (slipped[mine].sum() + 1) / (mine.sum() + 2)))
    clean = ~slipped & ~steps.collided
    drift = np.bincount(np.abs(across[clean]), minlength=STRAIGHT + 1).astype(float) + 0.5
    drift = np.concatenate([drift[:0:-1], 2 * drift[:1], drift[1:]])
    fitted = Board(board.field, balls, beb.posterior_mean(drift)[None])

    def agreement(game: SolvedGame) -> float:
        return float(game.choice_log_likelihood(steps)[np.arange(len(across)), played.ball].sum())

    game = max((SolvedGame(fitted, user) for user in USERS), key=agreement)
    # Empirical Bayes: trust the measured losses as far as they differ by more than their noise.
    miss, noise = measured / game.loss - 1, noise / game.loss**2
    shared = miss.mean(axis=1, keepdims=True)
    excess = np.average((miss - shared) ** 2 - noise, weights=1 / noise)
    model_error = max(float(excess), MODEL_ERROR**2)
    correction = 1 + shared + (miss - shared) * model_error / (model_error + noise)

    def motion(step: Step) -> Floats:
        return np.asarray(np.logaddexp(fitted.log_likelihood(step), np.log(SURPRISE)))

    return Method(game.selector(correction), EVEN_PRIOR, motion)
