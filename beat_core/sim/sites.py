"""Courses to drive: a centre line of straights and bends, with the room to spare on each side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from beat_core.arrays import Floats, Ints

GRID = 0.1  # metres between samples
SAMPLES = 4096  # a course repeats after this many
COURSES = 32  # drawn for each site
DOOR_DEPTH = 0.4
IN_VIEW = 2.5  # metres ahead in which an operator heeds a narrowing


@dataclass(frozen=True)
class Site:
    """Ranges in metres. Room is what is left on each side of the robot."""

    corridor_room: tuple[float, float]
    door_room: tuple[float, float]
    bend_radius: tuple[float, float]
    straight_length: tuple[float, float]
    hall_share: float


SITES = {
    "roomy": Site((1.5, 3.0), (1.0, 1.6), (3.0, 8.0), (6.0, 16.0), 0.5),
    "yard": Site((0.9, 1.8), (0.35, 0.6), (2.5, 6.0), (5.0, 14.0), 0.3),
    "ordinary": Site((0.45, 0.9), (0.15, 0.4), (1.2, 3.0), (3.0, 9.0), 0.25),
    "tight": Site((0.35, 0.65), (0.14, 0.32), (1.0, 2.2), (2.5, 6.0), 0.1),
}


class Courses:
    """A course for each lane, looked up by distance along it."""

    def __init__(self, sites: Sequence[str], rng: np.random.Generator, copies: int = 1) -> None:
        names = sorted(set(sites))
        drawn = np.array([_course(SITES[name], rng) for name in names for _ in range(COURSES)])
        self.curvature: Floats = drawn[:, 0].ravel()
        self.room: Floats = drawn[:, 1].ravel()
        ahead = [np.roll(drawn[:, 1], -n, axis=1) for n in range(int(IN_VIEW / GRID))]
        self.room_ahead: Floats = np.min(ahead, axis=0).ravel()
        course = np.searchsorted(names, sites) * COURSES + rng.integers(COURSES, size=len(sites))
        self._first = np.tile(course * SAMPLES, copies)

    def at(self, distance: Floats) -> Ints:
        """Return each lane's index into `curvature`, `room` and `room_ahead`."""
        return np.asarray(self._first + ((distance / GRID).astype(np.intp) & (SAMPLES - 1)))


def _course(site: Site, rng: np.random.Generator) -> Floats:
    """Return curvature and room, shape (2, SAMPLES)."""
    pieces: list[tuple[float, float, float]] = []  # length, curvature, room
    length = 0.0
    while length < 1.1 * SAMPLES * GRID:
        room = rng.uniform(*site.corridor_room) * (2.5 if rng.random() < site.hall_share else 1)
        pieces.append((rng.uniform(*site.straight_length), 0.0, room))
        length += pieces[-1][0]
        if rng.random() < 0.5:
            pieces.append((DOOR_DEPTH, 0.0, rng.uniform(*site.door_room)))
        else:
            radius = rng.uniform(*site.bend_radius)
            pieces.append((radius * rng.uniform(0.5, 1.6), rng.choice([-1, 1]) / radius, room))
    table = np.array(pieces)
    return np.repeat(table[:, 1:], np.round(table[:, 0] / GRID).astype(int), axis=0)[:SAMPLES].T
