import json
import os
import signal
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy reads it once, as it is imported

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from beat_ros.isolation import isolated, without_shared_memory

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"
# A shell starts background jobs with SIGINT ignored, and nohup ignores SIGHUP. `ros2 launch` would
# inherit both.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
os.environ.update(isolated(os.environ, os.getpid()) | without_shared_memory(os.environ))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def field_data():
    if not os.environ.get("BEAT_FIELD_DATA"):
        pytest.skip("BEAT_FIELD_DATA does not name the folder of real recordings")
    return Path(os.environ["BEAT_FIELD_DATA"])


@pytest.fixture
def game():
    from beat_core.game.field import load_field
    from beat_tools.experiments.game_runs import solved

    return solved(load_field(), "optimal")


@pytest.fixture
def small_map(tmp_path):
    path = tmp_path / "small.yaml"
    path.write_text(
        "size: [500, 300]\nstart: [85, 85]\ngoal: [350, 0, 500, 300]\nwalls: [[200, 240, 230, 300]]"
    )
    return path


@pytest.fixture
def params(tmp_path):
    path = tmp_path / "robot.yaml"
    path.write_text(
        "teleop_twist_joy_node:\n  ros__parameters:\n    axis_linear.x: 1\n    "
        "axis_angular.yaw: 0\n"
        "    scale_linear.x: 1.2\n    scale_angular.yaw: 1.9\n    require_enable_button: false\n"
    )
    return path


class Command:
    """Runs `beat` in this process."""

    def __init__(self, capsys):
        self._capsys = capsys
        self.err = ""

    def __call__(self, *words):
        from beat_tools.cli import main

        main([str(word) for word in words])
        out, self.err = self._capsys.readouterr()
        return out

    def json(self, *words):
        return json.loads(self(*words, "--json"))

    def refuses(self, *words):
        with pytest.raises(SystemExit) as stop:
            self(*words)
        out, err = self._capsys.readouterr()
        line = err.rpartition("\r")[2]  # after any progress bar
        assert (stop.value.code, out, line.count("\n")) == (2, "", 1)
        return line


@pytest.fixture
def beat(capsys):
    return Command(capsys)
