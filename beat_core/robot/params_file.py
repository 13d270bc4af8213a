"""The one reader of teleop parameter files, for the node, the launch file and `beat`.

ROS ignores a section whose key is not the node's name. A drop-in has a new name, so it takes the
file's one teleop section, whatever its key.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from beat_core.errors import BeatError, suggestion
from beat_core.robot.settings import AXES, PARAMETERS, STOCK, Settings, canonical, unknown
from beat_core.yaml_files import read_yaml

MARKER = "ros__parameters"
STOCK_NODE = "teleop_twist_joy_node"
EVERY_NODE = "/**"
MAX_NAMES = 20_000
MAX_DEPTH = 16


@dataclass(frozen=True)
class Section:
    """The dotted names and values under one node key."""

    key: str
    values: Mapping[str, Any]
    source: str = "the command line"

    def is_for(self, node: str) -> bool:
        """Match a node's full name as ROS does: * is one part of a name, and ** any number."""
        wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
        parts = re.sub(r"(/\*\*)+", "/**", "/" + self.key.strip("/")).split("/")[1:]
        pattern = "".join(wildcards.get(part) or "/" + re.escape(part) for part in parts)
        return re.fullmatch(pattern, node) is not None

    def names_any(self, names: Iterable[str]) -> bool:
        """Say whether the section sets one of these parameters."""
        return not set(map(canonical, self.values)).isdisjoint(names)


@dataclass(frozen=True)
class Reading:
    """The settings, the values that belong to ROS itself, and what the user should be told."""

    settings: Settings
    others: dict[str, Any]
    notes: list[str]
    warnings: list[str]


def read_sections(path: str | Path) -> list[Section]:
    """Return a file's sections. One in the flat form of ROS 1 has a single section for any node."""
    sections: dict[str, dict[str, Any]] = {}
    for count, (keys, value) in enumerate(_leaves(read_yaml(path), (), path)):
        if count > MAX_NAMES:
            raise BeatError(f"{path} holds over {MAX_NAMES} names")
        if MARKER not in keys:
            near = next((key for key in keys if re.fullmatch("ros_*param.*", key.lower())), None)
            if near:
                raise BeatError(f"{path}: '{near}' must be spelled '{MARKER}'")
            keys = (EVERY_NODE, MARKER, *keys)  # noqa: PLW2901
        at = keys.index(MARKER)
        node = "/".join(key.strip("/") for key in keys[:at]) or EVERY_NODE
        if keys[at + 1 :]:
            sections.setdefault("/" + node.lstrip("/"), {})[".".join(keys[at + 1 :])] = value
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
    adopted = _adopted(sections, node)
    own = {"use_sim_time", "start_type_description_service", *others}
    reading = Reading(Settings(), {}, [], [])
    settings = reading.settings
    for section in adopted + [section for section in sections if section.is_for(node)]:
        if section in adopted:
            reading.notes.append(f"using the section '{section.key}' of {section.source}")
        values = {}
        for name, value in section.values.items():
            if canonical(name) in PARAMETERS:
                values[canonical(name)] = value
            elif name in own or name.startswith("qos_overrides."):
                reading.others[name] = value
            else:
                reading.warnings.append(f"{section.source}: {unknown(name)}")
        try:
            settings = settings.changed(values)
        except BeatError as error:
            raise BeatError(f"{section.source}: {error}") from None
    return Reading(settings, reading.others, reading.notes, reading.warnings)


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


def _adopted(sections: Sequence[Section], node: str) -> list[Section]:
    """Return the teleop section that is keyed for another node, if this node has none."""
    if any(section.is_for(node) and section.names_any(AXES) for section in sections):
        return []
    foreign = [section for section in sections if not section.is_for(node)]
    stock_name = f"{node.rpartition('/')[0]}/{STOCK_NODE}"
    stock = [section for section in foreign if section.is_for(stock_name)]
    if any(section.names_any(AXES) for section in stock):
        return stock
    teleop = [section for section in foreign if section.names_any(AXES)] or [
        section for section in foreign if section.names_any(STOCK.keys() - {"frame"})
    ]
    keys = sorted({section.key for section in teleop})
    if len(keys) > 1:
        raise BeatError(
            f"{teleop[0].source} has several teleop sections ({', '.join(keys)}) and none is for "
            f"{node}: rename one, or start the node under that name"
        )
    return [section for section in foreign if section.key in keys]


def _leaves(
    content: object, keys: tuple[str, ...], path: str | Path
) -> Iterator[tuple[tuple[str, ...], Any]]:
    if len(keys) > MAX_DEPTH:
        raise BeatError(f"{path} is nested over {MAX_DEPTH} deep")
    if isinstance(content, dict):
        for key, value in content.items():
            yield from _leaves(value, (*keys, key), path) if value != {} else [((MARKER,), None)]
    else:
        yield keys, content
