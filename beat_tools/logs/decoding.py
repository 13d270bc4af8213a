"""A bag's messages as they are recorded, and how they are decoded."""

import sys
from collections.abc import Callable
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from beat_tools.logs.roles import TF_TYPES, Topic

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["LOST", "UNDECODABLE", "Message", "Record", "Topic", "decoder", "lost", "zstd"]

Record = tuple[Topic, int, bytes]  # the topic, the time of recording in ns, and the message
Message = Any  # an object with the attributes that FIELDS gives for its type

LOST: Topic = ("", "")  # in place of a message, this topic's records say what is missing
UNDECODABLE = (SerdeError, zstd.ZstdError)
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Each type's fields as they lie in a message, without nesting, since flat objects are quicker to
# make. Those of a pose's quaternion are x, y, z and w.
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
    "sensor_msgs/msg/LaserScan": (
        "HEADER, float32 angle_min, float32 angle_max, float32 angle_increment, float32[2] times, "
        "float32 range_min, float32 range_max, float32[] ranges, float32[] intensities"
    ),
    # Transforms keep their nesting, since the node's own code reads them.
    "std_msgs/msg/Header": "HEADER",
    "geometry_msgs/msg/Vector3": "float64 x, float64 y, float64 z",
    "geometry_msgs/msg/Quaternion": "float64 x, float64 y, float64 z, float64 w",
    "geometry_msgs/msg/Transform": "Vector3 translation, Quaternion rotation",
    "geometry_msgs/msg/TransformStamped": (
        "std_msgs/Header header, string child_frame_id, Transform transform"
    ),
    **dict.fromkeys(TF_TYPES, "geometry_msgs/TransformStamped[] transforms"),
}


def lost(what: str) -> Record:
    """Return the record of a loss."""
    return LOST, 0, what.encode(errors="replace")


def decoder(*, is_ros1: bool) -> Callable[[bytes, str], Message]:
    """Return a function of a message's bytes and type. It may raise one of `UNDECODABLE`."""
    header = "uint32 seq, " * is_ros1 + "int32 sec, uint32 nanosec, string frame_id"
    store = get_typestore(Stores.EMPTY)
    for kind, fields in FIELDS.items():
        definition = fields.replace("HEADER", header).replace(", ", "\n")
        store.register(get_types_from_msg(definition, kind))

    def decode_ros2(raw: bytes, kind: str) -> Message:
        # A bag may be compressed message by message, and a file of it does not say so.
        return store.deserialize_cdr(zstd.decompress(raw) if raw[:4] == ZSTD_MAGIC else raw, kind)

    return store.deserialize_ros1 if is_ros1 else decode_ros2
