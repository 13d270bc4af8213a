"""Works out where each lidar is on the robot, from the settings or from a tree of frames."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from beat_core.arrays import Floats
from beat_core.settings.parameters import Settings
from beat_core.teleop.guard.lidar import Mounting

MOST_FRAMES = 10_000
FARTHEST = 20.0  # metres from the base, beyond which a frame is not on the robot
STEEPEST = math.radians(45)  # a lidar that is tilted more sees the floor or the ceiling


class _Joint(NamedTuple):
    parent: str
    numbers: tuple[float, ...]  # x, y and z, and then a quaternion's x, y, z and w
    static: bool


class Frames:
    """The latest transform of each frame to its parent."""

    def __init__(self) -> None:
        self._joints: dict[str, _Joint] = {}
        self._found: dict[tuple[str, str], tuple[list[_Joint], Mounting | None]] = {}

    def hear(self, transforms: Iterable[Any], *, static: bool) -> None:
        """Take in `TransformStamped` messages of any ROS library."""
        for each in transforms:
            child, at, q = (
                each.child_frame_id.lstrip("/"),
                each.transform.translation,
                each.transform.rotation,
            )
            if child in self._joints or len(self._joints) < MOST_FRAMES:
                numbers = (at.x, at.y, at.z, q.x, q.y, q.z, q.w)
                self._joints[child] = _Joint(each.header.frame_id.lstrip("/"), numbers, static)

    def mounting(self, settings: Settings, lidar: int, frame: str) -> Mounting | None:
        """Return the mounting of the n-th lidar, whose scans name this frame; None if unknown."""
        if pose := settings["scan_pose"][3 * lidar : 3 * lidar + 3]:
            return Mounting.at(*pose)
        key = (settings["base_frame"].lstrip("/"), frame.lstrip("/"))
        if not (ways := self._ways(*key)):
            return None
        joints = ways[0] + ways[1]
        if key not in self._found or self._found[key][0] != joints:
            self._found = dict(list(self._found.items())[-16:])
            self._found[key] = (joints, _seen_from_above(*map(_matrix, ways)))
        return self._found[key][1]

    def is_fixed(self, settings: Settings, frame: str) -> bool:
        """Say whether static transforms alone join a frame to the base."""
        ways = self._ways(settings["base_frame"].lstrip("/"), frame.lstrip("/"))
        return ways is not None and all(joint.static for way in ways for joint in way)

    def _ways(self, base: str, frame: str) -> tuple[list[_Joint], list[_Joint]] | None:
        """Return the joints from each of two frames up to the first frame that they share."""
        one, other = self._ancestors(base), self._ancestors(frame)
        for n, name in enumerate(one):
            if name in other:
                return [self._joints[f] for f in one[:n]], [
                    self._joints[f] for f in other[: other.index(name)]
                ]
        return None

    def _ancestors(self, frame: str) -> list[str]:
        line = [frame]
        while (joint := self._joints.get(line[-1])) and joint.parent not in line:
            line.append(joint.parent)
        return line


def _matrix(way: list[_Joint]) -> Floats:
    """Return the transform from the first frame of a way to its last."""
    whole = np.eye(4)
    for joint in way:
        step, (x, y, z, w) = np.eye(4), joint.numbers[3:]
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        with np.errstate(all="ignore"):  # a broken transform gives NaN, which is refused later
            step[:3, :3] += 2 * (w * cross + cross @ cross) / (x * x + y * y + z * z + w * w)
            step[:3, 3] = joint.numbers[:3]
            whole = step @ whole
    return whole


def _seen_from_above(base: Floats, lidar: Floats) -> Mounting | None:
    with np.errstate(all="ignore"):
        x_axis, y_axis, z_axis, origin = (base[:3, :3].T @ (lidar - base * [0, 0, 0, 1])[:3]).T
    if not (abs(z_axis[2]) > math.cos(STEEPEST) and math.hypot(*origin) < FARTHEST):
        return None
    return Mounting(*(complex(*part[:2]) for part in (origin, x_axis, y_axis)))
