"""A real robot: joy_node and beat_node."""

from beat_ros.launch import description, processes
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the description; `processes.teleop` says what it starts."""
    return description.describe(processes.TELEOP, processes.teleop)
