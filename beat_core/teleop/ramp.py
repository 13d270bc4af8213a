"""Keeps the command from ever stepping up by surprise."""

import math
from collections.abc import Sequence

from beat_core.arrays import LaneBool, LaneFloat, magnitude, where
from beat_core.teleop import tuning
from beat_core.teleop.intent import Six


def ramp(
    sensitivity: LaneFloat, level: LaneFloat, seconds: float, stick: Sequence[LaneFloat]
) -> LaneFloat:
    """Return the sensitivity after it has followed the level for a while.

    With the stick centred nothing can surprise, so the sensitivity is at the level at once.
    Otherwise it falls steadily, and rises slowly and only while the stick asks for more speed.

    Args:
        sensitivity: The factor in force.
        level: Where it is going.
        seconds: How long the stick has been held so.
        stick: Its forward and sideways deflections, and then any others, each in -1..1.
    """
    asks_for_more = stick[0] ** 2 + stick[1] ** 2 > tuning.ASKS_FOR_MORE**2
    deflected: LaneBool = False
    for axis in stick:
        deflected = deflected | (magnitude(axis) > tuning.DEAD_ZONE)
    lowest = sensitivity * math.exp(-tuning.FALL * seconds)
    raised = sensitivity * math.exp(tuning.RISE * seconds)
    highest = where(asks_for_more, raised, sensitivity)
    held = where(level < lowest, lowest, where(level > highest, highest, level))
    return where(deflected, held, level)


def reachable_share(wanted: Six, last: Six, speed_gain: float, turn_gain: float) -> float:
    """Return the share of a command that is at most this much faster than the last one.

    Slowing is never limited. A new turn must not brake the robot, so a turn waits only where the
    speed does too.
    """
    travel = _reachable(wanted[:3], last[:3], speed_gain)
    turn = _reachable(wanted[3:], last[3:], turn_gain)
    steady = _reachable(wanted[:3], last[:3], 0.0) if any(wanted[:3]) else 0.0
    return min(travel, max(turn, steady))


def _reachable(wanted: list[float], last: list[float], gain: float) -> float:
    onwards = sum(a * b for a, b in zip(wanted, last, strict=True)) > 0
    most, size = math.hypot(*last) * onwards + gain, math.hypot(*wanted)
    return most / size if size > most else 1.0
