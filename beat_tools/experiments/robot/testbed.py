"""Scores a way of choosing the level on operators that it has never met.

Each operator's own best level, and the best single level, are picked among the five main levels
on one set of drives. Every method is then scored on a second set, with the same errands and the
same random draws.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.robot import tuning
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model, loss_per_10_m
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import Settings
from beat_core.sim.chance import Dice
from beat_core.sim.drive import Drives, EveryLevel, Rule, Sensing, Totals
from beat_core.sim.operators import GlancingOperator, SlalomOperator
from beat_core.sim.people import Operator, People
from beat_core.sim.places.floor import Plan
from beat_core.sim.world import DISC, GLASS, GOOD, POOR, SLIPPING, Odometry, Place, World
from beat_core.teleop.guard.guard import Guard
from beat_tools.experiments.robot.collision_monitor import CollisionMonitor
from beat_tools.experiments.robot.rivals import MAIN_LEVELS, RIVALS, PublishedBeat

HARM = 1.05  # an operator is harmed by a loss this many times that at the best single level
NO_GAP = 0.002  # a gap below this share of the loss is not worth a percentage
ONE_STEP = 1.27  # the ratio between neighbouring main levels, and a little
METHODS = ("adapter", *RIVALS)
NO_DELAY = (0.0,)


@dataclass(frozen=True)
class Case:
    """A robot, a floor and a population.

    Attributes:
        before: A site that is driven first, unscored.
        delays: The seconds of the link, which are dealt to the operators in turn.
    """

    limits: Limits = Limits(1.2, 1.9)  # noqa: RUF009 - frozen
    site: str | Plan = "ordinary"
    odometry: Odometry = GOOD
    skill: tuple[float, float] = (0.0, 1.0)
    before: str | None = None
    bumper: bool = False
    delays: tuple[float, ...] = (0.0, 0.0, 0.0, 0.2, 0.4)
    glass: float = GLASS
    operator: type[Operator] = GlancingOperator


CASES = {
    "ordinary": Case(),
    "rover": Case(Limits(2.5, 2.0), "yard", SLIPPING),
    "tight": Case(site="tight", skill=(0.0, 0.5), delays=NO_DELAY),
    "after-roomy": Case(before="roomy"),
    "roomy": Case(site="roomy", delays=NO_DELAY),
    "after-tight": Case(site="roomy", before="tight", delays=NO_DELAY),
    "slow": Case(Limits(0.2, 1.0)),
    "fast": Case(Limits(3.0, 2.0), "yard"),
    "false-stalls": Case(odometry=replace(GOOD, false_stalls=0.3)),
    "poor-odometry": Case(odometry=POOR),
    "bumper": Case(bumper=True),
    "slalom": Case(site="roomy", delays=NO_DELAY, operator=SlalomOperator),
}


@dataclass(frozen=True)
class Outcome:
    """Each operator's totals over their drives; every field has shape (..., operators)."""

    seconds: Floats
    collisions: Floats
    metres: Floats
    switches: Floats
    back_outs: Floats
    loss: Floats

    def picked(self, row: object) -> Outcome:
        """Return one level's outcome, or for each operator that of a level of their own."""
        return self[row, np.arange(self.loss.shape[-1])]

    def __getitem__(self, index: object) -> Outcome:
        return Outcome(*(values[index] for values in vars(self).values()))


