"""A drive and a profile as the store holds them."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from beat_core.arrays import Floats
from beat_core.robot import counting
from beat_core.robot.profile import Profile
from beat_core.settings.limits import Limits

FORMAT_1_LEVELS = (0.4, 0.45, 0.5, 0.56, 0.63, 0.71, 0.8, 0.9, 1.0)  # of a drive that names none
DRIVE_ID = re.compile(r"[0-9a-f]{32}")
LATEST = 16**10  # seconds since 1970: the most that a drive's id can hold
REAL_LIMITS = (1e-3, 1e3)  # m/s or rad/s
OVERSPEED = 2.0  # a robot covers at most this many times the distance that it was told to
COUNTS_A_SECOND = 6.0  # no count grows faster: there are two steps a second


def drive_id(ended: float, entropy: str) -> str:
    """Return 32 hex digits that sort by time."""
    return f"{int(ended):010x}{hashlib.sha256(entropy.encode()).hexdigest()[:22]}"


@dataclass(frozen=True)
class Drive:
    """One drive's counts. It holds no path and no clock but the second in its id."""

    id: str
    operator: str
    limits: Limits
    levels: tuple[float, ...]
    states: counting.States
    counts: Floats

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Drive:
        """Check and convert what a file holds."""
        if not DRIVE_ID.fullmatch(str(arrays["id"])):
            raise ValueError("its id is not 32 hex digits")
        limits, levels = Limits(*arrays["limits"].tolist()), arrays.get("levels", FORMAT_1_LEVELS)
        levels, states, counts = counting.checked(arrays, np.asarray(levels), axes=2)
        if np.abs(counts).max() > LATEST:
            raise ValueError("a count is out of range")
        return cls(str(arrays["id"]), str(arrays["operator"]), limits, levels, states, counts)

    @property
    def seconds(self) -> float:
        """Of active driving."""
        return float(self.counts[:, counting.SECONDS].sum())

    @property
    def extent(self) -> float:
        """A number that grows as the drive goes on, even if nothing but collisions is seen."""
        return float(self.counts[:, [counting.SECONDS, counting.COLLISIONS]].sum())

    @property
    def time(self) -> float:
        """When it was first saved, in seconds since 1970."""
        return float(int(self.id[:10], 16))

    @property
    def is_possible(self) -> bool:
        """Whether a robot could have driven so. One wild odometry message can spoil its counts."""
        seconds = self.counts[:, counting.SECONDS] + 1  # a step may straddle two levels
        metres = np.abs(self.counts[:, counting.IN_METRES]).max(axis=1)
        others = np.delete(self.counts, counting.IN_METRES, axis=1)
        return bool(
            all(REAL_LIMITS[0] <= limit <= REAL_LIMITS[1] for limit in self.limits.pair)
            and (metres <= OVERSPEED * self.limits.max_speed * seconds * (self.levels * 2)).all()
            and (others.max(axis=1) <= COUNTS_A_SECOND * seconds).all()
        )


@dataclass(frozen=True)
class SavedProfile:
    """A profile, whose it is, and when it was saved, in seconds since 1970."""

    operator: str
    saved_at: float
    profile: Profile

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> SavedProfile:
        """Check and convert what a file holds."""
        table = np.array([arrays[name] for name in ("belief", "prior", "best_speeds")], float)
        saved_at, level, top = (float(arrays[name]) for name in ("saved_at", "level", "max_speed"))
        if table.ndim != 2 or not np.isfinite([*table.ravel(), saved_at, level, top]).all():
            raise ValueError("its numbers are not finite")
        if table[:2].min() < 0 or table[:2].max() > 2 or not np.allclose(table[:2].sum(axis=1), 1):
            raise ValueError("its belief or prior is not a distribution")
        speeds_fit = 0 < table[2].min() <= table[2].max() <= top
        if not (speeds_fit and 0 < level <= 1 and abs(saved_at) < LATEST):
            raise ValueError("its numbers are out of range")
        profile = Profile(table[0], table[1], table[2], level, top)
        return cls(str(arrays["operator"]), saved_at, profile)

    def rank(self, last: Drive | None) -> tuple[bool, float, str, float, float]:
        """Order one operator's profiles, given their last drive in the profile's own store.

        The one behind which there is the latest driving ranks highest. A profile may have been
        saved again with no driving, perhaps under other scales, so of two that follow the same
        driving the earlier is the true one.
        """
        known = not self.profile.is_empty
        if last is None:
            return known, self.saved_at, "", 0.0, 0.0
        return known, min(last.time, self.saved_at), last.id, last.extent, -self.saved_at
