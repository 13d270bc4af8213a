"""The topics that settings turn on, each made to fit whoever is at its other end."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JoyFeedback, JoyFeedbackArray
from std_msgs.msg import Bool

from beat_core.settings.parameters import Settings
from beat_ros.base import RELIABLE, SENSOR, BaseNode

TWISTS = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
FEEDBACKS = {
    "sensor_msgs/msg/JoyFeedback": JoyFeedback,  # joy
    "sensor_msgs/msg/JoyFeedbackArray": JoyFeedbackArray,  # joy_linux
}
FEEDBACK = "joy/set_feedback"


class _End(NamedTuple):
    topic: str
    kind: type
    qos: QoSProfile = SENSOR


class OptionalTopics:
    """The subscriptions to `mux_topic` and `stop_topic`, and the publisher for `rumble`."""

    def __init__(
        self, node: BaseNode, on_mux: Callable[[Any], None], on_stop: Callable[[Any], None]
    ) -> None:
        self._node = node
        self._callbacks = {"mux": on_mux, "stop": on_stop, "latched stop": on_stop}
        self._open: dict[str, tuple[_End, Any]] = {}

    def follow(self, settings: Settings) -> None:
        """Open and close topics to suit the settings and the graph. Call it now and then."""
        node, wanted = self._node, self._wanted(settings)
        for role in [role for role, (end, _) in self._open.items() if end != wanted.get(role)]:
            close = node.destroy_publisher if role == "rumble" else node.destroy_subscription
            close(self._open.pop(role)[1])
        for role in wanted.keys() - self._open.keys():
            topic, kind, qos = end = wanted[role]
            # A topic cannot take another type until the executor has let go of the old one.
            with suppress(RuntimeError):
                self._open[role] = (
                    end,
                    node.quiet_publisher(kind, topic, qos)
                    if role == "rumble"
                    else node.quiet_subscription(kind, topic, self._callbacks[role], qos),
                )

    def rumble(self, intensity: float) -> None:
        """Rumble the pad, if that is turned on."""
        if "rumble" in self._open:
            end, publisher = self._open["rumble"]
            one = JoyFeedback(type=JoyFeedback.TYPE_RUMBLE, intensity=intensity)
            publisher.publish(one if end.kind is JoyFeedback else JoyFeedbackArray(array=[one]))

    def _wanted(self, settings: Settings) -> dict[str, _End]:
        node, wanted = self._node, {}
        if topic := settings["mux_topic"]:
            publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
            ours = TwistStamped if settings["publish_stamped_twist"] else Twist
            wanted["mux"] = _End(topic, _kind(publishers, TWISTS, ours))
        if topic := settings["stop_topic"]:
            wanted["stop"] = _End(topic, Bool)
            # No one subscription both hears every publisher and gets what was latched before it.
            for publisher in node.get_publishers_info_by_topic(node.resolve_topic_name(topic)):
                qos = publisher.qos_profile
                if qos.durability == DurabilityPolicy.TRANSIENT_LOCAL:
                    same = QoSProfile(
                        depth=1, durability=qos.durability, reliability=qos.reliability
                    )
                    wanted["latched stop"] = _End(topic, Bool, same)
        if settings["rumble"]:
            pads = node.get_subscriptions_info_by_topic(node.resolve_topic_name(FEEDBACK))
            wanted["rumble"] = _End(FEEDBACK, _kind(pads, FEEDBACKS, JoyFeedback), RELIABLE)
        return wanted


def _kind(peers: list[Any], kinds: dict[str, type], usual: type) -> type:
    """Return the usual type, unless the other end has only another that will do."""
    offered = [kinds[peer.topic_type] for peer in peers if peer.topic_type in kinds]
    return usual if usual in offered or not offered else offered[0]
