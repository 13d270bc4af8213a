"""What all four nodes share: reading parameters, starting, and ending cleanly."""

import array
import signal
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import rclpy
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter as RosParameter
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from beat_core.errors import BeatError, suggestion
from beat_core.settings.declaration import Parameter, Value
from beat_core.settings.layers import Section
from beat_ros import signals
from beat_ros.arguments import split_arguments
from beat_ros.console import NO_LOG_FILE, keep_console_style, unblocked_console
from beat_ros.isolation import SIM_NAMESPACE
from beat_ros.log import Log

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
SENSOR = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)  # hears either kind
RELIABLE = QoSProfile(depth=10)
SENSITIVITY = "beat_node/sensitivity"
LEAVE_WITHIN = 3  # seconds; destroying a node can hang when its peers leave at the same moment


class BaseNode(Node):  # type: ignore[misc]
    """A node whose parameter files are read by `params_file`, not by rcl.

    Attributes:
        finished: Set it to end the process.
        journal: A log that never waits.
    """

    def __init__(self, name: str, namespace: str | None = None) -> None:
        super().__init__(name, namespace=namespace)
        self.finished = False
        self.journal = Log(self.get_logger())

    def every(self, seconds: float, callback: Callable[[], None]) -> Any:  # noqa: ANN401
        """Return a timer on the steady clock, which runs even when simulated time stands still."""
        return self.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def quiet_publisher(self, kind: type, topic: str, qos: QoSProfile) -> Any:  # noqa: ANN401
        """Return a publisher with no QoS event handler, each of which slows every spin."""
        quiet = PublisherEventCallbacks(use_default_callbacks=False)
        return self.create_publisher(kind, topic, qos, event_callbacks=quiet)

    def quiet_subscription(
        self, kind: type, topic: str, callback: Callable[[Any], None], qos: QoSProfile
    ) -> Any:  # noqa: ANN401
        """Return a subscription with no QoS event handler."""
        quiet = SubscriptionEventCallbacks(use_default_callbacks=False)
        return self.create_subscription(kind, topic, callback, qos, event_callbacks=quiet)

    def declare(
        self, table: Mapping[str, Parameter], value: Callable[[str], Value], *, live: bool
    ) -> None:
        """Declare parameters with their descriptions and ranges."""
        declarations = [(n, to_ros(value(n)), _descriptor(p, live=live)) for n, p in table.items()]
        for name, initial, descriptor in declarations:
            self.declare_parameter(name, initial, descriptor, ignore_override=True)

    def use_ros_parameters(self, values: Mapping[str, Any]) -> None:
        """Pass on the one parameter that belongs to ROS."""
        if "use_sim_time" in values:
            wanted = Parameter("use_sim_time", default=False, description="")
            value = wanted.checked(values["use_sim_time"])
            self.set_parameters([RosParameter("use_sim_time", value=value)])

    def halt(self) -> None:
        """Do what must be done before the process is suspended, and after it is continued."""

    def close(self) -> None:
        """Do what must be done while messages can still leave."""


class SimNode(BaseNode):
    """A simulator's node. It refuses the root namespace, where a real robot might listen."""

    def __init__(
        self, name: str, table: Mapping[str, Parameter], sections: Sequence[Section]
    ) -> None:
        super().__init__(name, SIM_NAMESPACE)
        if self.get_namespace() == "/":
            raise BeatError("a simulator needs a namespace, so that it cannot drive a real robot")
        mine = (s.values for s in sections if s.is_for(self.get_fully_qualified_name()))
        given = {name: value for values in mine for name, value in values.items()}
        for unknown in given.keys() - {*table, "use_sim_time"}:
            self.journal.warn(f"there is no parameter {unknown!r}{suggestion(unknown, table)}")
        self.values = checked_values(table, given)
        self.declare(table, self.values.__getitem__, live=False)


def checked_values(table: Mapping[str, Parameter], given: Mapping[str, Any]) -> dict[str, Value]:
    """Return every parameter's value."""
    return {name: p.checked(given.get(name, p.default)) for name, p in table.items()}


def to_ros(value: Value) -> Value:
    """Return a value in a form that rclpy can type."""
    return list(value) if isinstance(value, tuple) else value


def from_ros(value: Value) -> Value:
    """Return a parameter's value in a form that the core can check."""
    return list(value) if isinstance(value, array.array) else value


def _descriptor(parameter: Parameter, *, live: bool) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=parameter.description + ("" if live else " Read-only."),
        additional_constraints=parameter.allowed,
        read_only=not live,
        dynamic_typing=live,  # so that 1 is taken for 1.0; `Parameter.checked` does the checking
    )
    low, high = parameter.low, parameter.high
    if type(parameter.default) is int:
        descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
    elif isinstance(parameter.default, float | tuple) and not parameter.is_names:
        span = FloatingPointRange(from_value=float(low), to_value=float(high))
        descriptor.floating_point_range = [span]
    return descriptor


def run(name: str, make: Callable[[list[Section]], BaseNode]) -> None:
    """Spin a node until it finishes or is signalled. Bad input exits 2 with one line."""
    # Nothing moves before the node spins, so until then a signal ends the process outright. No
    # handler could run while a file is being read from a hung mount.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    keep_console_style()
    with ExitStack() as stack:
        try:
            sections, arguments = split_arguments(sys.argv[1:], name)
            # rclpy's own handlers would shut the context down before a last stop could leave.
            rclpy.init(
                args=[*arguments, "--ros-args", NO_LOG_FILE],
                signal_handler_options=SignalHandlerOptions.NO,
            )
            node = make(sections)
            # Not sooner, or the last words of a middleware that cannot start would be lost.
            stack.enter_context(unblocked_console(name, log_file=NO_LOG_FILE not in arguments))
            _spin(node)
        except BeatError as error:
            sys.stderr.write(f"{name}: {error}\n")
            sys.exit(2)
        except Exception:  # noqa: BLE001 - it must be printed while the console is relayed
            traceback.print_exc()
            sys.exit(1)


def _spin(node: BaseNode) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    node.journal.start()
    node.journal.flush()
    signals.catch()
    try:
        while not node.finished:
            if not (caught := signals.pending()):
                executor.spin_once()  # each node has a timer, so this returns often
            elif signals.PAUSING.issuperset(caught):
                node.halt()
                number = caught.pop(0)
                if number in signals.SUSPENDING and not caught:
                    signals.suspend(number)
            else:
                break
    finally:
        node.close()
        node.journal.flush()
        signals.kill_after(LEAVE_WITHIN)
        node.destroy_node()
        rclpy.shutdown()
        signals.kill_after(0)
