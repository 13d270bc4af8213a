"""Insisting, creeping into contact, and what the guard keeps once it is too close to see."""

import math

import numpy as np
import pytest
from rooms import (
    BOX,
    DISC,
    FIRST,
    HALL,
    STEP,
    Base,
    guarded,
    post,
    ranges_of,
    wall_at,
)


def test_an_operator_who_insists_creeps_into_contact_and_that_is_no_collision():
    base = Base(guarded(), wall_at(0.36))

    speeds = np.diff(base.drive((1, 0), 5).real) * 20

    assert speeds[25:35].max() < 0.02
    assert speeds[-20:] == pytest.approx(0.08, abs=0.005)
    assert base.place.real + 0.3 > 0.36
    base.drive((-1, 0), 2)
    base.adapter.end_drive()
    assert base.adapter.events == 0


@pytest.mark.parametrize(("footprint", "nose"), [(DISC, 0.3), (BOX, 0.5)])
@pytest.mark.parametrize("thin", [True, False])
def test_what_the_robot_has_crept_into_holds_it_to_a_creep_even_inside_the_outline(
    footprint, nose, thin
):
    walls = [*HALL, *post(nose + 0.115)] if thin else wall_at(nose + 0.1)
    base, speeds = Base(guarded(footprint), walls, ends_at=0.15), []

    for stick, seconds in (((1, 0), 12), ((0, 0), 1), ((1, 0), 4)):
        for _ in range(20 * seconds):
            base.drive(stick, 0.05)
            speeds.append(base.adapter.command.v)

    assert base.place.real == 0.15
    assert max(speeds[20:]) == pytest.approx(0.08, abs=1e-3)
    base.drive((-1, 0), 0.05)
    assert base.adapter.command.v == -1.2


def pressed_on_a_post(**base):
    base = Base(guarded(), [*HALL, *post(0.415)], ends_at=0.15, **base)
    base.drive((1, 0), 6)
    return base


def fastest(base, stick, seconds):
    return max((base.drive(stick, 0.05), base.adapter.command.v)[1] for _ in range(20 * seconds))


def test_steering_while_pressed_on_a_post_does_not_lose_it():
    assert fastest(pressed_on_a_post(), (1, 0.05), 4) < 0.081


@pytest.mark.parametrize("range_min", [0.2, 0.26, 0.29])
def test_a_post_inside_the_outline_is_kept_when_it_passes_below_the_least_range(range_min):
    assert fastest(pressed_on_a_post(range_min=range_min), (1, 0), 2) < 0.081


@pytest.mark.parametrize("seconds", [0.1, 6])
def test_bad_scans_do_not_erase_a_post_inside_the_outline(seconds):
    base = pressed_on_a_post()
    base.range_min = 50
    base.drive((1, 0), seconds)
    base.range_min = 0

    assert fastest(base, (1, 0), 1) < 0.081


def test_a_door_that_passed_through_a_masts_shadow_leaves_no_phantom():
    adapter = guarded()
    for t in np.arange(0, 4, 0.1):
        ranges = ranges_of(wall_at(0.34) if t < 3 else HALL)
        ranges[400:416] = 0.15
        adapter.scan(t, ranges, FIRST, STEP)
        adapter.joy(t, 1, 0)

    assert adapter.command.v == 1.2


def test_masts_that_read_minus_infinity_all_round_are_left_behind_by_creeping():
    adapter, ranges = guarded(), ranges_of(HALL)
    for middle in (90, 270, 450, 630):
        ranges[middle - 5 : middle + 5] = -math.inf
    for t in np.arange(0, 10, 0.1):
        adapter.odom(t, 0, 0, 0, adapter.command.v, 0)
        adapter.scan(t, ranges, FIRST, STEP)
        adapter.joy(t, 1, 0)

    assert adapter.command.v == 1.2


def test_once_a_pushed_door_has_swung_away_the_full_speed_is_back():
    base = Base(guarded(), wall_at(0.34), ends_at=0.08)
    base.drive((1, 0), 5)
    base.walls = HALL

    base.drive((1, 0), 0.15)

    assert base.adapter.command.v > 1.19


def test_a_post_that_comes_nearer_than_the_lidar_can_measure_is_not_forgotten():
    base = Base(guarded(), [*HALL, *post(2.05, 0.1)], range_min=0.5)

    places = base.drive((1, 0), 3.5)

    assert 0.3 < 2 - places[-1].real < 0.4


def test_pushing_for_long_at_what_is_too_close_to_measure_never_makes_it_the_robots_own():
    adapter, ranges = guarded(), ranges_of(HALL)
    ranges[340:380] = -math.inf
    for t in np.arange(0, 15, 0.1):
        adapter.scan(t, ranges, FIRST, STEP)
        adapter.joy(t, 1, 0)

        assert adapter.command.v < 0.081


def test_pushing_the_other_way_must_be_insisted_on_anew():
    adapter, speeds = guarded(), []
    for t in np.arange(0, 3, 0.1):
        adapter.scan(t, [0.32] * 720, FIRST, STEP)
        adapter.joy(t, 1 if t < 2.55 else -1, 0)
        speeds.append(adapter.command.v)

    assert speeds[25:] == pytest.approx([0.08, 0, 0, 0, 0])


def test_letting_go_ends_the_creep():
    base = Base(guarded(), wall_at(0.34))
    base.drive((1, 0), 2.2)
    assert base.adapter.command.v == pytest.approx(0.08, abs=0.001)

    base.drive((0, 0), 0.1)
    base.drive((1, 0), 1)

    assert base.adapter.command.v == 0


def test_someone_who_steers_along_the_inside_of_a_ring_never_creeps():
    adapter = guarded()
    for n in range(100):
        adapter.scan(n / 20, [0.33] * 360, FIRST, 2 * STEP)
        adapter.joy(n / 20, 1, 0.5)

        assert adapter.command[:2] == (0, 0.95)
