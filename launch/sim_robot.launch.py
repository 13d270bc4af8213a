"""A simulated robot, with a simulated or a real joystick."""

from beat_ros.launch import description, processes
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the description; `processes.sim_robot` says what it starts."""
    return description.describe(processes.SIM_ROBOT, processes.sim_robot)
