"""The learning path as the node runs it: the adapter under modes, buttons and changing settings."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from beat_core.errors import BeatError
from beat_core.robot import tuning
from beat_core.robot.adapter import Change, DriveEnd, Happening, RobotAdapter
from beat_core.robot.counting import Step, nearest_level
from beat_core.robot.decision import Decision
from beat_core.robot.memory import Loaded, Memory, Save, same_files
from beat_core.robot.model import Model
from beat_core.robot.profile import Profile
from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import CommandPath

DECISION_SETTINGS = (
    *("selector", "period", "epsilon", "prior"),
    *("min_sensitivity", "max_sensitivity", "collision_cost"),
)
CHANGED = "the settings or the model changed"


class Fault(NamedTuple):
    """Adaptation has failed, and the level holds until a reset."""

    cause: str


News = Change | Save | Fault


class LearningPath:
    """The one owner of the settings in force, and of the level that the command path is given.

    Feed it, and then call `update` for what came of that. No fault in adaptation gets out of it.
    `now` is steady time, and `t` is the node's clock, which may be simulated.

    It reads no files. While it is `waiting`, its owner reads them and hands them to `take`.

    Attributes:
        level: The level in force.
        held: The level that the operator has chosen by button, if any.
        loaded: The model and the profile in use.
        waiting: Whether the files for the settings in force are still to be read.
        fault: What stopped adaptation, if anything has.
        odom_at: When odometry last came, in steady time.
        lacks_odometry: Whether the operator has been there for a while, and no odometry ever came.
    """

    def __init__(self, settings: Settings, loaded: Loaded | None) -> None:
        self.settings = settings
        self.loaded = loaded or Loaded(Model.starter(*settings.limits.pair))
        self.waiting = not loaded and bool(settings["model"] or settings["data_dir"])
        # Until a named model has come, the starter stands in, and a prior would not fit its types.
        usable = settings.changed({"prior": ()}) if settings["model"] and not loaded else settings
        self.adapter = RobotAdapter(self.loaded.model)
        self.adapter.use(Decision(self.loaded.model, usable))
        self.adapter.observer.overrides.expect_mux(expected=bool(settings["mux_topic"]))
        self.held: float | None = None
        self.fault, self.lacks_odometry = "", False
        self.odom_at, self._first_command_at = -math.inf, math.inf
        self._trained = 0.0  # seconds
        self._news: list[News] = []
        self._meet_operator("the starting level")
        if loaded:
            self._recall(loaded)
        self.level = self._announced = self._wanted_level()[0]

    def update(self, now: float, t: float) -> list[News]:
        """Set `level`, and return what has happened. Call it about ten times a second."""
        self._guarded(self.adapter.advance, t)
        waited = now - self._first_command_at > tuning.ODOMETRY_WAIT
        self.lacks_odometry = waited and self.odom_at == -math.inf
        self.level, reason = self._wanted_level()
        # The lowest level holds for a moment while a profile is read. That is no news.
        is_brief = self._memory.awaited and self.level == self.loaded.model.levels[0]
        if self.level != self._announced and not is_brief:
            self._news.append(Change(t, self._announced, self.level, reason))
            self._announced = self.level
        news, self._news = self._news, []
        return news

    def follow(self, t: float, path: CommandPath) -> None:
        """Take in what the command path has just done, with the operator's intent or against it."""
        if self._first_command_at == math.inf:
            self._first_command_at = path.interlock.heard_at
        if self._learns:
            self._guarded(self._learn_from, t, path)

    def watch(self, t: float, path: CommandPath) -> None:
        """Take in what the guard has just made of a scan."""
        if self._learns:
            self._guarded(self.adapter.observer.follow, t, path)

    def odom(self, now: float, t: float, *odometry: float) -> None:
        """Take in x, y, yaw, v, omega and the lateral speed."""
        self.odom_at = now
        if self._learns:
            self._guarded(self.adapter.odom, t, *odometry)

    def collision(self, t: float, *, touching: bool) -> None:
        """Take in the bumper."""
        if self._learns:
            self._guarded(self.adapter.collision, t, touching=touching)

    def press(self, button: str) -> None:
        """Obey the up, down or hold button, which is given by its parameter's name."""
        levels, now = self.loaded.model.levels, self.level
        if button == "level_down_button":
            self.held = max((level for level in levels if level < now), default=now)
        elif button == "level_up_button":
            self.held = min((level for level in levels if level > now), default=now)
        elif self.held is None:  # what is left is the hold button, which holds and releases
            self.held = now
        else:
            self.held = None
            self.adapter.decision.move_to(nearest_level(levels, now))

    def configure(self, settings: Settings, loaded: Loaded | None) -> None:
        """Apply new settings, with their files if read; or raise BeatError and change nothing."""
        old, overrides = self.settings, self.adapter.observer.overrides
        if settings["model"] and settings.differs(old, "model", "prior"):
            if not loaded:
                raise BeatError(f"cannot read the model {settings['model']}: it does not answer")
            if loaded.trouble:
                raise BeatError(loaded.trouble)
        decides = settings.differs(old, *DECISION_SETTINGS) or settings.is_guarded != old.is_guarded
        if decides or not same_files(settings, old):
            moved = bool(settings["operator"]) and settings.differs(old, "data_dir")
            newcomer = "another operator" if moved or settings.differs(old, "operator") else ""
            self._rebuild(settings, loaded, newcomer)
            if not newcomer:
                self._reason = CHANGED
            if not loaded and not same_files(settings, old):
                self.waiting = True
        self.settings = settings
        if settings.differs(old, "mode", "fixed_sensitivity", "operator"):
            self.held = None
        if settings.differs(old, "stop_topic"):
            overrides.stop(math.inf, raised=False)  # the flag came from another topic
        if settings.differs(old, "mux_topic"):
            overrides.expect_mux(expected=bool(settings["mux_topic"]))

    def take(self, loaded: Loaded) -> None:
        """Take up the files that were read for the settings in force."""
        self._guarded(self._rebuild, self.settings, loaded)

    def reset(self) -> None:
        """Clear any fault, and start afresh for someone who will alter no stored profile."""
        self.held, self.fault = None, ""
        unnamed = self.settings.changed({"operator": ""})
        self._guarded(self._rebuild, unnamed, None, "a new operator has taken over")

    def end_drive(self) -> None:
        """End the drive, so that what it taught is saved however short it was."""
        self._guarded(self.adapter.end_drive)

    @property
    def _learns(self) -> bool:
        return not self.waiting and self.settings["mode"] != "fixed"

    @property
    def _train_level(self) -> float:
        """The level that train mode has reached. It goes up and down, so practice favours none."""
        order = self.loaded.model.levels + self.loaded.model.levels[::-1]
        return order[int(self._trained // tuning.TRAIN_SECONDS) % len(order)]

    def _is_at_train_level(self, step: Step) -> bool:
        levels, wanted = self.loaded.model.levels, self.settings.bounded(self._train_level)
        return bool(step.row % len(levels) == nearest_level(levels, wanted))

    def _learn_from(self, t: float, path: CommandPath) -> list[Happening]:
        happened = self.adapter.joy(t, *path.obeyed(), path.sensitivity, in_control=path.in_control)
        self.adapter.observer.follow(t, path)
        return happened

    def _wanted_level(self) -> tuple[float, str]:
        adapter, mode = self.adapter, self.settings["mode"]
        fixed = self.settings["fixed_sensitivity"]
        blind = self.lacks_odometry or adapter.odometry_is_useless
        is_known = self._memory.recalled or (adapter.events and adapter.level < fixed)
        if self.held is not None:
            level, reason = self.held, "the operator's button"
        elif mode in ("fixed", "observe"):
            level, reason = fixed, f"fixed_sensitivity in {mode} mode"
        elif self._memory.awaited:
            level, reason = self.loaded.model.levels[0], "the operator's profile is being read"
        elif self.fault:
            level, reason = self.level, "adaptation has failed"
        elif blind and not is_known:  # then drive as stock teleop would
            level, reason = fixed, "no usable odometry, so fixed_sensitivity"
        elif mode == "train" and not blind:
            level, reason = self._train_level, "the next level to train at"
        else:
            level, reason = adapter.level, self._reason
        if (kept := self.settings.bounded(level)) != level:
            reason += f"; kept at {'min' if kept > level else 'max'}_sensitivity"
        return kept, reason

    def _rebuild(self, settings: Settings, loaded: Loaded | None, newcomer: str = "") -> None:
        """Decide by other settings or files. The belief carries over, unless `newcomer` is given.

        That is the reason to announce when somebody else has taken over.
        """
        old, files = self.settings, loaded or self.loaded
        decision = Decision(files.model, settings)  # first, since it may refuse the settings
        elsewhere = settings.limits != old.limits or settings.differs(old, "model", "data_dir")
        if newcomer or elsewhere or not files.model.counts_like(self.loaded.model):
            self._digest(self.adapter.end_drive())
        self.adapter.decision.catch_up()
        learned = Profile.of(self.adapter.decision)
        self.settings, self.loaded = settings, files
        self.adapter.use(decision)
        if newcomer:
            self._meet_operator(newcomer)
        elif self._memory.recalled or not learned.is_empty:
            learned.restore(decision)
            self._reason = CHANGED
            if settings.differs(old, "collision_cost"):  # a site that asks for care gets it at once
                decision.move_to(np.minimum(decision.current, decision.choose(decision)))
        if loaded:
            self._recall(loaded)

    def _meet_operator(self, reason: str) -> None:
        self._memory, self._reason = Memory(self.settings), reason
        self.adapter.count_afresh()

    def _recall(self, loaded: Loaded) -> None:
        if self._memory.recall(loaded, self.adapter.decision):
            self._reason = f"the profile of {self.settings['operator']!r}"
        self.waiting = self._memory.awaited

    def _digest(self, happened: list[Happening]) -> None:
        settings, memory, decision = self.settings, self._memory, self.adapter.decision
        for item in happened:
            if isinstance(item, Change):
                self._reason = item.reason
            elif isinstance(item, DriveEnd):
                self._news.append(memory.save(settings, decision, item.counts, finished=True))
            elif isinstance(item, Step):
                if settings["mode"] == "train" and self._is_at_train_level(item):
                    self._trained += float(item.seconds)
                if memory.drove(float(item.driven), taught=bool(item.seconds or item.collisions)):
                    counts = self.adapter.counts
                    self._news.append(memory.save(settings, decision, counts, finished=False))

    def _guarded(self, action: Callable[..., Any], *args: object, **named: object) -> None:
        if self.fault:
            return
        try:
            if happened := action(*args, **named):
                self._digest(happened)
        except Exception as error:  # noqa: BLE001 - no fault may reach the command path
            self.fault = f"{type(error).__name__}: {error}"
            self._news.append(Fault(self.fault))
