"""Says what sensitivity the command path should have, and shields it from faults in adaptation."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

from beat_core.robot.adaptation import Adaptation
from beat_core.robot.memory import Found, Memory
from beat_core.robot.observer.discretiser import nearest_level
from beat_core.robot.observer.mux import MuxWatch
from beat_core.settings.limits import LEVELS
from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import Teleop
from beat_core.teleop.mapping import Six, pressed

ODOMETRY_WAIT = 3.0  # seconds of joystick before odometry counts as missing
LONG_OVERRIDE = 5.0  # seconds after which a pause in learning is worth a warning
LEVEL_BUTTONS = ("level_up_button", "level_down_button", "hold_button", "reset_button")


class Supervisor:
    """`now` is steady time, for safety; `t` is the node's clock, for adaptation.

    Attributes:
        held: The level that the operator has chosen by button, if any.
        fault: What stopped adaptation, if anything has.
        stopped_at: When the flag on `stop_topic` went up; infinity while it is down.
    """

    def __init__(
        self,
        settings: Settings,
        memory: Memory,
        warn: Callable[[str], object],
        announce: Callable[[float, float, str], object],
        found: Found | None = None,
    ) -> None:
        self._warn, self._announce = warn, announce
        self.adaptation = Adaptation(settings, memory, found)
        self.held: float | None = None
        self.fault = ""
        self.odom_at = -math.inf
        self.stopped_at = self._first_joy_at = math.inf
        self._no_odometry = False
        self._down: Sequence[bool] = [True] * len(LEVEL_BUTTONS)
        self._mux = MuxWatch()
        self._muxed_from = self._muxed_until = -math.inf  # the stick drove, and was not passed on
        self._told = (False, 1.0)  # `in_control` and `share`, as the adapter last heard them
        self._use(settings)
        self.teleop = Teleop(settings, self._wish()[0], warn)
        self._announced = self.teleop.target

    @property
    def settings(self) -> Settings:
        """The settings in force."""
        return self.adaptation.settings

    def configure(self, settings: Settings, found: Found | None = None) -> Six | None:
        """Apply new settings and return any stop to publish; or raise BeatError, unchanged."""
        old = self.settings
        self.adaptation.configure(settings, found)
        if settings.differs(old, "mode", "fixed_sensitivity", "operator"):
            self.held = None
        if settings.differs(old, "stop_topic"):
            self.stopped_at = math.inf
        if settings.differs(old, "mux_topic"):
            self._muxed_until = -math.inf
        self._use(settings)
        stop = self.teleop.configure(settings)
        self._retarget()
        return stop

    def take(self, found: Found) -> None:
        """Take up the files that were read for the settings in force."""
        self._guarded(self.adaptation.take, found)
        self._retarget()

    def reset(self) -> None:
        """Start afresh for a new operator. This also clears a fault."""
        self.held, self.fault = None, ""
        self._guarded(self.adaptation.reset)
        self._retarget()

    def after_joy(self, now: float, t: float, buttons: Sequence[int]) -> None:
        """Learn from the message that `teleop` has just acted on."""
        self._first_joy_at = min(self._first_joy_at, now)
        if self._buttons:
            self._obey(buttons)
        if self._has_mux:
            self._mux.sent(t, self.teleop.command)
        self._tell_command(now, t)

    def after_stop(self, now: float, t: float) -> None:
        """Call when `teleop` may have changed the command by itself. Its stop is no collision."""
        if self._told != (self.teleop.in_control, self.teleop.share):
            self._tell_command(now, t)

    def odom(self, now: float, t: float, *odometry: float) -> None:
        """Take in x, y, yaw, v, omega and the lateral speed."""
        self.odom_at = now
        if self._learns:
            self._guarded(self.adaptation.adapter.odom, t, *odometry)

    def collision(self, t: float, *, touching: bool) -> None:
        """Take in the bumper."""
        if self._learns:
            self._guarded(self.adaptation.adapter.collision, t, touching=touching)

    def stop_flag(self, now: float, *, raised: bool) -> None:
        """Take in `stop_topic`."""
        self.stopped_at = min(self.stopped_at, now) if raised else math.inf
        self.adaptation.adapter.overridden |= raised

    def mux(self, t: float, output: Six) -> None:
        """Take in what the multiplexer passed to the base."""
        self._mux.heard(t, output)

    def is_long_muxed(self, now: float) -> bool:
        """Say whether the stick has long been driving without its command reaching the base."""
        return now - self._muxed_until < LONG_OVERRIDE < self._muxed_until - self._muxed_from

    def tick(self, now: float, t: float) -> None:
        """Call about ten times a second, after `teleop.tick`."""
        self.after_stop(now, t)
        self._guarded(self.adaptation.adapter.advance, t)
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

    @property
    def _learns(self) -> bool:
        return self._adapts and not self.adaptation.waiting

    def _use(self, settings: Settings) -> None:
        indices = [settings[name] for name in LEVEL_BUTTONS]
        self._buttons = indices if max(indices) >= 0 else []
        self._adapts: bool = settings["mode"] != "fixed"
        self._has_mux = bool(settings["mux_topic"])

    def _wish(self) -> tuple[float, str]:
        settings, mode, adaptation = self.settings, self.settings["mode"], self.adaptation
        if self.held is not None:
            level, reason = self.held, "the operator's button"
        elif mode in ("fixed", "observe"):
            level, reason = settings["fixed_sensitivity"], f"fixed_sensitivity in {mode} mode"
        elif adaptation.awaits_profile:
            level, reason = LEVELS[0], "the operator's profile is being read"
        elif self.fault:
            level, reason = self.teleop.target, "adaptation has failed"
        elif self._no_odometry or adaptation.adapter.odometry_is_useless:
            level, reason = self._wish_when_blind()
        elif mode == "train":
            level, reason = adaptation.train_level, "the next level to train at"
        else:
            level, reason = adaptation.adapter.level, adaptation.reason
        floor = settings["min_sensitivity"]
        return (level, reason) if level >= floor else (floor, f"{reason}; kept at min_sensitivity")

    def _wish_when_blind(self) -> tuple[float, str]:
        """Drive as stock teleop would, unless something is known of this operator."""
        adapter, fixed = self.adaptation.adapter, self.settings["fixed_sensitivity"]
        if self.adaptation.known or (adapter.events and adapter.level < fixed):
            return adapter.level, self.adaptation.reason
        return fixed, "no usable odometry, so fixed_sensitivity"

    def _retarget(self) -> None:
        self.teleop.target, reason = self._wish()
        passing = self.adaptation.awaits_profile and self.teleop.target == LEVELS[0]
        if self.teleop.target != self._announced and not passing:
            previous, self._announced = self._announced, self.teleop.target
            self._announce(previous, self._announced, reason)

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

    def _tell_command(self, now: float, t: float) -> None:
        """Give the adapter the stick as far as it was really commanded."""
        teleop, adapter = self.teleop, self.adaptation.adapter
        self._told = (teleop.in_control, teleop.share)
        if self.fault or not self._learns:
            return
        muxed = self._has_mux and self._is_muxed(now, t)
        adapter.overridden = muxed or self.stopped_at < math.inf
        forward, steer, strafe = teleop.commanded()
        try:
            adapter.joy(t, forward, steer, strafe, teleop.scale, in_control=teleop.in_control)
        except Exception as error:  # noqa: BLE001 - no fault may reach the command path
            self._fail(error)

    def _is_muxed(self, now: float, t: float) -> bool:
        muxed = self._mux.overrides(t)
        if any(self.teleop.command):
            if now - self._muxed_until > LONG_OVERRIDE:
                self._muxed_from = now
            self._muxed_until = now if muxed else -math.inf
        return muxed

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
