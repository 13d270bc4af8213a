"""One drive as a self-contained web page."""

import base64
import io
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.figure import Figure

from beat_core.arrays import Floats
from beat_core.robot import counting
from beat_core.robot.adapter import RobotAdapter
from beat_core.robot.model import Model
from beat_tools.incidents import NEAR_MISS
from beat_tools.logs.source import Source
from beat_tools.replay import NO_LEVEL, Replay

MOST_POINTS = 4000
MOST_ROWS = 200  # of each table
ENOUGH_DRIVING = 60.0  # seconds
GLITCH = 5.0  # times the speed limit, which leaves room for turbo
CELLS = ("t", "x", "y", "forward", "steer", "speed", "scale", "level")


class _TracedReplay(Replay):
    """Keeps samples to plot as well, ever more thinly in a long log."""

    def __init__(self, model: Model, source: Source) -> None:
        super().__init__(model, source)
        self.samples: list[list[float]] = []
        self._every, self._next = 0.09, -np.inf

    def odom(self, *sample: float) -> None:
        super().odom(*sample)
        if sample[0] >= self._next:
            adapter, observer = self.adapter, self.adapter.observer
            state = (observer.motion.velocity[0], adapter.scale, adapter.level)
            odds = adapter.odds
            self.samples.append([*sample[:3], *observer.stick[:2], *state, *odds])
            self._next = sample[0] + self._every
            if len(self.samples) > MOST_POINTS:
                self.samples, self._every = self.samples[::2], 2 * self._every


def page(source: Source, model: Model) -> tuple[str, list[str]]:
    """Return the HTML, and warnings about the log."""
    replay = _TracedReplay(model, source)
    replay.run()
    adapter, judged = replay.adapter, replay.level is not None
    samples = np.reshape(replay.samples, (-1, len(CELLS) + len(model.levels)))
    _drop_glitches(samples, model.limits.max_speed)
    incidents = replay.incidents.listed(replay.events)
    events = np.array([t for t, _ in replay.events])
    misses = np.array([t for t, what, _ in incidents if what == NEAR_MISS])
    total = replay.counts.sum(axis=0)
    facts = {
        "Recorded": _clock(replay.duration),
        "Driving": _clock(total[counting.SECONDS]),
        "Distance": f"{total[counting.METRES]:.0f} m",
        "Stalls and bumper hits" if adapter.observer.has_bumper else "Stalls": adapter.events,
        **({} if replay.incidents.acted is None else {"Near misses": len(misses)}),
        "Changes of level": adapter.changes,
        "Limits": f"{model.limits}{' (assumed)' * source.guessed}",
    }
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    html = jinja2.Template(template, autoescape=True).render(
        name=Path(source.path).name,
        verdict=_verdict(replay.counts, adapter) if judged else NO_LEVEL,
        facts=facts,
        warnings=replay.warnings,
        picture=len(samples) > 1 and _picture(samples, events, misses, model.levels, judged=judged),
        changes=[(_clock(c.t), *c[1:]) for c in replay.changes],
        incidents=[(_clock(t), *filter(None, rest)) for t, *rest in incidents],
        guard=replay.incidents.summary(),
        most=MOST_ROWS,
    )
    return html, replay.warnings


def _drop_glitches(samples: Floats, max_speed: float) -> None:
    """Blank each speed and place that the robot cannot have had, since one would flatten a plot."""
    t, place, speed = samples[:, 0], samples[:, 1:3], samples[:, CELLS.index("speed")]
    speed[np.abs(speed) > GLITCH * max_speed] = np.nan
    with np.errstate(over="ignore", invalid="ignore"):
        leaps = np.hypot(*np.diff(place, axis=0).T) > GLITCH * max_speed * np.diff(t) + 1.0
    place[1:-1][leaps[:-1] & leaps[1:]] = np.nan


def _clock(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02d}"


def _verdict(counts: Floats, adapter: RobotAdapter) -> str:
    seconds, chosen = counting.by_level(counts)[:, counting.SECONDS], adapter.level
    if seconds.sum() < ENOUGH_DRIVING:
        return (
            f"Only {seconds.sum():.0f} s of driving: too little to judge. "
            f"So far, beat_teleop would choose a sensitivity of {chosen:g}."
        )
    model = adapter.decision.model
    driven, index = model.levels[int(seconds.argmax())], int(adapter.decision.current[0])
    sure = adapter.odds[max(index - 1, 0) : index + 2].sum()
    fit = "about right"
    if not driven / 1.2 <= chosen <= driven * 1.2:
        fit = "too sensitive" if chosen < driven else "duller than need be"
    return (
        f"This drive was mostly at a sensitivity of {driven:g}, which looks {fit} for this "
        "operator here. "
        f"beat_teleop would choose {chosen:g}; it is {sure:.0%} sure that the best level is "
        "that or next to it."
    )


def _picture(
    samples: Floats, events: Floats, misses: Floats, levels: tuple[float, ...], *, judged: bool
) -> str:
    """Return the plots as base64 SVG."""
    t, x, y, forward, steer, speed, scale, level = samples[:, : len(CELLS)].T
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    axes = figure.subplot_mosaic(
        [["path", name] for name in ("stick", "speed", "level")], width_ratios=[2, 3]
    )
    axes["path"].plot(x, y, linewidth=1)
    axes["path"].plot(x[0], y[0], "o", color="tab:green", label="start")
    axes["path"].plot(
        np.interp(events, t, x), np.interp(events, t, y), "X", color="tab:red", label="stall or hit"
    )
    if len(misses):
        place = np.interp(misses, t, x), np.interp(misses, t, y)
        axes["path"].plot(*place, "oC1", fillstyle="none", label=NEAR_MISS)
        axes["speed"].plot(misses, np.interp(misses, t, speed), "oC1", fillstyle="none")
    axes["path"].set(title="Path, by odometry", xlabel="x (m)", ylabel="y (m)")
    axes["path"].set_aspect("equal", "datalim")
    axes["path"].legend()
    axes["stick"].plot(t, steer, linewidth=0.6, color="tab:orange", label="steer")
    axes["stick"].plot(t, forward, linewidth=0.6, color="tab:blue", label="forward")
    axes["stick"].set(title="Stick", ylim=(-1.1, 1.1))
    axes["speed"].plot(t, speed, linewidth=0.6)
    axes["speed"].plot(events, 0 * events, "X", color="tab:red")
    axes["speed"].set(title="Speed", ylabel="m/s")
    axes["level"].plot(t, scale, color="grey", linestyle="--", label="in force")
    if judged:
        odds = samples[:, len(CELLS) :].T
        axes["level"].pcolormesh(
            t, levels, odds, cmap="Blues", vmin=0, vmax=1, shading="nearest", rasterized=True
        )
        axes["level"].plot(t, level, color="black", drawstyle="steps-post", label="chosen")
    axes["level"].set(title="Level, over the belief in which suits (blue)", xlabel="seconds")
    for name in ("stick", "level"):
        axes[name].legend(loc="lower left", ncol=2, fontsize="small")
        axes[name].sharex(axes["speed"])
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return base64.b64encode(svg.getvalue()).decode()
