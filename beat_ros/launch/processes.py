"""Each launch file's arguments, and the nodes that it starts for given values of them.

They are plain data, so that the demo can start the same nodes where `launch` is not installed.
"""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from beat_core.errors import BeatError
from beat_core.settings.layers import EVERY_NODE, Section
from beat_core.settings.parameters import PARAMETERS
from beat_core.settings.params_file import read_sections, read_settings
from beat_core.settings.paths import at_home, shipped
from beat_core.sim.skill import skill_share
from beat_ros.arguments import read_value
from beat_ros.isolation import SIM_NAMESPACE
from beat_ros.launch.joy_settings import JOY_DEFAULTS, joy_settings
from beat_ros.launch.launch_arguments import PUSHED, Argument, Arguments

# SDL numbers a pad's buttons in another way wherever it may open the raw device, as root may. The
# presets are written for the kernel's numbers.
KERNEL_LAYOUT = {"SDL_JOYSTICK_HIDAPI": "0"}

_LOG_LEVEL = Argument("info", "debug, info, warn or error")
_SIMULATION: Arguments = {
    "namespace": Argument(
        SIM_NAMESPACE, "keeps the simulation away from a real robot", inherited=False
    ),
    "selector": Argument("default", "the rule that chooses the sensitivity"),
    "seed": Argument("0", "seeds every random draw"),
    "joystick": Argument("sim", "sim for a simulated person, or real for a pad through joy_node"),
    "rviz": Argument("false", "show it in RViz"),
    "log_level": _LOG_LEVEL,
}
TELEOP: Arguments = {
    "joy_config": Argument("ps3", "a preset: xbox, xbox_bluetooth, ps3, ps4 or ps5"),
    "config_filepath": Argument("", "your parameter file, in place of a preset"),
    "joy_dev": Argument("", "joy_node's device_id; by default the file's, or 0"),
    "joy_vel": Argument("cmd_vel", "the topic for commands"),
    "odom_topic": Argument("odom", "the robot's nav_msgs/Odometry"),
    "publish_stamped_twist": Argument("", "true or false; by default the file's, or false"),
    "use_sim_time": Argument("", "true or false, for beat_node; by default the file's, or false"),
    "namespace": Argument("", "for both nodes and all their topics"),
    "joy_node": Argument("true", "false if joy_node is already running"),
    "log_level": _LOG_LEVEL,
    "mode": Argument("", "adapt, observe, fixed or train; by default the file's", inherited=False),
    "operator": Argument("", "whose profile to use; by default the file's", inherited=False),
    "data_dir": Argument(
        "",
        "where profiles are kept. Every other parameter of beat_node is an argument too",
        inherited=False,
    ),
}
GAME: Arguments = {
    **_SIMULATION,
    "ball": Argument("20", "the hidden type: 2, 5, 10, 20, 40 or 60"),
    "map": Argument("default", "a map file, or the name of a shipped one", inherited=False),
    "user": Argument("optimal", "the simulated user: optimal or astar"),
    "episodes": Argument("0", "episodes to play; 0 for no end"),
    "tick": Argument("", "seconds a step; by default 0.1, or 0.25 for a real joystick"),
}
SIM_ROBOT: Arguments = {
    **_SIMULATION,
    "skill": Argument("0.5", "0 is the clumsiest operator, 1 the best; above 1, a percentage"),
    "site": Argument("ordinary", "roomy, yard, ordinary or tight"),
    "floor": Argument("", "a map in the map server's format, in place of a site"),
    "lidar": Argument("false", "give beat_node the robot's footprint, which turns the guard on"),
    "link_delay": Argument("0", "seconds that the simulated person's stick is late"),
    "bumper": Argument("false", "give the robot a bumper"),
    "speedup": Argument("1", "simulated seconds a second"),
}


@dataclass(frozen=True)
class Process:
    """One node to start.

    Attributes:
        executable: Also the node's name.
        namespace: Empty for whichever the including file has pushed.
        parameters: These override the files.
        files: Parameter files.
        remaps: The new name of each topic.
        arguments: For the program itself, not for ROS.
        environment: Variables to add.
        vital: Whether the launch ends when this does, even where another file includes ours.
        warnings: What the user is told as it starts.
    """

    executable: str
    namespace: str
    parameters: dict[str, Any] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    remaps: dict[str, str] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    vital: bool = True
    warnings: Sequence[str] = ()

    def command(self) -> list[str]:
        """Return the command line that starts one of our nodes without `ros2 launch`."""
        path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
        words = [shutil.which(self.executable, path=path) or self.executable, "--ros-args"]
        for file in self.files:
            words += ["--params-file", file]
        for name, value in self.parameters.items():
            words += ["-p", f"{name}:={yaml.safe_dump(value, default_flow_style=True)}"]
        for name, value in {"__ns": f"/{self.namespace.strip('/')}", **self.remaps}.items():
            words += ["-r", f"{name}:={value}"]
        return words


def defaults(arguments: Arguments) -> dict[str, str]:
    """Return each argument's default."""
    return {name: argument.default for name, argument in arguments.items()}


