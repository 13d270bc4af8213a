"""The hand-set numbers that shape the choice of level, each with its unit and its reason.

Speeds and commands are shares of the top speed unless a unit is given. A nat is one unit of natural
log likelihood. After a change, `beat simulate robot` shows what it did to the figures.
"""

# ---- Sampling -----------------------------------------------------------------------------------

# Seconds between samples of stick and odometry, so that results do not depend on message rates.
TICK = 0.05
SECOND = round(1 / TICK)  # in ticks
# Ticks in a step. Half a second is about the time that a person takes to react.
STEP = 10
# Seconds without a message in which a whole stall could come and go.
LATE_AFTER = 0.55
# Seconds after which the last message says nothing at all.
STALE_AFTER = 1.1
# Seconds of a stick that never changes, after which its radio may have dropped.
FROZEN_AFTER = 8.0
# Ticks of a silence that are worth stepping through. By then, every stall in hand is judged.
LONGEST_SILENCE = 8 * SECOND
# Seconds idle that end a drive.
DRIVE_ENDS_AFTER = 60.0
# Steps over which the path's length is set against the ground gained, which shows weaving.
WEAVE_STEPS = 6

# ---- The belief ---------------------------------------------------------------------------------

# The weight of a step's driving style. It is small, since one step is much like the last, and
# nobody drives just as a model's type does.
STYLE_WEIGHT = 0.15
# Nats by which style may put a type behind the best. Without a bound, ten easy minutes would lock
# the belief on the fastest type.
STYLE_BOUND = 5.0
# Seconds of driving over which style is forgotten, so that the belief follows practice and fatigue.
STYLE_MEMORY = 50.0
# Seconds of driving, on average, until the operator or the site changes. No type is ever ruled out,
# and an operator's own counts fade over the same time.
MEMORY = 800.0
# Signs a second, of each kind, that a robot may show with nothing hit. They bound what one proves.
SPURIOUS_SIGNS = (0.01 / 60, 0.03 / 60, 1 / 60)
# Collisions added to each count of a model, so that a type which never had one still may.
UNSEEN_COLLISIONS = 0.3
# Steps' worth of all types' style that each type's own leans on, which smooths its rare states.
SHARED_STYLE = 15.0

# ---- The choice ---------------------------------------------------------------------------------

# The least pace that a loss is worked out from. Without it, one stuck driver outweighs all others.
STUCK_PACE = 0.05
# Seconds of an operator's own driving at a level that weigh as much as the types' prediction.
TYPES_WEIGH = 15.0
# BEB's bonus for a faster level that this operator has not lately tried, as a share of the loss.
# It must exceed MARGIN, or a good driver whom the types underrate is never tried any faster.
BONUS = 0.12
# The share of the loss by which another level must win, so that the level does not dither.
MARGIN = 0.07
# Seconds of driving between changes, in which the operator gets used to the last one.
DWELL = 5.0
# Seconds of driving that must be seen, since the last doubt or collision, before any rise.
RISE_AFTER = 25.0
# Levels by which one change may rise, so that it never startles. A fall may be of any size.
MOST_RISE = 2
# Seconds of driving in an episode, for the published selectors, which count episodes.
EPISODE = 120.0

# ---- Signs of a collision -----------------------------------------------------------------------

# The least command that counts, since motors may ignore less.
MOVING = 0.1
# A command that no base's dead band swallows.
FIRM = 0.2
# Shares of the commanded speed. Above the first, the robot keeps up, so a stop would stand out.
# Below the second, it has stalled if it was keeping up. Noise and lag leave a sound base between
# the two.
KEEPING_UP, STALLED = 1 / 2, 1 / 4
# Below these shares of it, the robot stands against something, and has not started at all.
STOOD, UNMOVED = 1 / 8, 1 / 16
# Above this share it was at speed, so a later fall below KEEPING_UP is no slow start.
AT_SPEED = 3 / 4
# Ticks of standing under a command that make a stall. One or two are noise.
STALLED_FOR = 3
# Ticks of low speed that suggest slipping wheels. A sill slows a robot for less.
SAGGED_FOR = 5
# Ticks after a sign in which no other counts, so that one incident is one collision.
QUIET_AFTER = 3 * SECOND
# Ticks of pushing in vain that point to an emergency stop. Nobody pushes at a wall for so long.
HELD_AFTER = 3 * SECOND
# Ticks after which a stall is judged even if the robot has not moved again.
JUDGED_AFTER = 6 * SECOND
# Ticks of going one way that make it the direction of travel, and no mere backing off.
SETTLED_AFTER = 3 * SECOND
# Ticks that make a reversal. Anything shorter is the stick springing past its centre.
BACKING_FOR = 4
# Ticks beyond which a reversal is a journey of its own.
BACKS_OFF_WITHIN = 6 * SECOND
# A reversal may be backing off only if it lasts under this share of the stretch before it.
BACKS_OFF_FOR = 1 / 2
# Ticks of standing after which a reversal was probably planned, and after which it surely was.
PAUSE, ERRAND = SECOND, 3 * SECOND
# Ticks without contact that end one hit on the bumper, which may bounce.
CONTACT_ENDS_AFTER = 3 * SECOND // 2
# Ticks of contact after which the bumper of a moving robot must be stuck.
LONGEST_CONTACT = 10 * SECOND

