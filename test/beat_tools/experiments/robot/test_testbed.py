from drives import starter

from beat_core.settings.parameters import Settings
from beat_tools.experiments.robot.testbed import CASES, Trial, Yardstick


def test_the_adapter_serves_unseen_operators_better_than_any_single_level():
    trial = Trial(CASES["ordinary"], starter(), Settings(), 1, operators=100, drives=1, seconds=300)
    yardstick = Yardstick(trial.at_every_level(1), trial.at_every_level(2))

    loss = trial.under(trial.adapter()).loss.mean()

    assert len(set(yardstick.own_levels)) >= 4
    assert loss < yardstick.single.loss.mean() < 0.8 * yardstick.top.loss.mean()


def test_the_command_runs_the_selector_of_the_parameter_file(beat, params):
    words = ("simulate", "robot", "--params", params, "--operators", 4, "--minutes", 1, "--jobs", 1)
    adapting = beat.json(*words)
    params.write_text(params.read_text() + "    selector: static\n    min_sensitivity: 1.0\n")

    floored = beat.json(*words)

    assert adapting["switches_per_min"] > 0 == floored["switches_per_min"]
    assert floored["loss"] == floored["methods"]["always 1.0"]["loss"]
