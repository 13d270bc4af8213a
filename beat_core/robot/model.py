"""The types of operator that a robot knows, and the file that holds them."""

from __future__ import annotations

import math
from bisect import bisect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.errors import BeatError
from beat_core.robot import counting, tuning
from beat_core.robot.array_files import read_arrays, write_arrays
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import PARAMETERS

STARTERS = Path(__file__).with_name("starters")
STARTER_SPEEDS = (0.25, 0.6, 1.2, 2.4)
STARTER_TURN_RATES = (0.7, 2.0)
USUAL_COST: float = PARAMETERS["collision_cost"].default
MAX_TYPES = 256
COUNT_RANGE = (1e-6, 1e15)  # rates overflow if seconds are below this, or any count is above
WILD_SPEED = 10.0  # times the limit, which only broken odometry gives a type


def loss_per_10_m(
    seconds: Floats, collisions: Floats, metres: Floats, max_speed: float, cost: float = USUAL_COST
) -> Floats:
    """Return the seconds that 10 metres cost, collisions included; capped for a stuck driver."""
    progress = np.maximum(metres, tuning.STUCK_PACE * max_speed * seconds + 1e-9)
    return np.asarray(10 * (seconds + cost * collisions) / progress)


def starter_file(limits: Limits) -> Path:
    """Return the shipped starter whose limits are nearest."""
    speed = min(STARTER_SPEEDS, key=lambda s: abs(math.log(s / limits.max_speed)))
    turn = min(STARTER_TURN_RATES, key=lambda t: abs(math.log(t / limits.max_turn_rate)))
    return STARTERS / f"{speed}x{turn}.npz"


@dataclass(frozen=True, eq=False)
class Model:
    """K types of operator on one robot.

    Attributes:
        limits: The robot's configured limits.
        levels: The levels to choose from, in rising order. They are BEAT's action sets.
        states: How its states are cut.
        counts: What each type did at each level, shape (K, rows, COLUMNS).
        prior: How common each type is, shape (K,). The paper calls it W.
    """

    limits: Limits
    levels: tuple[float, ...]
    states: counting.States
    counts: Floats
    prior: Floats

    @classmethod
    def starter(cls, max_speed: float, max_turn_rate: float) -> Model:
        """Return a model that needs no recordings, for a robot with these limits."""
        limits = Limits(max_speed, max_turn_rate)
        nearest = cls.load(starter_file(limits))
        counts = nearest.counts.copy()
        counts[..., counting.IN_METRES] *= max_speed / nearest.limits.max_speed
        return replace(nearest, limits=limits, counts=counts)

    @classmethod
    def load(cls, path: str | Path) -> Model:
        """Read a model file."""
        try:
            return read_arrays(path, "model", cls.from_arrays)
        except OSError as error:
            raise BeatError(f"cannot read the model {path}: {error.strerror}") from None

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Model:
        """Check and convert what a file holds."""
        levels, states, counts = counting.checked(arrays, arrays["levels"], axes=3)
        if int(arrays["version"]) == 1:  # it knew no guard, so it expects the same under one
            counts[:, len(levels) :] = counts[:, : len(levels)]
        prior = arrays["prior"].astype(float)
        if not 1 <= len(counts) <= MAX_TYPES or prior.shape != (len(counts),):
            raise ValueError(f"it needs 1 to {MAX_TYPES} types, and a prior weight for each")
        if not (prior.min() > 0 and abs(prior.sum() - 1) < 1e-6):
            raise ValueError("its prior is not a distribution")
        if counts[..., [counting.SECONDS, counting.BUMPER_SECONDS]].min() < COUNT_RANGE[0]:
            raise ValueError("a type has no driving at some level")
        if np.abs(counts).max() > COUNT_RANGE[1]:
            raise ValueError("a count is out of range")
        limits = Limits(*arrays["limits"].tolist())
        fastest = np.abs(counts[..., counting.METRES] / counts[..., counting.SECONDS]).max()
        if fastest > WILD_SPEED * limits.max_speed:
            raise ValueError(f"a type drives at {fastest:.3g} m/s")
        return cls(limits, levels, states, counts, prior)

    def save(self, path: str | Path, *, private: bool = False) -> None:
        """Write the model, atomically."""
        arrays = {"limits": self.limits.pair, "levels": self.levels, "prior": self.prior}
        arrays |= {"states": self.states.packed, "counts": self.counts.astype("f4")}
        write_arrays(path, "model", arrays, private=private)

    def for_robot(self, limits: Limits) -> Model:
        """Return this model, if it was made for such a robot."""
        if not self.limits.matches(limits):
            raise BeatError(f"the model is for {self.limits}, but the scales give {limits}")
        return replace(self, limits=limits)

    def counts_like(self, other: Model) -> bool:
        """Say whether a drive that is counted for one model is counted alike for the other."""
        return (self.limits, self.levels, self.states) == (other.limits, other.levels, other.states)

    def level_below(self, sensitivity: float) -> int:
        """Return the index of the highest level that is no higher, or else of the lowest."""
        return max(bisect(self.levels, sensitivity + 1e-9) - 1, 0)

    def table(self, *, guarded: bool) -> Floats:
        """Return the counts with the guard or without it, shape (K, levels, COLUMNS)."""
        return np.split(self.counts, 2, axis=1)[guarded]

    def losses(self, collision_cost: float, *, guarded: bool) -> Floats:
        """Return V[type, level]: the seconds that 10 metres cost, collisions included."""
        columns = (counting.SECONDS, counting.COLLISIONS, counting.PROGRESS)
        seconds, collisions, progress = (self.table(guarded=guarded)[..., c] for c in columns)
        return loss_per_10_m(seconds, collisions, progress, self.limits.max_speed, collision_cost)

    @cached_property
    def best_levels(self) -> Ints:
        """The index of the level that suits each type with no guard, which names the type."""
        return np.asarray(self.losses(USUAL_COST, guarded=False).argmin(axis=1))

    @property
    def best_speeds(self) -> Floats:
        """The top speed that suits each type, in m/s."""
        return np.asarray(np.take(self.levels, self.best_levels) * self.limits.max_speed)

    @cached_property
    def types(self) -> tuple[str, ...]:
        """A name for each type: the level that suits it, and a number."""
        best = self.best_levels.tolist()
        return tuple(
            f"suits {self.levels[z]:g} #{best[:k].count(z) + 1}" for k, z in enumerate(best)
        )
