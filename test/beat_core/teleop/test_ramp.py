import math

import numpy as np
import pytest
from pads import centred

from beat_core.teleop.intent import ZERO


def test_a_fall_is_ramped_and_a_rise_waits_for_the_rim_or_the_centre():
    bench = centred()
    bench.hold(0.5, 1)

    bench.set(fixed_sensitivity=0.5)
    falling = bench.hold(0.5, 4)
    bench.set(fixed_sensitivity=1.0)

    assert falling[[19, -1]] == pytest.approx([math.exp(-0.25), 0.5])
    assert bench.hold(0.5, 2)[-1] == pytest.approx(0.5)
    assert bench.hold(1.0, 2.05)[-1] == pytest.approx(math.exp(0.1))
    assert [bench.hold(0, 0.05)[0], bench.hold(0.5, 0.05)[0]] == [0, 1]


def test_turbo_starts_at_the_sensitivity_and_ramps_to_its_own_scales():
    bench = centred(fixed_sensitivity=0.5, enable_turbo_button=1, **{"scale_linear_turbo.x": 4})

    turbo = bench.hold(1.0, 4, (0, 1))

    assert turbo[[0, 20, -1]] == pytest.approx([2, 2 * math.exp(0.25), 4])
    assert bench.hold(1.0, 0.05, (1, 0))[0] == 1


def test_the_acceleration_limit_keeps_the_ratio_and_never_delays_a_stop():
    bench = centred(max_acceleration=1.0)

    commands = np.array([bench.send([0.5, 1.0]) for _ in range(50)])

    assert commands[[0, 19, -1], 0] == pytest.approx([0.05, 1, 2])
    assert commands[:, 5] / commands[:, 0] == pytest.approx(0.75)
    assert bench.send([0, 0]) == ZERO


def test_under_the_acceleration_limit_a_new_turn_does_not_brake():
    bench = centred(max_acceleration=1.0)
    bench.hold(0.5, 2)

    assert bench.send([1.0, 0.5])[0] == pytest.approx(1.0)


@pytest.mark.parametrize(("stick", "rises"), [([0, 0, 1], True), ([1, 0, 0], False)])
def test_full_strafe_asks_for_more_speed_and_full_steer_does_not(stick, rises):
    bench = centred(fixed_sensitivity=0.5, **{"axis_linear.y": 2, "scale_linear.y": 1})
    bench.send([0, 0, 0])
    bench.send(stick)
    bench.set(fixed_sensitivity=1.0)

    bench.send(stick)

    assert bench.path.sensitivity == pytest.approx(0.5 * math.exp(0.0025 * rises))
