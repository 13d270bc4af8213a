"""Evidence has three values: collided, did not, and could not tell."""

import math

import numpy as np
import pytest
from walls import FORWARD, ODOMETRY, OMEGA, RATE, STEER, YAW, T, V, Walls, Watched, X, Y, moved

from beat_core import Model, RobotAdapter
from beat_core.robot import tally
from beat_core.robot.mux import MuxWatch

WALLS = Walls()
TIMES = WALLS.rows()[:, T]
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


def changed(rows, columns, value, when=slice(None)):
    rows[np.ix_(np.arange(len(rows))[when], columns)] = value
    return rows


def frozen(rows, columns, when):
    """Repeat the last good values at these moments."""
    latest = np.maximum.accumulate(np.where(when, 0, np.arange(len(rows))))
    rows[:, columns] = rows[latest][:, columns]
    return rows


def late(rows, columns, seconds):
    rows[:, columns] = rows[np.maximum(np.arange(len(rows)) - round(seconds * RATE), 0)][:, columns]
    return rows


def clean(seconds=180, cap=math.inf):
    t = np.arange(seconds * RATE) / RATE
    return moved(t, 0.95 + 0.05 * np.sin(2 * t), 0.1 * np.sin(t), 1.2, cap=cap)


def test_sound_odometry_sees_every_wall_and_has_no_problem():
    run = Watched(WALLS.rows())

    assert (run.adapter.events, run.adapter.problems) == (WALLS.hits, [])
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
    assert fix in run.adapter.problem
    assert sum(counts[:, tally.SECONDS].sum() for counts in run.drives) < 30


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

    assert (run.adapter.problem, len(run.adapter.problems), run.adapter.level) == ("", 1, 1.0)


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
    assert run.drives[0][:, tally.COLLISIONS].sum() == pytest.approx(WALLS.hits, abs=0.5)
    assert run.adapter.level < run.start


def test_a_bumper_that_is_stuck_is_named_and_holds_the_level():
    run = Watched(clean(), bumper=0 * TIMES + 1)

    assert (run.highest, "free the bumper" in run.adapter.problem) == (run.start, True)


def test_a_creep_that_the_motors_ignore_is_no_collision_and_no_problem():
    rows = clean()
    creeps = TIMES % 20 > 16
    rows = moved(TIMES, rows[:, FORWARD] * ~creeps, rows[:, STEER], 1.2)
    rows[creeps, FORWARD] = 0.08

    run = Watched(rows)

    assert (run.adapter.level, run.adapter.events, run.adapter.problems) == (1.0, 0, [])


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


