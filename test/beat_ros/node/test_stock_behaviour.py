"""What teleop_twist_joy does, which this node must do too."""

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist, TwistStamped
from rig import ZERO

PLANAR = {
    "axis_linear.x": 1,
    "axis_angular.yaw": 0,
    "scale_linear.x": 2.0,
    "scale_angular.yaw": 3.0,
}
TURBO = {
    "scale_linear.x": 1.0,
    "scale_angular.yaw": 1.0,
    "scale_linear_turbo.x": 2.0,
    "enable_turbo_button": 1,
}
STRAFE = {"axis_linear.y": 2, "scale_linear.x": 1.0, "scale_linear.y": 4.0}
SPATIAL = {
    "axis_linear.z": 3,
    "axis_angular.roll": 4,
    "axis_angular.pitch": 5,
    "scale_linear.z": 2.0,
    "scale_angular.roll": 3.0,
    "scale_angular.pitch": 2.0,
    "scale_angular.yaw": 1.0,
}
USUAL = [0.8, 0, 0, 0, 0, 0.9]
CASES = {
    "differential": ({}, [1], USUAL),
    "holonomic": (STRAFE, [1], [0.4, 2.0, 0, 0, 0, 0.9]),
    "six axes": (STRAFE | SPATIAL, [1], [0.4, 2.0, 1.2, 2.1, 1.6, 0.3]),
    "not enabled": ({}, [0], ZERO),
    "no enable needed": ({"require_enable_button": False}, [0], USUAL),
    "turbo alone": (TURBO | {"scale_angular_turbo.yaw": 3.0}, [0, 1], USUAL),
    "turbo and enable": (TURBO | {"scale_angular_turbo.yaw": 3.0}, [1, 1], USUAL),
    "turbo turn": (TURBO | {"scale_angular_turbo.yaw": 2.0}, [1, 1], [0.8, 0, 0, 0, 0, 0.6]),
    "stamped": ({"publish_stamped_twist": True}, [1], USUAL),
}


@pytest.mark.parametrize("case", CASES)
def test_the_first_message_gives_the_stock_command(rig, case):
    values, buttons, expected = CASES[case]
    rig.start(
        {**PLANAR, "enable_button": 0, "mode": "fixed", **values},
        kind=TwistStamped if case == "stamped" else Twist,
    )

    rig.until(lambda: rig.twists, lambda: rig.send([0.3, 0.4, 0.5, 0.6, 0.7, 0.8], buttons))

    assert rig.commands[0] == pytest.approx(expected)


# The enable button, then x, y and yaw for axes that read 0.1, 0.2, 0.3 and so on.
REAL_FILES = {
    "stock_xbox": (2, 0.14, 0, 0.04),
    "turtlebot4": (4, 0.04, 0, 0.05),
    "dingo_omni": (4, 0.08, 0.04, 0.2),
    "husky": (4, 0.08, 0, 0.06),
    "rosbot": (4, 0.14, 0.07, 0.4),
    "go2": (None, 0.1, 0.2, 0.7),
    "negative_scales": (4, -0.1, -0.05, -0.12),
    "ros1_flat": (2, 0.08, 0, 0.2),
}


@pytest.mark.parametrize("resaved", [False, True])
@pytest.mark.parametrize("name", REAL_FILES)
def test_real_files_drive_as_their_authors_meant(rig, field_data, tmp_path, name, resaved):
    (button, x, y, yaw), path = REAL_FILES[name], field_data / "teleop_configs" / f"{name}.yaml"
    if resaved:
        text, path = f"# скорость 速度\n{path.read_text()}", tmp_path / "resaved.yaml"
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    rig.start({"mode": "fixed"}, [path], TwistStamped if name == "dingo_omni" else Twist)

    command = rig.drive([n / 10 for n in range(1, 9)], [n == button for n in range(11)])

    assert command == pytest.approx([x, y, 0, 0, 0, yaw])
    assert rig.stop() == 0  # so that the log is complete
    assert "no parameter" not in rig.log
