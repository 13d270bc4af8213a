from dataclasses import replace

import numpy as np
import pytest
from drives import starter

from beat_core.robot import counting
from beat_tools.experiments.robot.values import state_values


def two_state_model():
    """State 0 gains 0.5 m a step, state 1 gains 0.1 m and collides, and each is kept for ever."""
    counts, steps = np.zeros((1, 4, counting.COLUMNS)), 1e7
    for state, (metres, collisions) in enumerate([(0.5, 0), (0.1, 0.02)]):
        counts[..., counting.TRANSITIONS.start + state * (counting.STATES + 1)] = steps
        counts[..., counting.PROGRESS_BY_STATE.start + state] = metres * steps
        counts[..., counting.COLLISIONS_BY_STATE.start + state] = collisions * steps
    counts[..., [counting.SECONDS, counting.PROGRESS, counting.COLLISIONS]] = (
        np.array([1, 0.6, 0.02]) * steps
    )
    return replace(starter(), levels=(0.5, 1.0), counts=counts, prior=np.ones(1))


def test_the_value_of_a_state_is_the_seconds_that_ten_metres_cost_from_it():
    values = state_values(two_state_model(), collision_cost=10, guarded=False)

    assert values[0, 0, :2, -1] == pytest.approx([20 * 0.5, 100 * (0.5 + 10 * 0.02)], rel=0.01)
