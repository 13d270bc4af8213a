"""What counts as an obstacle in a scan, seen through the command that the adapter gives."""

import math

import pytest
from rooms import BEAMS, BOX, FIRST, HALL, STEP, command_for, guarded, post, ranges_of, wall_at

from beat_core import BeatError, Footprint, Model, RobotAdapter

FULL, AHEAD = 1.2, slice(BEAMS // 2 - 20, BEAMS // 2 + 20)
# With 0.6 s and 1 m/s², this speed stops in the 0.66 m from the outline to 4 cm short of x = 1.
FOR_A_WALL_AT_1 = math.sqrt(0.6**2 + 2 * 0.66) - 0.6


def hall_with(value, beams=AHEAD):
    ranges = ranges_of(HALL)
    ranges[beams] = value
    return ranges


def is_slowed_for_a_wall_at_1(command):
    return command.v == pytest.approx(FOR_A_WALL_AT_1, abs=0.02)


@pytest.mark.parametrize("value", [0.0, -1.0, math.nan, math.inf, 0.39, 31.0])
def test_an_invalid_range_is_no_obstacle(value):
    assert command_for(hall_with(value), range_min=0.4, range_max=30).v == FULL


@pytest.mark.parametrize("range_min", [0.0, 0.1, 0.6])
def test_minus_infinity_is_an_obstacle_too_close_to_measure(range_min):
    ranges = hall_with(-math.inf)

    assert command_for(ranges, range_min=range_min).v == 0
    assert command_for(ranges, (-1, 0), range_min=range_min).v == -FULL


def test_beams_that_stay_too_close_while_the_robot_drives_are_its_own_mast():
    adapter = guarded()
    for n in range(10):
        adapter.odom(n / 10, -n / 10, 0, 0, -1.0, 0)
        adapter.scan(n / 10, hall_with(-math.inf), FIRST, STEP)
    adapter.odom(1.0, -1, 0, 0, 0, 0)

    adapter.joy(1.0, 1, 0)

    assert adapter.command.v == FULL


@pytest.mark.parametrize("value", [0.0, math.nan, math.inf, 0.05])
def test_a_scan_with_hardly_any_valid_beam_is_a_blind_lidar(value):
    assert command_for(hall_with(value, slice(10, None)), (1, 1))[:2] == pytest.approx((0.2, 1.9))


@pytest.mark.parametrize(
    ("ranges", "first", "step"),
    [
        ([], 0, 0.1),
        ([5.0] * 90, math.nan, 0.1),
        ([5.0] * 90, 0, 0),
        ([5.0] * 90, 0, math.inf),
        ([5.0] * 60_000, 0, 1e-4),
    ],
)
def test_a_malformed_scan_is_a_blind_lidar(ranges, first, step):
    assert command_for(ranges, first=first, step=step).v == pytest.approx(0.2)


def test_limits_that_a_driver_leaves_at_zero_hide_nothing():
    assert is_slowed_for_a_wall_at_1(command_for(ranges_of(wall_at(1)), range_max=0.0))


@pytest.mark.parametrize(
    ("pose", "first", "step", "beams"),
    [
        ((0, 0, 0), FIRST, STEP, BEAMS),
        ((0.25, -0.1, 0), FIRST, STEP, BEAMS),
        ((-0.2, 0, math.pi), FIRST, STEP, BEAMS),
        ((0, 0.1, 1.0), math.pi, -STEP, BEAMS),
        ((0, 0, -2.0), 0, math.tau / 233, 233),
    ],
)
def test_any_mounting_and_sweep_finds_the_same_wall(pose, first, step, beams):
    ranges = ranges_of(wall_at(1), complex(*pose[:2]), pose[2], first, step, beams)

    assert is_slowed_for_a_wall_at_1(command_for(ranges, first=first, step=step, pose=pose))
    assert command_for(ranges, (-1, 0), first=first, step=step, pose=pose).v == -FULL


def test_the_beam_count_may_change_from_scan_to_scan():
    adapter = guarded()
    for n, beams in enumerate((450, 453, 448)):
        adapter.scan(
            n / 10,
            ranges_of(wall_at(1), step=math.tau / beams, beams=beams),
            FIRST,
            math.tau / beams,
        )

    adapter.joy(0.2, 1, 0)

    assert is_slowed_for_a_wall_at_1(adapter.command)


def test_two_lidars_each_guard_their_own_side_and_either_can_fall_silent():
    adapter, walls, speeds = guarded(), [*wall_at(1), (-1 - 9j, -1 + 9j)], []
    poses = [(0.2, 0, 0), (-0.2, 0, math.pi)]
    for t, sending, forward in ((0, poses, 1), (0.1, poses, -1), (1, poses[:1], 1)):
        adapter.odom(t, 0, 0, 0, 0, 0)
        for x, y, yaw in sending:
            ranges = ranges_of(walls, complex(x, y), yaw, -1.5, 0.01, 301)
            adapter.scan(t, ranges, -1.5, 0.01, pose=(x, y, yaw))
        adapter.joy(t, forward, 0)
        speeds.append(adapter.command.v)

    assert speeds == pytest.approx([FOR_A_WALL_AT_1, -FOR_A_WALL_AT_1, 0.2], abs=0.02)


@pytest.mark.parametrize("pose", [(0, 0), (0, 0, math.nan)])
def test_a_bad_pose_is_refused(pose):
    with pytest.raises(BeatError, match="finite x, y and yaw"):
        guarded().scan(0, [1.0], 0, 0.1, pose=pose)


def test_returns_from_inside_the_footprint_are_the_robots_own_body():
    assert command_for(hall_with(0.45), footprint=BOX).v == FULL
    assert command_for(hall_with(0.52), footprint=BOX).v == 0


def test_one_stray_return_is_ignored_but_one_that_comes_again_is_not():
    speck = hall_with(0.5, BEAMS // 2)

    assert command_for(speck, scans=1).v == FULL
    assert command_for(speck, scans=2).v < 0.3


def test_a_chair_leg_counts_in_its_first_scan():
    assert command_for(ranges_of([*HALL, *post(0.5 + 0.1j)]), scans=1).v < 0.3


def test_a_fence_of_lone_returns_counts_in_its_first_scan():
    assert command_for(hall_with(0.5, slice(None, None, 4)), scans=1).v < 0.3


def test_behind_a_lidar_of_255_degrees_the_robot_reverses_unguarded():
    first, step = math.radians(-127.5), math.radians(255) / 725
    ranges = ranges_of([*HALL, (-0.4 - 0.2j, -0.4 + 0.2j)], first=first, step=step, beams=726)

    assert command_for(ranges, (-1, 0), first=first, step=step).v == -FULL


@pytest.mark.parametrize("name", ["steady.bag", "on_change.bag"])
def test_real_scans_cause_no_phantom_stop(field_data, name):
    reader = pytest.importorskip("rosbags.highlevel").AnyReader
    adapter = RobotAdapter(Model.starter(0.2, 1.0), footprint=Footprint.circle(0.09))
    stick, shares = (0.0, 0.0), []
    with reader([field_data / "raspimouse" / name]) as bag:
        wanted = [c for c in bag.connections if c.topic in ("/cmd_vel", "/odom", "/scan")]
        for connection, nanoseconds, raw in bag.messages(wanted):
            t, m = (nanoseconds - bag.start_time) / 1e9, bag.deserialize(raw, connection.msgtype)
            if connection.topic == "/cmd_vel":
                stick = (m.linear.x / 0.2, m.angular.z)
            elif connection.topic == "/odom":
                adapter.odom(t, 0, 0, 0, m.twist.twist.linear.x, m.twist.twist.angular.z)
            else:
                adapter.scan(t, m.ranges, m.angle_min, m.angle_increment, m.range_min, m.range_max)
                adapter.joy(t, *stick, scale=1.0)
                ruling = adapter.lookout.ruling
                close = ((m.ranges > 0.09) & (m.ranges < 0.35)).sum()
                assert not ruling.blind
                assert ruling.travel == 1 or close >= 5
                shares += [ruling.travel] * bool(stick[0])

    # In one of them the robot drives at a leg, and something then comes right up to its side.
    assert len(shares) > 100
    assert (min(shares) < 1) == (name == "steady.bag")
