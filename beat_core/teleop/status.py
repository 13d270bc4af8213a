"""One sentence for the operator: why the robot is slow or stopped, and what to do."""

import math

from beat_core.settings.parameters import X, Y
from beat_core.teleop import tuning
from beat_core.teleop.command_path import CommandPath
from beat_core.teleop.guard.lookout import Lookout

NOTICED = 0.9  # the share of a command below which an operator feels the guard


def status(path: CommandPath, level: float, blindness: str) -> str:
    """Return the most pressing thing to say. `blindness` is why a lidar cannot see, or ""."""
    lookout = path.lookout
    if path.interlock.silent or path.interlock.heard_at == -math.inf:
        return "Stopped: no input is coming. Check the link, and then centre the stick."
    if not path.interlock.armed:
        return "Stopped: centre the stick to drive on."
    if path.frozen:
        return "Easing to a stop: the input has not changed for a long time. Move the stick."
    if lookout and blindness:
        effect = f"Limited to {tuning.BLIND_SPEED:g} m/s" if lookout.acts else "Not guarded"
        if lookout.acts and lookout.ruling.held:
            effect = "Stopped for the last obstacle that was seen"
        return f"{effect}: {blindness}."
    if lookout and min(lookout.ruling.travel, lookout.ruling.turn) < NOTICED:
        return _obstacle(lookout)
    return "Ready." if level == 1 else f"Ready, at {level:.0%} of full speed."


def _obstacle(lookout: Lookout) -> str:
    forward, left, ruling = lookout.asked[X], lookout.asked[Y], lookout.ruling
    where = "ahead" if forward > 0 else "behind"
    if abs(left) > abs(forward):
        where = "on the left" if left > 0 else "on the right"
    elif not forward:
        where = "in the way of the turn"
    if not lookout.acts:
        return f"Not guarded: there is an obstacle {where}, and the guard would slow for it."
    if ruling.creeps:
        return f"Creeping up to the obstacle {where}, because you insist: let go to stop."
    if ruling.held:
        return f"Stopped for an obstacle {where}: move away, or keep pushing to creep up to it."
    return f"Slowed for an obstacle {where}: steer clear of it to go faster."
