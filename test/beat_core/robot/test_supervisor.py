"""Which level the command path gets, and what the adapter is told."""

from types import SimpleNamespace

import numpy as np
import pytest
from pads import BASE, Pad, centred

from beat_core import Model, RobotAdapter
from beat_core.robot.memory import read_files
from beat_core.robot.profile import Profile
from beat_core.robot.supervisor import Supervisor
from beat_core.settings.limits import LEVELS
from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import ZERO


def follow(pad, seconds, forward=0.9, *, joy=True):
    """Drive a base that does exactly as it is told, and hits nothing."""
    for n in range(round(seconds * 20)):
        if joy:
            pad.send([0.01 * (n % 2), forward])
        else:
            pad.now += 0.05
            pad.core.teleop.tick(pad.now)
            pad.core.tick(pad.now, pad.now)
        speed = pad.core.teleop.command[0]
        pad.x += speed / 20
        pad.core.odom(pad.now, pad.now, pad.x, 0, 0, speed, 0, 0)


@pytest.mark.parametrize("timeout", [0.1, 0.3, 0.5, 0.7, 2])
def test_a_stop_by_the_timeout_is_no_collision(timeout):
    pad = centred(mode="observe", joy_timeout=timeout)
    for _ in range(5):
        follow(pad, 10)
        follow(pad, 0.9, joy=False)
        follow(pad, 0.5, forward=0)

    adapter = pad.core.adaptation.adapter
    assert (adapter.events, adapter.counts[:, 0].sum() > 8) == (0, True)


def test_after_a_change_of_the_scales_driving_is_measured_against_the_new_ones():
    pad = centred(mode="observe")
    follow(pad, 5)
    pad.core.configure(slow := pad.core.settings.changed({"scale_linear.x": 0.2}))
    pad.core.take(read_files(slow, None))

    follow(pad, 30)

    adapter = pad.core.adaptation.adapter
    assert (adapter.problem, adapter.counts[:, 0].sum() > 25) == ("", True)


def test_a_change_of_the_scales_or_the_selector_does_not_hide_that_odometry_is_useless():
    pad = centred(mode="adapt", fixed_sensitivity=0.45)
    for n in range(20 * 20):
        pad.core.odom(pad.now, pad.now, 0, 0, 0, 0, 0, 0)
        pad.send([0.01 * (n % 2), 0.9])

    pad.set(selector="greedy")
    pad.set(**{"scale_linear.x": 1.0})

    assert [current for _, current, _ in pad.changes] == [0.45]


def test_the_adapter_is_told_what_was_really_commanded():
    pad, told = centred(mode="observe", max_acceleration=0.2, frozen_timeout=3), []
    pad.core.adaptation.adapter.joy = lambda _t, *stick, in_control: told.append(
        (2 * stick[0] * stick[3], in_control)
    )

    speeds = pad.hold(1.0, 6)

    assert [speed for speed, _ in told] == pytest.approx(speeds)
    assert speeds[19] == pytest.approx(0.2)
    assert [told[n][1] for n in (1, 58, 62, -1)] == [True, True, False, False]


@pytest.mark.parametrize("odometry", ["none", "useless"])
@pytest.mark.parametrize(("who", "level"), [("unknown", 0.9), ("known", 0.5), ("collided", 0.5)])
def test_when_blind_only_someone_unknown_goes_to_the_fixed_sensitivity(odometry, who, level):
    chosen = Settings().changed({**BASE, "fixed_sensitivity": 0.9})
    pad, found = Pad(), read_files(chosen, None)
    before = RobotAdapter(found.model)
    before.policy.set_level(2)
    if who == "known":
        chosen = chosen.changed({"operator": "ada", "data_dir": "store"})
        found = found._replace(profile=(Profile.of(before.policy), 0.0))
    pad.core = Supervisor(chosen, None, print, print, found)
    adapter = pad.core.adaptation.adapter
    if who == "collided":
        adapter.policy.set_level(2)
        adapter.events = 1

    for n in range(30 * 20):
        if odometry == "useless":
            pad.core.odom(pad.now, pad.now, 0, 0, 0, 0, 0, 0)
        pad.send([0.01 * (n % 2), 0.9])

    assert pad.core.teleop.target == level


