"""One operator's adaptation under changing settings: the model, the belief and what is kept."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.robot.adapter import Change, Listener, RobotAdapter
from beat_core.robot.discretiser import Window, nearest_level
from beat_core.robot.limits import LEVELS, Limits
from beat_core.robot.model import Model
from beat_core.robot.policy import Options
from beat_core.robot.profile import Profile
from beat_core.robot.settings import GAME, Settings

CHECKPOINT_EVERY = 60.0  # seconds of driving, since robots are often just switched off
TRAIN_SECONDS = 15.0  # of driving at each level
TRAIN_ORDER = LEVELS + LEVELS[::-1]  # up and down, so that practice favours no level
BEAT_SETTINGS = ("selector", "period", "epsilon", "prior", "min_sensitivity")


class Memory(Protocol):
    """Where profiles, drives and learned models are kept. No method raises or waits to write."""

    def recall(self, data_dir: str, operator: str) -> tuple[Profile, float] | None:
        """Return an operator's profile, and the seconds since it was saved."""

    def learned_model(self, data_dir: str, limits: Limits) -> Model | None:
        """Return the store's model for such a robot."""

    def keep_profile(self, data_dir: str, operator: str, profile: Profile) -> None:
        """Save a profile."""

    def keep_drive(
        self, data_dir: str, operator: str, limits: Limits, counts: Floats, *, finished: bool
    ) -> None:
        """Save the drive so far. A finished drive is learned from."""


def options_of(settings: Settings) -> Options:
    """Return BEAT's settings."""
    return Options(*(settings[name] for name in BEAT_SETTINGS))


class Adaptation(Listener):
    """Owns the adapter, and builds it anew, with the belief carried over, when settings change.

    Attributes:
        source: Which model is in use, in words.
        reason: Why the adapter's level last changed.
    """

    def __init__(self, settings: Settings, memory: Memory, warn: Callable[[str], object]) -> None:
        self.settings, self._memory, self._warn = settings, memory, warn
        self.reason = "the starting level"
        self._since_checkpoint = self._trained = 0.0
        self.adapter, self.source = self._build(settings, strict=False)
        self._recall()

    @property
    def train_level(self) -> float:
        """The level that train mode has reached."""
        return TRAIN_ORDER[int(self._trained // TRAIN_SECONDS) % len(TRAIN_ORDER)]

    def configure(self, settings: Settings) -> None:
        """Apply new settings, or raise BeatError and change nothing."""
        old = self.settings
        new_person = settings.differs(old, "operator") or (
            bool(settings["operator"]) and settings.differs(old, "data_dir")
        )
        new_model = settings.limits != old.limits or settings.differs(old, "model", "data_dir")
        if new_person or new_model or settings.differs(old, *BEAT_SETTINGS):
            strict = settings.differs(old, "model", "prior")
            built = self._build(settings, strict=strict)
            self._swap(settings, *built, carry=not new_person, ends_drive=new_person or new_model)
            if new_person:
                self.reason = "another operator"
                self._recall()
        self.settings = settings

    def reset(self) -> None:
        """Start afresh for someone unknown, so that they never alter the last one's profile."""
        settings = self.settings.changed({"operator": ""})
        self._swap(settings, *self._build(settings, strict=False), carry=False, ends_drive=True)
        self.reason = "a new operator has taken over"

    def reload_model(self) -> None:
        """Take up a newly learned model."""
        built = self._build(self.settings, strict=False)
        self._swap(self.settings, *built, carry=True, ends_drive=False)

    def close(self) -> None:
        """End the drive, and save the profile however short it was."""
        self.adapter.end_drive()
        self._keep_profile()

    def on_change(self, change: Change) -> None:
        """Remember why."""
        self.reason = change.reason

    def on_window(self, _t: float, window: Window) -> None:
        """Count driving towards the next training level, and the next checkpoint."""
        wanted = max(self.train_level, self.settings["min_sensitivity"])
        if self.settings["mode"] == "train" and window.level == nearest_level(wanted):
            self._trained += window.seconds
        self._since_checkpoint += window.seconds
        if self._since_checkpoint >= CHECKPOINT_EVERY:
            self._keep(self.adapter.counts, finished=False)

    def on_drive_end(self, counts: Floats) -> None:
        """Keep the drive."""
        self._keep(counts, finished=True)

    def _keep(self, counts: Floats, *, finished: bool) -> None:
        self._since_checkpoint, settings = 0.0, self.settings
        self._keep_profile()
        if settings["data_dir"]:
            self._memory.keep_drive(
                settings["data_dir"],
                settings["operator"],
                settings.limits,
                counts,
                finished=finished,
            )

    def _keep_profile(self) -> None:
        data_dir, operator = self.settings["data_dir"], self.settings["operator"]
        if data_dir and operator:
            self._memory.keep_profile(data_dir, operator, Profile.of(self.adapter.policy))

    def _recall(self) -> None:
        data_dir, operator = self.settings["data_dir"], self.settings["operator"]
        if data_dir and operator and (found := self._memory.recall(data_dir, operator)):
            found[0].restore(self.adapter.policy, away=found[1])
            self.adapter.sync()
            self.reason = f"the profile of {operator!r}"

    def _swap(
        self,
        settings: Settings,
        adapter: RobotAdapter,
        source: str,
        *,
        carry: bool,
        ends_drive: bool,
    ) -> None:
        if ends_drive:
            self.close()
        else:
            adapter.continue_drive(self.adapter)
        if carry:
            Profile.of(self.adapter.policy).restore(adapter.policy)
            self.reason = "the settings or the model changed"
        adapter.policy.bumper = self.adapter.policy.bumper
        adapter.sync()
        self.settings, self.adapter, self.source = settings, adapter, source

    def _build(self, settings: Settings, *, strict: bool) -> tuple[RobotAdapter, str]:
        """Return an adapter. Unless strict, an unusable model gives way to the starter."""
        limits, name = settings.limits, settings["model"]
        if name == GAME:
            raise BeatError("model 'game' can only be chosen at start-up")
        model, source = None, name
        if name:
            try:
                model = Model.load(name).for_robot(limits)
            except BeatError as error:
                if strict:
                    raise
                self._warn(f"{error}; using the starter")
        elif settings["data_dir"] and not settings["prior"]:  # a prior is for the starter's types
            model, source = self._memory.learned_model(settings["data_dir"], limits), "learned"
        if model is None:
            model, source = Model.starter(*limits.pair), "starter"
        return RobotAdapter(model, options_of(settings), self), source
