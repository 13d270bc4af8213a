"""Finds wiring mistakes, and names the fix for each."""

import math
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from rclpy.exceptions import NameValidationException
from rclpy.expand_topic_name import expand_topic_name
from rclpy.qos import ReliabilityPolicy
from rclpy.validate_full_topic_name import validate_full_topic_name

from beat_core.errors import BeatError
from beat_core.robot.learning_path import LearningPath
from beat_core.robot.observer.overrides import LONG_OVERRIDE
from beat_core.robot.tuning import ODOMETRY_WAIT
from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import CommandPath
from beat_core.teleop.pad import ADVICE, Pad
from beat_ros.base import BaseNode
from beat_ros.node.optional_topics import TWISTS
from beat_ros.node.outputs import STATUS_EVERY

JOY, BOOL = "sensor_msgs/msg/Joy", "std_msgs/msg/Bool"
DISCOVERY = 3.0  # seconds that other nodes get to appear before their absence is logged
SEARCH_EVERY = 2.5  # seconds between looks at every topic, which is slow in a large graph
CLOCK_WAIT = 2.5  # seconds of Joy for which the node's clock may stand still
NEAR_MISS = 0.75  # the share of letters in common at which a name is taken for a misspelling
OWN_TOPICS = (
    *("joy", "odom", "collision", "cmd_vel", "joy/set_feedback"),
    *("~/sensitivity", "~/sensitivity_change", "~/belief", "~/status", "~/guard"),
    *("/diagnostics", "/parameter_events", "/rosout", "/clock", "/tf", "/tf_static"),
)


