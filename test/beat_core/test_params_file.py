import pytest

from beat_core import BeatError
from beat_core.robot.params_file import read_sections, read_settings


@pytest.fixture
def read(tmp_path):
    def read(text, node="/beat_node"):
        (tmp_path / "p.yaml").write_text(text, encoding="utf-8")
        return read_settings(read_sections(tmp_path / "p.yaml"), node)

    return read


BODY = "{ros__parameters: {axis_linear: {x: 1}, scale_linear.x: 2}}"


@pytest.mark.parametrize(
    "text",
    [
        f"teleop_twist_joy_node: {BODY}",
        f"/**: {BODY}",
        f"/**: {{joy2twist: {BODY}, joy_node: {{ros__parameters: {{deadzone: 0.1}}}}}}",
        f"far: {{away: {BODY}}}",
        f"\ufeff# скорость 速度\r\n/a/b: {BODY}\r\n",
        f"other: {{ros__parameters: {{axis_linear.x: 4}}}}\nbeat_node: {BODY}",
        (
            "/r/teleop_twist_joy_node: "
            f"{{ros__parameters: {{axis_linear.x: 4}}}}\nteleop_twist_joy_node: {BODY}"
        ),
        (
            "a: {ros__parameters: {axis_linear.x: 1, scale_linear.x: 9}}\nbeat_node: "
            "{ros__parameters: {scale_linear.x: 2}}"
        ),
        "a: {ros__parameters: {axis_linear: {x: 1}, axis_linear: {y: -1}, scale_linear.x: '2e0'}}",
        "axis_linear: 1\nscale_linear: 2",
        "axis_linear:\N{NO-BREAK SPACE}1\nscale_linear: 2",
    ],
)
def test_every_form_of_file_gives_the_same_settings(read, text):
    reading = read(text)

    assert (reading.settings["axis_linear.x"], repr(reading.settings["scale_linear.x"])) == (
        1,
        "2.0",
    )
    assert reading.warnings == []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("scale_lineer.x", "scale_linear.x"),
        ("axis_angular.z", "axis_angular.yaw"),
        ("Enable_Button", "enable_button"),
    ],
)
def test_a_name_that_cannot_be_used_is_reported_with_the_one_meant(read, typed, meant):
    (warning,) = read(f"axis_linear: 1\n{typed}: 1").warnings

    assert f"'{typed}'; did you mean '{meant}'?" in warning


BOMB = "a0: &a0 {x: 1, y: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{a: *a{n}, b: *a{n}, c: *a{n}, d: *a{n}}}\n" for n in range(30)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"one: {BODY}\ntwo: {BODY}", r"several teleop sections \(/one, /two\)"),
        ("n: {ros_parameters: {axis_linear.x: 1}}", "must be spelled 'ros__parameters'"),
        ("scale_linear: .nan", "scale_linear.x must be a number"),
        ("scale_linear: 0,5", "not '0,5'"),
        ("scale_linear:", "not empty"),
        ("axis_linear: -2", "from -1 to 1023"),
        ("axis_linear: 1.5", "whole number"),
        ("mode: fast", "one of adapt, observe"),
        ("require_enable_button: 2", "true or false"),
        ("a:\n\tb: 1", "line 2"),
        ("", "is empty"),
        pytest.param(BOMB, "over 20000 names", id="aliases"),
        pytest.param("#" * 2**21, "over the limit", id="huge"),
    ],
)
def test_a_bad_file_names_its_fault(read, text, cause):
    with pytest.raises(BeatError, match=cause):
        read(text)
