import numpy as np
import pytest
from drives import happenings, simulated, starter

from beat_core import RobotAdapter
from beat_core.robot import counting, likelihood, tuning


def test_the_steps_of_a_drive_weigh_as_much_as_its_counts_do_in_training():
    adapter, trust = RobotAdapter(starter()), {"style": 0.1, "visits": 0.2}
    steps = happenings(adapter, simulated(skill=0.02, seconds=120), counting.Step)
    live = likelihood.StepLikelihood(starter().counts, **trust)

    by_step = sum(
        sum(live.of(step._replace(new_sign=step.sign)))
        for step in steps
        if step.seconds or step.new_sign
    )

    by_counts = np.tensordot(likelihood.weights(starter().counts, **trust), adapter.counts)
    assert adapter.events > 0
    assert by_step == pytest.approx(by_counts)


def test_stalls_have_a_poisson_likelihood():
    counts = np.zeros((2, 1, counting.COLUMNS))
    counts[..., [counting.SECONDS, counting.BUMPER_SECONDS]] = 1000
    counts[:, 0, counting.sign_column(counting.STALL)] = (10, 100)
    drive = np.zeros((1, counting.COLUMNS))
    drive[0, [counting.SECONDS, counting.sign_column(counting.STALL)]] = (60, 2)
    rare, often = np.array([10.3, 100.3]) / 1000 + tuning.SPURIOUS_SIGNS[1]

    weights = likelihood.weights(counts, style=1, visits=1)

    odds = np.exp(np.diff(np.tensordot(weights, drive)))
    assert odds == pytest.approx((often / rare) ** 2 * np.exp(-60 * (often - rare)))
