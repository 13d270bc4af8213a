"""`beat replay`, `beat report` and `beat train`."""

import itertools
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from beat_core.errors import BeatError, counted
from beat_core.robot import model as models
from beat_core.robot.array_files import replacing
from beat_core.robot.model import Model
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import Settings
from beat_core.settings.params_file import read_robot
from beat_core.store.refit import refine
from beat_tools import training
from beat_tools.commands import output_file, show, warn
from beat_tools.jobs import progress_bar, run_jobs, silent
from beat_tools.logs.roles import TOPIC_ROLES
from beat_tools.logs.source import Source
from beat_tools.replay import NO_LEVEL, Replay, guess_limits, model_for


def robot_settings(path: str) -> Settings:
    """Read `--params`."""
    reading = read_robot(path)
    warn(*reading.warnings)
    return reading.settings


def _source(arguments: Namespace, path: str, settings: Settings) -> Source:
    topics = {role: getattr(arguments, f"{role}_topic") for role in TOPIC_ROLES}
    return Source(path, settings, topics)


def _prepare(arguments: Namespace) -> tuple[Source, Model]:
    """Return the one log and its model. With no `--params`, the limits come from one of those."""
    source = _source(arguments, arguments.log, Settings())
    if arguments.params:
        settings = robot_settings(arguments.params)
    elif arguments.mux_topic or arguments.cmd_vel_topic:
        raise BeatError("to compare a bag's commands with the stick, --params is needed")
    else:
        source = replace(source, guessed=True)
        limits = Model.load(arguments.model).limits if arguments.model else guess_limits(source)
        settings = Settings.of(limits)
        warn(f"no --params, so assuming limits of {limits}, and the left stick")
    return replace(source, settings=settings), model_for(settings, arguments.model)


def replay(arguments: Namespace) -> None:
    """Print each event and change, and the final belief."""
    source, model = _prepare(arguments)
    with progress_bar("replaying") as progress:
        found = Replay(model, replace(source, progress=progress))
        found.run()
    adapter, level = found.adapter, found.level
    warn(*found.warnings)
    incidents, guard = found.incidents.listed(found.events), found.incidents.summary()
    events = [(t, f"{what}; {said}" if said else what) for t, what, said in incidents]
    changed = counted(adapter.changes, "change")
    changes = [(c.t, f"{c.previous:g} -> {c.current:g}: {c.reason}") for c in found.changes]
    by_level = zip(model.levels, adapter.odds, strict=True)
    result = {
        "duration": found.duration,
        "types": model.types,
        "posterior": adapter.posterior.tolist(),
        "sensitivity": level,
        "events": adapter.events,
        "changes": adapter.changes,
        "incidents": [incident._asdict() for incident in incidents],
        "warnings": found.warnings,
    }
    lines = [
        *(f"{t:8.1f} s  {what}" for t, what in sorted(events + changes)),
        f"{found.duration:.1f} s, {adapter.events} stalls or hits, {changed}.",
        *filter(None, [guard]),
    ]
    if level is None:
        lines.append(NO_LEVEL)
    else:
        odds = ", ".join(f"{z:g} {p:.0%}" for z, p in by_level)
        lines += [f"Belief in the level that suits: {odds}", f"It would choose {level:g}."]
    show(arguments, result, lines)


def report(arguments: Namespace) -> None:
    """Write the page."""
    from beat_tools.report import page

    output = output_file(arguments.output, [arguments.log, arguments.params, arguments.model])
    source, model = _prepare(arguments)
    with progress_bar("reading") as progress:
        html, warnings = page(replace(source, progress=progress), model)
    warn(*warnings)
    with replacing(output) as file:
        file.write(html.encode(errors="replace"))
    print(f"Wrote {output}")


def train(arguments: Namespace) -> None:
    """Write a model, and say what it rests on."""
    if bool(arguments.logs) == (arguments.simulate or arguments.starters):
        raise BeatError("give logs to train on, or --simulate, but not both")
    if arguments.starters:
        _remake_starters(arguments)
        return
    if not arguments.params:
        raise BeatError("--params is needed: a model belongs to one robot's limits")
    settings = robot_settings(arguments.params)
    output = output_file(arguments.output, [*arguments.logs, arguments.params])
    with progress_bar("training") as progress:
        if arguments.simulate:
            from beat_core.sim.starter import OPERATORS

            model = training.simulate_starter(
                settings.limits, arguments.seed, arguments.jobs, progress
            )
            count, gain = OPERATORS, None
            lines = [f"{OPERATORS} simulated operators at every level."]
        else:
            base = model_for(settings.changed({"model": ""}), arguments.model)
            plain = settings.changed({"prior": (), "selector": "default"})
            # A worker on a cluster has a working folder of its own.
            paths = [str(Path(log).absolute()) for log in arguments.logs]
            sources = [_source(arguments, path, plain) for path in paths]
            drives, warnings = training.read_drives(sources, base, arguments.jobs, progress)
            warn(*warnings)
            model, gain = refine(base, drives), training.left_out_gain(base, drives)
            count = len(drives)
            lines = [*training.coverage(drives, base.levels), training.verdict(gain)]
    model.save(output)
    result = {
        "drives": count,
        "types": model.types,
        "levels": model.levels,
        "left_out_gain": gain and gain.mean,
        "left_out_gain_se": gain and gain.se,
        "notes": lines,
    }
    wrote = f"Wrote {output}: {len(model.types)} types, for {model.limits}."
    show(arguments, result, [*lines, wrote])


def _remake_starters(arguments: Namespace) -> None:
    folder = Path(arguments.output)
    folder.mkdir(parents=True, exist_ok=True)
    robots = itertools.product(models.STARTER_SPEEDS, models.STARTER_TURN_RATES)
    work = [(training.simulate_starter, Limits(*r), arguments.seed, 1, silent) for r in robots]
    with progress_bar("simulating") as progress:
        for model in run_jobs(work, arguments.jobs, progress):
            model.save(folder / models.starter_file(model.limits).name)
    show(arguments, {"starters": len(work)}, [f"Wrote {len(work)} starters to {folder}."])
