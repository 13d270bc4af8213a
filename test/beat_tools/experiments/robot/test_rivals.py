import numpy as np
from drives import starter

from beat_core.robot.counting import NO_SIGN, STALL_AND_BACK_OFF, Step
from beat_core.settings.parameters import Settings
from beat_tools.experiments.robot.rivals import PublishedBeat

LANES = 2000


def levels_under(rule, steps, sign=NO_SIGN):
    half = np.full(LANES, 0.5)
    history = []
    for _ in range(steps):
        rule.update(Step(8, half, half, half, half, sign=sign, new_sign=sign))
        history.append(rule.level)
    return np.array(history)


def test_published_beat_chooses_every_k_steps_and_at_first_explores_half_the_time():
    rule = PublishedBeat(starter(), Settings(), LANES)
    start = rule.level[0]

    history = levels_under(rule, 41)

    assert np.flatnonzero(np.diff(history, axis=0).any(axis=1)).tolist() == [19, 39]
    assert abs((history[0] != start).mean() - 0.5 * 8 / 9) < 0.04
    assert set(history[0]) == set(starter().levels)


def test_published_beat_never_forgets():
    rule = PublishedBeat(starter(), Settings(), LANES)
    levels_under(rule, 150, STALL_AND_BACK_OFF)

    after_ten_clean_minutes = levels_under(rule, 1200)[-1]

    assert after_ten_clean_minutes.max() <= 0.56
