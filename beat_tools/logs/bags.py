"""Reads a drive from a bag's files, as one stream of messages. The files are never changed."""

from __future__ import annotations

import heapq
import itertools
import math
import operator
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from beat_core.errors import BeatError
from beat_core.robot.tuning import TICK
from beat_tools.logs.database import Database
from beat_tools.logs.decoding import LOST, UNDECODABLE, Record, Topic, decoder, lost, zstd
from beat_tools.logs.framed import Mcap, Ros1
from beat_tools.logs.playback import Playback
from beat_tools.logs.roles import NEEDED, TF_TYPES, TOPIC_ROLES, choose_scans, choose_topics
from beat_tools.logs.source import Sink, Source, Span
from beat_tools.logs.timeline import OUT_OF_ORDER, Timeline

TYPES = frozenset(kind for kinds in TOPIC_ROLES.values() for kind in kinds)
KEPT = 100_000_000  # bytes of messages up to which a bag is read from its files only once
JITTER = 0.05  # seconds by which one topic may be written behind another, and still be read so


def read_bag(source: Source, sink: Sink) -> Span:
    """Feed the sink. Of a damaged bag, as much as can be read."""
    path = Path(source.path)
    path.stat()  # a missing bag is the first thing to report
    if not source.settings.mapped:
        raise BeatError("to read a bag's Joy, the parameter file must name axis_linear.x")
    with TemporaryDirectory() as scratch:
        needs_tf = source.settings.footprint and len(source.settings["scan_pose"]) < 3 * len(
            source.settings["scan_topics"]
        )
        bag = Bag(path, Path(scratch), TYPES.union(TF_TYPES) if needs_tf else TYPES)
        types = {kind for _, kind in bag.counts}
        if bag.first_loss and any(types.isdisjoint(TOPIC_ROLES[role]) for role in NEEDED):
            raise BeatError(
                f"{path} is not a bag, or is too damaged to give both Joy and Odometry: "
                f"{bag.first_loss}"
            )
        chosen, absent = choose_topics(source, bag.counts)
        scans, unused = choose_scans(source, bag.counts, chosen["joy"][0])
        duration, said = _play(source, bag, chosen, scans, sink)
    return Span(duration, said + bag.warnings() + absent + unused)


def _play(
    source: Source, bag: Bag, chosen: Mapping[str, Topic], scans: list[Topic], sink: Sink
) -> Span:
    """Decode each message, and give it to the playback's method for its role."""
    decode, playback = (
        decoder(is_ros1=bag.is_ros1),
        Playback(source, sink, chosen, has_scans=bool(scans)),
    )
    takers = {
        topic: [getattr(playback, role) for role in chosen if chosen[role] == topic]
        for topic in chosen.values()
    }
    takers |= {topic: [partial(playback.scan, n)] for n, topic in enumerate(scans)}
    frames = [topic for topic in bag.counts if scans and topic[1] in TF_TYPES]
    moving = {topic for topic in frames if not topic[0].endswith("tf_static")}
    takers |= {topic: [partial(playback.tf, static=topic not in moving)] for topic in frames}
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
        elif topic in moving and not playback.needs_moving_frames:
            continue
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
    return Span(timeline.now, timeline.warnings() + failures + playback.warnings())


