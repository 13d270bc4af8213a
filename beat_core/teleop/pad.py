"""Turns a joystick's axes and buttons into an intent, by teleop_twist_joy's rules."""

import math
from array import array
from collections.abc import Callable, Sequence

from beat_core.settings.parameters import AXES, SCALES, TURBO_SCALES, YAW, Settings, X
from beat_core.teleop.intent import Advice, Intent, Six
from beat_core.teleop.triggers import Triggers
from beat_core.teleop.tuning import CENTRED

# Where several are pressed at once, the first of these counts.
LEVEL_BUTTONS = ("reset_button", "level_down_button", "level_up_button", "hold_button")
ADVICE = Advice(
    silent="stopped: no Joy for {timeout:g} s. Centre the stick to drive on. If the pad is "
    "connected, set joy_node's autorepeat_rate above 0, such as 20.0",
    frozen="Joy has not changed for frozen_timeout, as when the pad's radio drops, so the robot "
    "eases to a stop: move a stick or press any button, and centre the stick if the robot already "
    "stands",
)


class Pad:
    """One joystick. `warn` is given each problem when it appears, and must not wait."""

    def __init__(self, settings: Settings, warn: Callable[[str], object]) -> None:
        self._warn = warn
        self._triggers = Triggers()
        self._message, self._changed_at = b"", -math.inf
        self._were_up: list[str] = []
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        """Unpack the settings that each message needs."""
        self._axes: dict[int, int] = {i: settings[AXES[i]] for i in settings.mapped}
        self._signs = [math.copysign(1, settings[name]) for name in SCALES]
        self._turbo_signs = [math.copysign(1, settings[name]) for name in TURBO_SCALES]
        self._needs_enable: bool = settings["require_enable_button"]
        self._enable_button: int = settings["enable_button"] if self._needs_enable else -1
        self._turbo_button: int = settings["enable_turbo_button"]
        self._level_buttons = {n: settings[n] for n in LEVEL_BUTTONS if settings[n] >= 0}
        self._inverts_reverse = bool(settings["inverted_reverse"] and settings[SCALES[X]])
        self._expo: float = settings["expo"]
        self._most_axes = 0
        self._shape: tuple[int, int, set[int]] | None = None  # axes, buttons and triggers

    def read(self, now: float, axes: Sequence[float], buttons: Sequence[int]) -> Intent | None:
        """Return what a message asks for, or None if it is malformed."""
        message = array("d", (*axes, *buttons)).tobytes()  # as bytes, a NaN equals itself
        if message != self._message:
            self._message, self._changed_at = message, now
        turbo = _pressed(buttons, self._turbo_button)
        deadman = turbo or _pressed(buttons, self._enable_button)
        idle = self._needs_enable and not deadman
        self._triggers.watch(now, axes, self._axes.values(), idle=idle)
        if self._shape != (len(axes), len(buttons), self._triggers.pegged):
            self._shape = (len(axes), len(buttons), set(self._triggers.pegged))
            self._most_axes = max(self._most_axes, len(axes))
            for problem in self.problems:
                self._warn(problem)
        stick = self.stick(axes)
        if stick is None:
            self._warn("stopped: a Joy message was malformed. Centre the stick to drive on")
            return None
        centred = max(map(abs, stick)) <= CENTRED
        enabled = bool(self._axes) and not (idle or self._is_held_over())
        return Intent(
            self._shares(stick, turbo), centred, enabled, deadman, turbo, self._changed_at
        )

    def stick(self, axes: Sequence[float]) -> Six | None:
        """Return the six deflections, or None if a mapped axis is not finite or has vanished."""
        stick, count, pegged = [0.0] * 6, len(axes), self._triggers.pegged
        for component, index in self._axes.items():
            if count <= index < self._most_axes:
                return None
            if index < count and index not in pegged:
                value = axes[index]
                if not math.isfinite(value):
                    return None
                stick[component] = value if -1 <= value <= 1 else math.copysign(1.0, value)
        return stick

    def level_button(self, buttons: Sequence[int]) -> str:
        """Return the name of the level button that has just gone down, or ""."""
        were_up, indices = self._were_up, self._level_buttons
        if not (were_up or indices):
            return ""
        self._were_up = [name for name, index in indices.items() if not _pressed(buttons, index)]
        for name in were_up:
            if name in indices and name not in self._were_up:
                return name
        return ""

    @property
    def problems(self) -> list[str]:
        """What keeps the pad from driving as it is mapped, each with its cure."""
        if self._shape is None:
            return []
        axes, buttons, pegged = self._shape
        found = []
        effect = "nothing moves" if self._is_held_over() else "it commands nothing"
        for component, index in self._axes.items():
            mapped = f"{AXES[component]} is {index}"
            if index >= axes:
                found.append(
                    f"{mapped}, but the pad has {axes} axes, so it reads as 0: name another"
                )
            if index in pegged:
                found.append(
                    f"{mapped}, which rests at full scale, as a trigger does, so {effect}: "
                    "centre it, or name a stick's axis"
                )
        used = {"enable_button": self._enable_button, "enable_turbo_button": self._turbo_button}
        for name, index in used.items():
            if index >= buttons:
                found.append(f"{name} is {index}, but the pad has {buttons} buttons: name another")
        return found

    def _is_held_over(self) -> bool:
        """Say whether an ignored axis may be a stick. The rest alone would steer amiss."""
        rested = self._triggers.rested
        return bool(rested) and not rested.isdisjoint(self._axes.values())

    def _shares(self, stick: Six, turbo: bool) -> Six:  # noqa: FBT001
        """Apply the signs, the response curve and `inverted_reverse`. The curve keeps ratios."""
        gain = 1.0
        if self._expo:
            gain += self._expo * (min(sum(value * value for value in stick), 1) - 1)
        signs = self._turbo_signs if turbo else self._signs
        shares = stick.copy()
        for component in self._axes:
            shares[component] *= signs[component] * gain
        if self._inverts_reverse and stick[X] * self._signs[X] < 0:
            shares[YAW] = -shares[YAW]
        return shares


def _pressed(buttons: Sequence[int], index: int) -> bool:
    return 0 <= index < len(buttons) and buttons[index] != 0
