"""What to expect in one building: stock teleop, Nav2's rule and ours, over the same errands."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from beat_core.arrays import Floats, Points
from beat_core.bayes.estimates import Estimate
from beat_core.sim.world import World
from beat_tools.experiments.robot.rivals import MAIN_LEVELS
from beat_tools.experiments.robot.testbed import (
    HARM,
    Outcome,
    Trial,
    Yardstick,
    named,
    ratio,
    seconds_to_near,
)
from beat_tools.jobs import Job

STOCK, NAV2, NO_LIDAR, LIDAR = "stock teleop", "Nav2's rule", "ours, no lidar", "ours, with lidar"
METHODS = (STOCK, NAV2, NO_LIDAR, LIDAR)
NEXT_LEVEL = 1.14  # the ratio between neighbouring levels of a starter, and a little
TRACKED_EVERY = 5  # ticks


class Run(NamedTuple):
    """One method's drives.

    Attributes:
        outcome: Shape (levels, operators). The last row is the method as it ships.
        levels: Of that row after each step, shape (steps, operators), as is `tracks`.
        tracks: Where each robot was.
        hits: Each collision's operator and place.
    """

    outcome: Outcome
    levels: Floats
    tracks: Points
    hits: list[tuple[int, complex]]


def jobs(trial: Trial, *, yardsticks: bool) -> list[Job]:
    """Return the runs for one map: one for each of METHODS, and then the sets that pick levels."""
    bare, fixed = trial.sensing(lidar=False), MAIN_LEVELS if yardsticks else MAIN_LEVELS[-1:]
    work: list[Job] = [(_run, bare, fixed), (_run, trial.sensing(nav2=True), fixed)]
    work += [(_run, bare, None), (_run, trial, None)]
    return work + [(bare.at_every_level, 1), (trial.at_every_level, 1)] * yardsticks


def _run(trial: Trial, fixed: tuple[float, ...] | None) -> Run:
    drives, last = trial.start(2, len(fixed) if fixed else 1), slice(-trial.lanes, None)
    tracks: list[Points] = []
    hits: list[tuple[int, complex]] = []

    def watch(world: World) -> None:
        places = world.position[last]
        tracks.append(places.astype("c8"))
        hits.extend((lane, places[lane]) for lane in np.flatnonzero(world.collided[last]).tolist())

    drives.watch = watch
    totals = drives.run(trial.every_level(fixed) if fixed else trial.adapter(), trial.seconds)
    return Run(
        trial.outcome(totals), totals.levels[:, last], np.array(tracks[::TRACKED_EVERY]), hits
    )


@dataclass(frozen=True)
class Row:
    """The operators who drove one map over one delay.

    Attributes:
        outcomes: Each method's, and with yardsticks those of the fixed levels that they chose.
        levels: Those fixed levels.
        near_after: Seconds until the level was within a main step, and one step, of their best.
    """

    name: str
    delay: float
    outcomes: dict[str, Outcome]
    levels: dict[str, float]
    near_after: Floats


def rows(name: str, trial: Trial, results: list[Any]) -> list[Row]:
    """Split the results of `jobs` by delay."""
    runs, found = dict(zip(METHODS, results, strict=False)), []
    for n, delay in enumerate(trial.case.delays):
        mine = np.s_[:, n :: len(trial.case.delays)]
        outcomes = {method: run.outcome[mine].picked(-1) for method, run in runs.items()}
        levels, near_after = {}, np.empty((2, 0))
        if picking := results[len(METHODS) :]:
            fixed, nav2 = (
                Yardstick(picking[0][mine], runs[STOCK].outcome[mine]),
                runs[NAV2].outcome[mine],
            )
            best = int(nav2.loss.mean(axis=1).argmin())  # on the scored drives, which favours Nav2
            outcomes |= {"single": fixed.single, "own": fixed.own, "nav2 best": nav2.picked(best)}
            outcomes["chance"] = fixed.chance
            levels = {"single": fixed.single_level, "nav2 best": MAIN_LEVELS[best]}
            own, chosen = (
                np.take(MAIN_LEVELS, picking[1][mine].loss.argmin(axis=0)),
                runs[LIDAR].levels[mine],
            )
            near_after = np.array(
                [seconds_to_near(chosen, own), seconds_to_near(chosen, own, NEXT_LEVEL)]
            )
        found.append(Row(name, delay, outcomes, levels, np.minimum(near_after, trial.seconds)))
    return found


def figures(outcome: Outcome) -> dict[str, float | None]:
    """Return what a site cares about. Speed is the progress along the route while driving."""
    km = np.maximum(outcome.metres, 1e-3) / 1000
    return {
        **named("collisions_per_km", ratio(outcome.collisions, km)),
        **named("back_outs_per_km", ratio(outcome.back_outs, km)),
        **named("metres_per_second", ratio(outcome.metres, outcome.seconds)),
        **named("loss", Estimate.of(outcome.loss)),
        **named("switches_per_min", ratio(60 * outcome.switches, outcome.seconds)),
    }


def against_yardsticks(group: list[Row]) -> dict[str, float | None]:
    """Compare our two methods with Nav2's rule and with fixed levels, over some rows together."""

    def joined(method: str) -> Outcome:
        fields = zip(*(vars(row.outcomes[method]).values() for row in group), strict=True)
        return Outcome(*map(np.concatenate, fields))

    lidar, nav2, bare, single = map(joined, (LIDAR, NAV2, NO_LIDAR, "single"))
    gap = single.loss - joined("own").loss
    has_gap = gap.mean() > 2 * Estimate.of(gap).se
    near_after = np.median(np.hstack([row.near_after for row in group]), axis=1).tolist()
    return {
        **named("collisions_over_nav2", _rates(lidar, nav2, "collisions")),
        **named("back_outs_over_nav2", _rates(lidar, nav2, "back_outs")),
        **named("loss_over_nav2_best", ratio(lidar.loss, joined("nav2 best").loss)),
        **dict(zip(("seconds_to_main_step", "seconds_to_next_level"), near_after, strict=True)),
        **named("no_lidar_loss_over_single", ratio(bare.loss, single.loss)),
        **named("gap_closed", ratio(single.loss - bare.loss, gap) if has_gap else None),
        **named("harmed", Estimate.of((bare.loss > HARM * single.loss).astype(float))),
        "harmed_by_chance": float((joined("chance").loss > HARM * single.loss).mean()),
    }


def _rates(ours: Outcome, theirs: Outcome, what: str) -> Estimate | None:
    """Return the ratio of two rates a metre, with a standard error that keeps operators paired."""
    a, b = getattr(ours, what), getattr(theirs, what)
    if not b.any():
        return None
    scale = theirs.metres.mean() / ours.metres.mean()
    value = float(a.mean() / b.mean() * scale)
    farther = theirs.metres / theirs.metres.mean() - ours.metres / ours.metres.mean()
    return Estimate(value, Estimate.of((a * scale - value * b) / b.mean() + value * farther).se)
