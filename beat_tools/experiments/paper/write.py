"""Runs every experiment, and writes the results."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from beat_core.game.settings import USERS
from beat_tools.experiments.paper import game, toys
from beat_tools.experiments.paper.charts import write_figure
from beat_tools.experiments.paper.claims import claims
from beat_tools.experiments.paper.people import human_points
from beat_tools.jobs import Job, Progress, run_jobs
from beat_tools.play.session import Session


def write_paper(
    folder: Path, seed: int, jobs: int, sessions: Sequence[str], progress: Progress
) -> str:
    """Write a PNG and a CSV for each figure, and the claims; return those as Markdown."""
    people = list(human_points([Session.load(path) for path in sessions]))
    folder.mkdir(parents=True, exist_ok=True)
    work: list[Job] = [
        *((game.run, experiment, user) for experiment in game.EXPERIMENTS for user in USERS),
        *((toys.chain, name) for name in toys.LABELS),
        (toys.trap,),
    ]
    seeded = [(*job, np.random.default_rng([seed, n])) for n, job in enumerate(work)]
    points = [point for part in run_jobs(seeded, jobs, progress) for point in part]
    points += [*toys.levers(), *people]
    figures = list(dict.fromkeys(point.figure for point in points))
    for name in figures:
        write_figure(folder, name, [point for point in points if point.figure == name])

    rows = [("Claim", "Measured", "Verdict")]
    rows += [(c.claim, c.measured, "holds" if c.holds else "does not hold") for c in claims(points)]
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
