"""The real `ros2 launch` and `ros2 param`."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import TwistStamped
from rcl_interfaces.srv import GetParameters

from beat_core.settings.parameters import PARAMETERS

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 is not on the path")

# Says what it was given, as a node sees it, and then waits as the real one does with no pad.
JOY_NODE = f"""#!{sys.executable}
import os, rclpy
rclpy.init()
node = rclpy.create_node("joy_node", automatically_declare_parameters_from_overrides=True)
values = [node.get_parameter(name).value for name in ("deadzone", "use_sim_time")]
print("joy:", node.get_namespace(), *values, os.environ.get("SDL_JOYSTICK_HIDAPI"), flush=True)
try:
    rclpy.spin(node)
except BaseException:
    pass
"""
# Waits for beat_node, since Python prints a traceback if it is interrupted while it starts.
DYING_JOY_NODE = f"""#!{sys.executable}
import rclpy, sys, time
rclpy.init()
node = rclpy.create_node("joy_node")
while not node.count_subscribers("joy"):
    time.sleep(0.02)
sys.exit(1)
"""
PARENT = """
launch:
- arg: {name: namespace}
- arg: {name: model, default: burger}
- executable: {cmd: sleep 600}
- group:
    scoped: false
    children:
    - push_ros_namespace: {namespace: $(var namespace)}
    - include:
        file: $(find-pkg-share beat_teleop)/launch/teleop.launch.py
        arg: [{name: mode, value: fixed}, {name: joy_config, value: ps4}]
- log: {message: "after: $(var use_sim_time unset) $(var log_level unset)"}
"""
TWO_INCLUDES = """
launch:
- let: {name: robot, value: $(var namespace)}
- include:
    file: $(find-pkg-share beat_teleop)/launch/teleop.launch.py
    arg:
    - {name: namespace, value: $(var robot)/first}
    - {name: config_filepath, value: $(var file_1)}
    - {name: joy_vel, value: fast}
    - {name: odom_topic, value: $(var odom_topic)}
- include:
    file: $(find-pkg-share beat_teleop)/launch/teleop.launch.py
    arg:
    - {name: namespace, value: $(var robot)}
    - {name: joy_config, value: xbox}
    - {name: mode, value: fixed}
