"""Profiles and models where robots differ and stores are merged."""

import itertools
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from drives import LIMITS, crashing, replayed, scripted, starter
from hypothesis import example, given, settings
from hypothesis import strategies as st
from stored import drive

from beat_core import Model
from beat_core.robot import counting
from beat_core.robot.decision import Decision
from beat_core.robot.profile import Profile
from beat_core.robot.tuning import HALF_LIFE
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import Settings
from beat_core.sim.starter import LEVELS
from beat_core.store import refit
from beat_core.store.records import SavedProfile, drive_id
from beat_core.store.store import Store

DAY = 86_400


@cache
def poor():
    return Profile.of(replayed(scripted(crashing, 120)).decision)


def restored(profile, max_speed, away=0.0):
    decision = Decision(Model.starter(max_speed, 1.9), Settings())
    profile.restore(decision, away)
    return decision


def store_of(folder, profile, saved_on, drove_on=()):
    store = Store(folder, print)
    store.save_profile(SavedProfile("ada", saved_on * DAY, profile))
    for day in drove_on:
        store.save_drive(replace(drive(0), id=drive_id(day * DAY, "")))
    return store


def survivors(tmp_path, *stores):
    """Return when the profile was saved that is left by each order of merging."""
    days = set()
    for n, order in enumerate(itertools.permutations(stores)):
        fleet = Store(tmp_path / f"fleet{n}", print)
        for store in order:
            fleet.merge(store)
        days.add(fleet.profile("ada").saved_at / DAY)
    return days


def test_an_empty_profile_never_replaces_a_real_one(tmp_path):
    empty = Profile.of(Decision(starter(), Settings()))
    real, unused = store_of(tmp_path / "a", poor(), 1, [1]), store_of(tmp_path / "b", empty, 2)

    assert survivors(tmp_path, real, unused) == {1}
    real.save_profile(unused.profile("ada"))
    assert real.profile("ada").profile.level == poor().level < empty.level


def test_the_profile_with_the_latest_driving_wins_whenever_the_others_were_saved(tmp_path):
    rewritten = Profile.of(restored(poor(), 0.9))
    stale = store_of(tmp_path / "a", rewritten, 9, [1])
    latest = store_of(tmp_path / "b", poor(), 3, [3])
    its_copy_saved_again = store_of(tmp_path / "c", rewritten, 8, [1, 3])

    assert not rewritten.is_empty
    assert survivors(tmp_path, stale, latest, its_copy_saved_again) == {3}


@pytest.mark.parametrize("away", [0, HALF_LIFE, 50 * HALF_LIFE])
@pytest.mark.parametrize("max_speed", [0.3, 0.7, 1.0, 1.2, 1.3, 1.8, 3.0])
def test_a_poor_driver_never_comes_back_faster(max_speed, away):
    speed = restored(poor(), max_speed, away).level[0] * max_speed

    assert speed <= max(poor().level * LIMITS.max_speed, LEVELS[0] * max_speed) + 1e-9


def test_an_empty_profile_holds_nobody_back():
    empty = Profile.of(Decision(Model.starter(0.3, 1.9), Settings()))

    assert restored(empty, 1.2).level == Decision(starter(), Settings()).level


def add_hard_drives(store, limits, operator, first):
    for n in range(first, first + 12):
        hard = drive(n, operator, stalls=60, speed=0.6 * limits.max_speed)
        store.save_drive(replace(hard, limits=limits))


ROBOTS = st.builds(Limits, st.floats(0.8, 1.4), st.sampled_from([1.7, 1.9, 2.1]))
STEPS = st.sampled_from(["learn", "merge", "restore", "forget"])


@settings(max_examples=6)
@given(st.lists(st.tuples(ROBOTS, st.lists(STEPS, max_size=3)), min_size=2, max_size=3))
@example([(Limits(speed, 1.9), ["learn"]) for speed in (1.0, 1.1, 0.9)])
@example([(Limits(speed, 1.9), ["merge", "restore"]) for speed in (1.1, 0.9, 1.0)])
def test_any_robots_share_a_store_in_any_order(history):
    with tempfile.TemporaryDirectory() as folder:
        reports = []
        store, other = (Store(Path(folder, name), reports.append) for name in "ab")
        for n, (limits, steps) in enumerate(history):
            add_hard_drives(store, limits, "ada", 100 * n)
            for step in steps:
                if step == "learn":
                    refit.learn(store, limits)
                    assert store.model(limits).limits == limits
                elif step == "restore":
                    assert refit.restore(store) == store.model_limits()
                else:
                    add_hard_drives(other, limits, "bob", 100 * n + 20)
                    store.merge(other)
                    if step == "forget":
                        assert store.forget("bob")
                    refit.learn_all(store)
                    for driven, _ in history[: n + 1]:
                        assert store.model(driven).limits == driven

        assert reports == []
        assert len(store.drive_files("ada")) == 12 * len(history)


def test_a_model_whose_limits_differ_a_little_from_its_name_serves_all_that_the_name_does(tmp_path):
    (tmp_path / "models").mkdir()
    Model.starter(1.1, 1.9).save(tmp_path / "models" / "1.0000x1.9000.npz")

    assert Store(tmp_path, print).model(Limits(0.9, 1.9)).limits == Limits(0.9, 1.9)


def test_a_new_model_takes_a_dozen_drives():
    drives = [drive(n, stalls=40) for n in (0, 4, 8, 1, 2, 3, 5, 6, 7, 9, 10, 11)]

    models = [refit.challenge(starter(), starter(), drives[:n]).model for n in (4, 11, 12)]

    assert [model is not None for model in models] == [False, False, True]


def test_a_gain_that_rests_on_one_left_out_drive_is_no_evidence():
    ordinary = np.tensordot(starter().prior, starter().counts, axes=1)
    ordinary *= 10 / ordinary[:, [counting.SECONDS]]
    drives = [drive(n, stalls=100) for n in range(12)]
    drives[4:9:4] = (replace(drive(n), counts=ordinary) for n in (4, 8))

    verdict = refit.challenge(starter(), starter(), drives)

    assert (verdict.gain.mean > 1, verdict.model) == (True, None)
