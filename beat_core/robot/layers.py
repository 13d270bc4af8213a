"""Which sections of the parameter files a node takes, and in which order.

ROS ignores a section whose key is not the node's name. A drop-in has a new name, so it also answers
to teleop_twist_joy's, and to the name that a file's one teleop section is keyed for.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from beat_core.errors import BeatError
from beat_core.robot.settings import AXES, SCALES, STOCK, X, canonical

STOCK_NODE = "teleop_twist_joy_node"
EVERY_NODE = "/**"
COMMAND_LINE = "the command line"
TELEOP_NAMES = STOCK.keys() - {"frame"}  # many other nodes have a frame


@dataclass(frozen=True)
class Section:
    """The dotted names and values under one node key."""

    key: str
    values: Mapping[str, Any]
    source: str = COMMAND_LINE

    def is_for(self, *nodes: str) -> bool:
        """Match a node's full name as ROS does: * is one part of a name, and ** any number."""
        wildcards = {"*": "/[^/]+", "**": "(/[^/]+)*"}
        parts = re.sub(r"(/\*\*)+", "/**", "/" + self.key.strip("/")).split("/")[1:]
        pattern = "".join(wildcards.get(part) or "/" + re.escape(part) for part in parts)
        return any(re.fullmatch(pattern, node) for node in nodes)

    @property
    def names(self) -> set[str]:
        """The parameters that the section sets."""
        return set(map(canonical, self.values))


def beside(node: str, name: str) -> str:
    """Return the full name of another node in the same namespace."""
    return f"{node.rpartition('/')[0]}/{name}"


def names_in(sections: Iterable[Section]) -> set[str]:
    """Return the parameters that any of these sections sets."""
    return {name for section in sections for name in section.names}


def layers(sections: Sequence[Section], node: str) -> list[Section]:
    """Return the sections that a node takes. Each value of a later one replaces an earlier one's.

    Raises:
        BeatError: A file has several teleop sections, and nothing says which is meant.
    """
    files = [list(file) for _, file in groupby(sections, lambda section: section.source)]
    own_names, stock = [node], beside(node, STOCK_NODE)
    other_names = [stock]

    def by_name(section: Section) -> bool:
        return section.is_for(*own_names) and not section.is_for(*other_names)

    so_far: list[Section] = []
    for file in files:
        so_far += filter(by_name, file)
        if file[0].source == COMMAND_LINE or _is_whole(so_far):
            continue
        if key := _foreign_key(file, node):
            other_names.append(key)
            own_names.append(beside(key, node.rpartition("/")[2]))

    taken = []
    for file in files:
        mine = [section for section in file if section.is_for(*own_names, *other_names)]
        if file[0].source != COMMAND_LINE and not all(section.is_for(node) for section in mine):
            mine.sort(key=by_name)  # within a file, the node's own name has the last word
        taken += mine
    return taken


def _is_whole(sections: Iterable[Section]) -> bool:
    """Say whether the sections describe a robot by themselves, and do not just amend another."""
    return {AXES[X], SCALES[X]} <= names_in(sections)


def _foreign_key(file: Sequence[Section], node: str) -> str | None:
    """Return the key of the file's one teleop section for another node, if it is needed."""
    stock = beside(node, STOCK_NODE)
    mine = [section for section in file if section.is_for(node, stock)]
    stock_only = [section for section in mine if not section.is_for(node)]
    if _is_whole(mine) or names_in(stock_only).intersection(AXES):
        return None
    others = [s for s in file if not s.is_for(node, stock) and s.names & TELEOP_NAMES]
    if with_axes := [section for section in others if section.names.intersection(AXES)]:
        others = with_axes
    elif names_in(mine).intersection(AXES):
        # A fleet shares its axes, and a section in another namespace holds another robot's scales.
        others = [section for section in others if _is_near(section, node)]
    name = node.rpartition("/")[2]
    amending = {beside(s.key, name) for s in others if s.key != beside(s.key, name)}
    others = [section for section in others if section.key not in amending]
    if len(others) > 1:
        keys = ", ".join(sorted(section.key for section in others))
        raise BeatError(
            f"{file[0].source} has several teleop sections ({keys:.200}) and none is for "
            f"{node}: rename one, or start the node under that name"
        )
    return others[0].key if others else None


def _is_near(section: Section, node: str) -> bool:
    name = section.key.rpartition("/")[2]
    return section.is_for(f"/{name}", beside(node, name))
