"""The command path: joystick in, command out. It knows nothing of adaptation but its target."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from beat_core.settings.parameters import AXES, BUTTONS, SCALES, TURBO_SCALES, Settings, X, Y
from beat_core.teleop.freeze import FreezeWatch
from beat_core.teleop.interlock import CENTRED, Interlock
from beat_core.teleop.mapping import Six, StickMapping, pressed
from beat_core.teleop.ramp import FALL, ramp

ZERO: Six = [0.0] * 6
STOP_REPEATS = 2  # for a base whose subscription is best effort
LONGEST_STEP = 0.2  # seconds of ramp or acceleration that one message may make up for
UNHEARD = 0.1  # seconds without a message, after which ticks carry on with what it began
FROZEN = (
    "Joy has not changed for frozen_timeout, as when the pad's radio drops, so the robot eases to "
    "a stop: move a stick or press any button, and centre the stick if the robot already stands"
)


class Teleop:
    """Every method takes steady time in seconds, and returns the command to publish, if any.

    Attributes:
        target: The sensitivity to ramp to.
        scale: The sensitivity in force.
        stick: What drives now, shaped; zero if nothing does.
        command: The last command.
        turbo: Whether the turbo button drives.
        share: How much of what the stick asks is commanded, after easing and `max_acceleration`.
        in_control: False under turbo, and while the robot is stopped or slowed against the stick.
        frozen: Whether a stick that drove has not changed for `frozen_timeout`.
        silent: Whether Joy has timed out and not come back.
    """

    def __init__(self, settings: Settings, target: float, warn: Callable[[str], object]) -> None:
        self.target = self.scale = target
        self.stick = self.command = ZERO
        self.share = 1.0
        self.turbo = self.in_control = self.frozen = self.silent = False
        self.interlock, self.freeze = Interlock(), FreezeWatch()
        self._warn = warn
        self._stopped = self._blocked = False
        self._limited_at = -math.inf
        self._asked = ZERO  # the command before easing
        self._lacks: list[str] = []
        self._triggers: list[str] = []
        self._repeats = 0
        self._turbo_scale = target
        self._sizes = (-1, -1)
        self._use(settings)

    def configure(self, settings: Settings) -> Six | None:
        """Apply new settings. If a control now means something else, stop first."""
        old = self.settings
        self._use(settings)
        self._sizes = (-1, -1)
        if settings.differs(old, *AXES, *BUTTONS):
            self.interlock.remap()
        elif settings.differs(old, "publish_stamped_twist", "publish_cmd_vel") or any(
            settings[name] * old[name] < 0 for name in SCALES + TURBO_SCALES
        ):
            self.interlock.trip()
        else:
            return None
        return self._take_control()

    def halt(self) -> Six | None:
        """Stop, and move no more until the stick has been centred."""
        self.interlock.demand_centre()
        return self._take_control()

    def joy(self, now: float, axes: Sequence[float], buttons: Sequence[int]) -> Six | None:
        """Take in one message."""
        seconds, was_turbo = min(now - self.interlock.heard_at, LONGEST_STEP), self.turbo
        self._ramp(seconds)
        if not self.steer(now, axes, buttons):
            return self._stop()
        factor, scales = self.scale, self.mapping.scales
        if self.turbo:
            rising = self._turbo_scale * math.exp(FALL * seconds) if was_turbo else factor
            factor, scales = min(rising, 1.0), self.mapping.turbo_scales
            self._turbo_scale = factor
        command = [value * scale * factor for value, scale in zip(self.stick, scales, strict=True)]
        self._asked, self._stopped = command, False
        return self._limit(now, seconds)

    def steer(self, now: float, axes: Sequence[float], buttons: Sequence[int]) -> bool:
        """Set `stick`, `turbo` and `in_control` from a message, and say whether it drives."""
        mapping, interlock = self.mapping, self.interlock
        if now - interlock.heard_at > self._timeout and now > self.deadline:
            self._lose_pad()
        self.silent = self.turbo = self.in_control = False
        self.stick = ZERO
        self.freeze.hear(now, axes, buttons)
        self.frozen = self.frozen and self.freeze.is_frozen(now)
        turbo = pressed(buttons, mapping.turbo_button)
        held = turbo or (mapping.needs_enable and pressed(buttons, mapping.enable_button))
        idle = mapping.needs_enable and not held
        interlock.watch_rim(now, axes, mapping.axes, idle=idle)
        pegged = interlock.pegged(axes)
        if pegged != self._pegged:
            self._name_triggers(pegged)
        stick = mapping.stick(axes, pegged)
        same_pad = (len(axes), len(buttons)) == self._sizes or self._is_same_pad(axes, buttons)
        if stick is None or not same_pad:
            self._warn("stopped: a Joy message was malformed. Centre the stick to drive on")
            interlock.heard_at = now
            interlock.trip()
            return False
        self.in_control = interlock.allows(now, stick, held=held) and not self._blocked
        if idle or not (self.in_control and mapping.axes):
            return False
        self.stick, self.turbo = mapping.shaped(stick), turbo
        self.frozen = self.freeze.is_frozen(now) and max(map(abs, stick)) > CENTRED
        self.in_control = not (turbo or self.frozen)
        return True

    def tick(self, now: float) -> Six | None:
        """Call at the deadline, and about ten times a second."""
        if not any(self.stick):
            self._ramp(0.0)
        if now > self.deadline:
            self._lose_pad()
            return self._stop()
        frozen = self.freeze.is_frozen(now)
        gaining = self.share < 1 and not self._timeout  # only then is silence a steady stick
        if (frozen or gaining) and any(self.command) and now - self.interlock.heard_at > UNHEARD:
            self.frozen = frozen and max(map(abs, self.stick)) > CENTRED
            self.in_control = not (self.turbo or self.frozen)
            return self._limit(now, LONGEST_STEP)
        if self._stopped and self._repeats:
            self._repeats -= 1
            return ZERO
        return None

    @property
    def deadline(self) -> float:
        """When the joystick will have been silent for too long."""
        watching = self._timeout and not self.silent and self.interlock.heard_at > -math.inf
        return self.interlock.heard_at + self._timeout if watching else math.inf

    def commanded(self) -> tuple[float, float, float]:
        """Return forward, steer and strafe for an adapter: the stick, as far as it was obeyed."""
        stick = self.stick if self.share == 1 else [value * self.share for value in self.stick]
        return self.mapping.in_plane(stick)

    @property
    def problems(self) -> list[str]:
        """What keeps the pad from driving as it is mapped, each with its cure."""
        return [*self._lacks, *self._triggers, *[FROZEN] * self.frozen]

    def _use(self, settings: Settings) -> None:
        self.freeze.timeout = settings["frozen_timeout"]
        self._pegged: list[int] | None = None  # those that `_triggers` speaks of
        self.settings, self.mapping = settings, StickMapping(settings)
        self._timeout: float = settings["joy_timeout"]
        self._acceleration: float = settings["max_acceleration"]

    def _ramp(self, seconds: float) -> None:
        if self.scale != self.target:
            push, deflection = math.hypot(self.stick[X], self.stick[Y]), max(map(abs, self.stick))
            self.scale = ramp(self.scale, self.target, seconds, push, deflection)

    def _lose_pad(self) -> None:
        self.silent, self.in_control, self.frozen = True, False, False
        self.freeze.silences += 1
        self.interlock.lose_pad()
        if any(self.command):
            self._warn(
                f"stopped: no Joy for {self._timeout:g} s. Centre the stick to drive on. If "
                "the pad is connected, set joy_node's autorepeat_rate above 0, such as 20.0"
            )

    def _limit(self, now: float, seconds: float) -> Six | None:
        """Make the command out of what the stick asks, by easing and `max_acceleration`."""
        seconds, self._limited_at = min(seconds, now - self._limited_at), now
        if not any(self._asked):
            self.freeze.share = 1.0
        elif self.freeze.ease(now) < 1:
            self.in_control = False
            if self.frozen:
                self._warn(FROZEN)
            if not self.freeze.share:
                if self.frozen:  # a stick that only rests a little off centre may drive on
                    self.interlock.trip()
                return self._stop()
        self.share = self.freeze.share
        if self._acceleration:
            self.share = min(self.share, self._reachable_share(self._asked, seconds))
        self.command = [v * self.share for v in self._asked] if self.share < 1 else self._asked
        return self.command

    def _take_control(self) -> Six | None:
        self.in_control = False
        return self._stop() if any(self.command) else None

    def _stop(self) -> Six | None:
        if self._stopped:
            return None
        self._repeats = STOP_REPEATS * any(self.command)
        self.stick = self.command = ZERO
        self._stopped, self.turbo, self.freeze.share = True, False, 1.0
        return ZERO

    def _name_triggers(self, pegged: Sequence[int]) -> None:
        # The other axes alone would drive a course that a stick held hard over does not ask for.
        self._blocked = any(index in self.interlock.rested for _, index in self.mapping.axes)
        self._pegged = list(pegged)
        self._triggers = self.mapping.triggers(pegged, blocked=self._blocked)
        for trigger in self._triggers:
            self._warn(trigger)

    def _is_same_pad(self, axes: Sequence[float], buttons: Sequence[int]) -> bool:
        """Warn of what the pad lacks. A message that has lost a mapped axis is malformed."""
        had, self._sizes = self._sizes[0], (len(axes), len(buttons))
        self._lacks = self.mapping.lacks(len(axes), len(buttons))
        for lack in self._lacks:
            self._warn(lack)
        if any(len(axes) <= index < had for _, index in self.mapping.axes):
            self._sizes = (had, -1)
            return False
        return True

    def _reachable_share(self, command: Six, seconds: float) -> float:
        """Return the share of a command that grows slowly enough. Slowing is never limited."""
        step, limits = self._acceleration * min(seconds, 0.1), self.settings.limits
        travel = _reachable(command[:3], self.command[:3], step)
        turn = _reachable(
            command[3:], self.command[3:], step * limits.max_turn_rate / limits.max_speed
        )
        # A new turn must not brake the robot, so it waits only where the speed does too.
        steady = _reachable(command[:3], self.command[:3], 0.0) if any(command[:3]) else 0.0
        return min(travel, max(turn, steady))


def _reachable(wanted: Six, last: Six, step: float) -> float:
    """Return the share of a velocity that is at most `step` faster than the last one."""
    onwards = sum(a * b for a, b in zip(wanted, last, strict=True)) > 0
    most, size = math.hypot(*last) * onwards + step, math.hypot(*wanted)
    return most / size if size > most else 1.0
