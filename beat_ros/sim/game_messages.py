"""The game's frames and moves as standard messages. One metre is 100 of the game's units.

A frame is an `Odometry`. Its stamp holds the episode in `sec` and the step in `nanosec`; its twist
is the move that led there, with `angular.x` 1 after a collision; and the covariance of x is the
episode's drift.
"""

import math

import numpy as np
from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry

from beat_core.game.field import Field
from beat_core.game.live import Frame, heading_of, speed_of
from beat_core.game.rules import HEADINGS, SIGMAS
from beat_core.game.settings import SPEEDS
from beat_core.teleop.intent import Six

FRAME_ID = "beat_game"
UNITS = 100.0
ASK_AGAIN_AFTER = 1.0  # seconds without a command, after which the game repeats its frame


def command_of(heading: int, speed: int) -> Six:
    """Return the command for a move."""
    return [*(HEADINGS[heading] * SPEEDS[speed] / UNITS).tolist(), 0.0, 0.0, 0.0, 0.0]


def move_of(x: float, y: float) -> tuple[int, int] | None:
    """Return the heading and speed of a velocity; None for a stop."""
    heading = heading_of(x, y, least=0.01) if math.isfinite(x + y) else None
    return None if heading is None else (heading, speed_of(math.hypot(x, y) * UNITS / SPEEDS[-1]))


def stamp_of(time: Time) -> tuple[int, int]:
    """Return the episode and the step."""
    return time.sec, time.nanosec


def odometry_of(frame: Frame, field: Field) -> Odometry:
    """Encode a frame."""
    message = Odometry(child_frame_id="ball")
    message.header.frame_id = FRAME_ID
    message.header.stamp = Time(sec=frame.episode, nanosec=frame.step)
    at, twist = message.pose.pose.position, message.twist.twist
    at.x, at.y = (field.centres[:, frame.cell] / UNITS).tolist()
    message.pose.covariance[0] = (SIGMAS[frame.drift] / UNITS) ** 2
    if frame.step:
        twist.linear.x, twist.linear.y = command_of(frame.heading, frame.speed)[:2]
        twist.angular.x = float(frame.collided)
    return message


def frame_of(message: Odometry, field: Field) -> Frame | None:
    """Decode a frame; None if the message is not one of this game's."""
    at, twist = message.pose.pose.position, message.twist.twist
    cell, move = field.cell_at(at.x * UNITS, at.y * UNITS), move_of(twist.linear.x, twist.linear.y)
    episode, step = stamp_of(message.header.stamp)
    if message.header.frame_id != FRAME_ID or cell is None or (step and not move):
        return None
    drift = np.abs(np.square(SIGMAS) - message.pose.covariance[0] * UNITS**2).argmin()
    return Frame(episode, step, cell, int(drift), *(move or (0, 0)), bool(twist.angular.x))
