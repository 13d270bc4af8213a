import math
from types import SimpleNamespace

import pytest

from beat_core.settings.parameters import Settings
from beat_core.teleop.guard.mountings import Frames

HALF = math.sqrt(0.5)


def joint(parent, child, at=(0, 0, 0), q=(0, 0, 0, 1)):
    translation, rotation = (SimpleNamespace(**dict(zip("xyzw", v, strict=False))) for v in (at, q))
    transform = SimpleNamespace(translation=translation, rotation=rotation)
    return SimpleNamespace(
        header=SimpleNamespace(frame_id=parent), child_frame_id=child, transform=transform
    )


def mounting(*joints, **values):
    frames = Frames()
    frames.hear(joints, static=True)
    return frames.mounting(Settings().changed(values), 0, "laser")


def test_a_chain_of_frames_is_followed():
    mast = joint("/base_link", "mast", (0.2, 0, 0.5), (0, 0, HALF, HALF))

    assert mounting(mast, joint("mast", "/laser", (0.1, 0, 0))) == pytest.approx(
        (0.2 + 0.1j, 1j, -1)
    )


def test_the_base_and_the_lidar_may_hang_from_a_common_frame():
    base = joint("chassis", "base_link", (0.1, 0, 0), (0, 0, HALF, HALF))

    assert mounting(base, joint("chassis", "laser", (0.3, 0, 0))) == pytest.approx((-0.2j, -1j, 1))


def test_a_lidar_that_is_upside_down_sweeps_the_other_way():
    assert mounting(joint("base_link", "laser", q=(1, 0, 0, 0))) == pytest.approx((0, 1, -1j))


def test_scan_pose_wins_over_tf_and_a_scan_in_the_base_frame_needs_neither():
    elsewhere = joint("base_link", "laser", (0.5, 0, 0))

    assert mounting(elsewhere, scan_pose=[0.1, 0, math.pi]) == pytest.approx((0.1, -1, -1j))
    assert mounting(base_frame="laser") == (0, 1, 1j)


@pytest.mark.parametrize(
    "joints",
    [
        [],
        [joint("odom", "laser")],
        [joint("a", "laser"), joint("laser", "a")],
        [joint("base_link", "laser", q=(0, 0, 0, 0))],
        [joint("base_link", "laser", (math.nan, 0, 0))],
        [joint("base_link", "laser", q=(HALF, 0, 0, HALF))],
    ],
)
def test_a_missing_circular_broken_or_upright_mounting_is_unknown(joints):
    assert mounting(*joints) is None


def test_a_lidar_that_moves_is_followed():
    frames, settings = Frames(), Settings()
    for x in (0.1, 0.2):
        frames.hear([joint("base_link", "laser", (x, 0, 0))], static=False)

        assert frames.mounting(settings, 0, "laser").origin == x
    assert not frames.is_fixed(settings, "laser")
