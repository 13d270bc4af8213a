"""Which nodes each launch file starts, as plain data, so that it needs no `launch` to be used."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from beat_core.errors import BeatError
from beat_core.files import at_home, shipped
from beat_core.names import SIM_NAMESPACE
from beat_core.robot.params_file import Section, read_sections, read_settings

PACKAGE = "beat_teleop"
JOY_DEFAULTS = {"device_id": 0, "deadzone": 0.3, "autorepeat_rate": 20.0}  # as the stock launch's
Arguments = Mapping[str, tuple[str, str]]  # each name's default and description

_LOG_LEVEL = ("info", "debug, info, warn or error")
_SIMULATION: Arguments = {
    "namespace": (SIM_NAMESPACE, "keeps the simulation away from a real robot"),
    "selector": ("default", "the rule that chooses the sensitivity"),
    "seed": ("0", "seeds every random draw"),
    "joystick": ("sim", "sim for a simulated person, or real for a pad through joy_node"),
    "rviz": ("false", "show it in RViz"),
    "log_level": _LOG_LEVEL,
}
TELEOP: Arguments = {
    "joy_config": ("ps3", "a preset: xbox, ps3, ps4 or ps5"),
    "config_filepath": ("", "your parameter file, in place of a preset"),
    "joy_dev": ("", "joy_node's device_id; by default the file's, or 0"),
    "joy_vel": ("cmd_vel", "the topic for commands"),
    "odom_topic": ("odom", "the robot's nav_msgs/Odometry"),
    "publish_stamped_twist": ("", "true or false; by default the file's, or false"),
    "use_sim_time": ("", "true or false; by default the file's, or false"),
    "namespace": ("", "for both nodes and all their topics"),
    "joy_node": ("true", "false if joy_node is already running"),
    "log_level": _LOG_LEVEL,
}
GAME: Arguments = {
    **_SIMULATION,
    "ball": ("20", "the hidden type: 2, 5, 10, 20, 40 or 60"),
    "map": ("default", "a map file, or the name of a shipped one"),
    "user": ("optimal", "the simulated user: optimal or astar"),
    "episodes": ("0", "episodes to play; 0 for no end"),
    "tick": ("", "seconds a step; by default 0.1, or 0.25 for a real joystick"),
}
SIM_ROBOT: Arguments = {
    **_SIMULATION,
    "skill": ("0.5", "0 is the clumsiest operator, 1 the best"),
    "site": ("ordinary", "roomy, yard, ordinary or tight"),
    "bumper": ("false", "give the robot a bumper"),
    "speedup": ("1", "simulated seconds a second"),
}


@dataclass(frozen=True)
class Process:
    """One node to start. The launch ends when a vital one does."""

    executable: str
    namespace: str
    parameters: dict[str, Any] = field(default_factory=dict)
    files: tuple[str, ...] = ()
    remaps: dict[str, str] = field(default_factory=dict)
    package: str = PACKAGE
    arguments: tuple[str, ...] = ()
    vital: bool = True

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
    return {name: default for name, (default, _) in arguments.items()}


def teleop(given: Mapping[str, str]) -> list[Process]:
    """Plan `teleop.launch.py`."""
    file, namespace = given["config_filepath"] or _preset(given["joy_config"]), given["namespace"]
    file = str(at_home(file).absolute())
    sections = read_sections(file)
    pushed = "" if namespace.startswith("/") else given.get("ros_namespace", "")
    prefix = "".join(f"/{part}" for part in f"{pushed}/{namespace}".split("/") if part)
    read_settings(sections, f"{prefix}/beat_node")  # a bad file stops the launch, with its reason
    flags = {n: _flag(given, n) for n in ("publish_stamped_twist", "use_sim_time") if given[n]}
    remaps = {"cmd_vel": given["joy_vel"], "odom": given["odom_topic"]}
    plan = [Process("beat_node", namespace, flags, (file,), remaps, vital=False)]
    if _flag(given, "joy_node"):
        joy = JOY_DEFAULTS | _joy_section(sections, f"{prefix}/joy_node")
        if given["joy_dev"]:
            if not given["joy_dev"].isdecimal():
                raise BeatError(f"joy_dev must be a number such as 0, not '{given['joy_dev']}'")
            joy["device_id"] = int(given["joy_dev"])
        if "use_sim_time" in flags:
            joy["use_sim_time"] = flags["use_sim_time"]
        plan.append(Process("joy_node", namespace, joy, package="joy", vital=False))
    return plan


def game(given: Mapping[str, str]) -> list[Process]:
    """Plan `game.launch.py` and the demo."""
    namespace, real = _sim_namespace(given), _is_real(given)
    shared = {name: given[name] for name in ("map", "seed")}
    node = {"model": "game", "selector": given["selector"], "user": given["user"], **shared}
    if given["selector"] == "oracle":
        node["true_ball"] = given["ball"]
    pace = {"tick": given["tick"] or ("0.25" if real else "0.1"), "lock_step": not real}
    world = {"ball": given["ball"], "episodes": given["episodes"], **pace, **shared}
    player = {"ball": given["ball"], "user": given["user"], **shared}
    return [
        Process("beat_node", namespace, node),
        Process("game_node", namespace, world),
        *_around(given, player, "game.rviz"),
    ]


def sim_robot(given: Mapping[str, str]) -> list[Process]:
    """Plan `sim_robot.launch.py`."""
    namespace, shared = _sim_namespace(given), {name: given[name] for name in ("site", "seed")}
    node = {"selector": given["selector"], "use_sim_time": given["speedup"] not in ("1", "1.0")}
    world = {"bumper": given["bumper"], "speedup": given["speedup"], **shared}
    return [
        Process(
            "beat_node", namespace, node, (str(shipped("sim_robot.yaml")),), {"/clock": "clock"}
        ),
        Process("sim_robot", namespace, world),
        *_around(given, {"drives": "robot", "skill": given["skill"], **shared}, "sim_robot.rviz"),
    ]


def _around(given: Mapping[str, str], player: dict[str, Any], view: str) -> list[Process]:
    """Return a simulation's joystick, and RViz if it is wanted."""
    namespace = given["namespace"]
    plan = [Process("sim_joystick", namespace, player)]
    if _is_real(given):
        plan = [Process("joy_node", namespace, dict(JOY_DEFAULTS), package="joy")]
    if _flag(given, "rviz"):
        config = ("-d", str(shipped(view)))
        plan.append(Process("rviz2", namespace, package="rviz2", arguments=config, vital=False))
    return plan


