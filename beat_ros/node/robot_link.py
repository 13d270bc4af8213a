"""`beat_node` on a robot: joins the topics to the command path and to the learning path."""

import math
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool

from beat_core.robot.adapter import Change
from beat_core.robot.learning_path import Fault, LearningPath
from beat_core.robot.observer.motion import yaw_of
from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import CommandPath
from beat_core.teleop.intent import Six
from beat_core.teleop.pad import ADVICE, Pad
from beat_core.teleop.status import status
from beat_ros.base import RELIABLE, SENSOR, BaseNode
from beat_ros.node.loader import Loader, read_at_start
from beat_ros.node.optional_topics import OptionalTopics
from beat_ros.node.outputs import STATUS_EVERY, Belief, Outputs, six_of
from beat_ros.node.store_link import StoreLink
from beat_ros.node.wiring import Wiring, check_topic_names

if TYPE_CHECKING:
    from beat_ros.node.lidar.scan_link import ScanLink

TICK = 0.15  # seconds
TICK_WITH_JOY = 0.09  # while Joy flows it brings the ticks along, which saves waking for them
NOTICEABLE = 0.005  # a ramp's progress is published in steps of this


class RobotLink:
    """Each callback converts a message, calls the core and publishes. Commands go out first."""

    def __init__(
        self, node: BaseNode, outputs: Outputs, settings: Settings, show: Callable[[Settings], None]
    ) -> None:
        self._node, self._outputs, self._show = node, outputs, show
        self._store = StoreLink(node.journal)
        self._learning = LearningPath(settings, read_at_start(settings, self._store))
        self._overrides = self._learning.adapter.observer.overrides
        self._pad = Pad(settings, node.journal.warn)
        self._path = CommandPath(settings, self._learning.level, ADVICE, node.journal.warn)
        self.files = Loader(self._learning, self._store)
        self._clock = node.get_clock()
        self._shown = settings
        self._published = self._status_at = self._ticked_at = -math.inf
        self._optional = OptionalTopics(node, self._on_mux, self._on_stop)
        self._wiring = Wiring(node, self._pad, self._path, self._learning)
        check_topic_names(node, settings)
        self._optional.follow(settings)
        self._scans: ScanLink | None = None
        self._follow_lidars(settings)
        self._publish_sensitivity()
        self._joy = node.quiet_subscription(Joy, "joy", self._on_joy, RELIABLE)
        node.quiet_subscription(Odometry, "odom", self._on_odom, SENSOR)
        node.quiet_subscription(Bool, "collision", self._on_collision, SENSOR)
        self._timer = node.every(TICK, self._on_tick)
        for problem in filter(None, [*settings.warnings(), self.files.problem()]):
            node.journal.warn(problem)

    @property
    def settings(self) -> Settings:
        """The settings in force."""
        return self._learning.settings

    def configure(self, settings: Settings) -> None:
        """Apply new settings, or raise BeatError and change nothing."""
        check_topic_names(self._node, settings)
        self._learning.configure(settings, self.files.loaded_for(settings))
        self._pad.configure(settings)
        self._send_unasked(self._path.configure(settings))
        self._optional.follow(settings)
        self._follow_lidars(settings)
        self._update_level()

    def halt(self) -> None:
        """Stop the robot, and keep it still until the stick has been centred."""
        self._send_unasked(self._path.halt())
        # Messages that were queued for the old subscription, a centred stick among them, are lost.
        self._node.destroy_subscription(self._joy)
        self._joy = self._node.quiet_subscription(Joy, "joy", self._on_joy, RELIABLE)

    def reset(self) -> None:
        """Start afresh for a new operator, and take up any model that `beat restore` put back."""
        self._learning.reset()
        self.files.outdated = True
        self._update_level()

    def describe(self) -> str:
        """Return the mapping, limits and model in one line."""
        settings, loaded = self.settings, self._learning.loaded
        use = "guarding" if settings.is_guarded else "watching, but not guarding,"
        lidar = f"; {use} {settings.footprint}" if settings.footprint else ""
        return (
            f"{settings.describe()}{lidar}; limits {settings.limits}; mode {settings['mode']} at "
            f"{self._learning.level:g}; model: {loaded.source} with {len(loaded.model.prior)} types"
        )

    def close(self) -> None:
        """Save the drive and the profile."""
        self._learning.end_drive()
        self._update_level()
        self._store.close()

    def _follow_lidars(self, settings: Settings) -> None:
        if settings.footprint and not self._scans:
            from beat_ros.node.lidar.scan_link import ScanLink

            self._scans = ScanLink(self._node, self._path, self._after_scan)
        if self._scans:
            self._scans.configure(settings)

    def _on_joy(self, message: Joy) -> None:
        now, path, learning = time.monotonic(), self._path, self._learning
        intent = self._pad.read(now, message.axes, message.buttons)
        self._outputs.command(path.drive(now, intent, learning.level))
        button = self._pad.level_button(message.buttons)
        if button == "reset_button":
            self.reset()
        elif button:
            learning.press(button)
        learning.follow(self._node_time(), path)
        if (
            button
            or now - self._ticked_at > TICK_WITH_JOY
            or path.deadline < self._ticked_at + TICK
        ):
            self._on_tick()
        elif abs(path.sensitivity - self._published) > NOTICEABLE:
            self._publish_sensitivity()

    def _on_odom(self, message: Odometry) -> None:
        pose, twist = message.pose.pose, message.twist.twist
        at, linear = pose.position, twist.linear
        motion = (at.x, at.y, yaw_of(pose.orientation), linear.x, twist.angular.z, linear.y)
        now = time.monotonic()
        if lookout := self._path.lookout:
            lookout.feel(now, complex(linear.x, linear.y), twist.angular.z)
        self._learning.odom(now, self._node_time(), *motion)

    def _on_collision(self, message: Bool) -> None:
        self._learning.collision(self._node_time(), touching=message.data)

    def _on_stop(self, message: Bool) -> None:
        self._overrides.stop(self._node_time(), raised=message.data)

    def _on_mux(self, message: Twist | TwistStamped) -> None:
        self._overrides.heard(self._node_time(), six_of(getattr(message, "twist", message)))

    def _on_tick(self) -> None:
        now = self._ticked_at = time.monotonic()
        self._send_unasked(self._path.tick(now, self._learning.level))
        self.files.poll(now)
        self._update_level()
        if self._path.sensitivity != self._published:
            self._publish_sensitivity()
        blindness = self._scans.tick(now) if self._scans else ""
        self._outputs.tell_operator(status(self._path, self._learning.level, blindness))
        if self._shown is not self.settings:
            self._shown = self.settings
            self._show(self._shown)
        if now - self._status_at >= STATUS_EVERY:
            self._status_at = now
            self._optional.follow(self.settings)
            self._publish_status(now, blindness)
        # Wake exactly at the joystick's deadline, if that comes before the next tick.
        period = min(max(self._path.deadline - time.monotonic(), 0.002), TICK)
        self._timer.timer_period_ns = round(1e9 * period)
        self._timer.reset()

    def _send_unasked(self, command: Six | None) -> None:
        """Publish what the command path does by itself. Such a stop must not pass for a stall."""
        if command:
            self._outputs.command(command)
            self._learning.follow(self._node_time(), self._path)

    def _after_scan(self, command: Six | None) -> None:
        self._outputs.command(command)
        self._learning.watch(self._node_time(), self._path)

    def _update_level(self) -> None:
        for news in self._learning.update(time.monotonic(), self._node_time()):
            if isinstance(news, Change):
                self._outputs.change(news.previous, news.current, news.reason)
                self._optional.rumble(0.3 if news.current > news.previous else 0.8)
            elif isinstance(news, Fault):
                holds = f"driving on at {self._learning.level:g} until ~/reset"
                self._node.journal.warn(f"adaptation failed ({news.cause}); {holds}")
            else:
                self._store.save(news)

    def _node_time(self) -> float:
        """Return simulated time if it is in use; else steady time, which no one can set."""
        if self._clock.ros_time_is_active:
            return float(self._clock.now().nanoseconds / 1e9)
        return time.monotonic()

    def _publish_sensitivity(self) -> None:
        self._published = self._path.sensitivity
        self._outputs.sensitivity(self._published)

    def _publish_status(self, now: float, blindness: str) -> None:
        learning, adapter, interlock = self._learning, self._learning.adapter, self._path.interlock
        model = learning.loaded.model
        best = [model.levels[level] for level in adapter.decision.losses.argmin(axis=1)]
        belief = Belief(model.types, adapter.posterior.tolist(), best)
        values = {
            "mode": self.settings["mode"],
            "level": learning.level,
            "sensitivity": self._path.sensitivity,
            "adapter_level": adapter.level,
            "held": learning.held is not None,
            "armed": interlock.armed,
            "joy_age": f"{now - interlock.heard_at:.3f}",
            "odom_age": f"{now - learning.odom_at:.3f}",
            "events": adapter.events,
            "model": learning.loaded.source,
            "operator": self.settings["operator"],
        }
        problems, early = self._wiring.problems(now, self._node_time(), blindness)
        problems += self._scans.lateness() if self._scans else []
        unsaved = self._store.problem(self.settings["data_dir"])
        problems += filter(None, [self.files.problem(), unsaved])
        self._outputs.status(belief, values, problems, early)
