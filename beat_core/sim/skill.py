"""Reads a simulated operator's skill as a user types it."""

import math
import reprlib

from beat_core.errors import BeatError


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
