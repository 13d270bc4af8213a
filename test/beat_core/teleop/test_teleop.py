import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pads import Bench, centred

from beat_core.settings.parameters import AXES, SCALES, TURBO_SCALES, Settings
from beat_core.teleop.intent import ZERO, Intent


def test_axes_are_clamped():
    assert centred().send([-7, 1.2]) == [2, 0, 0, 0, 0, -3]


def test_inverted_reverse_turns_the_other_way_only_when_backing():
    bench = centred(inverted_reverse=True)

    assert [bench.send([0.5, forward])[5] for forward in (0.5, -0.5)] == [1.5, -1.5]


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


def test_turbo_is_never_evidence():
    bench = centred(mode="adapt", enable_turbo_button=1)
    for n in range(400):
        bench.odom(bench.now, 1.0)
        bench.send([0.01 * (n % 2), 0.9], (1, 1))

    assert bench.path.intent.turbo
    assert not bench.adapter.counts.any()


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


def trip(bench, cause):
    match cause:
        case "silence":
            return bench.tick(0.6)
        case "nan" | "lost axes":
            return bench.send([0, math.nan] if cause == "nan" else [])
        case "new axis":
            return bench.set(**{"axis_linear.y": 0})
        case "new button":
            return bench.set(enable_turbo_button=3)
    return bench.set(**{"scale_linear.x": -2})


@pytest.mark.parametrize("intent", ["centre", "press anew"])
@pytest.mark.parametrize(
    "cause", ["silence", "nan", "lost axes", "new axis", "new button", "new sign"]
)
def test_after_a_stop_only_a_sign_of_intent_drives_again(cause, intent):
    bench = centred()
    bench.hold(1.0, 1)

    assert trip(bench, cause) == ZERO
    assert not bench.hold(1.0, 1).any()
    bench.send(*([[0, 0]] if intent == "centre" else [[0, 1], (0, 0, 0, 0)]))
    assert abs(bench.hold(1.0, 0.05)[0]) == 2


def test_a_scale_that_passes_through_zero_does_not_reverse_a_held_stick():
    bench = centred(**{"scale_linear_turbo.x": 4})  # unset, it would change its sign as well
    for scale in (0, -1):
        bench.hold(1.0, 1)
        bench.set(**{"scale_linear.x": scale})

    assert not bench.hold(1.0, 1).any()
    assert [bench.hold(0, 0.05)[0], bench.hold(1.0, 0.05)[0]] == [0, -1]


def test_a_backlog_is_not_acted_out_even_if_it_passes_through_the_centre():
    bench = centred()
    bench.hold(1.0, 1)
    bench.now += 2

    burst = [bench.send([0, forward], after=0.0005) for forward in [1] * 10 + [0] * 10 + [1] * 20]

    assert not any(any(command or ZERO) for command in burst)
    assert not bench.hold(1.0, 1).any()


def test_the_first_message_after_a_silence_never_drives_even_with_enable_pressed_anew():
    bench = centred()
    bench.hold(0, 1, (0, 0, 0, 0))
    bench.tick(1)

    assert [bench.hold(1.0, 0.05)[0], bench.hold(1.0, 0.05)[0]] == [0, 2]


def test_after_a_halt_only_a_centred_stick_drives_again_and_not_one_from_the_backlog():
    bench = centred(joy_timeout=0)
    bench.hold(1.0, 1)

    assert bench.path.halt() == ZERO
    backlog = [bench.send([0, forward], after=0.001) for forward in (0, 0, 1, 1)]
    pressed_anew = [bench.hold(1.0, 0.2, (enable, 0, 0, 0)).any() for enable in (0, 1)]

    assert not any(any(command or ZERO) for command in backlog)
    assert pressed_anew == [False, False]
    assert [bench.hold(0, 0.05)[0], bench.hold(1.0, 0.05)[0]] == [0, 2]


