"""A pad that drives the command path and the learning path as the node does, with no ROS."""

import numpy as np

from beat_core import Model
from beat_core.robot.adapter import Change
from beat_core.robot.learning_path import LearningPath
from beat_core.robot.memory import Loaded
from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import CommandPath
from beat_core.teleop.intent import ZERO
from beat_core.teleop.pad import ADVICE, Pad

BASE = {
    "axis_linear.x": 1,
    "axis_angular.yaw": 0,
    "scale_linear.x": 2,
    "scale_angular.yaw": 3,
    "enable_button": 0,
}


def starter_for(settings):
    return Loaded(Model.starter(*settings.limits.pair))


class Bench:
    """Sends Joy at 20 Hz."""

    def __init__(self, loaded=None, **values):
        self.now, self.x, self.warnings, self.news = 0.0, 1.0, [], []
        chosen = Settings().changed({**BASE, "mode": "fixed", **values})
        self.learning = LearningPath(chosen, loaded)
        self.adapter = self.learning.adapter
        self.pad = Pad(chosen, self.warnings.append)
        self.path = CommandPath(chosen, self.learning.level, ADVICE, self.warnings.append)

    @property
    def levels(self):
        return [news.current for news in self.news if isinstance(news, Change)]

    def send(self, axes, buttons=(1, 0, 0, 0), after=0.05):
        self.now += after
        intent = self.pad.read(self.now, axes, buttons)
        command = self.path.drive(self.now, intent, self.learning.level)
        button = self.pad.level_button(buttons)
        if button == "reset_button":
            self.learning.reset()
        elif button:
            self.learning.press(button)
        self.learning.follow(self.now, self.path)
        self.update()
        return command

    def tick(self, after):
        self.now += after
        command = self.path.tick(self.now, self.learning.level)
        if command:
            self.learning.follow(self.now, self.path)
        self.update()
        return command

    def update(self):
        self.news += self.learning.update(self.now, self.now)

    def odom(self, x, speed):
        self.learning.odom(self.now, self.now, x, 0, 0, speed, 0, 0)

    def hold(self, forward, seconds, buttons=(1, 0, 0, 0)):
        commands = [self.send([0, forward], buttons) for _ in range(round(seconds * 20))]
        return np.array([(command or ZERO)[0] for command in commands])

    def set(self, *, read=True, **values):
        chosen = self.learning.settings.changed(values)
        self.learning.configure(chosen, starter_for(chosen) if read else None)
        self.pad.configure(chosen)
        self.update()
        return self.path.configure(chosen)


def centred(**values):
    bench = Bench(**values)
    bench.send([0, 0])
    return bench
