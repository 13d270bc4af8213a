"""The closed-form geometry, against answers by hand and against moving the robot in small steps."""

import math

import numpy as np
import pytest
from rooms import BOX, DISC

from beat_core import Footprint
from beat_core.teleop.guard.sweep import gap, last_crossing, seconds_to_touch

FORK = Footprint.polygon(
    [
        [0.6, 0.3],
        [-0.3, 0.3],
        [-0.3, -0.3],
        [0.6, -0.3],
        [0.6, -0.15],
        [0.1, -0.15],
        [0.1, 0.15],
        [0.6, 0.15],
    ]
)


def seconds(footprint, point, travel, turn, margin=0.0):
    motion = np.array([[travel]], complex), np.array([[turn]], float)
    points = np.array([[point]], np.complex64)
    return seconds_to_touch(footprint, points, *motion, np.array([50.0]), np.array([margin])).item()


@pytest.mark.parametrize(
    ("footprint", "point", "travel", "turn", "expected"),
    [
        (DISC, 2.3, 1, 0, 2.0),
        (DISC, 2.3, -1, 0, math.inf),
        (DISC, 2 + 0.31j, 1, 0, math.inf),
        (DISC, 0.31, 0, 2, math.inf),
        (DISC, 1 + 1j, 1, 1, math.pi / 2 - 2 * math.asin(0.15)),
        (BOX, 2.5 + 0.2j, 2, 0, 1.0),
        (BOX, -1.3, -0.5, 0, 2.0),
        (BOX, 0.4 + 1.25j, 0.5j, 0, 2.0),
        (BOX, 0.5j, 0, 1, math.pi / 3),
        (FORK, 1.1, 1, 0, 1.0),
        (FORK, 1.1 + 0.2j, 1, 0, 0.5),
    ],
)
def test_times_worked_out_by_hand(footprint, point, travel, turn, expected):
    assert seconds(footprint, point, travel, turn) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("footprint", [DISC, BOX])
def test_a_margin_widens_the_outline(footprint):
    beside = 2 + 1j * (0.28 if footprint is BOX else 0.33)

    assert seconds(footprint, beside, 1, 0) == math.inf
    assert 1.4 < seconds(footprint, beside, 1, 0, margin=0.05) < 1.9


@pytest.mark.parametrize("footprint", [DISC, BOX, FORK])
def test_any_motion_touches_when_small_steps_say_so(footprint, rng):
    t, touches = np.arange(0, 1.5, 0.001), 0
    for _ in range(400):
        point, travel = rng.uniform(-1, 1, (2, 2)) @ [1, 1j]
        travel, turn = travel * (rng.random() < 0.8), rng.uniform(-2, 2)
        heading = np.exp(1j * turn * t)
        seen = (point - 0.001 * np.cumsum(travel * heading)) / heading
        inside = np.abs(seen) < footprint.reach
        if footprint.corners:
            to_corners = np.array(footprint.corners)[:, None] - seen
            winding = np.angle(np.roll(to_corners, -1, axis=0) / to_corners).sum(axis=0)
            inside = winding > np.pi
        if not inside[:3].any():
            touches += inside.any()
            expected = t[inside.argmax()] if inside.any() else 1.5
            assert min(seconds(footprint, point, travel, turn), 1.5) == pytest.approx(
                expected, abs=0.02
            )

    assert touches > 30


def test_the_gap_is_to_the_nearest_edge_or_corner():
    points = np.array([[1.0, 0.45j, 0.8 + 0.65j]])

    assert gap(BOX, points) == pytest.approx(np.array([[0.5, 0.2, 0.5]]))


def test_a_beam_leaves_the_robot_at_its_outline():
    beams = np.array([1, -1, 1j], complex)

    assert last_crossing(BOX, 0.4 + 0j, beams) == pytest.approx([0.1, 0.7, 0.25])
    assert last_crossing(DISC, 0.5 + 0j, beams) == pytest.approx([0, 0.8, 0])
