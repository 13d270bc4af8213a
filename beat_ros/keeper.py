"""Does the store's work away from the command path: saving in a thread, learning in a process."""

from __future__ import annotations

import os
import queue
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.robot.limits import Limits
from beat_core.robot.model import Model
from beat_core.robot.profile import Profile
from beat_core.robot.store import Drive, SavedProfile, Store, drive_id

T = TypeVar("T")

LEARN_ON_EXIT = 3.0  # seconds to wait; ros2 launch allows 5 before it escalates


class Keeper:
    """The `Memory` of a running node. Trouble with the disk is a warning, and nothing more."""

    def __init__(self, warn: Callable[[str], object], tell: Callable[[str], object]) -> None:
        self._warn, self._tell = warn, tell
        self._worker = ThreadPoolExecutor(1)
        self._troubles: queue.SimpleQueue[str] = queue.SimpleQueue()
        self._unlearned: queue.SimpleQueue[tuple[str, Limits]] = queue.SimpleQueue()
        self._learner: subprocess.Popen[str] | None = None
        self._latest: dict[tuple[str, str], SavedProfile] = {}  # perhaps not yet on disk
        self._drive = ""

    def recall(self, data_dir: str, operator: str) -> tuple[Profile, float] | None:
        """Return an operator's profile, and the seconds since it was saved."""
        saved = self._latest.get((data_dir, operator)) or self._store(data_dir).profile(operator)
        return (saved.profile, time.time() - saved.saved_at) if saved else None

    def learned_model(self, data_dir: str, limits: Limits) -> Model | None:
        """Return the store's model for such a robot."""
        store = self._store(data_dir)
        self._later(store, store.create)
        return self._attempt(store, lambda: store.model(limits))

    def keep_profile(self, data_dir: str, operator: str, profile: Profile) -> None:
        """Save a profile."""
        store, key = self._store(data_dir), (data_dir, operator)
        saved = self._latest[key] = SavedProfile(operator, time.time(), profile)

        def save() -> None:
            store.save_profile(saved)
            if self._latest.get(key) is saved:
                del self._latest[key]

        self._later(store, save)

    def keep_drive(
        self, data_dir: str, operator: str, limits: Limits, counts: Floats, *, finished: bool
    ) -> None:
        """Save the drive so far. A finished drive is learned from."""
        store = self._store(data_dir)
        self._drive = self._drive or drive_id(time.time(), uuid.uuid4().hex)
        drive = Drive(self._drive, operator, limits, counts)
        if finished:
            self._drive = ""

        def save() -> None:
            store.check_room()
            store.save_drive(drive)
            if finished:
                self._unlearned.put((data_dir, limits))

        self._later(store, save)

    def poll(self) -> bool:
        """Report trouble, keep learning going, and say whether a better model is in the store."""
        learned = False
        if self._learner and self._learner.poll() is not None:
            (said, trouble), self._learner = self._learner.communicate(), None
            if trouble:
                self._troubles.put(f"learning: {trouble.strip().splitlines()[-1]}")
            if learned := bool(said):
                self._tell(f"learning: {said}")
        if not (self._learner or self._unlearned.empty()):
            data_dir, limits = self._unlearned.get()
            self._attempt(self._store(data_dir), lambda: self._learn(data_dir, limits))
        while not self._troubles.empty():
            self._warn(self._troubles.get())
        return learned

    def close(self) -> None:
        """Finish saving, and give learning a moment. If cut off, it follows the next drive."""
        self._worker.shutdown()
        deadline = time.monotonic() + LEARN_ON_EXIT
        self.poll()
        while self._learner and time.monotonic() < deadline:
            time.sleep(0.02)
            self.poll()
        if self._learner:
            self._learner.kill()
            self._learner.communicate()

    def _learn(self, data_dir: str, limits: Limits) -> None:
        self._learner = subprocess.Popen(  # noqa: S603 - this program, with no shell
            [sys.executable, "-m", __name__, data_dir, *map(str, limits.pair)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,  # Ctrl+C is for the node
        )

    def _store(self, data_dir: str) -> Store:
        return Store(data_dir, self._troubles.put)

    def _later(self, store: Store, work: Callable[[], object]) -> None:
        self._worker.submit(self._attempt, store, work)

    def _attempt(self, store: Store, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except (OSError, BeatError) as error:
            cause = getattr(error, "strerror", None) or error
            self._troubles.put(f"cannot save to {store.path}: {cause}; driving goes on")
            return None


def _learn_in_this_process(data_dir: str, speed: str, turn_rate: str) -> None:
    from beat_core.robot.learning import learn

    os.nice(19)
    troubles: list[str] = []
    verdict = learn(Store(data_dir, troubles.append), Limits(float(speed), float(turn_rate)))
    sys.stderr.write("; ".join(troubles[:10]))
    if verdict.model:
        sys.stdout.write(str(verdict))


if __name__ == "__main__":
    _learn_in_this_process(*sys.argv[1:])
