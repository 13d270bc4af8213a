"""Profiles, drives and learned models on disk.

    operators/<digest of the name>/profile.npz
    operators/<digest of the name>/drives/<id>.npz
    models/<speed>x<turn rate>.npz, and .previous.npz

Every file is written whole or not at all, and no two writers share a drive's file, so several
nodes can use one store. A damaged file is renamed to *.damaged and reported.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.files import NewerFormatError, at_home, read_arrays, write_arrays
from beat_core.robot import tally
from beat_core.robot.limits import Limits
from beat_core.robot.model import Model
from beat_core.robot.profile import Profile

MAX_DRIVES = 100_000  # 50 a day for five years, in about 400 MB
MODEL_NAME = re.compile(r"(\d+\.\d+)x(\d+\.\d+)(\.previous)?\.npz")
DRIVE_ID = re.compile(r"[0-9a-f]{32}")


def drive_id(ended: float, entropy: str) -> str:
    """Return 32 hex digits that sort by time."""
    return f"{int(ended):010x}{hashlib.sha256(entropy.encode()).hexdigest()[:22]}"


@dataclass(frozen=True)
class Drive:
    """One drive's tally. It holds no path and no clock but the second in its id."""

    id: str
    operator: str
    limits: Limits
    counts: Floats

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Drive:
        """Check and convert what a file holds."""
        if not DRIVE_ID.fullmatch(str(arrays["id"])):
            raise ValueError("its id is not 32 hex digits")
        limits, counts = Limits(*arrays["limits"].tolist()), tally.checked(arrays["counts"])
        return cls(str(arrays["id"]), str(arrays["operator"]), limits, counts)

    @property
    def seconds(self) -> float:
        """Of active driving."""
        return float(self.counts[:, tally.SECONDS].sum())


@dataclass(frozen=True)
class SavedProfile:
    """A profile, whose it is, and when it was saved, in seconds since 1970."""

    operator: str
    saved_at: float
    profile: Profile

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> SavedProfile:
        """Check and convert what a file holds."""
        table = np.array([arrays[name] for name in ("belief", "prior", "best_speeds")], float)
        numbers = [float(arrays[name]) for name in ("saved_at", "level", "max_speed")]
        if table.ndim != 2 or not np.isfinite([*table.ravel(), *numbers]).all():
            raise ValueError("its numbers are not finite")
        if table[:2].min() < 0 or min(table[2].min(), *numbers[1:]) <= 0:
            raise ValueError("its numbers are out of range")
        profile = Profile(table[0], table[1], table[2], numbers[1], numbers[2])
        return cls(str(arrays["operator"]), numbers[0], profile)


T = TypeVar("T", SavedProfile, Drive, Model)
KINDS = {SavedProfile: "profile", Drive: "drive", Model: "model"}


