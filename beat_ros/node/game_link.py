"""`beat_node` in the game.

A simulated joystick echoes the stamp of the frame that it answers, and gives the sensitivity that
it saw as its third axis; it is obeyed only if both are current, and only once, since the game
moves for each command. A person's joystick sets the heading along which the ball rolls on.
"""

import math
import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.qos import QoSProfile
from sensor_msgs.msg import Joy

from beat_core.bayes.belief import checked_prior
from beat_core.bayes.selectors import Fixed
from beat_core.errors import BeatError
from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.live import Pilot, heading_of, sensitivity_of, speed_of
from beat_core.game.settings import BALLS
from beat_core.game.solved import EVEN_PRIOR, Method, SolvedGame
from beat_core.settings.declaration import Value
from beat_core.settings.parameters import AXES, GAME, YAW, Settings, X
from beat_core.teleop.intent import ZERO
from beat_core.teleop.pad import Pad
from beat_ros.base import BaseNode
from beat_ros.node.outputs import STATUS_EVERY, Belief, Outputs
from beat_ros.sim import game_messages

LEFT_STICK = {AXES[X]: 1, AXES[YAW]: 0}
BACKLOG = QoSProfile(depth=100)  # a frame that is pushed out of the queue is lost as evidence


class GameLink:
    """Each callback converts a message, calls the `Pilot` and publishes."""

    def __init__(
        self, node: BaseNode, outputs: Outputs, settings: Settings, values: Mapping[str, Value]
    ) -> None:
        self._outputs, self._values, self._warn = outputs, values, node.journal.warn
        self._field = load_field(values["map"])
        self._game = SolvedGame(Board(self._field), values["user"])
        self._rng = np.random.default_rng(values["seed"])
        self._pilot = Pilot(self._field, self._method(settings), settings["period"])
        self._use(settings)
        self._published_speed = self._pilot.speed
        self._waiting: Joy | None = None  # an answer that has overtaken its frame
        self._rolling: int | None = None  # a person's heading
        self._heard_at = self._obeyed_at = -math.inf
        self._publish()
        node.create_subscription(Joy, "joy", self._on_joy, BACKLOG)
        node.create_subscription(Odometry, "odom", self._on_odom, BACKLOG)
        node.every(0.1, self._on_tick)

    def configure(self, settings: Settings) -> None:
        """Apply new settings, or raise BeatError and change nothing."""
        self._pilot.use(self._method(settings), settings["period"])
        self._use(settings)
        self._publish()

    def reset(self) -> None:
        """Start afresh for a new player."""
        self._pilot = Pilot(self._field, self._method(self.settings), self.settings["period"])
        self._publish()

    def describe(self) -> str:
        """Return the set-up in one line."""
        return f"model: the game on map {self._values['map']}; selector {self.settings['selector']}"

    def close(self) -> None:
        """Keep nothing."""

    def _use(self, settings: Settings) -> None:
        self.settings = settings
        self._pad = Pad(settings if settings.mapped else settings.changed(LEFT_STICK), self._warn)

    def _method(self, settings: Settings) -> Method:
        if settings["model"] != GAME or settings["mode"] == "train":
            raise BeatError("a node that plays the game keeps model 'game', and has no train mode")
        ball = self._values["true_ball"]
        true_type = BALLS.index(ball) if ball else None
        prior = checked_prior(settings["prior"], len(BALLS)) if settings["prior"] else EVEN_PRIOR
        selector, epsilon = settings["selector"], settings["epsilon"]
        method = self._game.method(selector, self._rng, true_type, prior, epsilon)
        if settings["mode"] == "adapt":
            return method
        return replace(method, selector=Fixed(speed_of(settings["fixed_sensitivity"])))

    def _on_odom(self, message: Odometry) -> None:
        frame = game_messages.frame_of(message, self._field)
        if frame is None:
            self._warn("ignoring odometry that is not from game_node on this map")
            return
        if self._pilot.see(frame):
            self._publish()
            self._rolling = self._rolling if frame.step else None
            waiting, self._waiting, self._obeyed_at = self._waiting, None, -math.inf
            if waiting:
                self._on_joy(waiting)
        if self._rolling is not None:  # a repeated frame means that the last command was lost
            self._outputs.command(game_messages.command_of(self._rolling, self._pilot.speed))

    def _on_joy(self, message: Joy) -> None:
        frame, stick = self._pilot.frame, self._pad.stick(message.axes)
        heading = heading_of(-stick[YAW], stick[X]) if stick else None
        self._heard_at = time.monotonic()
        if heading is None:
            return
        if message.header.frame_id == game_messages.FRAME_ID:
            stamp = game_messages.stamp_of(message.header.stamp)
            if not frame or stamp > frame.stamp:
                self._waiting = message
            elif stamp == frame.stamp and speed_of(message.axes[-1]) == self._pilot.speed:
                self._obey(stamp, heading)
        elif frame:
            self._rolling = heading
            self._outputs.command(game_messages.command_of(heading, self._pilot.speed))

    def _obey(self, stamp: tuple[int, int], heading: int) -> None:
        """Send a frame's command, and send it again only when the game may be asking again."""
        if self._heard_at - self._obeyed_at > game_messages.ASK_AGAIN_AFTER / 2:
            self._obeyed_at = self._heard_at
            self._pilot.answered(stamp, heading, self._pilot.speed)
            self._outputs.command(game_messages.command_of(heading, self._pilot.speed))

    def _on_tick(self) -> None:
        if time.monotonic() - self._published_at > STATUS_EVERY:
            self._publish()
        timeout = self.settings["joy_timeout"] or math.inf
        if self._rolling is not None and time.monotonic() - self._heard_at > timeout:
            self._rolling = None
            self._outputs.command(ZERO)

    def _publish(self) -> None:
        pilot, before = self._pilot, self._published_speed
        self._published_at, self._published_speed = time.monotonic(), pilot.speed
        level = sensitivity_of(pilot.speed)
        best = [sensitivity_of(speed) for speed in self._game.loss.argmin(axis=1)]
        belief = Belief([f"ball {ball}" for ball in BALLS], pilot.posterior, best)
        if pilot.speed != before:
            likeliest = int(np.argmax(belief.probability))
            why = f"{belief.types[likeliest]} is {belief.probability[likeliest]:.0%} likely"
            reason = f"selector {self.settings['selector']}; {why}"
            self._outputs.change(sensitivity_of(before), level, reason)
        self._outputs.sensitivity(level)
        values = {"selector": self.settings["selector"], "level": level, "steps": pilot.steps}
        self._outputs.status(belief, values, [])
