"""Finds where a lidar is mounted, from TF."""

from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile

from beat_core.teleop.guard.mountings import Frames
from beat_ros.base import SENSOR, BaseNode

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # the community wheels have none
    TFMessage = None

STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class FrameListener:
    """Fills `frames` from /tf_static, and from /tf only while that is needed, since it is busy."""

    def __init__(self, node: BaseNode) -> None:
        self.frames, self._node = Frames(), node
        self._subscriptions: dict[str, Any] = {}

    def listen(self, *, static: bool, moving: bool) -> None:
        """Open or close the two topics."""
        for topic, wanted, qos in (("/tf_static", static, STATIC), ("/tf", moving, SENSOR)):
            if wanted and TFMessage and topic not in self._subscriptions:
                hear = partial(self._on_transforms, static=qos is STATIC)
                self._subscriptions[topic] = self._node.quiet_subscription(
                    TFMessage, topic, hear, qos
                )
            elif not wanted and topic in self._subscriptions:
                self._node.destroy_subscription(self._subscriptions.pop(topic))

    def _on_transforms(self, message: Any, *, static: bool) -> None:  # noqa: ANN401
        self.frames.hear(message.transforms, static=static)
