"""Lets one piece of per-tick logic serve a single robot and a simulation of thousands.

A *lane* value is a plain number for one robot, where numpy would be far too slow, or an array
with one entry a robot. Arithmetic, comparisons, `&`, `|` and `abs` work on both; these do the rest.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

Lane: TypeAlias = Any


def where(condition: Lane, yes: Lane, no: Lane) -> Lane:
    """Return `yes` in the lanes where the condition holds, and `no` in the others."""
    if condition is True:
        return yes
    return no if condition is False else np.where(condition, yes, no)


def anywhere(condition: Lane) -> bool:
    """Say whether the condition holds in any lane."""
    return condition is True or (condition is not False and bool(condition.any()))
