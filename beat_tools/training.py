"""Models from recorded drives, and starters from the simulator, on all cores."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.errors import BeatError, counted
from beat_core.robot import counting
from beat_core.robot.model import Model
from beat_core.robot.tuning import SHORTEST_DRIVE
from beat_core.settings.limits import Limits
from beat_core.store.refit import advantage, refine
from beat_tools.jobs import Progress, run_jobs, silent
from beat_tools.logs.source import Source
from beat_tools.replay import Replay

FOLDS = 4
ENOUGH_DRIVES = 40


def read_drives(
    sources: Sequence[Source], model: Model, jobs: int, progress: Progress
) -> tuple[list[Floats], list[str]]:
    """Return the counts of each distinct drive in the logs, and warnings."""
    alone = len(sources) == 1
    work = [(_replayed, replace(s, progress=progress if alone else silent), model) for s in sources]
    replays = run_jobs(work, jobs, silent if alone else progress)
    drives = [counts for found, _ in replays for counts in found]
    distinct = {counts.tobytes(): counts for counts in drives}
    usable = [c for c in distinct.values() if c[:, counting.SECONDS].sum() >= SHORTEST_DRIVE]
    warnings = [warning for _, said in replays for warning in said]
    if not usable:
        why = "".join(f"; {warning}" for warning in warnings[:2])
        raise BeatError(f"the logs hold no drive with {SHORTEST_DRIVE:g} s of driving{why}")
    if len(usable) < len(drives):
        warnings.append(
            f"left out {counted(len(drives) - len(usable), 'drive')}, for being a repeat "
            f"or under {SHORTEST_DRIVE:g} s long"
        )
    return usable, warnings


def _replayed(source: Source, model: Model) -> tuple[list[Floats], list[str]]:
    replay = Replay(model, source)
    replay.run()
    return replay.drives, replay.warnings


def left_out_gain(base: Model, drives: Sequence[Floats]) -> Estimate | None:
    """Cross-validate: return the nats by which refining improves the prediction of a drive."""
    folds = min(FOLDS, len(drives))
    if folds < 2:
        return None
    gains = []
    for fold in range(folds):
        others = [drive for n, drive in enumerate(drives) if n % folds != fold]
        gains.append(advantage(refine(base, others), base, drives[fold::folds]))
    return Estimate.of(np.concatenate(gains))


def coverage(drives: Sequence[Floats], levels: Sequence[float]) -> list[str]:
    """Say what the drives do and do not cover."""
    total = counting.by_level(np.sum(drives, axis=0))
    minutes, collisions = total[:, counting.SECONDS] / 60, total[:, counting.COLLISIONS].sum()
    covered = [f"{z:g} ({m:.0f} min)" for z, m in zip(levels, minutes, strict=True) if m >= 1]
    lacking = [f"{z:g}" for z, m in zip(levels, minutes, strict=True) if m < 1]
    about = counted(round(collisions), "collision")
    lines = [
        f"{counted(len(drives), 'drive')}, {minutes.sum():.1f} minutes, about {about}.",
        f"Levels covered: {', '.join(covered) or 'none for a minute or more'}.",
    ]
    if lacking:
        lines.append(
            f"Not covered, so taken from the starting model: {', '.join(lacking)}. Three rounds "
            "of mode: train cover every level."
        )
    if len(drives) < ENOUGH_DRIVES:
        lines.append(f"Under {ENOUGH_DRIVES} drives say little about other people than these.")
    return lines


def simulate_starter(limits: Limits, seed: int, jobs: int, progress: Progress) -> Model:
    """Return a starter for a robot."""
    from beat_core.sim.starter import GROUPS, make_starter, training_counts

    # These seeds draw other floors than the test bed's, which has the small ones.
    seeds = np.random.default_rng(seed).integers(2**32, 2**33, len(GROUPS)).tolist()
    work = [(training_counts, limits, *group, n) for group, n in zip(GROUPS, seeds, strict=True)]
    drives = np.concatenate(run_jobs(work, jobs, progress))
    return make_starter(limits, drives, np.random.default_rng(seed))


def verdict(gain: Estimate | None) -> str:
    """Say whether the new model beats the one that it started from."""
    if gain is None:
        return "With one drive, none can be left out to test the new model on."
    finding = "is not clearly better than the starting model"
    if gain.mean > 2 * gain.se:
        finding = "beats the starting model"
    elif gain.mean < 0:
        finding += ", so keep that"
    return f"On left-out drives the new model {finding} ({gain:+.2f} nats a drive)."
