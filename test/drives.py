"""Scripted drives on a 1.2 m/s robot, whose right reading is known."""

import math
from functools import cache

import numpy as np

from beat_core import Model, RobotAdapter
from beat_core.settings.limits import Limits
from beat_core.sim.single import SingleRobot
from beat_core.sim.world import DISC, GLASS, Place

LIMITS = Limits(1.2, 1.9)


def cruising(_t):
    return 1.0, 1.2


def crashing(t):
    """Stop dead 8 s into every 12, push on for a second, and back off."""
    phase = t % 12
    return (
        (1.0, 1.2)
        if phase < 8
        else (1.0, 0.0)
        if phase < 9
        else (-0.6, -0.5)
        if phase < 10.5
        else (1.0, 1.2)
    )


def scripted(script, seconds, rate=50, turn=0.0, wobble=0.03):
    """Return rows of t, forward, steer, x, y, yaw, v, omega; the script gives forward and v."""
    rows, x, y = [], 1.0, 2.0
    for n in range(round(seconds * rate)):
        t = n / rate
        forward, v = script(t)
        x, y = x + v * math.cos(turn * t) / rate, y + v * math.sin(turn * t) / rate
        rows.append(
            [
                t,
                forward,
                turn / 1.9 + wobble * math.sin(3 * t),
                x,
                y,
                math.remainder(turn * t, math.tau),
                v,
                turn,
            ]
        )
    return np.array(rows)


def robot(seed):
    return SingleRobot(LIMITS, Place.of("ordinary", DISC, GLASS, seed), seed)


@cache
def simulated(skill=0.2, seconds=60, seed=0):
    return np.array(list(robot(seed).drive(skill, seconds)))


def starter():
    return Model.starter(*LIMITS.pair)


def happenings(adapter, rows, kind, scale=1.0):
    """Play rows to an adapter, and return what it reports of one kind."""
    happened = []
    for t, forward, steer, *odometry in rows[:, :8].tolist():
        happened += adapter.odom(t, *odometry) + adapter.joy(t, forward, steer, scale=scale)
    return [item for item in happened if isinstance(item, kind)]


def feed(adapter, rows, scale=1.0):
    happenings(adapter, rows, object, scale)
    return adapter


def replayed(rows, scale=1.0):
    adapter = feed(RobotAdapter(starter()), rows, scale)
    adapter.end_drive()
    return adapter
