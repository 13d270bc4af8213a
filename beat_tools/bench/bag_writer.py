"""Writes bags of the standard message types, for benchmarks and tests to read."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from beat_tools.logs.roles import TF_TYPES

START = 1.7e9  # what the recorder's clock reads as a drive begins, in seconds
PLUGINS = {"db3": rosbag2.StoragePlugin.SQLITE3, "mcap": rosbag2.StoragePlugin.MCAP}

Writer = rosbag1.Writer | rosbag2.Writer
Fields = dict[str, Any]  # nested as in the message; a field that is left out is zero or empty
Message = tuple[float, str, str, Fields | bytes]  # its time, topic, type, and fields or bytes


def drive_messages(rows: Iterable[Sequence[float]]) -> Iterator[Message]:
    """Yield Odometry, and Joy from the left stick, for each row of a CSV log's required columns."""
    for t, forward, steer, x, y, yaw, v, omega in rows:
        orientation = {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
        pose = {"position": {"x": x, "y": y}, "orientation": orientation}
        twist = {"linear": {"x": v}, "angular": {"z": omega}}
        odometry = {"pose": {"pose": pose}, "twist": {"twist": twist}}
        yield START + t, "/odom", "nav_msgs/msg/Odometry", odometry
        yield START + t + 0.001, "/joy", "sensor_msgs/msg/Joy", {"axes": [steer, forward]}


def new_bag(folder: Path, storage: str) -> Writer:
    """Return the writer of a bag in this folder. `storage` is db3, mcap, or bag for ROS 1."""
    if storage == "bag":
        return rosbag1.Writer(folder / "d.bag")
    return rosbag2.Writer(folder / "d", version=9, storage_plugin=PLUGINS[storage])


def write_bag(bag: Writer, messages: Iterable[Message]) -> Path:
    """Write the messages in the order given, close the bag, and return its path."""
    is_ros1 = isinstance(bag, rosbag1.Writer)
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    if is_ros1:  # ROS 2's store has it already
        store.register(
            get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF_TYPES[0])
        )
    encode = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    connections = {}
    with bag:
        for t, topic, kind, fields in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=store)
            raw = fields if isinstance(fields, bytes) else encode(_build(store, kind, fields), kind)
            bag.write(connections[topic], round(t * 1e6) * 1000, raw)
    return bag.path


def _build(store: Any, kind: str, given: Fields) -> object:  # noqa: ANN401
    """Make a message of any type. The classes of `rosbags` have no default for any field."""
    values: list[object] = []
    for name, (shape, detail) in store.fielddefs[kind][1]:
        if shape == Nodetype.NAME:
            values.append(_build(store, detail, given.get(name, {})))
        elif shape == Nodetype.BASE:
            values.append(given.get(name, "" if detail[0] == "string" else 0))
        else:
            (inner, element), length = detail
            if inner == Nodetype.NAME:
                values.append([_build(store, element, each) for each in given.get(name, [])])
            else:
                values.append(np.array(given.get(name, np.zeros(length)), element[0]))
    return store.types[kind](*values)
