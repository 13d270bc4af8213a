"""The ball game as a robot: commands in, odometry out."""

import math
import time
from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from std_msgs.msg import Bool, Float64MultiArray
from visualization_msgs.msg import Marker, MarkerArray

from beat_core.game.field import load_field
from beat_core.game.live import Referee
from beat_core.game.settings import BALL, MAP, SEED
from beat_core.settings.declaration import Parameter, table
from beat_core.settings.layers import Section
from beat_ros.base import LATCHED, RELIABLE, SimNode, run
from beat_ros.sim import game_messages, markers
from beat_ros.sim.game_messages import ASK_AGAIN_AFTER, FRAME_ID, UNITS

PARAMETERS = table(
    MAP,
    BALL,
    SEED,
    Parameter("episodes", 0, "Episodes to play before exiting; 0 for no end.", 0, 100_000),
    Parameter("tick", 0.1, "Seconds a step.", 0.001, 10),
    Parameter("lock_step", True, "Wait for a command each step. False rolls on, for a person."),
)


class GameNode(SimNode):
    """Moves the ball at most once a tick."""

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__("game_node", PARAMETERS, sections)
        self._field = load_field(self.values["map"])
        rng = np.random.default_rng(self.values["seed"])
        # Episodes are numbered by the clock, so that a restarted game is never taken for old news.
        self._referee = Referee(self._field, self.values["ball"], rng, int(time.time()))
        self._move: tuple[int, int] | None = None
        self._sent_at = -math.inf
        self._odom = self.create_publisher(Odometry, "odom", RELIABLE)
        self._collision = self.create_publisher(Bool, "collision", RELIABLE)
        self._losses = self.create_publisher(Float64MultiArray, "~/losses", LATCHED)
        self._markers = self.create_publisher(MarkerArray, "markers", LATCHED)
        self._scenery = self._draw_field()
        self.create_subscription(Twist, "cmd_vel", self._on_command, RELIABLE)
        self.every(self.values["tick"], self._on_tick)

    def close(self) -> None:
        """Let the last frame arrive."""
        for publisher in (self._odom, self._losses):
            publisher.wait_for_all_acked(Duration(seconds=1))

    def _on_command(self, message: Twist) -> None:
        self._move = game_messages.move_of(message.linear.x, message.linear.y)

    def _on_tick(self) -> None:
        referee = self._referee
        if self._move is None:
            if time.monotonic() - self._sent_at > ASK_AGAIN_AFTER:
                self._publish()
            return
        self._collision.publish(Bool(data=referee.move(*self._move).collided))
        self._publish()
        if self.values["lock_step"] or referee.arrived:
            self._move = None
        if referee.arrived:
            self.get_logger().info(f"episode {len(referee.losses)}: loss {referee.loss:.2f}")
            self._losses.publish(Float64MultiArray(data=referee.losses))
            self.finished = len(referee.losses) == self.values["episodes"]
            if not self.finished:
                referee.begin(max(referee.frame.episode + 1, int(time.time())))
                self._publish()

    def _publish(self) -> None:
        frame, self._sent_at = self._referee.frame, time.monotonic()
        self._odom.publish(game_messages.odometry_of(frame, self._field))
        at, size = self._field.centres[:, frame.cell] / UNITS, [2 * self.values["ball"] / UNITS] * 2
        ball = markers.marker(FRAME_ID, "ball", Marker.CYLINDER, at.tolist(), size, markers.RED)
        self._markers.publish(MarkerArray(markers=[*self._scenery, ball]))

    def _draw_field(self) -> list[Marker]:
        field, (width, height) = self._field, self._field.size
        edges = [
            (-10, -10, width + 10, 0),
            (-10, height, width + 10, height + 10),
            (-10, 0, 0, height),
            (width, 0, width + 10, height),
        ]
        shapes = []
        for n, box in enumerate([field.goal_box, *edges, *field.walls]):
            low, high = np.reshape(box, (2, 2)) / UNITS
            name, colour = (f"wall {n}", markers.GREY) if n else ("goal", markers.GREEN)
            centre = (low + high) / 2
            size = np.maximum(high - low, 0.01)
            shapes.append(markers.marker(FRAME_ID, name, Marker.CUBE, centre, size, colour))
        return shapes


def main() -> None:
    """Run the node."""
    run("game_node", GameNode)
