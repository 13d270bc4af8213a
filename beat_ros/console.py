"""Keeps a stalled terminal, pipe or log folder from stalling the process.

rclpy holds Python's global lock through a log call, so a call that blocks stops every thread, and
rcl, the middleware and Python also write by themselves. Standard output and error therefore become
pipes that never block. Threads copy them onwards, and what does not fit in a pipe is dropped.
"""

import os
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

from rclpy.logging import get_logging_directory

from beat_ros.background import in_background

NO_LOG_FILE = "--disable-external-lib-logs"  # rcl's own file is written inside the log call
DRAIN_WAIT = 0.3  # seconds at exit, for the console and then for the file
COLOUR = re.compile(rb"\x1b\[[0-9;]*m")


def keep_console_style() -> None:
    """Call before `rclpy.init`, or rcutils drops its colours for the pipes and holds lines back."""
    if os.isatty(1) and os.isatty(2):
        os.environ.setdefault("RCUTILS_COLORIZED_OUTPUT", "1")
    os.environ.setdefault("RCUTILS_LOGGING_BUFFERED_STREAM", "1")


@contextmanager
def unblocked_console(name: str, *, log_file: bool) -> Iterator[None]:
    """Relay both streams, and keep a copy in ROS's log folder."""

    @cache
    def file() -> BinaryIO:
        folder: Path = get_logging_directory()
        folder.mkdir(parents=True, exist_ok=True)
        return (folder / f"{name}_{os.getpid()}_{time.time_ns() // 10**6}.log").open("ab", 0)

    def show(stream: int, text: bytes) -> None:
        if log_file:
            with suppress(OSError):
                os.write(to_file, text)
        while text:
            text = text[os.write(stream, text) :]

    to_file, filed = _relay(lambda text: file().write(COLOUR.sub(b"", text)))
    originals, shown = {stream: os.dup(stream) for stream in (1, 2)}, []
    for stream, original in originals.items():
        pipe, done = _relay(partial(show, original))
        os.dup2(pipe, stream)
        os.close(pipe)
        shown.append(done)
    try:
        yield
    finally:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        for stream in originals:
            os.dup2(nowhere, stream)
        wait(shown, DRAIN_WAIT)
        os.dup2(nowhere, to_file)
        wait([filed], DRAIN_WAIT)


def _relay(write: Callable[[bytes], object]) -> tuple[int, Future[None]]:
    """Return a pipe that never blocks, and the copying of it, which ends when it is closed."""
    source, sink = os.pipe()
    os.set_blocking(sink, False)

    def copy() -> None:
        while text := os.read(source, 1 << 16):
            with suppress(OSError):
                write(text)

    return sink, in_background(copy)
