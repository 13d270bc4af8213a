"""What the learning path asks to have read and saved. It never touches the disk itself."""

from typing import NamedTuple

from beat_core.arrays import Floats
from beat_core.robot import tuning
from beat_core.robot.decision import Decision
from beat_core.robot.model import Model
from beat_core.robot.profile import Profile
from beat_core.settings.parameters import Settings


class Loaded(NamedTuple):
    """The model and the profile that were read for some settings.

    Attributes:
        model: The model to use.
        source: Which model that is, in words.
        trouble: Why the starter stands in for the model that was wanted, or "".
        profile: The operator's profile, and the seconds since it was saved.
        unread: Why it is not known whether there is a profile, or "".
    """

    model: Model
    source: str = "starter"
    trouble: str = ""
    profile: tuple[Profile, float] | None = None
    unread: str = ""


def same_files(one: Settings, other: Settings) -> bool:
    """Say whether what was read for some settings holds for the others."""
    renamed = one.differs(other, "model", "data_dir", "operator", "prior")
    return one.limits == other.limits and not renamed


class Save(NamedTuple):
    """A request to save what a drive has taught.

    Attributes:
        settings: They name the store and the operator.
        model: The one that the drive was counted for.
        counts: The drive's, so far.
        finished: Whether the drive is over.
        profile: The operator's, if it has changed.
        recalled: The stored profile that it grew from, if there was one.
    """

    settings: Settings
    model: Model
    counts: Floats
    finished: bool
    profile: Profile | None
    recalled: Profile | None


class Memory:
    """Follows one operator's turn: whether their profile has come, and when to save it.

    Attributes:
        awaited: Whether a profile may still be on its way from the disk.
        recalled: The profile that came.
    """

    def __init__(self, settings: Settings) -> None:
        self.awaited = bool(settings["data_dir"] and settings["operator"])
        self.recalled: Profile | None = None
        self._unsaved, self._taught = 0.0, False

    def recall(self, loaded: Loaded, decision: Decision) -> bool:
        """Restore the profile, if it is awaited and has been found. Say whether it was."""
        arrived = loaded.profile if self.awaited else None
        if arrived:
            self.recalled, away = arrived
            self.recalled.restore(decision, away)
        self.awaited = self.awaited and bool(loaded.unread)
        return bool(arrived)

    def drove(self, seconds: float, *, taught: bool) -> bool:
        """Note some driving, and say whether it is time to save."""
        self._unsaved += seconds
        self._taught |= taught
        return self._unsaved >= tuning.SAVE_EVERY

    def save(
        self, settings: Settings, decision: Decision, counts: Floats, *, finished: bool
    ) -> Save:
        """Return what to save now. Only driving that taught something changes a profile."""
        profile = Profile.of(decision) if self._taught and settings["operator"] else None
        self._unsaved, self._taught = 0.0, False
        return Save(settings, decision.model, counts.copy(), finished, profile, self.recalled)
