"""The whole decision: a step of driving comes in, the belief moves, and a level is chosen.

A step is evidence in two ways: by its collisions or their absence, and by its *style*, which is how
the speed, the weaving and the clearance changed. The *loss* of a level is the seconds that 10
metres cost there.
"""

import numpy as np

from beat_core.arrays import Floats, Ints, LaneFloat, LaneInt, where
from beat_core.bayes.beb import OwnCounts
from beat_core.bayes.belief import checked_prior, log
from beat_core.bayes.learner import Learner, Selector
from beat_core.bayes.selectors import baseline
from beat_core.robot import counting, tuning
from beat_core.robot.likelihood import StepLikelihood, bounded
from beat_core.robot.model import Model
from beat_core.settings.parameters import Settings


class Decision(Learner):
    """The one owner of the belief and of the chosen level, for one operator or for many lanes.

    From `Learner` it has `belief`, and `current`, which is the index of each lane's level.
    """

    bonus, types_weigh = tuning.BONUS, tuning.TYPES_WEIGH

    def __init__(self, model: Model, settings: Settings, lanes: int = 1) -> None:
        self.model, self.levels, self.states = model, model.levels, model.states
        self.prior, self.guarded = model.prior, settings.is_guarded
        if settings["prior"]:
            self.prior = checked_prior(settings["prior"], len(model.prior))
        self._cost, self.cap = settings["collision_cost"], settings["max_sensitivity"]
        self.losses = model.losses(self._cost, guarded=self.guarded)  # V[type, level]
        selector: Selector = self
        if (name := settings["selector"]) != "default":
            rng = np.random.default_rng(0)
            selector = baseline(name, self.losses, self.prior, rng, epsilon=settings["epsilon"])
        super().__init__(self.prior, selector, lanes, settings["period"])
        trust = tuning.STYLE_WEIGHT
        self._likelihood = StepLikelihood(model.counts, style=trust, visits=trust)
        self._own = OwnCounts(lanes, len(self.levels), self.types_weigh, tuning.MEMORY)
        self._lowest = model.level_below(settings.bounded(0))
        self._highest = int(np.searchsorted(self.levels, self.cap))
        self._steps: list[counting.Step] = []  # that have come since the last choice
        self._collided = np.zeros(lanes)  # in those steps
        self._driven: LaneFloat = 0.0  # seconds in all
        self._seen: LaneFloat = 0.0  # seconds that were seen to be safe, since the last doubt
        self.resume(self.prior)

    @property
    def level(self) -> Floats:
        """The level chosen for each lane."""
        return np.asarray(np.minimum(np.take(self.levels, self.current), self.cap))

    def update(self, step: counting.Step) -> None:
        """Take in half a second of driving. Once a second, update the belief and choose."""
        self._driven = self._driven + step.driven
        self._seen = where(step.doubted | (step.collisions > 0), 0.0, self._seen + step.seconds)
        self._steps.append(step)
        if len(self._steps) * tuning.STEP >= tuning.SECOND:
            self.catch_up()

    def catch_up(self) -> None:
        """Act on the steps so far. Call it before the belief is taken down, or one may be lost."""
        if self._steps:
            self._update_belief(self._steps)
            self._move()
            self._steps = []

    def resume(self, belief: Floats, index: LaneInt | None = None) -> None:
        """Go on from a belief, at the level with this index, or else at its median type's best."""
        self.log_belief = np.broadcast_to(log(belief), self.log_belief.shape).copy()
        self._style = np.zeros_like(self.log_belief)
        suited_by = self.losses.argmin(axis=1)[:, None] <= np.arange(len(self.levels))
        self.move_to((belief @ suited_by < 0.5).sum(axis=-1) if index is None else index)

    def move_to(self, index: LaneInt) -> None:
        """Go to the level with this index, and stay for at least the dwell time."""
        self.current = np.full(len(self.current), np.clip(index, self._lowest, self._highest))
        self._changed_at = self._driven

    def choose(self, _learner: Learner) -> Ints:
        """Be the default selector: take the least loss, with BEB's bonus for the faster levels."""
        rise = np.arange(len(self.levels)) - self.current[:, None]
        loss = self._expected_loss() * self._own.misfit()
        hopeful = loss * (1 - self._own.bonus(self.bonus) * (rise > 0))
        # Just after a collision, a slower level need not win by the margin.
        needs_margin = (rise > 0) | ((rise < 0) & (self._collided == 0)[..., None])
        return np.asarray((hopeful * (1 + tuning.MARGIN * needs_margin)).argmin(axis=-1))

    def _expected_loss(self) -> Floats:
        """Average over the belief by ratio, or a few hopeless types would outvote all others."""
        return np.asarray(np.exp(self.belief @ np.log(self.losses)))

    def _update_belief(self, steps: list[counting.Step]) -> None:
        """Apply Bayes' rule, in a way that survives a model that is somewhat wrong.

        First the belief drifts a little, since the operator may have changed. Collisions mean the
        same on any robot, so they count in full. Style is less to be trusted, so its sum fades and
        is bounded, and only the change in that sum counts. Good style cannot outweigh many dents.
        """
        log_collisions, log_style = self._likelihood.of(*steps)
        seconds = np.asarray(sum(step.seconds for step in steps))[..., None]
        belief, old_style = self.belief, bounded(self._style)
        self.log_belief = np.log(belief + (self.prior - belief) * seconds / tuning.MEMORY + 1e-300)
        self._style = (self._style + log_style) * (1 - seconds / tuning.STYLE_MEMORY)
        self._collided = np.asarray(sum(step.collisions for step in steps))
        spent = seconds[..., 0] + self._cost * self._collided
        progress, level = sum(step.progress for step in steps), steps[-1].row % len(self.levels)
        due = progress / 10 * self._expected_loss()[np.arange(len(belief)), level]
        self._own.add(level, seconds, spent, due)
        evidence = log_collisions + bounded(self._style) - old_style
        self.observe(evidence, spent - progress / self.model.limits.max_speed)

    def _move(self) -> None:
        """Ask the selector, and hold its wish to the bounds, a slow rise and the dwell time."""
        # The published selectors explore less with each episode, so driving is cut into those.
        self.end_episode(ended=self._driven // tuning.EPISODE > self.episode)
        before = self.current
        wish = self.select(self.state)  # this sets `current`; a robot's choice ignores the state
        if (wish != before).any():
            highest = before + tuning.MOST_RISE * (self._seen >= tuning.RISE_AFTER)
            allowed = np.clip(wish, self._lowest, np.minimum(highest, self._highest))
            has_dwelt = self._driven - self._changed_at >= tuning.DWELL
            self.current = np.where(has_dwelt, allowed, before)
            self._changed_at = where(self.current != before, self._driven, self._changed_at)
