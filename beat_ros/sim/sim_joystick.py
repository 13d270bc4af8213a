"""A simulated person at a joystick, for the game or for the simulated robot."""

from collections.abc import Sequence

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Joy
from std_msgs.msg import Float64, Float64MultiArray

from beat_core.game.field import load_field
from beat_core.game.live import simulated_player, speed_of
from beat_core.game.rules import HEADINGS
from beat_core.game.settings import BALL, MAP, USER
from beat_core.settings.declaration import Parameter, table
from beat_core.settings.layers import Section
from beat_core.settings.limits import Limits
from beat_core.sim.single import typical_operator
from beat_core.sim.world import View
from beat_ros.base import LATCHED, RELIABLE, SENSITIVITY, SimNode, run
from beat_ros.sim import game_messages
from beat_ros.sim.sim_robot import ROBOT, VIEW_TOPIC

PARAMETERS = ROBOT | table(
    Parameter("drives", "game", "What the joystick drives.", choices=("game", "robot")),
    MAP,
    BALL,
    USER,
    Parameter("skill", 0.5, "On the robot: 0 is the clumsiest operator, 1 the best.", 0, 1),
    Parameter("link_delay", 0.0, "On the robot: the seconds that the stick is late.", 0, 2),
)


class SimJoystick(SimNode):
    """Axis 0 is left and axis 1 is forward, as on a pad's left stick. Button 0 is held."""

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__("sim_joystick", PARAMETERS, sections)
        values = self.values
        self._sensitivity: float | None = None
        self._odometry: Odometry | None = None
        self._joy = self.create_publisher(Joy, "joy", RELIABLE)
        if values["drives"] == "game":
            self._field = load_field(values["map"])
            ball, user, seed = values["ball"], values["user"], values["seed"]
            self._player = simulated_player(self._field, ball, user, seed)
            self.create_subscription(Odometry, "odom", self._on_frame, RELIABLE)
        else:
            limits, habits = Limits(values["max_speed"], values["max_turn_rate"]), values["seed"]
            self._operator = typical_operator(values["skill"], limits, habits, values["link_delay"])
            self.create_subscription(Float64MultiArray, VIEW_TOPIC, self._on_view, RELIABLE)
        self.create_subscription(Float64, SENSITIVITY, self._on_sensitivity, LATCHED)
        self.every(0.1, lambda: None)  # wakes the executor, so that a signal is noticed

    def _on_sensitivity(self, message: Float64) -> None:
        changed, self._sensitivity = message.data != self._sensitivity, message.data
        if changed and self._odometry:
            self._on_frame(self._odometry)

    def _on_frame(self, message: Odometry) -> None:
        latest = game_messages.stamp_of((self._odometry or message).header.stamp)
        if game_messages.stamp_of(message.header.stamp) < latest:
            return  # it came late, and the frame to answer is still the newest
        self._odometry, frame = message, game_messages.frame_of(message, self._field)
        if frame and self._sensitivity and not self._field.goal[frame.cell]:
            east, north = HEADINGS[self._player(frame, speed_of(self._sensitivity))]
            axes = [float(-east), float(north), self._sensitivity]
            self._joy.publish(Joy(header=message.header, axes=axes, buttons=[1]))

    def _on_view(self, message: Float64MultiArray) -> None:
        if self._sensitivity:
            view = View(*np.array(message.data)[:, None])
            forward, steer = self._operator.act(view, self._sensitivity)
            joy = Joy(axes=[float(steer[0]), float(forward[0])], buttons=[1])
            joy.header.stamp = self.get_clock().now().to_msg()
            self._joy.publish(joy)


def main() -> None:
    """Run the node."""
    run("sim_joystick", SimJoystick)
