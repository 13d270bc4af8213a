"""Keeps the command from ever stepping up by surprise."""

import math

from beat_core.arrays import LaneFloat, where
from beat_core.teleop import tuning
from beat_core.teleop.intent import Six


def ramp(
    sensitivity: LaneFloat, level: LaneFloat, seconds: float, push: LaneFloat, deflection: LaneFloat
) -> LaneFloat:
    """Return the sensitivity after it has followed the level for a while.

    With the stick centred nothing can surprise, so the sensitivity is at the level at once.
    Otherwise it falls steadily, and rises slowly and only while the stick asks for more speed.

    Args:
        sensitivity: The factor in force.
        level: Where it is going.
        seconds: How long the stick has been held so.
        push: The stick's deflection in the direction of travel.
        deflection: Its largest deflection in any direction.
    """
    lowest = sensitivity * math.exp(-tuning.FALL * seconds)
    raised = sensitivity * math.exp(tuning.RISE * seconds)
    highest = where(push > tuning.ASKS_FOR_MORE, raised, sensitivity)
    held = where(level < lowest, lowest, where(level > highest, highest, level))
    return where(deflection > tuning.DEAD_ZONE, held, level)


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
