"""Reads models and profiles in the background, and hands them to the `Supervisor`."""

from __future__ import annotations

import math
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager, suppress

import rclpy.task

from beat_core.errors import BeatError
from beat_core.robot.adaptation import options_of
from beat_core.robot.adapter import RobotAdapter
from beat_core.robot.memory import Found, Memory, read_files, same_files
from beat_core.robot.supervisor import Supervisor
from beat_core.settings.parameters import Settings
from beat_ros.background import in_background

PATIENCE = 2.0  # seconds that the start, or the answer to a change, waits for files
READ_AGAIN_AFTER = 3.0  # seconds between tries of a model or a profile that could not be used


def read_at_start(settings: Settings, memory: Memory) -> Found | None:
    """Return the files, unless they are slow to come. Nothing can move yet, so this may wait."""
    reading = in_background(lambda: read_files(settings, memory))
    return reading.result() if wait([reading], PATIENCE).done else None


class Loader:
    """No method waits for the disk. The coroutines give way to the node's other callbacks."""

    def __init__(self, core: Supervisor, memory: Memory) -> None:
        self._core, self._memory = core, memory
        self._reading: tuple[Settings, Future[Found]] | None = None
        self._read_at = -math.inf
        self._outdated = False  # by a newly learned model
        self._checked: tuple[Settings, Future[Found]] | None = None
        self._polled: rclpy.task.Future | None = None

    @asynccontextmanager
    async def read_for(self, settings: Settings) -> AsyncIterator[None]:
        """Wrap a change of settings, so that its answer tells of the files as well.

        A change that a file can make wrong is checked first. Any other applies at once, so that
        a new operator does not drive at the last one's level while their profile is read.
        """
        if settings.differs(self._core.settings, "model", "prior", "selector"):
            checking = in_background(lambda: self._try_out(settings))
            self._checked = (settings, checking)
            await self._until(checking.done)
        before = self._core.settings
        try:
            yield
        finally:
            self._checked = None
        if not same_files(before, self._core.settings):
            self._read_at = -math.inf
            self.poll(time.monotonic())
            await self._until(lambda: not self._core.adaptation.waiting)

    def found_for(self, settings: Settings) -> Found | None:
        """Return the files that `read_for` has read for these settings, if it has."""
        if self._checked and same_files(self._checked[0], settings) and self._checked[1].done():
            return self._checked[1].result()
        return None

    def poll(self, now: float, *, model_learned: bool = False) -> None:
        """Hand over what has been read, and start reading what is needed."""
        core, adaptation = self._core, self._core.adaptation
        self._outdated |= model_learned
        if self._reading and not same_files(self._reading[0], core.settings):
            self._reading = None
        if self._reading and self._reading[1].done():
            reading, self._reading = self._reading[1], None
            if not reading.exception():
                if adaptation.waiting or not reading.result().trouble:
                    core.take(reading.result())
                if not (adaptation.waiting or adaptation.found.trouble):
                    self._read_at = -math.inf
        wanted = adaptation.waiting or adaptation.found.trouble or self._outdated
        if wanted and not self._reading and now - self._read_at > READ_AGAIN_AFTER:
            settings, self._read_at, self._outdated = core.settings, now, False
            self._reading = (settings, in_background(lambda: read_files(settings, self._memory)))
        if self._polled is not None:
            polled, self._polled = self._polled, None
            polled.set_result(None)

    def problem(self) -> str:
        """Say why the model or the profile that was asked for is not in use, or return ""."""
        adaptation, settings = self._core.adaptation, self._core.settings
        if adaptation.waiting and adaptation.found.unread:
            return (
                f"cannot read the operator's profile ({adaptation.found.unread}), so nothing is "
                "learned: mend the disk, or set another operator or data_dir"
            )
        if adaptation.waiting:
            places = " and ".join(filter(None, (settings["model"], settings["data_dir"])))
            return (
                f"still reading {places or 'the starter model'}, so nothing is learned: if this "
                "lasts, mend the disk, or set another model or data_dir"
            )
        trouble = adaptation.found.trouble
        return trouble and f"{trouble}; using the starter: mend the file, or set another model"

    def _try_out(self, settings: Settings) -> Found:
        """Read the files and build an adapter, which also imports whatever its selector needs."""
        found = read_files(settings, self._memory)
        with suppress(BeatError):  # it is raised again when the change is applied
            RobotAdapter(found.model, options_of(settings))
        return found

    async def _until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition() and time.monotonic() < deadline:
            self._polled = rclpy.task.Future()
            await self._polled
