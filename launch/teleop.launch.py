"""A real robot: joy_node and beat_node."""

from beat_ros.launch import launching, plans
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the description; `plans.teleop` says what it starts."""
    return launching.describe(plans.TELEOP, plans.teleop)
