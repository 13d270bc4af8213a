"""The lock under which models change."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

import pytest
from stored import drive

from beat_core.store import store as stores
from beat_core.store.store import Store

HOLDER = """
import sys
from beat_core.store.store import Store
with Store(sys.argv[1], print).locked():
    print("held", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(stores, "LOCK_WAIT", 0.2)
    return Store(tmp_path / "store", print)


def test_forgetting_waits_for_the_lock_and_a_killed_holder_frees_it(store):
    store.save_drive(drive(1))
    command = [sys.executable, "-c", HOLDER, store.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"held\n"
        with pytest.raises(OSError, match="could not be acquired"):
            store.forget("ada")
        holder.kill()

    assert store.forget("ada")


def test_the_lock_is_private_outlasts_forgetting_and_is_the_one_that_release_0_1_takes(store):
    store.save_drive(drive(1))
    lock = store.path / "models" / "lock"
    with store.locked():
        file = lock.open()

    store.forget("ada")

    with file, store.locked(), pytest.raises(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert lock.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("make", [os.mkfifo, Path.mkdir, lambda path: path.symlink_to("../notes")])
def test_whatever_else_has_the_locks_name_is_set_aside(store, make):
    (store.path / "models").mkdir(parents=True)
    (store.path / "notes").write_text("kept")
    make(store.path / "models" / "lock")

    with store.locked():
        assert len(list(store.path.glob("models/lock.*.damaged"))) == 1

    assert (store.path / "notes").read_text() == "kept"


def test_a_node_that_takes_no_lock_does_not_import_the_library():
    code = "import sys, beat_core.store.store; print('filelock' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