class Bag:
    """A ROS 1 file, a ROS 2 folder, or one file of such a folder.

    Attributes:
        counts: The number of messages on each topic whose type can have a role.
        first_loss: What is said of the first damage, if there is any.
        is_ros1: Whether messages are encoded as in ROS 1.
    """

    def __init__(self, path: Path, scratch: Path, types: frozenset[str] = TYPES) -> None:
        """Look through the bag. `scratch` takes any file that must be unpacked or repaired."""
        self._path, self._scratch, self._types = path, scratch, types
        self._listed: int | None = None
        self.is_ros1 = path.is_file() and path.suffix.lower() in (".bag", ".active")
        files = self._files() if path.is_dir() else [path]
        self._parts = [part for file in files for part in self._open(file)]
        kept = self._survey()
        if self.first_loss:
            kept = self._survey()  # the first has learned the names of topics that the damage hid
        if kept is not None:
            self._parts = [kept]

    def records(self, topics: Collection[Topic]) -> Iterator[Record]:
        """Yield the messages of these topics in the order in which they came, and each loss."""
        if self._by_topic:
            streams = (self._only({topic}) for topic in (*topics, LOST))
            return heapq.merge(*streams, key=operator.itemgetter(1))
        return self._only({*topics, LOST})

    def warnings(self) -> list[str]:
        """Compare what was found with what the bag says of itself."""
        found = sum(self.counts.values())
        if self._listed is None and self._path.is_dir():
            return [f"{self._path} has no readable metadata.yaml, so it may lack its end"]
        if self._listed and found < self._listed:
            return [f"{self._path}: {self._listed - found} of {self._listed} messages are lost"]
        return []

    def _only(self, topics: Collection[Topic]) -> Iterator[Record]:
        """Yield these topics' records. A loss takes the time of the message before it."""
        latest = 0
        for topic, t, raw in itertools.chain(*self._parts):
            latest = latest if topic is LOST else t
            if topic in topics:
                yield topic, latest, raw

    def _survey(self) -> list[Record] | None:
        """Count the messages and see how they are ordered. Return them, if they are few enough."""
        counts: dict[Topic, int] = {}
        latest: dict[Topic, int] = {}
        kept: list[Record] = []
        newest, room, loss, set_back, behind = 0, KEPT, b"", False, False
        for record in itertools.chain(*self._parts):
            topic, t, raw = record
            if topic[1] in self._types:
                counts[topic] = counts.get(topic, 0) + 1
                if t >= newest:
                    newest = t
                else:
                    behind |= newest - t > JITTER * 1e9
                    set_back |= latest.get(topic, t) - t > OUT_OF_ORDER * 1e9
                latest[topic] = t
            elif topic is LOST:
                loss = loss or raw
            else:
                continue
            room -= len(raw) + 140  # with what Python adds to each
            if room > 0:
                kept.append(record)
        self.counts, self.first_loss = counts, loss.decode()
        # A tool may write one topic after another. The times then give the true order.
        self._by_topic = behind and not set_back
        return kept if room > 0 else None

    def _files(self) -> list[Path]:
        """Return the files that the folder's metadata lists, and then any others that it holds."""
        found = {
            file.name.removesuffix(".zstd"): file
            for pattern in ("*.db3.zstd", "*.mcap.zstd", "*.db3", "*.mcap")
            for file in self._path.glob(pattern)
        }
        if not found:
            raise BeatError(f"{self._path} is not a bag: it holds no db3 or mcap file")
        try:
            text = (self._path / "metadata.yaml").read_bytes()
            about = yaml.safe_load(text)["rosbag2_bagfile_information"]
            names = [Path(name).name.removesuffix(".zstd") for name in about["relative_file_paths"]]
            self._listed = sum(
                entry["message_count"]
                for entry in about["topics_with_message_count"]
                if entry["topic_metadata"]["type"] in self._types
            )
        except (OSError, ValueError, yaml.YAMLError, LookupError, TypeError):
            names = []
        if found.keys().isdisjoint(names):
            names = []
        # A recorder that is killed leaves its last files out of the list.
        names += sorted(found.keys() - set(names), key=lambda name: (len(name), name))
        return [found.get(name, self._path / name) for name in names]

    def _open(self, file: Path) -> list[Iterable[Record]]:
        """Return the file's parts. Each is a reader or a list, and so can be read again."""
        if not file.exists():
            return [[lost(f"{file.name} is missing")]]
        if not file.stat().st_size and not Path(f"{file}-wal").exists():
            return [[lost(f"{file.name} is empty")]]
        suffix = file.suffix.lower()
        if suffix == ".zstd":
            plain = self._scratch / file.stem
            losses = _decompress(file, plain)
            return [*self._open(plain), losses]
        if suffix == ".db3":
            # After a kill, messages wait in a log that SQLite can take in only by writing.
            logs = [log for end in ("-wal", "-journal") if (log := Path(f"{file}{end}")).exists()]
            if logs:
                file, *_ = [shutil.copyfile(f, self._scratch / f.name) for f in (file, *logs)]
            return [Database(file, self._types, is_copy=bool(logs))]
        return [Ros1(file) if self.is_ros1 else Mcap(file)]


def _decompress(packed: Path, plain: Path) -> list[Record]:
    """Write as much of a zstd file as can be read. Return the loss, if that is not all of it."""
    with zstd.open(packed) as source, plain.open("wb") as target:
        try:
            while piece := source.read1(1 << 16):
                target.write(piece)
        except (EOFError, zstd.ZstdError):
            return [lost(f"{packed.name} is truncated or damaged")]
    return []
