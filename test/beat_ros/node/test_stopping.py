"""The robot never moves unless it is asked to."""

import math

import pytest

pytest.importorskip("rclpy")

import hazards
from geometry_msgs.msg import TwistStamped
from hazards import STAMPED, logs, stops_on_time
from rig import FIXED, ZERO

FORWARD = pytest.approx([1.2, 0, 0, 0, 0, 0])


def stop_then_silence(commands):
    stops = commands[commands.index(ZERO) :]
    return stops == [ZERO] * len(stops) and len(stops) <= 3


def test_silence_stops_it_names_autorepeat_and_a_returning_pad_does_not_restart_it(rig):
    assert rig.start(STAMPED, kind=TwistStamped).drive([0, 1]) == FORWARD
    before = len(rig.twists)

    assert stops_on_time(rig)
    rig.hold([0, 1], seconds=1)

    assert stop_then_silence(rig.commands[before:])
    logs(rig, "stopped: no Joy for 0.5 s")
    assert "autorepeat_rate" in rig.log
    assert rig.drive([0, 1]) == FORWARD


def test_a_long_timeout_is_kept_as_closely_and_waits_for_no_tick(rig):
    rare_ticks = "from beat_ros.node import robot_link; robot_link.TICK = 1.2"
    hazards.start(rig, {**STAMPED, "joy_timeout": 1.5}, rare_ticks).drive([0, 1])

    assert stops_on_time(rig, 1.5)


def test_the_timeout_can_be_turned_off_and_on_while_driving(rig):
    rig.start({**FIXED, "joy_timeout": 0}).drive([0, 1])
    rig.spin(1)
    assert rig.commands[-1] == FORWARD

    assert rig.set("joy_timeout", 0.2).successful

    rig.until(lambda: rig.commands[-1] == ZERO, timeout=3)


def test_a_change_of_the_mapping_under_a_steady_stick_stops_it_at_once(rig):
    no_repeats = "from beat_core.teleop import tuning; tuning.STOP_REPEATS = 0"
    hazards.start(rig, {**STAMPED, "joy_timeout": 0}, no_repeats).drive([0, 1])

    assert rig.set("axis_linear.x", 0).successful

    rig.until(lambda: rig.commands[-1] == ZERO, timeout=3)


def test_the_timeout_works_while_simulated_time_stands_still(rig):
    assert rig.start({**FIXED, "use_sim_time": True}).drive([0, 1]) == FORWARD

    rig.until(lambda: rig.commands[-1] == ZERO, timeout=3)


def test_uneven_repeats_cause_no_false_stop(rig):
    rig.start().drive([0, 1])

    commands = rig.hold([0, 1], seconds=1.5, gaps=(0.05, 0.17, 0.1))

    assert len(commands) > 10
    assert ZERO not in commands


def test_release_gives_a_stop_and_then_silence_for_a_multiplexer(rig):
    rig.start().drive([0, 1])

    assert stop_then_silence(rig.hold([0, 1], [0], seconds=1.5))


def test_a_malformed_message_stops_it(rig):
    rig.start()
    for axes in ([0, math.nan], [math.inf, 1], []):
        rig.drive([0, 1])

        assert stop_then_silence(rig.hold(axes) + rig.hold([0, 1]))


def test_a_mapped_trigger_commands_nothing_until_centred_and_unmapped_ones_never_do(rig):
    rig.start({**FIXED, "axis_angular.yaw": 2})

    resting = rig.hold([0, 0.5, 1, 0, 0, 0]) + rig.hold([0, 0.5, 1, 0, 0, 1])

    assert len(resting) > 1
    assert resting == [pytest.approx([0.6, 0, 0, 0, 0, 0])] * len(resting)
    logs(rig, "axis_angular.yaw is 2, which rests at full scale")
    assert rig.drive([0, 0, 1, 0, 0, 1])[5] == 1.9


def test_with_no_axes_named_nothing_moves_and_it_says_what_to_add(rig):
    rig.start({})

    for trigger in (1, 0, -1, 0.5):
        rig.hold([0, 1, trigger, 0, 0, trigger], [0, 0, 0, 0, 0, 1], 0.15)

    assert rig.commands == [ZERO]
    logs(rig, "add 'axis_linear.x: 1'")


def test_the_xbox_bag_with_button_5_held_and_no_mapping_moves_nothing(rig, field_data):
    reader = pytest.importorskip("rosbags.highlevel").AnyReader
    stores = pytest.importorskip("rosbags.typesys")
    rig.start({})

    with reader(
        [field_data / "xbox_bag"], default_typestore=stores.get_typestore(stores.Stores.ROS2_HUMBLE)
    ) as bag:
        for connection, _, raw in bag.messages():
            rig.send(bag.deserialize(raw, connection.msgtype).axes, [n == 5 for n in range(11)])
            rig.spin(0.0003)

    assert float(rig.fresh_status()["joy_age"]) < 5
    assert rig.commands == [ZERO]
