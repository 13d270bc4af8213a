"""The guard in closed loop with a base that lags."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rooms import (
    BOX,
    DISC,
    FIRST,
    HALL,
    STEP,
    Base,
    command_for,
    doorway,
    guarded,
    post,
    ranges_of,
    wall_at,
)

from beat_core.robot import counting


@pytest.mark.parametrize(
    ("footprint", "stick", "yaw", "nose"),
    [
        (DISC, (1, 0), 0, 0.3),
        (DISC, (1, 0), 1.0, 0.3),
        (BOX, (1, 0), 0, 0.5),
        (BOX, (-1, 0), math.pi, 0.3),
        (BOX, (0, 0, 1), -math.pi / 2, 0.25),
    ],
)
def test_full_stick_at_a_wall_stops_just_short_of_it(footprint, stick, yaw, nose):
    base = Base(guarded(footprint), wall_at(3), yaw=yaw)
    while abs(base.velocity) > 0.02 or base.ticks < 20:
        base.drive(stick, 0.05)

    assert 0.005 < 3 - nose - base.place.real < 0.1
    assert base.ticks / 20 < 7


def test_a_chair_leg_stops_the_robot():
    places = Base(guarded(), [*HALL, *post(3 + 0.1j, 0.02)]).drive((1, 0), 5)

    assert 0.31 < np.abs(places - (3 + 0.1j)).min() < 0.42


def test_a_hard_stop_short_of_something_that_appears_is_no_collision():
    adapter, x, v = guarded(), 0.0, 0.6
    for t in np.arange(0, 4, 0.05):
        adapter.odom(t, x, 0, 0, v, 0)
        adapter.scan(t, ranges_of(wall_at(1.6) if x > 1.19 else HALL, complex(x)), FIRST, STEP)
        adapter.joy(t, 0.5, 0.01 * math.sin(t))
        v += np.clip(adapter.command.v - v, -2.5 / 20, 2.5 / 20)
        x += v / 20

    assert 1.24 < x < 1.28
    assert adapter.events == 0


@pytest.mark.parametrize("ranges", [None, [0.0] * 720, []])
def test_a_lidar_that_fails_does_not_start_a_robot_that_it_held(ranges):
    adapter, speeds = guarded(), []
    adapter.scan(0, ranges_of(wall_at(0.33)), FIRST, STEP)
    for t in np.arange(0, 6, 0.1):
        if ranges is not None:
            adapter.scan(t, ranges, FIRST, STEP)
        adapter.joy(t, 1, 0)
        speeds.append(adapter.command.v)

    assert max(speeds[:19]) == 0
    assert max(speeds[:49]) == pytest.approx(0.08)
    assert speeds[-1] > 0


def test_a_base_that_is_too_fast_is_asked_for_less_by_as_much():
    speeds = []
    for measured in (0.0, 0.8):
        adapter = guarded()
        adapter.odom(0, 0, 0, 0, measured, 0)
        adapter.scan(0, ranges_of(wall_at(1)), FIRST, STEP)
        adapter.joy(0, 1, 0)
        speeds.append(adapter.command.v)

    assert speeds[1] == pytest.approx(speeds[0] - (0.8 - speeds[0]))


def test_the_tighter_curve_that_slowing_brings_is_checked_too():
    ahead, inside = wall_at(0.55), post(0.2 + 0.4j, 0.04)

    one, both = (command_for(ranges_of([*ahead, *more]), (1, 0.5)).v for more in ([], inside))

    assert command_for(ranges_of([*HALL, *inside]), (1, 0.5)).v == 1.2
    assert both < one - 0.03


def test_between_scans_the_obstacles_turn_with_the_robot():
    adapter = guarded()
    adapter.odom(0, 0, 0, 0, 0, math.pi)
    adapter.scan(0, ranges_of([*HALL, *post(0.4j, 0.1)]), FIRST, STEP)
    adapter.joy(0.5, 0, 1)
    adapter.odom(0.5, 0, 0, 0, 0, 0)

    adapter.joy(0.5, 1, 0)

    assert adapter.command.v < 0.05


def test_a_blind_box_turns_only_as_fast_as_its_corners_may_move():
    assert command_for([], (0, 1), BOX).omega == pytest.approx(0.2 / BOX.reach)


def test_a_footprint_in_the_settings_guards_like_one_that_is_passed():
    adapter = guarded(None, robot_radius=0.3)
    adapter.scan(0, ranges_of(wall_at(0.32)), FIRST, STEP)

    adapter.joy(0, 1, 0)

    assert adapter.command.v == 0


@pytest.mark.parametrize("footprint", [DISC, BOX])
def test_moving_away_from_an_obstacle_inside_the_margin_is_free(footprint):
    ranges = ranges_of(wall_at(0.51 if footprint is BOX else 0.31))

    assert [command_for(ranges, (way, 0), footprint).v for way in (1, -1)] == [0, -1.2]


def test_a_round_robot_turns_freely_at_a_wall_and_a_box_does_not_swing_into_it():
    beside = ranges_of([*HALL, (0.3 + 0.27j, 3 + 0.27j)])

    assert command_for(ranges_of(wall_at(0.31)), (1, 1))[:2] == (0, 1.9)
    assert command_for(beside, (0, 1), BOX).omega < 0.05
    assert command_for(beside, (0, -1), BOX).omega < -0.3


@pytest.mark.parametrize(("footprint", "width"), [(DISC, 0.6), (BOX, 0.5)])
def test_a_doorway_with_5_cm_to_spare_is_passed_and_a_wide_one_at_full_speed(footprint, width):
    narrow, wide = (Base(guarded(footprint), doorway(2, width + spare)) for spare in (0.05, 0.2))

    assert narrow.drive((1, 0), 7)[-1].real > 3
    assert np.diff(wide.drive((1, 0), 4).real)[30:].min() * 20 > 1.19


@pytest.mark.parametrize(("spare", "speed"), [(0.02, 0.2), (0.08, 1.2)])
def test_a_wall_alongside_never_stops_the_robot(spare, speed):
    side = 1j * (0.3 + spare)

    assert command_for(ranges_of([*HALL, (side - 9, side + 9)])).v == pytest.approx(speed)


def test_the_arc_is_checked_and_not_the_straight_line():
    ranges = ranges_of([*HALL, *post(0.7 + 0.6j, 0.1)])

    left, straight, right = (command_for(ranges, (1, steer)).v for steer in (0.9, 0, -0.9))

    assert left < 0.8
    assert straight == right == 1.2


def test_a_robot_that_is_still_turning_is_slowed_for_what_lies_on_that_curve():
    adapter = guarded()
    adapter.odom(0, 0, 0, 0, 1.0, 1.4)
    adapter.scan(0, ranges_of([*HALL, *post(0.7 + 0.6j, 0.1)]), FIRST, STEP)

    adapter.joy(0, 1, 0)

    assert adapter.command.v < 0.8


@pytest.mark.parametrize("odometry", [True, False])
def test_between_scans_the_obstacles_move_with_the_robot(odometry):
    adapter, speeds = guarded(), []
    adapter.scan(0, ranges_of(wall_at(1.9)), FIRST, STEP)
    for t in (0, 0.25, 0.5):
        if odometry:
            adapter.odom(t, 1.2 * t, 0, 0, 1.2, 0)
        adapter.joy(t, 1, 0)
        speeds.append(adapter.command.v)

    assert speeds[0] == 1.2 > speeds[1] > speeds[2] + 0.05


def test_one_wild_twist_does_not_sweep_the_obstacles_away():
    adapter = guarded()
    adapter.scan(0, ranges_of(wall_at(0.33)), FIRST, STEP)
    adapter.odom(0, 0, 0, 0, -65535, 0)

    adapter.joy(0.05, 1, 0)

    assert adapter.command.v == 0


def test_with_no_scans_the_robot_is_slow_and_nothing_is_learned():
    base = Base(guarded(), HALL, scan_every=10**6)
    base.drive((1, 0), 1)

    base.drive((1, 0), 10)

    assert base.adapter.command.v == pytest.approx(0.2)
    assert base.adapter.counts[:, counting.SECONDS].sum() < 1


def test_stopping_for_walls_and_backing_away_is_neither_a_collision_nor_a_doubt():
    base = Base(guarded(), [*wall_at(6), (-9 - 9j, -9 + 9j)])
    for _ in range(4):
        base.place = 0j
        base.drive((1, 0), 7.5)
        base.drive((-0.6, 0), 1.5)

    guarded_seconds = base.adapter.counts[9:, counting.SECONDS].sum()
    assert (base.adapter.events, base.adapter.observer.problems) == (0, [])
    assert guarded_seconds > 30


@pytest.mark.parametrize("last_push", [1, 0, -1])
def test_a_crash_that_weak_brakes_cause_under_the_guard_is_one_collision(last_push):
    adapter, x, v = guarded(), 0.0, 1.2
    for t in np.arange(0, 8, 0.05):
        adapter.odom(t, x, 0, 0, v, 0)
        adapter.scan(t, ranges_of(wall_at(4), complex(x)), FIRST, STEP)
        adapter.joy(t, -0.6 if t > 5 else 1 if x < 3.3 else last_push, 0.01 * math.sin(t))
        v += np.clip(adapter.command.v - v, -0.3 / 20, 0.3 / 20)
        x, v = (x + v / 20, v) if x + v / 20 < 3.695 else (3.695, 0.0)

    assert adapter.events == 1


def test_a_wall_that_the_lidar_misses_is_still_a_collision():
    adapter = guarded()
    for n in range(200):
        t = n / 20
        forward, v = (1, 1.2) if t < 5 else (1, 0) if t < 6 else (-0.6, -0.7)
        adapter.odom(t, math.nan, 0, 0, v, 0)
        adapter.scan(t, ranges_of(HALL), FIRST, STEP)
        adapter.joy(t, forward, 0.02 * math.sin(t))

    assert adapter.events == 1


@pytest.mark.parametrize("values", [{"guard": False}, {"mode": "observe"}])
def test_a_guard_that_only_reports_changes_no_command(values):
    base = Base(guarded(**values), wall_at(0.4))

    base.drive((1, 0), 0.05)

    assert base.adapter.command.v == 1.2
    assert base.adapter.lookout.ruling.travel < 0.1


def test_with_no_footprint_scans_are_ignored():
    assert command_for(ranges_of(wall_at(0.31)), footprint=None).v == 1.2


def test_weaker_brakes_and_a_longer_reaction_slow_the_robot_sooner():
    speeds = []
    for values in ({}, {"braking": 0.3}, {"reaction_time": 1.5}):
        base = Base(guarded(**values), wall_at(1.84))
        base.drive((1, 0), 0.05)
        speeds.append(base.adapter.command.v)

    assert speeds[0] == pytest.approx(1.2, abs=0.01)
    for speed, braking, reaction in zip(speeds[1:], (0.3, 1.0), (0.6, 1.5), strict=True):
        assert speed * reaction + speed**2 / (2 * braking) == pytest.approx(1.5, abs=0.02)


share = st.floats(-1, 1)
MOMENTS = st.tuples(
    st.lists(st.one_of(st.floats(0, 2), st.floats()), max_size=40),
    st.tuples(share, share, share),
    st.tuples(*[st.one_of(st.floats(-2, 2), st.floats())] * 3),
    st.sampled_from([0, 0.05, 0.2, 3, -1]),
)


@settings(max_examples=60)
@given(st.sampled_from([DISC, BOX]), st.lists(MOMENTS, max_size=12))
@pytest.mark.filterwarnings("error")
def test_whatever_comes_in_the_guard_only_ever_slows(footprint, moments):
    adapter, t = guarded(footprint), 0.0
    for ranges, stick, (v, omega, lateral), gap in moments:
        t += gap
        adapter.odom(t, 0, 0, 0, v, omega, lateral)
        adapter.scan(t, ranges, FIRST, math.tau / 40)
        adapter.joy(t, *stick)

        for sent, asked in zip(adapter.command, np.multiply(stick, (1.2, 1.9, 1.2)), strict=True):
            assert min(asked, 0) <= sent <= max(asked, 0)
