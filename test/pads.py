"""A pad that drives the command path and its adaptation, with no ROS."""

import numpy as np

from beat_core.robot.memory import read_files
from beat_core.robot.supervisor import Supervisor
from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import ZERO

BASE = {
    "axis_linear.x": 1,
    "axis_angular.yaw": 0,
    "scale_linear.x": 2,
    "scale_angular.yaw": 3,
    "enable_button": 0,
}


class Pad:
    """Drives a supervisor at 20 Hz."""

    def __init__(self, **values):
        self.now, self.x, self.warnings, self.changes = 0.0, 1.0, [], []
        chosen = Settings().changed({**BASE, "mode": "fixed", **values})
        self.core = Supervisor(
            chosen, None, self.warnings.append, lambda *change: self.changes.append(change)
        )

    def send(self, axes, buttons=(1, 0, 0, 0), after=0.05):
        self.now += after
        command = self.core.teleop.joy(self.now, axes, buttons)
        self.core.after_joy(self.now, self.now, buttons)
        self.core.tick(self.now, self.now)
        return command

    def hold(self, forward, seconds, buttons=(1, 0, 0, 0)):
        commands = [self.send([0, forward], buttons) for _ in range(round(seconds * 20))]
        return np.array([(command or ZERO)[0] for command in commands])

    def set(self, **values):
        chosen = self.core.settings.changed(values)
        return self.core.configure(chosen, read_files(chosen, None))


def centred(**values):
    pad = Pad(**values)
    pad.send([0, 0])
    return pad
