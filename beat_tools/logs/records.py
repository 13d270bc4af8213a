"""Finds the messages in one file of a bag, in the order of recording, and goes on past damage.

The readers of `rosbags` and `mcap` cannot do this. They stop at damage, or skip the rest of a chunk
without a word, and `rosbags` sorts by time, which shuffles a drive whose clock was set back.
"""

from __future__ import annotations

import bz2
import mmap
import re
import struct
import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import lz4.frame  # type: ignore[import-untyped]
from rosbags import rosbag1, rosbag2

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["LOST", "Data", "Framed", "Record", "Topic", "lost", "zstd"]

Topic = tuple[str, str]  # its name and its message type
Record = tuple[Topic, int, bytes]  # the topic, the time of recording in ns, and the message
Data = bytes | mmap.mmap

LOST: Topic = ("", "")  # in place of a message, this topic's records say what is missing
DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "bz2": bz2.BZ2Decompressor,
    "lz4": lz4.frame.LZ4FrameDecompressor,
    "zstd": zstd.ZstdDecompressor,
}
UNREADABLE = (rosbag1.ReaderError, rosbag2.ReaderError, ValueError, LookupError, struct.error)
PIECE = 1024  # bytes that are decompressed at a time, so that damage loses little before it
IN_A_ROW = 3  # records that must follow each other to show that the damage has ended


def lost(what: str) -> Record:
    """Return the record of a loss."""
    return LOST, 0, what.encode(errors="replace")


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
        with (
            self._path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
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
            yield lost(
                f"the next {len(chunk):,} bytes of {self._name} fail their checksum, and may "
                "hold wrong values"
            )
