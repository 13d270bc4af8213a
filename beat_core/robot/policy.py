"""Chooses the level on a robot, for B operators at once. The dwell wraps every selector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes import beb
from beat_core.bayes.belief import checked_prior, log
from beat_core.bayes.learner import Learner, Selector
from beat_core.bayes.selectors import baseline
from beat_core.names import PUBLISHED_EPSILON
from beat_core.robot import counting
from beat_core.robot.inference import Inference
from beat_core.robot.lanes import Lane, where
from beat_core.robot.model import Model
from beat_core.robot.observer.discretiser import Window
from beat_core.settings.limits import LEVELS

WINDOWS_PER_STEP = 2
EPISODE = 120  # seconds of driving, for the selectors that count episodes
DWELL = 5.0  # seconds of driving between changes
RISE_AFTER = 25.0  # seconds of driving seen since the start or the last doubt, before any rise
MOST_RISE = 2  # levels at a time; a fall may be any size
DOWN_MARGIN, UP_MARGIN = 0.002, 0.025  # shares of the loss by which another level must win
EVEN_OUT = 0.1  # losses are divided by each type's least to this power, so slow types do not rule
BETA = 0.3  # BEB's bonus, as a share of the loss
COUNT = 10.0  # seconds of a type's driving at a level that make one Dirichlet count


@dataclass(frozen=True)
class Options:
    """BEAT's settings, and the floor. An empty prior is the model's."""

    selector: str = "default"
    period: int = 1
    epsilon: Sequence[float] = PUBLISHED_EPSILON
    prior: Sequence[float] = ()
    floor: float = 0.0


class Cautious:
    """The robot's default selector: greedy, with BEB's bonus, and readier to slow than to speed."""

    def __init__(self, model: Model) -> None:
        loss = model.loss / model.loss.min(axis=1, keepdims=True) ** EVEN_OUT
        self._loss = beb.optimistic(loss, BETA, model.counts[..., counting.SECONDS] / COUNT)
        move = np.subtract.outer(np.arange(len(LEVELS)), np.arange(len(LEVELS)))
        self._handicap = 1 + DOWN_MARGIN * (move > 0) + UP_MARGIN * (move < 0)

    def choose(self, learner: Learner) -> Ints:
        """Return the level of least expected loss, if it wins by the margin."""
        return np.asarray(
            ((learner.belief @ self._loss) * self._handicap[learner.current]).argmin(axis=-1)
        )

    def start(self, belief: Floats) -> Ints:
        """Return the level to begin at."""
        return np.asarray((belief @ self._loss).argmin(axis=-1))


class Policy:
    """Windows in, levels out.

    Attributes:
        prior: W in force.
    """

    def __init__(
        self,
        model: Model,
        options: Options | None = None,
        lanes: int = 1,
        rng: np.random.Generator | None = None,
    ) -> None:
        options = options or Options()
        self.model = model
        self.prior = (
            checked_prior(options.prior, len(model.prior)) if options.prior else model.prior
        )
        self._lowest = max(int(np.searchsorted(LEVELS, options.floor, "right")) - 1, 0)
        self._cautious = Cautious(model)
        selector: Selector = self._cautious
        if options.selector != "default":
            rng = rng or np.random.default_rng(0)
            selector = baseline(
                options.selector, model.loss, self.prior, rng, epsilon=options.epsilon
            )
        self._counts_episodes = options.selector != "default"
        self._learner = Learner(self.prior, selector, lanes, options.period)
        self._inference = Inference(model, self.prior, lanes)
        self._windows = 0
        self._seconds: Floats | float = 0.0  # since the last step
        self._driven: Lane = 0.0  # seconds, like the next
        self._seen: Lane = 0.0
        self._changed_at = np.zeros(lanes)
        self.resume(self.prior)

    @property
    def belief(self) -> Floats:
        """The posterior, shape (B, K)."""
        return self._learner.belief

    @property
    def level(self) -> Ints:
        """The index of each chosen level."""
        return self._learner.current

    @property
    def target(self) -> Floats:
        """Each chosen sensitivity."""
        return np.take(LEVELS, self.level)

    def resume(self, belief: Floats, level: Ints | int | None = None) -> None:
        """Go on from a belief, shape (K,) or (B, K), at this level or at its best one."""
        self._learner.log_belief = np.broadcast_to(
            log(belief), self._learner.log_belief.shape
        ).copy()
        self._inference.restart(self._learner.log_belief)
        self.set_level(self._cautious.start(self.belief) if level is None else level)

    def set_level(self, level: Ints | int) -> None:
        """Move to a level, and dwell there."""
        self._learner.current = np.full(len(self._changed_at), np.maximum(level, self._lowest))
        self._changed_at[:] = self._driven

    def observe(self, window: Window) -> bool:
        """Take in half a second, and say whether that completed a step."""
        one = isinstance(window.seconds, float)
        seconds = window.seconds if one else window.seconds[:, None]
        self._inference.add(window, seconds)
        self._seconds = self._seconds + seconds
        self._driven = self._driven + window.driven
        self._seen = where(window.doubted, 0.0, self._seen + window.seconds)
        self._windows += 1
        if self._windows % WINDOWS_PER_STEP:
            return False
        self._step(window)
        return True

    def _step(self, window: Window) -> None:
        learner, seconds, self._seconds = self._learner, self._seconds, 0.0
        learner.log_belief, style = self._inference.step(seconds)
        loss = 0.0
        if self._counts_episodes:
            learner.end_episode(ended=self._driven // EPISODE > learner.episode)
            lost = counting.COLLISION_SECONDS * counting.collisions(window)
            loss = window.seconds - window.metres / self.model.limits.max_speed + lost
        learner.observe(style, loss)
        level = learner.current
        wish = learner.select(learner.state)
        if (wish != level).any():
            highest = level + MOST_RISE * (self._seen >= RISE_AFTER)
            wish = np.minimum(np.maximum(wish, self._lowest), highest)
            learner.current = np.where(self._driven - self._changed_at >= DWELL, wish, level)
            self._changed_at = np.where(learner.current != level, self._driven, self._changed_at)
