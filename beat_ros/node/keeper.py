"""Does the store's work away from the command path: saving in a thread, learning in a process."""

from __future__ import annotations

import os
import queue
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.robot.model import Model
from beat_core.robot.profile import Profile
from beat_core.settings.limits import Limits
from beat_core.store.records import Drive, SavedProfile, drive_id
from beat_core.store.store import Store
from beat_ros.background import in_background
from beat_ros.node.saver import Saver

T = TypeVar("T")

WAIT_ON_EXIT = 3.0  # seconds for saving and learning; ros2 launch allows 5 before it escalates
# Python may hold its global lock until a child's program is loaded, so a shell loads the real one.
THROUGH_SHELL = ("/bin/sh", "-c", 'exec "$@"', "sh")


class Keeper:
    """The `Memory` of a running node. Trouble with the disk is a warning, and nothing more.

    `recall` and `learned_model` read the disk, and are for a background thread.
    """

    def __init__(self, warn: Callable[[str], object], tell: Callable[[str], object]) -> None:
        self._warn, self._tell = warn, tell
        self._savers: dict[str, Saver] = {}
        self._unlearned: queue.SimpleQueue[tuple[str, Limits]] = queue.SimpleQueue()
        self._learning: Future[bool] | None = None
        self._learner: subprocess.Popen[str] | None = None
        self._latest: dict[tuple[str, str], SavedProfile] = {}  # perhaps not yet on disk
        # For each profile that this run began from nothing, the beliefs that it may replace.
        self._begun: dict[tuple[str, str], set[bytes]] = {}
        self._drive = ""

    def recall(self, data_dir: str, operator: str) -> tuple[Profile, float] | None:
        """Read any profile, and the seconds since it was saved; or raise BeatError."""
        saved = self._latest.get((data_dir, operator)) or self._stored_profile(data_dir, operator)
        return (saved.profile, time.time() - saved.saved_at) if saved else None

    def learned_model(
        self, data_dir: str, limits: Limits, report: Callable[[str], object]
    ) -> Model | None:
        """Read the store's model for such a robot, and report one that cannot be used."""
        return _read(data_dir, report, lambda store: store.model(limits))

    def keep_profile(
        self, data_dir: str, operator: str, profile: Profile, recalled: Profile | None
    ) -> None:
        """Save what a recalled profile has become. One begun from nothing replaces no other."""
        key = (data_dir, operator)
        saved = self._latest[key] = SavedProfile(operator, time.time(), profile)
        own = self._begun.get(key) if recalled else self._begun.setdefault(key, set())
        if own is not None:
            own.update(version.belief.tobytes() for version in (profile, recalled) if version)

        def save(store: Store) -> None:
            stored = self._stored_profile(data_dir, operator) if own else None
            there = stored.profile if stored else None
            if own and there and not (there.belief.tobytes() in own or there.is_empty):
                self._warn(
                    f"a profile of {operator!r} has appeared in {data_dir}, and is left as it is: "
                    "restart the node to use it"
                )
            else:
                store.save_profile(saved)
            if self._latest.get(key) is saved:
                del self._latest[key]

        self._saver(data_dir).save(key, save)

    def keep_drive(
        self, data_dir: str, operator: str, limits: Limits, counts: Floats, *, finished: bool
    ) -> None:
        """Save the drive so far. A finished drive is learned from."""
        self._drive = self._drive or drive_id(time.time(), uuid.uuid4().hex)
        drive = Drive(self._drive, operator, limits, counts)
        if finished:
            self._drive = ""

        def save(store: Store) -> None:
            store.check_room()
            store.save_drive(drive)
            if finished:
                self._unlearned.put((data_dir, limits))

        self._saver(data_dir).save(drive.id, save)

    def problem(self, data_dir: str) -> str:
        """Say why nothing can be saved there, or return ""."""
        return data_dir and self._saver(data_dir).problem

    def poll(self) -> bool:
        """Keep learning going, and say whether a better model has just come into the store."""
        learned = False
        if self._learning and self._learning.done():
            learned, self._learning = self._learning.result(), None
        if not (self._learning or self._unlearned.empty()):
            self._learning = in_background(lambda: self._learn(*self._unlearned.get()))
        return learned

    def close(self) -> None:
        """Give saving and learning a moment. Learning that is cut off follows the next drive."""
        deadline = time.monotonic() + WAIT_ON_EXIT
        while time.monotonic() < deadline:
            saving = any(saver.is_busy for saver in self._savers.values())
            self.poll()
            if not (saving or self._learning):
                break
            time.sleep(0.02)
        for data_dir, saver in self._savers.items():
            if saver.is_busy or saver.problem:
                self._warn(saver.problem or f"gave up saving to {data_dir}: it does not answer")
        if self._learner:
            self._learner.kill()

    def _stored_profile(self, data_dir: str, operator: str) -> SavedProfile | None:
        """Return None only if there is none. A damaged one is set aside, and so fails just once."""
        troubles: list[str] = []
        for report in (self._warn, troubles.append):
            if saved := _read(data_dir, report, lambda store: store.profile(operator)):
                return saved
        if troubles:
            raise BeatError(troubles[0])
        return None

    def _saver(self, data_dir: str) -> Saver:
        if data_dir not in self._savers:
            self._savers[data_dir] = Saver(data_dir, self._warn)
        return self._savers[data_dir]

    def _learn(self, data_dir: str, limits: Limits) -> bool:
        try:
            self._learner = subprocess.Popen(  # noqa: S603 - this program, with its words unparsed
                [*THROUGH_SHELL, sys.executable, "-m", __name__, data_dir, *map(str, limits.pair)],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                errors="replace",
                start_new_session=True,  # Ctrl+C is for the node
            )
            said, trouble = self._learner.communicate()
        except OSError as error:
            said, trouble = "", str(error)
        if trouble.strip():
            self._warn(f"learning: {trouble.strip().splitlines()[-1]}")
        if said:
            self._tell(f"learning: {said}")
        return bool(said)


def _read(data_dir: str, report: Callable[[str], object], read: Callable[[Store], T]) -> T | None:
    try:
        return read(Store(data_dir, report))
    except Exception as error:  # noqa: BLE001 - no file, however bad, may stop the node
        report(f"cannot read {data_dir}: {error}")
        return None


def _learn_in_this_process(data_dir: str, speed: str, turn_rate: str) -> None:
    from beat_core.store.refit import learn

    os.nice(19)
    troubles: list[str] = []
    verdict = learn(Store(data_dir, troubles.append), Limits(float(speed), float(turn_rate)))
    sys.stderr.write("; ".join(troubles[:10]))
    if verdict.model:
        sys.stdout.write(str(verdict))


if __name__ == "__main__":
    _learn_in_this_process(*sys.argv[1:])
