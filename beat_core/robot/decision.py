"""The whole decision: a step of driving comes in, the belief moves, and a level is chosen."""

from __future__ import annotations  # or the hints would load numpy.random as the node starts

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

STEPS_A_SECOND = tuning.SECOND // tuning.STEP


class Cautious:
    """The robot's default selector: the level of least expected loss, if it wins by a margin."""

    def __init__(self, model: Model) -> None:
        loss = model.loss / model.loss.min(axis=1, keepdims=True) ** tuning.EVEN_OUT
        tried = model.counts[..., counting.SECONDS] / tuning.BONUS_HALVED_BY
        self.loss = beb.optimistic(loss, tuning.BONUS, tried)
        fall = np.subtract.outer(model.levels, model.levels)  # from each level to each other
        self._margins = 1 + tuning.DOWN_MARGIN * (fall > 0) + tuning.UP_MARGIN * (fall < 0)

    def choose(self, learner: Learner) -> Ints:
        """Return the index of a level for each lane."""
        expected = learner.belief @ self.loss
        return np.asarray((expected * self._margins[learner.current]).argmin(axis=-1))


class Decision(Learner):
    """The one owner of the belief and of the chosen level, for one operator or for many lanes."""

    def __init__(
        self,
        model: Model,
        settings: Settings,
        lanes: int = 1,
        rng: np.random.Generator | None = None,
    ) -> None:
        self.model, self.levels, name = model, model.levels, settings["selector"]
        self.prior = model.prior
        if settings["prior"]:
            self.prior = checked_prior(settings["prior"], len(model.prior))
        self._cautious = Cautious(model)
        selector: Selector = self._cautious
        if name != "default":
            rng = rng or np.random.default_rng(0)
            selector = baseline(name, model.loss, self.prior, rng, epsilon=settings["epsilon"])
        super().__init__(self.prior, selector, lanes, settings["period"] * STEPS_A_SECOND)
        self._likelihood = StepLikelihood(
            model.counts, collisions=tuning.COLLISION_WEIGHT, style=tuning.STYLE_WEIGHT
        )
        favour = np.exp(tuning.FASTER_TYPES_BY * model.best_levels / (len(model.levels) - 1))
        self._after_change = self.prior * favour / (self.prior @ favour)
        self._lowest = model.level_below(settings["min_sensitivity"])
        self._driven: LaneFloat = 0.0  # seconds in all
        self._seen: LaneFloat = 0.0  # seconds that were seen to be safe, since the last doubt
        self.resume(self.prior)

    @property
    def level(self) -> Floats:
        """The level chosen for each lane. `current` holds its index."""
        return np.take(self.levels, self.current)

    def update(self, step: counting.Step) -> None:
        """Take in half a second of driving, and choose once a second."""
        self._update_belief(step)
        self._driven = self._driven + step.driven
        self._seen = where(step.doubted, 0.0, self._seen + step.seconds)
        if self.step[0] % STEPS_A_SECOND:
            self._choose()

    def resume(self, belief: Floats, level: LaneInt | None = None) -> None:
        """Go on from a belief, at the level with this index or else at the belief's best."""
        self.log_belief = np.broadcast_to(log(belief), self.log_belief.shape).copy()
        self._style = np.zeros_like(self.log_belief)
        self.move_to((belief @ self._cautious.loss).argmin(axis=-1) if level is None else level)

    def move_to(self, level: LaneInt) -> None:
        """Go to the level with this index, and dwell there."""
        self.current = np.full(len(self.current), np.maximum(level, self._lowest))
        self._changed_at = self._driven

    def _update_belief(self, step: counting.Step) -> None:
        """Apply Bayes' rule, in a way that survives a model that is somewhat wrong.

        Collisions mean the same on any robot, so they stay in the belief. Style fades and is
        bounded, so its old part is taken out, and its new part put in. In between, the belief
        drifts a little, since the operator or the site may have changed.
        """
        collisions, style = self._likelihood.of(step)
        seconds = np.asarray(step.seconds)[..., None]
        belief = np.exp(update_log_belief(self.log_belief, collisions - bounded(self._style)))
        belief += (self._after_change - belief) * (seconds / tuning.CHANGE_EVERY)
        self.log_belief = np.log(belief + 1e-300)
        self._style = (self._style + style) * (1 - seconds / tuning.STYLE_MEMORY)
        self.observe(bounded(self._style), np.asarray(self.model.seconds_lost(step)))

    def _choose(self) -> None:
        """Ask the selector. Whatever it says, keep to the floor, the dwell and a careful rise."""
        self.end_episode(ended=self._driven // tuning.EPISODE > self.episode)
        level = self.current
        wish = self.select(self.state)
        if (wish != level).any():
            highest = level + tuning.MOST_RISE * (self._seen >= tuning.RISE_AFTER)
            wish = np.minimum(np.maximum(wish, self._lowest), highest)
            self.current = np.where(self._driven - self._changed_at >= tuning.DWELL, wish, level)
            self._changed_at = where(self.current != level, self._driven, self._changed_at)
