import numpy as np
import pytest
from pads import Bench, centred

from beat_core.settings.parameters import Settings
from beat_core.teleop.intent import ZERO


def test_axes_are_clamped():
    assert centred().send([-7, 1.2]) == [2, 0, 0, 0, 0, -3]


def test_inverted_reverse_turns_the_other_way_only_when_backing():
    bench = centred(inverted_reverse=True)

    assert [bench.send([0.5, forward])[5] for forward in (0.5, -0.5)] == [1.5, -1.5]


def test_a_turbo_scale_has_its_own_sign():
    bench = centred(enable_turbo_button=1, **{"scale_linear.x": -2, "scale_linear_turbo.x": 4})

    assert [bench.send([0, 1], buttons)[0] for buttons in ((1, 0), (0, 1))] == [-2, 4]


def test_an_unset_turbo_scale_follows_the_sign_of_the_normal_one():
    assert Settings({"scale_angular.yaw": -0.4})["scale_angular_turbo.yaw"] == -1.0


def test_the_response_curve_is_finer_at_the_centre_monotonic_symmetric_and_keeps_the_ratio():
    bench = centred(expo=0.6)

    speeds = np.array([bench.send([0, forward])[0] for forward in np.linspace(-1, 1, 11)])
    both = bench.send([0.2, 0.4])

    assert speeds[[6, 10]] == pytest.approx([2 * 0.2 * (0.4 + 0.6 * 0.04), 2])
    assert (np.diff(speeds) > 0).all()
    assert speeds == pytest.approx(-speeds[::-1])
    assert both[5] / both[0] == pytest.approx(0.75)


@pytest.mark.parametrize("cure", ["centre", "unmap"])
def test_a_stick_that_is_taken_for_a_trigger_never_drives_straight_for_a_hard_turn(cure):
    bench = centred()
    for _ in range(45):
        bench.send([1, 0.7], (0, 0, 0, 0))

    assert not any(any(bench.send([turn, 0.7]) or ZERO) for turn in (1, 1, 0.9, 1))
    assert "so nothing moves: centre it" in bench.pad.problems[0]
    if cure == "unmap":
        bench.set(**{"axis_angular.yaw": -1})
        bench.send([1, 0])
    assert bench.send([cure == "unmap", 0.7]) == [1.4, 0, 0, 0, 0, 0]


@pytest.mark.parametrize(("rests", "speed"), [(5, 0), (0.5, 2)])
def test_an_axis_that_rests_at_full_scale_before_enable_is_a_trigger_until_centred(rests, speed):
    bench, idle = Bench(), (0, 0, 0, 0)
    for value, seconds in ((0, 1), (-1, 0.3), (1, rests)):
        bench.hold(value, seconds, idle)

    assert set(bench.hold(1.0, 5)) == {speed}
    assert any("as a trigger does" in warning for warning in bench.warnings) == (not speed)
    assert [bench.hold(0, 0.05)[0], bench.hold(1.0, 0.05)[0], bench.pad.problems] == [0, 2, []]


@pytest.mark.parametrize(("centred_for", "speed"), [(0.1, 0), (1, 2)])
def test_a_squeeze_does_not_clear_a_trigger_but_a_rest_at_the_centre_does(centred_for, speed):
    bench, idle = Bench(), (0, 0, 0, 0)
    for value, seconds in ((1, 1), (0, 0.1), (-1, 0.3), (0, centred_for), (1, 0.5)):
        bench.hold(value, seconds, idle)

    assert set(bench.hold(1.0, 1)) == {speed}