@pytest.mark.parametrize("share", [1.01, -3, math.nan, math.inf])
def test_no_device_can_pass_the_scales_or_drive_by_claiming_to_be_centred(share):
    path, half = centred().path, [0.5, 0, 0, 0, 0, 0]

    assert path.drive(0.1, Intent(half, centred=False), 1.0) == [1, 0, 0, 0, 0, 0]
    assert path.drive(0.2, Intent([0.5, 0, 0, 0, 0, share], centred=False), 1.0) == ZERO
    assert path.drive(0.3, Intent(half, centred=True), 1.0) is None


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


index, scale = st.integers(-1, 3), st.floats(-3, 3)
CHANGES = st.one_of(
    *(
        st.fixed_dictionaries({name: index})
        for name in (*AXES, "enable_button", "enable_turbo_button", "level_up_button")
    ),
    *(st.fixed_dictionaries({name: scale}) for name in SCALES + TURBO_SCALES),
    *(
        st.fixed_dictionaries({name: st.floats(0.01, 1)})
        for name in ("fixed_sensitivity", "expo", "max_acceleration")
    ),
    *(
        st.fixed_dictionaries({name: st.booleans()})
        for name in ("require_enable_button", "inverted_reverse")
    ),
    st.fixed_dictionaries({"mode": st.sampled_from(["adapt", "fixed", "train", "observe"])}),
)
axis = st.one_of(st.floats(-1, 1), st.just(0.0), st.floats())
MESSAGES = st.tuples(
    st.one_of(st.lists(axis, min_size=4, max_size=4), st.lists(axis, max_size=5)),
    st.lists(st.integers(0, 1), max_size=4),
    st.sampled_from([0, 0.001, 0.05, 0.05, 0.05, 0.7]),
)


@settings(max_examples=150)
@given(st.lists(st.booleans().flatmap(lambda joy: MESSAGES if joy else CHANGES), max_size=30))
@example([{"scale_linear.x": 5e-324}, {"mode": "adapt"}, ([0, 1, 0, 0], [1], 0.05)])
def test_every_command_is_finite_within_the_scales_and_zero_unless_enabled(events):
    bench = Bench()
    for event in events:
        if isinstance(event, dict):
            assert bench.set(**event) in (None, ZERO)
            continue
        command, now = bench.send(*event) or ZERO, bench.learning.settings
        down = {i for i, value in enumerate(event[1]) if value}
        turbo = now["enable_turbo_button"] in down
        enabled = turbo or now["enable_button"] in down or not now["require_enable_button"]
        for value, name in zip(command, TURBO_SCALES if turbo else SCALES, strict=True):
            assert abs(value) <= abs(now[name]) * enabled
    assert not bench.learning.fault


def test_a_device_that_only_claims_to_be_centred_does_not_rearm_from_a_backlog():
    path, half = centred().path, [0.5, 0, 0, 0, 0, 0]
    path.tick(1.0, 1.0)

    for now in (2.0, 2.001):
        path.drive(now, Intent(half, centred=True), 1.0)

    assert path.drive(2.2, Intent(half, centred=False), 1.0) is None


def test_a_new_frozen_timeout_withdraws_the_report_of_a_frozen_pad():
    bench = centred(frozen_timeout=1)
    bench.hold(0.5, 4)
    assert bench.path.frozen

    bench.set(frozen_timeout=0)

    assert not bench.path.frozen


@pytest.mark.parametrize(("stick", "rises"), [([0, 0, 1], True), ([1, 0, 0], False)])
def test_full_strafe_asks_for_more_speed_and_full_steer_does_not(stick, rises):
    bench = centred(fixed_sensitivity=0.5, **{"axis_linear.y": 2, "scale_linear.y": 1})
    bench.send([0, 0, 0])
    bench.send(stick)
    bench.set(fixed_sensitivity=1.0)

    bench.send(stick)

    assert bench.path.sensitivity == pytest.approx(0.5 * math.exp(0.0025 * rises))
