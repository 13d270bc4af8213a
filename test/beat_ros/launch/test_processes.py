"""The logic of the launch files, which needs no ROS."""

import pytest

from beat_core import BeatError
from beat_core.settings.params_file import read_robot
from beat_ros.launch import processes
from beat_ros.launch.launch_arguments import argument_values


def teleop(**given):
    return processes.teleop({**processes.defaults(processes.TELEOP), **given})


# The kernel's buttons, in the order in which SDL numbers them.
SONY = "cross circle triangle square L1 R1 L2 R2 Select Start PS L3 R3"
XBOX = "A B X Y LB RB Back Start Guide L3 R3"
XBOX_BLUETOOTH = "A B - X Y - LB RB - - Back Start Guide L3 R3"


@pytest.mark.parametrize(
    ("preset", "layout", "buttons"),
    [
        ("xbox", XBOX, ["X", "RB"]),
        ("xbox_bluetooth", XBOX_BLUETOOTH, ["X", "RB"]),
        ("ps3", SONY, ["Select", "R1"]),
        ("ps4", SONY, ["L1", "R1"]),
        ("ps5", SONY, ["R2", "R1"]),
    ],
)
def test_each_preset_drives_by_the_left_stick_behind_its_buttons(preset, layout, buttons):
    node, joy = teleop(joy_config=preset)
    reading = read_robot(node.files[0])

    numbers = [reading.settings[name] for name in ("enable_button", "enable_turbo_button")]
    assert [layout.split()[number] for number in numbers] == buttons
    assert joy.environment == {"SDL_JOYSTICK_HIDAPI": "0"}
    assert reading.settings.mapped == [0, 5]
    assert reading.warnings == reading.settings.warnings() == []


def test_a_users_own_file_keeps_the_buttons_that_it_was_written_for(params):
    assert teleop(config_filepath=str(params))[1].environment == {}


@pytest.mark.parametrize(
    "text",
    [
        "axis_linear: 1\ndeadzone: 1e-1",
        "teleop: {axis_linear: 1}\njoy_node: {deadzone: 0.1}",
        "axis_linear: 1\njoy_node: {deadzone: 0.1}",
    ],
)
def test_joy_node_gets_its_values_from_a_ros_1_file(params, text):
    params.write_text(text)

    joy = teleop(config_filepath=str(params))[1]

    assert (joy.parameters["deadzone"], joy.warnings) == (0.1, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("joy_node: {ros__parameters: {deadzon: 0.1}}", "did you mean 'deadzone'"),
        ("joy_node: {ros__parameters: {use_sim_time: true}}", "not given 'use_sim_time'"),
        ("pad: {ros__parameters: {deadzone: 0.1}}", "not using the values for /pad"),
    ],
)
def test_what_joy_node_does_not_get_is_said(params, text, said):
    params.write_text(params.read_text() + text)

    (warning,) = teleop(config_filepath=str(params))[1].warnings

    assert said in warning


def test_any_parameter_of_beat_node_is_an_argument():
    typed = {"mode": "observe", "operator": "007", "data_dir": "d", "expo": "1", "prior": "[]"}
    given, warnings = argument_values(processes.TELEOP, typed, typed, included=False)

    assert processes.teleop(given)[0].parameters == {**typed, "expo": 1.0}
    assert warnings == []


def test_an_unknown_argument_is_refused_when_typed_and_warned_of_in_an_include():
    typed = {"mdoe": "observe", "launch-prefix": "nice"}

    with pytest.raises(BeatError, match="no argument 'mdoe'; did you mean 'mode'"):
        argument_values(processes.TELEOP, typed, typed, included=False)
    assert len(argument_values(processes.TELEOP, typed, typed, included=True)[1]) == 1


def test_a_parents_own_arguments_do_not_set_our_parameters():
    parents = {"mode": "mapping", "data_dir": "/maps", "use_sim_time": "true", "world": "depot"}

    given, (warning,) = argument_values(processes.TELEOP, parents, [], included=True)

    assert processes.teleop(given)[0].parameters == {"use_sim_time": True}
    assert "data_dir:=/maps is not used" in warning


def test_a_passed_preset_beats_an_inherited_file(params):
    visible = {"config_filepath": str(params), "joy_config": "xbox"}

    given, (warning,) = argument_values(processes.TELEOP, visible, ["joy_config"], included=True)

    assert processes.teleop(given)[0].files[0].endswith("xbox.config.yaml")
    assert f"config_filepath:={params} is not used" in warning


def test_a_simulation_does_not_take_its_parents_namespace_or_map():
    parents = {"namespace": "r1", "ros_namespace": "/r1", "map": "office.yaml"}

    given, _ = argument_values(processes.GAME, parents, [], included=True)

    assert {(p.namespace, p.parameters["map"]) for p in processes.game(given)} == {
        ("/beat_sim", "default")
    }


@pytest.mark.parametrize(
    ("pushed", "namespace", "ours"),
    [
        ("/r1", "r1", "/r1"),
        ("/fleet/r1/base", "r1", "/fleet/r1/base"),
        ("/r1", "pad", "pad"),
        ("/r11", "r1", "r1"),
        ("/r1", "/r2", "/r2"),
    ],
)
def test_a_namespace_that_the_parent_has_pushed_is_not_added_again(pushed, namespace, ours):
    parents = {"namespace": namespace, "ros_namespace": pushed}

    given, _ = argument_values(processes.TELEOP, parents, [], included=True)

    assert {process.namespace for process in processes.teleop(given)} == {ours}


@pytest.mark.parametrize(("typed", "share"), [("0.1", 0.1), ("1", 1), ("10", 0.1)])
def test_skill_is_a_share_or_above_one_a_percentage(typed, share):
    player = processes.sim_robot({**processes.defaults(processes.SIM_ROBOT), "skill": typed})[-1]

    assert player.parameters["skill"] == share


def test_joy_node_gets_its_section_under_any_namespace_and_arguments_win(params):
    params.write_text(
        params.read_text()
        + "far/joy_node: {ros__parameters: {deadzone: 0.05, autorepeat_rate: 30, device_id: 1}}"
    )

    node, joy = teleop(config_filepath=str(params), namespace="r", use_sim_time="True", joy_dev="2")

    assert repr(joy.parameters) == repr(
        {"device_id": 2, "deadzone": 0.05, "autorepeat_rate": 30.0, "use_sim_time": False}
    )
    assert node.parameters == {"use_sim_time": True}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"joy_config": "atk3"}, "config_filepath"),
        ({"joy_dev": "/dev/js0"}, "a number"),
        ({"config_filepath": "no"}, "cannot read"),
        ({"mode": "sport"}, "launch arguments: mode must be one of"),
    ],
)
def test_a_bad_argument_names_its_fault(given, cause):
    with pytest.raises(BeatError, match=cause):
        teleop(**given)


@pytest.mark.parametrize(
    ("start", "arguments"),
    [(processes.game, processes.GAME), (processes.sim_robot, processes.SIM_ROBOT)],
)
def test_simulations_keep_to_a_namespace(start, arguments):
    assert {process.namespace for process in start(processes.defaults(arguments))} == {"/beat_sim"}
    with pytest.raises(BeatError, match="needs a namespace"):
        start({**processes.defaults(arguments), "namespace": "/"})
