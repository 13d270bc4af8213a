"""Reads a drive from a bag. Joy goes through the node's own command path, by time of recording."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from beat_core.errors import BeatError
from beat_core.robot.limits import TICK
from beat_core.robot.motion import yaw_of
from beat_core.robot.teleop import Teleop
from beat_tools.logs.source import Sink, Source, Span

Record = tuple[str, int, bytes]  # the topic, the time of recording in ns, and the message
TYPES = {
    "joy": "sensor_msgs/msg/Joy",
    "odom": "nav_msgs/msg/Odometry",
    "sensitivity": "std_msgs/msg/Float64",
    "collision": "std_msgs/msg/Bool",
}
NEEDED = {"joy": "joystick", "odom": "odometry"}


def read_bag(source: Source, sink: Sink) -> Span:
    """Feed the sink. Of a damaged bag, as much as can be read."""
    path, warnings = Path(source.path), list[str]()
    path.stat()
    if not source.settings.mapped:
        raise BeatError("to read a bag's Joy, the parameter file must name axis_linear.x")
    decode: Callable[[bytes, str], Any]
    with ExitStack() as stack:
        try:
            reader = AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))
            stack.enter_context(reader)
        except Exception as error:  # noqa: BLE001 - damage shows itself in any way at all
            from beat_tools.logs.salvage import Salvage

            salvage = Salvage(path, error)
            warnings.append(f"{path} is truncated or was never closed; reading what is there")
            roles = _choose(source, salvage.topics)
            records, decode, total = salvage.records(), salvage.decode, math.inf
        else:
            roles = _choose(source, {c.topic: c.msgtype for c in reader.connections if c.msgcount})
            wanted = [
                c for c in reader.connections if TYPES.get(roles.get(c.topic, "")) == c.msgtype
            ]
            records = ((c.topic, t, raw) for c, t, raw in reader.messages(wanted))
            decode, total = reader.deserialize, sum(c.msgcount for c in wanted)
        messages = _decoded(records, roles, decode, path, warnings)
        first, last = _feed(source, messages, total, sink, warnings)
    return Span(first, last, warnings)


def _choose(source: Source, topics: Mapping[str, str]) -> dict[str, str]:
    """Return the role of each topic to read. A plain Float64 or Bool must also have the name."""
    roles = {}
    for role, kind in TYPES.items():
        found = sorted(topic for topic, other in topics.items() if other == kind)
        if chosen := source.topics.get(role):
            matching = [topic for topic in found if topic.strip("/") == chosen.strip("/")]
            if not matching:
                others = ", ".join(found) or "none"
                raise BeatError(f"{source.path} has no {kind} on {chosen}; it has: {others}")
            found = matching
        elif role not in NEEDED:
            found = [topic for topic in found if topic.rpartition("/")[2] == role]
        if len(found) > 1:
            raise BeatError(
                f"{source.path} has several {kind} topics ({', '.join(found)}); "
                f"choose one with --{role}-topic"
            )
        if found:
            roles[found[0]] = role
        elif role in NEEDED:
            raise BeatError(f"{source.path} has no {NEEDED[role]}: no topic of type {kind}")
    return roles


def _decoded(
    records: Iterator[Record],
    roles: Mapping[str, str],
    decode: Callable[[bytes, str], Any],
    path: Path,
    warnings: list[str],
) -> Iterator[tuple[str, float, Any]]:
    """Yield each role, time and message; None for odometry that comes too soon to be sampled."""
    start, odom_due = None, -math.inf
    try:
        for topic, nanoseconds, raw in records:
            if role := roles.get(topic):
                start = nanoseconds if start is None else start
                t = (nanoseconds - start) / 1e9
                wanted = role != "odom" or t >= odom_due
                if wanted and role == "odom":
                    odom_due = t + TICK / 2
                yield role, t, decode(raw, TYPES[role]) if wanted else None
    except Exception as error:  # noqa: BLE001 - damage shows itself in any way at all
        if start is None:
            raise BeatError(f"{path} is damaged: {error}") from None
        if not warnings:
            warnings.append(f"{path} is truncated or damaged ({error}); read up to there")


def _feed(
    source: Source,
    messages: Iterator[tuple[str, float, Any]],
    total: float,
    sink: Sink,
    warnings: list[str],
) -> tuple[float, float]:
    said: dict[str, None] = {}
    teleop = Teleop(source.settings, 1.0, said.setdefault)
    scale, first, last = 1.0, math.inf, 0.0
    for count, (role, t, message) in enumerate(messages):
        if role == "joy":
            teleop.steer(t, message.axes.tolist(), message.buttons.tolist())
            forward, steer, strafe = teleop.mapping.in_plane(teleop.stick)
            sink.joy(t, forward, steer, strafe, scale, in_control=not teleop.turbo)
        elif message is None:
            pass
        elif role == "odom":
            pose, twist = message.pose.pose, message.twist.twist
            at, linear = pose.position, twist.linear
            sink.odom(t, at.x, at.y, yaw_of(pose.orientation), linear.x, twist.angular.z, linear.y)
        elif role == "collision":
            sink.collision(t, touching=message.data)
            continue
        else:
            scale = message.data if 0 < message.data <= 1 else scale
            continue
        first = min(first, t)
        last = t
        if count % 20_000 == 0:
            source.progress(count / total)
    warnings += said
    return min(first, last), last
