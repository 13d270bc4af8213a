"""A simulated robot, with a simulated or a real joystick."""

from beat_ros.launch import launching, plans
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    """Return the description; `plans.sim_robot` says what it starts."""
    return launching.describe(plans.SIM_ROBOT, plans.sim_robot)
