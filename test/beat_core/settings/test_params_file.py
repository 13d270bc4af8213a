import pytest

from beat_core import BeatError
from beat_core.settings.parameters import Settings, numbers_as_text
from beat_core.settings.params_file import read_sections, read_settings
from beat_ros.arguments import split_arguments


@pytest.fixture
def read(tmp_path):
    def read(text, node="/beat_node"):
        (tmp_path / "p.yaml").write_text(text, encoding="utf-8")
        return read_settings(read_sections(tmp_path / "p.yaml"), node)

    return read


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


def keyed(key, values):
    return f"{key}: {{ros__parameters: {{{values}}}}}\n"


SLOW = "axis_linear.x: 4, scale_linear.x: 0.1, enable_button: 2"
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


@pytest.mark.parametrize(
    "texts",
    [
        [keyed("my_teleop", SLOW), "axis_linear.x:=1"],
        [keyed("teleop_twist_joy_node", SLOW), "axis_linear.x:=1"],
        [keyed("my_teleop", SLOW), "my_teleop:axis_linear.x:=1"],
        [keyed("my_teleop", SLOW), keyed("/r1/beat_node", "axis_linear.x: 1, scale_linear.x: 0.1")],
        [keyed("my_teleop", SLOW), keyed("/**", "axis_linear.x: 1")],
        [keyed("my_teleop", SLOW), keyed("my_teleop", "axis_linear.x: 1")],
        [keyed("beat_node", "axis_linear.x: 1") + keyed("teleop_twist_joy_node", SLOW)],
        [keyed("/**", SLOW) + keyed("/**/teleop_twist_joy_node", "axis_linear.x: 1")],
        [keyed("/**", "axis_linear: 1") + keyed("mine", "scale_linear: 0.1, enable_button: 2")],
        ["axis_linear.x:=3", keyed("a", SLOW), keyed("a", "axis_linear: 1")],
        [keyed("a", SLOW), "axis_linear.x:=3", "scale_linear.x:=0.1", "axis_linear.x:=1"],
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
        ([keyed("/**", SLOW), "arm:scale_linear.x:=2"], "/**/arm"),
    ],
)
def test_another_nodes_values_are_not_used_and_that_is_said(layered, texts, left_out):
    reading = layered(*texts, node="/r1/beat_node")

    assert reading.settings.given == {"axis_linear.x": 4, "scale_linear.x": 0.1, "enable_button": 2}
    (warning,) = reading.warnings
    assert f"not using the values for {left_out}," in warning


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
