"""The simulator, on plans whose geometry is known."""

import numpy as np
import pytest
from drives import LIMITS
from rooms import BOX, DISC, loop, ranges_of

from beat_core import BeatError
from beat_core.sim.chance import Delay, Dice
from beat_core.sim.places.floor import Plan
from beat_core.sim.single import typical_operator
from beat_core.sim.world import GOOD, Place, World

ROOM = Plan(np.ones((80, 120), bool), 0.05)  # 6 m by 4 m
CORNER = 0.125 + 0.125j  # of that room, inside the floor's border
MIDDLE = CORNER + 3 + 2j


def world_in(plan=ROOM, footprint=DISC, glass=0.0, lanes=1, at=MIDDLE):
    world = World(
        LIMITS, Place.of(plan, footprint, glass, 0), GOOD, Dice(np.random.default_rng(0), lanes)
    )
    world.position, world.heading = np.full(lanes, at), np.zeros(lanes)
    return world


def split_room(door_cells):
    free = ROOM[0].copy()
    free[door_cells:, 90:92] = False
    return Plan(free, 0.05)


@pytest.mark.parametrize("lanes", [1, 8])
def test_a_scan_is_the_walls_and_a_centimetre_of_noise(lanes):
    if lanes > 1:
        pytest.importorskip("numba")
    world = world_in(lanes=lanes, at=MIDDLE + 0.31 - 0.72j)
    world.heading += 0.4

    scan = world.scan(360, late=False)

    walls = loop(*(CORNER + corner for corner in (0, 6, 6 + 4j, 4j)))
    error = scan.ranges - ranges_of(walls, world.position[0], 0.4, *scan[1:3], 360)
    assert (error.mean(), error.std()) == pytest.approx((0, 0.01), abs=0.002)


def test_a_scan_is_late():
    world = world_in()
    for _ in range(30):
        world.step(np.ones(1), np.zeros(1))

    late, fresh = (world.scan(360, late=late).ranges[0, 180] for late in (True, False))

    assert 0.04 < late - fresh < 0.16


def test_glass_is_solid_but_unseen():
    opaque, glass = (world_in(split_room(0), glass=share) for share in (0, 1))
    ahead = [world.scan(360, late=False).ranges[0, 180] for world in (opaque, glass)]
    for _ in range(60):
        glass.step(np.ones(1), np.zeros(1))

    assert ahead == pytest.approx([1.5, 3.0], abs=0.04)
    assert (glass.position - MIDDLE).real == pytest.approx(1.2, abs=0.05)


@pytest.mark.parametrize(("footprint", "nose"), [(DISC, 0.3), (BOX, 0.5)])
def test_pushing_at_a_wall_is_one_collision_at_the_outline(footprint, nose):
    world, hits = world_in(footprint=footprint), 0
    for _ in range(200):
        world.step(np.ones(1), np.zeros(1))
        hits += world.collided[0]

    assert hits == 1
    assert (world.position - MIDDLE).real == pytest.approx(3 - nose, abs=0.01)


@pytest.mark.parametrize(("door_cells", "reaches_beyond"), [(18, True), (13, False)])
def test_routes_go_only_through_doorways_that_the_robot_fits(door_cells, reaches_beyond):
    routes = Place.of(split_room(door_cells), DISC, 0, 0).routes

    way = routes.way(np.array([CORNER + 5.3 + 3.5j]), np.array([0]))

    assert (way.aim.real > CORNER.real + 4.6) == reaches_beyond


def test_a_floor_too_small_for_the_robot_is_refused():
    with pytest.raises(
        BeatError, match=r"under 3 m² of connected floor for a robot that is 0\.6 m"
    ):
        Place.of(Plan(ROOM.free, 0.005), DISC, 0, 0)


def test_progress_is_along_the_route_and_a_slow_link_wastes_it():
    ratios = []
    for link_delay in (0.0, 0.7):
        place = Place.of("ordinary", DISC, 0, 0)
        world, driven = World(LIMITS, place, GOOD, Dice(np.random.default_rng(0), 1)), 0.0
        operator = typical_operator(0.7, LIMITS, 0, link_delay)
        for _ in range(1500):
            world.step(*operator.act(world.view(), 1.0) * [[1.2], [1.9]])
            driven += abs(world.speed[0]) / 20
        ratios.append(world.distance[0] / driven)

    assert 0.85 < ratios[0] < 1.03
    assert ratios[1] < 0.7


def test_each_lane_has_its_own_delay():
    delay = Delay(np.array([0.0, 0.1]))

    assert [delay(np.full(2, n))[0].tolist() for n in range(4)] == [[0, 0], [1, 0], [2, 0], [3, 1]]
