"""Decides which driving may count as safe: only that in which a collision would have been seen.

Evidence has three values: the robot collided, it did not, or we could not tell. "Could not tell"
is the default, and time has to earn the right to count as "did not". It does so while odometry
shows the robot keeping up with the command, since only then would a stop stand out.

That alone is not enough, because sensors tend to fail at the very moment of a hit. So any moment
that may have hidden a collision, called a doubt, also disqualifies the driving that follows it.
A fault that raises a doubt at a hit every half minute thus leaves no safe time at all.
"""

from __future__ import annotations

from beat_core.robot.lanes import Lane, anywhere, where
from beat_core.settings.limits import TICK

# The causes of doubt. Where several hold at once, the last of them is reported.
NO_DOUBT = 0
MANOEUVRE = 1  # very likely harmless, so it only delays a rise and disqualifies nothing
BACKED_OFF, SAGGED, OVERRIDDEN = 2, 3, 4  # common enough to be harmless unless they recur
UNEXPLAINED_STOP, STILL, BEHIND, JOY_GAP, ODOMETRY_FROZEN, ODOMETRY_GAP = range(5, 11)
BUMPER_STUCK = 11
_HELD = "so collisions may go unseen and the level does not rise meanwhile"
PROBLEMS = {
    BACKED_OFF: f"the operator often backs off abruptly though odometry shows no stop, {_HELD}: if "
    "those are hits, use measured odometry and not a copy of the command, or add a bumper; if "
    "not, stand for a second before reversing",
    SAGGED: f"the robot often slows sharply under a steady stick, {_HELD}: if its wheels slip "
    "against what it hits, add a bumper; if another controller slows it, set mux_topic",
    OVERRIDDEN: f"mux_topic or stop_topic often overrides the stick, {_HELD}: if a smoother caps "
    "the speed, set scale_linear.x to that speed",
    UNEXPLAINED_STOP: f"the robot stopped under the stick for no known reason, {_HELD}: "
    "if an emergency stop or another controller does that, set stop_topic or mux_topic",
    BEHIND: f"odometry shows under half of the commanded speed, {_HELD}: set scale_linear.x to "
    "the speed that the base really reaches, and check the odometry's unit and sign",
    STILL: f"odometry shows no motion, or shows it late, while the stick is pushed, {_HELD}: "
    "check that the base is enabled and gets cmd_vel, and that the odometry is live and comes at "
    "5 Hz or more",
    JOY_GAP: f"the stick is reported under twice a second, {_HELD}: make the joystick's driver "
    "repeat a steady stick, as autorepeat_rate does for joy_node",
    ODOMETRY_FROZEN: f"the odometry's twist shows motion after the robot has stopped, {_HELD}: "
    "check whether the odometry freezes, or the wheels spin",
    ODOMETRY_GAP: f"odometry has gaps or impossible values, {_HELD}: publish finite values in "
    "metres and seconds, at 5 Hz or more",
    BUMPER_STUCK: f"collision stays true while the robot drives on, {_HELD}: free the bumper, or "
    "publish true only during contact",
}

# Times are in ticks of driving.
SECOND = round(1 / TICK)
CATCHES_UP_WITHIN = 3 * SECOND  # a sound base reaches half of a command by then
PROVES_ITSELF_IN = SECOND  # of keeping up without a break
AFTER_ONE_DOUBT = 20 * SECOND  # that do not count, since one doubt may well be chance
AFTER_REPEATED_DOUBT = 60 * SECOND  # the same, once a doubt recurs within this time
SAME_DOUBT_WITHIN = 5 * SECOND  # one incident often gives several doubts


class Sight:
    """Takes one sample a tick, for one lane or many.

    Attributes:
        cause: Of the doubt that keeps time from counting now, if it is worth reporting.
        proven: Whether odometry has ever been seen to follow the command.
    """

    def __init__(self) -> None:
        self.cause: Lane = NO_DOUBT
        self.proven: Lane = False
        self._kept_up_for: Lane = 0
        self._since_kept_up: Lane = CATCHES_UP_WITHIN
        self._since_doubt: Lane = AFTER_REPEATED_DOUBT
        self._blind_for: Lane = 0

    def tick(self, driving: Lane, keeping_up: Lane, doubt: Lane) -> Lane:
        """Say whether this tick was driven in such a way that a collision would have been seen.

        Args:
            driving: Whether the operator's stick is deflected and drives the robot.
            keeping_up: Whether odometry shows over half of the commanded speed.
            doubt: Why this moment may have hidden a collision, or NO_DOUBT.
        """
        self._kept_up_for = (self._kept_up_for + 1) * keeping_up
        self.proven = self.proven | (self._kept_up_for >= PROVES_ITSELF_IN)
        self._since_kept_up = where(keeping_up, 0, self._since_kept_up + driving)
        self._since_doubt = self._since_doubt + driving
        if anywhere(doubt > MANOEUVRE):
            self._doubt(doubt)
        blind = self._since_doubt < self._blind_for
        self.cause = self.cause * blind
        return where(blind, False, driving & (self._since_kept_up < CATCHES_UP_WITHIN))

    def _doubt(self, doubt: Lane) -> None:
        arises, since = doubt > MANOEUVRE, self._since_doubt
        anew = arises & (since > SAME_DOUBT_WITHIN)
        repeated = anew & (since < AFTER_REPEATED_DOUBT)
        serious = repeated | (doubt > OVERRIDDEN)
        earlier = where(anew, 0, self._blind_for)
        length = where(repeated, AFTER_REPEATED_DOUBT, AFTER_ONE_DOUBT * serious)
        self._blind_for = where(length > earlier, length, earlier)
        self._since_doubt = where(arises, 0, since)
        self.cause = where(serious & (doubt > self.cause), doubt, self.cause)
