import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist, TwistStamped
from hazards import logs
from rclpy.qos import ReliabilityPolicy, qos_profile_sensor_data
from rig import FIXED, MAPPING
from sensor_msgs.msg import Joy, JoyFeedback, JoyFeedbackArray


def test_every_topic_is_in_the_namespace_and_commands_reach_both_kinds_of_subscriber(rig):
    best_effort = rig.listen(Twist, "cmd_vel", qos_profile_sensor_data)
    rig.start().drive([0, 1])

    rig.until(lambda: best_effort, lambda: rig.send([0, 1]))

    heard = dict(rig.node.get_subscriber_names_and_types_by_node("beat_node", rig.namespace))
    assert heard.keys() == {f"{rig.namespace}/{name}" for name in ("joy", "odom", "collision")}
    (publisher,) = rig.node.get_publishers_info_by_topic(f"{rig.namespace}/cmd_vel")
    assert publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE


def test_a_base_that_expects_stamped_commands_draws_a_warning(rig):
    rig.listen(TwistStamped, "cmd_vel")
    rig.start(kind=None)

    rig.until(lambda: "set publish_stamped_twist to true" in rig.log)


def test_stamps_follow_simulated_time(rig):
    rig.start(
        {**FIXED, "publish_stamped_twist": True, "use_sim_time": True, "frame": "base"},
        kind=TwistStamped,
    )

    rig.until(
        lambda: rig.twists and rig.twists[-1].header.stamp.sec,
        lambda: [rig.tell_time(13), rig.send([0, 0])],
    )

    assert (rig.twists[-1].header.stamp.sec, rig.twists[-1].header.frame_id) == (13, "base")


def test_an_axis_that_the_pad_lacks_reads_zero_with_one_warning_and_no_buttons_are_needed(rig):
    rig.start({**FIXED, "axis_angular.yaw": 3, "require_enable_button": False})

    assert rig.drive([0.5, 0.5], []) == pytest.approx([0.6, 0, 0, 0, 0, 0])
    logs(rig, "but the pad has")
    assert rig.log.count("axis_angular.yaw is 3, but the pad has 2 axes") == 1


def test_without_odometry_it_drives_and_says_once_what_is_missing(rig):
    assert rig.start(MAPPING).drive([0, 1])[0] < 1.2

    rig.until(lambda: "no odometry on" in rig.statuses[-1]["message"], lambda: rig.send([0, 0]))

    assert rig.drive([0, 1])[0] == 1.2
    assert rig.fresh_status()["odom_age"] == "inf"
    assert rig.log.count("no odometry on") == 1


def test_a_best_effort_joystick_draws_a_warning(rig):
    rig.node.create_publisher(Joy, "joy", qos_profile_sensor_data)
    rig.beat_node(FIXED)

    rig.until(lambda: "publish it reliably" in rig.log)


def test_rumble_takes_the_type_that_joy_linux_reads(rig):
    rig.start({**FIXED, "rumble": True})
    arrays = rig.listen(JoyFeedbackArray, "joy/set_feedback")
    topic = f"{rig.namespace}/joy/set_feedback"
    rig.until(
        lambda: any("Array" in p.topic_type for p in rig.node.get_publishers_info_by_topic(topic)),
        timeout=10,
    )
    rig.fresh_status()

    rig.set("fixed_sensitivity", 0.5)

    rig.until(lambda: arrays, timeout=10)
    (felt,) = arrays[0].array
    assert (felt.type, felt.intensity) == (JoyFeedback.TYPE_RUMBLE, pytest.approx(0.8))


def test_it_can_leave_cmd_vel_to_another_node(rig):
    rig.start({**MAPPING, "publish_cmd_vel": False}, kind=None)

    assert float(rig.fresh_status(lambda: rig.send([0, 0.5]))["joy_age"]) < 5
    assert rig.node.count_publishers("cmd_vel") == 0
