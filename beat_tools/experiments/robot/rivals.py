"""The rules that the adapter is compared with on the test bed."""

from collections.abc import Callable

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes import beb
from beat_core.bayes.belief import update_log_belief
from beat_core.bayes.learner import Learner
from beat_core.bayes.selectors import baseline
from beat_core.robot import counting, likelihood, tuning
from beat_core.robot.counting import SECONDS, Step
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model, loss_per_10_m
from beat_core.settings.parameters import Settings
from beat_core.sim.drive import Rule
from beat_core.sim.starter import LEVELS
from beat_tools.experiments.robot.values import ByState

MAIN_LEVELS = LEVELS[::2]  # whole steps; the starters' other levels lie half-way between


class NoBonus(Decision):
    """The adapter with this operator's own counts, but no bonus on them."""

    bonus = 0.0


class NoBeb(NoBonus):
    """The adapter with neither own counts nor bonus, which goes by the types alone."""

    types_weigh = 1e12  # seconds, beside which an operator's own are nothing


class PublishedBeat:
    """Algorithm 1 of the paper, on our model's types and with none of our safeguards.

    Bayes' rule weighs each step in full and forgets nothing. Every k steps, it takes the level of
    least expected loss or, by the paper's schedule, a random one.
    """

    PERIOD = 20  # steps, which make 10 s; with k = 1 it would jump about twice a second

    def __init__(self, model: Model, settings: Settings, lanes: int) -> None:
        self.levels, self.states, self._driven = model.levels, model.states, np.zeros(lanes)
        self._likelihood = likelihood.StepLikelihood(model.counts, style=1, visits=0)
        losses = model.losses(settings["collision_cost"], guarded=settings.is_guarded)
        selector = baseline("beat", losses, model.prior, np.random.default_rng(0))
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

    def __init__(self, model: Model, _settings: Settings, lanes: int) -> None:
        self.states = model.states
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
        flat_out = step.state // counting.STEERINGS == counting.SPEEDS - 1
        self._dwelt += step.seconds * flat_out
        self._move(np.where(_stalled(step), -1, self._dwelt >= 60))


class FiveTypes(_Stepping):
    """A plainer BEAT, with one type for each main level: the starter's types that it suits, pooled.

    Style and stalls each keep a log likelihood that is forgotten over 300 s and bounded, and the
    bonus is the same for every level.
    """

    PRIOR = (0.05, 0.1, 0.2, 0.25, 0.4)

    def __init__(self, model: Model, settings: Settings, lanes: int) -> None:
        super().__init__(model, settings, lanes)

        def loss(counts: Floats) -> Floats:
            collisions, metres = counts[..., counting.COLLISIONS], counts[..., counting.PROGRESS]
            return loss_per_10_m(counts[..., SECONDS], collisions, metres, model.limits.max_speed)

        main = counting.nearest_level(model.levels, np.array(MAIN_LEVELS))
        training = model.table(guarded=settings.is_guarded)[:, main]
        best = loss(training).argmin(axis=1)
        types = np.array([training[best == k].sum(axis=0) for k in range(len(MAIN_LEVELS))])
        types += training.mean(axis=0) / 10  # so that a level nobody prefers is still a type
        self._likelihood = likelihood.StepLikelihood(types, style=1, visits=0)
        stalls = types[..., counting.SIGNS][..., :2].sum(axis=-1)
        self._rate = ((stalls + 0.5) / types[..., SECONDS]).T
        self._loss = loss(types)
        self._style, self._events, self._tried = np.zeros((3, lanes, len(MAIN_LEVELS)))

    def update(self, step: Step) -> None:
        """Take in half a second of driving."""
        step = step._replace(row=step.row % len(MAIN_LEVELS))
        lane, seconds = np.arange(len(self._index)), np.asarray(step.seconds)[:, None]
        keep, rate = np.exp(-seconds / 300), self._rate[step.row]
        steady = (self._dwelt >= 1)[:, None]
        self._style = keep * self._style + steady * self._likelihood.of(step)[1]
        events = keep * self._events + _stalled(step)[..., None] * np.log(rate) - rate * seconds
        self._events = likelihood.bounded(events, 5)
        evidence = self._events + likelihood.bounded(0.05 * self._style, 1.5)
        belief = np.exp(update_log_belief(np.log(self.PRIOR), evidence))
        self._tried *= np.exp(-seconds / 900)
        self._tried[lane, step.row] += step.seconds / 10
        score = beb.optimistic(belief @ self._loss, 0.1, self._tried)
        self._dwelt += step.seconds
        wins = (score.min(axis=1) < 0.98 * score[lane, self._index]) & (self._dwelt >= 5)
        self._move(np.sign(score.argmin(axis=1) - self._index) * wins)


RIVALS: dict[str, Callable[[Model, Settings, int], Rule]] = {
    "by state": ByState,
    "no bonus": NoBonus,
    "no BEB": NoBeb,
    "five types": FiveTypes,
    "published BEAT": PublishedBeat,
    "down on stall": DownOnStall,
}
