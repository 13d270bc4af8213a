"""One bad file is set aside or passed over, and stops nothing."""

import io
import os
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from drives import LIMITS, starter
from stored import SAMPLES, drive, saved

from beat_core import RobotAdapter
from beat_core.robot import counting
from beat_core.robot.array_files import FORMAT_VERSION, replacing
from beat_core.settings.limits import Limits
from beat_core.store import refit
from beat_core.store.store import Store
from beat_tools.commands import warn

PLACES = {
    "profile": ("operators/*/profile.npz", lambda store: store.profiles()),
    "drive": ("operators/*/drives/*.npz", lambda store: list(store.drives())),
    "model": ("models/*0.npz", lambda store: list(filter(None, [store.model(LIMITS)]))),
}


def values(thing):
    """Return all that was read, in a form that == compares exactly."""
    if isinstance(thing, np.ndarray):
        return thing.shape, thing.tobytes()
    if isinstance(thing, list):
        return [values(part) for part in thing]
    return values(list(vars(thing).values())) if hasattr(thing, "__dict__") else thing


def flip_bits(folder, kind, bits=None):
    """Flip each bit in turn. Return how many flips were harmless, and how many were set aside."""
    reports, (pattern, read) = [], PLACES[kind]
    store, path = Store(folder, reports.append), next(folder.glob(pattern))
    sound, expected, set_aside = path.read_bytes(), values(read(store)), 0
    bits = range(8 * len(sound)) if bits is None else bits
    assert expected
    for bit in bits:
        flipped = bytearray(sound)
        flipped[bit // 8] ^= 1 << bit % 8
        path.write_bytes(flipped)
        if found := read(store):
            assert (values(found), reports) == (expected, []), bit
        else:
            (aside,) = path.parent.glob("*.damaged")
            assert (aside.read_bytes(), path.exists()) == (flipped, False), bit
            assert aside.name in reports.pop()
            aside.rename(path)
            set_aside += 1
    path.write_bytes(sound)
    return len(bits) - set_aside, set_aside


@pytest.mark.parametrize("kind", PLACES)
def test_a_flipped_bit_is_harmless_or_the_file_is_set_aside(tmp_path, kind, rng):
    folder = shutil.copytree(SAMPLES / "1" / "store", tmp_path / "store")
    path = next(folder.glob(PLACES[kind][0]))
    size, headers = path.stat().st_size, set()
    with zipfile.ZipFile(path) as archive:
        for member in archive.filelist:
            headers |= set(range(member.header_offset, member.header_offset + 60))
        headers |= set(range(archive.start_dir, size))
        # A long array's header is unpacked well before its checksum is reached.
        longest = max(archive.filelist, key=lambda member: member.file_size).header_offset
    bits = {8 * byte + rng.integers(8) for byte in headers} | set(rng.choice(8 * size, 200))
    bits |= set(range(8 * (longest + 60), 8 * min(longest + 200, size)))

    every_bit = os.environ.get("BEAT_EVERY_BIT")  # that takes minutes

    harmless, set_aside = flip_bits(folder, kind, None if every_bit else sorted(bits))

    assert set_aside > harmless > 0


def with_counts_header(header):
    """Return a spoiler that leaves the checksums right, so that numpy's parser meets the header."""

    def spoil(path):
        packed = io.BytesIO()
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(packed, "w") as new:
            for name in old.namelist():
                spoilt = b"\x93NUMPY\x01\x00" + bytes([len(header), 0]) + header.encode()
                new.writestr(
                    name, spoilt if name in ("counts.npy", "prior.npy") else old.read(name)
                )
        path.write_bytes(packed.getvalue())

    return spoil


def with_numbers(**numbers):
    def spoil(path):
        with np.load(path) as old:
            arrays = {
                n: np.full(a.shape, numbers[n]) if n in numbers else a for n, a in old.items()
            }
        np.savez(path, **arrays)

    return spoil


def in_its_place(make):
    def spoil(path):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        make(path)

    return spoil


SPOILERS = {
    "empty": in_its_place(Path.touch),
    "FIFO": in_its_place(os.mkfifo),
    "folder": in_its_place(lambda path: (path / "inside").mkdir(parents=True)),
    "dangling link": in_its_place(lambda path: path.symlink_to("nowhere")),
    "link to itself": in_its_place(lambda path: path.symlink_to(path.name)),
    "open bracket": with_counts_header("{'descr': '<f4', 'shape': ((9, "),
    "huge shape": with_counts_header(
        "{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000000000, 0)}"
    ),
    "huge numbers": with_numbers(counts=1e300, saved_at=1e300),
    "zeros": with_numbers(limits=0.0, belief=0.0),
}


@pytest.fixture(scope="module")
def sound_store(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("sound"), print)
    for n in range(17):
        store.save_drive(drive(n, "ada" if n else "bob", stalls=40))
    store.save_profile(saved())
    assert refit.learn(store, LIMITS).model
    return store.path


@pytest.fixture
def store(sound_store, tmp_path):
    return Store(shutil.copytree(sound_store, tmp_path / "store"), warn)


def everything_works(beat, store, tmp_path):
    where = ("--data-dir", store.path)
    assert "ada" in [entry["name"] for entry in beat.json("operators", *where)["operators"]]
    assert beat.json("operators", "show", "ada", *where)["minutes"] >= 150
    assert beat.json("merge", store.path, "-o", tmp_path / "fleet")["added"] >= 15
    beat("merge", tmp_path / "fleet", "-o", store.path)
    assert store.model(LIMITS) is not None
    beat("restore", *where)
    store.save_profile(saved())
    beat("operators", "forget", "ada", *where)


@pytest.mark.parametrize("spoiler", SPOILERS)
@pytest.mark.parametrize("kind", PLACES)
def test_a_bad_file_is_set_aside(store, kind, spoiler):
    (pattern, read), path = PLACES[kind], next(store.path.glob(PLACES[kind][0]))
    sound = len(read(store))
    SPOILERS[spoiler](path)

    assert len(read(store)) == sound - 1
    assert len(list(store.path.glob(f"{pattern}.*.damaged"))) == 1


@pytest.mark.parametrize("spoiler", ["FIFO", "folder", "dangling link"])
def test_a_bad_file_of_each_kind_stops_no_command(beat, store, tmp_path, spoiler):
    for pattern, _ in PLACES.values():
        SPOILERS[spoiler](max(store.path.glob(pattern), key=lambda path: path.name))

    everything_works(beat, store, tmp_path)


@pytest.mark.parametrize(
    "name", ["models", "models/lock", "models/0.0000x1.0000.npz", "operators/stray", "bob's drives"]
)
def test_a_stray_fifo_stops_no_command(beat, store, tmp_path, name):
    path = store.drive_files("bob")[0].parent if name == "bob's drives" else store.path / name
    if not path.exists():
        path.touch()
    SPOILERS["FIFO"](path)

    store.check_room()
    store.save_drive(drive(0, "bob", stalls=40))
    everything_works(beat, store, tmp_path)


@pytest.mark.parametrize("kind", PLACES)
def test_a_later_releases_file_is_left_alone_and_stops_no_merge(beat, store, sound_store, kind):
    path = next(store.path.glob(PLACES[kind][0]))
    np.savez(path, kind=kind, version=FORMAT_VERSION + 1)
    before = path.read_bytes()

    beat("merge", sound_store, "-o", store.path)

    assert (path.read_bytes(), "upgrade" in beat.err) == (before, True)


def test_impossible_drives_change_no_model(store):
    expected, wild = store.model(LIMITS), drive(1, stalls=40).counts
    wild[6, counting.METRES] += 65535 * 0.05  # one sample of odometry
    for n in range(100, 116):
        store.save_drive(replace(drive(n), counts=wild) if n % 2 else drive(n, stalls=1e9))
    for n, speed in enumerate((1e-9, 65535, 1e300), 200):
        store.save_drive(replace(drive(n), limits=Limits(speed, 1.9)))

    verdict = refit.learn_all(store)[LIMITS]

    assert (verdict.fitted + verdict.left_out, store.model_limits()) == (17, [LIMITS])
    assert values(store.model(LIMITS)) == values(expected)
    assert len(store.drive_files()) == 17 + 16 + 3


def test_a_model_that_was_fitted_to_wild_odometry_is_set_aside_and_fitted_again(store):
    model = starter()
    model.counts[0, :, counting.METRES] *= 1000
    store.install(model, replaces=starter())

    assert store.model(LIMITS) is None
    refit.learn(store, LIMITS)
    assert RobotAdapter(store.model(LIMITS)).level < RobotAdapter(starter()).level


def test_an_operator_with_a_damaged_profile_is_listed_shown_and_forgotten(beat, store):
    path, where = next(store.path.rglob("profile.npz")), ("--data-dir", store.path)
    path.write_bytes(b"damage")
    (store.path / "models" / "old.npz.0.damaged").write_bytes(b"may hold ada's counts")

    listed = beat.json("operators", *where)["operators"]

    assert [(o["name"], o["level"], o["drives"]) for o in listed] == [
        ("ada", None, 16),
        ("bob", None, 1),
    ]
    assert "160.0 minutes of driving" in beat("operators", "show", "ada", *where)
    beat("operators", "forget", "ada", *where)
    left = {p for p in store.path.rglob("*") if p.is_file()}
    assert left == {*store.drive_files("bob"), store.path / "models" / "lock"}
    assert not path.parent.exists()


@pytest.mark.parametrize("copy", [shutil.copytree, shutil.move])
def test_forgetting_reaches_a_folder_of_another_name(store, copy):
    copy(store.drive_files("ada")[0].parents[1], store.path / "operators" / "copy")

    assert store.forget("ada")

    assert list(store.path.rglob("*.npz")) == store.drive_files("bob") != []


def test_a_killed_writers_file_is_cleared_and_a_live_writers_is_not(beat, store):
    profile, drives = next(store.path.rglob("profile.npz")), store.drive_files()[0].parent
    for folder in (profile.parent, drives, store.path / "models"):
        (folder / f".{'0' * 32}.part").write_bytes(b"half")

    with replacing(drives / "notes") as file:
        file.write(b"whole")
        beat("operators", "--data-dir", store.path)
        assert len(list(store.path.rglob("*.part"))) == 1

    assert (drives / "notes").read_bytes() == b"whole"


def test_commands_that_only_read_or_are_refused_change_nothing(beat, store, tmp_path):
    def state():
        return {path: path.stat().st_mtime_ns for path in store.path.rglob("*")}

    shutil.rmtree(store.path / "models")
    before, where = state(), ("--data-dir", store.path)

    beat("operators", *where)
    beat("operators", "show", "ada", *where)
    beat("merge", store.path, "-o", tmp_path / "fleet")
    beat.refuses("operators", "forget", "nobody", *where)
    beat.refuses("restore", *where)

    assert state() == before
