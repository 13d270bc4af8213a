"""`beat_node` on a robot."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from beat_core.robot.observer.motion import yaw_of
from beat_core.robot.supervisor import Supervisor
from beat_core.settings.parameters import Settings
from beat_ros.base import RELIABLE, SENSOR, BaseNode
from beat_ros.node import wiring
from beat_ros.node.keeper import Keeper
from beat_ros.node.loader import Loader, read_at_start
from beat_ros.node.optional_topics import OptionalTopics
from beat_ros.node.outputs import STATUS_EVERY, Belief, Outputs, six_of

TICK = 0.15  # seconds
TICK_WITH_JOY = 0.09  # while Joy flows it brings the ticks along, which saves waking for them
NOTICEABLE = 0.005  # a ramp's progress is published in steps of this


class RobotLink:
    """Each callback converts a message, calls the `Supervisor` and publishes."""

    def __init__(
        self, node: BaseNode, outputs: Outputs, settings: Settings, show: Callable[[Settings], None]
    ) -> None:
        self._node, self._outputs, self._show = node, outputs, show
        self._keeper = Keeper(outputs.warn, node.journal.info)
        found = read_at_start(settings, self._keeper)
        self._core = Supervisor(settings, self._keeper, outputs.warn, self._on_change, found)
        self.files = Loader(self._core, self._keeper)
        self._teleop = self._core.teleop
        self._clock = node.get_clock()
        self._shown: Settings | None = settings
        self._published = self._status_at = self._ticked_at = -math.inf
        self._optional = OptionalTopics(node, self._on_mux, self._on_stop)
        self._wiring = wiring.Wiring(node)
        wiring.check_topic_names(node, settings)
        self._optional.follow(settings)
        self._publish_sensitivity()
        self._joy = node.quiet_subscription(Joy, "joy", self._on_joy, RELIABLE)
        node.quiet_subscription(Odometry, "odom", self._on_odom, SENSOR)
        node.quiet_subscription(Bool, "collision", self._on_collision, SENSOR)
        self._timer = node.every(TICK, self._on_tick)
        for problem in filter(None, [*settings.warnings(), self.files.problem()]):
            outputs.warn(problem)

    @property
    def settings(self) -> Settings:
        """The settings in force."""
        return self._core.settings

    def configure(self, settings: Settings) -> None:
        """Apply new settings, or raise BeatError and change nothing."""
        wiring.check_topic_names(self._node, settings)
        self._outputs.command(self._core.configure(settings, self.files.found_for(settings)))
        self._after_stop()
        self._optional.follow(settings)

    def halt(self) -> None:
        """Stop the robot, and keep it still until the stick has been centred."""
        self._outputs.command(self._teleop.halt())
        self._after_stop()
        # Messages that were queued for the old subscription, a centred stick among them, are lost.
        self._node.destroy_subscription(self._joy)
        self._joy = self._node.quiet_subscription(Joy, "joy", self._on_joy, RELIABLE)

    def reset(self) -> None:
        """Start afresh for a new operator."""
        self._core.reset()

    def describe(self) -> str:
        """Return the mapping, limits and model in one line."""
        settings, adaptation = self.settings, self._core.adaptation
        return (
            f"{settings.describe()}; limits {settings.limits}; mode {settings['mode']} at "
            f"{self._teleop.target:g}; model: {adaptation.found.source} with "
            f"{len(adaptation.adapter.posterior)} types"
        )

    def close(self) -> None:
        """Save the drive and the profile."""
        self._core.close()
        self._keeper.close()

    def _on_joy(self, message: Joy) -> None:
        now = time.monotonic()
        self._outputs.command(self._teleop.joy(now, message.axes, message.buttons))
        self._core.after_joy(now, self._node_time(now), message.buttons)
        if now - self._ticked_at > TICK_WITH_JOY or self._teleop.deadline < self._ticked_at + TICK:
            self._on_tick()
        elif abs(self._teleop.scale - self._published) > NOTICEABLE:
            self._publish_sensitivity()

    def _on_odom(self, message: Odometry) -> None:
        now, pose, twist = time.monotonic(), message.pose.pose, message.twist.twist
        at, linear = pose.position, twist.linear
        motion = (at.x, at.y, yaw_of(pose.orientation), linear.x, twist.angular.z, linear.y)
        self._core.odom(now, self._node_time(now), *motion)

    def _on_collision(self, message: Bool) -> None:
        self._core.collision(self._node_time(time.monotonic()), touching=message.data)

    def _on_stop(self, message: Bool) -> None:
        self._core.stop_flag(time.monotonic(), raised=message.data)

    def _on_mux(self, message: Twist | TwistStamped) -> None:
        output = six_of(getattr(message, "twist", message))
        self._core.mux(self._node_time(time.monotonic()), output)

    def _on_change(self, previous: float, current: float, reason: str) -> None:
        self._outputs.change(previous, current, reason)
        self._optional.rumble(0.3 if current > previous else 0.8)

    def _on_tick(self) -> None:
        now = self._ticked_at = time.monotonic()
        self._outputs.command(self._teleop.tick(now))
        self._core.tick(now, self._node_time(now))
        self.files.poll(now, model_learned=self._keeper.poll())
        if self._teleop.scale != self._published:
            self._publish_sensitivity()
        if self._shown is not self.settings:
            self._shown = self.settings
            self._show(self._shown)
        if now - self._status_at >= STATUS_EVERY:
            self._status_at = now
            self._optional.follow(self.settings)
            self._publish_status(now)
        # Wake exactly at the joystick's deadline, if that comes before the next tick.
        period = round(1e9 * min(max(self._teleop.deadline - time.monotonic(), 0.002), TICK))
        self._timer.timer_period_ns = period
        self._timer.reset()

    def _after_stop(self) -> None:
        now = time.monotonic()
        self._core.after_stop(now, self._node_time(now))

    def _node_time(self, now: float) -> float:
        """Return simulated time if it is in use; else steady time, which no one can set."""
        if self._clock.ros_time_is_active:
            return float(self._clock.now().nanoseconds / 1e9)
        return now

    def _publish_sensitivity(self) -> None:
        self._published = self._teleop.scale
        self._outputs.sensitivity(self._published)

    def _publish_status(self, now: float) -> None:
        core, adapter = self._core, self._core.adaptation.adapter
        model = adapter.policy.model
        best = [model.levels[level] for level in model.best_levels]
        belief = Belief(model.types, adapter.posterior.tolist(), best)
        values = {
            "mode": self.settings["mode"],
            "level": self._teleop.target,
            "sensitivity": self._teleop.scale,
            "adapter_level": adapter.level,
            "held": core.held is not None,
            "armed": self._teleop.interlock.armed,
            "joy_age": f"{now - self._teleop.interlock.heard_at:.3f}",
            "odom_age": f"{now - core.odom_at:.3f}",
            "events": adapter.events,
            "model": core.adaptation.found.source,
            "operator": self.settings["operator"],
        }
        self._outputs.belief(belief)
        problems, early = self._wiring.problems(core, now, self._node_time(now))
        unsaved = self._keeper.problem(self.settings["data_dir"])
        problems += filter(None, [self.files.problem(), unsaved])
        self._outputs.status(belief, values, problems, early)
