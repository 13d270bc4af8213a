"""The real `ros2 launch` and `ros2 param`."""

import shutil
import subprocess

import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import TwistStamped

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not on the path")


def launch(rig, name, **arguments):
    words = [f"{key}:={value}" for key, value in {"namespace": rig.namespace, **arguments}.items()]
    rig.process = rig.spawn(
        ["ros2", "launch", "--noninteractive", "beat_teleop", f"{name}.launch.py", *words]
    )


def param(rig, verb, *words):
    command = [
        "ros2",
        "param",
        verb,
        "--no-daemon",
        "--spin-time",
        "2",
        f"{rig.namespace}/beat_node",
        *words,
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=60)
    return done.stdout + done.stderr


def test_the_selector_changes_in_mid_game(rig, small_map):
    launch(rig, "game", map=small_map, selector="static")
    rig.until(lambda: rig.statuses and int(rig.statuses[-1]["steps"]) > 3)

    assert "successful" in param(rig, "set", "selector", "beat")

    rig.until(lambda: rig.statuses[-1]["selector"] == "beat")
    assert rig.node.count_publishers("/joy") == rig.node.count_publishers("/cmd_vel") == 0
    assert rig.stop() == 0


def test_the_simulated_robot_is_driven(rig):
    launch(rig, "sim_robot", speedup=5, skill=0.02, site="tight")

    rig.until(lambda: rig.statuses and int(rig.statuses[-1]["events"]) > 0)

    assert rig.stop() == 0


def test_a_flat_file_drives_in_a_namespace_and_its_dump_loads_back(rig, tmp_path):
    (tmp_path / "flat.yaml").write_text(
        "axis_linear: 1\nscale_linear: -2\nenable_button: 0\nmode: fixed\nexpo: 1e-5"
    )
    arguments = {
        "joy_vel": "out",
        "odom_topic": "wheels",
        "publish_stamped_twist": "true",
        "use_sim_time": "true",
    }
    launch(rig, "teleop", config_filepath=tmp_path / "flat.yaml", joy_node="false", **arguments)

    assert rig.connect(TwistStamped, "out").drive([0, 1])[0] == -2
    assert rig.twists[-1].header.stamp.sec == 0
    assert rig.node.count_subscribers("wheels") == 1

    (tmp_path / "dump.yaml").write_text(dump := param(rig, "dump"))
    param(rig, "set", "scale_linear.x", "1")
    failures = [
        line
        for line in param(rig, "load", str(tmp_path / "dump.yaml")).splitlines()
        if "failed" in line
    ]
    # That one is rclpy's own.
    assert [line for line in failures if "start_type_description_service" not in line] == []
    assert param(rig, "dump") == dump
