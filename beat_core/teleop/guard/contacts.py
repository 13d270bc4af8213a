"""Tells the robot's own body from something that it has come up against.

Both give returns from inside the outline, or -inf. What differs is how they began: an obstacle was
seen to come near first, and a mast was simply there. All of it is kept beam by beam, so it does not
depend on odometry, which is least to be trusted when a robot pushes at something.
"""

import numpy as np

from beat_core.arrays import Bools, Floats, Ranges


class Contacts:
    """Call `find` and then `remember` for each scan. Arrays have shape (robots, beams).

    Args:
        robots: How many there are.
        slides: The radians by which a contact may move between two scans.
        own_after: The metres of driving after which a -inf that nothing announced is a mast.

    Attributes:
        own: The beams that the robot's own body blocked in the last scan.
    """

    def __init__(self, robots: int, slides: float, own_after: float) -> None:
        self._slides, self._own_after = slides, own_after
        self.own: Bools = np.zeros((robots, 1), bool)
        self._near, self._pressed = np.zeros((2, robots, 1), bool)
        self._too_close_from = np.full((robots, 1), np.inf)  # metres driven by then

    def find(
        self,
        ranges: Ranges,
        step: float,
        valid: Bools,
        body: Floats,
        nearest: float,
        driven: Floats,
    ) -> Bools:
        """Return the beams on which an obstacle is at the outline, or inside it.

        Args:
            ranges: The scan's.
            step: Radians between its beams.
            valid: Which beams measured something outside the outline.
            body: The range at which each beam leaves the outline.
            nearest: The least range that the lidar can measure.
            driven: The metres that each robot has ever driven.
        """
        self._fit(ranges.shape[1])
        too_close = ranges == -np.inf
        inside = too_close | ((ranges > nearest) & (ranges <= body))
        # A contact outlasts bad readings. Only a beam that sees past it ends it.
        self._pressed &= ~valid & (ranges != np.inf)
        if (new := inside & ~self.own & ~self._pressed).any():
            self._pressed |= new & _widened(self._near, self._slides / abs(step))
        if too_close.any() or self._too_close_from.min() < np.inf:
            began = np.minimum(self._too_close_from, driven[:, None])
            self._too_close_from = np.where(too_close, began, np.inf)
            too_close &= driven[:, None] - began < self._own_after
        return np.asarray(self._pressed | too_close)

    def remember(self, ranges: Ranges, near: Bools, obstacles: Bools) -> None:
        """Note which beams were given an obstacle, and which of those were near the outline."""
        self._near = near & (self._pressed | (ranges != -np.inf))
        self.own = ~obstacles & (ranges != np.inf)

    def _fit(self, beams: int) -> None:
        if beams != self.own.shape[1]:
            nearest = np.arange(beams) * self.own.shape[1] // beams
            kept = (self.own, self._near, self._pressed)
            self.own, self._near, self._pressed = (flags[:, nearest] for flags in kept)
            self._too_close_from = self._too_close_from[:, nearest]


def _widened(flags: Bools, beams: float) -> Bools:
    """Return which beams are within this many of a flagged one, going round at the ends."""
    reach = min(int(beams) + 1, flags.shape[1])
    sums = np.pad(flags, ((0, 0), (reach + 1, reach)), "wrap").cumsum(axis=1)
    return np.asarray(sums[:, 2 * reach + 1 :] > sums[:, : flags.shape[1]])
