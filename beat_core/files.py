"""The versioned, atomic array files that everything is stored in."""

from __future__ import annotations

import os
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np

from beat_core.errors import BeatError

MAX_ARRAY_BYTES = 64 << 20
FORMAT_VERSION = 1

T = TypeVar("T")


class NewerFormatError(BeatError):
    """A sound file that a later release wrote."""


def at_home(path: str | Path) -> Path:
    """Expand a leading ~, which no shell has done for a path from a parameter file."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's raises on an unknown user


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[IO[bytes]]:
    """Yield a file that replaces `path` whole or not at all."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    handle = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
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
    with at_home(path).open("rb") as file:
        try:
            with np.lib.npyio.NpzFile(file) as arrays:
                if sum(part.file_size for part in zipfile.ZipFile(file).filelist) > MAX_ARRAY_BYTES:
                    raise ValueError(f"it unpacks to over {MAX_ARRAY_BYTES >> 20} MB")
                if str(arrays["kind"]) != kind:
                    raise ValueError(f"it holds a {arrays['kind']}")
                version = int(arrays["version"])
                if version <= FORMAT_VERSION:
                    return build(arrays)
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, MemoryError),
            *(LookupError, TypeError, ValueError, SyntaxError),
        ) as error:
            cause = error.args[0] if isinstance(error, KeyError) else error
            raise BeatError(f"{path} is damaged or not a {kind} file: {cause}") from None
    raise NewerFormatError(
        f"{path} has format {version} and this release reads up to {FORMAT_VERSION}; "
        "upgrade beat_teleop"
    )


def shipped(*parts: str) -> Path:
    """Return the path of a map or preset from `config/`, installed or in a checkout."""
    package = Path(__file__).parent
    installed = package / "config"
    return (installed if installed.is_dir() else package.parent / "config").joinpath(*parts)
