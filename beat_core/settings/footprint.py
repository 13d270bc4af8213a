"""A robot's outline on the floor. Here and in the guard, the point (x, y) is the number x + iy."""

from __future__ import annotations

import itertools
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from beat_core.errors import BeatError
from beat_core.settings.yaml_files import parse_yaml

SMALLEST, LARGEST = 0.01, 10.0  # metres from the robot's centre
MOST_CORNERS = 64


@dataclass(frozen=True)
class Footprint:
    """Make one with `circle` or `polygon`, in metres, with x forward and y to the left.

    Attributes:
        reach: From the centre to the farthest part.
        corners: Anticlockwise. A circle has none.
    """

    reach: float
    corners: tuple[complex, ...] = ()

    @classmethod
    def circle(cls, radius: float) -> Footprint:
        """Return a circle about the point on which the robot turns."""
        if not SMALLEST <= radius <= LARGEST:
            raise BeatError(
                f"robot_radius must be from {SMALLEST} to {LARGEST:g} metres, not {radius}"
            )
        return cls(float(radius))

    @classmethod
    def polygon(cls, points: Iterable[Sequence[float]]) -> Footprint:
        """Return the outline through these (x, y) corners, which may go round either way."""
        try:
            listed = [_point(*([pair] if isinstance(pair, str) else pair)) for pair in points]
        except (TypeError, ValueError):
            raise BeatError(
                "footprint must be a list of [x, y] corners, such as "
                f"[[0.3, 0.2], [-0.3, 0.2], [-0.3, -0.2], [0.3, -0.2]], not {reprlib.repr(points)}"
            ) from None
        corners = [start for start, end in _edges(listed) if start != end]
        if not 3 <= len(corners) <= MOST_CORNERS:
            raise BeatError(f"footprint needs 3 to {MOST_CORNERS} corners, not {len(corners)}")
        if not all(abs(corner) <= LARGEST for corner in corners):
            raise BeatError(f"footprint is in metres, and each corner must be within {LARGEST:g}")
        area = sum(_cross(start, end) for start, end in _edges(corners)) / 2
        if any(itertools.starmap(_intersect, itertools.combinations(_edges(corners), 2))):
            raise BeatError("footprint crosses itself: list its corners in order around the robot")
        if abs(area) < SMALLEST**2:
            raise BeatError("footprint encloses no area")
        return cls(max(map(abs, corners)), tuple(corners if area > 0 else reversed(corners)))

    @classmethod
    def parse(cls, text: str) -> Footprint | None:
        """Read the `footprint` parameter. As in Nav2, "" and "[]" stand for none."""
        points = parse_yaml(text, "footprint")
        return None if points in (None, []) else cls.polygon(points)  # type: ignore[arg-type]

    @property
    def parameters(self) -> dict[str, object]:
        """The values that give a node this footprint."""
        listed = str([[corner.real, corner.imag] for corner in self.corners])
        return {"footprint": listed, "robot_radius": 0.0 if self.corners else self.reach}

    def __str__(self) -> str:
        shape = f"a polygon of {len(self.corners)} corners" if self.corners else "a circle"
        return f"{shape} that reaches {self.reach:.3g} m"


def _point(x: float, y: float) -> complex:
    return complex(float(x), float(y))


def _edges(corners: list[complex]) -> list[tuple[complex, complex]]:
    return list(zip(corners, corners[1:] + corners[:1], strict=True))


def _cross(one: complex, other: complex) -> float:
    return (one.conjugate() * other).imag


def _intersect(one: tuple[complex, complex], other: tuple[complex, complex]) -> bool:
    """Say whether each of two edges has its ends on opposite sides of the other."""
    return all(
        _cross(end - start, first - start) * _cross(end - start, second - start) < -1e-12
        for (start, end), (first, second) in ((one, other), (other, one))
    )
