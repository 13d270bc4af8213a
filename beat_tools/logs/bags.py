"""Reads a drive from a bag: picks the topics, and decodes their messages."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from beat_core.errors import BeatError
from beat_core.settings.limits import TICK
from beat_tools.logs.decoding import UNDECODABLE, decoder
from beat_tools.logs.playback import Playback
from beat_tools.logs.records import LOST, Topic
from beat_tools.logs.roles import TOPIC_ROLES, topic_option
from beat_tools.logs.source import Sink, Source, Span
from beat_tools.logs.storage import Bag
from beat_tools.logs.timeline import Timeline

NEEDED = {"joy": "joystick", "odom": "odometry"}
PARAMETERS = {"mux": "mux_topic", "stop": "stop_topic"}  # roles that have no usual topic name


def read_bag(source: Source, sink: Sink) -> Span:
    """Feed the sink. Of a damaged bag, as much as can be read."""
    path, warnings = Path(source.path), list[str]()
    path.stat()
    if not source.settings.mapped:
        raise BeatError("to read a bag's Joy, the parameter file must name axis_linear.x")
    with TemporaryDirectory() as scratch:
        bag = Bag(path, Path(scratch))
        types = {kind for _, kind in bag.counts}
        if bag.first_loss and any(types.isdisjoint(TOPIC_ROLES[role]) for role in NEEDED):
            raise BeatError(
                f"{path} is not a bag, or is too damaged to give both Joy and Odometry: "
                f"{bag.first_loss}"
            )
        chosen = _choose(source, bag.counts, warnings)
        duration, said = _play(source, bag, chosen, Playback(source, sink, chosen))
    return Span(duration, said + bag.warnings() + warnings)


def _choose(source: Source, topics: Collection[Topic], warnings: list[str]) -> dict[str, Topic]:
    """Return the topic to read for each role that has one."""
    chosen: dict[str, Topic] = {}
    for role, kinds in TOPIC_ROLES.items():
        named = source.topics.get(role) or (
            role in PARAMETERS and source.settings[PARAMETERS[role]]
        )
        needless = role == "cmd_vel" and (source.guessed or "sensitivity" in chosen)
        if needless or (role in PARAMETERS and not named):
            continue
        found = typed = sorted(topic for topic in topics if topic[1] in kinds)
        if named or role not in NEEDED:
            found = _called(named or role, typed, chosen.get("joy", LOST)[0])
        if len(found) > 1:
            raise BeatError(
                f"{source.path} has several {found[0][1]} topics ({_names(found)}); "
                f"choose one with {topic_option(role)}"
            )
        if found:
            chosen[role] = found[0]
        elif named:
            lack = f"{source.path} has no {kinds[0]} on {named}; it has: {_names(typed) or 'none'}"
            if role not in PARAMETERS:
                raise BeatError(lack)
            warnings.append(f"{lack}. A stop by another controller may count as a collision")
        elif role in NEEDED:
            raise BeatError(f"{source.path} has no {NEEDED[role]}: no topic of type {kinds[0]}")
    return chosen


def _called(name: str, topics: list[Topic], joy: str) -> list[Topic]:
    """Return the topics that a name may mean. A relative one is sought first beside Joy."""
    ending, namespace = "/" + name.strip("/"), joy.rpartition("/")[0]
    found = [topic for topic in topics if ("/" + topic[0]).endswith(ending)]
    in_root = [topic for topic in found if topic[0].strip("/") == ending[1:]]
    if name.startswith("/"):
        return in_root
    return [topic for topic in found if topic[0] == namespace + ending] or in_root or found


def _names(topics: list[Topic]) -> str:
    return ", ".join(name for name, _ in topics)


def _play(
    source: Source, bag: Bag, chosen: Mapping[str, Topic], playback: Playback
) -> tuple[float, list[str]]:
    """Give each message to the playback's method for its role. Return the duration and warnings."""
    decode = decoder(is_ros1=bag.is_ros1)
    takers = {
        topic: [getattr(playback, role) for role in chosen if chosen[role] == topic]
        for topic in chosen.values()
    }
    timeline = Timeline(Path(source.path), playback.interrupt)
    total, odom = sum(bag.counts[topic] for topic in takers), chosen["odom"]
    start, odom_due = None, -math.inf
    undecodable: dict[str, list[float]] = {}  # how many on each topic, and the first one's time
    for count, (topic, nanoseconds, raw) in enumerate(bag.records(takers)):
        if count % 20_000 == 0:
            source.progress(count / total)
        if topic is LOST:
            timeline.lose(raw.decode())
            continue
        start = nanoseconds if start is None else start
        t = timeline.place((nanoseconds - start) / 1e9)
        if topic == odom:
            if t < odom_due:  # too soon to be sampled, and costly to decode
                continue
            odom_due = t + TICK / 2
        try:
            message = decode(raw, topic[1])
        except UNDECODABLE:
            undecodable.setdefault(topic[0], [0, t])[0] += 1
            continue
        playback.advance(t)
        for take in takers[topic]:
            take(t, message)
    failures = [
        f"{source.path}: {n} of the messages on {name} cannot be decoded, the first at {t:.1f} s"
        for name, (n, t) in undecodable.items()
    ]
    return timeline.now, timeline.warnings() + failures + playback.warnings()