@pytest.mark.parametrize("metres", [0.1, 0.3, 5.0])
@pytest.mark.parametrize("ticks", [1, 3, 8])
def test_a_pose_that_flips_between_two_places_adds_and_hides_no_collision(ticks, metres):
    rows = Walls(max_speed=0.7).rows()
    rows[:, X] += metres * (np.arange(len(rows)) // ticks % 2)

    assert Watched(rows, 0.7).adapter.events == WALLS.hits


@pytest.mark.parametrize("metres", [0.1, 0.3, 5.0])
def test_a_pose_that_jumps_now_and_then_adds_no_collision_and_lifts_nobody(metres):
    rows = Walls(max_speed=0.7).rows()
    rows[:, X] += metres * (np.arange(len(rows)) // 25 % 2)

    run = Watched(rows, 0.7)

    assert 0 < run.adapter.events <= WALLS.hits
    assert run.highest == run.start


@pytest.mark.parametrize("every", [1, 4])
def test_a_spike_in_the_twist_of_a_capped_base_is_no_collision(every):
    rows = changed(clean(cap=0.1), [V], 1.2, TIMES % 20 == 10)

    assert Watched(rows, sent=np.arange(len(rows)) % every == 0).adapter.events == 0


def test_an_impossible_twist_enters_no_drive():
    sound, spiked = (Watched(changed(clean(60), [V], v, [500])) for v in (1.15, 65535))

    assert spiked.drives[0] == pytest.approx(sound.drives[0], abs=0.01)


@pytest.mark.parametrize("pause", [0, 1])
def test_reversing_on_purpose_is_good_driving(pause):
    t = np.arange(900 * RATE) / RATE
    leg, into = np.divmod(t, 8 + pause)
    forward = (0.9 + 0.05 * np.sin(2 * t)) * (into < 8) * (-1) ** leg
    rows = moved(t, forward, 0 * t, 1.2)

    run = Watched(rows)

    assert (run.adapter.level, run.adapter.events, run.adapter.problems) == (1.0, 0, [])
    assert run.adapter.changes <= 3
    total = run.drives[0].sum(axis=0)
    assert total[tally.COLLISIONS] == 0
    assert total[tally.METRES] == pytest.approx(np.abs(rows[:, V]).sum() / RATE, rel=0.1)


def manoeuvres(every, pauses, seconds=600, hit_every=math.inf):
    """Return a drive with a short reversal now and then, and perhaps a rare real hit."""
    rows = Walls(every=every, pauses=pauses, seconds=seconds).rows(echo=True)
    t = rows[:, T]
    blocked = (t >= 12) & ((t - 12) % hit_every < 1.3) & (hit_every < math.inf)
    return moved(t, rows[:, FORWARD], rows[:, STEER], 1.2, blocked)


@pytest.mark.parametrize(("every", "pauses"), [(40, 1.5), (15, 3.5)])
def test_planned_manoeuvres_do_not_keep_a_good_driver_from_the_top(every, pauses):
    run = Watched(manoeuvres(every, pauses))

    assert (run.adapter.level, run.adapter.events, run.adapter.problems) == (1.0, 0, [])


def test_abrupt_manoeuvres_are_no_collisions_and_only_hold_the_level():
    run = Watched(manoeuvres(every=20, pauses=0.3, seconds=200))

    assert (run.adapter.level, run.adapter.events) == (run.start, 0)
    assert run.drives[0][:, tally.COLLISIONS].sum() == 0
    assert "stand for a second before reversing" in run.adapter.problem


def test_once_odometry_has_seen_a_collision_abrupt_manoeuvres_count_as_driving():
    run = Watched(manoeuvres(every=40, pauses=0.3, seconds=720, hit_every=240))

    assert (run.adapter.events, run.adapter.problems) == (3, [])
    assert run.drives[0][:, tally.SECONDS].sum() > 0.95 * 720
    assert run.adapter.level > run.start


def test_a_fault_that_hides_a_hit_every_fifty_seconds_leaves_almost_no_safe_time():
    walls = Walls(every=50, seconds=600)
    rows = walls.rows()

    run = Watched(rows, sent=walls.phase(rows[:, T]) > 3)

    assert sum(counts[:, tally.SECONDS].sum() for counts in run.drives) < 45


def test_a_stick_that_is_seldom_reported_is_no_evidence():
    adapter = RobotAdapter(Model.starter(1.2, 1.9))
    start = adapter.level

    for n, row in enumerate(clean(90).tolist()):
        adapter.odom(row[T], *row[ODOMETRY])
        if n % 16 == 0:
            adapter.joy(*row[:3], scale=1.0)

    assert (adapter.level, "autorepeat_rate" in adapter.problem) == (start, True)


@pytest.mark.parametrize(("in_control", "hits"), [(True, 1), (False, 0)])
def test_a_hit_counts_though_it_trips_the_stop_flag_but_not_under_turbo(in_control, hits):
    adapter = RobotAdapter(Model.starter(1.2, 1.9))
    for row in clean(5).tolist():
        adapter.odom(row[T], *row[ODOMETRY])
        adapter.joy(*row[:3], scale=1.0, in_control=in_control or row[T] < 4.9)

    adapter.overridden = True
    adapter.collision(5.0, touching=True)
    adapter.end_drive()

    assert adapter.events == hits


def test_a_stop_for_joystick_silence_is_no_collision():
    t = TIMES[: 75 * RATE]
    silent, stopped = (t % 15 >= 10) & (t % 15 < 10.9), (t % 15 >= 10.5) & (t % 15 < 11.6)
    forward = (0.9 + 0.05 * np.sin(2 * t)) * ((t % 15 < 10.9) | (t % 15 >= 11.6))
    adapter = RobotAdapter(Model.starter(1.2, 1.9))

    for row, lost in zip(moved(t, forward, 0 * t, 1.2, stopped).tolist(), silent, strict=True):
        adapter.odom(row[T], *row[ODOMETRY])
        if not lost:
            adapter.joy(*row[:3], scale=1.0)
    adapter.end_drive()

    assert adapter.events == 0


def smoothed(speeds, acceleration):
    out, step = [0.0], acceleration / RATE
    for speed in speeds[1:]:
        out.append(out[-1] + min(max(speed - out[-1], -step), step))
    return np.array(out)


def behind_a_mux(rows, output):
    adapter, watch = RobotAdapter(Model.starter(1.2, 1.9)), MuxWatch()
    for row, speed in zip(rows.tolist(), output, strict=True):
        watch.sent(row[T], [1.2 * row[FORWARD], 0, 0, 0, 0, 1.9 * row[STEER]])
        watch.heard(row[T], [speed, 0, 0, 0, 0, 1.9 * row[STEER]])
        adapter.overridden = watch.overrides(row[T])
        adapter.odom(row[T], *row[ODOMETRY])
        adapter.joy(*row[:3], scale=1.0)
    adapter.end_drive()
    return adapter


@pytest.mark.parametrize("acceleration", [1.0, 2.5, 100])
def test_walls_count_behind_a_velocity_smoother(acceleration):
    rows = WALLS.rows()

    assert behind_a_mux(rows, smoothed(1.2 * rows[:, FORWARD], acceleration)).events == WALLS.hits


@pytest.mark.parametrize("acceleration", [2.5, 100])
def test_stops_by_another_controller_are_no_collisions_and_lift_nobody(acceleration):
    rows = WALLS.rows()
    output = smoothed(1.2 * rows[:, FORWARD] * (WALLS.phase(TIMES + 0.1) > 1.2), acceleration)

    adapter = behind_a_mux(rows, output)

    assert (adapter.events, adapter.level) == (0, RobotAdapter(Model.starter(1.2, 1.9)).level)
    assert "often overrides the stick" in adapter.problem


def test_walls_hit_above_the_cap_of_a_smoother_lift_nobody():
    rows = WALLS.rows()
    rows[:, FORWARD] *= np.where(WALLS.phase(TIMES + 2) < 3, 1, 0.4)
    rows = moved(TIMES, rows[:, FORWARD], rows[:, STEER], 1.2, WALLS.phase(TIMES) < 1.3, cap=0.5)

    adapter = behind_a_mux(rows, np.minimum(1.2 * rows[:, FORWARD], 0.5))

    assert adapter.level == RobotAdapter(Model.starter(1.2, 1.9)).level
    assert "if a smoother caps" in adapter.problem


def real_drives(folder):
    return {p.stem: np.loadtxt(p, delimiter=",", skiprows=1)[:, :8] for p in folder.glob("*.csv")}


def test_real_wheelchair_drives_hold_no_collision_and_no_problem(field_data):
    runs = {
        name: Watched(rows, 0.28 if "low" in name else 1.12).adapter
        for name, rows in real_drives(field_data / "whill").items()
    }

    assert len(runs) == 29
    assert {name: a.problems for name, a in runs.items() if a.events or a.problems} == {}


def test_a_real_car_holds_no_collision_and_is_not_sped_up_while_capped(field_data):
    runs = {name: Watched(rows, 5.0) for name, rows in real_drives(field_data / "f1tenth").items()}

    assert {name: run.adapter.events for name, run in runs.items()} == {"fast": 0, "capped": 0}
    assert runs["capped"].highest == runs["capped"].start
    assert any("set scale_linear.x" in problem for problem in runs["capped"].adapter.problems)
