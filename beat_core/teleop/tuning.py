"""Every hand-set number of the command path, with its unit and its reason."""

# A stick that rests reads less than this share of its travel.
CENTRED = 0.05
# Below this share of its travel, a stick asks for no motion that anyone would notice.
DEAD_ZONE = 0.04

# The sensitivity falls by at most this share of itself each second, which feels like gentle
# braking.
FALL = 0.25
# It rises by at most this share each second, so that the robot never seems to run away.
RISE = 0.05
# Under turbo it rises this fast, since the operator has asked for speed.
TURBO_RISE = 0.25
# Otherwise it rises only while the stick is pushed beyond this share, which shows a wish for more
# speed.
ASKS_FOR_MORE = 0.9
# One message makes up for at most this many seconds of ramp or easing, or a late one would make the
# command jump.
LONGEST_GAP = 0.2
# For the same reason, it makes up for at most this many seconds of `max_acceleration`.
LONGEST_GAIN = 0.1

# Messages that are closer than this many seconds were queued, and are old news...
BACKLOG_GAP = 0.008
# ...if they come within this many seconds after a silence.
BACKLOG_FOR = 0.15
# A stop is repeated this many times, since a base's subscription may be best effort.
STOP_REPEATS = 2

# An axis that stays at full scale for this many seconds, with enable not held, is a trigger.
RESTS_FOR = 2.0
# One that stays centred for this many seconds is a stick. A squeezed trigger only passes through.
SETTLES_FOR = 0.5

# A frozen input slows to a stand over this many seconds, in which a real hand can answer.
EASE_OUT = 2.0
# When it changes again, the full command is back after this many seconds.
EASE_IN = 0.4
# After this many seconds without a message, the timer carries on any easing or acceleration.
UNHEARD = 0.1

# ---- The guard ----------------------------------------------------------------------------------

# Metres short of an obstacle at which the robot stops. A lidar's noise is about a quarter of that.
STANDOFF = 0.04
# Metres beside the robot within which an obstacle that it would only graze still slows it, since
# nobody holds a course exactly...
MARGIN = 0.05
# ...but only to this many m/s, so that a narrow doorway can always be passed.
GRAZING_SPEED = 0.2
# Seconds from an obstacle at which it is too late to brake. A robot that is faster than
# GRAZING_SPEED there, and then stands at it, has hit it.
TOO_LATE = 0.2
# Seconds of pushing at an obstacle after which the operator must mean it...
INSIST_FOR = 2.0
# ...and may go on at this many m/s, which docks a robot or opens a door, and dents nothing.
CREEP = 0.08
# The m/s that are allowed while a lidar cannot see. The robot can still be driven home.
BLIND_SPEED = 0.2
# Seconds for which a scan, or odometry, is trusted. A lidar at 5 Hz may lose two scans in a row.
SCAN_LASTS = 0.65
# A scan with no more than this share of valid beams is from a lidar that is covered or broken.
BLIND_BELOW = 0.03
# Two returns are of one thing if they are closer than this share of their range.
SAME_SURFACE = 0.2
# A scan with more lone returns than this shows a fence or a thicket, so they all count at once.
MOST_STRAYS = 32
# An obstacle that was within this many metres of the outline, or of the least range that the lidar
# can measure, may be past it in the next scan, and is then kept...
KEPT_WITHIN = 0.15
# ...even if the robot has turned by this many radians in between.
CONTACT_SLIDES = 0.3
# Seconds for which all obstacles are kept when a lidar fails, so that its failing starts nothing.
KEPT_FOR = 5.0
# Metres of driving after which a beam that is still too close to measure must be on the robot.
OWN_BODY_AFTER = 0.5
