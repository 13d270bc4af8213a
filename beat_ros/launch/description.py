"""Turns a launch file's arguments and processes into a description for ROS's `launch`."""

import inspect
import os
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
from beat_ros.launch.launch_arguments import LEFT_BEHIND, Arguments, argument_values
from beat_ros.launch.processes import Process
from launch import Action, LaunchContext, LaunchDescription

PACKAGE = "beat_teleop"
OTHER_PACKAGES = {"joy_node": "joy", "rviz2": "rviz2"}  # of the executables that are not ours
BAD_INPUT = 2  # the exit status of a node that refuses its settings
# `launch` leaves its processes running unless Ctrl+C ends it. With this, the kernel signals each
# when the thread that started it ends, and `launch` starts them all from its main thread.
END_WITH_LAUNCH = "setpriv --pdeathsig TERM"


def describe(
    arguments: Arguments, processes_for: Callable[[Mapping[str, str]], list[Process]]
) -> LaunchDescription:
    """Declare the arguments, and start all the processes for their values, or else none."""

    def start(context: LaunchContext) -> list[Action]:
        visible, passed = context.launch_configurations, _passed(context)
        # `ros2 launch` itself includes the file that it runs, from the outermost description.
        outermost = getattr(context.locals.event, "launch_description", LaunchDescription())
        included = _nearest_include() not in outermost.entities
        try:
            given, warnings = argument_values(arguments, visible, passed, included=included)
            processes = processes_for(given)
            nodes = [_node(p, given["log_level"], context, included=included) for p in processes]
        except BeatError as error:
            return [_failure(str(error))]
        for process in processes:
            warnings += process.warnings
        for warning in warnings:
            get_logger(PACKAGE).warning(warning)
        return nodes

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description, _) in arguments.items()
    ]
    # The group keeps the declared defaults from the file that includes this one.
    group = GroupAction([*declared, OpaqueFunction(function=start)])
    return LaunchDescription([group, OpaqueFunction(function=_mark_left_behind)])


def _nearest_include() -> IncludeLaunchDescription | None:
    """Return the action that includes this file, if any does.

    Only it can tell a passed argument from the parent's own. `launch` keeps no record of it, but
    visits actions by recursion, so it is on the call stack.
    """
    values = (value for call in inspect.stack(0)[1:] for value in call.frame.f_locals.values())
    return next((v for v in values if isinstance(v, IncludeLaunchDescription)), None)


def _passed(context: LaunchContext) -> dict[str, list[Any]]:
    """Return the nearest include's arguments, each with the substitutions that make its value."""
    parts = normalize_to_list_of_substitutions
    pairs = getattr(_nearest_include(), "launch_arguments", [])
    return {perform_substitutions(context, parts(name)): parts(value) for name, value in pairs}


def _mark_left_behind(context: LaunchContext) -> None:
    """Mark the values that this include set in its parent. A group drops value and mark alike."""
    visible = context.launch_configurations
    for name, parts in _passed(context).items():
        is_variable = len(parts) == 1 and isinstance(parts[0], LaunchConfiguration)
        # A parent that hands on its own value of the same name means it for later includes too.
        if not (is_variable and perform_substitutions(context, parts[0].variable_name) == name):
            visible[LEFT_BEHIND + name] = visible[name]


def _installed_package(executable: str, context: LaunchContext) -> str:
    """Return an executable's package, or raise an error that says how to install it."""
    package = OTHER_PACKAGES.get(executable, PACKAGE)
    try:
        ExecutableInPackage(executable, package).perform(context)
    except (KeyError, SubstitutionFailure):  # no package, or no such executable in it
        fix = f"sudo apt install ros-{os.environ.get('ROS_DISTRO', '$ROS_DISTRO')}-{package}"
        if package == PACKAGE:
            fix = "build it with colcon, and source the workspace"
        raise BeatError(f"{executable} of the package {package} is not installed: {fix}") from None
    return package


def _failure(message: str) -> Action:
    """End the launch with one message and status 1.

    The error has an event to itself, since `launch` loses track of every process that was started
    earlier in the event that raises it, and would leave those running.
    """

    def fail(_context: LaunchContext) -> None:
        raise BeatError(message)

    return TimerAction(period=0.0, actions=[OpaqueFunction(function=fail)])


def _prefix(executable: str, visible: Mapping[str, str]) -> str:
    """Return our prefix and then the user's, which `launch` drops for a node that has its own."""
    applies = re.match(visible.get("launch-prefix-filter", ""), executable)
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
        package=_installed_package(process.executable, context),
        executable=process.executable,
        name=process.executable,
        exec_name=process.executable,
        prefix=_prefix(process.executable, context.launch_configurations),
        namespace=process.namespace or None,
        parameters=[*process.files, *([values] if values else [])],
        remappings=[(name, to) for name, to in process.remaps.items() if name != to],
        arguments=list(process.arguments),
        ros_arguments=["--log-level", log_level],
        additional_env=process.environment or None,
        output="screen",
        on_exit=on_exit,
    )
