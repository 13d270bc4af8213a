"""The guard within the command path, and what the operator is told."""

import pytest
from pads import Bench, centred
from rooms import FIRST, HALL, STEP, ranges_of, wall_at

from beat_core.teleop.guard.lidar import Mounting, Scan
from beat_core.teleop.intent import ZERO
from beat_core.teleop.status import status


def see(bench, walls, after=0.01):
    bench.now += after
    return bench.path.see(bench.now, Scan(ranges_of(walls)[None], FIRST, STEP), Mounting(), 0)


def driving(walls=HALL, **values):
    bench = centred(robot_radius=0.3, **values)
    see(bench, walls)
    bench.send([0, 0.5])
    return bench


def told(bench, blindness=""):
    return status(bench.path, bench.learning.level, blindness)


@pytest.mark.parametrize("mode", ["adapt", "fixed", "train"])
def test_a_scan_stops_the_robot_while_the_stick_is_still_and_the_next_lets_it_go(mode):
    bench = driving(mode=mode)
    speed = bench.path.command[0]

    assert see(bench, HALL) is None
    assert see(bench, wall_at(0.32)) == ZERO
    assert see(bench, HALL)[0] == speed > 0


@pytest.mark.parametrize("cause", ["released", "silent", "timed out", "remapped", "halted"])
def test_a_scan_never_starts_a_robot_that_has_been_stopped(cause):
    bench = driving(wall_at(0.32))
    if cause == "released":
        bench.send([0, 0.5], (0, 0, 0, 0))
    elif cause == "remapped":
        bench.set(enable_turbo_button=3)
    elif cause == "halted":
        bench.path.halt()
    elif cause == "timed out":
        bench.tick(0.6)

    assert see(bench, HALL, after=0.6 if cause == "silent" else 0.01) is None


def test_turbo_does_not_defeat_the_guard():
    bench = driving(wall_at(0.32), enable_turbo_button=1)

    assert bench.send([0, 1], (0, 1)) == ZERO


def test_in_observe_mode_it_only_reports():
    bench = driving(wall_at(0.32), mode="observe")

    assert bench.path.command[0] == 1
    assert told(bench).startswith("Not guarded: there is an obstacle ahead")
    assert bench.tick(0.3) is None


def test_when_scans_stop_the_timer_slows_a_robot_whose_pad_sends_only_changes():
    bench = driving(joy_timeout=0)

    assert bench.tick(0.7)[0] == pytest.approx(0.2)


def test_a_robot_that_is_held_can_turn_away_at_once_under_an_acceleration_limit():
    bench = driving(wall_at(0.32), max_acceleration=1.0)

    turns = [(see(bench, wall_at(0.32)), bench.send([0.1, 1]))[1][5] for _ in range(5)]

    assert turns[-1] == pytest.approx(0.3)


def test_the_footprint_can_be_set_changed_and_cleared_while_the_node_runs():
    bench, speeds = centred(), []
    for radius in (0.3, 0.49, 0):
        bench.set(robot_radius=radius)
        bench.send([0, 0])
        see(bench, wall_at(0.5))
        speeds.append(bench.send([0, 1])[0])

    assert 0.3 > speeds[0] > speeds[1] == 0
    assert speeds[2] == 2


def test_a_new_footprint_does_not_let_go_of_a_robot_that_is_held():
    bench = driving(wall_at(0.33))

    bench.set(robot_radius=0.35)

    assert bench.send([0, 0.5]) == ZERO
    assert not bench.path.interlock.armed
    see(bench, wall_at(0.33))
    assert [bench.send([0, forward]) for forward in (0, 0.5)] == [ZERO, ZERO]


def test_a_blind_lidar_is_named_even_where_the_guard_only_reports():
    assert told(driving(guard=False), "it is covered") == "Not guarded: it is covered."


def test_the_status_says_why_the_robot_is_slow_or_stopped_and_what_to_do():
    bench = driving(fixed_sensitivity=0.8)
    said = [told(Bench()), told(bench), told(bench, "the lidar is off")]
    for x in (0.7, *[0.32] * 25):
        see(bench, wall_at(x))
        bench.send([0, 0.5], after=0.1)
        said.append(told(bench))
    bench.send([0, float("nan")])

    assert list(dict.fromkeys([*said, told(bench)])) == [
        "Stopped: no input is coming. Check the link, and then centre the stick.",
        "Ready, at 80% of full speed.",
        "Limited to 0.2 m/s: the lidar is off.",
        "Slowed for an obstacle ahead: steer clear of it to go faster.",
        "Stopped for an obstacle ahead: move away, or keep pushing to creep up to it.",
        "Creeping up to the obstacle ahead, because you insist: let go to stop.",
        "Stopped: centre the stick to drive on.",
    ]
