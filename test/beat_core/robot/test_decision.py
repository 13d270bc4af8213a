"""What moves the level besides collisions: weaving, near misses, own counts and a site's wishes."""

import math

import numpy as np
import pytest
from drives import LIMITS, crashing, feed, scripted, starter
from pads import centred
from stored import SAMPLES
from walls import Walls, moved

from beat_core import Footprint, Model, RobotAdapter
from beat_core.bayes.beb import OwnCounts
from beat_core.robot import counting
from beat_core.robot.counting import Step
from beat_core.robot.decision import Decision
from beat_core.settings.parameters import Settings

T = np.arange(1200) / 20
STRAIGHT_AT_SPEED = 2 * counting.STEERINGS


def holding_a_line(delay, tremor=0.0):
    """Return the level of someone who steers along a line, this late, and never eases off."""
    adapter, seen = RobotAdapter(starter()), [0.0] * round(delay * 20)
    y, yaw, v, omega = 0.3, 0.0, 0.0, 0.0
    for t in T:
        seen.append(math.remainder(-math.atan(y / 1.5) - yaw, math.tau))
        steer = np.clip(1.2 * seen.pop(0) + tremor * math.sin(40 * t), -1, 1)
        adapter.joy(t, 0.97 + 0.01 * math.sin(t), steer)
        v, omega = v + (adapter.command.v - v) / 5, omega + (adapter.command.omega - omega) / 5
        y, yaw = y + v * math.sin(yaw) / 20, yaw + omega / 20
        adapter.odom(t, math.nan, 0, 0, v, omega)
    assert adapter.events == 0
    return adapter.level


def test_weaving_over_a_slow_link_lowers_the_level_though_nothing_is_hit_and_tremor_does_not():
    assert holding_a_line(1.1) <= 0.56
    assert holding_a_line(0.2, tremor=0.3) == 1


def test_progress_on_a_circle_is_less_than_the_distance_as_geometry_says():
    rows = scripted(lambda t: (0.8 + 0.01 * math.sin(t), 0.96), 180, rate=20, turn=0.5, wobble=0)

    total = feed(RobotAdapter(starter()), rows).counts.sum(axis=0)

    # Each step keeps 5/6 of the chord so far, and turns it by a quarter of a radian.
    chord_over_arc = (1 / 6) / abs(1 - 5 / 6 * np.exp(0.25j))
    assert total[counting.PROGRESS] / total[counting.METRES] == pytest.approx(
        chord_over_arc, abs=0.03
    )


def test_near_misses_are_evidence_before_any_dent():
    beliefs = []
    for nearest in (0.33, 1.0):
        settings = Settings.of(LIMITS).changed({"guard": False})
        adapter = RobotAdapter(starter(), settings, footprint=Footprint.circle(0.3))
        for row in moved(T, 0.8 + 0.01 * np.sin(T), 0.25 * np.sin(T), 1.2)[:400]:
            adapter.scan(row[0], [nearest if row[0] % 3 < 0.5 else 1.0] * 90, -np.pi, np.pi / 45)
            feed(adapter, row[None])
        beliefs.append(adapter.odds @ starter().levels)
        assert adapter.events == 0

    assert beliefs[0] < beliefs[1] - 0.05


def drive(decision, seconds, progress):
    """Feed steps that look like an expert's, with the progress that each level gives."""
    levels = []
    for _ in range(2 * seconds):
        metres = progress(decision.level[0]) / 2
        decision.update(
            Step(int(decision.current[0]), 0.5, 0.5, metres, metres, *[STRAIGHT_AT_SPEED] * 2)
        )
        levels.append(decision.level[0])
    return np.array(levels)


def test_own_counts_carry_someone_who_looks_expert_but_gets_nowhere_at_the_top():
    def progress(level):
        return 1.2 * level if level < 0.85 else 0.2

    usual = drive(Decision(starter(), Settings()), 600, lambda level: 1.2 * level)
    misfit = drive(Decision(starter(), Settings()), 600, progress)

    assert (usual[200:] == 1).all()
    assert 0 < (misfit[200:] > 0.85).mean() < 0.7  # the counts fade, so it keeps trying


def test_the_bonus_halves_once_a_level_has_had_the_prior_weight_of_seconds():
    own = OwnCounts(users=1, sets=3, prior_weight=10, memory=np.inf)

    own.add(0, np.array([10.0]), loss=30, predicted=10)

    assert own.bonus(0.1)[0] == pytest.approx([0.1 / 2, 0.1 / 1.5, 0.1 / 1.25])
    assert own.misfit()[0, 0] > own.misfit()[0, 2] > 1


def test_steering_like_an_expert_does_not_outweigh_a_wall_every_twelve_seconds():
    adapter = feed(RobotAdapter(starter()), scripted(crashing, 120, rate=20))

    assert adapter.level <= 0.56
    assert adapter.odds[-1] < 0.05


def test_a_higher_collision_cost_lowers_the_level_of_someone_who_collides_now_and_then():
    rows = Walls(every=60, seconds=200).rows()

    adapters = (
        RobotAdapter(starter(), Settings({"collision_cost": cost})) for cost in (0, 10, 300)
    )
    free, usual, careful = (feed(adapter, rows).level for adapter in adapters)

    assert free >= usual > careful


def test_raising_the_collision_cost_takes_effect_at_once():
    bench = centred(mode="adapt", **{"scale_linear.x": 1.2})
    bench.adapter.decision.resume(np.full(30, 1 / 30), 8)

    bench.set(collision_cost=1000)

    assert bench.learning.level < 0.6


@pytest.mark.parametrize("cap", [0.75, 0.2])
def test_the_level_reaches_max_sensitivity_and_never_passes_it(cap):
    levels = drive(
        Decision(starter(), Settings({"max_sensitivity": cap})), 120, lambda level: 1.2 * level
    )

    assert levels.max() == levels[-1] == cap


@pytest.mark.parametrize("mode", ["adapt", "observe", "fixed", "train"])
def test_neither_a_mode_nor_a_button_nor_turbo_passes_max_sensitivity(mode):
    buttons = {"level_up_button": 2, "enable_turbo_button": 1, "scale_linear_turbo.x": 4}
    bench = centred(mode=mode, max_sensitivity=0.5, **buttons)
    for pressed in (0, 1) * 9:
        bench.send([0, 0], (1, 0, pressed))

    assert bench.hold(1.0, 1).max() == 1
    assert bench.hold(1.0, 5, (0, 1)).max() == 2


@pytest.mark.parametrize("footprint", [None, Footprint.circle(0.3)])
def test_a_model_of_format_1_still_drives_with_or_without_a_lidar(footprint):
    model = Model.load(next((SAMPLES / "1" / "store" / "models").glob("*.npz")))
    adapter = RobotAdapter(model, footprint=footprint)

    for row in Walls().rows():
        adapter.scan(row[0], [5.0] * 90, -np.pi, np.pi / 45)
        feed(adapter, row[None])

    assert adapter.events == Walls().hits
    assert adapter.counts[9 * bool(footprint) + 8, counting.SECONDS] > 100
    assert adapter.posterior != pytest.approx(model.prior, abs=0.01)
