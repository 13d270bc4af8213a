import multiprocessing
import os
import shutil
import signal
import stat
import time
from dataclasses import replace

import numpy as np
import pytest
from drives import LIMITS, crashing, feed, replayed, scripted, starter
from stored import SAMPLES, drive, saved

from beat_core import BeatError, RobotAdapter
from beat_core.robot import counting
from beat_core.robot.decision import Decision
from beat_core.robot.profile import Profile
from beat_core.robot.tuning import HALF_LIFE
from beat_core.settings.parameters import Settings
from beat_core.store import refit
from beat_core.store import store as stores
from beat_core.store.store import Store


@pytest.fixture
def reports():
    return []


@pytest.fixture
def store(tmp_path, reports):
    return Store(tmp_path / "deep" / "store", reports.append)


def test_a_returning_operator_starts_where_they_left_off_and_time_away_softens_that():
    left = replayed(scripted(crashing, 120)).decision
    soon, later, ages = (Decision(starter(), Settings()) for _ in range(3))

    for decision, away in ((soon, 0), (later, HALF_LIFE), (ages, 50 * HALF_LIFE)):
        Profile.of(left).restore(decision, away)

    assert (soon.level, soon.belief) == (left.level, pytest.approx(left.belief, abs=1e-6))
    halfway = np.sqrt(left.belief * starter().prior)
    assert later.belief == pytest.approx(halfway / halfway.sum(), abs=1e-5)
    assert ages.belief[0] == pytest.approx(starter().prior)


@pytest.mark.parametrize("name", ["../../escape", "/etc/x", "*", "a\nb", "李", "x" * 1000])
def test_a_name_is_never_a_path_and_files_are_private(store, tmp_path, name):
    store.save_profile(saved(name))
    store.save_drive(drive(1, name))

    assert [profile.operator for profile in store.profiles()] == [name]
    for path in tmp_path.rglob("*"):
        assert store.path in (path, *path.parents) or path in store.path.parents
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0


def test_a_damaged_file_is_set_aside_and_reported_and_never_overwritten(store, reports):
    store.save_profile(saved())
    (path,) = store.path.rglob("profile.npz")
    path.write_bytes(b"damage")

    store.save_profile(saved(at=5.0))

    assert [aside.read_bytes() for aside in store.path.rglob("*.damaged")] == [b"damage"]
    assert "profile.npz is damaged" in reports[0]
    assert store.profile("ada").saved_at == 5.0


def test_a_file_from_a_later_release_is_left_alone(store, reports):
    store.save_profile(saved())
    (path,) = store.path.rglob("profile.npz")
    np.savez(path, kind="profile", version=99)
    before = path.read_bytes()

    with pytest.raises(BeatError, match="left as it is"):
        store.save_profile(saved())

    assert path.read_bytes() == before
    assert "upgrade" in reports[0]


def test_merging_is_a_union_that_never_counts_a_drive_twice(store, tmp_path):
    other = Store(tmp_path / "other", print)
    for n in (1, 2):
        store.save_drive(drive(n))
        other.save_drive(drive(n + 1))

    assert [store.merge(other), store.merge(other), store.merge(store)] == [1, 0, 0]
    assert [int(d.id, 16) for d in store.drives()] == [3, 2, 1]


def test_a_full_store_refuses_more_and_loses_nothing(store, monkeypatch):
    monkeypatch.setattr(stores, "MAX_DRIVES", 1)
    store.save_drive(drive(1))

    with pytest.raises(BeatError, match="full"):
        store.check_room()
    assert len(list(store.drives())) == 1


def test_learning_at_a_hard_site_lowers_the_start_and_can_be_undone(store):
    for n in range(16):
        store.save_drive(drive(n, stalls=40 + n))

    verdict = refit.learn(store, LIMITS)

    assert (verdict.fitted, verdict.left_out) == (12, 4)
    assert RobotAdapter(store.model(LIMITS)).level < RobotAdapter(starter()).level
    assert refit.learn(store, LIMITS).model is None
    assert refit.restore(store) == [LIMITS]
    assert store.model(LIMITS).prior == pytest.approx(starter().prior)


def test_a_drive_at_other_levels_is_kept_whole_and_teaches_the_starter_nothing(store, reports):
    for n in range(24):
        hard = drive(n, stalls=40)
        store.save_drive(replace(hard, levels=(0.3, 1.0), counts=hard.counts[[0, 6, 9, 15]]))

    assert refit.learn(store, LIMITS).fitted == 0
    assert {(kept.levels, kept.seconds) for kept in store.drives()} == {((0.3, 1.0), 600)}
    assert not reports