"""
LATE_PARENT = """
launch:
- timer:
    period: 0.01
    children:
    - include:
        file: $(find-pkg-share beat_teleop)/launch/teleop.launch.py
        arg:
        - {name: mode, value: observe}
        - {name: joy_node, value: "false"}
        - {name: world, value: depot}
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package of one executable, or of none, before any real one."""
    prefix = tmp_path / "prefix"
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=os.pathsep)
    monkeypatch.delenv("SDL_JOYSTICK_HIDAPI", raising=False)

    def install(package, **executables):
        index, folder = (
            prefix / "share/ament_index/resource_index/packages",
            prefix / "lib" / package,
        )
        index.mkdir(parents=True, exist_ok=True)
        folder.mkdir(parents=True)
        (index / package).touch()
        for name, text in executables.items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)

    return install


@pytest.fixture
def parent(tmp_path):
    (tmp_path / "parent.launch.yaml").write_text(PARENT)
    return tmp_path / "parent.launch.yaml"


def launch(rig, file, **arguments):
    words = [f"{key}:={value}" for key, value in {"namespace": rig.namespace, **arguments}.items()]
    target = ["beat_teleop", f"{file}.launch.py"] if isinstance(file, str) else [file]
    command = ["ros2", "launch", "--noninteractive", *target, *words]
    rig.process = rig.spawn(command, start_new_session=True)


def failure(rig):
    """Wait for a launch to fail, end any process that it left, and return its errors."""
    rig.until(lambda: rig.process.poll() is not None)
    left = []
    for process in psutil.process_iter():
        with suppress(ProcessLookupError, psutil.NoSuchProcess):
            if os.getsid(process.pid) == rig.process.pid:
                left.append(process.cmdline())
                process.kill()
    assert (rig.process.returncode, left) == (1, []), rig.log
    return [line for line in rig.log.splitlines() if line.startswith("[ERROR] [launch]")]


def param(rig, verb, *words):
    node = f"{rig.namespace}/beat_node"
    humble = os.environ.get("ROS_DISTRO") == "humble"  # which cannot wait for the node itself
    patience = ["--spin-time", "3"] if humble else ["--timeout", "30"]
    command = ["ros2", "param", verb, "--no-daemon", *patience, node, *words]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=60).stdout


def dump(rig, path):
    path.write_text(param(rig, "dump"))
    return path.read_text()


def texts(rig, *names):
    return [v.string_value for v in rig.call(GetParameters, "get_parameters", names=names).values]


def test_alone_it_obeys_parameters_as_arguments_and_keeps_joy_node_on_real_time(
    rig, install, tmp_path
):
    install("joy", joy_node=JOY_NODE)
    (tmp_path / "flat.yaml").write_text("axis_linear: 1\ndeadzone: 0.1\nmode: adapt")
    typed = {"mode": "observe", "operator": "007", "data_dir": str(tmp_path)}

    launch(
        rig,
        "teleop",
        config_filepath=tmp_path / "flat.yaml",
        use_sim_time="true",
        prior="[]",
        **typed,
    )

    rig.connect().until(lambda: "joy:" in rig.log)
    assert texts(rig, *typed) == list(typed.values())
    assert f"joy: {rig.namespace} 0.1 False None" in rig.log
    assert "no parameter" not in rig.log
    assert rig.stop() == 0


def test_included_it_takes_the_pushed_namespace_once_and_leaks_nothing(rig, install, parent):
    install("joy", joy_node=JOY_NODE)

    launch(rig, parent, namespace=rig.namespace[1:])

    assert rig.connect().drive([0, 1], [0, 0, 0, 0, 1, 0])[0] == pytest.approx(0.7)
    assert texts(rig, "mode", "model") == ["fixed", ""]
    rig.until(lambda: "joy:" in rig.log)
    assert f"joy: {rig.namespace} 0.3 False 0" in rig.log
    assert "after: unset unset" in rig.log
    assert rig.stop() == 0


@pytest.mark.parametrize(
    ("file", "arguments", "package"),
    [
        ("teleop", {}, "joy"),
        ("sim_robot", {"joystick": "real"}, "joy"),
        ("sim_robot", {"rviz": "true"}, "rviz2"),
    ],
)
def test_a_missing_executable_is_one_message_and_nothing_starts(
    rig, install, file, arguments, package
):
    install(package)

    launch(rig, file, **arguments)

    (error,) = failure(rig)
    assert f"of the package {package} is not installed" in error
    assert "process started" not in rig.log


def test_included_late_it_is_still_not_taken_for_the_command_line(rig, tmp_path):
    (tmp_path / "late.launch.yaml").write_text(LATE_PARENT)

    launch(rig, tmp_path / "late.launch.yaml")

    assert texts(rig, "mode") == ["observe"]
    assert "there is no argument 'world'" in rig.log


def test_a_missing_package_leaves_none_of_the_parents_processes(rig, parent):
    prefixes = os.environ["AMENT_PREFIX_PATH"].split(os.pathsep)
    if any(Path(prefix, "lib/joy").exists() for prefix in prefixes):
        pytest.skip("joy is installed")

    launch(rig, parent)

    (error,) = failure(rig)
    assert "of the package joy is not installed" in error


@pytest.mark.parametrize(
    ("joy_node", "arguments", "dead"),
    [(JOY_NODE, {"mux_topic": "no topic"}, "beat_node"), (DYING_JOY_NODE, {}, "joy_node")],
    ids=["beat_node", "joy_node"],
)
def test_a_node_that_dies_at_start_up_takes_the_other_with_it(
    rig, install, joy_node, arguments, dead
):
    install("joy", joy_node=joy_node)

    launch(rig, "teleop", **arguments)

    (error,) = failure(rig)
    assert f"{dead} ended with status" in error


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
        "axis_linear: 1\nscale_linear: -2\nenable_button: 0\nmode: fixed\nexpo: 1e-5\n"
        "epsilon: [0.5, 1e-5]"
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

    dumped = dump(rig, tmp_path / "before.yaml")
    assert rig.set("scale_linear.x", 1).successful
    loaded = param(rig, "load", str(tmp_path / "before.yaml"))

    assert set(re.findall(r"Set parameter (\S+) successful", loaded)) >= PARAMETERS.keys()
    assert dump(rig, tmp_path / "after.yaml") == dumped


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_the_nodes_end_with_a_zero_when_launch_is_killed(rig, install, params, number):
    install("joy", joy_node=JOY_NODE)
    prefix = {"launch-prefix": "env SDL_JOYSTICK_HIDAPI=prefixed", "launch-prefix-filter": "joy"}
    launch(rig, "teleop", config_filepath=params, mode="fixed", **prefix)
    rig.connect().until(lambda: "False prefixed" in rig.log)
    nodes = psutil.Process(rig.process.pid).children()

    def running():
        for node in nodes:
            with suppress(psutil.NoSuchProcess):
                if node.status() != psutil.STATUS_ZOMBIE:
                    yield node

    try:
        assert ["SDL_JOYSTICK_HIDAPI" in node.environ() for node in nodes].count(True) == 1
        assert "[beat_node-1]" in rig.log
        assert any(rig.drive([0, 1]))
        rig.process.send_signal(number)
        rig.until(lambda: not any(running()), lambda: rig.send([0, 1]), timeout=20)
    finally:
        for node in running():
            node.kill()
    rig.until(lambda: not any(rig.commands[-1]), timeout=5)


def test_a_second_include_takes_the_parents_values_and_not_the_firsts(rig, params, tmp_path):
    (tmp_path / "two.launch.yaml").write_text(TWO_INCLUDES)

    launch(rig, tmp_path / "two.launch.yaml", file_1=params, odom_topic="wheels", joy_node="false")

    rig.until(lambda: rig.node.count_publishers("first/fast"))
    assert "joy_vel:=fast is not used, since it was passed to an earlier include" in rig.log
    assert rig.connect().drive([0, 1], [0, 0, 1, 0, 0, 0])[0] == pytest.approx(0.7)
    assert rig.node.count_subscribers("wheels") == 1
