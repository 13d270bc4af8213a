"""A step of driving, and the table of counts that steps add up to.

The table has one row for each level, and the columns below. A drive is stored as one such table,
and so is each type of a model. The constants here define those files, so they are not for tuning.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from beat_core.arrays import Floats, LaneBool, LaneFloat, LaneInt, anywhere, where

# A state is one bin of the measured speed, as a share of the limit in force, and one of the
# steering.
SPEED_CUTS = (0.55, 0.85)
STEER_CUTS = (-0.3, -0.08, 0.08, 0.3)
STATES = NO_STATE = (len(SPEED_CUTS) + 1) * (len(STEER_CUTS) + 1)

# The signs of a collision in stick and odometry, and the collisions that each stands for on average
# in the simulator. Backing off with no stall is only a hint.
NO_SIGN, STALL_AND_BACK_OFF, STALL, BACK_OFF = range(4)
COLLISIONS_PER_SIGN = np.array([0.0, 1.0, 1.3, 0.0])

SECONDS, METRES, COLLISIONS, BUMPER_SECONDS, HITS = range(5)
SIGNS = slice(5, 8)
TRANSITIONS = slice(8, 8 + STATES * STATES)
COLUMNS = TRANSITIONS.stop
NO_COLUMN = -1
LOWEST_LEVEL = 0.2  # any lower, and commands are too small for a stall to show


class Step(NamedTuple):
    """Half a second of driving: BEAT's (s, a, s'), what it cost, and how much of it was seen."""

    level: LaneInt  # the index of the level nearest the sensitivity in force
    driven: LaneFloat  # seconds in which the operator drove
    seconds: LaneFloat  # those of them in which a collision would have been seen
    metres: LaneFloat  # covered in those seconds, in the direction of travel
    before: LaneInt  # the last step's state; NO_STATE if it had none, or another level
    state: LaneInt  # NO_STATE if the stick was mostly idle, or the driving could not be seen
    hits: LaneInt  # on the bumper
    sign: LaneInt  # of a collision
    new_sign: LaneInt  # the same, if it tells more than the bumper has told
    doubted: LaneBool  # whether a collision may have gone unseen

    @property
    def collisions(self) -> LaneFloat:
        """The best estimate of their number."""
        from_signs: LaneFloat = COLLISIONS_PER_SIGN[self.new_sign]
        return self.hits + from_signs

    @property
    def transition_column(self) -> LaneInt:
        """The column that counts this move from state to state."""
        column = TRANSITIONS.start + self.before * STATES + self.state
        return where((self.before != NO_STATE) & (self.state != NO_STATE), column, NO_COLUMN)


def nearest_level(levels: Sequence[float], sensitivity: LaneFloat) -> LaneInt:
    """Return the index of the level nearest a sensitivity, by their ratio."""
    return _bin(sensitivity, ((low * high) ** 0.5 for low, high in pairwise(levels)))


def state_of(speed: LaneFloat, steer: LaneFloat) -> LaneInt:
    """Return the state for a step's mean speed and mean steering."""
    return _bin(speed, SPEED_CUTS) * (len(STEER_CUTS) + 1) + _bin(steer, STEER_CUTS)


def _bin(value: LaneFloat, cuts: Iterable[float]) -> LaneInt:
    index: LaneInt = 0
    for cut in cuts:
        index = index + (value > cut)
    return index


def sign_column(sign: LaneInt) -> LaneInt:
    """Return the column that counts a sign."""
    return where(sign == NO_SIGN, NO_COLUMN, SIGNS.start + sign - 1)


def add_step(counts: Floats, lane: LaneInt, step: Step, *, bumper: bool) -> None:
    """Count a step into these lanes of `counts`, shape (B, levels, COLUMNS)."""
    level, transition = step.level, step.transition_column
    counts[lane, level, SECONDS] += step.seconds
    counts[lane, level, METRES] += step.metres
    counts[lane, level, transition] += transition != NO_COLUMN
    if bumper:
        counts[lane, level, BUMPER_SECONDS] += step.seconds
    if anywhere(step.sign + step.hits > 0):
        counts[lane, level, COLLISIONS] += step.collisions
        counts[lane, level, HITS] += step.hits
        counts[lane, level, sign_column(step.sign)] += step.sign != NO_SIGN


def checked(levels: Floats, counts: Floats, axes: int) -> tuple[tuple[float, ...], Floats]:
    """Return the levels and the counts from a file, or raise ValueError."""
    levels = levels.astype(float).ravel()
    rising = len(levels) >= 2 and (np.diff(levels) > 0).all()
    if not (rising and levels[0] >= LOWEST_LEVEL and levels[-1] == 1):
        raise ValueError(
            f"it needs two or more levels, which rise from {LOWEST_LEVEL} or more to 1"
        )
    if counts.ndim != axes or counts.shape[-2:] != (len(levels), COLUMNS):
        raise ValueError(f"its counts have shape {counts.shape}, for {len(levels)} levels")
    counts = counts.astype(float)
    if not np.isfinite(counts).all() or np.delete(counts, METRES, axis=-1).min(initial=0) < 0:
        raise ValueError("a count is negative or not finite")
    return tuple(levels.tolist()), counts
