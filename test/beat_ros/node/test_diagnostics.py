"""Diagnostics are OK only when the node can drive and learn, and each warning clears when cured."""

import time

import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from drives import crashing, cruising, feed, scripted, starter
from geometry_msgs.msg import Twist
from hazards import logs, says
from nav_msgs.msg import Odometry
from rig import FIXED, MAPPING, PLAYED
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool, String
from std_srvs.srv import Trigger

from beat_core import RobotAdapter
from beat_core.robot.profile import Profile
from beat_core.store.records import SavedProfile
from beat_core.store.store import Store


def at_rest(rig):
    rig.tell_time(time.time())
    rig.odom.publish(Odometry())
    rig.send([0, 0])


def is_ok(rig):
    rig.until(lambda: rig.statuses[-1]["message"] == "OK", lambda: at_rest(rig), timeout=20)
    return True


def test_each_fault_of_the_joystick_is_named_and_clears(rig):
    arrays = rig.listen(DiagnosticArray, "/diagnostics")
    rig.start()
    says(rig, "no Joy on")
    assert is_ok(rig)

    second = rig.node.create_publisher(Joy, "joy", 10)
    says(rig, "has 2 publishers", lambda: at_rest(rig))
    rig.node.destroy_publisher(second)
    assert is_ok(rig)

    says(rig, "no Joy on")
    says(rig, "stopped until the stick is centred", lambda: rig.send([0, 1]))
    assert is_ok(rig)

    rig.set("joy_timeout", 0.1)
    changes = iter(range(1, 1000))
    says(rig, "only when it changes", lambda: [rig.send([next(changes) / 1e5, 0]), rig.spin(0.3)])
    rig.set("joy_timeout", 0.5)
    assert is_ok(rig)

    mine = (s for array in arrays for s in array.status if s.name.startswith(rig.namespace))
    assert {(s.message == "OK", s.level) for s in mine} == {
        (True, DiagnosticStatus.OK),
        (False, DiagnosticStatus.WARN),
    }


def test_twist_on_joy_and_a_command_that_nobody_reads_are_named(rig):
    rig.node.create_publisher(Twist, "joy", 10)
    rig.beat_node(FIXED)

    says(rig, "is published as geometry_msgs/msg/Twist, not sensor_msgs/msg/Joy: remap joy")
    says(rig, "nothing subscribes to")


def test_misspelt_and_wrongly_typed_topics_are_named_and_clear(rig):
    rig.node.create_publisher(Twist, "out", 10)
    rig.node.create_publisher(Bool, "halt", 10)
    near = rig.node.create_publisher(Bool, "colision", 10)
    rig.start({**MAPPING, "mux_topic": "outt", "stop_topic": "haltt"})
    for text in ("outt: correct mux_topic", "haltt: correct stop_topic", "colision exists: remap"):
        says(rig, text)

    rig.node.destroy_publisher(near)
    wrong = [rig.node.create_publisher(String, name, 10) for name in ("outt", "haltt", "collision")]
    for name in ("outt", "haltt", "collision"):
        says(rig, f"{name} is published as std_msgs/msg/String")
    logs(rig, "correct mux_topic")

    rig.node.destroy_publisher(wrong[-1])
    assert rig.set("mux_topic", "out").successful
    assert rig.set("stop_topic", "halt").successful
    assert is_ok(rig)


def test_a_long_override_is_named_and_clears(rig):
    flag = rig.node.create_publisher(Bool, "halt", 10)
    rig.node.create_publisher(Twist, "out", 10)
    rig.start({**MAPPING, "mux_topic": "out", "stop_topic": "halt"}).drive([0, 0.5])

    def push(*, stopped):
        flag.publish(Bool(data=stopped))
        rig.odom.publish(Odometry())
        rig.send([0, 0.5])

    at_rest(rig)
    says(rig, "stop_topic halt is true", lambda: push(stopped=True))
    at_rest(rig)
    says(rig, "mux_topic out does not follow our command", lambda: push(stopped=False))
    assert "stop_topic" not in rig.statuses[-1]["message"]

    assert rig.set("mux_topic", "").successful
    assert "mux_topic" not in rig.fresh_status()["message"]


def test_a_frozen_stick_is_named_and_clears(rig):
    rig.start({**FIXED, "frozen_timeout": 0.5}).drive([0, 1])

    says(rig, "Joy has not changed for frozen_timeout", lambda: rig.send([0, 1]))
    rig.until(lambda: not any(rig.commands[-1]), lambda: rig.send([0, 1]), timeout=10)

    assert any(0.2 < command[0] < 1 for command in rig.commands)
    assert is_ok(rig)


def test_a_base_that_lags_far_behind_is_named_and_a_ruined_store_stops_nothing(rig, tmp_path):
    store = Store(tmp_path / "store", print)
    store.save_profile(SavedProfile("ada", 1e9, Profile.of(RobotAdapter(starter()).decision)))
    store.install(starter(), starter())
    for path in store.path.rglob("*.npz"):
        path.write_bytes(path.read_bytes()[:200])
    rows = scripted(lambda _: (0.9, 0.3), 12, rate=10)
    problem = feed(RobotAdapter(starter()), rows).observer.problem
    values = {"data_dir": str(store.path), "operator": "ada"}

    rig.start({**MAPPING, **values, **PLAYED}).play(rows)

    assert "under half of the commanded speed" in problem
    says(rig, problem, lambda: rig.odom.publish(Odometry()))
    logs(rig, "profile.npz is damaged")
    assert rig.statuses[-1]["level"] == str(RobotAdapter(starter()).level)


def test_a_still_clock_and_an_unreadable_profile_are_named_and_clear(rig, tmp_path):
    store = Store(tmp_path / "disk", print)
    ada = feed(RobotAdapter(starter()), scripted(crashing, 24))
    ada.decision.move_to(2)
    store.save_profile(SavedProfile("ada", 4e9, Profile.of(ada.decision)))
    link = tmp_path / "store"
    link.symlink_to(link)  # a loop, which not even root can read through
    rig.start({**MAPPING, **PLAYED, "data_dir": str(link), "operator": "ada"})

    says(rig, "cannot read the operator's profile")
    says(rig, "or set use_sim_time to false", lambda: rig.send([0, 0]))
    assert {status["level"] for status in rig.statuses} == {"0.4"}
    (tmp_path / "mended").symlink_to(store.path)
    (tmp_path / "mended").replace(link)

    assert is_ok(rig)
    assert rig.statuses[-1]["level"] == "0.5"


def test_a_missing_model_and_failing_saves_are_named_and_clear_with_nothing_lost(rig, tmp_path):
    (tmp_path / "disk").touch()
    store = Store(tmp_path / "disk" / "store", print)
    values = {"model": str(tmp_path / "m.npz"), "data_dir": str(store.path), "operator": "ada"}
    rig.start({**MAPPING, **values, **PLAYED})
    says(rig, "using the starter")
    says(rig, "cannot save to")
    rig.play(scripted(cruising, 5, rate=10) * [1, 0.9, *[1] * 6])
    rig.call(Trigger, "reset")

    (tmp_path / "disk").unlink()
    starter().save(values["model"])

    assert is_ok(rig)
    assert rig.statuses[-1]["model"] == values["model"]
    assert [drive.operator for drive in store.drives()] == ["ada"]
    assert store.profile("ada")
