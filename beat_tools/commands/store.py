"""`beat operators`, `beat merge` and `beat restore`."""

from __future__ import annotations

import time
from argparse import Namespace
from typing import Any

import numpy as np

from beat_core.errors import BeatError, suggestion
from beat_core.robot import learning, tally
from beat_core.robot.store import SavedProfile, Store
from beat_tools.commands import columns, show, warn
from beat_tools.jobs import progress_bar


def _existing(path: str) -> Store:
    store = Store(path, warn)
    if not store.path.is_dir():
        raise BeatError(f"there is no store at {path}")
    return store


def _summary(store: Store, saved: SavedProfile) -> dict[str, Any]:
    return {
        "name": saved.operator,
        "level": saved.profile.level,
        "drives": len(store.drive_files(saved.operator)),
        "last_seen": time.strftime("%Y-%m-%d %H:%M", time.localtime(saved.saved_at)),
    }


def _table(summaries: list[dict[str, Any]]) -> list[str]:
    """Show names as text, whatever control characters they hold."""
    rows = [[repr(s["name"])[1:-1], *list(s.values())[1:]] for s in summaries]
    return columns([list(summaries[0]), *rows]) if rows else ["No operators."]


def _relearn(store: Store) -> list[str]:
    return [f"For {limits}: {verdict}." for limits, verdict in learning.learn_all(store).items()]


def operators(arguments: Namespace) -> None:
    """List everyone, show one, or forget one and refit without them."""
    store, name = _existing(arguments.data_dir), arguments.name
    if arguments.action == "list":
        found = [_summary(store, s) for s in sorted(store.profiles(), key=lambda s: s.operator)]
        show(arguments, {"operators": found}, _table(found))
    elif name is None:
        raise BeatError(f"say whom to {arguments.action}")
    elif arguments.action == "forget" and store.forget(name):
        show(arguments, {"forgotten": name}, [f"Forgot {name!r}.", *_relearn(store)])
    elif arguments.action == "show" and (saved := store.profile(name)):
        summary, profile = _summary(store, saved), saved.profile
        total = sum((d.counts for d in store.drives(name)), np.zeros(tally.SHAPE)).sum(axis=0)
        minutes, collisions = total[tally.SECONDS] / 60, total[tally.COLLISIONS]
        levels, group = np.unique(profile.best_speeds / profile.max_speed, return_inverse=True)
        odds = zip(levels, np.bincount(group, profile.belief), strict=True)
        lines = [
            *_table([summary]),
            f"{minutes:.1f} minutes of driving, about {collisions:.0f} collisions.",
            "Belief in the level that suits: " + ", ".join(f"{z:.2g} {p:.0%}" for z, p in odds),
        ]
        show(
            arguments, {**summary, "minutes": minutes, "posterior": profile.belief.tolist()}, lines
        )
    else:
        known = (saved.operator for saved in store.profiles())
        raise BeatError(f"{store.path} has no operator {name!r}{suggestion(name, known)}")


def merge(arguments: Namespace) -> None:
    """Add every store's drives to the output store."""
    stores, target = [_existing(path) for path in arguments.stores], Store(arguments.output, warn)
    target.create()
    added = 0
    with progress_bar("merging") as progress:
        for done, store in enumerate(stores, 1):
            added += target.merge(store)
            progress(done / len(stores))
    total = len(target.drive_files())
    lines = [f"Added {added} drives; {target.path} now holds {total}.", *_relearn(target)]
    show(arguments, {"added": added, "drives": total}, lines)


def restore(arguments: Namespace) -> None:
    """Swap the learned model with the one before it."""
    restored = learning.restore(_existing(arguments.data_dir))
    if not restored:
        raise BeatError(f"{arguments.data_dir} has no earlier model")
    for limits in restored:
        print(f"Restored the earlier model for {limits}. A running node takes it up on ~/reset.")
