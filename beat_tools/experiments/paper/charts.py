"""Every figure is a table of points, which is drawn and also written as CSV."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from beat_core.bayes.estimates import Estimate

Place = tuple[str, str, str, float | str]  # the figure, its panel, the series in that, and x
Point = tuple[Place, Estimate]
Panel = dict[str, list[tuple[float | str, float, float]]]  # each series' x, mean and error


class Chart(NamedTuple):
    """How a figure is labelled."""

    title: str
    x: str
    y: str
    y_scale: str = "linear"


POPULATION = "types in the population"
CHARTS = {
    "phase_transition": Chart("The best speed falls as the ball grows", "speed", "loss", "log"),
    "diversity": Chart("Loss against diversity, over all subsets", POPULATION, "loss"),
    "identification": Chart("Type identification", "step", "belief in the true type"),
    "baselines": Chart("The game", "selector", "regret per episode"),
    "trap": Chart("The trap of section 3.2", "selector", "value after 100 rounds"),
    "convergence": Chart("Convergence", "step", "log odds of the true type"),
    "levers": Chart("BEB's two levers", "β", "score"),
    "chain_time": Chart("The chain", "step", "reward per step"),
    "chain_beta": Chart("The chain against the size of the bonus", "β", "total reward"),
    "human_phase_transition": Chart("People's training trials", "speed", "loss", "log"),
    "human_diversity": Chart("People's blind trials", POPULATION, "loss"),
    "human_identification": Chart("People's blind trials", "episode", "belief in the true type"),
}


def write_figure(folder: Path, name: str, points: dict[Place, Estimate]) -> None:
    """Write name.csv and name.png, from those of the points that belong to this figure."""
    chart = CHARTS[name]
    mine = {place[1:]: estimate for place, estimate in points.items() if place[0] == name}
    panels: dict[str, Panel] = defaultdict(lambda: defaultdict(list))
    with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["panel", "series", chart.x, chart.y, "standard error"])
        for (panel, series, x), (mean, se) in mine.items():
            writer.writerow([panel, series, x, f"{mean:.6g}", f"{se:.3g}"])
            panels[panel][series].append((x, mean, se))
    figure = Figure(figsize=(1.5 + 5 * len(panels), 4.4), layout="constrained")
    source = "" if name.startswith("human") else "simulated; "
    figure.suptitle(f"{chart.title} ({source}bars: 1 s.e.)")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(1, len(panels), number)
        _draw(axes, panels[panel])
        axes.set(title=panel, xlabel=chart.x, ylabel=chart.y, yscale=chart.y_scale)
    figure.savefig(folder / f"{name}.png", dpi=110)


def _draw(axes: Any, panel: Panel) -> None:  # noqa: ANN401
    for series, rows in panel.items():
        x, mean, se = zip(*rows, strict=True)
        if isinstance(x[0], str):
            axes.bar_label(axes.bar(x, mean, yerr=se, capsize=3), fmt="%.3f")
        else:
            style = "--" if "predict" in series else "o-"
            axes.errorbar(x, mean, se, fmt=style, markersize=3, capsize=2, label=series)
    axes.grid(alpha=0.3)
    if len(panel) > 1:
        axes.legend(fontsize="small", ncol=1 + (len(panel) > 4))
