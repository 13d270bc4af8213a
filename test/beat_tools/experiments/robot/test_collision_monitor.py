"""Nav2's rule, on cases worked out by hand from its source."""

import numpy as np
import pytest
from rooms import BOX, DISC

from beat_core.teleop.guard.lidar import Mounting, Scan
from beat_tools.experiments.robot.collision_monitor import CollisionMonitor


def share(at, speed, points=6, footprint=DISC, robots=1, moved=0.0):
    monitor = CollisionMonitor(footprint, robots)
    monitor.see(0, Scan(np.full((robots, points), at, "f4"), 0.0, 1e-4, 0.05, 12), Mounting())
    monitor.feel(1, np.full(robots, moved, complex), np.zeros(robots))
    verdict = monitor.judge(1, np.full(robots, speed, complex), np.zeros(robots))
    assert (verdict.turn == verdict.travel).all()
    return verdict.travel[0]


@pytest.mark.parametrize("robots", [1, 8])
@pytest.mark.parametrize(("footprint", "steps"), [(DISC, 7), (BOX, 5)])
def test_the_command_is_scaled_by_the_time_of_the_step_before_contact(footprint, steps, robots):
    assert share(0.95, 1.0, footprint=footprint, robots=robots) == pytest.approx((steps - 1) / 12)


def test_five_points_are_too_few_and_far_ones_do_not_count():
    assert share(0.95, 1.0, points=5) == share(1.7, 1.0) == 1


def test_points_inside_the_padded_footprint_stop_it_even_from_moving_away():
    assert (share(0.305, -1.0), share(0.315, -1.0)) == (0, 1)


def test_the_scan_is_moved_on_by_odometry():
    assert share(1.45, 1.0, moved=0.5) == pytest.approx(0.5)
