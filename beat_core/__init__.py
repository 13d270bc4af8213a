"""Every decision that beat_teleop makes, with no ROS, no clock and no global random state.

`teleop` is the command path, which moves the robot, and `robot` is the learning path, which chooses
its level. Each folder's `__init__.py` says where to start reading it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from beat_core.bayes.beat import Beat
    from beat_core.errors import BeatError
    from beat_core.mdp.problem import MDP
    from beat_core.mdp.solver import solve
    from beat_core.robot.adapter import RobotAdapter
    from beat_core.robot.model import Model
    from beat_core.settings.footprint import Footprint

__all__ = ["MDP", "Beat", "BeatError", "Footprint", "Model", "RobotAdapter", "solve"]

# Imported on first use: a robot's node starts without scipy, and `beat --help` without numpy.
_HOMES = {
    "MDP": "mdp.problem",
    "Beat": "bayes.beat",
    "BeatError": "errors",
    "Footprint": "settings.footprint",
    "Model": "robot.model",
    "RobotAdapter": "robot.adapter",
    "solve": "mdp.solver",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'beat_core' has no attribute '{name}'")
    return getattr(import_module(f"beat_core.{_HOMES[name]}"), name)
