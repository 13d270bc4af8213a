"""Names and defaults that users type. This module imports little, so that help is quick."""

import math
import reprlib

from beat_core.errors import BeatError

SELECTORS = ("default", "beat", "greedy", "thompson", "exp3", "static", "oracle")
CHAIN_SELECTORS = ("default", "beb", "mbie", "exploit", "greedy", "thompson", "oracle")
PUBLISHED_EPSILON = (0.5, 0.4, 0.3, 0.2, 0.1, 0.0)
USERS = ("optimal", "astar")
BALLS = (2, 5, 10, 20, 40, 60)
SPEEDS = (30, 40, 50, 60, 70)
SIM_NAMESPACE = "/beat_sim"


def skill_share(text: str) -> float:
    """Read a simulated operator's skill as a share from 0 to 1. Above 1 it is a percentage."""
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= 100:
        raise BeatError(
            f"skill must be from 0 to 1, or a percentage up to 100, not {reprlib.repr(text)}"
        )
    return number / 100 if number > 1 else number
