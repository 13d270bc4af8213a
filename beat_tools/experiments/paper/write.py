"""Runs every experiment, and writes the results."""

import csv
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from beat_core.game.field import load_field
from beat_core.game.settings import USERS
from beat_tools.experiments.game_runs import solved
from beat_tools.experiments.paper import game, toys
from beat_tools.experiments.paper.charts import Point, write_figure
from beat_tools.experiments.paper.claims import claims
from beat_tools.experiments.paper.people import human_points
from beat_tools.jobs import Job, progress_bar, run_jobs
from beat_tools.play.session import Session


def write_paper(folder: Path, seed: int, jobs: int, sessions: Sequence[str]) -> str:
    """Write a PNG and a CSV for each figure, and the claims; return those as Markdown."""
    people = list(human_points([Session.load(path) for path in sessions]))
    folder.mkdir(parents=True, exist_ok=True)
    work: list[Job] = [
        *((_on_game, experiment, user) for experiment in game.EXPERIMENTS for user in USERS),
        *((_listed, toys.chain, name) for name in toys.LABELS),
        (_listed, toys.trap),
    ]
    seeded = [(*job, np.random.default_rng([seed, n])) for n, job in enumerate(work)]
    with progress_bar("beat paper") as progress:
        parts = run_jobs(seeded, jobs, progress)
    points = dict(itertools.chain(*parts, toys.levers(), people))
    figures = list(dict.fromkeys(figure for figure, *_ in points))
    for name in figures:
        write_figure(folder, name, points)

    rows = [("Claim", "Measured", "Verdict")]
    for claim, measured, holds in claims(points):
        rows.append((claim, measured, "holds" if holds else "does not hold"))
    with (folder / "claims.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    table = [f"| {' | '.join(row)} |" for row in (rows[0], ("---",) * 3, *rows[1:])]
    method = (
        f"Users are simulated unless a row says people. Seed {seed}. ± is one standard error, "
        "and one method beats another only by more than two."
    )
    text = "\n".join(["# The papers' claims", "", method, "", *table])
    pictures = "".join(f"\n![{name}]({name}.png)\n" for name in figures)
    (folder / "claims.md").write_text(f"{text}\n{pictures}", encoding="utf-8")
    return f"{text}\n\nWrote {len(figures)} figures, their CSV files and claims.md to {folder}"


def _listed(experiment: Callable[..., Iterator[Point]], *arguments: object) -> list[Point]:
    """Run an experiment to its end, since a worker cannot send a generator back."""
    return list(experiment(*arguments))


def _on_game(experiment: Callable[..., Iterator[Point]], user: str, rng: object) -> list[Point]:
    """Solve the game in the worker, which is quicker than sending it there."""
    return list(experiment(solved(load_field(), user), rng))
