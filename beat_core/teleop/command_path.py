"""The command path: an intent and a level come in, and the command goes out."""

import math
from collections.abc import Callable

from beat_core.settings.parameters import AXES, BUTTONS, SCALES, TURBO_SCALES, YAW, Settings, X, Y
from beat_core.teleop import tuning
from beat_core.teleop.guard.lidar import Mounting, Scan
from beat_core.teleop.guard.lookout import NO_SIGHT, Lookout, Sight
from beat_core.teleop.intent import IDLE, ZERO, Advice, Intent, Six
from beat_core.teleop.interlock import Interlock
from beat_core.teleop.ramp import ramp, reachable_share


class CommandPath:
    """Its methods take steady time in seconds, and return the command to publish, if any.

    Three things can hold a command below what is asked: the guard, `max_acceleration`, and
    *easing*. An input that has not changed for `frozen_timeout` may have lost its link, so the
    robot eases to a stand, and gets its speed back if the input changes.

    Attributes:
        sensitivity: The factor in force. It ramps to the level that each call is given.
        intent: The one that drives now, or `IDLE`.
        command: The last command.
        allowed: The part of the intent that the last two let through, from 0 to 1.
        lookout: The guard, if the robot has a footprint.
        in_control: Whether the robot's motion is evidence about the operator. It is not under
            turbo, nor while the robot is stopped or eased against the intent.
        frozen: Whether an intent that drove has not changed for `frozen_timeout`.
        silences: How often the input has timed out since it last repeated a message.
        scales: The speeds that an intent's shares are of, without turbo.
    """

    def __init__(
        self, settings: Settings, level: float, advice: Advice, warn: Callable[[str], object]
    ) -> None:
        self.sensitivity = self._turbo_factor = level
        self.intent, self.command = IDLE, ZERO
        self.allowed = self._eased = 1.0  # the second is what easing alone allows
        self.in_control = self.frozen = self._stopped = False
        self.silences = self._repeats = 0
        self.interlock = Interlock()
        self.lookout: Lookout | None = None
        self._advice, self._warn, self._settings = advice, warn, settings
        self._asked = ZERO  # the command before those three
        self._now = self._limited_at = self._changed_at = -math.inf
        self.configure(settings)

    def drive(self, now: float, intent: Intent | None, level: float) -> Six | None:
        """Act on one message. None, or a share that is not in -1..1, stands for a malformed one."""
        if intent and not _within_limits(intent.shares):
            intent = None
        seconds = min(now - self.interlock.heard_at, tuning.LONGEST_GAP)
        self._now = now
        if self.sensitivity != level:
            self.sensitivity = float(ramp(self.sensitivity, level, seconds, self.intent.shares))
        if now > self.deadline:
            self._lose_input()
        if intent:
            self._changed_at = intent.changed_at
            if intent.changed_at < now:  # the message is a repeat
                self.silences = 0
            else:
                self.frozen = False
        self.in_control = self.interlock.allows(now, intent)
        if not (intent and intent.enabled and self.in_control):
            return self._stop()
        factor, scales = self.sensitivity, self.scales
        if intent.turbo:  # it starts from the sensitivity, and ramps to the full turbo scales
            if self.intent.turbo:
                factor = min(self._turbo_factor * math.exp(tuning.TURBO_RISE * seconds), self._cap)
            self._turbo_factor, scales = factor, self._turbo_scales
        self.intent, self._stopped = intent, False
        self._asked = [s * scale * factor for s, scale in zip(intent.shares, scales, strict=True)]
        return self._limit(now, seconds)

    def see(self, now: float, scan: Scan, mounting: Mounting, lidar: int) -> Six | None:
        """Act on a scan at once, since the stick may be still. Only a change is a command."""
        if not self.lookout:
            return None
        self.lookout.see(now, scan, mounting, lidar)
        if self._stopped or now > self.deadline or not any(self.intent.shares):
            return None
        self._now, before = now, self.command
        command = self._limit(now, tuning.LONGEST_GAP)
        return None if command == before else command

    def tick(self, now: float, level: float) -> Six | None:
        """Call at the deadline, and about ten times a second."""
        self._now = now
        if not any(self.intent.shares):
            self.sensitivity = level
        if now > self.deadline:
            self._lose_input()
            return self._stop()
        # With no timeout, silence means a steady stick, which may still be short of its speed.
        gaining = self.allowed < 1 and not self._timeout
        unheard = now - self.interlock.heard_at > tuning.UNHEARD
        if unheard and any(self.command) and (gaining or self._frozen_for(now) > 0):
            return self._limit(now, tuning.LONGEST_GAP)
        if self.lookout and any(self.command) and now - self._limited_at > tuning.SCAN_LASTS:
            return self._limit(now, tuning.LONGEST_GAP)  # the scans have stopped as well
        if self._stopped and self._repeats:
            self._repeats -= 1
            return ZERO
        return None

    def configure(self, settings: Settings) -> Six | None:
        """Apply new settings. If a control now means something else, stop first."""
        old, self._settings = self._settings, settings
        self.scales: Six = [abs(settings[name]) for name in SCALES]
        self._turbo_scales: Six = [abs(settings[name]) for name in TURBO_SCALES]
        self._limits = settings.limits
        self._timeout: float = settings["joy_timeout"]
        self.frozen = self.frozen and not settings.differs(old, "frozen_timeout")
        self._frozen_timeout: float = settings["frozen_timeout"] or math.inf
        self._acceleration: float = settings["max_acceleration"]
        self._cap: float = settings["max_sensitivity"]
        footprint, lookout = settings.footprint, self.lookout
        # What the guard is braking for may lie inside a new outline, or be unseen by a new lidar.
        reshaped = settings.differs(old, "footprint", "robot_radius", "scan_topics")
        loses_sight = reshaped and lookout and lookout.acts and lookout.ruling.travel < 1
        if lookout and footprint and not settings.differs(old, "scan_topics"):
            lookout.configure(footprint, settings)
        else:
            self.lookout = Lookout(footprint, settings) if footprint else None
        changed = [name for name in SCALES + TURBO_SCALES if settings.differs(old, name)]
        # Leaving zero counts too, or a scale could be reversed under a held stick in two steps.
        flipped = any(settings[name] and settings[name] * old[name] <= 0 for name in changed)
        if settings.differs(old, *AXES, *BUTTONS):
            self.interlock.remap()
        elif (
            flipped
            or loses_sight
            or settings.differs(old, "publish_stamped_twist", "publish_cmd_vel")
        ):
            self.interlock.trip()
        else:
            return None
        return self._stop_against_intent()

    def halt(self) -> Six | None:
        """Stop, and move no more until the control has been centred."""
        self.interlock.demand_centre()
        return self._stop_against_intent()

    @property
    def deadline(self) -> float:
        """When the input will have been silent for too long."""
        interlock = self.interlock
        watching = self._timeout and not interlock.silent and interlock.heard_at > -math.inf
        return interlock.heard_at + self._timeout if watching else math.inf

    @property
    def sight(self) -> Sight:
        """What the lidar and the guard made of the last command."""
        return self.lookout.sight if self.lookout else NO_SIGHT

    def obeyed(self) -> tuple[float, float, float]:
        """Return the intent as far as it was obeyed: forward, steer and strafe, each in -1..1."""
        shares, scales, limits = self.intent.shares, self.scales, self._limits
        return (
            self.allowed * shares[X] * scales[X] / limits.max_speed,
            self.allowed * shares[YAW] * scales[YAW] / limits.max_turn_rate,
            self.allowed * shares[Y] * scales[Y] / limits.max_speed,
        )

    def _frozen_for(self, now: float) -> float:
        """Return the seconds since `frozen_timeout` ran out, which are negative until it has."""
        return now - self._changed_at - self._frozen_timeout

    def _limit(self, now: float, seconds: float) -> Six | None:
        """Make the command out of what is asked, by easing, the guard and `max_acceleration`."""
        seconds, self._limited_at = min(seconds, now - self._limited_at), now
        frozen_for = self._frozen_for(now)
        if not any(self._asked):
            self._eased = 1.0
        elif frozen_for > 0:
            self._eased = min(self._eased, max(1 - frozen_for / tuning.EASE_OUT, 0.0))
        elif self._eased < 1:
            self._eased = min(self._eased + seconds / tuning.EASE_IN, 1.0)
        self.frozen = frozen_for > 0 and not self.intent.centred
        self.in_control = self._eased == 1 and not self.intent.turbo
        if self.frozen:
            self._warn(self._advice.frozen)
        if not self._eased:
            if self.frozen:  # and not just a resting stick that reads a little off centre
                self.interlock.trip()
            return self._stop()
        self.allowed = self._eased
        safe = self.lookout.limit(now, self._asked) if self.lookout else self._asked
        if self._acceleration:
            gain = self._acceleration * min(seconds, tuning.LONGEST_GAIN)
            turn_gain = gain * self._limits.max_turn_rate / self._limits.max_speed
            self.allowed = min(self.allowed, reachable_share(safe, self.command, gain, turn_gain))
        self.command = [v * self.allowed for v in safe] if self.allowed < 1 else safe
        return self.command

    def _lose_input(self) -> None:
        self.in_control = self.frozen = False
        self.silences += 1
        self.interlock.lose_input()
        if any(self.command):
            self._warn(self._advice.silent.format(timeout=self._timeout))

    def _stop_against_intent(self) -> Six | None:
        self.in_control = False
        if not any(self.command):  # the guard may hold the robot, and must not let it go again
            self.intent, self._asked = IDLE, ZERO
            return None
        return self._stop()

    def _stop(self) -> Six | None:
        if self._stopped:
            return None
        self._repeats = tuning.STOP_REPEATS if any(self.command) else 0
        self.intent, self.command = IDLE, ZERO
        self._stopped, self._eased = True, 1.0
        if self.lookout:
            self.lookout.limit(self._now, ZERO)
        return ZERO


def _within_limits(shares: Six) -> bool:
    return math.isfinite(sum(shares)) and min(shares) >= -1 and max(shares) <= 1
