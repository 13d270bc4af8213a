"""Everything that `beat_node` publishes, for the game and for a robot alike."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from std_msgs.msg import Float64, String

from beat_core.settings.parameters import Settings
from beat_core.teleop.intent import ZERO, Six
from beat_core.teleop.tuning import STOP_REPEATS
from beat_ros import signals
from beat_ros.base import LATCHED, RELIABLE, BaseNode
from beat_ros.log import printable

try:
    from beat_teleop import msg as typed
except ImportError:  # a pip install has no messages of its own
    typed = None

STATUS_EVERY = 1.0  # seconds
ACK_WAIT = 0.5


class Belief(NamedTuple):
    """One entry a type."""

    types: Sequence[str]
    probability: Sequence[float]
    best_sensitivity: Sequence[float]


def six_of(twist: Twist) -> Six:
    """Return a twist's numbers."""
    return [getattr(part, axis) for part in (twist.linear, twist.angular) for axis in "xyz"]


class Outputs:
    """The node's publishers."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self.cmd_vel: Any = None
        self._message = TwistStamped()  # reused: building one costs more than publishing it
        self._stamped = False
        self._zeros_owed = 0  # to a base that has been told to move
        self._sensitivity = node.quiet_publisher(Float64, "~/sensitivity", LATCHED)
        self._status, self._told = node.quiet_publisher(String, "~/status", LATCHED), ""
        self._diagnostics = node.quiet_publisher(DiagnosticArray, "/diagnostics", RELIABLE)
        self._problems: Sequence[str] = ()
        if typed:
            self._belief = node.quiet_publisher(typed.Belief, "~/belief", LATCHED)
            self._change = node.quiet_publisher(
                typed.SensitivityChange, "~/sensitivity_change", RELIABLE
            )

    def configure(self, settings: Settings) -> None:
        """Advertise `cmd_vel` with the right type, or not at all."""
        stamped, wanted = settings["publish_stamped_twist"], settings["publish_cmd_vel"]
        if self.cmd_vel and (stamped != self._stamped or not wanted):
            self.flush()
            self._node.destroy_publisher(self.cmd_vel)
            self.cmd_vel = None
        if wanted and not self.cmd_vel:
            kind = TwistStamped if stamped else Twist
            self.cmd_vel = self._node.create_publisher(kind, "cmd_vel", RELIABLE)
        self._stamped, self._message.header.frame_id = stamped, settings["frame"]

    def command(self, command: Six | None) -> None:
        """Publish a command, if there is one. Once a signal has come, only a stop is sent."""
        if command is None or self.cmd_vel is None or (any(command) and signals.pending()):
            return
        twist = self._message.twist
        linear, angular = twist.linear, twist.angular
        linear.x, linear.y, linear.z, angular.x, angular.y, angular.z = command
        if self._stamped:
            self._message.header.stamp = self._now()
        self.cmd_vel.publish(self._message if self._stamped else twist)
        self._zeros_owed = 1 + STOP_REPEATS if any(command) else self._zeros_owed - 1

    def flush(self) -> None:
        """Send at once what is left of a stop and its repeats, and wait until that has arrived."""
        if self.cmd_vel:
            while self._zeros_owed > 0:
                self.command(ZERO)
            self.cmd_vel.wait_for_all_acked(Duration(seconds=ACK_WAIT))

    def sensitivity(self, value: float) -> None:
        """Publish the sensitivity in force."""
        self._sensitivity.publish(Float64(data=float(value)))

    def tell_operator(self, sentence: str) -> None:
        """Publish `~/status`, if it has changed."""
        if sentence != self._told:
            self._told = sentence
            self._status.publish(String(data=printable(sentence)))

    def change(self, previous: float, current: float, reason: str) -> None:
        """Say that the level has changed, and why."""
        self._node.journal.info(f"sensitivity {previous:.2f} -> {current:.2f}: {reason}")
        if typed:
            change = typed.SensitivityChange(
                previous=float(previous), current=float(current), reason=reason
            )
            change.header.stamp = self._now()
            self._change.publish(change)

    def status(
        self,
        belief: Belief,
        values: Mapping[str, object],
        problems: Sequence[str],
        unlogged: Sequence[str] = (),
    ) -> None:
        """Publish the posterior and /diagnostics, and log each problem when it appears."""
        if typed:
            message = typed.Belief(**{name: list(v) for name, v in belief._asdict().items()})
            message.header.stamp = self._now()
            self._belief.publish(message)
        for problem in problems:
            if problem not in self._problems:
                self._node.journal.warn(problem)
        self._problems, problems = problems, [*problems, *unlogged]
        posterior = json.dumps(dict(zip(belief.types, belief.probability, strict=True)))
        status = DiagnosticStatus(
            level=DiagnosticStatus.WARN if problems else DiagnosticStatus.OK,
            name=self._node.get_fully_qualified_name(),
            hardware_id="beat_teleop",
            message=printable("; ".join(problems)) or "OK",
            values=[
                KeyValue(key=k, value=printable(str(v)))
                for k, v in {**values, "belief": posterior}.items()
            ],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = self._now()
        self._diagnostics.publish(message)

    def _now(self) -> Any:  # noqa: ANN401
        return self._node.get_clock().now().to_msg()
