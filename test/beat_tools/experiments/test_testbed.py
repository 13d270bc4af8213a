from drives import starter

from beat_tools.experiments.testbed import CASES, Trial, Yardstick


def test_the_adapter_closes_most_of_the_gap_for_unseen_operators():
    trial = Trial(CASES["ordinary"], starter(), seed=1, operators=100, drives=3)
    yardstick = Yardstick(trial.at_every_level(1), trial.at_every_level(2))

    score = yardstick.score(trial.under(trial.adapter()))

    assert len(set(yardstick.own_levels)) >= 4
    # The manual's figures, less two standard errors of this smaller trial.
    assert score["gap_closed"] > 0.8
    assert score["harmed"] < 0.12
    assert score["switches_per_min"] < 0.6
