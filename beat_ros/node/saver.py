"""Writes to one store from a thread of its own, and tries again until the disk takes it."""

import errno
import math
import os
import threading
import time
from collections.abc import Callable, Hashable

from beat_core.store.store import Store
from beat_ros.background import in_background

TRY_AGAIN_AFTER = 2.0  # seconds
HUNG_AFTER = 5.0
MOST_WAITING = 1000  # saves, each of a few kB


class Saver:
    """No method waits for the disk."""

    def __init__(self, data_dir: str, report: Callable[[str], object]) -> None:
        self._data_dir, self._report = data_dir, report
        self._waiting: dict[Hashable, Callable[[Store], object]] = {"check": _check_writable}
        self._wake = threading.Event()
        self._busy_since, self._failure = math.inf, ""
        in_background(self._work)

    @property
    def problem(self) -> str:
        """Why nothing is being saved, or ""."""
        hung = time.monotonic() - self._busy_since > HUNG_AFTER
        cause = "it does not answer" if hung else self._failure
        cure = "driving goes on; mend the disk, or set another data_dir"
        return cause and f"cannot save to {self._data_dir}: {cause}; {cure}"

    @property
    def is_busy(self) -> bool:
        """Whether something has yet to be tried."""
        return self._wake.is_set() or self._busy_since < math.inf

    def save(self, what: Hashable, write: Callable[[Store], object]) -> None:
        """Have something written, in place of any version of it that still waits."""
        if what in self._waiting or len(self._waiting) < MOST_WAITING:
            self._waiting[what] = write
            self._wake.set()

    def _work(self) -> None:
        while True:
            self._busy_since, failure = time.monotonic(), ""
            self._wake.clear()
            for what in list(self._waiting):
                write = self._waiting.pop(what)
                try:
                    write(Store(self._data_dir, self._report))
                except Exception as error:  # noqa: BLE001 - whatever it is, the rest must be saved
                    failure = str(getattr(error, "strerror", None) or error)
                    self._waiting.setdefault(what, write)
            self._busy_since, self._failure = math.inf, failure
            self._wake.wait(TRY_AGAIN_AFTER if failure else None)


def _check_writable(store: Store) -> None:
    """Raise if the store could not be written to. Only driving may change it, so write nothing."""
    path = store.path.absolute()
    nearest = next(folder for folder in (path, *path.parents) if folder.exists())
    if not nearest.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, f"{nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise PermissionError(errno.EACCES, f"{nearest} is not writable")
