"""A model's file, and the levels that it carries."""

from dataclasses import replace

import numpy as np
import pytest
from drives import LIMITS, crashing, cruising, feed, happenings, scripted, starter
from pads import centred

from beat_core import BeatError, Model, RobotAdapter
from beat_core.robot import counting
from beat_core.robot.adapter import Change
from beat_core.robot.memory import Loaded, Save

COARSE = (0.3, 0.6, 1.0)


def coarse(model):
    return replace(model, levels=COARSE, counts=model.counts[:, [0, 4, 8, 9, 13, 17]])


@pytest.mark.parametrize(("script", "ends_at"), [(crashing, 0.3), (cruising, 1.0)])
def test_a_model_is_driven_at_the_levels_that_its_file_names(tmp_path, script, ends_at):
    coarse(starter()).save(tmp_path / "m.npz")
    adapter = RobotAdapter(Model.load(tmp_path / "m.npz"))

    changes = happenings(adapter, scripted(script, 120), Change, scale=0.6)

    assert [(change.previous, change.current) for change in changes] == [(0.6, ends_at)]


def test_driving_is_counted_at_the_nearest_of_the_models_own_levels():
    rows = scripted(lambda _: (1.0, 0.6), 20)

    seconds = feed(RobotAdapter(coarse(starter())), rows, scale=0.5).counts[:, counting.SECONDS]

    assert seconds == pytest.approx([0, 19, 0, 0, 0, 0], abs=1)


def test_a_drive_ends_when_a_model_with_other_levels_arrives_and_the_buttons_follow_it():
    bench = centred(mode="adapt", level_down_button=1)
    for n in range(200):
        bench.odom(n * 0.06, 1.2)
        bench.send([0.01 * (n % 2), 0.95])

    bench.learning.take(Loaded(coarse(bench.learning.loaded.model)))
    for down in (0, 1) * 2:
        bench.send([0, 0], [1, down])

    (save,) = (news for news in bench.news if isinstance(news, Save))
    assert (save.finished, len(save.model.levels), len(save.counts)) == (True, 9, 18)
    assert (bench.learning.level, bench.learning.fault) == (0.3, "")


@pytest.mark.parametrize(
    "levels",
    [(0.3, 1), (0.6, 0.3, 1), (0.1, 0.5, 1), (0.3, 0.6, 0.9), (0.3, 0.6, 1.2), (0.3, np.nan, 1)],
)
def test_levels_that_are_out_of_order_out_of_range_or_too_few_are_refused(tmp_path, levels):
    replace(coarse(starter()), levels=levels).save(tmp_path / "m.npz")

    with pytest.raises(BeatError, match=r"m\.npz is damaged.*levels"):
        Model.load(tmp_path / "m.npz")


def test_a_model_survives_its_file(tmp_path):
    starter().save(tmp_path / "m.npz")

    loaded = Model.load(tmp_path / "m.npz")

    assert (loaded.limits, loaded.types) == (LIMITS, starter().types)
    assert loaded.states == starter().states
    assert np.allclose(loaded.counts, starter().counts)


def test_any_damage_to_a_model_file_is_a_clear_error_or_harmless(tmp_path, rng):
    starter().save(path := tmp_path / "m.npz")
    sound = path.read_bytes()
    for at in [*rng.integers(len(sound), size=30), *range(len(sound) - 400, len(sound), 5)]:
        for damaged in (sound[:at], sound[:at] + b"\xff" + sound[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert np.allclose(Model.load(path).counts, starter().counts)
            except BeatError as error:
                assert "m.npz is damaged" in str(error)  # noqa: PT017


def test_a_model_file_is_never_unpickled(tmp_path):
    np.savez(tmp_path / "m.npz", kind="model", version=1, counts=np.array([{}]))

    with pytest.raises(BeatError, match="pickle"):
        Model.load(tmp_path / "m.npz")
