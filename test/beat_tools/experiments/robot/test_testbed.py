from drives import starter

from beat_core.settings.parameters import Settings
from beat_tools.experiments.robot.testbed import CASES, Trial, Yardstick


def test_the_adapter_closes_most_of_the_gap_for_unseen_operators():
    trial = Trial(CASES["ordinary"], starter(), Settings(), seed=1, operators=100, drives=3)
    yardstick = Yardstick(trial.at_every_level(1), trial.at_every_level(2))

    score = yardstick.score(trial.under(trial.adapter()))

    assert len(set(yardstick.own_levels)) >= 4
    # The manual's figures, less two standard errors of this smaller trial.
    assert score["gap_closed"] > 0.8
    assert score["harmed"] < 0.12
    assert score["switches_per_min"] < 0.6


def test_the_command_runs_the_selector_of_the_parameter_file(beat, params):
    words = ("simulate", "robot", "--params", params, "--operators", 4, "--minutes", 1, "--jobs", 1)
    adapting = beat.json(*words)
    params.write_text(params.read_text() + "    selector: static\n    min_sensitivity: 1.0\n")

    floored = beat.json(*words)

    assert adapting["switches_per_min"] > 0 == floored["switches_per_min"]
    assert floored["loss"] == floored["methods"]["always 1.0"]["loss"]
