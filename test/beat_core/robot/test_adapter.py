import math

import numpy as np
import pytest
from drives import (
    LIMITS,
    crashing,
    cruising,
    feed,
    happenings,
    replayed,
    robot,
    scripted,
    simulated,
    starter,
)

from beat_core import Model, RobotAdapter
from beat_core.robot import counting
from beat_core.robot.adapter import Change, DriveEnd
from beat_core.robot.decision import Decision
from beat_core.robot.observer.step_builder import StepBuilder
from beat_core.settings.parameters import Settings

V, X, Y = 6, 3, 4


def test_crashes_lower_the_level_and_clean_driving_raises_it():
    clumsy, skilled = (replayed(scripted(script, 120)) for script in (crashing, cruising))

    assert (clumsy.events, skilled.events) == (10, 0)
    assert clumsy.level < RobotAdapter(starter()).level < skilled.level == 1.0


def test_in_closed_loop_a_novice_ends_lower_and_the_command_never_steps():
    ends = []
    for skill in (0.02, 0.98):
        rows = np.array(list(robot(1).drive(skill, 150, RobotAdapter(starter()))))
        held = np.abs(rows[:-1, 1:3]).max(axis=1) > 0.04
        change = np.diff(np.log(rows[:, 8]))[held] / 0.05
        assert change.min() >= -0.2501
        assert change.max() <= 0.0501
        ends.append(rows[-1, 8])

    assert ends[0] <= 0.63
    assert ends[1] >= 0.9


@pytest.mark.parametrize("rate", [10, 20, 200])
def test_results_depend_on_time_and_not_on_message_rates(rate):
    usual, other = (replayed(scripted(crashing, 60, r)) for r in (50, rate))

    assert other.events == usual.events
    assert other.posterior == pytest.approx(usual.posterior, abs=0.05)


def test_one_robot_and_the_batch_simulator_reach_the_same_belief():
    rows = simulated(skill=0.02, seconds=120)
    decision, builder, adapter = (
        Decision(starter(), Settings(), lanes=2),
        StepBuilder(LIMITS, starter().levels, starter().states),
        RobotAdapter(starter()),
    )
    for _, forward, steer, _, _, _, v, *_ in rows[:-1]:
        step = builder.tick(*(np.full(2, value) for value in (forward, steer, v, 1.0)))
        if step and (step.driven + step.sign).any():
            decision.update(step)

    feed(adapter, rows)

    assert adapter.events > 0
    assert adapter.posterior == pytest.approx(decision.belief[1])


def test_reversing_counts_as_driving():
    backwards = replayed(scripted(lambda t: tuple(-value for value in crashing(t)), 60))

    assert backwards.posterior == pytest.approx(replayed(scripted(crashing, 60)).posterior)


def test_strafing_counts_as_driving():
    adapter = RobotAdapter(starter())
    for t, forward, steer, x, y, _, v, _ in scripted(crashing, 60).tolist():
        adapter.odom(t, y, x, 0.0, 0.0, 0.0, lateral=v)
        adapter.joy(t, 0.0, steer, strafe=forward, scale=1.0)

    assert adapter.events == 5
    assert adapter.counts[8, counting.METRES] == pytest.approx(5 * (9.5 * 1.2 - 1.5 * 0.5), rel=0.1)


def edited(column, value, start, end=math.inf, turn=0.0):
    rows = scripted(cruising, 60, turn=turn)
    rows[(rows[:, 0] % 20 >= start) & (rows[:, 0] % 20 < end), column] = value
    return rows


def world_frame_twist():
    rows = scripted(cruising, 60, turn=0.8)
    rows[:, V] *= np.cos(rows[:, 5])
    return rows


def odometry_reset():
    rows = edited(V, 0.0, 10, 10.4)
    for start in (500, 1500, 2500):
        rows[start:, [X, Y]] -= rows[start, [X, Y]]
    return rows


def ramping_base(t):
    phase = t % 10
    return (1.0, min(0.3 * phase, 1.2)) if phase < 6 else (0.0, max(1.2 - 0.6 * (phase - 6), 0))


NO_COLLISION = {
    "emergency stop": lambda: scripted(lambda t: (1.0, 0.0 if t % 20 > 12 else 1.2), 60),
    "stop, release, try again": lambda: scripted(
        lambda t: (float(not 11 < t % 20 < 12), 1.2 * (t % 20 < 10)), 60
    ),
    "base that caps": lambda: scripted(lambda _: (1.0, 0.25), 60),
    "base that caps at times": lambda: scripted(lambda t: (1.0, 0.25 if t % 10 > 8 else 1.2), 60),
    "base that ramps": lambda: scripted(ramping_base, 60),
    "twist always zero": lambda: edited(V, 1e-12, 0),
    "twist that drops out": lambda: edited(V, 0.0, 10, 12),
    "twist that drops out briefly": lambda: edited(V, 0.0, 10, 10.9),
    "twist in the world frame": world_frame_twist,
    "odometry that resets": odometry_reset,
    "odometry that stops": lambda: edited(V, math.nan, 10, 15),
    "frozen input": lambda: scripted(lambda t: (1.0, 0.0 if 20 < t < 21 else 1.2), 60, wobble=0),
}


