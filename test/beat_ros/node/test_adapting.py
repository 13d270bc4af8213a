"""Adaptation in the real node. Logs are played on simulated time, with Joy's stamps left at 0."""

import json

import numpy as np
import pytest

pytest.importorskip("rclpy")

import time
from types import SimpleNamespace

from drives import LIMITS, crashing, cruising, feed, scripted, starter
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import QoSProfile, qos_profile_sensor_data
from rig import MAPPING, PLAYED, Rig
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from beat_core import Model, RobotAdapter
from beat_core.robot.learning_path import LearningPath
from beat_core.robot.memory import Save
from beat_core.robot.profile import Profile
from beat_core.settings.parameters import Settings
from beat_core.store.records import Drive, SavedProfile
from beat_core.store.store import Store
from beat_ros.base import LATCHED
from beat_ros.launch import processes
from beat_ros.node.refitter import Refitter
from beat_ros.node.store_link import StoreLink

ADAPT = {**MAPPING, **PLAYED}
START = RobotAdapter(starter()).level


def from_rest(rows):
    rows[0, 1] = 0  # a stick that begins at full scale is taken for a trigger
    return rows


CRASHES = from_rest(scripted(crashing, 36, rate=20))


def belief(status):
    return list(json.loads(status["belief"]).values())


def test_crashes_lower_the_level_with_a_reason_and_reset_starts_afresh(rig):
    typed = pytest.importorskip("beat_teleop.msg", reason="colcon has not built the messages")
    changes = rig.listen(typed.SensitivityChange, "beat_node/sensitivity_change")
    beliefs = rig.listen(typed.Belief, "beat_node/belief")

    rig.start(ADAPT).play(CRASHES)

    status = rig.fresh_status()
    assert (status["events"], float(status["level"]) < START) == ("3", True)
    assert changes[0].previous == START
    assert any(change.current < change.previous and "stall" in change.reason for change in changes)
    assert tuple(beliefs[-1].types) == starter().types
    assert rig.call(Trigger, "reset").success
    assert belief(rig.fresh_status()) == pytest.approx(starter().prior)


def test_a_real_drive_gives_the_live_node_the_replays_belief(rig, field_data):
    rows = np.loadtxt(field_data / "whill" / "p3_high_3.csv", delimiter=",", skiprows=1)
    rig.start({**ADAPT, "mode": "observe", "scale_linear.x": 1.12, "scale_angular.yaw": 1.12})

    rig.play(rows, pause=0.001)

    expected = feed(RobotAdapter(Model.starter(1.12, 1.12)), rows)
    assert np.abs(expected.posterior - expected.decision.prior).max() > 0.05
    assert belief(rig.fresh_status()) == pytest.approx(expected.posterior, abs=0.05)


def test_frozen_input_does_not_keep_raising_the_level(rig):
    rig.start(ADAPT).play(from_rest(scripted(cruising, 60, rate=10, wobble=0)))

    status = rig.fresh_status()
    assert float(status["odom_age"]) < 10
    assert float(status["level"]) <= 0.8


def test_odometry_that_never_moves_is_treated_as_none_and_that_is_said(rig):
    rows = from_rest(scripted(lambda _: (0.9, 0.0), 13, rate=10))

    rig.start({**ADAPT, "fixed_sensitivity": 0.9}).play(rows)

    status = rig.fresh_status()
    assert (float(status["level"]), float(status["adapter_level"])) == (0.9, START)
    assert "has never shown the robot moving" in status["message"]


def test_a_dead_twist_is_reported_and_is_no_stall(rig):
    rows = from_rest(scripted(lambda _: (0.17, 0.2), 10, rate=20))
    rows[:, 6] = 1e-12

    rig.start(ADAPT).play(rows)

    status = rig.fresh_status()
    assert (status["events"], "using the pose" in status["message"]) == ("0", True)


@pytest.mark.parametrize(
    "qos", [LATCHED, QoSProfile(depth=1), qos_profile_sensor_data], ids=["latched", "once", "lossy"]
)
def test_nothing_is_learned_under_the_stop_flag(rig, qos):
    flag = rig.node.create_publisher(Bool, "halt", qos)
    flag.publish(Bool(data=True))  # before the node starts
    rig.start({**ADAPT, "stop_topic": "halt"})
    rig.until(lambda: flag.get_subscription_count() == 1 + (qos is LATCHED), timeout=10)
    rig.fresh_status(lambda: qos is LATCHED or flag.publish(Bool(data=True)))

    rig.play(CRASHES[:230])

    status = rig.fresh_status()
    assert float(status["odom_age"]) < 10
    assert (status["events"], belief(status)) == ("0", pytest.approx(starter().prior))


