"""Draws where each method drove on a map, and where it collided."""

from collections.abc import Sequence
from typing import IO

import numpy as np
from matplotlib.figure import Figure

from beat_tools.experiments.robot.building import METHODS, Row, Run, figures
from beat_tools.experiments.robot.testbed import Trial

TRACKS = 4  # operators whose paths are drawn


def draw(file: IO[bytes], maps: Sequence[tuple[Trial, Sequence[Run], Sequence[Row]]]) -> None:
    """Write a PNG with a line of panels for each map and delay."""
    lines = [(trial, runs, n, row) for trial, runs, rows in maps for n, row in enumerate(rows)]
    shapes = [trial.place.floor.free.shape for trial, *_ in lines]
    heights = [0.7 + 3.7 * min(rows / columns, 1.3) for rows, columns in shapes]
    figure = Figure(figsize=(16, sum(heights) + 0.6), layout="constrained")
    grid = figure.subplots(len(lines), len(METHODS), squeeze=False, height_ratios=heights)
    for panels, (trial, runs, n, row) in zip(grid, lines, strict=True):
        floor, delays = trial.place.floor, len(trial.case.delays)
        extent = (np.array([0, floor.free.shape[1], 0, floor.free.shape[0]]) - 0.5) * floor.cell
        extent += np.repeat([floor.origin.real, floor.origin.imag], 2)
        glass = floor.faces()[1] + floor.origin
        panels[0].set_ylabel(f"{row.name}, {row.delay:g} s of delay (m)", parse_math=False)
        for axes, method, run in zip(panels, METHODS, runs, strict=False):
            axes.imshow(floor.free, "gray", vmin=-1, vmax=1, origin="lower", extent=extent.tolist())
            axes.plot(glass.real, glass.imag, ".", color="deepskyblue", markersize=1)
            tracks = run.tracks[:, n::delays][:, :TRACKS] + floor.origin
            axes.plot(tracks.real, tracks.imag, color="tab:green", linewidth=0.4, alpha=0.5)
            hits = np.array([place for lane, place in run.hits if lane % delays == n], complex)
            hits += floor.origin
            axes.plot(hits.real, hits.imag, ".", color="tab:red", markersize=5, alpha=0.6)
            found = figures(row.outcomes[method])
            hit_rate, speed = found["collisions_per_km"], found["metres_per_second"]
            rates = f"{hit_rate:.1f} collisions/km, {speed:.2f} m/s"
            axes.set_title(f"{method}\n{rates}", fontsize="medium")
    figure.suptitle(
        f"Simulated operators. Red: every collision. Green: {TRACKS} operators' paths. "
        "Blue: glass, placed at random, which the lidar misses."
    )
    figure.savefig(file, format="png", dpi=100)
