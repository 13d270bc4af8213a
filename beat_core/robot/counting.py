"""A step of driving, and the table of counts that steps add up to.

The table has the columns below. It has one row for each level without the guard, and then one for
each level with it, since the same person drives quite differently under a guard. A drive is stored
as one such table, and so is each type of a model. The constants here define those files, so they
are not for tuning.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from beat_core.arrays import Floats, LaneBool, LaneFloat, LaneInt, anywhere, where

# A state is one of three bins of speed and one of five of steering. With a lidar, it also has one
# of four bins of clearance, and coming into the first of those is a near miss.
SPEEDS, STEERINGS, CLEARANCES = 3, 5, 4
STATES = NO_STATE = SPEEDS * STEERINGS
NO_CLEARANCE = CLEARANCES

# The signs of a collision in stick and odometry, and the collisions that each stands for on average
# in the simulator. Backing off with no stall is only a hint.
NO_SIGN, STALL_AND_BACK_OFF, STALL, BACK_OFF = range(4)
COLLISIONS_PER_SIGN = np.array([0.0, 1.0, 1.3, 0.0])

SECONDS, METRES, COLLISIONS, BUMPER_SECONDS, HITS = range(5)
SIGNS = slice(5, 8)
TRANSITIONS = slice(8, 8 + STATES**2)  # format 1 ends with these
PROGRESS = TRANSITIONS.stop
# The three kinds of column "by state" are the costs of each type's MDP. The default selector pools
# them, so only a selector that goes by the state reads them, and only as shares of their totals.
PROGRESS_BY_STATE = slice(PROGRESS + 1, PROGRESS + 1 + STATES)
COLLISIONS_BY_STATE = slice(PROGRESS_BY_STATE.stop, PROGRESS_BY_STATE.stop + STATES)
CLEARANCE_TRANSITIONS = slice(COLLISIONS_BY_STATE.stop, COLLISIONS_BY_STATE.stop + CLEARANCES**2)
COLLISIONS_BY_CLEARANCE = slice(CLEARANCE_TRANSITIONS.stop, CLEARANCE_TRANSITIONS.stop + CLEARANCES)
COLUMNS = COLLISIONS_BY_CLEARANCE.stop
IN_METRES = [METRES, *range(PROGRESS, PROGRESS_BY_STATE.stop)]  # only these may be negative
NO_COLUMN = -1
LOWEST_LEVEL = 0.2  # any lower, and commands are too small for a stall to show


class States(NamedTuple):
    """Where the bins of a table's states end. A model carries its own, as does a drive.

    Attributes:
        speed: Of the progress, as a share of the speed limit in force.
        steering: Of the weaving, which is the share of the recent path that turning wasted.
        clearance: Of the metres between the footprint and the nearest obstacle.
        weaving: False for format 1, whose first two are of the plain speed and the stick's turn.
    """

    speed: tuple[float, ...]
    steering: tuple[float, ...]
    clearance: tuple[float, ...]
    weaving: bool

    def of(self, speed: LaneFloat, steer: LaneFloat, straightness: LaneFloat) -> LaneInt:
        """Return the state of a step."""
        if self.weaving:
            speed, steer = speed * straightness, 1 - straightness
        return _bin(speed, self.speed) * STEERINGS + _bin(steer, self.steering)

    def of_clearance(self, metres: LaneFloat) -> LaneInt:
        """Return the bin of a clearance, which is infinite where no lidar gave one."""
        return where(metres < np.inf, _bin(metres, self.clearance), NO_CLEARANCE)

    @property
    def packed(self) -> list[float]:
        """All of it in one list, as a file holds it."""
        return [*self.speed, *self.steering, *self.clearance, self.weaving]


FORMAT_1_STATES = States((0.55, 0.85), (-0.3, -0.08, 0.08, 0.3), (0.05, 0.15, 0.4), weaving=False)


class Step(NamedTuple):
    """Half a second of driving: BEAT's (s, a, s'), what it cost, and how much of it was seen."""

    row: LaneInt  # of the table: the level nearest the sensitivity, with or without the guard
    driven: LaneFloat  # seconds in which the operator drove
    seconds: LaneFloat  # those of them in which a collision would have been seen
    metres: LaneFloat  # covered in those seconds, in the direction of travel
    progress: LaneFloat  # those of them that weaving did not waste
    before: LaneInt = NO_STATE  # the last step's state, unless it was in another row
    state: LaneInt = NO_STATE  # none if the stick was mostly idle, or the driving was not seen
    clearance_before: LaneInt = NO_CLEARANCE
    clearance: LaneInt = NO_CLEARANCE  # the bin of the least in this step
    hits: LaneInt = 0  # on the bumper
    sign: LaneInt = NO_SIGN  # of a collision
    new_sign: LaneInt = NO_SIGN  # the same, if it tells more than the bumper has told
    doubted: LaneBool = False  # whether a collision may have gone unseen

    @property
    def collisions(self) -> LaneFloat:
        """The best estimate of their number."""
        from_signs: LaneFloat = COLLISIONS_PER_SIGN[self.new_sign]
        return self.hits + from_signs

    @property
    def is_near_miss(self) -> LaneBool:
        """Whether the robot has just come into the first bin of clearance."""
        before = self.clearance_before
        return (self.clearance == 0) & (before > 0) & (before < NO_CLEARANCE)

    @property
    def transition_column(self) -> LaneInt:
        """The column that counts this move from state to state."""
        return _move(TRANSITIONS, STATES, self.before, self.state)

    @property
    def clearance_column(self) -> LaneInt:
        """The column that counts this move from one bin of clearance to another."""
        return _move(CLEARANCE_TRANSITIONS, CLEARANCES, self.clearance_before, self.clearance)


def _move(columns: slice, count: int, before: LaneInt, after: LaneInt) -> LaneInt:
    return where(
        (before < count) & (after < count), columns.start + before * count + after, NO_COLUMN
    )


def nearest_level(levels: Sequence[float], sensitivity: LaneFloat) -> LaneInt:
    """Return the index of the level nearest a sensitivity, by their ratio."""
    return _bin(sensitivity, ((low * high) ** 0.5 for low, high in pairwise(levels)))


def _bin(value: LaneFloat, cuts: Iterable[float]) -> LaneInt:
    index: LaneInt = 0
    for cut in cuts:
        index = index + (value > cut)
    return index


def sign_column(sign: LaneInt) -> LaneInt:
    """Return the column that counts a sign."""
    return where(sign == NO_SIGN, NO_COLUMN, SIGNS.start + sign - 1)


def add_step(counts: Floats, lane: LaneInt, step: Step, *, bumper: bool) -> None:
    """Count a step into these lanes of `counts`, shape (B, rows, COLUMNS)."""

    def add(column: LaneInt, amount: LaneFloat | LaneInt = 1) -> None:
        counts[lane, step.row, column] += amount * (column != NO_COLUMN)

    def among(columns: slice, index: LaneInt) -> LaneInt:
        return where(columns.start + index < columns.stop, columns.start + index, NO_COLUMN)

    add(SECONDS, step.seconds)
    add(METRES, step.metres)
    add(PROGRESS, step.progress)
    add(among(PROGRESS_BY_STATE, step.before), step.progress)
    add(step.transition_column)
    add(step.clearance_column)
    if bumper:
        add(BUMPER_SECONDS, step.seconds)
    if anywhere(step.sign + step.hits > 0):
        add(COLLISIONS, step.collisions)
        add(among(COLLISIONS_BY_STATE, step.before), step.collisions)
        add(among(COLLISIONS_BY_CLEARANCE, step.clearance_before), step.collisions)
        add(HITS, step.hits)
        add(sign_column(step.sign))


def by_level(counts: Floats) -> Floats:
    """Add a table's rows with the guard to those without, giving shape (levels, COLUMNS)."""
    return np.asarray(counts.reshape(2, -1, COLUMNS).sum(axis=0))


