"""Which sections of the parameter files a node takes, and in which order.

ROS ignores a section whose key is not the node's name. A drop-in has a new name, so it also answers
to aliases: teleop_twist_joy's name, and the key of a file's one teleop section for another node.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from posixpath import basename
from typing import Any

from beat_core.errors import BeatError
from beat_core.settings.parameters import AXES, PARAMETERS, SCALES, STOCK, YAW, X, canonical

STOCK_NODE = "teleop_twist_joy_node"
EVERY_NODE = "/**"
COMMAND_LINE = "the command line"
TELEOP_NAMES = STOCK.keys() - {"frame"}  # many other nodes have a frame


@dataclass(frozen=True, eq=False)
class Section:
    """The dotted names and values under one node's key, and the file that they came from."""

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

    def looks_meant_for(self, node: str) -> bool:
        """Say whether the user should hear of it if the node leaves this section unused."""
        has_our_names = bool(self.names & TELEOP_NAMES) or self.names <= PARAMETERS.keys()
        return has_our_names or basename(self.key) == basename(node)


def beside(node: str, name: str) -> str:
    """Return the full name of another node in the same namespace."""
    return f"{node.rpartition('/')[0]}/{name}"


def names_in(sections: Iterable[Section]) -> set[str]:
    """Return the parameters that any of these sections sets."""
    return {name for section in sections for name in section.names}


def taken_by(node: str, sections: Sequence[Section]) -> list[Section]:
    """Return the sections that a node takes. Each value of a later one replaces an earlier one's.

    Raises:
        BeatError: A file has several teleop sections, and nothing says which is meant.
    """
    aliases = _aliases(node, sections)
    own_names = _own_names(node, aliases)
    taken = []
    for source, file in groupby(sections, lambda section: section.source):
        mine = [section for section in file if section.is_for(*own_names, *aliases)]
        if source != COMMAND_LINE and not all(section.is_for(node) for section in mine):
            # Within a file, a section under the node's own name has the last word.
            mine.sort(key=lambda s: s.is_for(*own_names) and not s.is_for(*aliases))
        taken += mine
    return taken


def _own_names(node: str, aliases: Iterable[str]) -> list[str]:
    """Return the node's own name in each alias's namespace, where a user would amend that alias."""
    return [beside(alias, basename(node)) for alias in aliases]


def _aliases(node: str, sections: Sequence[Section]) -> list[str]:
    """Return the other nodes' names that this one answers to."""
    aliases = [beside(node, STOCK_NODE)]

    def is_ours(section: Section) -> bool:
        return section.is_for(*aliases, *_own_names(node, aliases))

    # An override alone describes no robot, so only the files count.
    in_files = [section for section in sections if section.source != COMMAND_LINE]
    if {AXES[X], AXES[YAW], SCALES[X]} <= names_in(filter(is_ours, in_files)):
        return aliases  # the robot is fully described, so any other section is for something else
    so_far: list[Section] = []
    for source, file in groupby(in_files, lambda section: section.source):
        so_far += file
        others = [s for s in so_far if s.source == source and not is_ours(s)]
        keys = _teleop_keys(others, node, known=names_in(filter(is_ours, so_far)))
        if len(keys) > 1:
            raise BeatError(
                f"{source} has several teleop sections ({', '.join(keys):.200}) and none is for "
                f"{node}: rename one, or start the node under that name"
            )
        aliases += keys
    return aliases


def _teleop_keys(others: Sequence[Section], node: str, known: set[str]) -> list[str]:
    """Return the keys of those sections for other nodes that may be meant for this one.

    Args:
        others: One file's sections for other nodes.
        node: This node's full name.
        known: The parameters that this file and earlier ones set for this node.
    """
    teleop = [section for section in others if section.names & TELEOP_NAMES]
    with_axes = [section for section in teleop if section.names.intersection(AXES)]
    if not known.intersection(AXES):
        teleop = with_axes or teleop
    elif SCALES[X] in known:
        return []
    else:
        # A fleet shares its axes. A section with axes of its own drives something else, and one in
        # another namespace holds another robot's scales.
        teleop = [s for s in teleop if s not in with_axes and _is_near(s, node)]
    keys = {section.key for section in teleop}
    # A section under this node's own name only amends the one beside it, so it is no rival to that.
    amending = _own_names(node, (key for key in keys if basename(key) != basename(node)))
    return sorted(keys.difference(amending))


def _is_near(section: Section, node: str) -> bool:
    """Say whether a section is for a node in the root namespace, or in this node's."""
    name = basename(section.key)
    return section.is_for(f"/{name}", beside(node, name))
