"""Refines a model from drives without labels, and checks the result on drives left out."""

import itertools
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from beat_core.arrays import Floats
from beat_core.bayes.estimates import Estimate
from beat_core.bayes.mixture import Fitter, Mixture, log_evidence
from beat_core.errors import counted
from beat_core.robot import counting, likelihood, tuning
from beat_core.robot.model import Model
from beat_core.settings.limits import Limits
from beat_core.store.records import Drive
from beat_core.store.store import Store, UnreadableError

NEWEST_DRIVES = 2000  # a model is fitted to these alone, which bounds the time that it takes


def _as_counts(flat: Floats) -> Floats:
    """Give each row, as `mixture` holds a type or a drive, the shape (rows, COLUMNS)."""
    return flat.reshape(len(flat), -1, counting.COLUMNS)


def _weights(tables: Floats) -> Floats:
    """Return what each count of a drive adds to each type's log likelihood."""
    return likelihood.weights(
        _as_counts(tables),
        style=tuning.DRIVE_STYLE_WEIGHT,
        visits=tuning.DRIVE_STYLE_WEIGHT,
        speed=tuning.DRIVE_SPEED_WEIGHT,
    ).reshape(len(tables), -1)


def _pool(base: Floats, seen: Floats) -> Floats:
    """Add drives to a type, after scaling its rates at every level to agree with them.

    Drives visit few levels. Without the scaling, the unvisited ones would look better or worse
    merely because these operators differ from the model's at all levels alike.
    """
    counts, drives = _as_counts(base).copy(), _as_counts(seen)
    for columns, exposure in (
        (slice(counting.METRES, counting.METRES + 1), counting.SECONDS),
        (slice(counting.PROGRESS, counting.PROGRESS + 1), counting.SECONDS),
        (slice(counting.COLLISIONS, counting.COLLISIONS + 1), counting.SECONDS),
        (slice(counting.HITS, counting.HITS + 1), counting.BUMPER_SECONDS),
        (counting.SIGNS, counting.SECONDS),
    ):
        share = (drives[..., exposure] / counts[..., exposure])[..., None]
        expected = np.abs(counts[..., columns] * share).sum(axis=1, keepdims=True)
        observed = np.abs(drives[..., columns]).sum(axis=1, keepdims=True)
        strength = tuning.FIRMNESS * np.abs(counts[..., columns]).sum(axis=1, keepdims=True)
        strength += tuning.LEAST_FIRMNESS
        counts[..., columns] *= (observed + strength) / (expected + strength)
    return (counts + drives).reshape(base.shape)


def _weighing(tables: Floats, seconds: float) -> Floats:
    """Shrink each type's counts at each level to at most this much driving."""
    counts = _as_counts(tables)
    return (counts * np.minimum(seconds / counts[..., [counting.SECONDS]], 1)).reshape(tables.shape)


def refine(base: Model, drives: Sequence[Floats]) -> Model:
    """Return the base model with these drives' counts taken in."""
    records, types = np.reshape(drives, (len(drives), -1)), len(base.prior)
    fitter = Fitter(
        _weights,
        price=tuning.NEW_TYPE_PRICE,
        most=min(types + tuning.MOST_NEW_TYPES, tuning.MOST_TYPES),
        inherits=lambda tables: _weighing(tables, tuning.NEW_TYPE_SECONDS),
        pool=_pool,
    )
    tables = _weighing(base.counts.reshape(types, -1), tuning.BASE_SECONDS)
    start = Mixture(tables, tuning.BASE_DRIVES * base.prior, np.zeros((0, types)), given=types)
    mixture = fitter.fit(start, records, rounds=5)
    counts = _as_counts(fitter.tables(mixture, records))
    return replace(base, counts=counts, prior=mixture.prior)