@dataclass(frozen=True)
class Trial:
    """One population on one case, and the model and settings that are on trial.

    The robot has a lidar if the settings give it a footprint. With `nav2`, that serves Nav2's rule.
    """

    case: Case
    model: Model
    settings: Settings
    seed: int = 0
    operators: int = 200
    drives: int = 2
    seconds: float = 600.0
    lidar: bool = True
    nav2: bool = False

    @property
    def lanes(self) -> int:
        """Drives in all."""
        return self.operators * self.drives

    @property
    def people(self) -> People:
        """The operators, once for each of their drives."""
        rng = np.random.default_rng([self.seed, 0])
        return People.draw(self.operators, rng, self.case.skill).repeated(self.drives)

    @cached_property
    def place(self) -> Place:
        """The floor, which is the same for every set of drives."""
        return Place.of(self.case.site, self.settings.footprint or DISC, self.case.glass, self.seed)

    @property
    def in_force(self) -> Settings:
        """The settings, without the guard if the trial is of a robot that has no lidar."""
        return self.settings if self.lidar else self.settings.changed({"guard": False})

    def sensing(self, **how: bool) -> Trial:
        """Return a copy with another `lidar` or `nav2`, which need not plan its routes again."""
        other = replace(self, **how)  # type: ignore[arg-type]
        vars(other)["place"] = self.place
        return other

    def adapter(self) -> Decision:
        """Return the node's own rule, for every drive."""
        return Decision(self.model, self.in_force, self.lanes)

    def start(self, which: int, copies: int = 1) -> Drives:
        """Set up the n-th set of drives. Set 1 picks the best levels, and set 2 is scored."""
        case, dice = self.case, Dice(np.random.default_rng([self.seed, which]), self.lanes, copies)
        delays = np.tile(np.resize(case.delays, self.operators), self.drives * copies)
        operator = case.operator(self.people.repeated(copies), case.limits, dice, delays)
        sensing, footprint = None, self.settings.footprint
        if footprint and self.nav2:
            sensing = Sensing(CollisionMonitor(footprint, dice.lanes), late=False)
        elif footprint and self.lidar:
            one_lidar = self.settings.changed({"scan_topics": ["scan"]})
            sensing = Sensing(Guard(footprint, one_lidar, dice.lanes), one_lidar.is_guarded)
        return Drives(World(case.limits, self.place, case.odometry, dice), operator, sensing)

    def every_level(self, levels: tuple[float, ...] = MAIN_LEVELS) -> EveryLevel:
        """Return the rule that gives each copy of the drives one of these levels."""
        return EveryLevel(self.lanes, levels, self.model.states)

    def at_every_level(self, which: int) -> Outcome:
        """Drive a set at each main level; shape (levels, operators)."""
        drives = self.start(which, len(MAIN_LEVELS))
        return self.outcome(drives.run(self.every_level(), self.seconds))

    def under(self, rule: Rule) -> Outcome:
        """Drive the scored set under a rule; shape (operators,)."""
        # The rivals count all driving as seen, so our wariness of sensors is no cost to them.
        how = {"bumper": self.case.bumper, "sees_all": not isinstance(rule, Decision)}
        how["ramps"] = not isinstance(rule, PublishedBeat)
        if self.case.before:
            first = replace(self, case=replace(self.case, site=self.case.before))
            first.start(3).run(rule, self.seconds, **how)
        return self.outcome(self.start(2).run(rule, self.seconds, **how)).picked(0)

    def rule(self, method: str) -> Rule:
        """Return a fresh rule by its name in METHODS."""
        return RIVALS.get(method, Decision)(self.model, self.in_force, self.lanes)

    def outcome(self, totals: Totals) -> Outcome:
        """Sum each operator's drives."""
        kept = (totals.seconds, totals.collisions, totals.metres, totals.switches, totals.back_outs)
        sums = [values.reshape(-1, self.drives, self.operators).sum(axis=1) for values in kept]
        top_speed, cost = self.case.limits.max_speed, self.settings["collision_cost"]
        return Outcome(*sums, loss=loss_per_10_m(sums[0], sums[1], sums[2], top_speed, cost))  # type: ignore[misc]


class Yardstick:
    """The fixed levels against which a method is scored, from sets 1 and 2 at every level."""

    def __init__(self, picking: Outcome, scored: Outcome) -> None:
        best = int(picking.loss.mean(axis=1).argmin())
        self.single_level = MAIN_LEVELS[best]
        self.own_levels = picking.loss.argmin(axis=0)
        self.single, self.own = scored.picked(best), scored.picked(self.own_levels)
        self.top = scored.picked(-1)
        self.chance = picking.picked(best)  # the best single level again, on other drives

    def score(self, outcome: Outcome) -> dict[str, float | None]:
        """Compare operator by operator. Shares are in 0..1, and each `_se` is a standard error."""
        gap, saved = self.single.loss - self.own.loss, self.single.loss - outcome.loss
        has_gap = gap.mean() > NO_GAP * self.single.loss.mean()
        return {
            **named("loss", Estimate.of(outcome.loss)),
            **named("gap_closed", ratio(saved, gap) if has_gap else None),
            **named("harmed", Estimate.of((outcome.loss > HARM * self.single.loss).astype(float))),
            **named("above_always_top", ratio(outcome.loss - self.top.loss, self.top.loss)),
            "collisions_per_km": float(1000 * outcome.collisions.sum() / outcome.metres.sum()),
            "switches_per_min": float(60 * outcome.switches.sum() / outcome.seconds.sum()),
        }


def seconds_to_near(levels: Floats, best: Floats, within: float = ONE_STEP) -> Floats:
    """Return when each lane's level, shape (steps, B), first came within a factor of its best."""
    near = np.abs(np.log(levels / best)) < np.log(within)
    return np.where(near.any(axis=0), near.argmax(axis=0) * tuning.STEP * tuning.TICK, np.inf)


def named(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """Return an estimate as `--json` gives it."""
    return dict(zip((name, f"{name}_se"), estimate or (None, None), strict=True))


def ratio(above: Floats, below: Floats) -> Estimate:
    """Return the ratio of two paired means, with its standard error by the delta method."""
    value = float(above.mean() / below.mean())
    return Estimate(value, Estimate.of((above - value * below) / below.mean()).se)
