"""The nodes' entry points, which say what to install when ROS is missing."""

import sys
from functools import partial
from importlib import import_module
from importlib.util import find_spec

from beat_ros.signals import hold_back_continue


def _run(folder: str, name: str) -> None:
    if find_spec("rclpy") is None:
        fix = "source its setup.bash, or pip install '.[ros]' in a clone"
        sys.stderr.write(f"{name}: this needs ROS 2: {fix}\n")
        sys.exit(2)
    hold_back_continue()  # before any library starts a thread
    import_module(f"beat_ros.{folder}.{name}").main()


beat_node = partial(_run, "node", "beat_node")
game_node = partial(_run, "sim", "game_node")
sim_joystick = partial(_run, "sim", "sim_joystick")
sim_robot = partial(_run, "sim", "sim_robot")
