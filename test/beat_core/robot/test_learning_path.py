"""Which level the command path gets, and what the adapter is told."""

from dataclasses import replace

import numpy as np
import pytest
from pads import BASE, Bench, centred, starter_for

from beat_core import Model, RobotAdapter
from beat_core.robot.adapter import Change
from beat_core.robot.counting import HITS
from beat_core.robot.learning_path import Fault
from beat_core.robot.memory import Loaded, Save
from beat_core.robot.profile import Profile
from beat_core.settings.parameters import Settings
from beat_core.sim.starter import LEVELS
from beat_core.teleop.intent import ZERO


def follow(bench, seconds, forward=0.9, *, joy=True):
    """Drive a base that does exactly as it is told, and hits nothing."""
    for n in range(round(seconds * 20)):
        if joy:
            bench.send([0.01 * (n % 2), forward])
        else:
            bench.tick(0.05)
        speed = bench.path.command[0]
        bench.x += speed / 20
        bench.odom(bench.x, speed)


@pytest.mark.parametrize("timeout", [0.1, 0.3, 0.5, 0.7, 2])
def test_a_stop_by_the_timeout_is_no_collision(timeout):
    bench = centred(mode="observe", joy_timeout=timeout)
    for _ in range(5):
        follow(bench, 10)
        follow(bench, 0.9, joy=False)
        follow(bench, 0.5, forward=0)

    adapter = bench.adapter
    assert (adapter.events, adapter.counts[:, 0].sum() > 8) == (0, True)


def test_after_a_change_of_the_scales_driving_is_measured_against_the_new_ones():
    bench = centred(mode="observe")
    follow(bench, 5)
    bench.set(read=False, **{"scale_linear.x": 0.2})
    bench.learning.take(starter_for(bench.learning.settings))

    follow(bench, 30)

    adapter = bench.adapter
    assert (adapter.observer.problem, adapter.counts[:, 0].sum() > 25) == ("", True)


def test_a_change_of_the_scales_or_the_selector_does_not_hide_that_odometry_is_useless():
    bench = centred(mode="adapt", fixed_sensitivity=0.45)
    for n in range(20 * 20):
        bench.odom(0, 0)
        bench.send([0.01 * (n % 2), 0.9])

    bench.set(selector="greedy")
    bench.set(**{"scale_linear.x": 1.0})

    assert bench.levels == [0.45]


def test_the_adapter_is_told_what_was_really_commanded():
    bench, told = centred(mode="observe", max_acceleration=0.2, frozen_timeout=3), []
    bench.adapter.joy = lambda _t, *stick, in_control: told.append(
        (2 * stick[0] * stick[3], in_control)
    )

    speeds = bench.hold(1.0, 6)

    assert [speed for speed, _ in told] == pytest.approx(speeds)
    assert speeds[19] == pytest.approx(0.2)
    assert [told[n][1] for n in (1, 58, 62, -1)] == [True, True, False, False]


@pytest.mark.parametrize("odometry", ["none", "useless"])
@pytest.mark.parametrize(("who", "level"), [("unknown", 0.9), ("known", 0.5), ("collided", 0.5)])
def test_when_blind_only_someone_unknown_goes_to_the_fixed_sensitivity(odometry, who, level):
    loaded, values = starter_for(Settings().changed(BASE)), {}
    if who == "known":
        before = RobotAdapter(loaded.model)
        before.decision.move_to(2)
        loaded = loaded._replace(profile=(Profile.of(before.decision), 0.0))
        values = {"operator": "ada", "data_dir": "store"}
    bench = Bench(loaded, mode="adapt", fixed_sensitivity=0.9, **values)
    adapter = bench.adapter
    if who == "collided":
        adapter.decision.move_to(2)
        adapter.events = 1

    for n in range(30 * 20):
        if odometry == "useless":
            bench.odom(0, 0)
        bench.send([0.01 * (n % 2), 0.9])

    assert bench.learning.level == level


def test_collisions_are_saved_each_minute_even_when_no_time_counts_as_safe():
    loaded = starter_for(Settings().changed(BASE))
    bench = Bench(loaded, mode="adapt", operator="ada", data_dir="store")

    for n in range(70 * 20):
        bench.odom(0, 0)
        bench.learning.collision(bench.now, touching=n % 300 == 100)
        bench.send([0.01 * (n % 2), 0.9])

    (save,) = (news for news in bench.news if isinstance(news, Save))
    assert (save.counts[:, HITS].sum(), save.finished, save.profile.is_empty) == (4, False, False)


def test_buttons_step_hold_release_and_reset():
    bench = Bench(
        mode="adapt",
        level_up_button=1,
        level_down_button=2,
        hold_button=3,
        reset_button=4,
        min_sensitivity=0.6,
    )
    start, levels = bench.learning.level, []
    bench.adapter.decision.move_to(4)
    for button in (1, 1, 3, 2, 2, 2, 2, 2, 4):
        bench.send([0, 0], [0] * 5)
        bench.send([0, 0], np.eye(5)[button])
        levels.append((bench.learning.level, bench.learning.held is not None))

    assert [level for level, _ in levels] == [0.71, 0.8, 0.8, 0.71, 0.63, 0.6, 0.6, 0.6, start]
    assert [held for _, held in levels] == [1, 1, 0, 1, 1, 1, 1, 1, 0]


