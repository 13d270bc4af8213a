"""One operator's adaptation under changing settings: the model, the belief and what is kept."""

from __future__ import annotations

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.robot.adapter import Change, Listener, RobotAdapter
from beat_core.robot.memory import Found, Memory, same_files
from beat_core.robot.model import Model
from beat_core.robot.observer.discretiser import Window, nearest_level
from beat_core.robot.policy import Options
from beat_core.robot.profile import Profile
from beat_core.settings.limits import LEVELS
from beat_core.settings.parameters import Settings

CHECKPOINT_EVERY = 60.0  # seconds of driving, since robots are often just switched off
TRAIN_SECONDS = 15.0  # of driving at each level
TRAIN_ORDER = LEVELS + LEVELS[::-1]  # up and down, so that practice favours no level
BEAT_SETTINGS = ("selector", "period", "epsilon", "prior", "min_sensitivity")


def options_of(settings: Settings) -> Options:
    """Return BEAT's settings."""
    return Options(*(settings[name] for name in BEAT_SETTINGS))


class Adaptation(Listener):
    """Owns the adapter, and builds it anew, with the belief carried over, when settings change.

    It reads no model or profile itself once it is made. While it is `waiting`, its owner reads
    them with `read_files` and hands them to `take`.

    Attributes:
        found: The model in use, and where it came from.
        waiting: Whether the files for the settings in force are still to be read.
        awaits_profile: Whether those files may hold the profile of who is driving.
        known: Whether the operator's profile was found.
        reason: Why the adapter's level last changed.
    """

    def __init__(self, settings: Settings, memory: Memory, found: Found | None) -> None:
        self.settings, self._memory = settings, memory
        self.found = found or Found(Model.starter(*settings.limits.pair), "starter")
        stands_in = settings["model"] and not found  # so the prior is for another model's types
        options = options_of(settings.changed({"prior": ()}) if stands_in else settings)
        self.adapter = RobotAdapter(self.found.model, options, self)
        self.waiting = not found and bool(settings["model"] or settings["data_dir"])
        self._since_checkpoint = self._trained = 0.0
        self._driven = False  # in a way that taught something, since the profile was saved
        self._meet_operator("the starting level")
        if found:
            self._recall(found)

    @property
    def train_level(self) -> float:
        """The level that train mode has reached."""
        return TRAIN_ORDER[int(self._trained // TRAIN_SECONDS) % len(TRAIN_ORDER)]

    def configure(self, settings: Settings, found: Found | None) -> None:
        """Apply new settings, with their files if read; or raise BeatError and change nothing."""
        old, name = self.settings, settings["model"]
        if name and settings.differs(old, "model", "prior"):
            if not found:
                raise BeatError(f"cannot read the model {name}: it does not answer")
            if found.trouble:
                raise BeatError(found.trouble)
        new_person = settings.differs(old, "operator") or (
            bool(settings["operator"]) and settings.differs(old, "data_dir")
        )
        if not same_files(settings, old) or settings.differs(old, *BEAT_SETTINGS):
            ends_drive = settings.limits != old.limits or settings.differs(old, "model", "data_dir")
            self._swap(settings, found or self.found, carry=not new_person, ends_drive=ends_drive)
            self.waiting = not found and (self.waiting or not same_files(settings, old))
            if new_person:
                self._meet_operator("another operator")
            if found:
                self._recall(found)
        self.settings = settings

    def take(self, found: Found) -> None:
        """Take up the files that were read for the settings in force."""
        self._swap(self.settings, found, carry=True, ends_drive=False)
        self._recall(found)

    def reset(self) -> None:
        """Start afresh for someone unknown, so that they never alter the last one's profile."""
        self._swap(self.settings.changed({"operator": ""}), self.found, carry=False)
        self._meet_operator("a new operator has taken over")

    def close(self) -> None:
        """End the drive, and save what it taught however short it was."""
        self.adapter.end_drive()
        self._keep_profile()

    def on_change(self, change: Change) -> None:
        """Remember why."""
        self.reason = change.reason

    def on_event(self, _t: float, _what: str) -> None:
        """Note that the profile has something to keep, even if no time could be counted."""
        self._driven = True

    def on_window(self, _t: float, window: Window) -> None:
        """Count driving towards the next training level, and the next checkpoint."""
        wanted = max(self.train_level, self.settings["min_sensitivity"])
        if self.settings["mode"] == "train" and window.level == nearest_level(wanted):
            self._trained += window.seconds
        self._driven |= bool(window.seconds)
        self._since_checkpoint += window.driven
        if self._since_checkpoint >= CHECKPOINT_EVERY:
            self._keep(self.adapter.counts, finished=False)

    def on_drive_end(self, counts: Floats) -> None:
        """Keep the drive."""
        self._keep(counts, finished=True)

    def _keep(self, counts: Floats, *, finished: bool) -> None:
        self._since_checkpoint, settings = 0.0, self.settings
        self._keep_profile()
        if settings["data_dir"] and counts.any():
            self._memory.keep_drive(
                settings["data_dir"],
                settings["operator"],
                settings.limits,
                counts,
                finished=finished,
            )

    def _keep_profile(self) -> None:
        data_dir, operator = self.settings["data_dir"], self.settings["operator"]
        if data_dir and operator and self._driven:
            profile = Profile.of(self.adapter.policy)
            self._memory.keep_profile(data_dir, operator, profile, self._recalled)
        self._driven = False

    def _meet_operator(self, reason: str) -> None:
        self.awaits_profile = bool(self.settings["data_dir"] and self.settings["operator"])
        self.known, self.reason = False, reason
        self._recalled: Profile | None = None
        self.adapter.events = self.adapter.changes = 0

    def _recall(self, found: Found) -> None:
        if self.awaits_profile and found.profile:
            self._recalled, away = found.profile
            self._recalled.restore(self.adapter.policy, away=away)
            self.adapter.sync()
            self.known, self.reason = True, f"the profile of {self.settings['operator']!r}"
        self.waiting = self.awaits_profile = self.awaits_profile and bool(found.unread)

    def _swap(
        self, settings: Settings, found: Found, *, carry: bool, ends_drive: bool = True
    ) -> None:
        adapter = RobotAdapter(found.model, options_of(settings), self)
        if ends_drive or not carry:
            self.close()
        adapter.continue_drive(self.adapter)  # what is known of the robot outlasts a drive
        learned = Profile.of(self.adapter.policy)
        if carry and (self.known or not learned.is_empty):
            learned.restore(adapter.policy)
            self.reason = "the settings or the model changed"
        adapter.sync()
        self.settings, self.adapter, self.found = settings, adapter, found
