import numpy as np
import pytest
from pads import centred

from beat_core.teleop.intent import ZERO


def test_a_frozen_pad_eases_to_a_stop_says_why_and_then_needs_a_sign_of_intent():
    bench = centred()

    speeds = bench.hold(0.5, 25)

    assert speeds[[399, 410, 420, 441, -1]] == pytest.approx([1, 0.75, 0.5, 0, 0])
    assert (np.diff(speeds) <= 0).all()
    assert "Joy has not changed for frozen_timeout" in bench.warnings[0]
    assert not bench.hold(0.6, 1).any()
    assert [bench.hold(0, 0.05)[0], bench.hold(0.5, 0.05)[0]] == [0, 1]


def test_a_d_pad_that_is_eased_resumes_smoothly_on_any_change_even_of_an_unmapped_button():
    bench = centred(require_enable_button=False)
    assert bench.hold(1.0, 21.05)[-1] == pytest.approx(1)

    speeds = bench.hold(1.0, 20, (1, 0, 0, 1))

    assert speeds[[0, 5, -1]] == pytest.approx([1.25, 2, 2])


def test_a_stick_that_rests_a_little_off_centre_stops_creeping_and_still_drives():
    bench = centred(require_enable_button=False)

    assert not bench.hold(0.02, 50)[23 * 20 :].any()
    assert (bench.hold(0.5, 0.05)[0], bench.warnings) == (1, [])


def test_a_nan_on_an_unmapped_axis_hides_no_freeze_and_zero_turns_the_watch_off():
    pads = [centred(frozen_timeout=timeout) for timeout in (1, 0)]

    last = [[bench.send([0, 0.5, float("nan")]) for _ in range(100)][-1] for bench in pads]

    assert last == [None, [1, 0, 0, 0, 0, 0]]


def test_with_no_joy_timeout_a_silent_pad_is_eased_too():
    bench = centred(joy_timeout=0, frozen_timeout=1)
    bench.hold(0.5, 0.05)

    commands = [bench.tick(seconds) for seconds in (0.9, 1.1, 1.1)]

    assert commands == [None, pytest.approx([0.5, 0, 0, 0, 0, 0]), ZERO]


def ticks(bench, count):
    """Tick as the node does while no Joy comes, and return the last speed that was sent."""
    speed = None
    for _ in range(count):
        speed = (bench.tick(0.15) or [speed])[0]
    return speed


def test_one_change_from_a_pad_that_sends_only_changes_brings_the_full_speed_back():
    bench, told = centred(mode="observe", joy_timeout=0, frozen_timeout=1), []
    bench.adapter.joy = lambda _t, *stick, in_control: told.append((stick[0], in_control))
    bench.send([0, 1])
    assert 0 < ticks(bench, 19) < 0.2

    bench.send([0, 1], (1, 0, 0, 1), after=0.001)

    assert (ticks(bench, 3), told[-1]) == (2, (1, True))


@pytest.mark.parametrize(("timeout", "speed"), [(0, 2), (5, None)])
def test_a_silent_pad_gains_speed_only_if_silence_is_allowed(timeout, speed):
    bench = centred(joy_timeout=timeout, max_acceleration=1.0)
    bench.send([0, 1])

    assert ticks(bench, 25) == speed


def test_a_new_frozen_timeout_withdraws_the_report_of_a_frozen_pad():
    bench = centred(frozen_timeout=1)
    bench.hold(0.5, 4)
    assert bench.path.frozen

    bench.set(frozen_timeout=0)

    assert not bench.path.frozen
