import math

import pytest
from pads import centred

from beat_core.teleop.intent import ZERO, Intent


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


def test_a_device_that_only_claims_to_be_centred_does_not_rearm_from_a_backlog():
    path, half = centred().path, [0.5, 0, 0, 0, 0, 0]
    path.tick(1.0, 1.0)

    for now in (2.0, 2.001):
        path.drive(now, Intent(half, centred=True), 1.0)

    assert path.drive(2.2, Intent(half, centred=False), 1.0) is None