@pytest.mark.parametrize(("monitor", "kind"), [(False, TwistStamped), (True, Twist)])
def test_behind_a_smoother_walls_are_collisions_and_a_monitors_stops_are_not(rig, monitor, kind):
    base, sent = rig.node.create_publisher(kind, "out", 100), kind()
    clocks, twist = rig.listen(Clock, "clock"), getattr(sent, "twist", sent)

    def smooth(command):
        t = clocks[-1].clock.sec + clocks[-1].clock.nanosec / 1e9 - 10 if clocks else 0
        step = np.clip(command.linear.x - twist.linear.x, -0.25, 0.25)  # 2.5 m/s² at 10 Hz
        twist.linear.x, twist.angular.z = float(twist.linear.x + step), command.angular.z
        if monitor and not crashing(t)[1]:
            twist.linear.x = twist.angular.z = 0.0
        base.publish(sent)

    rig.node.create_subscription(Twist, "cmd_vel", smooth, 100)
    rig.start({**ADAPT, "mode": "observe", "mux_topic": "out"})
    rig.until(base.get_subscription_count, timeout=10)

    rig.play(from_rest(scripted(crashing, 8 * 12 + 3, rate=10)), pause=0.001)

    status = rig.fresh_status()
    assert status["events"] == ("0" if monitor else "8")
    assert belief(status) != pytest.approx(starter().prior)


def test_each_operator_resumes_their_own_profile_across_changes_and_restarts(rig, tmp_path):
    values = {**ADAPT, "data_dir": str(tmp_path / "a" / "b"), "operator": "../ada"}

    rig.start(values).play(CRASHES)
    level = rig.fresh_status()["level"]

    assert rig.set("operator", 7).successful
    rig.until(lambda: "operator came as the number 7" in rig.log)
    assert float(rig.fresh_status()["level"]) == START > float(level)
    assert rig.stop() == 0

    store = Store(values["data_dir"], print)
    assert {profile.operator for profile in store.profiles()} == {"../ada"}
    assert [(drive.operator, drive.limits) for drive in store.drives()] == [("../ada", LIMITS)]
    assert rig.start(values, kind=None).fresh_status()["level"] == level


@pytest.mark.parametrize("saved_meanwhile", [False, True])
def test_a_run_that_recalled_nothing_leaves_a_profile_that_has_since_appeared(
    tmp_path, saved_meanwhile
):
    store, said = Store(tmp_path / "late", print), []
    link = StoreLink(SimpleNamespace(warn=said.append))
    chosen = Settings().changed({**MAPPING, "data_dir": str(store.path), "operator": "ada"})

    def drive(learning):
        for t, forward, steer, *odometry in scripted(cruising, 6, rate=10).tolist():
            learning.odom(t, t, *odometry)
            learning.adapter.joy(t, forward, steer, scale=1.0)
        learning.end_drive()
        for save in learning.update(6, 6):
            if isinstance(save, Save):  # with no drive, which would start a process to refit
                link.save(save._replace(counts=0 * save.counts))
        link.close()
        return store.profile("ada").saved_at

    run = LearningPath(chosen, link.read(chosen))
    if saved_meanwhile:  # under the mount point, and recalled from there
        assert drive(run) < drive(run)
        run = LearningPath(chosen, link.read(chosen))
    ada = feed(RobotAdapter(starter()), CRASHES)
    store.save_profile(SavedProfile("ada", 1e9, Profile.of(ada.decision)))

    assert drive(run) == 1e9
    run.take(link.read(chosen))  # as after a model has been learned
    assert drive(run) == 1e9
    assert "has appeared" in said[0]
    assert drive(LearningPath(chosen, link.read(chosen))) > 1e9


def test_without_driving_the_store_is_left_as_it_was(rig, tmp_path):
    store, ada = Store(tmp_path / "store", print), feed(RobotAdapter(starter()), CRASHES)
    for name in ("ada", "bob"):
        store.save_profile(SavedProfile(name, 1e9, Profile.of(ada.decision)))
    rig.start({**ADAPT, "data_dir": str(store.path), "operator": "bob", "scale_linear.x": 0.6})
    store.forget("bob")
    before = {path: path.is_file() and path.read_bytes() for path in store.path.rglob("*")}

    for name, value in (("operator", "ada"), ("scale_linear.x", 0.9), ("mode", "train")):
        assert rig.set(name, value).successful
    assert rig.stop() == 0

    assert {path: path.is_file() and path.read_bytes() for path in store.path.rglob("*")} == before


