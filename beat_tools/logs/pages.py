"""Finds a db3 file's messages in its pages, where SQLite has no way to them.

SQLite reaches a table's rows through pages that it may have written long after them, so a cut can
hide every row before it. The layout is that of https://www.sqlite.org/fileformat2.html.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

Row = tuple[int, int, int, bytes]  # its id, its topic's id, the time and the message

TABLE_LEAF = 13  # the first byte of a page that holds rows
INTEGER_SIZES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}  # in bytes, for each serial type
NULL, ONE, EMPTY_BLOB = 0, 9, 12  # serial types


def rows_in_pages(path: Path) -> Iterator[Row]:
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
