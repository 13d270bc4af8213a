"""What a running node reads from its store and saves to it. Trouble there is only a warning."""

import time
import uuid
from collections.abc import Callable
from typing import TypeVar

from beat_core.errors import BeatError
from beat_core.robot.memory import Loaded, Save
from beat_core.robot.model import Model
from beat_core.robot.profile import Profile
from beat_core.settings.parameters import GAME, Settings
from beat_core.store.records import Drive, SavedProfile, drive_id
from beat_core.store.store import Store
from beat_ros.log import Log
from beat_ros.node.refitter import Refitter
from beat_ros.node.saver import Saver

T = TypeVar("T")

WAIT_ON_EXIT = 3.0  # seconds for saving and refitting; ros2 launch allows 5 before it escalates


class StoreLink:
    """Only `read` and `close` wait for the disk."""

    def __init__(self, log: Log) -> None:
        self.refitter = Refitter(log)
        self._warn = log.warn
        self._savers: dict[str, Saver] = {}
        self._latest: dict[tuple[str, str], SavedProfile] = {}  # perhaps not yet on disk
        # For each profile that this run began from nothing, the beliefs that it may replace.
        self._begun: dict[tuple[str, str], set[bytes]] = {}
        self._drive_id = ""  # of the drive that has been saved in part

    def read(self, settings: Settings) -> Loaded:
        """Read the model and the profile. Call it from a background thread."""
        loaded = _read_model(settings)
        key = (settings["data_dir"], settings["operator"])
        try:
            saved = all(key) and (self._latest.get(key) or self._stored_profile(*key))
        except BeatError as error:
            return loaded._replace(unread=str(error))
        if not saved:
            return loaded
        return loaded._replace(profile=(saved.profile, time.time() - saved.saved_at))

    def save(self, request: Save) -> None:
        """Have a profile and a drive written, if there is a `data_dir`."""
        data_dir, operator = request.settings["data_dir"], request.settings["operator"]
        try:
            if data_dir and request.profile:
                self._save_profile(data_dir, operator, request.profile, request.recalled)
            if data_dir and request.counts.any():
                self._save_drive(data_dir, operator, request)
        except Exception as error:  # noqa: BLE001 - no fault may reach the command path
            self._warn(f"cannot save to {data_dir}: {error}")

    def problem(self, data_dir: str) -> str:
        """Say why nothing can be saved there, or return ""."""
        return data_dir and self._saver(data_dir).problem

    def close(self) -> None:
        """Give saving and refitting a moment."""
        deadline, savers = time.monotonic() + WAIT_ON_EXIT, self._savers.values()
        while any(saver.is_busy for saver in savers) or self.refitter.wanted.unfinished_tasks:
            if time.monotonic() > deadline:
                break
            time.sleep(0.02)
        for data_dir, saver in self._savers.items():
            if saver.is_busy or saver.problem:
                self._warn(saver.problem or f"gave up saving to {data_dir}: it does not answer")
        self.refitter.kill()

    def _save_profile(
        self, data_dir: str, operator: str, profile: Profile, recalled: Profile | None
    ) -> None:
        """Save what a recalled profile has become. One begun from nothing replaces no other."""
        key = (data_dir, operator)
        saved = self._latest[key] = SavedProfile(operator, time.time(), profile)
        own = self._begun.get(key) if recalled else self._begun.setdefault(key, set())
        if own is not None:
            own.update(version.belief.tobytes() for version in (profile, recalled) if version)

        def write(store: Store) -> None:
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

        self._saver(data_dir).save(key, write)

    def _save_drive(self, data_dir: str, operator: str, request: Save) -> None:
        model, name = request.model, self._drive_id or drive_id(time.time(), uuid.uuid4().hex)
        self._drive_id = "" if request.finished else name

        def write(store: Store) -> None:
            store.check_room()
            store.save_drive(
                Drive(name, operator, model.limits, model.levels, model.states, request.counts)
            )
            if request.finished:
                self.refitter.wanted.put((data_dir, model.limits))

        self._saver(data_dir).save(name, write)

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


def _read_model(settings: Settings) -> Loaded:
    """Return the named model, or else the store's. An unusable one gives way to the starter."""
    limits, name, troubles = settings.limits, settings["model"], list[str]()
    if name == GAME:
        troubles.append("model 'game' can only be chosen at start-up")
    elif name:
        try:
            return Loaded(Model.load(name).for_robot(limits), name)
        except BeatError as error:
            troubles.append(str(error))
    elif settings["data_dir"] and not settings["prior"]:  # a prior is for the starter's types
        learned = _read(settings["data_dir"], troubles.append, lambda store: store.model(limits))
        if learned:
            return Loaded(learned, "learned")
    return Loaded(Model.starter(*limits.pair), trouble="; ".join(troubles))


def _read(data_dir: str, report: Callable[[str], object], read: Callable[[Store], T]) -> T | None:
    try:
        return read(Store(data_dir, report))
    except Exception as error:  # noqa: BLE001 - no file, however bad, may stop the node
        report(f"cannot read {data_dir}: {error}")
        return None
