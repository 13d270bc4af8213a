import math

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pads import Bench, centred

from beat_core.settings.parameters import AXES, SCALES, TURBO_SCALES
from beat_core.teleop.intent import ZERO, Intent


def test_turbo_is_never_evidence():
    bench = centred(mode="adapt", enable_turbo_button=1)
    for n in range(400):
        bench.odom(bench.now, 1.0)
        bench.send([0.01 * (n % 2), 0.9], (1, 1))

    assert bench.path.intent.turbo
    assert not bench.adapter.counts.any()


@pytest.mark.parametrize("share", [1.01, -3, math.nan, math.inf])
def test_no_device_can_pass_the_scales_or_drive_by_claiming_to_be_centred(share):
    path, half = centred().path, [0.5, 0, 0, 0, 0, 0]

    assert path.drive(0.1, Intent(half, centred=False), 1.0) == [1, 0, 0, 0, 0, 0]
    assert path.drive(0.2, Intent([0.5, 0, 0, 0, 0, share], centred=False), 1.0) == ZERO
    assert path.drive(0.3, Intent(half, centred=True), 1.0) is None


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
