"""A bag's files as one stream of messages. The files themselves are never changed."""

from __future__ import annotations

import heapq
import itertools
import operator
import shutil
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import yaml

from beat_core.errors import BeatError
from beat_tools.logs.formats import Database, Mcap, Ros1
from beat_tools.logs.records import LOST, Record, Topic, lost, zstd
from beat_tools.logs.roles import TOPIC_ROLES
from beat_tools.logs.timeline import OUT_OF_ORDER

TYPES = frozenset(kind for kinds in TOPIC_ROLES.values() for kind in kinds)
KEPT = 100_000_000  # bytes of messages up to which a bag is read from its files only once
JITTER = 0.05  # seconds by which one topic may be written behind another, and still be read so


class Bag:
    """A ROS 1 file, a ROS 2 folder, or one file of such a folder.

    Attributes:
        counts: The number of messages on each topic whose type can have a role.
        first_loss: What is said of the first damage, if there is any.
        is_ros1: Whether messages are encoded as in ROS 1.
    """

    def __init__(self, path: Path, scratch: Path) -> None:
        """Look through the bag. `scratch` takes any file that must be unpacked or repaired."""
        self._path, self._scratch = path, scratch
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
        t = 0
        for part in self._parts:
            for record in part:
                if record[0] is not LOST:
                    t = record[1]
                if record[0] in topics:
                    yield record if record[0] is not LOST else (LOST, t, record[2])

    def _survey(self) -> list[Record] | None:
        """Count the messages and see how they are ordered. Return them, if they are few enough."""
        counts: dict[Topic, int] = {}
        latest: dict[Topic, int] = {}
        kept: list[Record] = []
        newest, room, loss, set_back, behind = 0, KEPT, b"", False, False
        for record in itertools.chain.from_iterable(self._parts):
            topic, t, raw = record
            if topic[1] in TYPES:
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
                if entry["topic_metadata"]["type"] in TYPES
            )
        except (OSError, ValueError, yaml.YAMLError, LookupError, TypeError):
            names = []
        if found.keys().isdisjoint(names):
            names = []
        # A recorder that is killed leaves its last files out of the list.
        names += sorted(found.keys() - set(names), key=lambda name: (len(name), name))
        return [found.get(name, self._path / name) for name in names]

    def _open(self, file: Path) -> list[Iterable[Record]]:
        if not file.exists():
            return [[lost(f"{file.name} is missing")]]
        if not file.stat().st_size and not Path(f"{file}-wal").exists():
            return [[lost(f"{file.name} is empty")]]
        suffix = file.suffix.lower()
        if suffix == ".zstd":
            plain = self._scratch / file.stem
            whole = _decompress(file, plain)
            return self._open(plain) + [[lost(f"{file.name} is truncated or damaged")]] * (
                not whole
            )
        if suffix == ".db3":
            # After a kill, messages wait in a log that SQLite can take in only by writing.
            logs = [log for end in ("-wal", "-journal") if (log := Path(f"{file}{end}")).exists()]
            if logs:
                file, *_ = [shutil.copyfile(f, self._scratch / f.name) for f in (file, *logs)]
            return [Database(file, TYPES, is_copy=bool(logs))]
        return [Ros1(file) if self.is_ros1 else Mcap(file)]


def _decompress(packed: Path, plain: Path) -> bool:
    """Write as much of a zstd file as can be read, and say whether that is all of it."""
    with zstd.open(packed) as source, plain.open("wb") as target:
        try:
            while piece := source.read1(1 << 16):
                target.write(piece)
        except (EOFError, zstd.ZstdError):
            return False
    return True
