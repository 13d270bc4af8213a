"""Which values a launch file takes from whoever started it.

An included launch file shares one set of names with its parent, so it sees the parent's `mode` or
`model` beside what was passed to it. Only the arguments marked as inherited are taken from those.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from beat_core.errors import BeatError, suggestion
from beat_core.robot.settings import PARAMETERS

PUSHED = "ros_namespace"  # where launch_ros keeps the namespace that a parent has pushed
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
    given |= {name: visible[name] for name in sorted(known & taken) if name in visible}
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