def advantage(new: Model, old: Model, drives: Sequence[Floats]) -> Floats:
    """Return how much better the new model predicts each drive, in nats."""
    records = np.reshape(drives, (len(drives), -1))
    ahead, behind = (log_evidence(records @ _weights(m.counts).T, m.prior) for m in (new, old))
    return ahead - behind


@dataclass(frozen=True)
class Verdict:
    """What one round of learning found."""

    fitted: int
    left_out: int
    gain: Estimate | None  # nats a left-out drive; None with too few drives to tell
    model: Model | None  # the candidate, if it is better

    def __str__(self) -> str:
        if self.gain is None:
            return (
                f"a new model cannot be tested on {counted(self.fitted + self.left_out, 'drive')}"
            )
        return (
            f"a model fitted to {self.fitted} drives is {'' if self.model else 'not '}taken up: it "
            f"gains {self.gain:.2f} nats a drive on {self.left_out} left-out drives"
        )


def challenge(current: Model, base: Model, drives: Sequence[Drive]) -> Verdict:
    """Fit a candidate from the base, and set it against the current model.

    A drive's id decides whether it is left out, so neither model was ever fitted to those. On
    them the candidate must beat the current model, and beat the base by more than chance would.
    Asking as much against the current model would refuse every small improvement.
    """
    left_out, fitted = list[Floats](), list[Floats]()
    for drive in drives:
        counts = counting.in_states(drive.counts, drive.states, base.states)
        (fitted if int(drive.id, 16) % tuning.LEAVE_OUT else left_out).append(counts)
    if len(drives) < tuning.LEAST_DRIVES or len(left_out) < tuning.LEAST_LEFT_OUT or not fitted:
        return Verdict(len(fitted), len(left_out), None, None)
    candidate = refine(base, fitted)
    over_base = Estimate.of(advantage(candidate, base, left_out))
    # A model whose states are cut otherwise can be compared only on what needs no states.
    common = [counting.in_states(counts, base.states, current.states) for counts in left_out]
    gain = Estimate.of(advantage(candidate, current, common))
    better = gain.mean > 1e-3 and over_base.mean > tuning.CLEARLY * over_base.se
    return Verdict(len(fitted), len(left_out), gain, candidate if better else None)


def _teaches(drive: Drive, model: Model) -> bool:
    fits = drive.limits.matches(model.limits) and drive.levels == model.levels
    return fits and drive.seconds >= tuning.SHORTEST_DRIVE and drive.is_possible


def learn(store: Store, limits: Limits) -> Verdict:
    """Bring a store's model for such a robot up to date with its drives."""
    store.tidy()
    with store.locked():
        filed = store.filed_under(limits)
        starter = Model.starter(*filed.pair)
        current = store.model(filed) or starter
        usable = (drive for drive in store.drives() if _teaches(drive, starter))
        rival = current if current.levels == starter.levels else starter
        verdict = challenge(rival, starter, list(itertools.islice(usable, NEWEST_DRIVES)))
        try:
            if verdict.model:
                store.install(verdict.model, replaces=current)
        except UnreadableError:  # the store has reported why
            return replace(verdict, model=None)
        return verdict


def learn_all(store: Store) -> dict[Limits, Verdict]:
    """Bring the model of every robot that has drives up to date.

    The drives are read again for each robot, so that memory does not grow with the store.
    """
    driven = dict.fromkeys(drive.limits for drive in store.drives() if drive.is_possible)
    robots = [filed for filed in store.model_limits() if any(map(filed.matches, driven))]
    for limits in driven:
        if not any(map(limits.matches, robots)):
            robots.append(limits)
    return {limits: learn(store, limits) for limits in robots}


def restore(store: Store) -> list[Limits]:
    """Swap each learned model with the one before it. Return the robots that had one."""
    restored = []
    for limits in store.model_limits():
        with store.locked(), suppress(UnreadableError):
            current, previous = store.model(limits), store.model(limits, previous=True)
            if previous:
                store.install(previous, replaces=current or previous)
                restored.append(limits)
    return restored
