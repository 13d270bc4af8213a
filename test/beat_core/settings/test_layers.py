"""Which sections of several files and overrides a node takes."""

import pytest

from beat_core.settings.layers import Section
from beat_core.settings.params_file import read_sections, read_settings


@pytest.fixture
def layered(tmp_path):
    """Reads overrides and files' texts, in order."""

    def layered(*layers, node):
        sections = []
        for n, layer in enumerate(layers):
            if isinstance(layer, Section):
                sections.append(layer)
            else:
                (path := tmp_path / f"{n}.yaml").write_text(layer)
                sections += read_sections(path)
        return read_settings(sections, node)

    return layered


def override(name, value, node=""):
    return Section(f"/**/{node}", {name: value})


def keyed(key, values):
    return f"{key}: {{ros__parameters: {{{values}}}}}\n"


SLOW = "axis_linear.x: 4, scale_linear.x: 0.1, enable_button: 2"


@pytest.mark.parametrize(
    "texts",
    [
        [keyed("my_teleop", SLOW), override("axis_linear.x", "1")],
        [keyed("teleop_twist_joy_node", SLOW), override("axis_linear.x", "1")],
        [keyed("my_teleop", SLOW), override("axis_linear.x", "1", "my_teleop")],
        [keyed("my_teleop", SLOW), keyed("/r1/beat_node", "axis_linear.x: 1, scale_linear.x: 0.1")],
        [keyed("my_teleop", SLOW), keyed("/**", "axis_linear.x: 1")],
        [keyed("my_teleop", SLOW), keyed("my_teleop", "axis_linear.x: 1")],
        [keyed("beat_node", "axis_linear.x: 1") + keyed("teleop_twist_joy_node", SLOW)],
        [keyed("/**", SLOW) + keyed("/**/teleop_twist_joy_node", "axis_linear.x: 1")],
        [keyed("/**", "axis_linear: 1") + keyed("mine", "scale_linear: 0.1, enable_button: 2")],
        [override("axis_linear.x", "3"), keyed("a", SLOW), keyed("a", "axis_linear: 1")],
        [
            keyed("a", SLOW),
            override("axis_linear.x", "3"),
            override("scale_linear.x", "0.1"),
            override("axis_linear.x", "1"),
        ],
    ],
)
def test_a_later_layer_changes_only_the_values_that_it_names(layered, texts):
    reading = layered(*texts, node="/r1/beat_node")

    assert reading.settings.given == {"axis_linear.x": 1, "scale_linear.x": 0.1, "enable_button": 2}
    assert reading.warnings == []


@pytest.mark.parametrize(
    ("texts", "left_out"),
    [
        ([keyed("/**", SLOW) + keyed("/r2/beat_node", "scale_linear.y: 2")], "/r2/beat_node"),
        ([keyed("/**/beat_node", SLOW), keyed("arm", "axis_linear.x: 0")], "/arm"),
        ([keyed("/**", SLOW), keyed("beat_nod", "mode: observe")], "/beat_nod"),
        ([keyed("/**", SLOW), override("scale_linear.x", "2", "arm")], "/**/arm"),
    ],
)
def test_another_nodes_values_are_not_used_and_that_is_said(layered, texts, left_out):
    reading = layered(*texts, node="/r1/beat_node")

    assert reading.settings.given == {"axis_linear.x": 4, "scale_linear.x": 0.1, "enable_button": 2}
    (warning,) = reading.warnings
    assert f"not using the values for {left_out}," in warning


def test_a_file_that_is_given_twice_is_no_rival_to_itself(tmp_path):
    (tmp_path / "p.yaml").write_text(keyed("my_teleop", SLOW))

    reading = read_settings([s for _ in range(2) for s in read_sections(tmp_path / "p.yaml")])

    assert reading.settings["scale_linear.x"] == 0.1


FAST = "scale_linear.x: 2, require_enable_button: false"
ARM = keyed("arm", f"axis_linear.x: 0, axis_linear.y: 3, {FAST}")
AXIS = "axis_linear.x: 4"


@pytest.mark.parametrize(
    "texts",
    [
        [keyed("/**", SLOW), keyed("/r2/beat_node", FAST)],
        [keyed("/**", AXIS), keyed("/r2/beat_node", FAST) + keyed("/r3/beat_node", FAST)],
        [keyed("/r1/beat_node", AXIS) + keyed("/r2/beat_node", f"{AXIS}, {FAST}")],
        [keyed("/**", AXIS), ARM],
        [keyed("/**/teleop_twist_joy_node", SLOW), ARM],
        [keyed("my_teleop", SLOW), ARM],
        [keyed("/r1/beat_node", AXIS) + ARM],
        [ARM, keyed("/**", f"{SLOW}, axis_angular.yaw: 0")],
    ],
)
def test_another_robot_or_an_arm_never_lends_its_speed_or_takes_the_deadman(layered, texts):
    reading = layered(*texts, node="/r1/beat_node")

    assert reading.settings["require_enable_button"]
    assert reading.settings["scale_linear.x"] <= 0.5
    assert any("not using the values for" in warning for warning in reading.warnings)


def test_a_robot_of_a_fleet_takes_the_shared_axes_and_only_its_own_scale(layered):
    fleet = keyed("/**", "axis_linear: 1") + keyed("/r1/teleop", "scale_linear: 2")

    scales = [
        layered(fleet, node=f"/{r}/beat_node").settings["scale_linear.x"] for r in ("r1", "r2")
    ]

    assert scales == [2, 0.5]
