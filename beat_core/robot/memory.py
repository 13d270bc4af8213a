"""What adaptation reads from disk. Reading may take for ever, so it is kept apart from driving."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

from beat_core.arrays import Floats
from beat_core.errors import BeatError
from beat_core.robot.model import Model
from beat_core.robot.profile import Profile
from beat_core.settings.limits import Limits
from beat_core.settings.parameters import GAME, Settings


class Memory(Protocol):
    """Where profiles, drives and learned models are kept. No method waits to write."""

    def recall(self, data_dir: str, operator: str) -> tuple[Profile, float] | None:
        """Read any profile, and the seconds since it was saved; or raise BeatError."""

    def learned_model(
        self, data_dir: str, limits: Limits, report: Callable[[str], object]
    ) -> Model | None:
        """Read the store's model for such a robot, and report one that cannot be used."""

    def keep_profile(
        self, data_dir: str, operator: str, profile: Profile, recalled: Profile | None
    ) -> None:
        """Save what a recalled profile has become. One begun from nothing replaces no other."""

    def keep_drive(
        self, data_dir: str, operator: str, limits: Limits, counts: Floats, *, finished: bool
    ) -> None:
        """Save the drive so far. A finished drive is learned from."""


class Found(NamedTuple):
    """What was read for some settings.

    Attributes:
        model: The model to use.
        source: Which model that is, in words.
        trouble: Why the starter stands in for the model that was wanted, or "".
        profile: The operator's profile, and the seconds since it was saved.
        unread: Why it is not known whether there is a profile, or "".
    """

    model: Model
    source: str
    trouble: str = ""
    profile: tuple[Profile, float] | None = None
    unread: str = ""


def same_files(one: Settings, other: Settings) -> bool:
    """Say whether what was read for some settings holds for the others."""
    return one.limits == other.limits and not one.differs(
        other, "model", "data_dir", "operator", "prior"
    )


def read_files(settings: Settings, memory: Memory) -> Found:
    """Read the model and the profile. An unusable model gives way to the starter."""
    limits, name, data_dir = settings.limits, settings["model"], settings["data_dir"]
    model, source, troubles = None, name, list[str]()
    try:
        if name == GAME:
            raise BeatError("model 'game' can only be chosen at start-up")
        if name:
            model = Model.load(name).for_robot(limits)
        elif data_dir and not settings["prior"]:  # a prior is for the starter's types
            model, source = memory.learned_model(data_dir, limits, troubles.append), "learned"
    except BeatError as error:
        troubles.append(str(error))
    if model is None:
        model, source = Model.starter(*limits.pair), "starter"
    found = Found(model, source, "; ".join(troubles) if source == "starter" else "")
    if not (data_dir and settings["operator"]):
        return found
    try:
        return found._replace(profile=memory.recall(data_dir, settings["operator"]))
    except BeatError as error:
        return found._replace(unread=str(error))
