"""Trials in which something changes: who drives, how well, or what the robot has learned."""

from dataclasses import replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.robot.model import loss_per_10_m
from beat_core.robot.profile import Profile
from beat_core.sim.drive import Rule
from beat_core.sim.people import People
from beat_core.store.records import Drive, drive_id
from beat_core.store.refit import challenge
from beat_tools.experiments.robot.rivals import MAIN_LEVELS
from beat_tools.experiments.robot.testbed import Outcome, Trial, ratio, seconds_to_near

AWAY = 86_400.0  # seconds between a returning operator's drives
EXPERTS, NOVICES = (0.8, 1.0), (0.0, 0.2)
HOUR_IN_PARTS = 12
GROUPS, ARRIVE_TOGETHER = 10, 10  # rounds of learning, and the operators who drive before each


def returning(trial: Trial) -> Outcome:
    """Score the operators' second drives, a day later, begun from their profiles."""
    first, second = trial.adapter(), trial.adapter()
    one = replace(trial, operators=1, drives=1).adapter()
    trial.start(3).run(first, trial.seconds)
    beliefs, levels = [], []
    for lane in range(trial.lanes):
        Profile.of(first, lane).restore(one, AWAY)
        beliefs.append(one.belief[0])
        levels.append(one.current[0])
    second.resume(np.array(beliefs), np.array(levels))
    return trial.under(second)


def hand_over(trial: Trial) -> Floats:
    """Return the seconds until the level is within one step of a novice's best, after an expert.

    Only hand-overs at which the level is further off than that are counted.
    """
    experts, novices = (
        replace(trial, case=replace(trial.case, skill=s)) for s in (EXPERTS, NOVICES)
    )
    best = np.take(MAIN_LEVELS, novices.at_every_level(1).loss.argmin(axis=0))
    decision = trial.adapter()
    experts.start(3).run(decision, trial.seconds)
    levels = novices.start(2).run(decision, trial.seconds).levels
    seconds = seconds_to_near(levels, np.tile(best, trial.drives))
    return np.asarray(seconds[seconds > 0])


def improving(trial: Trial) -> tuple[Floats, Floats]:
    """Let novices become experts over an hour.

    Returns:
        Each one's loss with the adapter, shape (P,), and at each main level, shape (5, P).
    """
    trial = replace(trial, case=replace(trial.case, skill=NOVICES), drives=1)
    people, top_speed = trial.people, trial.case.limits.max_speed

    def hour(rule: Rule, copies: int) -> Floats:
        drives, sums = trial.start(2, copies), np.zeros((3, copies * trial.lanes))
        for practice in np.linspace(0, EXPERTS[0], HOUR_IN_PARTS):
            drives.operator.become(People(people.skill + practice, people.quirks).repeated(copies))
            totals = drives.run(rule, 3600 / HOUR_IN_PARTS)
            sums += [totals.seconds, totals.collisions, totals.metres]
        return loss_per_10_m(sums[0], sums[1], sums[2], top_speed).reshape(copies, -1)

    fixed = hour(trial.every_level(), len(MAIN_LEVELS))
    return hour(trial.adapter(), 1)[0], fixed


def lifelong(trial: Trial) -> Outcome:
    """Score the model that is in use after other operators have each made one drive at the site."""
    trial = replace(trial, settings=trial.settings.changed({"prior": ()}))  # the types will change
    model, stored = trial.model, list[Drive]()
    for group in range(GROUPS):
        seed = 1000 * (trial.seed + 1) + group
        visit = replace(trial, model=model, seed=seed, operators=ARRIVE_TOGETHER, drives=1)
        totals = visit.start(2).run(visit.adapter(), trial.seconds, bumper=trial.case.bumper)
        for n, counts in enumerate(totals.counts):
            name = drive_id(0, f"{seed} {n}")
            stored.append(Drive(name, "", model.limits, model.levels, model.states, counts))
        model = challenge(model, trial.model, stored).model or model
    return trial.under(replace(trial, model=model).adapter())


def saving(better: Floats, worse: Floats) -> Estimate:
    """Return how much lower one paired loss is than another, as a share of that other."""
    return ratio(worse - better, worse)
