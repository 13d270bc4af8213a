"""Reads a bag whose index is missing, front to back, until the data ends.

The libraries drop a whole chunk that is cut short, and a short drive is a single chunk.
"""

from __future__ import annotations

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1 import reader as ros1
from rosbags.rosbag2 import storage_mcap
from rosbags.typesys import Stores, get_typestore

from beat_core.errors import BeatError

Record = tuple[str, int, bytes]
SCHEMA, CHANNEL, MESSAGE, CHUNK = 3, 4, 5, 6  # MCAP's opcodes


def _text(file: BinaryIO) -> str:
    return ros1.read_bytes(file, ros1.read_uint32(file)).decode()


class Salvage:
    """What is left of a bag.

    Attributes:
        topics: The type of each topic that has a readable message.
    """

    def __init__(self, path: Path, cause: Exception) -> None:
        parts = (
            [p for kind in ("*.db3", "*.mcap") for p in path.glob(kind)]
            if path.is_dir()
            else [path]
        )
        self._parts = sorted(parts, key=lambda part: (len(part.name), part.name))
        self._types: dict[str, str] = {}
        is_ros1 = path.suffix.lower() in (".bag", ".active")
        store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
        self.decode = store.deserialize_ros1 if is_ros1 else store.deserialize_cdr
        self.topics = {topic: self._types[topic] for topic, _, _ in self.records()}
        if not self.topics:
            raise BeatError(f"{path} is not a bag, or is too damaged to read: {cause}")

    def records(self) -> Iterator[Record]:
        """Yield every message that can be read."""
        for part in self._parts:
            with suppress(Exception), part.open("rb") as file:  # the damage ends this part
                if part.suffix.lower() == ".db3":
                    yield from self._sqlite(part)
                elif part.suffix.lower() == ".mcap" and file.read(8) == b"\x89MCAP0\r\n":
                    yield from self._mcap(file, {})
                elif file.readline(16) == b"#ROSBAG V2.0\n":
                    yield from self._ros1(file, {})

    def _sqlite(self, path: Path) -> Iterator[Record]:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as bag:
            bag.execute("PRAGMA writable_schema = ON")  # lets SQLite open a file that is too short
            topics = {key: rest for key, *rest in bag.execute("SELECT id, name, type FROM topics")}
            self._types.update(topics.values())
            for key, t, raw in bag.execute("SELECT topic_id, timestamp, data FROM messages"):
                yield topics[key][0], t, raw

    def _mcap(self, file: BinaryIO, names: dict[tuple[int, int], str]) -> Iterator[Record]:
        while head := file.read(9):
            kind, size = struct.unpack("<BQ", head)
            if kind == CHUNK:
                (unpacked,), method = struct.unpack("<16xQ4x", file.read(28)), _text(file)
                (size,) = struct.unpack("<Q", file.read(8))
                if method:  # otherwise its records follow, and may be cut off anywhere
                    data = storage_mcap.decompress(ros1.read_bytes(file, size), method, unpacked, 0)
                    yield from self._mcap(io.BytesIO(data), names)
                continue
            record = io.BytesIO(ros1.read_bytes(file, size))
            if kind == SCHEMA:
                (key,) = struct.unpack("<H", record.read(2))
                names[SCHEMA, key] = _text(record)
            elif kind == CHANNEL:
                key, schema = struct.unpack("<HH", record.read(4))
                topic = names[CHANNEL, key] = _text(record)
                self._types[topic] = names.get((SCHEMA, schema), "")
            elif kind == MESSAGE:
                key, t = struct.unpack("<H4xQ8x", record.read(22))
                yield names[CHANNEL, key], t, record.read()

    def _ros1(self, file: BinaryIO, topics: dict[int, str]) -> Iterator[Record]:
        while file.read(1):
            file.seek(-1, io.SEEK_CUR)
            header = ros1.Header.read(file)
            kind = header.get_uint8("op")
            if kind == ros1.RecordType.CONNECTION:
                topic = topics[header.get_uint32("conn")] = header.get_string("topic")
                self._types[topic] = ros1.Header.read(file).get_string("type").replace("/", "/msg/")
                continue
            size = ros1.read_uint32(file)
            if kind == ros1.RecordType.CHUNK and header.get_string("compression") == "none":
                continue  # its records follow, and may be cut off anywhere
            data = ros1.read_bytes(file, size)
            if kind == ros1.RecordType.CHUNK:
                unpacked = ros1.decompressors[header.get_string("compression")](data)
                yield from self._ros1(io.BytesIO(unpacked), topics)
            elif kind == ros1.RecordType.MSGDATA:
                yield topics[header.get_uint32("conn")], header.get_time("time"), data
