"""The ball game, with a simulated or a real joystick."""

from beat_ros.launch import launching, plans
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the description; `plans.game` says what it starts."""
    return launching.describe(plans.GAME, plans.game)
