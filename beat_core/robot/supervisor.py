"""Says what sensitivity the command path should have, and shields it from faults in adaptation."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from beat_core.robot.adaptation import Adaptation, Memory
from beat_core.robot.discretiser import nearest_level
from beat_core.robot.limits import LEVELS
from beat_core.robot.mapping import Six, pressed
from beat_core.robot.settings import Settings
from beat_core.robot.teleop import Teleop

ODOMETRY_WAIT = 3.0  # seconds of joystick before odometry counts as missing
MUX_DELAY = 0.4  # seconds within which a multiplexer passes our command on
LEVEL_BUTTONS = ("level_up_button", "level_down_button", "hold_button", "reset_button")


class Supervisor:
    """`now` is steady time, for safety; `t` is the node's clock, for adaptation.

    Attributes:
        held: The level that the operator has chosen by button, if any.
        fault: What stopped adaptation, if anything has.
    """

    def __init__(
        self,
        settings: Settings,
        memory: Memory,
        warn: Callable[[str], object],
        announce: Callable[[float, float, str], object],
    ) -> None:
        self._warn, self._announce = warn, announce
        self.adaptation = Adaptation(settings, memory, warn)
        self.held: float | None = None
        self.fault = ""
        self.odom_at = -math.inf
        self.stopped = False  # by the emergency stop flag
        self._first_joy_at = math.inf
        self._no_odometry = False
        self._down: Sequence[bool] = [True] * len(LEVEL_BUTTONS)
        self._commands: deque[tuple[float, Six]] = deque(maxlen=512)
        self._passed_at = self._replaced_at = -math.inf
        self._use(settings)
        self.teleop = Teleop(settings, self._wish()[0], warn)

    @property
    def settings(self) -> Settings:
        """The settings in force."""
        return self.adaptation.settings

    def configure(self, settings: Settings) -> Six | None:
        """Apply new settings and return any stop to publish; or raise BeatError, unchanged."""
        old = self.settings
        self.adaptation.configure(settings)
        if settings.differs(old, "mode", "fixed_sensitivity", "operator"):
            self.held = None
        self.stopped &= not settings.differs(old, "stop_topic")
        self._use(settings)
        stop = self.teleop.configure(settings)
        self._retarget()
        return stop

    def reset(self) -> None:
        """Start afresh for a new operator. This also clears a fault."""
        self.held, self.fault = None, ""
        self._guarded(self.adaptation.reset)
        self._retarget()

    def after_joy(self, now: float, t: float, buttons: Sequence[int]) -> None:
        """Learn from the message that `teleop` has just acted on."""
        teleop, adapter = self.teleop, self.adaptation.adapter
        self._first_joy_at = min(self._first_joy_at, now)
        if self._buttons:
            self._obey(buttons)
        if self._adapts and not self.fault:
            adapter.overridden = self.stopped or (self._has_mux and self._is_overridden(now))
            forward, steer, strafe = teleop.mapping.in_plane(teleop.stick)
            try:
                adapter.joy(t, forward, steer, strafe, teleop.scale, in_control=not teleop.turbo)
            except Exception as error:  # noqa: BLE001 - no fault may reach the command path
                self._fail(error)

    def odom(self, now: float, t: float, *odometry: float) -> None:
        """Take in x, y, yaw, v, omega and the lateral speed."""
        self.odom_at = now
        if self._adapts:
            self._guarded(self.adaptation.adapter.odom, t, *odometry)

    def collision(self, t: float, *, touching: bool) -> None:
        """Take in the bumper."""
        if self._adapts:
            self._guarded(self.adaptation.adapter.collision, t, touching=touching)

    def mux(self, now: float, output: Six) -> None:
        """Take in what the multiplexer passed to the base."""
        recent = (command for at, command in reversed(self._commands) if now - at < MUX_DELAY)
        if any(math.dist(command, output) < 1e-3 for command in recent):
            self._passed_at = now
        else:
            self._replaced_at = now

    def tick(self, now: float, t: float, *, model_learned: bool = False) -> None:
        """Call about ten times a second."""
        self._guarded(self.adaptation.adapter.advance, t)
        if model_learned:
            self._guarded(self.adaptation.reload_model)
        missing = self.odom_at == -math.inf and now - self._first_joy_at > ODOMETRY_WAIT
        self._no_odometry = missing
        self._retarget()

    def close(self) -> None:
        """Save what there is to save."""
        self._guarded(self.adaptation.close)

    @property
    def lacks_odometry(self) -> bool:
        """Whether the mode needs odometry, and none has ever come."""
        return self._no_odometry and self._adapts

    def _use(self, settings: Settings) -> None:
        indices = [settings[name] for name in LEVEL_BUTTONS]
        self._buttons = indices if max(indices) >= 0 else []
        self._adapts: bool = settings["mode"] != "fixed"
        self._has_mux = bool(settings["mux_topic"])

    def _wish(self) -> tuple[float, str]:
        settings, mode = self.settings, self.settings["mode"]
        if self.held is not None:
            level, reason = self.held, "the operator's button"
        elif mode in ("fixed", "observe"):
            level, reason = settings["fixed_sensitivity"], f"fixed_sensitivity in {mode} mode"
        elif self.fault:
            level, reason = self.teleop.target, "adaptation has failed"
        elif self._no_odometry:
            level, reason = settings["fixed_sensitivity"], "no odometry, so fixed_sensitivity"
        elif mode == "train":
            level, reason = self.adaptation.train_level, "the next level to train at"
        else:
            level, reason = self.adaptation.adapter.level, self.adaptation.reason
        floor = settings["min_sensitivity"]
        return (level, reason) if level >= floor else (floor, f"{reason}; kept at min_sensitivity")

    def _retarget(self) -> None:
        (target, reason), previous = self._wish(), self.teleop.target
        if target != previous:
            self.teleop.target = target
            self._announce(previous, target, reason)

    def _obey(self, buttons: Sequence[int]) -> None:
        down = [pressed(buttons, index) for index in self._buttons]
        up, lower, hold, reset = (
            now and not was for now, was in zip(down, self._down, strict=True)
        )
        self._down, target = down, self.teleop.target
        if reset:
            self.reset()
        elif lower:
            self.held = max((level for level in LEVELS if level < target), default=target)
        elif up:
            self.held = min((level for level in LEVELS if level > target), default=target)
        elif hold and self.held is None:
            self.held = target
        elif hold:
            self.held = None
            self.adaptation.adapter.policy.set_level(nearest_level(target))
            self.adaptation.adapter.sync()
        else:
            return
        self._retarget()

    def _is_overridden(self, now: float) -> bool:
        self._commands.append((now, self.teleop.command))
        return now - self._passed_at > MUX_DELAY or self._replaced_at > self._passed_at

    def _guarded(self, action: Callable[..., object], *args: Any, **named: Any) -> None:  # noqa: ANN401
        if not self.fault:
            try:
                action(*args, **named)
            except Exception as error:  # noqa: BLE001 - no fault may reach the command path
                self._fail(error)

    def _fail(self, error: Exception) -> None:
        self.fault = f"{type(error).__name__}: {error}"
        self._warn(
            f"adaptation failed ({self.fault}); driving on at {self.teleop.target:g} until ~/reset"
        )
