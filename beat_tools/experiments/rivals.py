"""The rules that the adapter is compared with on the test bed."""

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes import beb
from beat_core.bayes.belief import update_log_belief
from beat_core.bayes.learner import Learner
from beat_core.bayes.selectors import baseline
from beat_core.robot import counting, likelihood, tuning
from beat_core.robot.counting import SECONDS, Step
from beat_core.robot.model import Model, loss_per_10_m
from beat_core.sim.starter import LEVELS

MAIN_LEVELS = LEVELS[::2]  # whole steps; the starters' other levels lie half-way between


class PublishedBeat:
    """Algorithm 1 of the paper, on our model's types and with none of our safeguards.

    Bayes' rule weighs each step in full and forgets nothing. Every k steps, it takes the level of
    least expected loss or, by the paper's schedule, a random one.
    """

    PERIOD = 20  # steps, which make 10 s; with k = 1 it would jump about twice a second

    def __init__(self, model: Model, lanes: int, rng: np.random.Generator) -> None:
        self.levels, self._driven = model.levels, np.zeros(lanes)
        self._likelihood = likelihood.StepLikelihood(model.counts, collisions=1, style=1)
        selector = baseline("beat", model.loss, model.prior, rng)
        self._learner = Learner(model.prior, selector, lanes, self.PERIOD)
        self.level = np.take(self.levels, self._learner.select(self._learner.state))

    def update(self, step: Step) -> None:
        """Take in half a second of driving."""
        learner = self._learner
        self._driven += step.driven
        learner.observe(np.add(*self._likelihood.of(step)))
        learner.end_episode(ended=self._driven // tuning.EPISODE > learner.episode)
        self.level = np.take(self.levels, learner.select(learner.state))


class _Stepping:
    """A rule that starts in the middle, and moves one main level at a time."""

    levels: tuple[float, ...] = MAIN_LEVELS

    def __init__(self, lanes: int) -> None:
        self._index: Ints = np.full(lanes, len(MAIN_LEVELS) // 2)
        self._dwelt: Floats = np.zeros(lanes)

    @property
    def level(self) -> Floats:
        """Each lane's level."""
        return np.take(MAIN_LEVELS, self._index)

    def _move(self, by: Ints) -> None:
        self._index = np.clip(self._index + by, 0, len(MAIN_LEVELS) - 1)
        self._dwelt *= by == 0


def _stalled(step: Step) -> Ints:
    return np.isin(step.sign, (counting.STALL, counting.STALL_AND_BACK_OFF)).astype(int)


class DownOnStall(_Stepping):
    """One level down on a stall; one up after 60 s at full speed without one."""

    def update(self, step: Step) -> None:
        """Take in half a second of driving."""
        flat_out = step.state // (len(counting.STEER_CUTS) + 1) == len(counting.SPEED_CUTS)
        self._dwelt += step.seconds * flat_out
        self._move(np.where(_stalled(step), -1, self._dwelt >= 60))


class FiveTypes(_Stepping):
    """A plainer BEAT, with one type for each main level: the training operators whom it suits.

    Style and stalls each keep a log likelihood that is forgotten over 300 s and bounded, and the
    bonus is the same for every level.
    """

    PRIOR = (0.05, 0.1, 0.2, 0.25, 0.4)

    def __init__(self, training: Floats, max_speed: float, lanes: int) -> None:
        super().__init__(lanes)

        def loss(counts: Floats) -> Floats:
            collisions, metres = counts[..., counting.COLLISIONS], counts[..., counting.METRES]
            return loss_per_10_m(counts[..., SECONDS], collisions, metres, max_speed)

        best = loss(training).argmin(axis=1)
        types = np.array([training[best == k].sum(axis=0) for k in range(len(MAIN_LEVELS))])
        types += training.mean(axis=0) / 10  # so that a level nobody prefers is still a type
        self._likelihood = likelihood.StepLikelihood(types, collisions=0, style=1)
        stalls = types[..., counting.SIGNS][..., :2].sum(axis=-1)
        self._rate = ((stalls + 0.5) / types[..., SECONDS]).T
        self._loss = loss(types)
        self._style, self._events, self._tried = np.zeros((3, lanes, len(MAIN_LEVELS)))

    def update(self, step: Step) -> None:
        """Take in half a second of driving."""
        lane, seconds = np.arange(len(self._index)), np.asarray(step.seconds)[:, None]
        keep, rate = np.exp(-seconds / 300), self._rate[step.level]
        steady = (self._dwelt >= 1)[:, None]
        self._style = keep * self._style + steady * self._likelihood.of(step)[1]
        events = keep * self._events + _stalled(step)[..., None] * np.log(rate) - rate * seconds
        self._events = likelihood.bounded(events, 5)
        evidence = self._events + likelihood.bounded(0.05 * self._style, 1.5)
        belief = np.exp(update_log_belief(np.log(self.PRIOR), evidence))
        self._tried *= np.exp(-seconds / 900)
        self._tried[lane, step.level] += step.seconds / 10
        score = beb.optimistic(belief @ self._loss, 0.1, self._tried)
        self._dwelt += step.seconds
        wins = (score.min(axis=1) < 0.98 * score[lane, self._index]) & (self._dwelt >= 5)
        self._move(np.sign(score.argmin(axis=1) - self._index) * wins)
