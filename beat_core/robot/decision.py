"""The whole decision: a step of driving comes in, the belief moves, and a level is chosen.

A step is evidence in two ways: by its collisions or their absence, and by its *style*, which is how
the steering and the speed changed. The *loss* of a level is the seconds that 10 metres cost there.
"""

import numpy as np

from beat_core.arrays import Floats, Ints, LaneFloat, LaneInt, where
from beat_core.bayes import beb
from beat_core.bayes.belief import checked_prior, log, update_log_belief
from beat_core.bayes.learner import Learner, Selector
from beat_core.bayes.selectors import baseline
from beat_core.robot import counting, tuning
from beat_core.robot.likelihood import StepLikelihood, bounded
from beat_core.robot.model import Model
from beat_core.settings.parameters import Settings


class Cautious:
    """The robot's default selector: the level of least expected loss, if it wins by a margin."""

    def __init__(self, model: Model) -> None:
        # Slow types lose more at every level, and would otherwise outvote likelier ones.
        loss = model.loss / model.loss.min(axis=1, keepdims=True) ** tuning.EVEN_OUT
        tried = model.counts[..., counting.SECONDS] / tuning.BONUS_HALVED_BY
        self.loss = beb.optimistic(loss, tuning.BONUS, tried)  # next to no effect; see `tuning`
        fall = np.subtract.outer(model.levels, model.levels)  # from each level to each other
        self._margins = 1 + tuning.DOWN_MARGIN * (fall > 0) + tuning.UP_MARGIN * (fall < 0)

    def choose(self, learner: Learner) -> Ints:
        """Return the index of a level for each lane."""
        expected = learner.belief @ self.loss
        return np.asarray((expected * self._margins[learner.current]).argmin(axis=-1))


class Decision(Learner):
    """The one owner of the belief and of the chosen level, for one operator or for many lanes.

    From `Learner` it has `belief`, and `current`, which is the index of each lane's level.
    """

    def __init__(self, model: Model, settings: Settings, lanes: int = 1) -> None:
        self.model, self.levels, name = model, model.levels, settings["selector"]
        self.prior = model.prior
        if settings["prior"]:
            self.prior = checked_prior(settings["prior"], len(model.prior))
        self._cautious = Cautious(model)
        selector: Selector = self._cautious
        if name != "default":
            rng = np.random.default_rng(0)
            selector = baseline(name, model.loss, self.prior, rng, epsilon=settings["epsilon"])
        super().__init__(self.prior, selector, lanes, settings["period"])
        self._likelihood = StepLikelihood(
            model.counts, collisions=tuning.COLLISION_WEIGHT, style=tuning.STYLE_WEIGHT
        )
        # This is what to believe if the operator or the site has just changed.
        favour = np.exp(tuning.FASTER_TYPES_BY * model.best_levels / (len(model.levels) - 1))
        self._afresh = self.prior * favour / (self.prior @ favour)
        self._lowest = model.level_below(settings["min_sensitivity"])
        self._steps: list[counting.Step] = []  # that have come since the last choice
        self._driven: LaneFloat = 0.0  # seconds in all
        self._seen: LaneFloat = 0.0  # seconds that were seen to be safe, since the last doubt
        self.resume(self.prior)

    @property
    def level(self) -> Floats:
        """The level chosen for each lane."""
        return np.take(self.levels, self.current)

    def update(self, step: counting.Step) -> None:
        """Take in half a second of driving. Once a second, update the belief and choose."""
        self._driven = self._driven + step.driven
        self._seen = where(step.doubted, 0.0, self._seen + step.seconds)
        self._steps.append(step)
        if len(self._steps) == tuning.STEPS_A_CHOICE:
            self.catch_up()

    def catch_up(self) -> None:
        """Act on the steps so far. Call it before the belief is taken down, or one may be lost."""
        if self._steps:
            self._update_belief(self._steps)
            self._choose()
            self._steps = []

    def resume(self, belief: Floats, index: LaneInt | None = None) -> None:
        """Go on from a belief, at the level with this index. Any selector starts as `Cautious`."""
        self.log_belief = np.broadcast_to(log(belief), self.log_belief.shape).copy()
        self._style = np.zeros_like(self.log_belief)
        self.move_to((belief @ self._cautious.loss).argmin(axis=-1) if index is None else index)

    def move_to(self, index: LaneInt) -> None:
        """Go to the level with this index, and stay for at least the dwell time."""
        self.current = np.full(len(self.current), np.maximum(index, self._lowest))
        self._changed_at = self._driven

    def _update_belief(self, steps: list[counting.Step]) -> None:
        """Apply Bayes' rule, in a way that survives a model that is somewhat wrong.

        Collisions mean the same on any robot, so they stay in the belief for good. Style is less to
        be trusted, so its sum fades and is bounded. Between taking the old sum out of the belief
        and putting the new one in, the belief drifts a little: the operator may have changed.
        """
        log_collisions, log_style = self._likelihood.of(*steps)
        seconds = np.asarray(sum(step.seconds for step in steps))[..., None]
        belief = np.exp(update_log_belief(self.log_belief, log_collisions - bounded(self._style)))
        belief += (self._afresh - belief) * (seconds / tuning.CHANGE_EVERY)
        self.log_belief = np.log(belief + 1e-300)
        self._style = (self._style + log_style) * (1 - seconds / tuning.STYLE_MEMORY)
        self.observe(bounded(self._style), np.asarray(sum(map(self.model.seconds_lost, steps))))

    def _choose(self) -> None:
        """Ask the selector, and then hold its wish to the floor, a slow rise and the dwell time."""
        # The published selectors explore less with each episode, so driving is cut into those.
        self.end_episode(ended=self._driven // tuning.EPISODE > self.episode)
        before = self.current
        wish = self.select(self.state)  # this sets `current`; a robot's choice ignores the state
        if (wish != before).any():
            highest = before + tuning.MOST_RISE * (self._seen >= tuning.RISE_AFTER)
            allowed = np.minimum(np.maximum(wish, self._lowest), highest)
            has_dwelt = self._driven - self._changed_at >= tuning.DWELL
            self.current = np.where(has_dwelt, allowed, before)
            self._changed_at = where(self.current != before, self._driven, self._changed_at)
