"""Tells a pad's triggers from its sticks. A trigger rests at full scale, and must never drive."""

from collections.abc import Collection, Sequence

from beat_core.teleop import tuning


class Triggers:
    """Takes an axis for a trigger while it sits at full scale unasked, until it is centred.

    Attributes:
        pegged: The axes that are taken for triggers.
        rested: Those of them that came to full scale only later, and so may be a stick held over.
    """

    def __init__(self) -> None:
        self.pegged: set[int] = set()
        self.rested: set[int] = set()
        self._axes_seen = 0
        self._suspects: dict[int, float] = {}  # axes once pegged, and when each was last off centre
        self._at_rim_since: dict[int, float] = {}

    def watch(
        self, now: float, axes: Sequence[float], mapped: Collection[int], *, idle: bool
    ) -> None:
        """Take in a message. `idle` says that the operator does not ask to drive."""
        count = len(axes)
        if self.pegged or self._suspects:
            self._follow_suspects(now, axes)
        if idle or self._at_rim_since:
            at_rim = {i for i in mapped if i < count and abs(axes[i]) == 1} - self.pegged
            since = {i: self._at_rim_since.get(i, now) for i in at_rim}
            for i in at_rim:
                if now - since[i] >= tuning.RESTS_FOR or (idle and i in self._suspects):
                    self.pegged.add(i)
                    self.rested.add(i)
            self._at_rim_since = since if idle else {}
        if count > self._axes_seen:
            self.pegged |= {i for i in range(self._axes_seen, count) if abs(axes[i]) == 1}
            self._axes_seen = count
        if self.pegged:
            self.pegged -= {i for i in self.pegged if i < count and abs(axes[i]) <= tuning.CENTRED}
            self.rested &= self.pegged

    def _follow_suspects(self, now: float, axes: Sequence[float]) -> None:
        """Keep an axis that was pegged under suspicion, until it has stayed at the centre."""
        last = dict.fromkeys(self.pegged, now) | self._suspects
        last |= {i: now for i in last if i >= len(axes) or abs(axes[i]) > tuning.CENTRED}
        self._suspects = {i: at for i, at in last.items() if now - at < tuning.SETTLES_FOR}