def in_states(counts: Floats, own: States, wanted: States) -> Floats:
    """Return a table without the counts of states that are cut otherwise than is wanted."""
    if own == wanted:
        return counts
    kept = np.zeros_like(counts)
    totals = [*range(SIGNS.stop), PROGRESS]
    kept[..., totals] = counts[..., totals]
    return kept


def checked(
    arrays: Mapping[str, Any], levels: Floats, axes: int
) -> tuple[tuple[float, ...], States, Floats]:
    """Return the levels, the states and the counts of a file in any format, or raise ValueError."""
    levels, counts = levels.astype(float).ravel(), arrays["counts"].astype(float)
    rising = len(levels) >= 2 and (np.diff(levels) > 0).all()
    if not (rising and levels[0] >= LOWEST_LEVEL and levels[-1] == 1):
        raise ValueError(
            f"it needs two or more levels, which rise from {LOWEST_LEVEL} or more to 1"
        )
    is_first = int(arrays["version"]) == 1
    shape = (len(levels), TRANSITIONS.stop) if is_first else (2 * len(levels), COLUMNS)
    if counts.ndim != axes or counts.shape[-2:] != shape:
        raise ValueError(f"its counts have shape {counts.shape}, for {len(levels)} levels")
    if is_first:  # it knew no guard, no lidar and no weaving, so all its metres were progress
        counts = np.pad(counts, [*[(0, 0)] * (axes - 2), (0, len(levels)), (0, COLUMNS - PROGRESS)])
        counts[..., PROGRESS] = counts[..., METRES]
    if not np.isfinite(counts).all() or np.delete(counts, IN_METRES, axis=-1).min(initial=0) < 0:
        raise ValueError("a count is negative or not finite")
    states = FORMAT_1_STATES if is_first else _unpacked(arrays["states"].astype(float))
    return tuple(levels.tolist()), states, counts


def _unpacked(packed: Floats) -> States:
    ends = np.cumsum([SPEEDS - 1, STEERINGS - 1, CLEARANCES - 1])
    *cuts, weaving = np.split(packed.ravel(), ends)
    if len(weaving) != 1 or not all((np.diff(part) > 0).all() for part in cuts):
        raise ValueError("its states are not cut at rising numbers")
    speed, steering, clearance = (tuple(part.tolist()) for part in cuts)
    return States(speed, steering, clearance, bool(weaving[0]))
