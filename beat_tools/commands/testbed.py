"""`beat simulate robot` and `beat simulate drive`."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from beat_core.bayes.estimates import Estimate
from beat_core.errors import BeatError, suggestion
from beat_core.robot.model import Model
from beat_core.settings.parameters import Settings
from beat_core.sim.single import SingleRobot
from beat_core.sim.skill import skill_share
from beat_core.sim.world import DISC, GLASS, Place
from beat_tools.commands import cells, columns, output_file, show, warn
from beat_tools.commands.drives import robot_settings
from beat_tools.experiments.robot import stories
from beat_tools.experiments.robot.testbed import (
    CASES,
    METHODS,
    Outcome,
    Trial,
    Yardstick,
    named,
    ratio,
)
from beat_tools.jobs import Job, Progress, progress_bar, run_jobs
from beat_tools.logs.csv_log import write_csv
from beat_tools.replay import model_for

STORIES = ("returning", "hand-over", "improving", "lifelong")
OPERATORS, OPERATORS_ON_A_MAP = 200, 32
FIGURES = {
    "loss": ("loss", ".2f"),
    "gap closed": ("gap_closed", ".0%"),
    "harmed": ("harmed", ".0%"),
    "above 1.0": ("above_always_top", ".1%"),
    "collisions/km": ("collisions_per_km", ".1f"),
    "switches/min": ("switches_per_min", ".2f"),
}
Result = tuple[dict[str, Any], list[str]]


def robot(arguments: Namespace) -> None:
    """Run a case, such as `tight`; a story, such as `returning`; or both, as `lifelong:tight`."""
    story, _, name = arguments.case.rpartition(":")
    if name in STORIES and not story:
        story, name = name, "ordinary"
    if name == "list":
        print(f"Cases: {', '.join(CASES)}\nStories: {', '.join(STORIES)}\nBoth: lifelong:tight")
        return
    for given, known in ((name, CASES), (story, ("", *STORIES))):
        if given not in known:
            raise BeatError(
                f"no case or story is named {given!r}{suggestion(given, [*CASES, *STORIES])}"
            )
    _check_map_options(arguments)
    limits = Model.load(arguments.model).limits if arguments.model else CASES[name].limits
    settings = robot_settings(arguments.params) if arguments.params else Settings.of(limits)
    case, model = replace(CASES[name], limits=settings.limits), model_for(settings, arguments.model)
    operators = arguments.operators or (OPERATORS_ON_A_MAP if arguments.map else OPERATORS)
    trial = Trial(case, model, settings, arguments.seed, operators, seconds=60 * arguments.minutes)
    if arguments.map:
        from beat_tools.commands.building import on_maps

        on_maps(arguments, trial)
        return
    with progress_bar("simulating") as progress:
        if story == "hand-over":
            result, lines = _hand_over(trial)
        elif story == "improving":
            result, lines = _improving(trial)
        else:
            result, lines = _compare(trial, story, arguments.jobs, progress)
    title = f"Simulated: {trial.operators} unseen operators, case {arguments.case}, {case.limits}."
    show(arguments, result, [title, *lines])


def drive(arguments: Namespace) -> None:
    """Write a drive at sensitivity 1 on the ordinary site."""
    skill = skill_share(arguments.skill)
    if arguments.skill.lstrip("0") == "1":
        skill = 0.01
        warn("--skill 1 is read as 1%; the best operator is --skill 1.0")
    limits = (
        robot_settings(arguments.params).limits if arguments.params else CASES["ordinary"].limits
    )
    output = output_file(arguments.output, [arguments.params])
    robot = SingleRobot(limits, Place.of("ordinary", DISC, GLASS, arguments.seed), arguments.seed)
    write_csv(output, robot.drive(skill, 60 * arguments.minutes))
    print(f"Wrote {output}: a simulated operator on a robot with limits of {limits}.")


def _check_map_options(arguments: Namespace) -> None:
    if arguments.map and arguments.case != "ordinary":
        raise BeatError("give --map or --case, but not both")
    for option in ("delay", "glass", "yardsticks", "output"):
        if getattr(arguments, option) is not None and not arguments.map:
            raise BeatError(f"--{option} needs --map")


def _outcome(trial: Trial, method: str) -> Outcome:
    if method == "returning":
        return stories.returning(trial)
    if method == "lifelong":
        return stories.lifelong(trial)
    return trial.under(trial.rule(method))


def _compare(trial: Trial, story: str, jobs: int, progress: Progress) -> Result:
    methods = (story, "adapter") if story else METHODS
    work: list[Job] = [(_outcome, trial, method) for method in methods]
    work += [(trial.at_every_level, which) for which in (1, 2)]
    *outcomes, picking, scored = run_jobs(work, jobs, progress)
    yardstick = Yardstick(picking, scored)
    rows = dict(zip(methods, outcomes, strict=True)) | {
        "always 1.0": yardstick.top,
        "best single level": yardstick.single,
        "own best level": yardstick.own,
    }
    scores = {method: yardstick.score(outcome) for method, outcome in rows.items()}
    chance = yardstick.score(yardstick.chance)["harmed"]
    result = {**scores[methods[0]], "harmed_by_chance": chance, "methods": scores}
    lines = [
        *columns(
            [["", *FIGURES], *([name, *cells(score, FIGURES)] for name, score in scores.items())]
        ),
        f"The best single level is {yardstick.single_level:g}. Chance alone harms {chance:.0%}.",
    ]
    if story:
        saved = stories.saving(outcomes[0].loss, outcomes[1].loss)
        result |= named("saved", saved)
        lines.append(f"Against the starter alone, {story} lowers the loss by {saved:.2%}.")
        left = outcomes[1].loss - yardstick.own.loss
        if left.mean() > 2 * Estimate.of(left).se:
            closed = ratio(outcomes[1].loss - outcomes[0].loss, left)
            result |= named("rest_closed", closed)
            lines.append(f"That is {closed:.0%} of what the starter leaves.")
    return result, lines


def _hand_over(trial: Trial) -> Result:
    seconds = np.minimum(stories.hand_over(trial), trial.seconds)
    if not len(seconds):
        return {"hand_overs": 0}, ["The expert's level always suited the novice too."]
    median, most = np.percentile(seconds, [50, 90]).tolist()
    line = (
        f"In {len(seconds)} hand-overs from expert to novice that began over a step off, the level "
        f"came within one step of the novice's best in a median {median:.0f} s (90%: {most:.0f} s)."
    )
    return {"hand_overs": len(seconds), "median_seconds": median}, [line]


def _improving(trial: Trial) -> Result:
    adapted, fixed = stories.improving(trial)
    single = stories.saving(adapted, fixed[fixed.mean(axis=1).argmin()])
    own = stories.saving(adapted, fixed.min(axis=0))
    line = (
        f"Novices who become experts in an hour lose {single:.1%} less than at the best single "
        f"level, and {own:.1%} less than each at the single level that served them best."
    )
    return {**named("saved", single), "saved_against_own": own.mean}, [line]
