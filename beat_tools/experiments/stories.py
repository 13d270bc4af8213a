"""Trials in which something changes: who drives, how well, or what the robot has learned."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.robot import tuning
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model, loss_per_10_m
from beat_core.robot.profile import Profile
from beat_core.settings.parameters import Settings
from beat_core.sim.drive import EveryLevel, Rule
from beat_core.sim.people import People
from beat_core.store.records import Drive, drive_id
from beat_core.store.refit import challenge
from beat_tools.experiments.rivals import MAIN_LEVELS
from beat_tools.experiments.testbed import Outcome, Trial, ratio

AWAY = 86_400.0  # seconds between a returning operator's drives
EXPERTS, NOVICES = (0.8, 1.0), (0.0, 0.2)
ONE_STEP = 1.27  # the ratio between neighbouring main levels, and a little
HOUR_IN_PARTS = 12
ARRIVE_TOGETHER = 10  # operators between rounds of learning


def returning(trial: Trial, model: Model) -> Outcome:
    """Score the operators' second drives, a day later, begun from their profiles."""
    first, one = Decision(model, Settings(), trial.lanes), Decision(model, Settings())
    trial.start(3).run(first, trial.seconds)
    beliefs, levels = [], []
    for lane in range(trial.lanes):
        Profile.of(first, lane).restore(one, AWAY)
        beliefs.append(one.belief[0])
        levels.append(one.current[0])
    second = Decision(model, Settings(), trial.lanes)
    second.resume(np.array(beliefs), np.array(levels))
    return trial.under(second)


def hand_over(trial: Trial, model: Model) -> Floats:
    """Return the seconds until the level is within one step of a novice's best, after an expert.

    Only hand-overs at which the level is further off than that are counted.
    """
    experts, novices = (
        replace(trial, case=replace(trial.case, skill=s)) for s in (EXPERTS, NOVICES)
    )
    best = np.take(MAIN_LEVELS, novices.at_every_level(1).loss.argmin(axis=0))
    decision = Decision(model, Settings(), trial.lanes)
    experts.start(3).run(decision, trial.seconds)
    levels = novices.start(2).run(decision, trial.seconds).levels
    near = np.abs(np.log(levels / np.tile(best, trial.drives))) < np.log(ONE_STEP)
    seconds = np.where(near.any(axis=0), near.argmax(axis=0) * tuning.STEP * tuning.TICK, np.inf)
    return np.asarray(seconds[~near[0]])


def improving(trial: Trial, model: Model) -> tuple[Floats, Floats]:
    """Let novices become experts over an hour.

    Returns:
        Each one's loss with the adapter, shape (P,), and at each main level, shape (5, P).
    """
    trial = replace(trial, case=replace(trial.case, skill=NOVICES), drives=1)
    people = trial.people

    def hour(rule: Rule, copies: int) -> Floats:
        drives, sums = trial.start(2, copies), np.zeros((3, copies * trial.lanes))
        for practice in np.linspace(0, EXPERTS[0], HOUR_IN_PARTS):
            drives.operator.become(People(people.skill + practice, people.quirks).repeated(copies))
            totals = drives.run(rule, 3600 / HOUR_IN_PARTS)
            sums += [totals.seconds, totals.collisions, totals.metres]
        return loss_per_10_m(sums[0], sums[1], sums[2], model.limits.max_speed).reshape(copies, -1)

    fixed = hour(EveryLevel(trial.lanes, MAIN_LEVELS), len(MAIN_LEVELS))
    return hour(Decision(model, Settings(), trial.lanes), 1)[0], fixed


def lifelong(trial: Trial, starter: Model, operators: int = 100) -> Model:
    """Return the model in use after other operators have each made one drive at the site."""
    model, stored = starter, list[Drive]()
    for group in range(operators // ARRIVE_TOGETHER):
        seed = 1000 * (trial.seed + 1) + group
        visit = replace(trial, seed=seed, operators=ARRIVE_TOGETHER, drives=1)
        decision = Decision(model, Settings(), visit.lanes)
        drives = visit.start(2).run(decision, trial.seconds, bumper=trial.case.bumper).counts
        for n, counts in enumerate(drives):
            stored.append(Drive(drive_id(0, f"{seed} {n}"), "", model.limits, model.levels, counts))
        model = challenge(model, starter, stored).model or model
    return model


def saving(better: Floats, worse: Floats) -> Estimate:
    """Return how much lower one paired loss is than another, as a share of that other."""
    return ratio(worse - better, worse)
