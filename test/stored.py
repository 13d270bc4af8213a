"""Drives and profiles to put in a store."""

from pathlib import Path

import numpy as np
from drives import LIMITS, starter

from beat_core.robot import counting
from beat_core.robot.decision import Decision
from beat_core.robot.profile import Profile
from beat_core.settings.parameters import Settings
from beat_core.sim.starter import LEVELS, STATES
from beat_core.store.records import Drive, SavedProfile

SAMPLES = Path(__file__).parent / "formats"


def drive(n, operator="ada", stalls=2.0, speed=0.9):
    """Ten minutes at level 0.8."""
    counts = np.zeros((2 * len(LEVELS), counting.COLUMNS))
    counts[6, [counting.SECONDS, counting.METRES, counting.COLLISIONS, counting.SIGNS.start]] = (
        600,
        600 * speed,
        stalls,
        stalls,
    )
    counts[:, counting.PROGRESS] = counts[:, counting.METRES]
    return Drive(f"{n:032x}", operator, LIMITS, LEVELS, STATES, counts)


def saved(operator="ada", at=0.0):
    return SavedProfile(operator, at, Profile.of(Decision(starter(), Settings())))
