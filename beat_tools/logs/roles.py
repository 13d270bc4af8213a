"""What a bag's topics are read for, and which topic is taken for each of those roles."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from beat_core.errors import BeatError

if TYPE_CHECKING:  # `beat --help` lists the roles, and must not wait for numpy
    from beat_tools.logs.source import Source

Topic = tuple[str, str]  # its name and its message type

_TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
TOPIC_ROLES = {
    "joy": ("sensor_msgs/msg/Joy",),
    "odom": ("nav_msgs/msg/Odometry",),
    "mux": _TWISTS,
    "stop": ("std_msgs/msg/Bool",),
    "collision": ("std_msgs/msg/Bool",),
    "sensitivity": ("std_msgs/msg/Float64",),
    "cmd_vel": _TWISTS,
    "scan": ("sensor_msgs/msg/LaserScan",),
}
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")  # ROS 1 has both
NEEDED = {"joy": "joystick", "odom": "odometry"}
PARAMETERS = {"mux": "mux_topic", "stop": "stop_topic"}  # roles that have no usual topic name


def topic_option(role: str) -> str:
    """Return the option of `beat` that names the topic for a role."""
    return f"--{role.replace('_', '-')}-topic"


def choose_topics(source: Source, topics: Collection[Topic]) -> tuple[dict[str, Topic], list[str]]:
    """Return the topic to read for each role that has one, and warnings."""
    chosen: dict[str, Topic] = {}
    warnings = []
    for role, kinds in TOPIC_ROLES.items():
        named = source.topics.get(role)
        if role in PARAMETERS and not named:
            named = source.settings[PARAMETERS[role]]
        needless = role == "scan" or (
            role == "cmd_vel" and (source.guessed or "sensitivity" in chosen)
        )
        if needless or (role in PARAMETERS and not named):
            continue
        found = typed = sorted(topic for topic in topics if topic[1] in kinds)
        if named or role not in NEEDED:
            joy, _ = chosen.get("joy", ("", ""))
            found = _called(named or role, typed, joy)
        if len(found) > 1:
            raise BeatError(
                f"{source.path} has several {found[0][1]} topics ({_names(found)}); "
                f"choose one with {topic_option(role)}"
            )
        if found:
            chosen[role] = found[0]
        elif named:
            lack = f"{source.path} has no {kinds[0]} on {named}; it has: {_names(typed) or 'none'}"
            if role not in PARAMETERS:
                raise BeatError(lack)
            warnings.append(f"{lack}. A stop by another controller may count as a collision")
        elif role in NEEDED:
            raise BeatError(f"{source.path} has no {NEEDED[role]}: no topic of type {kinds[0]}")
    return chosen, warnings


def choose_scans(
    source: Source, topics: Collection[Topic], joy: str
) -> tuple[list[Topic], list[str]]:
    """Return the topic of each lidar, or none if the bag lacks one of them; and warnings."""
    settings, named = source.settings, source.topics.get("scan")
    typed = sorted(topic for topic in topics if topic[1] in TOPIC_ROLES["scan"])
    if not settings.footprint:
        unused = f"to use the scans in {source.path}, set robot_radius or footprint in --params"
        if named:
            raise BeatError(unused)
        return [], [unused] * bool(typed)
    names = [named] if named else settings["scan_topics"]
    if len(names) != len(settings["scan_topics"]):
        raise BeatError("--scan-topic names one lidar, but scan_topics names several")
    found = [_called(name, typed, joy) for name in names]
    if not (named or "scan_topics" in settings.given or found[0]):
        found = [typed]
    for name, candidates in zip(names, found, strict=True):
        if len(candidates) != 1:
            lack = (
                f"{source.path} has no single LaserScan topic called {name}; it has: "
                f"{_names(typed) or 'none'}"
            )
            if named or candidates:
                raise BeatError(f"{lack}; choose with --scan-topic or scan_topics")
            return [], [f"{lack}. It is read as a drive with no lidar and no guard"]
    return [candidates[0] for candidates in found], []


def _called(name: str, topics: list[Topic], joy: str) -> list[Topic]:
    """Return the topics that a name may mean. A relative one is sought first beside Joy."""
    ending, namespace = "/" + name.strip("/"), joy.rpartition("/")[0]
    found = [topic for topic in topics if ("/" + topic[0]).endswith(ending)]
    in_root = [topic for topic in found if topic[0].strip("/") == ending[1:]]
    if name.startswith("/"):
        return in_root
    return [topic for topic in found if topic[0] == namespace + ending] or in_root or found


def _names(topics: list[Topic]) -> str:
    return ", ".join(name for name, _ in topics)
