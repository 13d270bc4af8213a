"""Where the records lie in each kind of file that a bag may have: MCAP, ROS 1 and SQLite."""

from __future__ import annotations

import io
import re
import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path

from rosbags.rosbag1.reader import Header, RecordType, normalize
from rosbags.rosbag2.storage_mcap import read_string
from rosbags.typesys.msg import normalize_msgtype

from beat_tools.logs.pages import rows_in_pages
from beat_tools.logs.records import Data, Framed, Record, Topic, lost

MOST_ROWS = 2**32  # how far past damage in a database a readable row is sought


class Mcap(Framed):
    """An MCAP file. A record is an opcode, a length and that many bytes."""

    MAGIC = b"\x89MCAP0\r\n"
    RECORD_START = re.compile(rb"[\x03-\x06].{4}\0{4}", re.DOTALL)
    FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK = range(2, 7)
    _START = struct.Struct("<BQ").unpack_from
    _MESSAGE = struct.Struct("<9xH4xQ8x").unpack_from  # its channel and its time
    _CHUNK = struct.Struct("<25xQII").unpack_from  # its size, checksum, and method name's length

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._schemas: dict[int, str] = {}

    def _frame(self, data: Data, at: int) -> tuple[int, int]:
        size = len(data)
        if at + 9 > size:
            return 0, 0
        kind, length = self._START(data, at)
        end = at + 9 + length
        if kind == self.MESSAGE:
            fits = length >= 22 and end <= size
        elif kind == self.CHUNK:
            fits = length >= 40 and at + 49 <= size
            end = min(end, size) if fits and self._CHUNK(data, at)[2] else at + 49
        else:
            end += len(self.MAGIC) * (kind == self.FOOTER)
            fits = (0 < kind < 0x10 or kind >= 0x80) and length > 0 and end <= size
        return (kind, end) if fits else (0, 0)

    def _message(self, data: Data, at: int, end: int) -> tuple[int, int, bytes]:
        key, t = self._MESSAGE(data, at)
        return key, t, data[at + 31 : end]

    def _other(self, kind: int, data: Data, at: int, end: int) -> Iterator[Record]:
        if kind == self.SCHEMA:
            (key,) = struct.unpack_from("<H", data, at + 9)
            self._schemas[key] = read_string(io.BytesIO(data[at + 11 : end]))
        elif kind == self.CHANNEL:
            key, schema = struct.unpack_from("<HH", data, at + 9)
            name = read_string(io.BytesIO(data[at + 13 : end]))
            self._topics[key] = name, self._schemas[schema] if schema else ""
        elif kind == self.CHUNK:
            size, crc, letters = self._CHUNK(data, at)
            if letters:
                method = data[at + 41 : at + 41 + letters].decode()
                yield from self._unpack(method, data[at + 49 + letters : end], size, crc)
            elif crc and end + size <= len(data):
                yield from self._check(data[end : end + size], crc)

    def _is_closed(self, data: Data) -> bool:
        return len(data) > len(self.MAGIC) and data[-len(self.MAGIC) :] == self.MAGIC


