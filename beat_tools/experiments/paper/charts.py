"""Every figure is a table of points, which is drawn and also written as CSV."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure


class Point(NamedTuple):
    """One mean with its standard error, in a series, in one panel of a figure."""

    figure: str
    panel: str
    series: str
    x: float | str
    mean: float
    se: float


@dataclass(frozen=True)
class Chart:
    """How a figure is labelled."""

    title: str
    x: str
    y: str
    log_y: bool = False


CHARTS = {
    "phase_transition": Chart(
        "The best speed falls as the ball grows", "speed", "loss", log_y=True
    ),
    "diversity": Chart(
        "Loss against diversity, over all subsets", "types in the population", "loss"
    ),
    "identification": Chart("Type identification", "step", "belief in the true type"),
    "baselines": Chart("The game", "selector", "regret per episode"),
    "trap": Chart("The trap of section 3.2", "selector", "value after 100 rounds"),
    "convergence": Chart("Convergence", "step", "log odds of the true type"),
    "levers": Chart("BEB's two levers", "β", "score"),
    "chain_time": Chart("The chain", "step", "reward per step"),
    "chain_beta": Chart("The chain against the size of the bonus", "β", "total reward"),
    "human_phase_transition": Chart("People's training trials", "speed", "loss", log_y=True),
    "human_diversity": Chart("People's blind trials", "types in the population", "loss"),
    "human_identification": Chart("People's blind trials", "episode", "belief in the true type"),
}


def write_figure(folder: Path, name: str, points: Sequence[Point]) -> None:
    """Write name.csv and name.png."""
    chart = CHARTS[name]
    with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["panel", "series", chart.x, chart.y, "standard error"])
        writer.writerows([*p[1:4], f"{p.mean:.6g}", f"{p.se:.3g}"] for p in points)
    panels = list(dict.fromkeys(point.panel for point in points))
    figure = Figure(figsize=(1.5 + 5 * len(panels), 4.4), layout="constrained")
    figure.suptitle(
        f"{chart.title} ({'' if name.startswith('human') else 'simulated; '}bars: 1 s.e.)"
    )
    for panel, axes in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        _draw(axes, [point for point in points if point.panel == panel])
        axes.set(
            title=panel, xlabel=chart.x, ylabel=chart.y, yscale="log" if chart.log_y else "linear"
        )
    figure.savefig(folder / f"{name}.png", dpi=110)


def _draw(axes: Any, points: Sequence[Point]) -> None:  # noqa: ANN401
    names = list(dict.fromkeys(point.series for point in points))
    for name in names:
        x, mean, se = zip(*(point[3:] for point in points if point.series == name), strict=True)
        if isinstance(x[0], str):
            axes.bar_label(axes.bar(x, mean, yerr=se, capsize=3), fmt="%.3f")
        else:
            style = "--" if "predict" in name else "o-"
            axes.errorbar(x, mean, se, fmt=style, markersize=3, capsize=2, label=name)
    axes.grid(alpha=0.3)
    if len(names) > 1:
        axes.legend(fontsize="small", ncol=1 + (len(names) > 4))
