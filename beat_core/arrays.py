"""Names for the array types that the package passes around.

The logic that runs twenty times a second serves both one robot and a simulation of thousands. Each
robot is a *lane*. A lane value is a plain number for one robot, where numpy would be far too slow,
or an array with one entry a robot. Arithmetic, comparisons, `&` and `|` work on both.
`magnitude` stands in for `abs`, and `where` and `anywhere` for `if`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray["np.integer[Any]"]  # quoted, since numpy 1.21 cannot subscript it
Bools: TypeAlias = NDArray[np.bool_]
Ranges: TypeAlias = NDArray["np.floating[Any]"]  # a lidar gives single precision
Points: TypeAlias = NDArray["np.complexfloating[Any, Any]"]  # in the plane, each as x + iy
Sparse: TypeAlias = Any  # scipy.sparse.csr_matrix, which has no annotations

LaneFloat: TypeAlias = float | NDArray["np.floating[Any]"]
LaneInt: TypeAlias = int | Ints
LaneBool: TypeAlias = bool | Bools

T = TypeVar("T", bound=LaneFloat | LaneInt | LaneBool)

# mypy loses the type through `abs`.
magnitude = cast("Callable[[LaneFloat | Points], LaneFloat]", abs)


def where(condition: LaneBool, yes: T, no: T) -> T:
    """Return `yes` in the lanes where the condition holds, and `no` in the others."""
    if condition is True:
        return yes
    return no if condition is False else cast("T", np.where(condition, yes, no))


def anywhere(condition: LaneBool) -> bool:
    """Say whether the condition holds in any lane."""
    return condition is True or (condition is not False and bool(condition.any()))
