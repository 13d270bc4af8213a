"""The ball game, with a simulated or a real joystick."""

from beat_ros.launch import description, processes
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the description; `processes.game` says what it starts."""
    return description.describe(processes.GAME, processes.game)