class Store:
    """One `data_dir`. Writes raise OSError when the disk refuses them."""

    def __init__(self, path: str | Path, report: Callable[[str], object]) -> None:
        self.path = at_home(path)
        self._report = report

    def create(self) -> None:
        """Make the folder, with its parents."""
        _make_private(self.path)

    def save_profile(self, saved: SavedProfile) -> None:
        """Replace an operator's profile."""
        arrays = {"operator": saved.operator, "saved_at": saved.saved_at, **vars(saved.profile)}
        path = self._folder(saved.operator) / "profile.npz"
        write_arrays(self._cleared(path, SavedProfile), "profile", arrays)

    def profile(self, operator: str) -> SavedProfile | None:
        """Return an operator's profile, if there is one."""
        return self._read(self._folder(operator) / "profile.npz", SavedProfile)

    def profiles(self) -> list[SavedProfile]:
        """Return every profile."""
        paths = sorted(self.path.glob("operators/*/profile.npz"))
        return [p for path in paths if (p := self._read(path, SavedProfile))]

    def save_drive(self, drive: Drive) -> None:
        """Add a drive, or bring the one with its id up to date."""
        arrays = {**vars(drive), "limits": drive.limits.pair, "counts": drive.counts.astype("f4")}
        path = self._folder(drive.operator) / "drives" / f"{drive.id}.npz"
        write_arrays(self._cleared(path, Drive), "drive", arrays)

    def drive_files(self, operator: str | None = None) -> list[Path]:
        """Return the files of one operator's drives, or everyone's, newest first."""
        folder = "*" if operator is None else self._folder(operator).name
        files = self.path.glob(f"operators/{folder}/drives/*.npz")
        return sorted(files, key=lambda path: path.name, reverse=True)

    def drives(self, operator: str | None = None) -> Iterator[Drive]:
        """Yield one operator's drives, or everyone's, newest first."""
        for path in self.drive_files(operator):
            if drive := self._read(path, Drive):
                yield drive

    def check_room(self, drives: int = 1) -> None:
        """Refuse to grow past the cap."""
        folders = self.path.glob("operators/*/drives")
        # One call a folder, since a node's command path waits whenever this thread runs Python.
        if sum(len(os.listdir(folder)) for folder in folders) + drives > MAX_DRIVES:  # noqa: PTH208
            raise BeatError(
                f"{self.path} is full at {MAX_DRIVES} drives: forget operators, or start another"
            )

    def merge(self, other: Store) -> int:
        """Add the other's drives and newer profiles. Return how many drives were new."""
        mine = {path.stem for path in self.drive_files()}
        new = {path.stem for path in other.drive_files()} - mine
        self.check_room(len(new))
        added = 0
        for drive in other.drives():
            path = self._folder(drive.operator) / "drives" / f"{drive.id}.npz"
            had = self._read(path, Drive)
            if had is None or had.seconds < drive.seconds:  # the other may have seen its end
                self.save_drive(drive)
                added += had is None
        for saved in other.profiles():
            own = self.profile(saved.operator)
            if own is None or own.saved_at < saved.saved_at:
                self.save_profile(saved)
        return added

    def forget(self, operator: str) -> bool:
        """Delete all that is theirs, and every model, since those hold their counts."""
        if not self._folder(operator).exists():
            return False
        with self.locked():
            for path in (self.path / "models").iterdir():
                if path.name != "lock":
                    path.unlink()
            shutil.rmtree(self._folder(operator))
        return True

    def model(self, limits: Limits, *, previous: bool = False) -> Model | None:
        """Return the learned model for such a robot, if there is one."""
        model = self._read(self._model_file(limits, previous=previous), Model)
        return model and model.for_robot(limits)

    def install(self, model: Model, replaces: Model) -> None:
        """Make a model the current one, and keep the one that it replaces."""
        for keep, previous in ((replaces, True), (model, False)):
            path = self._model_file(model.limits, previous=previous)
            keep.save(self._cleared(path, Model), private=True)

    def model_limits(self) -> list[Limits]:
        """Return the robots for which there is a learned model."""
        names = (MODEL_NAME.fullmatch(path.name) for path in self.path.glob("models/*"))
        return sorted({Limits(float(name[1]), float(name[2])) for name in names if name}, key=str)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock under which models change. It dies with its process."""
        lock = self.path / "models" / "lock"
        _make_private(lock.parent)
        lock.touch(0o600)
        with lock.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def _folder(self, operator: str) -> Path:
        digest = hashlib.sha256(operator.encode(errors="surrogateescape")).hexdigest()[:32]
        return self.path / "operators" / digest

    def _model_file(self, limits: Limits, *, previous: bool) -> Path:
        known = next((known for known in self.model_limits() if known.matches(limits)), limits)
        name = f"{known.max_speed:.4f}x{known.max_turn_rate:.4f}{'.previous' * previous}.npz"
        return self.path / "models" / name

    def _cleared(self, path: Path, kind: type[T]) -> Path:
        """Make a path ready to be written, unless that would destroy what cannot be read."""
        if path.exists() and self._read(path, kind) is None and path.exists():
            raise BeatError(f"{path} cannot be read, so it is left as it is")
        _make_private(path.parent)
        return path

    def _read(self, path: Path, kind: type[T]) -> T | None:
        try:
            return read_arrays(path, KINDS[kind], kind.from_arrays)
        except FileNotFoundError:
            pass
        except (NewerFormatError, OSError) as error:
            self._report(str(error))
        except BeatError as error:
            aside = path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.damaged")
            with suppress(OSError):
                path = path.rename(aside)
            self._report(f"{error}; it is kept as {path.name}")
        return None


def _make_private(folder: Path) -> None:
    """Create a folder and its parents, each for this user alone."""
    if not folder.is_dir():
        _make_private(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
