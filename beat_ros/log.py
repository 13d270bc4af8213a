"""A node's log, written from a thread of its own.

The standard `QueueListener` would not do, since it can only be flushed by waiting without a limit.
"""

import queue
import threading
import time
from collections.abc import Callable
from typing import Any

from beat_ros.background import in_background
from beat_ros.console import DRAIN_WAIT

WARN_AGAIN_AFTER = 30.0  # seconds
MOST_LINES = 1000  # that are remembered, or that wait to be written


def printable(text: str) -> str:
    """Escape what stands for a file name's stray bytes, which rclpy refuses to send."""
    return text.encode(errors="backslashreplace").decode()


class Log:
    """Any thread may log, and none waits. rclpy's logger reads source files on each call."""

    def __init__(self, logger: Any) -> None:  # noqa: ANN401
        self._logger = logger
        self._calls: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._warned: dict[str, float] = {}

    def start(self) -> None:
        """Begin to write, with the lines that have waited so far."""
        in_background(self._work)

    def info(self, text: str) -> None:
        """Log a line."""
        self._put(lambda: self._logger.info(printable(text)))

    def warn(self, text: str) -> None:
        """Log a warning, but not the same one over and over."""
        now = time.monotonic()
        if now - self._warned.get(text, -WARN_AGAIN_AFTER) >= WARN_AGAIN_AFTER:
            if len(self._warned) > MOST_LINES:
                self._warned.clear()
            self._warned[text] = now
            self._put(lambda: self._logger.warning(printable(text)))

    def flush(self) -> None:
        """Give the lines so far a moment to be written. This alone waits."""
        written = threading.Event()
        self._calls.put(written.set)
        written.wait(DRAIN_WAIT)

    def _put(self, write: Callable[[], object]) -> None:
        """Queue a whole call, since rclpy allows each line of code only one severity."""
        if self._calls.qsize() < MOST_LINES:
            self._calls.put(write)

    def _work(self) -> None:
        while True:
            self._calls.get()()
