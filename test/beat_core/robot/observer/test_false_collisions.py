"""What the operator meant, or what something else did, is never a collision."""

import math

import numpy as np
import pytest
from walls import (
    FORWARD,
    ODOMETRY,
    RATE,
    STEER,
    TIMES,
    WALLS,
    T,
    V,
    Walls,
    Watched,
    X,
    changed,
    clean,
    moved,
)

from beat_core import Model, RobotAdapter
from beat_core.robot import counting


@pytest.mark.parametrize("metres", [0.1, 0.3, 5.0])
@pytest.mark.parametrize("ticks", [1, 3, 8])
def test_a_pose_that_flips_between_two_places_adds_and_hides_no_collision(ticks, metres):
    rows = Walls(max_speed=0.7).rows()
    rows[:, X] += metres * (np.arange(len(rows)) // ticks % 2)

    assert Watched(rows, 0.7).adapter.events == WALLS.hits


@pytest.mark.parametrize("metres", [0.1, 0.3, 5.0])
def test_a_pose_that_jumps_now_and_then_adds_no_collision_and_lifts_nobody(metres):
    rows = Walls(max_speed=0.7).rows()
    rows[:, X] += metres * (np.arange(len(rows)) // 25 % 2)

    run = Watched(rows, 0.7)

    assert 0 < run.adapter.events <= WALLS.hits
    assert run.highest == run.start


@pytest.mark.parametrize("every", [1, 4])
def test_a_spike_in_the_twist_of_a_capped_base_is_no_collision(every):
    rows = changed(WALLS.rows(cap=0.2, echo=True), [V], 1.2, WALLS.phase(TIMES) == 0)

    assert Watched(rows, sent=np.arange(len(rows)) % every == 0).adapter.events == 0


def test_turbo_at_five_times_the_speed_is_no_fault_of_the_odometry():
    t, adapter = TIMES[: 20 * RATE], RobotAdapter(Model.starter(0.4, 1.9))
    stick, turbo = 0.9 + 0.05 * np.sin(t), t < 10

    for row in moved(t, stick * np.where(turbo, 5, 1), 0 * t, 0.4).tolist():
        adapter.odom(row[T], *row[ODOMETRY])
        adapter.joy(row[T], min(row[FORWARD], 1), 0, scale=1.0, in_control=row[T] >= 10)
        assert not adapter.observer.motion.uses_pose

    assert adapter.observer.problems == []


def test_an_impossible_twist_enters_no_drive():
    sound, spiked = (Watched(changed(clean(60), [V], v, [500])) for v in (1.15, 65535))

    assert spiked.drives[0] == pytest.approx(sound.drives[0], abs=0.01)


@pytest.mark.parametrize(("pause", "seconds"), [(1, 3600), (0, 300)])
def test_reversing_on_purpose_is_good_driving(pause, seconds):
    t = np.arange(seconds * RATE) / RATE
    leg, into = np.divmod(t, 8 + pause)
    forward = (0.9 + 0.05 * np.sin(2 * t)) * (into < 8) * (-1) ** leg
    rows = moved(t, forward, 0 * t, 1.2)

    run = Watched(rows)

    assert (run.adapter.level, run.adapter.events, run.adapter.observer.problems) == (1.0, 0, [])
    assert run.adapter.changes <= 3
    total = run.drives[0].sum(axis=0)
    assert total[counting.COLLISIONS] == 0
    assert total[counting.METRES] == pytest.approx(np.abs(rows[:, V]).sum() / RATE, rel=0.1)


def manoeuvres(every, pauses, seconds=600, hit_every=math.inf):
    """Return a drive with a short reversal now and then, and perhaps a rare real hit."""
    rows = Walls(every=every, pauses=pauses, seconds=seconds).rows(echo=True)
    t = rows[:, T]
    blocked = (t >= 12) & ((t - 12) % hit_every < 1.3) & (hit_every < math.inf)
    return moved(t, rows[:, FORWARD], rows[:, STEER], 1.2, blocked)


@pytest.mark.parametrize(("every", "pauses"), [(40, 1.5), (15, 3.5)])
def test_planned_manoeuvres_do_not_keep_a_good_driver_from_the_top(every, pauses):
    run = Watched(manoeuvres(every, pauses))

    assert (run.adapter.level, run.adapter.events, run.adapter.observer.problems) == (1.0, 0, [])


def test_abrupt_manoeuvres_are_no_collisions_and_only_hold_the_level():
    run = Watched(manoeuvres(every=20, pauses=0.3, seconds=200))

    assert (run.adapter.level, run.adapter.events) == (run.start, 0)
    assert run.drives[0][:, counting.COLLISIONS].sum() == 0
    assert "stand for a second before reversing" in run.adapter.observer.problem


def test_once_odometry_has_seen_a_collision_abrupt_manoeuvres_count_as_driving():
    run = Watched(manoeuvres(every=40, pauses=0.3, seconds=720, hit_every=240))

    assert (run.adapter.events, run.adapter.observer.problems) == (3, [])
    assert run.drives[0][:, counting.SECONDS].sum() > 0.95 * 720
    assert run.adapter.level > run.start


def test_a_fault_that_hides_a_hit_every_fifty_seconds_leaves_almost_no_safe_time():
    walls = Walls(every=50, seconds=600)
    rows = walls.rows()

    run = Watched(rows, sent=walls.phase(rows[:, T]) > 3)

    assert sum(counts[:, counting.SECONDS].sum() for counts in run.drives) < 45


def test_a_stick_that_is_seldom_reported_is_no_evidence():
    adapter = RobotAdapter(Model.starter(1.2, 1.9))
    start = adapter.level

    for n, row in enumerate(clean(90).tolist()):
        adapter.odom(row[T], *row[ODOMETRY])
        if n % 16 == 0:
            adapter.joy(*row[:3], scale=1.0)

    assert (adapter.level, "autorepeat_rate" in adapter.observer.problem) == (start, True)


@pytest.mark.parametrize(("in_control", "hits"), [(True, 1), (False, 0)])
def test_a_hit_counts_though_it_trips_the_stop_flag_but_not_under_turbo(in_control, hits):
    adapter = RobotAdapter(Model.starter(1.2, 1.9))
    for row in clean(5).tolist():
        adapter.odom(row[T], *row[ODOMETRY])
        adapter.joy(*row[:3], scale=1.0, in_control=in_control or row[T] < 4.9)

    adapter.observer.overrides.stop(0.0, raised=True)
    adapter.collision(5.0, touching=True)
    adapter.end_drive()

    assert adapter.events == hits


def test_a_stop_for_joystick_silence_is_no_collision():
    t = TIMES[: 75 * RATE]
    silent, stopped = (t % 15 >= 10) & (t % 15 < 10.9), (t % 15 >= 10.5) & (t % 15 < 11.6)
    forward = (0.9 + 0.05 * np.sin(2 * t)) * ((t % 15 < 10.9) | (t % 15 >= 11.6))
    adapter = RobotAdapter(Model.starter(1.2, 1.9))

    for row, lost in zip(moved(t, forward, 0 * t, 1.2, stopped).tolist(), silent, strict=True):
        adapter.odom(row[T], *row[ODOMETRY])
        if not lost:
            adapter.joy(*row[:3], scale=1.0)
    adapter.end_drive()

    assert adapter.events == 0


def smoothed(speeds, acceleration):
    out, step = [0.0], acceleration / RATE
    for speed in speeds[1:]:
        out.append(out[-1] + min(max(speed - out[-1], -step), step))
    return np.array(out)


def behind_a_mux(rows, output):
    adapter = RobotAdapter(Model.starter(1.2, 1.9))
    watch = adapter.observer.overrides
    watch.expect_mux(expected=True)
    for row, speed in zip(rows.tolist(), output, strict=True):
        watch.sent(row[T], [1.2 * row[FORWARD], 0, 0, 0, 0, 1.9 * row[STEER]])
        watch.heard(row[T], [speed, 0, 0, 0, 0, 1.9 * row[STEER]])
        adapter.odom(row[T], *row[ODOMETRY])
        adapter.joy(*row[:3], scale=1.0)
    adapter.end_drive()
    return adapter


@pytest.mark.parametrize("acceleration", [1.0, 2.5, 100])
def test_walls_count_behind_a_velocity_smoother(acceleration):
    rows = WALLS.rows()

    assert behind_a_mux(rows, smoothed(1.2 * rows[:, FORWARD], acceleration)).events == WALLS.hits


@pytest.mark.parametrize("acceleration", [2.5, 100])
def test_stops_by_another_controller_are_no_collisions_and_lift_nobody(acceleration):
    rows = WALLS.rows()
    output = smoothed(1.2 * rows[:, FORWARD] * (WALLS.phase(TIMES + 0.1) > 1.2), acceleration)

    adapter = behind_a_mux(rows, output)

    assert (adapter.events, adapter.level) == (0, RobotAdapter(Model.starter(1.2, 1.9)).level)
    assert "often overrides the stick" in adapter.observer.problem


def test_walls_hit_above_the_cap_of_a_smoother_lift_nobody():
    rows = WALLS.rows()
    rows[:, FORWARD] *= np.where(WALLS.phase(TIMES + 2) < 3, 1, 0.4)
    rows = moved(TIMES, rows[:, FORWARD], rows[:, STEER], 1.2, WALLS.phase(TIMES) < 1.3, cap=0.5)

    adapter = behind_a_mux(rows, np.minimum(1.2 * rows[:, FORWARD], 0.5))

    assert adapter.level == RobotAdapter(Model.starter(1.2, 1.9)).level
    assert "if a smoother caps" in adapter.observer.problem


def real_drives(folder):
    return {p.stem: np.loadtxt(p, delimiter=",", skiprows=1)[:, :8] for p in folder.glob("*.csv")}


def test_real_wheelchair_drives_hold_no_collision_and_no_problem(field_data):
    runs = {
        name: Watched(rows, 0.28 if "low" in name else 1.12).adapter
        for name, rows in real_drives(field_data / "whill").items()
    }

    assert len(runs) == 29
    assert {
        name: a.observer.problems for name, a in runs.items() if a.events or a.observer.problems
    } == {}


def test_a_real_car_holds_no_collision_and_is_not_sped_up_while_capped(field_data):
    runs = {name: Watched(rows, 5.0) for name, rows in real_drives(field_data / "f1tenth").items()}

    assert {name: run.adapter.events for name, run in runs.items()} == {"fast": 0, "capped": 0}
    assert runs["capped"].highest == runs["capped"].start
    assert any(
        "set scale_linear.x" in problem for problem in runs["capped"].adapter.observer.problems
    )