def test_finished_drives_become_a_learned_model(rig, tmp_path):
    store, counts = Store(tmp_path / "store", print), feed(RobotAdapter(starter()), CRASHES).counts
    for n in range(12):
        store.save_drive(
            Drive(f"{n:032x}", "", LIMITS, starter().levels, starter().states, 5 * counts)
        )
    rig.start({**ADAPT, "data_dir": str(store.path)}).play(CRASHES[:200])

    rig.call(Trigger, "reset")

    rig.until(lambda: rig.statuses[-1]["model"] == "learned")
    assert len(store.drive_files()) == 13


@pytest.mark.parametrize("by", ["service", "button"])
def test_a_reset_takes_up_a_model_that_was_put_in_the_store_meanwhile(rig, tmp_path, by):
    store = Store(tmp_path / "store", print)
    rig.start({**ADAPT, "data_dir": str(store.path), "reset_button": 1})
    rig.drive([0, 0.5], (1, 0))
    assert rig.statuses[-1]["model"] == "starter"
    store.install(starter(), replaces=starter())

    if by == "service":
        rig.call(Trigger, "reset")
    else:
        rig.send([0, 0], (1, 1))

    rig.until(lambda: rig.statuses[-1]["model"] == "learned", timeout=20)


def test_the_nodes_own_stop_is_no_stall(rig):
    rig.start(ADAPT).play(scripted(lambda t: (t > 1, 1.2 * (t > 1)), 4, rate=10, wobble=0))
    assert rig.set("axis_linear.y", 2).successful  # which stops it, with the stick still pushed

    rig.tell_time(20)  # with no word of the stop, the stick would seem to push on in vain
    rig.fresh_status()
    status = rig.fresh_status()
    assert status["events"] == "0"
    assert "may go unseen" not in status["message"]


def test_no_refit_starts_once_the_node_has_given_up(tmp_path):
    psutil = pytest.importorskip("psutil")
    refitter = Refitter(SimpleNamespace(warn=print))
    store = Store(tmp_path, print)
    with store.locked():  # so that each refit waits
        for _ in range(2):
            refitter.wanted.put((str(tmp_path), LIMITS))
        while refitter.wanted.qsize() > 1:
            time.sleep(0.01)

        refitter.kill()
        while refitter.wanted.unfinished_tasks > 1:
            time.sleep(0.01)
        time.sleep(0.2)

        assert not [c for c in psutil.Process().children() if str(tmp_path) in c.cmdline()]


def test_a_save_that_cannot_even_begin_is_only_a_warning(tmp_path, monkeypatch):
    said, adapter = [], RobotAdapter(starter())
    link = StoreLink(SimpleNamespace(warn=said.append))
    chosen = Settings({"data_dir": str(tmp_path)})
    monkeypatch.setattr("threading.Thread.start", lambda _: 1 / 0)

    link.save(Save(chosen, starter(), adapter.counts + 1, True, None, None))

    assert said == [f"cannot save to {tmp_path}: division by zero"]


def test_a_disk_that_takes_nothing_never_stops_driving(rig, tmp_path):
    (tmp_path / "file").touch()
    rig.start({**ADAPT, "data_dir": str(tmp_path / "file" / "store"), "operator": "ada"}).play(
        CRASHES[:50]
    )

    rig.call(Trigger, "reset")

    rig.until(lambda: "cannot save to" in rig.log)
    assert rig.drive([0, 1])[0] > 0
    assert rig.stop() == 0


def test_on_the_simulated_robot_a_clumsy_operator_ends_lower_than_a_skilled_one(rig, tmp_path):
    rigs = {"0.02": rig, "0.98": Rig(tmp_path)}
    try:
        for skill, each in rigs.items():
            given = {
                **processes.defaults(processes.SIM_ROBOT),
                "namespace": each.namespace,
                "skill": skill,
                "speedup": "8",
            }
            for process in processes.sim_robot(given):
                each.spawn(process.command())
        for each in rigs.values():
            each.until(lambda each=each: len(each.statuses) > 16)
        clumsy, skilled = (float(each.statuses[-1]["level"]) for each in rigs.values())
    finally:
        rigs["0.98"].close()

    assert clumsy < skilled
    assert rig.node.count_publishers("/joy") == rig.node.count_publishers("/cmd_vel") == 0