class Ros1(Framed):
    """A ROS 1 bag. A record is a header of named fields and a body, each after its length."""

    MAGIC = b"#ROSBAG V2.0\n"
    RECORD_START = re.compile(rb"..\0\0.\0\0\0(op|conn|time|topic|compression|size)=", re.DOTALL)
    MESSAGE, CHUNK = int(RecordType.MSGDATA), int(RecordType.CHUNK)
    _NUMBER = struct.Struct("<I").unpack_from
    _TIME = struct.Struct("<II").unpack_from
    # A message's header is these three fields, in any order.
    _OP, _CONN, _STAMP = b"\x04\0\0\0op=", b"\x09\0\0\0conn=", b"\x0d\0\0\0time="
    _MESSAGE_HEADER = 46  # bytes, with both lengths

    def _frame(self, data: Data, at: int) -> tuple[int, int]:
        size = len(data)
        if at + 8 > size or (body := at + 8 + self._NUMBER(data, at)[0]) > min(size, at + 4096):
            return 0, 0
        op = data.find(self._OP, at, body - 5)
        kind, length = data[op + 7] if op > 0 else 0, self._NUMBER(data, body - 4)[0]
        if kind == self.CHUNK:
            if data.find(b"compression=none", at, body) > 0:
                return kind, body
            return kind, min(body + length, size) if length else size  # 0 until it is finished
        fits = body - at == self._MESSAGE_HEADER if kind == self.MESSAGE else kind
        return (kind, body + length) if fits and body + length <= size else (0, 0)

    def _message(self, data: Data, at: int, end: int) -> tuple[int, int, bytes]:
        body = at + self._MESSAGE_HEADER
        conn, stamp = data.find(self._CONN, at, body - 8), data.find(self._STAMP, at, body - 12)
        if conn < 0 or stamp < 0:
            return -1, 0, b""
        seconds, nanoseconds = self._TIME(data, stamp + 9)
        return self._NUMBER(data, conn + 9)[0], seconds * 10**9 + nanoseconds, data[body:end]

    def _other(self, kind: int, data: Data, at: int, end: int) -> Iterator[Record]:
        if kind in (RecordType.CONNECTION, RecordType.CHUNK):
            record = io.BytesIO(data[at:end])
            header = Header.read(record)
            if kind == RecordType.CONNECTION:
                name, details = normalize(header.get_string("topic")), Header.read(record)
                message_type = normalize_msgtype(details.get_string("type"))
                self._topics[header.get_uint32("conn")] = name, message_type
            elif (method := header.get_string("compression")) != "none":
                yield from self._unpack(method, record.read()[4:], header.get_uint32("size"))

    def _is_closed(self, data: Data) -> bool:
        index = re.search(rb"index_pos=(.{8})", data[:4096], re.DOTALL)
        return bool(index and 0 < int.from_bytes(index[1], "little") <= len(data))


class Database:
    """A db3 file. Only messages of the given types are fetched, since others may be large."""

    def __init__(self, path: Path, types: Collection[str], *, is_copy: bool) -> None:
        self._path, self._name, self._types = path, path.name, types
        # Unless it is told that the file is immutable, SQLite writes to it and beside it.
        self._address = path.absolute().as_uri() + ("" if is_copy else "?immutable=1")

    def __iter__(self) -> Iterator[Record]:
        with closing(sqlite3.connect(self._address, uri=True)) as bag:
            try:
                bag.execute("PRAGMA writable_schema = ON")  # this opens a file that is too short
                rows = bag.execute("SELECT id, name, type FROM topics").fetchall()
            except (sqlite3.DatabaseError, UnicodeError) as error:
                yield lost(f"all of {self._name} cannot be read ({error})")
                return
            topics = {key: (str(name), kind) for key, name, kind in rows if kind in self._types}
            others = [key for key, _, kind in rows if kind and key not in topics]
            yield from self._messages(bag, topics, others)

    def _messages(
        self, bag: sqlite3.Connection, topics: dict[int, Topic], others: list[int]
    ) -> Iterator[Record]:
        query = (
            "SELECT id, topic_id, CAST(timestamp AS INTEGER), CAST(data AS BLOB) FROM messages "  # noqa: S608
            f"WHERE id > ? AND ifnull(topic_id, -1) NOT IN ({','.join('?' * len(others))}) "
            "ORDER BY id"
        )
        last = skip = 0  # the last row that was read, and how many after it are given up
        while skip < MOST_ROWS:
            try:
                for row, key, t, raw in bag.execute(query, (last + skip, *others)):
                    if row <= last or key not in topics or t is None:
                        skip = skip or 1
                        continue
                    if skip:
                        yield lost(f"{row - last - 1} messages of {self._name} cannot be read")
                    last, skip = row, 0
                    yield topics[key], t, raw or b""
                break
            except (sqlite3.DatabaseError, UnicodeError):
                skip += 1 + skip // 32
        if skip:
            yield from self._rest(topics, last)

    def _rest(self, topics: dict[int, Topic], last: int) -> Iterator[Record]:
        """Yield the messages that the file holds after the last that SQLite could give."""
        for row, key, t, raw in rows_in_pages(self._path):
            if row > last:
                if row > last + 1:
                    yield lost(f"{row - last - 1} messages of {self._name} cannot be read")
                last = row
                if key in topics:
                    yield topics[key], t, raw
        yield lost(f"{self._name} is truncated or damaged from message {last + 1} on")
