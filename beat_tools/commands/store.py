"""`beat operators`, `beat merge` and `beat restore`."""

import time
from argparse import Namespace
from typing import Any

import numpy as np

from beat_core.errors import BeatError, counted, suggestion
from beat_core.robot import counting
from beat_core.store import refit
from beat_core.store.store import Store
from beat_tools.commands import columns, show, warn
from beat_tools.jobs import progress_bar


def _existing(path: str) -> Store:
    store = Store(path, warn)
    if not store.path.is_dir():
        raise BeatError(f"there is no store at {path}")
    store.tidy()
    return store


def _summary(store: Store, name: str) -> dict[str, Any]:
    """Describe an operator. The level is None if they have drives but no sound profile."""
    saved, last = store.profile(name), next(store.drives(name), None)
    seen = saved.saved_at if saved else last.time if last else 0.0
    return {
        "name": name,
        "level": saved.profile.level if saved else None,
        "drives": len(store.drive_files(name)),
        "last_seen": time.strftime("%Y-%m-%d %H:%M", time.localtime(seen)),
    }


def _table(summaries: list[dict[str, Any]]) -> list[str]:
    """Show names as text, whatever control characters they hold."""
    rows = [
        [repr(s["name"])[1:-1], s["level"] or "unknown", s["drives"], s["last_seen"]]
        for s in summaries
    ]
    return columns([list(summaries[0]), *rows]) if rows else ["No operators."]


def _show_one(arguments: Namespace, store: Store, name: str) -> None:
    total = sum((d.counts.sum(axis=0) for d in store.drives(name)), np.zeros(counting.COLUMNS))
    minutes, collisions = total[counting.SECONDS] / 60, total[counting.COLLISIONS]
    summary, posterior, belief = _summary(store, name), [], "unknown, since there is no profile"
    if saved := store.profile(name):
        profile, posterior = saved.profile, saved.profile.belief.tolist()
        levels, group = np.unique(profile.best_speeds / profile.max_speed, return_inverse=True)
        odds = zip(levels, np.bincount(group, profile.belief), strict=True)
        belief = ", ".join(f"{level:.2g} {share:.0%}" for level, share in odds)
    lines = [
        *_table([summary]),
        f"{minutes:.1f} minutes of driving, about {collisions:.0f} collisions.",
        f"Belief in the level that suits: {belief}",
    ]
    show(arguments, {**summary, "minutes": minutes, "posterior": posterior}, lines)


def _relearn(store: Store) -> list[str]:
    return [f"For {limits}: {verdict}." for limits, verdict in refit.learn_all(store).items()]


def operators(arguments: Namespace) -> None:
    """List everyone, show one, or forget one and refit without them."""
    store, name = _existing(arguments.data_dir), arguments.name
    if arguments.action == "list":
        found = [_summary(store, operator) for operator in store.operators()]
        show(arguments, {"operators": found}, _table(found))
    elif name is None:
        raise BeatError(f"say whom to {arguments.action}")
    elif arguments.action == "forget" and store.forget(name):
        show(arguments, {"forgotten": name}, [f"Forgot {name!r}.", *_relearn(store)])
    elif arguments.action == "show" and name in store.operators():
        _show_one(arguments, store, name)
    else:
        known = store.operators()
        raise BeatError(f"{store.path} has no operator {name!r}{suggestion(name, known)}")


def merge(arguments: Namespace) -> None:
    """Add every store's drives to the output store."""
    stores, target = [_existing(path) for path in arguments.stores], Store(arguments.output, warn)
    target.create()
    target.tidy()
    added = 0
    with progress_bar("merging") as progress:
        for done, store in enumerate(stores, 1):
            added += target.merge(store)
            progress(done / len(stores))
    total = len(target.drive_files())
    line = f"Added {counted(added, 'drive')}; {target.path} now holds {total}."
    show(arguments, {"added": added, "drives": total}, [line, *_relearn(target)])


def restore(arguments: Namespace) -> None:
    """Swap the learned model with the one before it."""
    restored = refit.restore(_existing(arguments.data_dir))
    if not restored:
        raise BeatError(f"{arguments.data_dir} has no earlier model")
    for limits in restored:
        print(f"Restored the earlier model for {limits}. A running node takes it up on ~/reset.")
