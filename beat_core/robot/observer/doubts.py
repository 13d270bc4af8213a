"""Why a moment may have hidden a collision, and what the user can do about each cause."""

# Where several hold at once, the last of them is reported.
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
