"""Which values a launch file takes from whoever started it.

An included launch file shares one set of names with its parent, so it sees the parent's `mode` or
`model` beside what was passed to it. Only the arguments marked as inherited are taken from those.
What is passed to one include stays among the parent's names, and a later include must not take it.
"""

from collections.abc import Collection, Mapping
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
    inherited: bool = True  # False for a name that a parent may use for something else


Arguments = Mapping[str, Argument]


def argument_values(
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
    known = {*arguments, *PARAMETERS}
    unknown = sorted(set(passed) - {*known, *_READ_BY_LAUNCH})
    warnings = [f"there is no argument {name!r}{suggestion(name, known)}" for name in unknown]
    if warnings and not included:  # a parent often hands the same arguments to every file
        raise BeatError(warnings[0])
    given = {name: argument.default for name, argument in arguments.items()}
    for name in sorted(known & visible.keys()):
        value = visible[name]
        is_inherited = name in arguments and arguments[name].inherited
        doubt = _reason_not_to_inherit(name, visible, passed)
        if name in passed or (is_inherited and not doubt):
            given[name] = value
        elif is_inherited and value != given[name]:
            warnings.append(
                f"{name}:={value} is not used, since {doubt}; "
                "if it is meant for this include, pass it here"
            )
        elif not is_inherited and _would_set_a_parameter(name, value):
            warnings.append(
                f"the including file's {name}:={value} is not used; "
                "if it is meant for beat_node, pass it in the include"
            )
    given[PUSHED] = visible.get(PUSHED) or ""
    if f"/{given['namespace'].rstrip('/')}/" in f"{given[PUSHED]}/":
        given["namespace"] = given[PUSHED]  # the parent has applied it already
    return given, warnings


def _reason_not_to_inherit(name: str, visible: Mapping[str, str], passed: Collection[str]) -> str:
    if visible.get(LEFT_BEHIND + name) == visible[name]:
        return "it was passed to an earlier include"
    return "joy_config is passed" if name == "config_filepath" and "joy_config" in passed else ""


def _would_set_a_parameter(name: str, value: str) -> bool:
    try:
        return name in PARAMETERS and PARAMETERS[name].checked(value) != ""
    except BeatError:  # a value that we would refuse was not meant for us
        return False
