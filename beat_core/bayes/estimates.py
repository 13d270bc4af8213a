"""Means with their standard errors."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from beat_core.arrays import Floats, Ints


class Estimate(NamedTuple):
    """A mean and its standard error."""

    mean: float
    se: float

    @classmethod
    def of(cls, samples: Floats, strata: Ints | None = None) -> Estimate:
        """Estimate from samples, which may have been dealt to strata in turn."""
        spread, groups = samples - samples.mean(), 1
        if strata is not None and len(samples) > len(np.unique(strata)):
            sizes = np.bincount(strata)
            spread = samples - (np.bincount(strata, samples) / np.maximum(sizes, 1))[strata]
            groups = int(np.count_nonzero(sizes))
        variance = (spread**2).sum() / max(len(samples) - groups, 1)
        return cls(float(samples.mean()), float(np.sqrt(variance / len(samples))))

    def __format__(self, spec: str) -> str:
        return f"{self.mean:{spec}} ± {self.se:{spec.lstrip('+')}}"
