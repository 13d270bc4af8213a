import pytest

from beat_core import BeatError
from beat_core.settings.parameters import Settings, numbers_as_text
from beat_core.settings.params_file import read_sections, read_settings


@pytest.fixture
def read(tmp_path):
    def read(text, node="/beat_node"):
        (tmp_path / "p.yaml").write_text(text, encoding="utf-8")
        return read_settings(read_sections(tmp_path / "p.yaml"), node)

    return read


def keyed(key, values):
    return f"{key}: {{ros__parameters: {{{values}}}}}\n"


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
        "teleop:\n  axis_linear: 1\n  scale_linear: 2",
        "robot: {teleop: {axis_linear: {x: 1}, scale_linear: 2}, joy_node: {deadzone: 0.1}}",
        "axis_linear: 1\nscale_linear: 2\ndeadzone: 0.1",
        "axis_linear: 0x1\nscale_linear: +2.",
        keyed("a", "axis_linear.x: 1") + keyed("a", "scale_linear.x: 2"),
        "a: &a {ros__parameters: {axis_linear: 1, scale_linear: 2}}\nbeat_node: {<<: *a}",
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
        ("axis_angular.x", "axis_angular.yaw"),
        ("scale_angular_turbo.x", "scale_angular_turbo.yaw"),
        ("Enable_Button", "enable_button"),
    ],
)
def test_a_name_that_cannot_be_used_is_reported_with_the_one_meant(read, typed, meant):
    (warning,) = read(f"axis_linear: 1\n{typed}: 1").warnings

    assert f"'{typed}'; did you mean '{meant}'?" in warning


@pytest.mark.parametrize("sent", [7, 1.1, False])
def test_a_name_that_ros2_param_has_made_a_number_does_not_replace_the_real_one(sent):
    with pytest.raises(BeatError, match="two pairs of quotes"):
        Settings({"operator": "007"}).changed({"operator": sent})


def test_a_badge_number_from_ros2_param_is_taken_with_a_warning():
    (warning,) = numbers_as_text({"operator": 7, "enable_button": 7})

    assert "operator came as the number 7" in warning
    assert Settings({"operator": "ada"}).changed({"operator": 7})["operator"] == "7"


def test_flags_and_numbers_are_spelled_as_in_ros(read):
    settings = read("rumble: Yes\nrequire_enable_button: off\nenable_button: 010").settings

    assert settings.given == {"rumble": True, "require_enable_button": False, "enable_button": 8}


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("scale_angular: 1", "scale_angular.yaw is set but axis_angular.yaw is not"),
        ("operator: ada", "operator is set but data_dir is not"),
    ],
)
def test_a_value_that_can_have_no_effect_is_warned_of(read, more, said):
    (warning,) = read(f"axis_linear: 1\n{more}").settings.warnings()

    assert said in warning


@pytest.mark.parametrize(
    ("more", "shared"),
    [
        ("level_up_button: 5", ["level_up_button and enable_button"]),
        ("reset_button: 0\nenable_turbo_button: 0", ["reset_button and enable_turbo_button"]),
        ("level_down_button: 2\nhold_button: 2", ["level_down_button and hold_button"]),
        ("hold_button: 5\nrequire_enable_button: false", []),
    ],
)
def test_a_button_with_two_jobs_is_warned_of(read, more, shared):
    warnings = read(f"axis_linear: 1\n{more}").settings.warnings()

    assert [warning.partition(" are both")[0] for warning in warnings] == shared


def aliases(depth):
    return "a0: &a0 [1, 2]\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(depth)
    )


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
        pytest.param(aliases(10) + "? *a10\n: 1", "aliases", id="alias as key"),
        pytest.param(aliases(10) + "epsilon: *a10", "aliases", id="alias as value"),
        pytest.param(aliases(3) + "epsilon: *a3", "a list of numbers", id="few aliases"),
        ("? [1]\n: 1", "line 1.*where a name should"),
        ("a: &a [*a]", "holds itself"),
        ("expo: !!int ''\nx: !!bool maybe", "expo must be a number"),
        ("expo: !degrees 1", "tag !degrees"),
        pytest.param("expo: *" + "a" * 9999, "undefined alias", id="long alias"),
        pytest.param("#" * 2**21, "over the limit", id="huge"),
    ],
)
def test_a_bad_file_names_its_fault(read, text, cause):
    with pytest.raises(BeatError, match=cause) as refusal:
        read(text)

    assert len(str(refusal.value)) < 300
