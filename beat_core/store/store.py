"""Profiles, drives and learned models on disk.

    operators/<digest of the name>/profile.npz
    operators/<digest of the name>/drives/<id>.npz
    models/<speed>x<turn rate>.npz, and .previous.npz
    models/lock

Every file is written whole or not at all, and no two writers share a drive's file, so several
nodes can use one store. A damaged file is renamed to *.damaged and reported.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from beat_core.errors import BeatError
from beat_core.robot.array_files import (
    NewerFormatError,
    clear_temporaries,
    read_arrays,
    write_arrays,
)
from beat_core.robot.model import Model
from beat_core.settings.limits import Limits
from beat_core.settings.paths import at_home
from beat_core.store.records import Drive, SavedProfile

MAX_DRIVES = 100_000  # 50 a day for five years, in about 400 MB
LOCK_WAIT = 600.0  # seconds; on a disk whose locks fail, some versions of filelock try for ever
MODEL_NAME = re.compile(r"(\d+\.\d{4})x(\d+\.\d{4})(\.previous)?\.npz")

T = TypeVar("T", SavedProfile, Drive, Model)
KINDS = {SavedProfile: "profile", Drive: "drive", Model: "model"}


class UnreadableError(BeatError):
    """A write would destroy a file that may be sound, but that cannot be read."""


class Store:
    """One `data_dir`. Writes raise OSError when the disk refuses them."""

    def __init__(self, path: str | Path, report: Callable[[str], object]) -> None:
        self.path = at_home(path)
        self._report = report
        self._lock = self.path / "models" / "lock"

    def create(self) -> None:
        """Make the folder, with its parents."""
        self._make_folder(self.path)

    def save_profile(self, saved: SavedProfile) -> None:
        """Replace an operator's profile, unless the new one is empty and the old one is not."""
        own = self.profile(saved.operator) if saved.profile.is_empty else None
        if own and not own.profile.is_empty:
            return
        arrays = {"operator": saved.operator, "saved_at": saved.saved_at, **vars(saved.profile)}
        path = self._folder(saved.operator) / "profile.npz"
        write_arrays(self._writable(path, SavedProfile), "profile", arrays)

    def profile(self, operator: str) -> SavedProfile | None:
        """Return an operator's profile, if there is one."""
        return self._read(self._folder(operator) / "profile.npz", SavedProfile)

    def profiles(self) -> list[SavedProfile]:
        """Return every profile."""
        paths = (folder / "profile.npz" for folder in sorted(self.path.glob("operators/*")))
        return list(self._read_each(paths, SavedProfile))

    def operators(self) -> list[str]:
        """Return the name of everyone who has a profile or a drive."""
        names = set()
        for folder in self.path.glob("operators/*"):
            drives = self._read_each(folder.glob("drives/*.npz"), Drive)
            if found := self._read(folder / "profile.npz", SavedProfile) or next(drives, None):
                names.add(found.operator)
        return sorted(names - {""})

    def save_drive(self, drive: Drive) -> None:
        """Add a drive, or bring the one with its id up to date."""
        arrays = {**vars(drive), "limits": drive.limits.pair, "counts": drive.counts.astype("f4")}
        arrays["states"] = drive.states.packed
        write_arrays(self._writable(self._drive_file(drive), Drive), "drive", arrays)

    def drive_files(self, operator: str | None = None) -> list[Path]:
        """Return the files of one operator's drives, or everyone's, newest first."""
        folder = "*" if operator is None else self._folder(operator).name
        files = self.path.glob(f"operators/{folder}/drives/*.npz")
        return sorted(files, key=lambda path: path.name, reverse=True)

    def drives(self, operator: str | None = None) -> Iterator[Drive]:
        """Yield one operator's drives, or everyone's, newest first."""
        return self._read_each(self.drive_files(operator), Drive)

    def check_room(self, drives: int = 1) -> None:
        """Refuse to grow past the cap."""
        folders = filter(Path.is_dir, self.path.glob("operators/*/drives"))
        # One call a folder, since a node's command path waits whenever this thread runs Python.
        if sum(len(os.listdir(folder)) for folder in folders) + drives > MAX_DRIVES:  # noqa: PTH208
            raise BeatError(
                f"{self.path} is full at {MAX_DRIVES} drives: forget operators, or start another"
            )

    def merge(self, other: Store) -> int:
        """Add the other's drives, and profiles with later driving. Return the drives added."""
        mine = {path.stem for path in self.drive_files()}
        self.check_room(len({path.stem for path in other.drive_files()} - mine))
        for saved in other.profiles():  # first, since each is ranked by its own store's drives
            own = self.profile(saved.operator)
            own_last, last = (next(store.drives(saved.operator), None) for store in (self, other))
            if own is None or own.rank(own_last) < saved.rank(last):
                with suppress(UnreadableError):  # reading it has reported why
                    self.save_profile(saved)
        added = 0
        for drive in other.drives():
            had = self._read(self._drive_file(drive), Drive)
            if had is None or had.extent < drive.extent:  # the other may have seen its end
                with suppress(UnreadableError):
                    self.save_drive(drive)
                    added += had is None
        return added

    def forget(self, operator: str) -> bool:
        """Delete all that is theirs, and every model, since those hold their counts."""

        def is_theirs(found: SavedProfile | Drive | None) -> bool:
            return found is not None and found.operator == operator

        # A file that was copied by hand may be in any folder.
        profiles = self.path.glob("operators/*/profile.npz")
        theirs = [path for path in profiles if is_theirs(self._read(path, SavedProfile))]
        theirs += [path for path in self.drive_files() if is_theirs(self._read(path, Drive))]
        theirs += filter(os.path.lexists, [self._folder(operator)])
        if not theirs:
            return False
        with self.locked():
            models = set(self._lock.parent.iterdir()) - {self._lock}
            for path in (*models, *theirs):
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink(missing_ok=True)
        return True

    def tidy(self) -> None:
        """Delete the temporary files of writers that were killed."""
        for pattern in ("models", "operators/*", "operators/*/drives"):
            for folder in self.path.glob(pattern):
                clear_temporaries(folder)

    def model_limits(self) -> list[Limits]:
        """Return the robots for which there is a learned model."""
        names = (MODEL_NAME.fullmatch(path.name) for path in self.path.glob("models/*"))
        pairs = {(float(name[1]), float(name[2])) for name in names if name}
        return [Limits(*pair) for pair in sorted(pairs) if min(pair) > 0]

    def filed_under(self, limits: Limits) -> Limits:
        """Return the limits of the nearest model that serves such a robot, or else its own."""
        return min(filter(limits.matches, self.model_limits()), key=limits.apart, default=limits)

    def model(self, limits: Limits, *, previous: bool = False) -> Model | None:
        """Return the learned model for such a robot, if there is one."""
        filed = self.filed_under(limits)
        if filed not in self.model_limits():
            return None
        path = self._model_file(filed, previous=previous)
        model = self._read(path, Model)
        if model and not model.limits.matches(filed):
            self._set_aside(path, f"{path} holds a model for {model.limits}")
            return None
        return model and replace(model, limits=limits)

    def install(self, model: Model, replaces: Model) -> None:
        """Make a model the current one, and keep the one that it replaces."""
        filed = self.filed_under(model.limits)
        paths = [self._writable(self._model_file(filed, previous=p), Model) for p in (True, False)]
        for keep, path in zip((replaces, model), paths, strict=True):
            replace(keep, limits=filed).save(path, private=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock under which models change. It dies with its process."""
        from filelock import FileLock  # here, or it would delay the start of every node

        self._make_folder(self._lock.parent)
        if self._lock.is_symlink() or (self._lock.exists() and not self._lock.is_file()):
            self._set_aside(self._lock, f"{self._lock} is not a regular file")
        with FileLock(self._lock, timeout=LOCK_WAIT):
            self._lock.chmod(0o600)  # Ubuntu 22.04's filelock takes no mode
            yield

    def _folder(self, operator: str) -> Path:
        digest = hashlib.sha256(operator.encode(errors="surrogateescape")).hexdigest()[:32]
        return self.path / "operators" / digest

    def _drive_file(self, drive: Drive) -> Path:
        return self._folder(drive.operator) / "drives" / f"{drive.id}.npz"

    def _model_file(self, filed: Limits, *, previous: bool) -> Path:
        name = f"{filed.max_speed:.4f}x{filed.max_turn_rate:.4f}{'.previous' * previous}.npz"
        return self.path / "models" / name

    def _writable(self, path: Path, kind: type[T]) -> Path:
        """Make a path ready to be written, unless that would destroy what cannot be read."""
        self._make_folder(path.parent)
        # Reading sets a damaged file aside, so one that is still there afterwards may be sound.
        if os.path.lexists(path) and self._read(path, kind) is None and os.path.lexists(path):
            raise UnreadableError(f"{path} cannot be read, so it is left as it is")
        return path

    def _make_folder(self, folder: Path) -> None:
        """Create a folder and its parents, each for this user alone."""
        if not folder.is_dir():
            self._make_folder(folder.parent)
            # It is looked at again, since another node may have made it in the meantime.
            if self.path in folder.parents and os.path.lexists(folder) and not folder.is_dir():
                self._set_aside(folder, f"{folder} is not a folder")
            folder.mkdir(0o700, exist_ok=True)

    def _read_each(self, paths: Iterable[Path], kind: type[T]) -> Iterator[T]:
        """Yield what the sound files hold. Each is read only when it is asked for."""
        return filter(None, (self._read(path, kind) for path in paths))

    def _read(self, path: Path, kind: type[T]) -> T | None:
        """Return what a file holds, or None if it is missing or has been reported as unusable."""
        try:
            return read_arrays(path, KINDS[kind], kind.from_arrays)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (NewerFormatError, OSError) as error:
            self._report(str(error))
        except BeatError as error:
            self._set_aside(path, str(error))
        return None

    def _set_aside(self, path: Path, why: str) -> None:
        with suppress(OSError):
            path = path.rename(path.with_name(f"{path.name}.{uuid.uuid4().hex[:8]}.damaged"))
        self._report(f"{why}; it is kept as {path.name}")
