"""Evidence has three values: collided, did not, and could not tell."""

import math

import numpy as np
import pytest
from walls import (
    FORWARD,
    OMEGA,
    RATE,
    STEER,
    TIMES,
    WALLS,
    YAW,
    T,
    V,
    Walls,
    Watched,
    X,
    Y,
    changed,
    clean,
    frozen,
    late,
    moved,
)

from beat_core import Model, RobotAdapter
from beat_core.robot import counting

FAULTS = (
    "scale",
    "sign",
    "rate",
    "delay",
    "gaps",
    "nan",
    "freezing",
    "cap",
    "echo",
    "slip",
    "bumper",
)
PARTS = {"twist": [V, OMEGA], "pose": [X, Y, YAW], "both": [X, Y, YAW, V, OMEGA]}


def test_sound_odometry_sees_every_wall_and_has_no_problem():
    run = Watched(WALLS.rows())

    assert (run.adapter.events, run.adapter.observer.problems) == (WALLS.hits, [])
    assert run.adapter.level < run.start


def spoil(rng, fault, walls, rows, sent):
    """Give a log one fault of a random size, in place, and return a description of it."""
    t, part, size = rows[:, T], rng.choice(list(PARTS)), rng.random()
    when, moments = [
        ("from some time on", t >= 60 * size),
        ("at every hit", walls.phase(t + 0.1) < 0.2 + 6 * size),
        ("now and then", t % (0.3 + 20 * size) < (0.3 + 20 * size) * rng.random()),
    ][rng.integers(3)]
    match fault:
        case "scale":
            rows[:, [c for c in PARTS[part] if c != YAW]] *= 100 ** (2 * size - 1)
        case "sign":
            rows[:, PARTS[part]] *= -1
        case "rate":
            sent &= np.arange(len(rows)) % round(2 * 30**size) == 0
        case "delay":
            late(rows, PARTS[part], 0.05 * 100**size)
        case "gaps":
            sent &= ~moments
        case "nan":
            changed(rows, PARTS[part], rng.choice([math.nan, math.inf]), moments)
        case "freezing":
            frozen(rows, PARTS[part], moments)
    return f"{fault} ({size:.2f}) of {part}, {when}"


def spoiled_drive(seed):
    """Play a drive that hits a wall every 15 s, with one or two faults in its sensors."""
    rng = np.random.default_rng(seed)
    walls = Walls(
        max_speed=rng.choice([0.7, 1.2, 2.5]),
        pushes_on=rng.uniform(1, 4),
        backs_off=rng.random() < 0.5,
        pauses=rng.uniform(0.1, 2),
        backs_for=rng.uniform(0.5, 3.5),
        seconds=rng.integers(40, 130),
        digital=rng.random() < 0.3,
    )
    faults = rng.choice(FAULTS, rng.integers(1, 3), replace=False).tolist()
    cap = walls.max_speed * rng.uniform(0.02, 1) if "cap" in faults else math.inf
    slip = rng.uniform(0, 1 if walls.backs_off else 0.48) * ("slip" in faults)
    rows = walls.rows(cap, echo="echo" in faults and walls.backs_off, slip=slip)
    scale = RobotAdapter(Model.starter(walls.max_speed, 1.9)).level
    rows[:, [X, Y, V]] *= scale
    t, sent = rows[:, T], np.ones(len(rows), bool)
    story = [spoil(rng, fault, walls, rows, sent) for fault in faults]
    touching = walls.phase(t) < walls.pushes_on
    bumpers = [np.where(t == 0, 0, math.nan), 0 * t, 0 * t + 1, ~touching, np.roll(touching, 70)]
    bumper = bumpers[rng.integers(len(bumpers))] if "bumper" in faults else None
    return Watched(rows, walls.max_speed, sent, bumper, scale), (seed, walls, story)


def test_no_fault_of_the_sensors_lifts_someone_who_keeps_hitting_walls():
    runs = map(spoiled_drive, range(120))

    assert [story for run, story in runs if run.highest > run.start] == []


def steered_on_a_robot_that_stands():
    rows = changed(WALLS.rows(), PARTS["both"], 0.0)
    rows[:, FORWARD], rows[:, STEER] = 0, 0.7 + 0.2 * np.sin(TIMES)
    return Watched(rows)


