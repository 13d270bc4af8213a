"""A scripted operator who hits walls, and the ways in which a robot's sensors can fail them."""

import math
from dataclasses import dataclass

import numpy as np

from beat_core import Model, RobotAdapter
from beat_core.robot.adapter import Change, DriveEnd

RATE = 20
T, FORWARD, STEER, X, Y, YAW, V, OMEGA = range(8)
ODOMETRY = slice(X, None)


@dataclass(frozen=True)
class Walls:
    """Drives into a wall, pushes on, pauses, and backs off or else turns away on the spot."""

    max_speed: float = 1.2
    every: float = 15.0
    pushes_on: float = 1.0
    backs_off: bool = True
    pauses: float = 0.3
    backs_for: float = 1.5
    seconds: float = 180.0
    digital: bool = False

    def phase(self, t):
        """Return the seconds since the last hit, the first of which comes 12 s in."""
        return np.where(t < 12, np.inf, (t - 12) % self.every)

    @property
    def hits(self):
        return math.floor((self.seconds - 14) / self.every) + 1

    def rows(self, cap=math.inf, echo=False, slip=0.0):
        """Return a log. The base may cap its speed, report its command, or slip at a wall."""
        t = np.arange(round(self.seconds * RATE)) / RATE
        after, wobble = self.phase(t) - self.pushes_on, float(not self.digital)
        free = self.pauses + self.backs_for
        forward = np.select(
            [after < 0, after < self.pauses, after < free],
            [1 - wobble * (0.1 - 0.05 * np.sin(2 * t)), 0, -0.6 * self.backs_off],
            1 - wobble * (0.1 - 0.05 * np.sin(2 * t)),
        )
        steer = np.where(
            (after >= self.pauses) & (after < free), 0.5, wobble * 0.15 * np.sin(0.7 * t)
        )
        blocked = (after < self.pauses) & (not echo)
        return moved(t, forward, steer, self.max_speed, blocked, cap, slip)


def moved(t, forward, steer, max_speed, blocked=False, cap=math.inf, slip=0.0):
    """Return the log of a base that follows this stick with a limited acceleration."""
    v, step = np.zeros(len(t)), 2 * max_speed / RATE
    wanted, blocked = np.clip(forward * max_speed, -cap, cap), np.broadcast_to(blocked, len(t))
    for n in range(1, len(t)):
        free = v[n - 1] + min(max(wanted[n] - v[n - 1], -step), step)
        v[n] = slip * wanted[n] if blocked[n] else free
    omega = 1.9 * steer * ~blocked
    yaw = np.cumsum(omega) / RATE
    x, y = 5 + np.cumsum(v * np.cos(yaw)) / RATE, 5 + np.cumsum(v * np.sin(yaw)) / RATE
    return np.column_stack([t, forward, steer, x, y, yaw, v, omega])


class Watched:
    """Plays a log to an adapter, and remembers the highest level that it chose, and its drives."""

    def __init__(self, rows, max_speed=1.2, sent=None, bumper=None, scale=1.0):
        self.adapter = adapter = RobotAdapter(Model.starter(max_speed, 1.9))
        self.start, happened = adapter.level, []
        for n, (t, forward, steer, *odometry) in enumerate(rows.tolist()):
            if sent is None or sent[n]:
                happened += adapter.odom(t, *odometry)
            happened += adapter.joy(t, forward, steer, scale=scale)
            if bumper is not None and not math.isnan(bumper[n]):
                happened += adapter.collision(t, touching=bool(bumper[n]))
        happened += adapter.end_drive()
        self.highest = max([self.start, *(c.current for c in happened if isinstance(c, Change))])
        self.drives = [end.counts for end in happened if isinstance(end, DriveEnd)]


def changed(rows, columns, value, when=slice(None)):
    rows[np.ix_(np.arange(len(rows))[when], columns)] = value
    return rows


def frozen(rows, columns, when):
    """Repeat the last good values at these moments."""
    latest = np.maximum.accumulate(np.where(when, 0, np.arange(len(rows))))
    rows[:, columns] = rows[latest][:, columns]
    return rows


def late(rows, columns, seconds):
    rows[:, columns] = rows[np.maximum(np.arange(len(rows)) - round(seconds * RATE), 0)][:, columns]
    return rows


def clean(seconds=180, cap=math.inf):
    t = np.arange(seconds * RATE) / RATE
    return moved(t, 0.95 + 0.05 * np.sin(2 * t), 0.1 * np.sin(t), 1.2, cap=cap)


WALLS = Walls()
TIMES = WALLS.rows()[:, T]
