"""`beat simulate robot --map`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from beat_core.errors import BeatError
from beat_core.robot.array_files import replacing
from beat_core.sim.places.map_file import image_of, read_map
from beat_core.sim.world import DISC, GLASS
from beat_tools.commands import cells, columns, output_file, show, warn
from beat_tools.experiments.robot import building, picture
from beat_tools.experiments.robot.building import METHODS, Row
from beat_tools.experiments.robot.testbed import Trial
from beat_tools.jobs import progress_bar, run_jobs

DELAYS = (0.0, 0.4)  # seconds
FIGURES = {
    "collisions/km": ("collisions_per_km", ".1f"),
    "m/s": ("metres_per_second", ".2f"),
    "back-outs/km": ("back_outs_per_km", ".1f"),
    "loss": ("loss", ".1f"),
    "switches/min": ("switches_per_min", ".2f"),
}
YARDSTICKS = {
    "collisions/Nav2": ("collisions_over_nav2", ".2f"),
    "back-outs/Nav2": ("back_outs_over_nav2", ".2f"),
    "loss/Nav2's best": ("loss_over_nav2_best", ".3f"),
    "s to within 26%": ("seconds_to_main_step", ".0f"),
    "to 12%": ("seconds_to_next_level", ".0f"),
    "no lidar: loss/best single": ("no_lidar_loss_over_single", ".3f"),
    "gap closed": ("gap_closed", ".0%"),
    "harmed": ("harmed", ".0%"),
}


def on_maps(arguments: Namespace, trial: Trial) -> None:
    """Print what to expect on each map, and draw it."""
    trials = _trials(arguments, trial)
    inputs = [arguments.params, arguments.model, *arguments.map, *map(image_of, arguments.map)]
    output = output_file(arguments.output or f"beat_{Path(arguments.map[0]).stem}.png", inputs)
    if output.suffix.lower() != ".png":
        raise BeatError(f"the picture is a PNG, so its name must end in .png, not {output.name}")
    work = [building.jobs(each, yardsticks=bool(arguments.yardsticks)) for each in trials]
    with progress_bar("simulating") as progress:
        done = iter(run_jobs([job for jobs in work for job in jobs], arguments.jobs, progress))
    maps = []
    for path, each, jobs in zip(arguments.map, trials, work, strict=True):
        results = [next(done) for _ in jobs]
        maps.append((each, results, building.rows(Path(path).stem, each, results)))
    rows = [row for *_, found in maps for row in found]
    result, lines = _tables(rows)
    if arguments.yardsticks:
        result["yardsticks"], more = _yardsticks(rows)
        lines += ["", *more]
    with replacing(output) as file:
        picture.draw(file, maps)
    case, footprint = trials[0].case, trials[0].settings.footprint
    title = (
        f"Simulated: {trial.operators} unseen operators a row, {arguments.minutes} min each, with "
        f"{case.limits}, {footprint}, and {case.glass:.0%} of the walls glass."
    )
    show(arguments, {**result, "picture": str(output)}, [title, *lines, f"Wrote {output}"])


def _trials(arguments: Namespace, trial: Trial) -> list[Trial]:
    # A site that is only trying the guard out has it off, and wants to know what it would do.
    settings = trial.settings.changed({"guard": True, "mode": "adapt"})
    if not settings.footprint:
        warn(f"neither robot_radius nor footprint is set, so assuming {DISC}")
        settings = settings.changed(DISC.parameters)
    delays, glass = tuple(dict.fromkeys(arguments.delay or DELAYS)), arguments.glass
    case = replace(trial.case, delays=delays, glass=GLASS if glass is None else glass)
    trial = replace(trial, settings=settings, operators=trial.operators * len(delays), drives=1)
    # Each map gets other people, so that figures over several maps have honest errors.
    seeds = enumerate(arguments.map, trial.seed)
    return [_on_map(replace(trial, case=case, seed=seed), path) for seed, path in seeds]


def _on_map(trial: Trial, path: str) -> Trial:
    trial = replace(trial, case=replace(trial.case, site=read_map(path)))
    try:
        _ = trial.place  # the workers get it with the trial, and need not make it again
    except BeatError as error:
        raise BeatError(f"{path}: {error}") from None
    return trial


def _tables(rows: list[Row]) -> tuple[dict[str, Any], list[str]]:
    found, table = [], [["map", "delay", "", *FIGURES]]
    for row in rows:
        methods = {method: building.figures(row.outcomes[method]) for method in METHODS}
        found.append(
            {"map": row.name, "delay": row.delay, "methods": methods, "levels": row.levels}
        )
        for method, figures in methods.items():
            table.append([row.name, f"{row.delay:g} s", method, *cells(figures, FIGURES)])
    return {"rows": found}, columns(table)


def _yardsticks(rows: list[Row]) -> tuple[dict[str, Any], list[str]]:
    groups = {f"{row.name}, {row.delay:g} s": [row] for row in rows}
    groups |= {"delayed rows": [row for row in rows if row.delay], "all rows": rows}
    found = {name: building.against_yardsticks(group) for name, group in groups.items() if group}
    table = [["", *YARDSTICKS], *([name, *cells(f, YARDSTICKS)] for name, f in found.items())]
    return found, columns(table)
