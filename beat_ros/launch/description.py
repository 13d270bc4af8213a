"""Turns a plan into a launch description."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    Shutdown,
    TimerAction,
)
from launch.logging import get_logger
from launch.substitutions import LaunchConfiguration, SubstitutionFailure
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import ExecutableInPackage

from beat_core.errors import BeatError
from beat_ros.launch.launch_arguments import LEFT_BEHIND, Arguments, chosen
from beat_ros.launch.processes import PACKAGE, Process
from launch import Action, LaunchContext, LaunchDescription

BAD_INPUT = 2  # the exit status of a node that refuses its settings
# `launch` leaves its processes running unless Ctrl+C ends it. With this, the kernel signals each
# when the thread that started it ends, and `launch` starts them all from its main thread.
END_WITH_LAUNCH = "setpriv --pdeathsig TERM"


def describe(
    arguments: Arguments, plan: Callable[[Mapping[str, str]], list[Process]]
) -> LaunchDescription:
    """Declare the arguments, and start all that the plan makes of them, or else nothing."""

    def start(context: LaunchContext) -> list[Action]:
        included = not _is_from_command_line(_includes(), context)
        try:
            given, warnings = chosen(
                arguments, context.launch_configurations, _passed(context), included=included
            )
            processes = plan(given)
            for process in processes:
                _check_installed(process, context)
                warnings += process.warnings
        except BeatError as error:
            return [_failure(str(error))]
        for warning in warnings:
            get_logger(PACKAGE).warning(warning)
        return [_node(p, given["log_level"], context, included=included) for p in processes]

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description, _) in arguments.items()
    ]
    # The group keeps the declared defaults from the file that includes this one.
    group = GroupAction([*declared, OpaqueFunction(function=start)])
    return LaunchDescription([group, OpaqueFunction(function=_mark_left_behind)])


def _passed(context: LaunchContext) -> dict[str, list[Any]]:
    """Return the nearest include's arguments, each with the substitutions that make its value."""
    parts = normalize_to_list_of_substitutions
    return {
        perform_substitutions(context, parts(name)): parts(value)
        for include in _includes()[:1]
        for name, value in include.launch_arguments
    }


def _mark_left_behind(context: LaunchContext) -> None:
    """Mark the values that this include set in its parent. A group drops value and mark alike."""
    visible = context.launch_configurations
    for name, parts in _passed(context).items():
        variables = (part.variable_name for part in parts if isinstance(part, LaunchConfiguration))
        is_parents_own = [perform_substitutions(context, v) for v in variables] == [name]
        if not (is_parents_own and len(parts) == 1):
            visible[LEFT_BEHIND + name] = visible[name]


def _includes() -> list[IncludeLaunchDescription]:
    """Return the include actions that led here, the nearest first.

    Only they can tell a passed argument from the parent's own. `launch` keeps no record of them,
    but it visits actions by recursion, so they are on the call stack.
    """
    values = (value for call in inspect.stack(0)[1:] for value in call.frame.f_locals.values())
    return list(dict.fromkeys(v for v in values if isinstance(v, IncludeLaunchDescription)))


def _is_from_command_line(includes: list[IncludeLaunchDescription], context: LaunchContext) -> bool:
    """Say whether the nearest include is the one that `ros2 launch` makes for the file it runs."""
    outermost = getattr(context.locals.event, "launch_description", LaunchDescription())
    return any(include in outermost.entities for include in includes[:1])


def _check_installed(process: Process, context: LaunchContext) -> None:
    try:
        ExecutableInPackage(process.executable, process.package).perform(context)
    except (KeyError, SubstitutionFailure):  # no package, or no such executable in it
        raise BeatError(process.missing) from None


def _failure(message: str) -> Action:
    """End the launch with one message and status 1.

    The error has an event to itself, since `launch` loses track of every process that was started
    earlier in the event that raises it, and would leave those running.
    """

    def fail(_context: LaunchContext) -> None:
        raise BeatError(message)

    return TimerAction(period=0.0, actions=[OpaqueFunction(function=fail)])


def _prefix(process: Process, context: LaunchContext) -> str:
    """Return our prefix and then the user's, which `launch` drops for a node that has its own."""
    visible = context.launch_configurations
    applies = re.match(visible.get("launch-prefix-filter", ""), process.executable)
    return f"{END_WITH_LAUNCH} {visible.get('launch-prefix', '') if applies else ''}"


def _node(process: Process, log_level: str, context: LaunchContext, *, included: bool) -> Node:
    def on_exit(event: Any, context: LaunchContext) -> list[Action]:  # noqa: ANN401
        status = event.returncode
        if context.is_shutdown:
            return []
        # A crash does not take down a parent, whose other nodes may need the pad to stop the robot.
        if status and (process.vital or status == BAD_INPUT or not included):
            return [_failure(f"{process.executable} ended with status {status}")]
        return [Shutdown(reason=f"{process.executable} ended")] if process.vital else []

    values = {n: ParameterValue(v, value_type=type(v)) for n, v in process.parameters.items()}
    return Node(
        package=process.package,
        executable=process.executable,
        name=process.executable,
        exec_name=process.executable,
        prefix=_prefix(process, context),
        namespace=process.namespace or None,
        parameters=[*process.files, *([values] if values else [])],
        remappings=[(name, to) for name, to in process.remaps.items() if name != to],
        arguments=list(process.arguments),
        ros_arguments=["--log-level", log_level],
        additional_env=process.environment or None,
        output="screen",
        on_exit=on_exit,
    )
