"""The guard of one robot, in the plain numbers that the command path and the adapter use."""

import math
from typing import NamedTuple

import numpy as np

from beat_core.settings.footprint import Footprint
from beat_core.settings.parameters import YAW, Settings, X, Y
from beat_core.teleop.guard.guard import Guard
from beat_core.teleop.intent import Six


class Ruling(NamedTuple):
    """The fields of the guard's `Verdict`, for one robot."""

    travel: float = 1.0
    turn: float = 1.0
    held: bool = False
    creeps: bool = False
    blind: bool = False
    seconds: float = math.inf


class Sight(NamedTuple):
    """What the learning path needs to know of the lidar and the guard.

    Attributes:
        allowed: The share of the operator's push that the guard let through.
        clearance: Metres from the footprint to the nearest obstacle; infinity if unknown.
        takes_over: Whether the guard sets the pace, so that the motion is no evidence.
        overruns: Whether the robot is about to hit something, though the guard has cut the command.
    """

    allowed: float = 1.0
    clearance: float = math.inf
    takes_over: bool = False
    overruns: bool = False


NO_SIGHT = Sight()


class Lookout(Guard):
    """Remembers its last ruling, and applies it only where the settings say so.

    Attributes:
        acts: False if the guard only reports.
        asked: The last command that it was given.
        ruling: What it made of that.
    """

    def __init__(self, footprint: Footprint, settings: Settings) -> None:
        super().__init__(footprint, settings)
        self.asked: Six = [0.0] * 6
        self.ruling = Ruling()

    def configure(self, footprint: Footprint, settings: Settings) -> None:
        """Take up new settings for the same lidars."""
        super().configure(footprint, settings)
        self.acts = settings.is_guarded

    def limit(self, now: float, command: Six) -> Six:
        """Return the command that may go out. It is never faster in any component."""
        self.asked, travel, turn = command, complex(command[X], command[Y]), command[YAW]
        if not (travel or turn):
            self.rest(now)
            self.ruling = Ruling()
            return command
        verdict = self.judge(now, np.array([travel]), np.array([turn]))
        ruling = self.ruling = Ruling._make(field.item() for field in verdict)
        if not self.acts or ruling.travel == ruling.turn == 1:
            return command
        limited = command.copy()
        limited[X] *= ruling.travel
        limited[Y] *= ruling.travel
        limited[YAW] *= ruling.turn
        return limited

    @property
    def sight(self) -> Sight:
        """The state of things at the last ruling."""
        ruling = self.ruling
        clearance = math.inf if ruling.blind else self.clearance().item()
        if not self.acts:
            return Sight(clearance=clearance)
        return Sight(
            ruling.travel, clearance, ruling.creeps or ruling.blind, bool(np.any(self.overruns()))
        )