def teleop(given: Mapping[str, str]) -> list[Process]:
    """Return the nodes of `teleop.launch.py`."""
    file = str(at_home(given["config_filepath"] or _preset(given["joy_config"])).absolute())
    sections = read_sections(file)
    values = _parameters(given, sections, _full_name(given, "beat_node"))
    if given["use_sim_time"]:
        values["use_sim_time"] = _flag(given, "use_sim_time")
    remaps = {"cmd_vel": given["joy_vel"], "odom": given["odom_topic"]}
    node = Process("beat_node", given["namespace"], values, (file,), remaps, vital=False)
    return [node, _joy_node(given, sections)] if _flag(given, "joy_node") else [node]


def game(given: Mapping[str, str]) -> list[Process]:
    """Return the nodes of `game.launch.py` and of the demo."""
    namespace, real = _sim_namespace(given), given["joystick"] == "real"
    shared = {name: given[name] for name in ("map", "seed")}
    node = {"model": "game", "user": given["user"], **shared, **_parameters(given)}
    if given["selector"] == "oracle":
        node["true_ball"] = given["ball"]
    pace = {"tick": given["tick"] or ("0.25" if real else "0.1"), "lock_step": not real}
    world = {"ball": given["ball"], "episodes": given["episodes"], **pace, **shared}
    player = {"ball": given["ball"], "user": given["user"], **shared}
    return [
        Process("beat_node", namespace, node),
        Process("game_node", namespace, world),
        *_joystick_and_rviz(given, player, "game.rviz"),
    ]


def sim_robot(given: Mapping[str, str]) -> list[Process]:
    """Return the nodes of `sim_robot.launch.py`."""
    namespace, lidar = _sim_namespace(given), {"robot_radius": 0.3} if _flag(given, "lidar") else {}
    node = {"use_sim_time": given["speedup"] not in ("1", "1.0"), **lidar, **_parameters(given)}
    world = {name: given[name] for name in ("site", "floor", "bumper", "speedup", "seed")}
    person = {name: given[name] for name in ("link_delay", "seed")}
    player = {"drives": "robot", "skill": skill_share(given["skill"]), **person}
    file = str(shipped("sim_robot.yaml"))
    return [
        Process("beat_node", namespace, node, (file,), {"/clock": "clock"}),
        Process("sim_robot", namespace, world),
        *_joystick_and_rviz(given, player, "sim_robot.rviz"),
    ]


def _joy_node(given: Mapping[str, str], sections: Sequence[Section]) -> Process:
    values, warnings = joy_settings(sections, _full_name(given, "joy_node"))
    if device := given["joy_dev"]:
        if not device.isdecimal():
            raise BeatError(f"joy_dev must be a number such as 0, not '{device}'")
        values["device_id"] = int(device)
    layout = {} if given["config_filepath"] else KERNEL_LAYOUT
    return Process(
        "joy_node", given["namespace"], values, environment=layout, vital=False, warnings=warnings
    )


def _joystick_and_rviz(
    given: Mapping[str, str], player: dict[str, Any], view: str
) -> list[Process]:
    """Return a simulation's joystick, and RViz if it is wanted."""
    namespace = given["namespace"]
    if given["joystick"] == "sim":
        nodes = [Process("sim_joystick", namespace, player)]
    elif given["joystick"] == "real":
        nodes = [Process("joy_node", namespace, dict(JOY_DEFAULTS))]
    else:
        raise BeatError(f"joystick must be sim or real, not '{given['joystick']}'")
    if _flag(given, "rviz"):
        nodes.append(Process("rviz2", namespace, arguments=("-d", str(shipped(view))), vital=False))
    return nodes


def _full_name(given: Mapping[str, str], node: str) -> str:
    """Return the name that a node will have. An absolute namespace replaces a pushed one."""
    return str(PurePosixPath("/", given.get(PUSHED, ""), given["namespace"], node))


def _preset(name: str) -> Path:
    presets = {p.name.removesuffix(".config.yaml"): p for p in shipped().glob("*.config.yaml")}
    if name not in presets:
        raise BeatError(
            f"joy_config '{name}' is not one of {', '.join(sorted(presets))}; for another "
            "pad, give its file (teleop_twist_joy's own will do) as config_filepath"
        )
    return presets[name]


def _parameters(
    given: Mapping[str, str], sections: Sequence[Section] = (), node: str = "/beat_node"
) -> dict[str, Any]:
    """Return the arguments that are beat_node's parameters. A bad one, or a bad file, raises."""
    source = "the launch arguments"
    values = {n: read_value(v, f"{n}:=") for n, v in given.items() if n in PARAMETERS and v}
    settings = read_settings([*sections, Section(EVERY_NODE, values, source)], node).settings
    # A list goes as text, since launch_ros cannot write an empty one.
    return {n: str(list(v)) if isinstance(v := settings[n], tuple) else v for n in values}


def _flag(given: Mapping[str, str], name: str) -> bool:
    if given[name].lower() not in ("true", "false", "1", "0"):
        raise BeatError(f"{name} must be true or false, not '{given[name]}'")
    return given[name].lower() in ("true", "1")


def _sim_namespace(given: Mapping[str, str]) -> str:
    if not given["namespace"].strip("/"):
        raise BeatError("a simulation needs a namespace, so that it cannot drive a real robot")
    return given["namespace"]
