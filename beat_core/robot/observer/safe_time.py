"""Decides which driving may count as safe: only that in which a collision would have been seen.

Evidence has three values: the robot collided, it did not, or we could not tell. "Could not tell"
is the default, and time has to earn the right to count as "did not". It does so while odometry
shows the robot keeping up with the command, since only then would a stop stand out.

That alone is not enough, because sensors tend to fail at the very moment of a hit. So any moment
that may have hidden a collision, called a doubt, also disqualifies the driving that follows it.
"""

from beat_core.arrays import LaneBool, LaneInt, anywhere, where
from beat_core.robot import tuning
from beat_core.robot.observer import doubts


class SafeTime:
    """Takes one sample a tick, for one lane or many.

    Attributes:
        cause: Of the doubt that keeps time from counting now, if it is worth reporting.
        proven: Whether odometry has ever been seen to follow the command.
    """

    def __init__(self) -> None:
        self.cause: LaneInt = doubts.NO_DOUBT
        self.proven: LaneBool = False
        self._kept_up_for: LaneInt = 0
        self._since_kept_up: LaneInt = tuning.CATCHES_UP_WITHIN
        self._since_doubt: LaneInt = tuning.AFTER_REPEATED_DOUBT
        self._blind_for: LaneInt = 0

    def tick(self, driving: LaneBool, keeping_up: LaneBool, doubt: LaneInt) -> LaneBool:
        """Say whether this tick was driven in such a way that a collision would have been seen.

        Args:
            driving: Whether the operator's stick is deflected and drives the robot.
            keeping_up: Whether odometry shows over half of the commanded speed.
            doubt: Why this moment may have hidden a collision, or NO_DOUBT.
        """
        self._kept_up_for = (self._kept_up_for + 1) * keeping_up
        self.proven = self.proven | (self._kept_up_for >= tuning.PROVES_ITSELF_IN)
        self._since_kept_up = where(keeping_up, 0, self._since_kept_up + driving)
        self._since_doubt = self._since_doubt + driving
        if anywhere(doubt > doubts.MANOEUVRE):
            self._doubt(doubt)
        blind = self._since_doubt < self._blind_for
        self.cause = self.cause * blind
        return where(blind, False, driving & (self._since_kept_up < tuning.CATCHES_UP_WITHIN))

    def _doubt(self, doubt: LaneInt) -> None:
        arises, since = doubt > doubts.MANOEUVRE, self._since_doubt
        anew = arises & (since > tuning.SAME_DOUBT_WITHIN)
        repeated = anew & (since < tuning.AFTER_REPEATED_DOUBT)
        serious = repeated | (doubt > doubts.OVERRIDDEN)
        earlier = where(anew, 0, self._blind_for)
        length = where(repeated, tuning.AFTER_REPEATED_DOUBT, tuning.AFTER_ONE_DOUBT * serious)
        self._blind_for = where(length > earlier, length, earlier)
        self._since_doubt = where(arises, 0, since)
        self.cause = where(serious & (doubt > self.cause), doubt, self.cause)