@pytest.mark.parametrize("case", NO_COLLISION)
def test_no_stall_comes_from(case):
    assert replayed(NO_COLLISION[case]()).events == 0


@pytest.mark.parametrize("column", [V, X])
def test_a_twist_or_a_pose_that_is_late_hides_no_stall(column):
    rows = scripted(crashing, 60)
    rows[10:, column] = rows[:-10, column].copy()

    assert replayed(rows).events == 5


def test_a_dead_twist_gives_way_to_the_pose():
    adapter = replayed(edited(V, 1e-12, 0))

    assert adapter.observer.motion.uses_pose
    assert adapter.posterior == pytest.approx(replayed(scripted(cruising, 60)).posterior, abs=0.05)


def test_frozen_input_does_not_keep_raising_the_level():
    rows = scripted(cruising, 300, wobble=0)

    assert replayed(rows).level == replayed(rows[:500]).level < 1.0


def test_nothing_is_learned_while_overridden():
    adapter = RobotAdapter(starter())
    adapter.observer.overrides.stop(0.0, raised=True)

    feed(adapter, scripted(crashing, 60))

    assert adapter.posterior == pytest.approx(starter().prior)


def test_one_contact_of_the_bumper_is_one_hit():
    adapter = RobotAdapter(starter())
    for row in scripted(cruising, 60):
        feed(adapter, row[None])
        adapter.collision(row[0], touching=30 < row[0] < 31)

    assert adapter.events == 1


def test_evidence_is_weighed_at_the_level_in_force():
    at_top, at_bottom = (replayed(scripted(cruising, 30), scale) for scale in (1.0, 0.4))

    assert at_top.posterior @ starter().best_levels > at_bottom.posterior @ starter().best_levels


def test_a_minute_idle_ends_the_drive():
    rows = scripted(lambda t: (t < 10, 1.2 * (t < 10)), 75, wobble=0)

    (end,) = happenings(RobotAdapter(starter()), rows, DriveEnd)

    assert end.counts[:, counting.SECONDS].sum() == pytest.approx(8, abs=0.2)


def test_wild_times_and_numbers_are_survived():
    adapter = feed(RobotAdapter(starter()), scripted(cruising, 5))
    for t in (math.nan, math.inf, 1e15, -1e9, 0.0):
        adapter.joy(t, 1.0, math.nan)
        adapter.odom(t, 1e300, -1e300, 1e300, 1e300, 0.0)

    assert feed(adapter, scripted(crashing, 60)).events == 5
    assert adapter.posterior.sum() == pytest.approx(1)


@pytest.mark.parametrize("selector", ["default", "beat", "greedy", "thompson", "exp3", "static"])
def test_the_dwell_and_the_floor_wrap_every_selector(selector):
    adapter = RobotAdapter(starter(), Settings({"selector": selector, "min_sensitivity": 0.56}))

    changes = happenings(adapter, scripted(crashing, 120), Change)

    assert min([adapter.level, *(change.current for change in changes)]) >= 0.56
    assert (np.diff([0, *(change.t for change in changes)]) >= 4.9).all()


def test_a_slow_robot_starts_at_the_top_and_faster_ones_lower():
    starts = [RobotAdapter(Model.starter(speed, 1.9)).level for speed in (0.05, 0.2, 1.2, 3.0)]

    assert starts[0] == starts[1] == 1.0 > starts[2] > starts[3]


def test_the_period_is_the_seconds_between_choices():
    adapter = RobotAdapter(starter(), Settings({"selector": "beat", "period": 13}))

    changes = happenings(adapter, scripted(cruising, 300), Change)

    gaps = np.diff([change.t for change in changes]) / 13
    assert len(gaps) >= 2
    assert gaps == pytest.approx(gaps.round())


@pytest.mark.parametrize(("steer", "strafe", "rises"), [(0, 1, True), (1, 0, False)])
def test_the_adapters_own_ramp_rises_under_full_strafe_and_not_under_full_steer(
    steer, strafe, rises
):
    adapter = RobotAdapter(starter())
    adapter.joy(0.0, 0, steer, strafe, scale=0.4)

    adapter.joy(0.1, 0, steer, strafe)

    assert adapter.scale == pytest.approx(0.4 * np.exp(0.005 * rises))
