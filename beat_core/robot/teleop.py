"""The command path: joystick in, command out. It knows nothing of adaptation but its target."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from beat_core.robot.interlock import Interlock
from beat_core.robot.mapping import Six, StickMapping, pressed
from beat_core.robot.ramp import FALL, ramp
from beat_core.robot.settings import AXES, BUTTONS, SCALES, TURBO_SCALES, Settings, X, Y

ZERO: Six = [0.0] * 6
STOP_REPEATS = 2  # for a base whose subscription is best effort
LONGEST_STEP = 0.2  # seconds of ramp or acceleration that one message may make up for


class Teleop:
    """Every method takes steady time in seconds, and returns the command to publish, if any.

    Attributes:
        target: The sensitivity to ramp to.
        scale: The sensitivity in force.
        stick: What drives now, shaped; zero if nothing does.
        command: The last command.
        turbo: Whether the turbo button drives.
    """

    def __init__(self, settings: Settings, target: float, warn: Callable[[str], object]) -> None:
        self.target = self.scale = target
        self.stick = self.command = ZERO
        self.turbo = False
        self.interlock = Interlock()
        self._warn = warn
        self._stopped = self._silent = False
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
        return self._stop() if any(self.command) else None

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
        self.command = self._accelerate(command, seconds) if self._acceleration else command
        self._stopped = False
        return self.command

    def steer(self, now: float, axes: Sequence[float], buttons: Sequence[int]) -> bool:
        """Set `stick` and `turbo` from a message, and say whether it drives."""
        mapping, interlock = self.mapping, self.interlock
        if now - interlock.heard_at > self._timeout and now > self.deadline:
            self._lose_pad()
        self._silent, self.stick, self.turbo = False, ZERO, False
        stick = mapping.stick(axes, interlock.pegged(axes))
        same_pad = (len(axes), len(buttons)) == self._sizes or self._is_same_pad(axes, buttons)
        if stick is None or not same_pad:
            self._warn("stopped: a Joy message was malformed. Centre the stick to drive on")
            interlock.heard_at = now
            interlock.trip()
            return False
        turbo = pressed(buttons, mapping.turbo_button)
        held = turbo or (mapping.needs_enable and pressed(buttons, mapping.enable_button))
        allowed = interlock.allows(now, stick, held=held)
        if not (allowed and mapping.axes and (held or not mapping.needs_enable)):
            return False
        self.stick, self.turbo = mapping.shaped(stick), turbo
        return True

    def tick(self, now: float) -> Six | None:
        """Call at the deadline, and about ten times a second."""
        if not any(self.stick):
            self._ramp(0.0)
        if now > self.deadline:
            self._lose_pad()
            return self._stop()
        if self._stopped and self._repeats:
            self._repeats -= 1
            return ZERO
        return None

    @property
    def deadline(self) -> float:
        """When the joystick will have been silent for too long."""
        watching = self._timeout and not self._silent and self.interlock.heard_at > -math.inf
        return self.interlock.heard_at + self._timeout if watching else math.inf

    def _use(self, settings: Settings) -> None:
        self.settings, self.mapping = settings, StickMapping(settings)
        self._timeout: float = settings["joy_timeout"]
        self._acceleration: float = settings["max_acceleration"]

    def _ramp(self, seconds: float) -> None:
        if self.scale != self.target:
            push, deflection = math.hypot(self.stick[X], self.stick[Y]), max(map(abs, self.stick))
            self.scale = ramp(self.scale, self.target, seconds, push, deflection)

    def _lose_pad(self) -> None:
        self._silent = True
        self.interlock.lose_pad()
        if any(self.command):
            self._warn(
                f"stopped: no Joy for {self._timeout:g} s. Centre the stick to drive on. If "
                "the pad "
                "is connected, set joy_node's autorepeat_rate above 0, such as 20.0"
            )

    def _stop(self) -> Six | None:
        if self._stopped:
            return None
        self._repeats = STOP_REPEATS * any(self.command)
        self.stick = self.command = ZERO
        self._stopped, self.turbo = True, False
        return ZERO

    def _is_same_pad(self, axes: Sequence[float], buttons: Sequence[int]) -> bool:
        """Warn of what the pad lacks. A message that has lost a mapped axis is malformed."""
        had, self._sizes = self._sizes[0], (len(axes), len(buttons))
        lacking = [(i, index) for i, index in self.mapping.axes if index >= len(axes)]
        for i, index in lacking:
            self._warn(f"{AXES[i]} is {index}, but the pad has {len(axes)} axes; it reads as 0")
        for name in BUTTONS[not self.mapping.needs_enable : 2]:
            if self.settings[name] >= len(buttons):
                self._warn(
                    f"{name} is {self.settings[name]}, but the pad has {len(buttons)} buttons"
                )
        for i, index in self.mapping.axes:
            if index < len(axes) and index in self.interlock.pegged(axes):
                self._warn(
                    f"{AXES[i]} is {index}, which has read {axes[index]:g} from the start, as a "
                    "trigger does; it commands nothing until it has been centred"
                )
        if any(index < had for _, index in lacking):
            self._sizes = (had, -1)
            return False
        return True

    def _accelerate(self, command: Six, seconds: float) -> Six:
        """Shrink the whole command so that it grows slowly. Slowing is never limited."""
        step, limits = self._acceleration * min(seconds, 0.1), self.settings.limits
        travel = _reachable(command[:3], self.command[:3], step)
        turn = _reachable(
            command[3:], self.command[3:], step * limits.max_turn_rate / limits.max_speed
        )
        # A new turn must not brake the robot, so it waits only where the speed does too.
        steady = _reachable(command[:3], self.command[:3], 0.0) if any(command[:3]) else 0.0
        share = min(travel, max(turn, steady))
        return [value * share for value in command]


def _reachable(wanted: Six, last: Six, step: float) -> float:
    """Return the share of a velocity that is at most `step` faster than the last one."""
    onwards = sum(a * b for a, b in zip(wanted, last, strict=True)) > 0
    most, size = math.hypot(*last) * onwards + step, math.hypot(*wanted)
    return most / size if size > most else 1.0
