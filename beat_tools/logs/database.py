"""Finds the messages in a db3 file, through SQLite where it can and otherwise in the file's pages.

SQLite reaches a table's rows through pages that it may have written long after them, so a cut can
hide every row before it. The layout is that of https://www.sqlite.org/fileformat2.html.
"""

import sqlite3
import struct
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from beat_tools.logs.decoding import Record, Topic, lost

Row = tuple[int, int, int, bytes]  # its id, its topic's id, the time and the message

MOST_ROWS = 2**32  # how far past damage in a database a readable row is sought
TABLE_LEAF = 13  # the first byte of a page that holds rows
INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # in bytes, for each serial type
NULL, ONE, EMPTY_BLOB = 0, 9, 12  # serial types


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
        """Yield the messages of the topics. At each fault, ask again from a little further on."""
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
        for row, key, t, raw in _rows_in_pages(self._path):
            if row > last:
                if row > last + 1:
                    yield lost(f"{row - last - 1} messages of {self._name} cannot be read")
                last = row
                if key in topics:
                    yield topics[key], t, raw
        yield lost(f"{self._name} is truncated or damaged from message {last + 1} on")


def _rows_in_pages(path: Path) -> Iterator[Row]:
    """Yield the rows in the order of the file. A message too long for one page is left empty."""
    with path.open("rb") as file:
        size = int.from_bytes(file.read(18)[16:], "big")
        size = 1 << 16 if size == 1 else size
        file.seek(size)
        while size and len(page := file.read(size)) == size:
            if page[0] == TABLE_LEAF:
                # The rest of a page is passed over if it is damaged, or is another table's.
                with suppress(LookupError, ValueError, struct.error):
                    for at in struct.unpack_from(f">{page[3] << 8 | page[4]}H", page, 8):
                        yield _row(page, at)


def _row(page: bytes, at: int) -> Row:
    (size, row, _, alias, *integers, blob), at = _varints(page, at, 7)
    if alias != NULL or blob < EMPTY_BLOB or blob % 2:
        raise ValueError("this is not a message")
    values = []
    for kind in integers:
        end = at + INTEGER_SIZES[kind]
        values.append(int.from_bytes(page[at:end], "big", signed=True) + (kind == ONE))
        at = end
    length = (blob - EMPTY_BLOB) // 2 if size <= len(page) - 35 else 0
    return row, values[0], values[1], page[at : at + length]


def _varints(page: bytes, at: int, count: int) -> tuple[list[int], int]:
    """Return some numbers of seven bits to a byte, and where they end."""
    numbers, number = list[int](), 0
    while len(numbers) < count:
        number = number << 7 | page[at] & 0x7F
        if page[at] < 0x80:
            numbers.append(number)
            number = 0
        at += 1
    return numbers, at
