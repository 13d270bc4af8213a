"""Reads models and profiles in the background, and hands them to the learning path."""

import math
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager, suppress

import rclpy.task

from beat_core.errors import BeatError
from beat_core.robot.decision import Decision
from beat_core.robot.learning_path import LearningPath
from beat_core.robot.memory import Loaded, same_files
from beat_core.settings.parameters import Settings
from beat_ros.background import in_background
from beat_ros.node.store_link import StoreLink

PATIENCE = 2.0  # seconds that the start, or the answer to a change, waits for files
READ_AGAIN_AFTER = 3.0  # seconds between tries of a model or a profile that could not be used


def read_at_start(settings: Settings, store: StoreLink) -> Loaded | None:
    """Return the files, unless they are slow to come. Nothing can move yet, so this may wait."""
    reading = in_background(lambda: store.read(settings))
    return reading.result() if wait([reading], PATIENCE).done else None


class Loader:
    """No method waits for the disk. The coroutines give way to the node's other callbacks.

    Attributes:
        outdated: Set it to have the files read again, though the settings are the same.
    """

    def __init__(self, learning: LearningPath, store: StoreLink) -> None:
        self.outdated = False
        self._learning, self._store = learning, store
        self._reading: tuple[Settings, Future[Loaded]] | None = None
        self._read_at = -math.inf
        self._checked: tuple[Settings, Future[Loaded]] | None = None
        self._polled: rclpy.task.Future | None = None

    @asynccontextmanager
    async def read_for(self, settings: Settings) -> AsyncIterator[None]:
        """Wrap a change of settings, so that its answer tells of the files as well.

        A change that a file can make wrong is checked first. Any other applies at once, so that
        a new operator does not drive at the last one's level while their profile is read.
        """
        learning = self._learning
        if settings.differs(learning.settings, "model", "prior", "selector"):
            checking = in_background(lambda: self._try_out(settings))
            self._checked = (settings, checking)
            await self._until(checking.done)
        before = learning.settings
        try:
            yield
        finally:
            self._checked = None
        if not same_files(before, learning.settings):
            self._read_at = -math.inf
            self.poll(time.monotonic())
            await self._until(lambda: not learning.waiting)

    def loaded_for(self, settings: Settings) -> Loaded | None:
        """Return the files that `read_for` has read for these settings, if it has."""
        if self._checked and same_files(self._checked[0], settings) and self._checked[1].done():
            return self._checked[1].result()
        return None

    def poll(self, now: float) -> None:
        """Hand over what has been read, and start reading what is needed."""
        learning = self._learning
        if self._reading and not same_files(self._reading[0], learning.settings):
            self._reading = None
        if self._reading and self._reading[1].done():
            reading, self._reading = self._reading[1], None
            if not reading.exception():
                if learning.waiting or not reading.result().trouble:
                    learning.take(reading.result())
                if not (learning.waiting or learning.loaded.trouble):
                    self._read_at = -math.inf
        if self._store.refitter.improved:
            self._store.refitter.improved, self.outdated = False, True
        wanted = learning.waiting or learning.loaded.trouble or self.outdated
        if wanted and not self._reading and now - self._read_at > READ_AGAIN_AFTER:
            settings, self._read_at, self.outdated = learning.settings, now, False
            self._reading = (settings, in_background(lambda: self._store.read(settings)))
        if self._polled is not None:
            polled, self._polled = self._polled, None
            polled.set_result(None)

    def problem(self) -> str:
        """Say why the model or the profile that was asked for is not in use, or return ""."""
        waiting, loaded = self._learning.waiting, self._learning.loaded
        settings = self._learning.settings
        if waiting and loaded.unread:
            return (
                f"cannot read the operator's profile ({loaded.unread}), so nothing is learned: "
                "mend the disk, or set another operator or data_dir"
            )
        if waiting:
            places = " and ".join(filter(None, (settings["model"], settings["data_dir"])))
            return (
                f"still reading {places or 'the starter model'}, so nothing is learned: if this "
                "lasts, mend the disk, or set another model or data_dir"
            )
        cure = "using the starter: mend the file, or set another model"
        return loaded.trouble and f"{loaded.trouble}; {cure}"

    def _try_out(self, settings: Settings) -> Loaded:
        """Read the files and build a decision, which also imports whatever its selector needs."""
        loaded = self._store.read(settings)
        with suppress(BeatError):  # it is raised again when the change is applied
            Decision(loaded.model, settings)
        return loaded

    async def _until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition() and time.monotonic() < deadline:
            self._polled = rclpy.task.Future()
            await self._polled