def drive(bench, seconds, odometry=True, mux=None):
    for n in range(seconds * 20):
        if odometry:
            bench.odom(bench.now * 1.5, 1.5)
        command = bench.send([0.01 * (n % 2), 0.95])
        if mux:
            bench.adapter.observer.overrides.heard(bench.now, mux(command))


def test_without_odometry_it_moves_to_the_fixed_sensitivity_but_lost_odometry_holds_the_level():
    never, lost = (centred(mode="adapt", fixed_sensitivity=0.45) for _ in range(2))
    drive(lost, 2)
    level = lost.learning.level

    for bench in (never, lost):
        drive(bench, 30, odometry=False)

    assert (never.learning.level, lost.learning.level) == (0.45, level)


def test_train_mode_gives_every_level_equal_time_up_and_down():
    bench = centred(mode="train")

    drive(bench, 275)

    levels = [0.4, *bench.levels]
    assert levels == [*LEVELS, *LEVELS[-2::-1]]
    assert bench.adapter.counts[1:9, 0] == pytest.approx(30, abs=4)


@pytest.mark.parametrize(
    ("mux", "learns"), [(list, True), (lambda _: [0.3, 0, 0, 0, 0, 0], False), (None, False)]
)
def test_it_learns_only_while_the_multiplexer_passes_its_command(mux, learns):
    bench = centred(mode="adapt", mux_topic="out")

    drive(bench, 5, mux=mux)

    assert (bench.adapter.counts[:, 0].sum() > 1) == learns


def test_a_long_override_is_known_until_the_multiplexer_passes_the_command_again():
    bench, found = centred(mode="adapt", mux_topic="out"), []

    for seconds, mux in ((3, lambda _: ZERO), (3, lambda _: ZERO), (1, list)):
        drive(bench, seconds, mux=mux)
        found.append(bench.adapter.observer.overrides.is_long_muxed(bench.now))

    assert found == [False, True, False]


def test_a_model_that_is_slow_to_come_is_taken_up_with_its_prior():
    starter = Model.starter(2, 3)
    bench = centred(mode="adapt", model="m.npz", prior=[3, 1])

    bench.learning.take(Loaded(replace(starter, counts=starter.counts[:2], prior=np.full(2, 0.5))))

    assert bench.adapter.posterior == pytest.approx([0.75, 0.25])


def test_a_fault_in_adaptation_leaves_the_robot_driving_at_its_last_level():
    bench = centred(mode="adapt")
    level = bench.learning.level
    bench.adapter.decision.update = lambda _: 1 / 0

    drive(bench, 10)

    assert bench.hold(0.5, 0.05)[0] == pytest.approx(level)
    assert bench.news == [Fault("ZeroDivisionError: division by zero")]


def test_the_belief_follows_a_live_change_of_the_scales():
    bench = centred(mode="adapt")
    drive(bench, 180)

    bench.set(**{"scale_linear.x": 2.6})

    adapter = bench.adapter
    model = adapter.decision.model
    assert model.limits.max_speed == 2.6
    assert adapter.posterior @ model.best_levels > model.prior @ model.best_levels + 1


def test_files_that_cannot_be_taken_up_are_a_fault_which_a_reset_clears():
    bench = centred(mode="adapt")

    bench.learning.take(Loaded(None))
    failed = bench.learning.fault
    bench.learning.reset()
    follow(bench, 5)

    assert (failed.startswith("AttributeError"), bench.learning.fault) == (True, "")
    assert bench.adapter.counts[:, 0].sum() > 3


def test_a_new_operator_inherits_neither_collisions_nor_the_last_stick():
    bench = centred(mode="adapt", min_sensitivity=0.71)
    for _ in range(3):
        follow(bench, 3)
        bench.learning.collision(bench.now, touching=True)
    follow(bench, 2)
    assert bench.adapter.events == 3

    bench.learning.reset()
    bench.tick(5)
    assert bench.adapter.observer.problem == ""
    follow(bench, 0.5, forward=0)
    follow(bench, 120)

    rise = next(news for news in bench.news if isinstance(news, Change))
    assert rise.reason.startswith("no collisions since the last change")


def test_a_change_of_the_floor_is_not_put_down_to_an_earlier_change_of_operator():
    bench = centred(mode="adapt")
    bench.set(operator="bob")

    bench.set(min_sensitivity=0.9)

    assert bench.news[-1][2:] == (0.9, "the settings or the model changed")


@pytest.mark.parametrize("seconds", [30.2, 30.7])  # so that the last step is once odd, once even
@pytest.mark.parametrize("then", ["the drive ends", "a setting changes"])
def test_a_collision_in_the_very_last_step_reaches_the_belief(seconds, then):
    bench = centred(mode="adapt")
    follow(bench, seconds)
    best_speeds = bench.learning.loaded.model.best_speeds
    before = bench.adapter.posterior @ best_speeds
    bench.learning.collision(bench.now, touching=True)
    for _ in range(100):
        bench.send([0, 0])
        bench.odom(bench.x, 0)

    if then == "the drive ends":
        bench.learning.end_drive()
    else:
        bench.set(period=2)

    assert bench.adapter.posterior @ best_speeds < 0.95 * before
