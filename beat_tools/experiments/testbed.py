"""Scores a way of choosing the sensitivity on operators that it has never met.

Each operator's own best level, and the best single level, are picked among the five main levels
on one set of drives. Every method is then scored on a second set, with the same courses and the
same random draws.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model, loss_per_10_m
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import Settings
from beat_core.sim.drive import Drives, EveryLevel, Rule, Totals
from beat_core.sim.operators import GlancingOperator
from beat_core.sim.people import People
from beat_core.sim.starter import training_counts
from beat_core.sim.world import GOOD, POOR, SLIPPING, Odometry
from beat_tools.experiments.rivals import MAIN_LEVELS, DownOnStall, FiveTypes, PublishedBeat

HARM = 1.05  # an operator is harmed by a loss this many times that at the best single level
NO_GAP = 0.002  # a gap below this share of the loss is not worth a percentage
METHODS = ("adapter", "five types", "published BEAT", "down on stall")


@dataclass(frozen=True)
class Case:
    """A robot, a site and a population. `before` is a site that is driven first, unscored."""

    limits: Limits = Limits(1.2, 1.9)  # noqa: RUF009 - frozen
    site: str = "ordinary"
    odometry: Odometry = GOOD
    skill: tuple[float, float] = (0.0, 1.0)
    before: str | None = None
    bumper: bool = False


CASES = {
    "ordinary": Case(),
    "rover": Case(Limits(2.5, 2.0), "yard", SLIPPING),
    "tight": Case(site="tight", skill=(0.0, 0.5)),
    "after-roomy": Case(before="roomy"),
    "roomy": Case(site="roomy"),
    "after-tight": Case(site="roomy", before="tight"),
    "slow": Case(Limits(0.2, 1.0)),
    "fast": Case(Limits(3.0, 2.0), "yard"),
    "false-stalls": Case(odometry=replace(GOOD, false_stalls=0.3)),
    "poor-odometry": Case(odometry=POOR),
    "bumper": Case(bumper=True),
}


@dataclass(frozen=True)
class Outcome:
    """Each operator's totals over their drives; every field has shape (..., operators)."""

    seconds: Floats
    collisions: Floats
    metres: Floats
    switches: Floats
    loss: Floats

    def picked(self, row: object) -> Outcome:
        """Return one level's outcome, or for each operator that of a level of their own."""
        index = (row, np.arange(self.loss.shape[-1]))
        return Outcome(*(values[index] for values in vars(self).values()))


@dataclass(frozen=True)
class Trial:
    """One population on one case, and the model and settings that are on trial."""

    case: Case
    model: Model
    settings: Settings
    seed: int = 0
    operators: int = 200
    drives: int = 4
    seconds: float = 600.0

    @property
    def lanes(self) -> int:
        """Drives in all."""
        return self.operators * self.drives

    @property
    def people(self) -> People:
        """The operators, once for each of their drives."""
        rng = np.random.default_rng([self.seed, 0])
        return People.draw(self.operators, rng, self.case.skill).repeated(self.drives)

    def adapter(self) -> Decision:
        """Return the node's own rule, for every drive."""
        return Decision(self.model, self.settings, self.lanes)

    def start(self, which: int, copies: int = 1, site: str | None = None) -> Drives:
        """Set up the n-th set of drives. Set 1 picks the best levels, and set 2 is scored."""
        case, rng = self.case, np.random.default_rng([self.seed, which])
        robot = (case.limits, [site or case.site] * self.lanes, case.odometry)
        return Drives(*robot, GlancingOperator, self.people, rng, copies)

    def at_every_level(self, which: int) -> Outcome:
        """Drive a set at each main level; shape (levels, operators)."""
        drives = self.start(which, len(MAIN_LEVELS))
        return self.outcome(drives.run(EveryLevel(self.lanes, MAIN_LEVELS), self.seconds))

    def under(self, rule: Rule) -> Outcome:
        """Drive the scored set under a rule; shape (operators,)."""
        # The rivals count all driving as seen, so our wariness of sensors is no cost to them.
        how = {"bumper": self.case.bumper, "sees_all": not isinstance(rule, Decision)}
        how["ramps"] = not isinstance(rule, PublishedBeat)
        if self.case.before:
            self.start(3, site=self.case.before).run(rule, self.seconds, **how)
        return self.outcome(self.start(2).run(rule, self.seconds, **how)).picked(0)

    def rule(self, method: str) -> Rule:
        """Return a fresh rule by its name in METHODS."""
        rng, limits = np.random.default_rng([self.seed, 4]), self.model.limits
        if method == "down on stall":
            return DownOnStall(self.lanes)
        if method == "five types":
            training = training_counts(limits, rng, 300, self.seconds, MAIN_LEVELS)
            return FiveTypes(training, limits.max_speed, self.lanes)
        if method == "published BEAT":
            return PublishedBeat(self.model, self.lanes, rng)
        return self.adapter()

    def outcome(self, totals: Totals) -> Outcome:
        """Sum each operator's drives."""
        seconds, collisions, metres, switches = (
            values.reshape(-1, self.drives, self.operators).sum(axis=1)
            for values in (totals.seconds, totals.collisions, totals.metres, totals.switches)
        )
        loss = loss_per_10_m(seconds, collisions, metres, self.case.limits.max_speed)
        return Outcome(seconds, collisions, metres, switches, loss)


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


def named(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    """Return an estimate as `--json` gives it."""
    return dict(zip((name, f"{name}_se"), estimate or (None, None), strict=True))


def ratio(above: Floats, below: Floats) -> Estimate:
    """Return the ratio of two paired means, with its standard error by the delta method."""
    value = float(above.mean() / below.mean())
    return Estimate(value, Estimate.of((above - value * below) / below.mean()).se)
