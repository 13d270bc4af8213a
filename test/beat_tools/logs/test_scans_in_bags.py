"""Replay, report and train on bags with scans."""

import math

import numpy as np
import pytest
from bag_files import STORAGES, in_order, messages_of, write
from drives import scripted, starter
from rooms import FIRST, HALL, STEP, Base, guarded, post, ranges_of, wall_at

from beat_core.robot import counting
from beat_core.settings.params_file import read_robot
from beat_tools.bench.bag_writer import START
from beat_tools.jobs import silent
from beat_tools.logs.source import Source
from beat_tools.training import read_drives

SCAN, TF = "sensor_msgs/msg/LaserScan", "tf2_msgs/msg/TFMessage"
# The robot passes a post by 2 cm after 4 s, and meets the wall after 8 s.
WALLS = [*wall_at(10.9), *post(5.8 + 2.37j, 0.1)]
BACKWARDS = {
    "header": {"frame_id": "base_link"},
    "child_frame_id": "laser",
    "transform": {"rotation": {"z": 1.0}},
}


def crash(t):
    return (1.0, 1.2) if t < 8 else (1.0, 0.0) if t < 9 else (-0.6, -0.5)


def scans(rows, walls, frame="base_link", yaw=0.0, topic="/scan"):
    fields = {
        "header": {"frame_id": frame},
        "angle_min": FIRST,
        "angle_increment": STEP,
        "range_max": 30.0,
    }
    return [
        (
            START + t + 0.0005,
            topic,
            SCAN,
            {**fields, "ranges": ranges_of(walls, complex(x, y), yaw)},
        )
        for t, x, y in rows[::2, [0, 3, 4]].tolist()
    ]


def stock_drive(folder, walls=WALLS, storage="mcap", more=(), **how):
    rows = scripted(crash, 11, rate=20, wobble=0.001)
    return write(folder, in_order(*more, *messages_of(rows), *scans(rows, walls, **how)), storage)


@pytest.fixture
def round_robot(params):
    params.write_text(params.read_text() + "    robot_radius: 0.3\n")
    return params


def incidents(beat, *words):
    found = beat.json("replay", *words)["incidents"]
    return [
        (round(each["t"]), each["what"], each["guard"].partition(" to slow")[0]) for each in found
    ]


SEEN = [
    (4, "near miss", "the guard would have begun"),
    (8, "stall, then backed off", "the guard would have begun"),
]


@pytest.mark.parametrize("storage", STORAGES)
def test_each_incident_has_its_time_and_what_the_guard_would_have_done(
    beat, tmp_path, round_robot, storage
):
    assert incidents(beat, stock_drive(tmp_path, storage=storage), "--params", round_robot) == SEEN
    assert beat.err == ""


def test_a_wall_that_the_lidar_missed_is_said_to_be_unseen(beat, tmp_path, round_robot):
    found = incidents(beat, stock_drive(tmp_path, HALL), "--params", round_robot)

    assert found == [(8, "stall, then backed off", "the guard saw nothing in the way")]


@pytest.mark.parametrize(
    ("topic", "storage"), [("/tf_static", "db3"), ("/tf", "mcap"), ("/tf", "bag")]
)
def test_the_mounting_is_read_from_the_bags_tf(beat, tmp_path, round_robot, topic, storage):
    tf = [(START, topic, TF, {"transforms": [BACKWARDS]})]
    bag = stock_drive(
        tmp_path, storage=storage, more=tf, frame="laser", yaw=math.pi, topic="/laser/scan_raw"
    )

    assert incidents(beat, bag, "--params", round_robot) == SEEN


def test_with_no_mounting_the_scans_are_left_out_and_the_cure_is_named(beat, tmp_path, round_robot):
    found = incidents(beat, stock_drive(tmp_path, frame="laser"), "--params", round_robot)

    assert found == [(8, "stall, then backed off", "the lidar could not see")]
    assert "TF has no level mounting of 'laser' on 'base_link'" in beat.err


def test_scans_with_no_footprint_and_a_footprint_with_no_scans_each_draw_a_warning(
    beat, tmp_path, params
):
    plain = [(8, "stall, then backed off", "")]
    assert incidents(beat, stock_drive(tmp_path / "a"), "--params", params) == plain
    assert "set robot_radius or footprint" in beat.err

    params.write_text(params.read_text() + "    robot_radius: 0.3\n")
    bare = write(tmp_path / "b", messages_of(scripted(crash, 11)))
    assert incidents(beat, bare, "--params", params) == plain
    assert "read as a drive with no lidar" in beat.err
    assert "no single LaserScan topic called x" in beat.refuses(
        "replay", bare, "--params", params, "--scan-topic", "x"
    )


@pytest.mark.parametrize("shown_by", ["/beat_node/sensitivity", "/cmd_vel"])
def test_the_guards_own_stops_are_no_collisions_and_train_the_guarded_rows(
    beat, tmp_path, round_robot, shown_by
):
    base, rows, told = Base(guarded(), wall_at(6)), [], []
    for forward, seconds in ((1, 7), (-0.6, 1.5), (1, 3)):
        for _ in range(round(seconds * 20)):
            t = base.ticks / 20
            rows.append(
                [
                    t,
                    forward * (1 - 1e-4 * (base.ticks % 2)),
                    0,
                    base.place.real,
                    0,
                    0,
                    base.velocity.real,
                    0,
                ]
            )
            base.drive((forward, 0), 0.05)
            twist = ("geometry_msgs/msg/Twist", {"linear": {"x": base.adapter.command.v}})
            kind = twist if shown_by == "/cmd_vel" else ("std_msgs/msg/Float64", {"data": 1.0})
            told.append((START + t + 0.002, shown_by, *kind))
    rows = np.array(rows)
    bag = write(tmp_path, in_order(*messages_of(rows), *scans(rows, wall_at(6)), *told))

    out = beat("replay", bag, "--params", round_robot)
    settings = read_robot(round_robot).settings
    (counts,), _ = read_drives([Source(str(bag), settings)], starter(), 1, silent)

    assert "0 stalls or hits" in out
    assert "The guard was acting, and slowed the robot 2 times" in out
    assert counts[17, counting.SECONDS] > 5
    assert counts[17, counting.CLEARANCE_TRANSITIONS].sum() > 8


def test_the_report_lists_the_incidents(beat, tmp_path, round_robot):
    beat("report", stock_drive(tmp_path), "--params", round_robot, "-o", tmp_path / "r.html")

    page = (tmp_path / "r.html").read_text()

    assert "<dt>Near misses</dt><dd>1</dd>" in page
    assert "<td>0:04</td><td>near miss</td><td>the guard would have begun to slow" in page
    assert "The guard was not acting. It would have slowed the robot 2 times" in page
