import math

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import TwistStamped
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rig import FIXED, MAPPING, ZERO
from sensor_msgs.msg import JoyFeedback
from std_msgs.msg import Float64

from beat_core import Model
from beat_core.settings.parameters import PARAMETERS
from beat_ros.base import LATCHED


def test_every_parameter_has_a_description_and_says_what_it_allows(rig):
    found = (
        rig.start()
        .call(DescribeParameters, "describe_parameters", names=list(PARAMETERS))
        .descriptors
    )

    assert len(found) == len(PARAMETERS)
    for descriptor in found:
        assert descriptor.description
        assert descriptor.additional_constraints
        is_number = type(PARAMETERS[descriptor.name].default) in (int, float)
        assert descriptor.integer_range or descriptor.floating_point_range or not is_number


def test_a_refused_change_gives_its_reason_and_changes_nothing(rig, tmp_path):
    Model.starter(0.2, 1.0).save(tmp_path / "slow.npz")
    rig.start()
    refusals = [
        ("fixed_sensitivity", 2, "from 0.01 to 1"),
        ("scale_linear.x", math.nan, "scale_linear.x"),
        ("scale_linear.x", "fast", "must be a number"),
        ("joy_timeout", 11.0, "out of range"),
        ("mode", "sport", "one of adapt"),
        ("selector", "oracle", "true type"),
        ("prior", [1.0, 2.0], "one weight for each"),
        ("model", "game", "start-up"),
        ("model", str(tmp_path / "slow.npz"), "is for 0.2 m/s"),
        ("model", str(tmp_path / "none.npz"), "cannot read"),
        ("model", "~nobody_at_all/m.npz", "cannot read"),
        ("mux_topic", "/diagnostics", "uses already"),
        ("mux_topic", "not a topic", "topic name"),
        ("stop_topic", "odom", "uses already"),
    ]
    for name, value, reason in refusals:
        result = rig.set(name, value)

        assert (result.successful, reason in result.reason) == (False, True), result.reason
    assert rig.drive([0.5, 1]) == pytest.approx([1.2, 0, 0, 0, 0, 0.95])


def test_a_whole_number_is_taken_for_a_double(rig):
    assert rig.start().set("scale_linear.x", 2).successful

    assert rig.drive([0, 1])[0] == 2.0
    assert (
        rig.call(GetParameters, "get_parameters", names=["scale_linear.x"]).values[0].double_value
        == 2.0
    )


def test_a_change_of_sensitivity_under_a_held_stick_is_ramped_published_and_felt(rig):
    levels, rumbles = (
        rig.listen(Float64, "beat_node/sensitivity", LATCHED),
        rig.listen(JoyFeedback, "joy/set_feedback"),
    )
    rig.start({**FIXED, "rumble": True}).drive([0, 1])

    rig.set("fixed_sensitivity", 0.7, each=lambda: rig.send([0, 1]))
    rig.until(lambda: levels[-1].data == 0.7, lambda: rig.send([0, 1]))

    speeds = [command[0] for command in rig.commands if any(command)]
    assert -0.25 * 0.2 - 1e-9 <= np.diff(np.log(speeds)).min() < 0
    assert rig.hold([0, 1])[-1][0] == pytest.approx(0.84)
    assert [rumble.type for rumble in rumbles] == [JoyFeedback.TYPE_RUMBLE]


def test_the_operator_can_step_down_but_not_below_the_floor(rig):
    rig.start({**MAPPING, "level_down_button": 1, "min_sensitivity": 0.6})
    for _ in range(4):
        rig.hold([0, 0], [1, 0], 0.08)
        rig.hold([0, 0], [1, 1], 0.08)

    assert rig.drive([0, 1], [1, 0])[0] == pytest.approx(0.72)


def test_the_curve_and_the_acceleration_limit_can_be_set_while_driving(rig):
    rig.start().set("expo", 1)
    assert [rig.drive([0, push])[0] for push in (0.5, 1)] == pytest.approx([0.15, 1.2])

    rig.set("max_acceleration", 1)

    assert 0 < rig.drive([0, 1])[0] <= 0.1
    assert rig.hold([0, 1], [0])[0] == ZERO


def test_the_message_type_can_be_changed_while_driving(rig):
    rig.start(kind=None)

    assert rig.set("publish_stamped_twist", True).successful
    rig.until(
        lambda: (
            [
                p.topic_type
                for p in rig.node.get_publishers_info_by_topic(f"{rig.namespace}/cmd_vel")
            ]
            == ["geometry_msgs/msg/TwistStamped"]
        )
    )

    assert rig.connect(TwistStamped).drive([0, 1])[0] == 1.2


def test_the_one_teleop_section_is_used_whatever_its_key_and_slips_are_reported(rig, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "teleop_twist_joy_node:\n  ros__parameters: {axis_linear: 1, axis_angular: 0, "
        "scale_linear.x: 1, "
        "axis_linear.y: 2, scale_linear.y: 1, enable_button: 0, enable_turbo_button: 1, "
        "scale_angular.yaw: -1, mdoe: x}"
    )
    rig.start({"mode": "fixed"}, [tmp_path / "p.yaml"])

    assert rig.drive([0.5, 0.5, 0.5], [1, 0]) == [0.5, 0.5, 0, 0, 0, -0.5]
    assert rig.drive([0.5, 0.5, 0.5], [0, 1]) == [0.5, 0, 0, 0, 0, -0.5]
    for said in (
        "using the section '/teleop_twist_joy_node'",
        "did you mean 'mode'",
        "turbo loses strafing",
    ):
        assert said in rig.log


def test_an_override_changes_one_value_of_a_file_from_launch_ros_for_another_node(rig, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "my_teleop:\n  ros__parameters:\n    axis_linear.x: 0\n    scale_linear.x: 0.1\n"
        "    enable_button: 0\n    operator: 007\n    epsilon: !!python/tuple [0.5, 0.0]"
    )

    rig.start({"mode": "fixed", "axis_linear.x": 1}, [tmp_path / "p.yaml"])

    assert rig.drive([0, 1])[0] == pytest.approx(0.1)
    assert rig.statuses[-1]["operator"] == "007"
    assert "operator is set but data_dir is not" in rig.log


def test_several_teleop_sections_and_none_for_this_node_is_an_error(rig, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "\n".join(f"{n}: {{ros__parameters: {{axis_linear.x: 1}}}}" for n in "ab")
    )

    assert rig.beat_node({}, [tmp_path / "p.yaml"]).wait(30) == 2
    assert rig.log.count("\n") == 1
    assert "(/a, /b)" in rig.log


def test_a_model_for_another_robot_gives_way_to_the_starter(rig, tmp_path):
    Model.starter(0.2, 1.0).save(tmp_path / "slow.npz")

    rig.start({**MAPPING, "model": str(tmp_path / "slow.npz")})

    assert rig.statuses[-1]["model"] == "starter"
    assert "the model is for 0.2 m/s" in rig.log
