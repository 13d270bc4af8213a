"""What a bag's topics are read for, and which topic is taken for each of those roles."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from beat_core.errors import BeatError

if TYPE_CHECKING:  # `beat --help` lists the roles, and must not wait for numpy
    from beat_tools.logs.decoding import Topic
    from beat_tools.logs.source import Source

_TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
TOPIC_ROLES = {
    "joy": ("sensor_msgs/msg/Joy",),
    "odom": ("nav_msgs/msg/Odometry",),
    "mux": _TWISTS,
    "stop": ("std_msgs/msg/Bool",),
    "collision": ("std_msgs/msg/Bool",),
    "sensitivity": ("std_msgs/msg/Float64",),
    "cmd_vel": _TWISTS,
}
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
        needless = role == "cmd_vel" and (source.guessed or "sensitivity" in chosen)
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
