"""How the sensitivity in force follows its target without ever stepping the command."""

from __future__ import annotations

import math

from beat_core.robot.lanes import Lane, where
from beat_core.settings.limits import DEAD_ZONE

FALL = 0.25  # d ln(scale) / dt, per second
RISE = 0.05
ASKS_FOR_MORE = 0.9  # stick deflection


def ramp(scale: Lane, target: Lane, seconds: float, push: Lane, deflection: Lane) -> Lane:
    """Return the scale after `seconds` with the stick held.

    With the stick centred nothing can surprise, so the scale is at its target at once. Otherwise
    it falls steadily, and rises slowly and only while the stick asks for more speed.

    Args:
        scale: The sensitivity in force.
        target: Where it is going.
        seconds: How long the stick has been held so.
        push: The stick's deflection in the direction of travel.
        deflection: Its largest deflection in any direction.
    """
    lowest = scale * math.exp(-FALL * seconds)
    highest = where(push > ASKS_FOR_MORE, scale * math.exp(RISE * min(seconds, 100)), scale)
    held = where(target < lowest, lowest, where(target > highest, highest, target))
    return where(deflection > DEAD_ZONE, held, target)
