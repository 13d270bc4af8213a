"""Finds the messages in an MCAP or ROS 1 file, in the order of recording, and goes on past damage.

The readers of `rosbags` and `mcap` cannot do this. They stop at damage, or skip the rest of a chunk
without a word, and `rosbags` sorts by time, which shuffles a drive whose clock was set back.
"""

import bz2
import io
import mmap
import re
import struct
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import lz4.frame  # type: ignore[import-untyped]
from rosbags import rosbag1, rosbag2
from rosbags.rosbag1.reader import Header, RecordType, normalize
from rosbags.rosbag2.storage_mcap import read_string
from rosbags.typesys.msg import normalize_msgtype

from beat_tools.logs.decoding import Record, Topic, lost, zstd

Data = bytes | mmap.mmap

DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "bz2": bz2.BZ2Decompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "zstd": zstd.ZstdDecompressor,
}
UNREADABLE = (rosbag1.ReaderError, rosbag2.ReaderError, ValueError, LookupError, struct.error)
PIECE = 1024  # bytes that are decompressed at a time, so that damage loses little before it
IN_A_ROW = 3  # records that must follow each other to show that the damage has ended


class Framed(ABC):
    """A file of records that each begin with their length, some of which hold chunks of others."""

    MAGIC: bytes
    RECORD_START: re.Pattern[bytes]
    MESSAGE: int

    def __init__(self, path: Path) -> None:
        self._path, self._name = path, path.name
        # These outlast a reading, since the file's end repeats any that damage has taken.
        self._topics: dict[int, Topic] = {}

    def __iter__(self) -> Iterator[Record]:
        with self._path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        with data:
            yield from self._walk(data, len(self.MAGIC))
            if not self._is_closed(data):
                yield lost(f"{self._name} is truncated or was never closed")

    @abstractmethod
    def _frame(self, data: Data, at: int) -> tuple[int, int]:
        """Return the kind of the record here and where the next begins; zeros if there is none.

        The next after an uncompressed chunk is the first inside it.
        """

    @abstractmethod
    def _message(self, data: Data, at: int, end: int) -> tuple[int, int, bytes]:
        """Return the number of a message's topic, its time and its bytes."""

    @abstractmethod
    def _other(self, kind: int, data: Data, at: int, end: int) -> Iterator[Record]:
        """Note the topic that a record declares, or yield the messages that it holds."""

    @abstractmethod
    def _is_closed(self, data: Data) -> bool:
        """Say whether the file has the end that a recorder gives it."""

    def _walk(self, data: Data, at: int) -> Iterator[Record]:
        size, frame, topics, message = len(data), self._frame, self._topics, self.MESSAGE
        kind, end = frame(data, at)
        while at < size:
            following = frame(data, end) if end else (0, 0)
            # Damage that has taken the next record's start may have begun in this one.
            sound = following[0] or end == size
            if kind != message:
                try:
                    yield from self._other(kind, data, at, end)
                except UNREADABLE:
                    yield lost(f"a record of {self._name} cannot be read")
            elif sound:
                key, t, raw = self._message(data, at, end)
                if key in topics:
                    yield topics[key], t, raw
                else:
                    yield lost(f"{self._name} has messages whose topic's name is lost")
            if sound:
                at, (kind, end) = end, following
            else:
                resumed = self._resume(data, at + 1)
                skipped = abs(resumed - (at if kind in (0, message) else end))
                yield lost(f"{skipped:,} bytes of {self._name} cannot be read")
                at, (kind, end) = resumed, frame(data, resumed)

    def _resume(self, data: Data, at: int) -> int:
        """Return where sound records begin again, or else the end."""
        while found := self.RECORD_START.search(data, at):
            end, at = found.start(), found.start() + 1
            for _ in range(IN_A_ROW):
                end = end if end in (0, len(data)) else self._frame(data, end)[1]
            if end:
                return found.start()
        return len(data)

    def _unpack(self, method: str, packed: bytes, size: int, crc: int = 0) -> Iterator[Record]:
        """Yield the messages of a compressed chunk, up to any damage."""
        decompressor, pieces = DECOMPRESSORS[method](), []
        with suppress(OSError, EOFError, RuntimeError, zstd.ZstdError):
            for at in range(0, len(packed), PIECE):
                pieces.append(decompressor.decompress(packed[at : at + PIECE]))  # noqa: PERF401
        data = b"".join(pieces)
        if len(data) == size:
            yield from self._check(data, crc)
        yield from self._walk(data, 0)
        if len(data) < size:
            yield lost(f"{size - len(data):,} bytes of {self._name} cannot be decompressed")

    def _check(self, chunk: bytes, crc: int) -> Iterator[Record]:
        if crc and zlib.crc32(chunk) != crc:
            which = f"the next {len(chunk):,} bytes of {self._name}"
            yield lost(f"{which} fail their checksum, and may hold wrong values")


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
