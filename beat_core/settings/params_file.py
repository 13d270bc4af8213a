"""The one reader of teleop parameter files, for the node, the launch file and `beat`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from beat_core.errors import BeatError, suggestion
from beat_core.settings.layers import EVERY_NODE, TELEOP_NAMES, Section, beside, layers, names_in
from beat_core.settings.parameters import (
    JOY_PARAMETERS,
    PARAMETERS,
    STOCK,
    Settings,
    canonical,
    unknown,
)
from beat_core.settings.yaml_files import read_yaml

MARKER = "ros__parameters"
MAX_NAMES = 20_000
MAX_DEPTH = 16
MAX_REPORTED = 50  # unknown names, each of which costs a search for the one meant
ROS_NAMES = ("use_sim_time", "start_type_description_service", "qos_overrides")
_FIRST_WORDS = {name.partition(".")[0] for name in (*PARAMETERS, *JOY_PARAMETERS, *ROS_NAMES)}

Keys = tuple[str, ...]


@dataclass(frozen=True)
class Reading:
    """The settings, the values that belong to ROS itself, and what the user should be told."""

    settings: Settings
    others: dict[str, Any]
    notes: list[str]
    warnings: list[str]


def read_sections(path: str | Path) -> list[Section]:
    """Return a file's sections. Values under no node's key, as in ROS 1, are for every node."""
    leaves = list(_leaves(read_yaml(path), (), path))
    if len(leaves) > MAX_NAMES:
        raise BeatError(f"{path} holds over {MAX_NAMES} names")
    ros_1_nodes = {_ros_1_node(keys) for keys, _ in leaves if MARKER not in keys}
    sections: dict[str, dict[str, Any]] = {}
    for keys, value in leaves:
        if MARKER in keys:
            node, name = keys[: keys.index(MARKER)], keys[keys.index(MARKER) + 1 :]
        elif near := [key for key in keys if re.fullmatch("ros_*param.*", key.lower())]:
            raise BeatError(f"{path}: '{near[0]:.60}' must be spelled '{MARKER}'")
        else:
            at = max((n for n in range(len(keys)) if keys[:n] in ros_1_nodes), default=0)
            node, name = keys[:at], keys[at:]
        if name:
            key = "/" + "/".join(part.strip("/") for part in node or [EVERY_NODE]).lstrip("/")
            sections.setdefault(key, {})[".".join(name)] = value
        elif value is not None:
            raise BeatError(f"{path}: '{MARKER}' must hold 'name: value' lines")
    return [Section(key, values, str(path)) for key, values in sections.items()]


def read_settings(
    sections: Sequence[Section], node: str = "/beat_node", others: Iterable[str] = ()
) -> Reading:
    """Return the settings that these sections, later over earlier, give a node.

    Args:
        sections: From every file and `-p` argument, in order.
        node: The node's full name.
        others: Names that the caller understands, beside the parameters and ROS's own.
    """
    taken, understood = layers(sections, node), {*ROS_NAMES, *others}
    settings, passed_on, notes, strangers = Settings(), {}, [], []
    for section in taken:
        if not section.is_for(node):
            notes.append(f"using the section '{section.key}' of {section.source}")
        values = {}
        for name, value in section.values.items():
            if canonical(name) in PARAMETERS:
                values[canonical(name)] = value
            elif name in understood or name.startswith("qos_overrides."):
                passed_on[name] = value
            elif name in JOY_PARAMETERS and section.is_for(beside(node, "joy_node")):
                notes.append(f"leaving {name} to joy_node")
            else:
                strangers.append((section.source, name))
        try:
            settings = settings.changed(values)
        except BeatError as error:
            raise BeatError(f"{section.source}: {error}") from None
    warnings = [f"{source}: {unknown(name)}" for source, name in strangers[:MAX_REPORTED]]
    if strangers[MAX_REPORTED:]:
        warnings.append(f"{len(strangers) - MAX_REPORTED} more names are no parameters")
    for text, is_replaced in _left_out(sections, taken, node):
        (notes if is_replaced else warnings).append(text)
    return Reading(settings, passed_on, notes, warnings)


def read_robot(path: str | Path) -> Reading:
    """Read a file that must describe a robot's joystick."""
    sections = read_sections(path)
    reading = read_settings(sections)
    if not reading.settings.given.keys() & STOCK.keys():
        first = next((name for section in sections for name in section.values), "")
        raise BeatError(
            f"{path} sets no teleop parameter, such as scale_linear.x{suggestion(first, STOCK)}"
        )
    return reading


def _left_out(
    sections: Sequence[Section], taken: Sequence[Section], node: str
) -> Iterator[tuple[str, bool]]:
    """Name the unused sections that look like ours, and say if their file sets the same for us."""
    used = set(map(id, taken))
    left: dict[str, list[Section]] = {}
    for section in sections:
        looks_like_ours = section.names & TELEOP_NAMES or section.names <= PARAMETERS.keys()
        same_name = section.key.rpartition("/")[2] == node.rpartition("/")[2]
        if id(section) not in used and (looks_like_ours or same_name):
            left.setdefault(section.source, []).append(section)
    for source, unused in left.items():
        keys = ", ".join(section.key for section in unused)
        is_replaced = names_in(unused) <= names_in(s for s in taken if s.source == source)
        yield f"{source}: not using the values for {keys:.200}, as this node is {node}", is_replaced


def _ros_1_node(keys: Keys) -> Keys:
    """Return the keys before a known parameter. ROS 1 has no marker for where the node's end."""
    known = (n for n, key in enumerate(keys) if key.partition(".")[0] in _FIRST_WORDS)
    return keys[: next(known, 0)]


def _leaves(content: object, keys: Keys, path: str | Path) -> Iterator[tuple[Keys, Any]]:
    if len(keys) > MAX_DEPTH:
        raise BeatError(f"{path} is nested over {MAX_DEPTH} deep")
    if isinstance(content, dict):
        for key, value in content.items():
            yield from _leaves(value, (*keys, key), path)
    else:
        yield keys, content
