"""Which values a launch file takes from whoever started it.

An included launch file shares one set of names with its parent, so it sees the parent's `mode` or
`model` beside what was passed to it. Only the arguments marked as inherited are taken from those.
What is passed to one include stays among the parent's names, and a later include must not take it.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from beat_core.errors import BeatError, suggestion
from beat_core.settings.parameters import PARAMETERS

PUSHED = "ros_namespace"  # where launch_ros keeps the namespace that a parent has pushed
LEFT_BEHIND = "beat_teleop.passed."  # before a name: the value that an earlier include was passed
_READ_BY_LAUNCH = (
    *("launch-prefix", "launch-prefix-filter"),
    *("emulate_tty", "sigterm_timeout", "sigkill_timeout"),
)


class Argument(NamedTuple):
    """One argument of a launch file. An empty value leaves the choice to the parameter file."""

    default: str
    description: str
    inherited: bool = True


Arguments = Mapping[str, Argument]


def chosen(
    arguments: Arguments, visible: Mapping[str, str], passed: Collection[str], *, included: bool
) -> tuple[dict[str, str], list[str]]:
    """Return every argument's value, with any parameters of beat_node, and warnings.

    Args:
        arguments: What the launch file declares.
        visible: Every launch configuration, the parent's too.
        passed: The names on the command line, or in the action that includes the file.
        included: Whether another launch file includes this one.

    Raises:
        BeatError: The command line has a name that means nothing here.
    """
    known, warnings = {*arguments, *PARAMETERS}, []
    for name in sorted(set(passed) - {*known, *_READ_BY_LAUNCH}):
        warnings.append(f"there is no argument {name!r}{suggestion(name, known)}")
        if not included:  # a parent often hands the same arguments to every file
            raise BeatError(warnings[0])
    taken = {*passed, *(name for name, argument in arguments.items() if argument.inherited)}
    given = {name: argument.default for name, argument in arguments.items()}
    for name in sorted(known & taken & visible.keys()):
        if name in passed or not (doubt := _doubt(name, visible, passed)):
            given[name] = visible[name]
        elif visible[name] != given[name]:
            warnings.append(
                f"{name}:={visible[name]} is not used, since {doubt}; "
                "if it is meant for this include, pass it here"
            )
    for name in sorted((PARAMETERS.keys() - taken) & visible.keys()):
        with suppress(BeatError):  # a value that we would refuse was not meant for us
            if PARAMETERS[name].checked(visible[name]) != "":
                warnings.append(
                    f"the including file's {name}:={visible[name]} is not used; "
                    "if it is meant for beat_node, pass it in the include"
                )
    given[PUSHED] = visible.get(PUSHED) or ""
    if f"/{given['namespace'].rstrip('/')}/" in f"{given[PUSHED]}/":
        given["namespace"] = given[PUSHED]  # the parent has applied it already
    return given, warnings


def _doubt(name: str, visible: Mapping[str, str], passed: Collection[str]) -> str:
    """Say why a value that was not passed should not be inherited, or return ""."""
    if visible.get(LEFT_BEHIND + name) == visible[name]:
        return "it was passed to an earlier include"
    return "joy_config is passed" if name == "config_filepath" and "joy_config" in passed else ""
