"""teleop_twist_joy's rules for turning axes and buttons into a command."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence

from beat_core.settings.parameters import AXES, BUTTONS, SCALES, TURBO_SCALES, YAW, Settings, X, Y

Six = list[float]  # linear x, y, z, then roll, pitch, yaw


def pressed(buttons: Sequence[int], index: int) -> bool:
    """Say whether a button exists and is down."""
    return 0 <= index < len(buttons) and buttons[index] != 0


class StickMapping:
    """The settings that each message needs, unpacked once."""

    def __init__(self, settings: Settings) -> None:
        self.axes = [(i, settings[AXES[i]]) for i in settings.mapped]
        self.scales: Six = [settings[name] for name in SCALES]
        self.turbo_scales: Six = [settings[name] for name in TURBO_SCALES]
        self.enable_button: int = settings["enable_button"]
        self.turbo_button: int = settings["enable_turbo_button"]
        self.needs_enable: bool = settings["require_enable_button"]
        self._inverted_reverse: bool = settings["inverted_reverse"]
        self._buttons = {name: settings[name] for name in BUTTONS[not self.needs_enable : 2]}
        self._expo: float = settings["expo"]
        limits = settings.limits
        self._shares = (
            self.scales[X] / limits.max_speed,
            self.scales[YAW] / limits.max_turn_rate,
            self.scales[Y] / limits.max_speed,
        )

    def stick(self, axes: Sequence[float], ignored: Container[int] = ()) -> Six | None:
        """Return the six deflections, clamped to ±1; None if a mapped axis is not finite."""
        stick, count = [0.0] * 6, len(axes)
        for component, index in self.axes:
            if index < count and index not in ignored:
                value = axes[index]
                if not -1 <= value <= 1:
                    if not math.isfinite(value):
                        return None
                    value = math.copysign(1.0, value)
                stick[component] = value
        return stick

    def lacks(self, axes: int, buttons: int) -> list[str]:
        """Name what is mapped, and is not on a pad with so many axes and buttons."""
        return [
            f"{AXES[i]} is {index}, but the pad has {axes} axes, so it reads as 0: name another"
            for i, index in self.axes
            if index >= axes
        ] + [
            f"{name} is {index}, but the pad has {buttons} buttons: name another"
            for name, index in self._buttons.items()
            if index >= buttons
        ]

    def triggers(self, pegged: Container[int], *, blocked: bool) -> list[str]:
        """Name the mapped axes that are taken for triggers."""
        effect = "nothing moves" if blocked else "it commands nothing"
        return [
            f"{AXES[i]} is {index}, which rests at full scale, as a trigger does, so {effect}: "
            "centre it, or name a stick's axis"
            for i, index in self.axes
            if index in pegged
        ]

    def shaped(self, stick: Six) -> Six:
        """Apply the response curve and `inverted_reverse`. The curve keeps every ratio."""
        if self._expo:
            gain = 1 - self._expo + self._expo * min(sum(value * value for value in stick), 1)
            stick = [value * gain for value in stick]
        if self._inverted_reverse and stick[X] * self.scales[X] < 0:
            stick = [*stick[:YAW], -stick[YAW]]
        return stick

    def in_plane(self, stick: Six) -> tuple[float, float, float]:
        """Return forward, steer and strafe in the robot's sense, as shares of its limits."""
        forward, steer, strafe = self._shares
        return stick[X] * forward, stick[YAW] * steer, stick[Y] * strafe