def check_topic_names(node: BaseNode, settings: Settings) -> None:
    """Refuse an optional topic that ROS would not accept."""
    own = {node.resolve_topic_name(name) for name in OWN_TOPICS}
    named = [(name, settings[name]) for name in ("mux_topic", "stop_topic") if settings[name]]
    if settings.footprint:
        named += [("scan_topics", topic) for topic in settings["scan_topics"]]
    for name, topic in named:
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
    """Looks at the graph around a node, and at what has come through it."""

    def __init__(self, node: BaseNode, pad: Pad, path: CommandPath, learning: LearningPath) -> None:
        self._node, self._pad, self._path, self._learning = node, pad, path, learning
        self._joy, self._odom, self._collision, self._cmd_vel = map(
            node.resolve_topic_name, ("joy", "odom", "collision", "cmd_vel")
        )
        self._checked: tuple[Settings | None, list[str]] = (None, [])
        self._changed_at = self._searched_at = -math.inf
        self._near_misses: list[str] = []
        self._time, self._still_since = math.nan, math.inf

    def problems(self, now: float, t: float, blindness: str) -> tuple[list[str], list[str]]:
        """Return what is wrong now; and apart, what may only be waiting for discovery."""
        settings = self._learning.settings
        if self._checked[0] is not settings:
            self._checked, self._changed_at = (settings, settings.warnings()), now
        found = [*self._checked[1], *self._pad.problems]
        if self._path.frozen:
            found.append(ADVICE.frozen)
        if t != self._time or now - self._path.interlock.heard_at > STATUS_EVERY:
            self._time, self._still_since = t, now
        missing = [*self._command(settings), *self._joystick(settings)]
        if blindness:
            missing.append(f"{blindness}{'; until then the robot is slow' * settings.is_guarded}")
        if settings["mode"] != "fixed":
            found += [*self._odometry(now), *self._overrides(settings, t)]
            missing += [*self._optional(settings), *self._bumper(settings, now)]
        return (found, missing) if now - self._changed_at < DISCOVERY else (found + missing, [])

    def _command(self, settings: Settings) -> Iterator[str]:
        if not settings["publish_cmd_vel"]:
            return
        stamped = settings["publish_stamped_twist"]
        other = "Twist" if stamped else "TwistStamped"
        kinds = {s.topic_type for s in self._node.get_subscriptions_info_by_topic(self._cmd_vel)}
        if f"geometry_msgs/msg/{other}" in kinds:
            fix = f"set publish_stamped_twist to {str(not stamped).lower()}"
            yield f"a subscriber of {self._cmd_vel} expects {other} and gets nothing: {fix}"
        elif not kinds & set(TWISTS):
            yield (
                f"nothing subscribes to {self._cmd_vel}: start the base, or remap cmd_vel (launch "
                "argument joy_vel) to its topic"
            )

    def _joystick(self, settings: Settings) -> Iterator[str]:
        interlock = self._path.interlock
        publishers = self._node.get_publishers_info_by_topic(self._joy)
        pads = [p for p in publishers if p.topic_type == JOY]
        yield from _wrong_types(self._joy, publishers, [JOY], "remap joy to a joystick's topic")
        if len(pads) > 1:
            names = ", ".join(sorted(p.node_name for p in pads))
            yield (
                f"{self._joy} has {len(pads)} publishers ({names}), whose sticks mix: stop all but "
                "one (launch argument joy_node:=false), or give each a topic of its own"
            )
        if any(p.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for p in pads):
            yield f"{self._joy} is published best effort and cannot connect: publish it reliably"
        elif self._path.silences > 1 and settings["joy_timeout"] and pads:
            yield (
                f"Joy on {self._joy} comes only when it changes, so a steady stick stops the "
                "robot: make its source repeat (autorepeat_rate: 20.0), or set joy_timeout to 0"
            )
        elif interlock.silent or interlock.heard_at == -math.inf or not pads:
            yield (
                f"no Joy on {self._joy}: connect the pad, start joy_node with autorepeat_rate "
                "above 0, or remap joy"
            )
        elif not interlock.armed:
            yield "stopped until the stick is centred: let go of it"

    def _odometry(self, now: float) -> Iterator[str]:
        learning, observer = self._learning, self._learning.adapter.observer
        if learning.fault:
            yield f"adaptation has failed ({learning.fault}); call ~/reset"
        if now - self._still_since > CLOCK_WAIT:
            yield (
                "simulated time stands still, so nothing is learned: publish "
                f"{self._node.resolve_topic_name('/clock')}, or set use_sim_time to false"
            )
        if learning.lacks_odometry:
            yield (
                f"no odometry on {self._odom}, so driving with no adaptation: "
                "remap odom (launch argument odom_topic) to the robot's nav_msgs/Odometry"
            )
        elif ODOMETRY_WAIT < now - learning.odom_at < math.inf:
            yield f"odometry on {self._odom} has stopped, so the level holds: restart its source"
        elif learning.adapter.odometry_is_useless:
            yield (
                f"odometry on {self._odom} has never shown the robot moving, so driving with no "
                "adaptation, as with no odometry: check that the base is enabled, and that the "
                "odometry is live and finite"
            )
        elif observer.problem:
            yield observer.problem
        if observer.motion.uses_pose:
            yield (
                f"the twist on {self._odom} does not match its pose; using the pose: publish the "
                "twist in the robot's own frame"
            )

    def _overrides(self, settings: Settings, t: float) -> Iterator[str]:
        overrides = self._learning.adapter.observer.overrides
        if t - overrides.stopped_at > LONG_OVERRIDE:
            yield (
                f"stop_topic {settings['stop_topic']} is true, so nothing is learned: release the "
                "stop, or name a topic that is false while the robot may move"
            )
        elif overrides.is_long_muxed(t):
            yield (
                f"mux_topic {settings['mux_topic']} does not follow our command, so nothing is "
                "learned: give the joystick priority, or name the topic that the base reads"
            )

    def _optional(self, settings: Settings) -> Iterator[str]:
        for name, kinds in (("mux_topic", list(TWISTS)), ("stop_topic", [BOOL])):
            if settings[name]:
                topic = self._node.resolve_topic_name(settings[name])
                publishers = self._node.get_publishers_info_by_topic(topic)
                yield from _wrong_types(topic, publishers, kinds, f"correct {name}")
                if not publishers:
                    yield f"nothing publishes {topic}: correct {name}, or start its source"

    def _bumper(self, settings: Settings, now: float) -> Iterator[str]:
        """Most robots have no bumper, so only signs that one was meant draw a warning."""
        topic = self._collision
        if publishers := self._node.get_publishers_info_by_topic(topic):
            yield from _wrong_types(topic, publishers, [BOOL], "remap collision, or convert it")
        elif topic != self._node.resolve_topic_name("collision", only_expand=True):
            yield f"nothing publishes {topic}: correct the remapping of collision"
        else:
            if now - self._searched_at > SEARCH_EVERY:
                self._searched_at, self._near_misses = now, self._names_like(topic)
            stop = settings["stop_topic"] and self._node.resolve_topic_name(settings["stop_topic"])
            for near in self._near_misses:
                if near != stop and self._node.count_publishers(near):
                    yield f"nothing publishes {topic}, but {near} exists: remap collision to it"

    def _names_like(self, topic: str) -> list[str]:
        """Return the Bool topics that are spelt nearly the same, beside it or in the root."""
        folder, _, name = topic.rpartition("/")
        return [
            other
            for other, kinds in self._node.get_topic_names_and_types()
            if BOOL in kinds
            and other.rpartition("/")[0] in (folder, "")
            and SequenceMatcher(None, name, other.rpartition("/")[2].lower()).ratio() > NEAR_MISS
        ]


def _wrong_types(topic: str, publishers: list[Any], kinds: list[str], cure: str) -> Iterator[str]:
    for kind in sorted({publisher.topic_type for publisher in publishers} - set(kinds)):
        yield f"{topic} is published as {kind}, not {' or '.join(kinds)}: {cure}"
