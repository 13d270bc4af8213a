"""Decodes a bag's messages into flat objects, which are quicker to make than nested ones."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from beat_tools.logs.records import zstd

Message = Any
UNDECODABLE = (SerdeError, zstd.ZstdError)
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Each type's fields as they lie in a message. Those of a pose's quaternion are x, y, z and w.
FIELDS = {
    "sensor_msgs/msg/Joy": "HEADER, float32[] axes, int32[] buttons",
    "nav_msgs/msg/Odometry": (
        "HEADER, string child_frame_id, float64[3] position, float64 x, float64 y, float64 z, "
        "float64 w, float64[36] pose_covariance, float64[6] twist, float64[36] twist_covariance"
    ),
    "geometry_msgs/msg/Twist": "float64[6] twist",
    "geometry_msgs/msg/TwistStamped": "HEADER, float64[6] twist",
    "std_msgs/msg/Bool": "bool data",
    "std_msgs/msg/Float64": "float64 data",
}


def decoder(*, is_ros1: bool) -> Callable[[bytes, str], Message]:
    """Return a function of a message's bytes and type. It may raise one of `UNDECODABLE`."""
    header = "uint32 seq, " * is_ros1 + "int32 sec, uint32 nanosec, string frame_id"
    store = get_typestore(Stores.EMPTY)
    for kind, fields in FIELDS.items():
        store.register(
            get_types_from_msg(fields.replace("HEADER", header).replace(", ", "\n"), kind)
        )

    def decode_ros2(raw: bytes, kind: str) -> Message:
        # A bag may be compressed message by message, and a file of it does not say so.
        return store.deserialize_cdr(zstd.decompress(raw) if raw[:4] == ZSTD_MAGIC else raw, kind)

    return store.deserialize_ros1 if is_ros1 else decode_ros2
