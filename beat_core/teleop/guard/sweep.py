"""Geometry: how soon a moving footprint touches a point, and how far off it is.

At a steady velocity u and turn rate w, a fixed point z circles the robot. After t seconds it is at

    (z - s (u + iwz/2)) / (1 + iws/2),    where s = (2/w) tan(wt/2).

That holds for a straight line, an arc, a spin and sideways motion alike. Its distance from an edge
or a circle is then zero at the root of a quadratic in s, so nothing is sampled, and no thin
obstacle can slip between two samples. It covers half a turn, which is more than any robot needs.
"""

from functools import lru_cache

import numpy as np

from beat_core.arrays import Floats, Points
from beat_core.settings.footprint import Footprint


def seconds_to_touch(
    footprint: Footprint,
    points: Points,
    travel: Points,
    turn: Floats,
    within: Floats,
    margins: Floats,
) -> Floats:
    """Return when each motion first brings a point onto the outline; infinity for never.

    A point that is already inside an outline is never said to touch it.

    Args:
        footprint: The outline.
        points: Around each of B robots, shape (B, N).
        travel: A velocities of each robot, in m/s, shape (A, B).
        turn: The turn rate of each of those, in rad/s.
        within: Metres of travel beyond which a touch need not be found, shape (B,).
        margins: Metres by which to widen the outline, shape (M,). The last is the widest.

    Returns:
        Shape (M, A, B).
    """
    # Only a point that the circle around the robot passes over can touch it. That is a cheap test.
    radius = footprint.reach + float(margins[-1]) * (1.5 if footprint.corners else 1)
    u, w = travel.astype(points.dtype)[..., None], turn.astype("f4")[..., None]
    outside = np.square(np.abs(points)) - radius**2
    near = outside < (within * (within + 2 * radius)).astype("f4")[:, None]
    passed = np.abs(w / 2 * outside - (points * u.conj()).imag) < radius * np.abs(u)
    motion, beam = np.divmod(np.flatnonzero((passed & near) | (outside < 0)), points.shape[1])
    least = np.full((len(margins), travel.size), np.inf)
    if len(motion):
        z = points[motion % len(points), beam].astype(complex)
        u, w = travel.take(motion), turn.take(motion)
        firsts = np.flatnonzero(np.concatenate(([True], motion[1:] != motion[:-1])))
        s = np.minimum.reduceat(_touch(footprint, z, u, w, margins[:, None]), firsts, axis=1)
        half = np.maximum(np.abs(w[firsts]) / 2, 1e-9)
        least[:, motion[firsts]] = np.where(s < np.inf, np.arctan(half * s) / half, np.inf)
    return least.reshape(-1, *travel.shape)


def gap(footprint: Footprint, points: Points) -> Floats:
    """Return each point's distance from the outline, if it is outside."""
    if not footprint.corners:
        return np.asarray(np.abs(points) - footprint.reach)
    normal, middle, half = _edges(footprint)
    local = points.reshape(-1) * normal - middle
    beyond = np.maximum(np.abs(local.imag) - half, 0)
    return np.asarray(np.sqrt((local.real**2 + beyond**2).min(axis=0)).reshape(points.shape))


def last_crossing(footprint: Footprint, origin: complex, beams: Points) -> Floats:
    """Return the range at which each beam from an origin leaves the robot; 0 if it misses it."""
    far = 4 * (abs(origin) + footprint.reach)
    # A robot that drives out along a beam meets a far point on it with that same spot of outline.
    s = _touch(footprint, origin + far * beams, beams, np.zeros(len(beams)), np.zeros((1, 1)))
    return np.asarray(np.maximum(far - s[0], 0))


def outline(footprint: Footprint, spacing: float) -> Points:
    """Return points in order along the outline, at most this many metres apart."""
    if not footprint.corners:
        count = max(int(2 * np.pi * footprint.reach / spacing) + 1, 8)
        return np.asarray(footprint.reach * np.exp(2j * np.pi * np.arange(count) / count))
    ends = zip(footprint.corners, np.roll(footprint.corners, -1), strict=True)
    return np.concatenate([np.linspace(a, b, int(abs(b - a) / spacing) + 2)[:-1] for a, b in ends])


def _touch(footprint: Footprint, z: Points, u: Points, w: Floats, margins: Floats) -> Floats:
    """Return the s at which each point enters each widened outline, shape (M, points)."""
    spin = 0.5j * w
    g = u + spin * z
    if not footprint.corners:
        radius = footprint.reach + margins
        a = np.abs(g) ** 2 - (radius * w / 2) ** 2
        return _entry(a, (z * u.conj()).real, np.abs(z) ** 2 - radius**2)
    # In each edge's own frame, x points out of the robot and y runs along the edge.
    normal, middle, half = _edges(footprint)
    margins = margins[..., None]
    z, g, offset = z * normal, g * normal, middle.real + margins
    s = _entry((spin * g).real - offset * (w / 2) ** 2, (g + spin * z).real / 2, z.real - offset)
    finite = np.minimum(s, 1e9)
    along = ((z - finite * g) / (1 + spin * finite)).imag - middle.imag
    # The slack of a micrometre keeps a point from passing exactly through a corner.
    return np.asarray(np.where(np.abs(along) <= half + margins + 1e-6, s, np.inf).min(axis=1))


def _entry(a: Floats, b: Floats, c: Floats) -> Floats:
    """Return the s >= 0 at which a s² - 2 b s + c falls through zero, or else infinity."""
    with np.errstate(invalid="ignore", divide="ignore"):
        s = c / (b + np.sqrt(b * b - a * c))
        return np.asarray(np.where(s >= 0, s, np.inf))


@lru_cache(maxsize=8)
def _edges(footprint: Footprint) -> tuple[Points, Points, Floats]:
    """Return the factor that turns a point into each edge's frame, its middle, and half its length.

    Each has shape (edges, 1).
    """
    start = np.array(footprint.corners)[:, None]
    step = np.roll(start, -1, axis=0) - start
    normal = (-1j * step / np.abs(step)).conj()
    return normal, (start + step / 2) * normal, np.abs(step) / 2
