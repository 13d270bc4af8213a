"""The one reader of teleop parameter files, for the node, the launch file and `beat`.

`read_sections` splits a file by node. `read_settings` then applies the sections that `layers` picks
for one node, and says what it could not use.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from beat_core.errors import BeatError, suggestion
from beat_core.settings.layers import EVERY_NODE, Section, beside, names_in, taken_by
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

Keys = tuple[str, ...]  # those that lead from the top of a YAML file to one value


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
        else:  # the longest run of keys that is a node's name anywhere in the file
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
    taken, understood = taken_by(node, sections), {*ROS_NAMES, *others}
    settings, passed_on, notes, unknowns = Settings(), {}, [], []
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
                unknowns.append((section.source, name))
        try:
            settings = settings.changed(values)
        except BeatError as error:
            raise BeatError(f"{section.source}: {error}") from None
    warnings = [f"{source}: {unknown(name)}" for source, name in unknowns[:MAX_REPORTED]]
    if len(unknowns) > MAX_REPORTED:
        warnings.append(f"{len(unknowns) - MAX_REPORTED} more names are no parameters")
    used = set(taken)
    left = [s for s in sections if s not in used and s.looks_meant_for(node)]
    for source in dict.fromkeys(section.source for section in left):
        unused = [section for section in left if section.source == source]
        keys = ", ".join(section.key for section in unused)
        # It is no cause for a warning if the same file sets the same names for this node too.
        is_replaced = names_in(unused) <= names_in(s for s in taken if s.source == source)
        said = notes if is_replaced else warnings
        said.append(f"{source}: not using the values for {keys:.200}, as this node is {node}")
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


def _ros_1_node(keys: Keys) -> Keys:
    """Return the keys before the first known parameter. ROS 1 has no marker after a node's name."""
    known = (n for n, key in enumerate(keys) if key.partition(".")[0] in _FIRST_WORDS)
    return keys[: next(known, 0)]


def _leaves(content: object, keys: Keys, path: str | Path) -> Iterator[tuple[Keys, Any]]:
    """Yield each value of nested mappings, with its keys."""
    if len(keys) > MAX_DEPTH:
        raise BeatError(f"{path} is nested over {MAX_DEPTH} deep")
    if isinstance(content, dict):
        for key, value in content.items():
            yield from _leaves(value, (*keys, key), path)
    else:
        yield keys, content
