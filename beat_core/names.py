"""Names and defaults that users type. This module imports little, so that help is quick."""

import math
import reprlib

from beat_core.errors import BeatError

SELECTORS = ("default", "beat", "greedy", "thompson", "exp3", "static", "oracle")
CHAIN_SELECTORS = ("default", "beb", "mbie", "exploit", "greedy", "thompson", "oracle")
PUBLISHED_EPSILON = (0.5, 0.4, 0.3, 0.2, 0.1, 0.0)
USERS = ("optimal", "astar")
BALLS = (2, 5, 10, 20, 40, 60)
SPEEDS = (30, 40, 50, 60, 70)
SIM_NAMESPACE = "/beat_sim"

# What a bag's topics are read for, and the message types that each may have.
_TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
TOPIC_ROLES = {
    "joy": ("sensor_msgs/msg/Joy",),
    "odom": ("nav_msgs/msg/Odometry",),
    "mux": _TWISTS,
    "stop": ("std_msgs/msg/Bool",),
    "collision": ("std_msgs/msg/Bool",),
    "sensitivity": ("std_msgs/msg/Float64",),
    "cmd_vel": _TWISTS,
}


def topic_option(role: str) -> str:
    """Return the option of `beat` that names the topic for a role."""
    return f"--{role.replace('_', '-')}-topic"


def skill_share(text: str) -> float:
    """Read a simulated operator's skill as a share from 0 to 1. Above 1 it is a percentage."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 100:
        raise BeatError(
            f"skill must be from 0 to 1, or a percentage up to 100, not {reprlib.repr(text)}"
        )
    return number / 100 if number > 1 else number
