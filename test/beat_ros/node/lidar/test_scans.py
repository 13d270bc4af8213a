"""A real `beat_node` with scans, TF, `~/status` and `~/guard`."""

import math
import time

import pytest
from geometry_msgs.msg import TransformStamped
from hazards import says
from rig import FIXED, ZERO
from rooms import CORNERS, HALL, ranges_of, wall_at
from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from beat_ros.base import LATCHED

GUARDED = {**FIXED, "robot_radius": 0.3, "joy_timeout": 0, "frozen_timeout": 0}
CLEAR, BLOCKED = ranges_of(HALL), ranges_of(wall_at(0.32))
FULL = [1.2, 0, 0, 0, 0, 0]


def reaches(rig, command, each=None):
    """Wait for a new command of this value."""
    before = len(rig.twists)
    rig.until(lambda: pytest.approx(command, abs=1e-6) in rig.commands[before:], each, timeout=20)


def tells(rig, sentences, text, each=None):
    rig.until(lambda: sentences and text in sentences[-1].data, each, timeout=20)


def test_with_no_footprint_the_node_does_not_even_subscribe_to_scan(rig):
    rig.start(FIXED)

    assert rig.node.count_subscribers(f"{rig.namespace}/scan") == 0


def test_each_scan_acts_on_a_still_stick_and_the_operator_is_told(rig):
    scan, said = rig.scanner(), rig.listen(String, "beat_node/status", LATCHED)
    drawn = rig.listen(MarkerArray, "beat_node/guard", LATCHED)
    rig.start(GUARDED)

    assert rig.drive([0, 1])[0] == pytest.approx(0.2)
    tells(rig, said, f"Limited to 0.2 m/s: no LaserScan is coming on {rig.namespace}/scan")
    reaches(rig, FULL, lambda: scan(CLEAR))
    tells(rig, said, "Ready.", lambda: scan(CLEAR))
    reaches(rig, ZERO, lambda: scan(BLOCKED))
    tells(rig, said, "Creeping up to the obstacle ahead", lambda: scan(BLOCKED))
    rig.until(lambda: len(drawn[-1].markers) == 4, lambda: scan(BLOCKED))

    shapes = {marker.ns: marker for marker in drawn[-1].markers[1:]}
    assert max(point.x for point in shapes["contact"].points) == pytest.approx(0.31, abs=0.015)
    assert shapes["footprint"].header.frame_id == "base_link"
    assert any("Stopped for an obstacle ahead" in sentence.data for sentence in said)
    reaches(rig, [0.2, 0, 0, 0, 0, 0])
    says(rig, "no LaserScan is coming")


def test_scans_that_are_stamped_long_before_they_come_draw_a_warning(rig):
    scan = rig.scanner()
    rig.start(GUARDED)

    says(rig, "the guard may brake too late", lambda: scan(CLEAR, stamp=int(time.time()) - 3))


def test_a_covered_lidar_is_named(rig):
    scan = rig.scanner()
    rig.start(GUARDED)

    says(rig, "sees next to nothing; uncover it", lambda: scan([0.0] * 360))


@pytest.mark.parametrize("topic", ["/tf_static", "/tf"])
def test_the_mounting_comes_from_tf_and_until_then_the_robot_is_slow(rig, topic):
    kind = pytest.importorskip("tf2_msgs.msg").TFMessage
    scan, frame = rig.scanner(), f"laser_{rig.namespace[1:]}"
    # This lidar is upside down and faces left, so it sees what is ahead on its own left.
    ranges = ranges_of(wall_at(0.32), 0.1 + 0j, math.pi / 2, math.pi, -math.tau / 720)
    joint = TransformStamped(child_frame_id=frame)
    joint.header.frame_id, joint.transform.translation.x = "base_link", 0.1
    q = joint.transform.rotation
    q.x, q.y, q.w = math.sqrt(0.5), math.sqrt(0.5), 0.0
    rig.start(GUARDED)
    says(rig, f"TF has no level mounting of '{frame}' on 'base_link'", lambda: scan(ranges, frame))
    assert rig.drive([0, 1])[0] == pytest.approx(0.2)
    tf = rig.node.create_publisher(kind, topic, LATCHED)

    reaches(rig, ZERO, lambda: (tf.publish(kind(transforms=[joint])), scan(ranges, frame)))
    reaches(rig, [-1.2, 0, 0, 0, 0, 0], lambda: (scan(ranges, frame), rig.send([0, -1])))


def test_two_lidars_and_a_polygon_can_be_set_while_the_node_runs(rig):
    front, rear = rig.scanner("front"), rig.scanner("rear")
    rig.start({**FIXED, "joy_timeout": 0, "frozen_timeout": 0})
    rig.drive([0, 1])

    def scans():
        front(CLEAR, "one")
        rear(ranges_of(wall_at(0.52), yaw=math.pi), "other")

    values = {"scan_topics": ["front", "rear"], "scan_pose": [0.0] * 5 + [math.pi]}
    for name, value in {**values, "footprint": str(CORNERS)}.items():
        assert rig.set(name, value).successful
    reaches(rig, ZERO, scans)

    assert "cannot be" in rig.set("scan_topics", ["odom"]).reason
    assert "3 to 64 corners" in rig.set("footprint", "[[1, 1]]").reason
    assert rig.set("guard", False).successful
    reaches(rig, FULL, lambda: (scans(), rig.send([0, 1])))


def test_max_sensitivity_caps_a_running_node(rig):
    rig.start(FIXED)

    assert rig.set("max_sensitivity", 0.5).successful

    assert rig.drive([0, 1])[0] == pytest.approx(0.6)
