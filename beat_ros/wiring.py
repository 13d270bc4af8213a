"""Finds wiring mistakes, and names the fix for each."""

from __future__ import annotations

import math

from rclpy.exceptions import NameValidationException
from rclpy.expand_topic_name import expand_topic_name
from rclpy.qos import ReliabilityPolicy
from rclpy.validate_full_topic_name import validate_full_topic_name

from beat_core.errors import BeatError
from beat_core.robot.settings import Settings
from beat_core.robot.supervisor import ODOMETRY_WAIT, Supervisor
from beat_ros.base import BaseNode

OWN_TOPICS = (
    *("joy", "odom", "collision", "cmd_vel", "joy/set_feedback"),
    *("~/sensitivity", "~/sensitivity_change", "~/belief"),
    *("/diagnostics", "/parameter_events", "/rosout", "/clock"),
)


def check_topic_names(node: BaseNode, settings: Settings) -> None:
    """Refuse an optional topic that ROS would not accept."""
    own = {node.resolve_topic_name(name) for name in OWN_TOPICS}
    for name in ("mux_topic", "stop_topic"):
        if topic := settings[name]:
            try:
                validate_full_topic_name(
                    expand_topic_name(topic, node.get_name(), node.get_namespace())
                )
            except (NameValidationException, ValueError):
                raise BeatError(f"{name} must be a ROS topic name, not {topic!r}") from None
            resolved = node.resolve_topic_name(topic)
            if resolved in own:
                raise BeatError(f"{name} cannot be {resolved}, which the node uses already")
            own.add(resolved)


class Wiring:
    """Looks at the graph around a node."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._joy, self._odom, self._cmd_vel = map(
            node.resolve_topic_name, ("joy", "odom", "cmd_vel")
        )
        self._checked: tuple[Settings | None, list[str]] = (None, [])

    def problems(self, core: Supervisor, now: float) -> list[str]:
        """Return what is wrong now."""
        settings, adapts = core.settings, core.settings["mode"] != "fixed"
        if self._checked[0] is not settings:
            self._checked = (settings, settings.warnings())
        found = [*self._checked[1], *self._command_type(settings)]
        if core.fault:
            found.append(f"adaptation has failed ({core.fault}); call ~/reset")
        if core.teleop.interlock.heard_at == -math.inf:
            found += self._joy_reliability()
        if core.lacks_odometry:
            found.append(
                f"no odometry on {self._odom}, so driving at fixed_sensitivity with no adaptation: "
                "remap odom (launch argument odom_topic) to the robot's nav_msgs/Odometry"
            )
        elif adapts and ODOMETRY_WAIT < now - core.odom_at < math.inf:
            found.append(f"odometry on {self._odom} has stopped; holding the level")
        if core.adaptation.adapter.motion.uses_pose:
            found.append(f"the twist on {self._odom} does not match its pose; using the pose")
        return found

    def _command_type(self, settings: Settings) -> list[str]:
        stamped = settings["publish_stamped_twist"]
        other = "Twist" if stamped else "TwistStamped"
        kinds = {s.topic_type for s in self._node.get_subscriptions_info_by_topic(self._cmd_vel)}
        if f"geometry_msgs/msg/{other}" not in kinds or not settings["publish_cmd_vel"]:
            return []
        fix = f"set publish_stamped_twist to {str(not stamped).lower()}"
        return [f"a subscriber of {self._cmd_vel} expects {other} and gets nothing: {fix}"]

    def _joy_reliability(self) -> list[str]:
        publishers = self._node.get_publishers_info_by_topic(self._joy)
        if any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in publishers):
            return [f"{self._joy} is published best effort and cannot connect: publish it reliably"]
        return []
