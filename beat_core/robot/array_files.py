"""The versioned, atomic array files that everything is stored in."""

import fcntl
import io
import math
import os
import uuid
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from beat_core.errors import BeatError
from beat_core.settings.paths import at_home

MAX_ARRAY_BYTES = 64 << 20
FORMAT_VERSION = 2
TEMPORARY = f".{'[0-9a-f]' * 32}.part"  # a glob for the names that `replacing` writes under

T = TypeVar("T")


class NewerFormatError(BeatError):
    """A sound file that a later release wrote."""


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` whole or not at all."""
    temporary, handle = _locked_temporary(path, 0o600 if private else 0o666)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
            temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def _locked_temporary(beside: Path, mode: int) -> tuple[Path, int]:
    """Open a new file under a lock, which shows that its writer is alive."""
    while True:
        temporary = beside.with_name(f".{uuid.uuid4().hex}.part")
        handle = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with suppress(OSError):  # on a disk without locks, nothing is cleared either
            fcntl.flock(handle, fcntl.LOCK_EX)
        if temporary.exists():  # it may have been cleared just before it was locked
            return temporary, handle
        os.close(handle)


def clear_temporaries(folder: Path) -> None:
    """Delete what killed writers left in a folder. Their locks died with them."""
    for path in folder.glob(TEMPORARY):
        with suppress(OSError), open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:  # noqa: PTH123
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            path.unlink()


def write_arrays(
    path: str | Path, kind: str, arrays: Mapping[str, Any], *, private: bool = True
) -> None:
    """Write an .npz file that says which kind of thing it holds, and in which format."""
    with replacing(at_home(path), private=private) as file:
        np.savez_compressed(file, kind=kind, version=FORMAT_VERSION, **arrays)


def read_arrays(path: str | Path, kind: str, build: Callable[[Mapping[str, Any]], T]) -> T:
    """Return `build` of the arrays that `write_arrays` wrote.

    Raises:
        OSError: The file cannot be opened.
        NewerFormatError: A later release wrote it.
        BeatError: It is damaged, or holds something else.
    """
    source, damaged = at_home(path), f"{path} is damaged or not a {kind} file"
    if os.path.lexists(source) and not source.is_file():  # opening a FIFO would wait for ever
        raise BeatError(f"{damaged}: it is not a regular file")
    with source.open("rb") as file:
        packed = file.read(MAX_ARRAY_BYTES)
    try:
        arrays = _unpacked(packed)
        if str(arrays["kind"]) != kind:
            raise ValueError(f"it holds a {arrays['kind']}")
        version = int(arrays["version"])
        if version <= FORMAT_VERSION:
            return build(arrays)
    except Exception as error:  # noqa: BLE001 - zip's and numpy's parsers raise errors of any type
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)[:200]
        raise BeatError(f"{damaged}: {cause or 'it ends too soon'}") from None
    raise NewerFormatError(
        f"{path} has format {version} and this release reads up to {FORMAT_VERSION}; "
        "upgrade beat_teleop"
    )


def _unpacked(packed: bytes) -> dict[str, Any]:
    """Return every array. Each is read to its end, where its checksum is checked, before use."""
    arrays = {}
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        if sum(member.file_size for member in archive.filelist) > MAX_ARRAY_BYTES:
            raise ValueError(f"it unpacks to over {MAX_ARRAY_BYTES >> 20} MB")
        for member in archive.filelist:
            with archive.open(member) as file:
                data = file.read(member.file_size + 1)
            array = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
            if math.prod(max(side, 1) for side in array.shape) > len(data):
                raise ValueError(f"{member.filename} claims the shape {array.shape}")
            arrays[member.filename.removesuffix(".npy")] = array
    return arrays