# ---- Time that may count as safe ----------------------------------------------------------------

# Ticks of driving within which a sound base reaches half of a command.
CATCHES_UP_WITHIN = 3 * SECOND
# Ticks within which odometry must show a start. Any later, and it would show a stall too late.
STARTS_WITHIN = 16
# Ticks of keeping up without a break which show that odometry is alive.
PROVES_ITSELF_IN = SECOND
# Ticks of driving that do not count after one doubt, which may well be chance.
AFTER_ONE_DOUBT = 20 * SECOND
# The same, once a doubt recurs within this time. A fault that hides a hit every half minute thus
# leaves no safe time at all.
AFTER_REPEATED_DOUBT = 60 * SECOND
# Ticks within which several doubts are taken for one incident.
SAME_DOUBT_WITHIN = 5 * SECOND
# Ticks for which a collision that was seen shows that the sensors do see them.
PROOF_LASTS = 300 * SECOND
# Ticks of being overridden that are a doubt. A multiplexer hands over to the stick in less.
OVERRIDDEN_FOR = 10
# Seconds within which a multiplexer passes our command on.
MUX_DELAY = 0.4
# In m/s or rad/s, how much a smoother's rounding or dead band may change our command.
SAME_COMMAND = 0.03

# ---- Odometry that may be wrong -----------------------------------------------------------------

# In m/s or rad/s, the noise of a robot that stands.
STANDING = 0.02
# Below this, pose and twist are too noisy to compare. Above the second, a pose that stands is
# frozen.
CREEPING, CRUISING = 0.05, 0.2
# A pose or a twist that shows under this share of the other's speed has dropped out.
DROPPED_OUT = 0.05
# The share of the pose's speed by which a sound twist may differ, as it does when it is late.
AGREES_WITHIN = 0.6
# A twist above this many times the pose's speed is wheels that spin, and no reason to distrust it.
WHEELS_SPIN = 1.3
# The factor by which the pose's speed may change between blocks and still be one steady motion.
STEADY_WITHIN = 1.25
# A twist that more than doubles, and gains this much besides, is a spike until it is confirmed.
LEAP = 0.12
# A pose that moves at over twice the top speed, and this many m/s besides, has jumped.
JUMP = 0.2
# Ticks in a block, over which twist and pose are compared. That averages out jitter in their
# timing.
BLOCK = 8
# Ticks of distrust after odometry resets or skips, in which it may show a false stop.
DISTRUST = 3 * BLOCK
# Blocks in a row that must disagree, since one will whenever either twist or pose is late.
STRIKES = 3
# Blocks in motion for which a wrong twist must agree again. One in the world frame often does
# briefly.
FORGIVEN_AFTER = 75
# Seconds of joystick input after which odometry counts as missing. Discovery takes less.
ODOMETRY_WAIT = 3.0
# Seconds of driving that odometry has never followed, after which it is as good as missing.
USELESS_AFTER = 10.0

# ---- Operators who return -----------------------------------------------------------------------

# Seconds away that halve the weight of a profile, since skill fades.
HALF_LIFE = 30 * 86_400.0
# Above this weight, a few days, an operator starts at the very level that they left.
STILL_FRESH = 0.9
# Seconds of driving between saves, since robots are often just switched off.
SAVE_EVERY = 60.0
# Seconds of driving at each level in train mode, short enough for all levels to meet the same
# places.
TRAIN_SECONDS = 15.0

# ---- Refitting a model to a site's drives -------------------------------------------------------

# What the starting model weighs against the drives: seconds for each type and level, and drives for
# its prior. A few drives thus adjust it, and a few hundred replace it.
BASE_SECONDS, BASE_DRIVES = 3000.0, 10.0
# Seconds at each level that a new type inherits, so that it has a loss at levels it never drove.
NEW_TYPE_SECONDS = 100.0
# Nats that a new type must add to the drives' likelihood. Less would give one to every odd drive.
NEW_TYPE_PRICE = 12.0
# New types that one refit may add, and types in all. Each costs time at every step.
MOST_NEW_TYPES, MOST_TYPES = 10, 64
# The share of a type's counts that resists being scaled at all levels at once by a few drives, and
# the counts that do so in a type with next to none.
FIRMNESS, LEAST_FIRMNESS = 0.15, 3
# The weight of style over a whole drive, which then comes to about as much as STYLE_BOUND.
DRIVE_STYLE_WEIGHT = 0.004
# The weight of each metre, which tells slow people from quick ones where neither collides.
DRIVE_SPEED_WEIGHT = 0.05
# Seconds below which a drive is only a nudge of the stick.
SHORTEST_DRIVE = 5.0
# One drive in this many is never fitted to, so that a new model can be tested on it.
LEAVE_OUT = 4
# The drives in all, and the drives left out, below which that test would be chance.
LEAST_DRIVES, LEAST_LEFT_OUT = 12, 3
# Standard errors by which a refitted model must beat the starter.
CLEARLY = 2.0