def test_a_model_that_is_worse_on_left_out_drives_is_not_installed(store):
    for n in range(16):
        store.save_drive(drive(n, stalls=50 if n % 4 else 0))

    assert refit.learn(store, LIMITS).gain.mean < 0
    assert store.model(LIMITS) is None


def test_one_type_is_born_for_people_whom_none_explains():
    model = refit.refine(starter(), [drive(n, stalls=150).counts for n in range(8)])

    assert len(model.prior) == len(starter().prior) + 1
    assert model.prior[-1] == pytest.approx(8 / 18, abs=0.01)
    assert feed(RobotAdapter(model), scripted(crashing, 30)).events == 2


def test_forgetting_leaves_the_store_as_if_they_had_never_driven(store, tmp_path):
    without = Store(tmp_path / "without", print)
    for n in range(32):
        for each in (store, without) if n < 16 else (store,):
            each.save_drive(drive(n, "bob" if n < 16 else "ada", stalls=n))
    store.save_profile(saved())
    refit.learn_all(store)

    assert store.forget("ada")
    for each in (store, without):
        refit.learn_all(each)

    assert store.model(LIMITS) is not None
    files = [{p.relative_to(s.path): p for p in s.path.rglob("*.npz")} for s in (store, without)]
    assert files[0].keys() == files[1].keys()
    for name, path in files[0].items():
        assert np.array_equal(np.load(path)["counts"], np.load(files[1][name])["counts"])


def keep_saving(path, first, pipe, profile):
    store = Store(path, print)
    for n in range(first, first + 10_000):
        store.save_drive(drive(n))
        store.save_profile(replace(profile, saved_at=float(n)))
        pipe.send(n)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_200_kills_of_two_writers_at_a_time_lose_no_saved_drive(store, reports, rng):
    context, profile, confirmed = multiprocessing.get_context("fork"), saved(), set()
    for kill in range(0, 200, 2):
        pipes = [context.Pipe(duplex=False) for _ in range(2)]
        writers = [
            context.Process(
                target=keep_saving, args=(store.path, (kill + i) * 10_000, pipe, profile)
            )
            for i, (_, pipe) in enumerate(pipes)
        ]
        for writer in writers:
            writer.start()
        confirmed |= {reader.recv() for reader, _ in pipes}
        for writer, (reader, _) in zip(writers, pipes, strict=True):
            time.sleep(rng.uniform(0, 0.004))
            os.kill(writer.pid, signal.SIGKILL)
            writer.join()
            while reader.poll():
                confirmed.add(reader.recv())
        assert store.profile("ada") is not None

    assert {int(d.id, 16) for d in store.drives()} >= confirmed
    assert reports == []
    store.tidy()
    assert {path.suffix for path in store.path.rglob("*.*")} == {".npz"}


def test_a_store_of_format_1_opens_whole(tmp_path, reports):
    store = Store(shutil.copytree(SAMPLES / "1" / "store", tmp_path / "store"), reports.append)

    (stored,), (profile,), model = store.drives(), store.profiles(), store.model(LIMITS)

    assert (stored.operator, stored.limits, stored.seconds) == (
        "sample",
        LIMITS,
        pytest.approx(59.5, abs=0.5),
    )
    assert stored.counts[8, counting.COLLISIONS] == 5
    (file,) = store.drive_files()
    assert (stored.counts[:9, : counting.PROGRESS] == np.load(file)["counts"]).all()
    assert stored.states == model.states == counting.FORMAT_1_STATES
    assert (profile.operator, profile.saved_at, profile.profile.belief.sum()) == (
        "sample",
        1.8e9,
        pytest.approx(1),
    )
    assert model.prior.tolist() == [0.25, 0.75]
    assert model.best_levels[0] < model.best_levels[1]
    assert reports == []


def test_drives_of_format_1_teach_a_new_model_their_collisions_and_not_their_states(
    tmp_path, reports
):
    store = Store(shutil.copytree(SAMPLES / "1" / "store", tmp_path / "store"), reports.append)
    (file,) = store.drive_files()
    for n in range(24):
        np.savez(file.with_stem(f"{n:032x}"), **{**np.load(file), "id": f"{n:032x}"})

    candidate = refit.challenge(starter(), starter(), list(store.drives())).model

    assert candidate.states == starter().states
    assert candidate.prior @ candidate.best_levels < starter().prior @ starter().best_levels - 0.5
    weaves_at_speed = counting.TRANSITIONS.start + 12 * (
        counting.STATES + 1
    )  # straight in format 1
    assert (
        candidate.counts[:, 8, weaves_at_speed].sum()
        <= starter().counts[:, 8, weaves_at_speed].sum() * 1.1
    )
