"""Turns a plan into a launch description."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from beat_ros.plans import Arguments, Process
from launch import LaunchContext, LaunchDescription


def describe(
    arguments: Arguments, plan: Callable[[Mapping[str, str]], list[Process]]
) -> LaunchDescription:
    """Declare the arguments, and start what the plan makes of them."""

    def nodes(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        return [_node(process, given["log_level"]) for process in plan(given)]

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])


def _node(process: Process, log_level: str) -> Node:
    values = {n: ParameterValue(v, value_type=type(v)) for n, v in process.parameters.items()}
    return Node(
        package=process.package,
        executable=process.executable,
        name=process.executable,
        namespace=process.namespace or None,
        parameters=[*process.files, *([values] if values else [])],
        remappings=[(name, to) for name, to in process.remaps.items() if name != to],
        arguments=list(process.arguments),
        ros_arguments=["--log-level", log_level],
        output="screen",
        on_exit=[Shutdown(reason=f"{process.executable} ended")] if process.vital else None,
    )
