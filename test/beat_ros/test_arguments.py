"""Parameter files and overrides on a node's command line."""

import pytest

from beat_core.settings.params_file import read_settings
from beat_ros.arguments import split_arguments


@pytest.fixture
def layered(tmp_path):
    """Reads a command line, on which each text that is no `name:=value` is a file."""

    def layered(*texts, node="/beat_node"):
        words = []
        for n, text in enumerate(texts):
            (path := tmp_path / f"{n}.yaml").write_text(text)
            words += ["-p", text] if ":=" in text else ["--params-file", str(path)]
        return read_settings(split_arguments(["--ros-args", *words], "beat_node")[0], node)

    return layered


def test_files_and_overrides_apply_in_order_and_an_override_may_name_its_node(layered):
    file = "mine: {ros__parameters: {axis_linear.x: 4, scale_linear.x: 0.1, enable_button: 2}}"

    reading = layered(
        "axis_linear.x:=3", file, "enable_button:=0", "mine:expo:=1", "arm:scale_linear.x:=2"
    )

    assert reading.settings.given == {
        "axis_linear.x": 4,
        "scale_linear.x": 0.1,
        "enable_button": 0,
        "expo": 1,
    }
    (warning,) = reading.warnings
    assert "not using the values for /**/arm," in warning


@pytest.mark.parametrize(
    "text",
    [
        "/**:\n  ros__parameters:\n    epsilon: !!python/tuple\n    - 0.5\n    - 0.0\n",
        "epsilon:=!!python/tuple\n- 0.5\n- 0.0\n",
        "epsilon:=[5e-1, 0]",
        "epsilon: '[0.5, 0]'",
    ],
)
def test_a_list_is_read_however_ros_wrote_it(layered, text):
    assert layered(text).settings["epsilon"] == (0.5, 0.0)


@pytest.mark.parametrize("name", ["007", "010", "1.10", "no", "1e3", "12:30", "2024-02-30", "1_0"])
@pytest.mark.parametrize("form", ["operator: {}", "operator:={}", "operator:='{}'"])
def test_a_name_is_kept_as_it_was_written(layered, form, name):
    assert layered(form.format(name)).settings["operator"] == name


def test_a_name_on_the_command_line_has_no_comment(layered):
    assert layered("operator:=shift #2").settings["operator"] == "shift #2"
