"""The lidar's parameters, written as people write them."""

import pytest
from rooms import BOX, CORNERS

from beat_core import BeatError, Footprint
from beat_core.settings.parameters import Settings
from beat_core.settings.params_file import read_robot


@pytest.mark.parametrize(
    "written",
    [
        '"[ [0.5, 0.25], [-0.3, 0.25], [-0.3, -0.25], [0.5, -0.25] ]"',
        "[[0.5, 0.25], [-0.3, 0.25], [-0.3, -0.25], [.5, -.25]]",
        '"[[0.5,-0.25],[-0.3,-0.25],[-0.3,0.25],[0.5,0.25]]"',
        '"[[0.5, 0.25], [-0.3, 0.25], [-0.3, -0.25], [0.5, -0.25], [0.5, 0.25]]"',
    ],
)
def test_a_footprint_as_text_or_lists_either_way_round_open_or_closed(params, written):
    params.write_text(f"{params.read_text()}    robot_radius: 0.2\n    footprint: {written}\n")

    assert read_robot(params).settings.footprint == BOX


@pytest.mark.parametrize("empty", ["", "[]", []])
def test_an_empty_footprint_leaves_the_radius_as_in_nav2(empty):
    assert Settings().changed({"footprint": empty}).footprint is None
    assert Settings().changed(
        {"footprint": empty, "robot_radius": 0.2}
    ).footprint == Footprint.circle(0.2)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"footprint": "[[1, 1], [0, 1]]"}, "3 to 64 corners, not 2"),
        ({"footprint": "[0.5, 0.25, -0.3, 0.25]"}, r"list of \[x, y\] corners"),
        ({"footprint": "[10, 11, 21]"}, r"list of \[x, y\] corners"),
        ({"footprint": "0.3"}, r"list of \[x, y\] corners"),
        ({"footprint": "[[1, 1], [0, 1], [0, 0]"}, "not valid YAML"),
        ({"footprint": "[[50, 25], [-30, 25], [0, -25]]"}, "in metres"),
        ({"footprint": "[[1, 1], [0, 1], [0, nan]]"}, "in metres"),
        ({"footprint": [CORNERS[n] for n in (0, 2, 1, 3)]}, "crosses itself"),
        ({"footprint": "[[0, 0], [1, 1], [2, 2]]"}, "no area"),
        ({"robot_radius": 30}, "from 0 to 10"),
        ({"robot_radius": 0.001}, "from 0.01 to 10 metres"),
        ({"scan_pose": [0.1, 0]}, "x, y and yaw for each lidar"),
        ({"scan_topics": []}, "1 to 8 different topics"),
        ({"scan_topics": ["a", "a"]}, "1 to 8 different topics"),
        ({"scan_topics": [1.5]}, "a list of names"),
    ],
)
def test_bad_values_are_refused_with_their_cause(values, cause):
    with pytest.raises(BeatError, match=cause):
        Settings().changed(values)


@pytest.mark.parametrize("topics", [["front", "rear"], "[front, rear]", "['front', 'rear']"])
@pytest.mark.parametrize(
    "poses", [[1, 0, 0, -1, 0, 3], [[1, 0, 0], [-1, 0, 3]], "[[1, 0, 0], [-1, 0, 3]]"]
)
def test_two_lidars_in_each_way_of_writing_a_list(topics, poses):
    settings = Settings().changed({"scan_topics": topics, "scan_pose": poses})

    assert settings["scan_topics"] == ("front", "rear")
    assert settings["scan_pose"] == (1, 0, 0, -1, 0, 3)


def test_lidar_settings_that_can_have_no_effect_draw_a_warning():
    lacking = Settings().changed({"scan_topics": "front"})
    uneven = lacking.changed({"robot_radius": 0.3, "scan_pose": [0] * 6})

    assert "so the lidar is off" in lacking.warnings()[-1]
    assert uneven.warnings()[-1] == "scan_pose holds 2 poses for 1 lidar"