def _preset(name: str) -> Path:
    presets = {p.name.removesuffix(".config.yaml"): p for p in shipped().glob("*.config.yaml")}
    if name not in presets:
        raise BeatError(
            f"joy_config '{name}' is not one of {', '.join(sorted(presets))}; for another "
            "pad, give "
            "its file (teleop_twist_joy's own will do) as config_filepath"
        )
    return presets[name]


def _joy_section(sections: list[Section], node: str) -> dict[str, Any]:
    """Return what the file gives joy_node, whatever namespace its key names."""
    named = [section for section in sections if section.key.endswith("/joy_node")]
    mine = [section for section in sections if section.is_for(node)]
    if len(named) == 1 and named[0] not in mine:
        mine += named
    known = {*JOY_DEFAULTS, "device_name", "sticky_buttons", "coalesce_interval_ms", "use_sim_time"}
    values = {n: v for section in mine for n, v in section.values.items() if n in known}
    doubles = ("deadzone", "autorepeat_rate")  # joy_node refuses a whole number for these
    return {n: float(v) if n in doubles and isinstance(v, int) else v for n, v in values.items()}


def _flag(given: Mapping[str, str], name: str) -> bool:
    if given[name].lower() not in ("true", "false"):
        raise BeatError(f"{name} must be true or false, not '{given[name]}'")
    return given[name].lower() == "true"


def _is_real(given: Mapping[str, str]) -> bool:
    if given["joystick"] not in ("sim", "real"):
        raise BeatError(f"joystick must be sim or real, not '{given['joystick']}'")
    return given["joystick"] == "real"


def _sim_namespace(given: Mapping[str, str]) -> str:
    if not given["namespace"].strip("/"):
        raise BeatError("a simulation needs a namespace, so that it cannot drive a real robot")
    return given["namespace"]
