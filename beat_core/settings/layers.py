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
from beat_core.settings.parameters import AXES, SCALES, STOCK, YAW, X, canonical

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

    def ours(among: Iterable[Section]) -> set[str]:
        """Return what these files set for this node. An override alone describes no robot."""
        from_files = (section for section in among if section.source != COMMAND_LINE)
        return names_in(s for s in from_files if s.is_for(*own_names, *other_names))

    so_far: list[Section] = []
    is_complete = {AXES[X], AXES[YAW], SCALES[X]} <= ours(sections)
    for file in files:
        so_far += file
        if is_complete or file[0].source == COMMAND_LINE:
            continue
        others = [s for s in file if not s.is_for(*own_names, *other_names)]
        if key := _foreign_key(others, node, ours(so_far)):
            other_names.append(key)
            own_names.append(beside(key, node.rpartition("/")[2]))

    taken = []
    for file in files:
        mine = [section for section in file if section.is_for(*own_names, *other_names)]
        if file[0].source != COMMAND_LINE and not all(section.is_for(node) for section in mine):
            mine.sort(key=by_name)  # within a file, the node's own name has the last word
        taken += mine
    return taken


def _foreign_key(sections: Sequence[Section], node: str, known: set[str]) -> str | None:
    """Return the key of the one teleop section among a file's sections for other nodes.

    Args:
        sections: Those sections.
        node: This node's full name.
        known: The parameters that this file and earlier ones set for this node.
    """
    others = [section for section in sections if section.names & TELEOP_NAMES]
    with_axes = [section for section in others if section.names.intersection(AXES)]
    if not known.intersection(AXES):
        others = with_axes or others
    elif SCALES[X] in known:
        return None
    else:
        # A fleet shares its axes. A section with axes of its own drives something else, and one in
        # another namespace holds another robot's scales.
        others = [s for s in others if s not in with_axes and _is_near(s, node)]
    name = node.rpartition("/")[2]
    amending = {beside(s.key, name) for s in others if s.key != beside(s.key, name)}
    others = [section for section in others if section.key not in amending]
    if len(others) > 1:
        keys = ", ".join(sorted(section.key for section in others))
        raise BeatError(
            f"{sections[0].source} has several teleop sections ({keys:.200}) and none is for "
            f"{node}: rename one, or start the node under that name"
        )
    return others[0].key if others else None


def _is_near(section: Section, node: str) -> bool:
    name = section.key.rpartition("/")[2]
    return section.is_for(f"/{name}", beside(node, name))
