"""The logic of the launch files, which needs no ROS."""

import pytest

from beat_core import BeatError
from beat_core.robot.params_file import read_robot
from beat_ros import plans


def teleop(**given):
    return plans.teleop({**plans.defaults(plans.TELEOP), **given})


@pytest.mark.parametrize("preset", ["xbox", "ps3", "ps4", "ps5"])
def test_each_preset_drives_by_the_left_stick_behind_a_button(preset):
    reading = read_robot(teleop(joy_config=preset)[0].files[0])

    assert reading.settings.mapped == [0, 5]
    assert reading.warnings == reading.settings.warnings() == []


def test_joy_node_gets_its_section_under_any_namespace_and_arguments_win(params):
    params.write_text(
        params.read_text()
        + "far/joy_node: {ros__parameters: {deadzone: 0.05, autorepeat_rate: 30, device_id: 1}}"
    )

    node, joy = teleop(config_filepath=str(params), namespace="r", use_sim_time="True", joy_dev="2")

    assert repr(joy.parameters) == repr(
        {"device_id": 2, "deadzone": 0.05, "autorepeat_rate": 30.0, "use_sim_time": True}
    )
    assert node.parameters == {"use_sim_time": True}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"joy_config": "atk3"}, "config_filepath"),
        ({"joy_dev": "/dev/js0"}, "a number"),
        ({"config_filepath": "no"}, "cannot read"),
    ],
)
def test_a_bad_argument_names_its_fault(given, cause):
    with pytest.raises(BeatError, match=cause):
        teleop(**given)


@pytest.mark.parametrize(
    ("plan", "arguments"), [(plans.game, plans.GAME), (plans.sim_robot, plans.SIM_ROBOT)]
)
def test_simulations_keep_to_a_namespace(plan, arguments):
    assert {process.namespace for process in plan(plans.defaults(arguments))} == {"/beat_sim"}
    with pytest.raises(BeatError, match="needs a namespace"):
        plan({**plans.defaults(arguments), "namespace": "/"})