QUICK = Walls(pushes_on=0.45, backs_off=False)
BLIND = {
    "steered, and never moves": (steered_on_a_robot_that_stands, "shows no motion"),
    "always zero": (lambda: Watched(changed(WALLS.rows(), PARTS["both"], 0.0)), "shows no motion"),
    "never finite": (lambda: Watched(changed(WALLS.rows(), PARTS["both"], math.nan)), "impossible"),
    "capped": (lambda: Watched(WALLS.rows(cap=0.35)), "set scale_linear.x"),
    "in the wrong unit": (lambda: Watched(WALLS.rows() * [1, 1, 1, 0.3, 0.3, 1, 0.3, 1]), "unit"),
    "with the wrong sign": (lambda: Watched(WALLS.rows() * [1, 1, 1, -1, -1, 1, -1, 1]), "sign"),
    "once a second": (lambda: Watched(WALLS.rows(), sent=TIMES % 1 == 0), "5 Hz"),
    "a copy of the command": (lambda: Watched(WALLS.rows(echo=True)), "copy of the command"),
    "from wheels that slip": (
        lambda: Watched(Walls(backs_off=False).rows(slip=0.4)),
        "slows sharply",
    ),
    "silent at each hit": (lambda: Watched(WALLS.rows(), sent=WALLS.phase(TIMES) > 3), "gaps"),
    "briefly silent at each quick hit": (
        lambda: Watched(QUICK.rows(), sent=QUICK.phase(TIMES) > 0.42),
        "gaps",
    ),
    "frozen at each hit": (
        lambda: Watched(frozen(WALLS.rows(), PARTS["both"], WALLS.phase(TIMES) < 3)),
        "freezes",
    ),
}


@pytest.mark.parametrize("case", BLIND)
def test_the_level_never_rises_and_the_fix_is_named_when_odometry_is(case):
    play, fix = BLIND[case]

    run = play()

    assert run.highest == run.start
    assert fix in run.adapter.observer.problem
    assert sum(counts[:, counting.SECONDS].sum() for counts in run.drives) < 30


def test_odometry_that_never_followed_is_useless_until_it_does():
    rows = changed(clean(40), PARTS["both"], 0.0, slice(0, 30 * RATE))

    assert [
        Watched(rows[: seconds * RATE]).adapter.odometry_is_useless for seconds in (5, 20, 33)
    ] == [False, True, False]


def test_odometry_that_is_only_slower_than_the_command_is_not_useless():
    assert not Watched(clean(40, cap=0.35)).adapter.odometry_is_useless


def test_a_long_emergency_stop_does_not_make_sound_odometry_useless():
    t = TIMES[: 60 * RATE]
    run = Watched(moved(t, 0.9 + 0.05 * np.sin(t), 0 * t, 1.2, blocked=t > 5))

    assert (run.adapter.odometry_is_useless, run.adapter.events) == (False, 0)


def test_once_the_fault_is_cured_the_problem_clears_and_the_level_rises():
    run = Watched(clean(), sent=(TIMES < 5) | (TIMES > 30))

    assert (
        run.adapter.observer.problem,
        len(run.adapter.observer.problems),
        run.adapter.level,
    ) == ("", 1, 1.0)


BUMPERS = {
    "says false once": np.where(TIMES == 0, 0, math.nan),
    "always says false": 0 * TIMES,
    "covers only the front": (WALLS.phase(TIMES) < 1) & (TIMES % 45 < 15),
    "feels every hit": WALLS.phase(TIMES) < 1,
    "feels every hit late": WALLS.phase(TIMES - 0.8) < 0.1,
}


@pytest.mark.parametrize("case", BUMPERS)
def test_each_wall_counts_once_beside_a_bumper_that(case):
    run = Watched(WALLS.rows(), bumper=BUMPERS[case])

    assert run.adapter.events == WALLS.hits
    assert run.drives[0][:, counting.COLLISIONS].sum() == pytest.approx(WALLS.hits, abs=0.5)
    assert run.adapter.level < run.start


def test_a_bumper_that_is_stuck_is_named_and_holds_the_level():
    run = Watched(clean(), bumper=0 * TIMES + 1)

    assert (run.highest, "free the bumper" in run.adapter.observer.problem) == (run.start, True)


def test_a_creep_that_the_motors_ignore_is_no_collision_and_no_problem():
    rows = clean()
    creeps = TIMES % 20 > 16
    rows = moved(TIMES, rows[:, FORWARD] * ~creeps, rows[:, STEER], 1.2)
    rows[creeps, FORWARD] = 0.08

    run = Watched(rows)

    assert (run.adapter.level, run.adapter.events, run.adapter.observer.problems) == (1.0, 0, [])


def test_a_bumper_counts_when_odometry_cannot():
    run = Watched(changed(WALLS.rows(), PARTS["both"], 0.0), bumper=BUMPERS["feels every hit"])

    assert (run.adapter.events, run.adapter.odometry_is_useless) == (WALLS.hits, False)
    assert run.adapter.level < run.start


def test_a_wall_counts_after_a_digital_stick_has_long_stayed_the_same():
    run = Watched(Walls(digital=True).rows())

    assert (run.adapter.events, run.highest) == (WALLS.hits, run.start)


@pytest.mark.parametrize("columns", [[OMEGA], [V], [V, OMEGA], [YAW], [X, Y, YAW]])
def test_what_is_good_in_odometry_is_used(columns):
    walls, easy = (Watched(changed(rows, columns, math.nan)) for rows in (WALLS.rows(), clean()))

    assert (walls.adapter.events, easy.adapter.level) == (WALLS.hits, 1.0)