def test_collisions_are_saved_each_minute_even_when_no_time_counts_as_safe():
    kept = []
    memory = SimpleNamespace(
        keep_profile=lambda *_: kept.append("profile"),
        keep_drive=lambda *_, **__: kept.append("drive"),
    )
    pad, base = Pad(), Settings().changed(BASE)
    chosen = base.changed({"operator": "ada", "data_dir": "store"})
    pad.core = Supervisor(chosen, memory, print, print, read_files(base, None))

    for n in range(70 * 20):
        pad.core.odom(pad.now, pad.now, 0, 0, 0, 0, 0, 0)
        pad.core.collision(pad.now, touching=n % 300 == 100)
        pad.send([0.01 * (n % 2), 0.9])

    assert kept == ["profile", "drive"]


def test_buttons_step_hold_release_and_reset():
    pad = Pad(
        mode="adapt",
        level_up_button=1,
        level_down_button=2,
        hold_button=3,
        reset_button=4,
        min_sensitivity=0.6,
    )
    start, levels = pad.core.teleop.target, []
    pad.core.adaptation.adapter.policy.set_level(4)
    for button in (1, 1, 3, 2, 2, 2, 2, 2, 4):
        pad.send([0, 0], [0] * 5)
        pad.send([0, 0], np.eye(5)[button])
        levels.append((pad.core.teleop.target, pad.core.held is not None))

    assert [level for level, _ in levels] == [0.71, 0.8, 0.8, 0.71, 0.63, 0.6, 0.6, 0.6, start]
    assert [held for _, held in levels] == [1, 1, 0, 1, 1, 1, 1, 1, 0]


def drive(pad, seconds, odometry=True, mux=None):
    for n in range(seconds * 20):
        if odometry:
            pad.core.odom(pad.now, pad.now, pad.now * 1.5, 0, 0, 1.5, 0, 0)
        command = pad.send([0.01 * (n % 2), 0.95])
        if mux:
            pad.core.mux(pad.now, mux(command))


def test_without_odometry_it_moves_to_the_fixed_sensitivity_but_lost_odometry_holds_the_level():
    never, lost = (centred(mode="adapt", fixed_sensitivity=0.45) for _ in range(2))
    drive(lost, 2)
    level = lost.core.teleop.target

    for pad in (never, lost):
        drive(pad, 30, odometry=False)

    assert (never.core.teleop.target, lost.core.teleop.target) == (0.45, level)


def test_train_mode_gives_every_level_equal_time_up_and_down():
    pad = centred(mode="train")

    drive(pad, 275)

    levels = [0.4, *(current for _, current, _ in pad.changes)]
    assert levels == [*LEVELS, *LEVELS[-2::-1]]
    assert pad.core.adaptation.adapter.counts[1:, 0] == pytest.approx(30, abs=4)


@pytest.mark.parametrize(
    ("mux", "learns"), [(list, True), (lambda _: [0.3, 0, 0, 0, 0, 0], False), (None, False)]
)
def test_it_learns_only_while_the_multiplexer_passes_its_command(mux, learns):
    pad = centred(mode="adapt", mux_topic="out")

    drive(pad, 5, mux=mux)

    assert (pad.core.adaptation.adapter.counts[:, 0].sum() > 1) == learns


def test_a_long_override_is_known_until_the_multiplexer_passes_the_command_again():
    pad, found = centred(mode="adapt", mux_topic="out"), []

    for seconds, mux in ((3, lambda _: ZERO), (3, lambda _: ZERO), (1, list)):
        drive(pad, seconds, mux=mux)
        found.append(pad.core.is_long_muxed(pad.now))

    assert found == [False, True, False]


def test_a_model_that_is_slow_to_come_is_taken_up_with_its_prior(tmp_path):
    starter = Model.starter(2, 3)
    Model(starter.limits, starter.counts[:2], np.array([0.5, 0.5])).save(tmp_path / "m.npz")
    pad = centred(mode="adapt", model=str(tmp_path / "m.npz"), prior=[3, 1])

    pad.core.take(read_files(pad.core.settings, None))

    assert pad.core.adaptation.adapter.posterior == pytest.approx([0.75, 0.25])


def test_a_fault_in_adaptation_leaves_the_robot_driving_at_its_last_level():
    pad = centred(mode="adapt")
    level = pad.core.teleop.target
    pad.core.adaptation.adapter.policy.observe = lambda _: 1 / 0

    drive(pad, 10)

    assert pad.hold(0.5, 0.05)[0] == pytest.approx(level)
    assert "adaptation failed (ZeroDivisionError" in pad.warnings[0]


def test_the_belief_follows_a_live_change_of_the_scales():
    pad = centred(mode="adapt")
    drive(pad, 180)

    pad.set(**{"scale_linear.x": 2.6})

    adapter = pad.core.adaptation.adapter
    model = adapter.policy.model
    assert model.limits.max_speed == 2.6
    assert adapter.posterior @ model.best_levels > model.prior @ model.best_levels + 1
