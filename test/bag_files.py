"""Bags of scripted drives, with any topics, clock and compression."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

START = 1.7e9
STORAGES = ("db3", "mcap", "bag")


def messages_of(rows):
    """Return the time, topic, type and values of each message of a drive."""
    return [
        message
        for t, forward, steer, x, y, _, v, _ in rows.tolist()
        for message in (
            (START + t, "/odom", "Odometry", (x, y, v)),
            (START + t + 0.001, "/joy", "Joy", (steer, forward)),
        )
    ]


def in_order(*messages):
    return sorted(messages, key=lambda message: message[0])


def _message(store, kind, values):
    def new(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    def twist(v, omega=0.0):
        vectors = (new("geometry_msgs/Vector3", *s) for s in ((v, 0, 0), (0, 0, omega)))
        return new("geometry_msgs/Twist", *vectors)

    sequence = [0] * (len(store.fielddefs["std_msgs/msg/Header"][1]) - 2)
    header = new("std_msgs/Header", *sequence, new("builtin_interfaces/Time", 0, 0), "")
    if kind == "Joy":
        return new("sensor_msgs/Joy", header, np.array(values, np.float32), np.zeros(0, np.int32))
    if kind == "Odometry":
        place = new("geometry_msgs/Point", *values[:2], 0)
        pose = new("geometry_msgs/Pose", place, new("geometry_msgs/Quaternion", 0, 0, 0, 1))
        return new(
            "nav_msgs/Odometry",
            header,
            "",
            new("geometry_msgs/PoseWithCovariance", pose, np.zeros(36)),
            new("geometry_msgs/TwistWithCovariance", twist(values[2]), np.zeros(36)),
        )
    if kind == "TwistStamped":
        return new("geometry_msgs/TwistStamped", header, twist(*values))
    return twist(*values) if kind == "Twist" else new(f"std_msgs/{kind}", values)


def write(folder, messages, storage="mcap", compression=None):
    """Return the path of a new bag. A message whose values are bytes is written as it is."""
    folder.mkdir(exist_ok=True)
    if storage == "bag":
        path, store = folder / "d.bag", get_typestore(Stores.ROS1_NOETIC)
        bag, encode = rosbag1.Writer(path), store.serialize_ros1
        bag.chunk_threshold = 100_000
        if compression:
            bag.set_compression(bag.CompressionFormat[compression])
    else:
        path, store = folder / "d", get_typestore(Stores.ROS2_JAZZY)
        plugin = rosbag2.StoragePlugin["MCAP" if storage == "mcap" else "SQLITE3"]
        bag, encode = rosbag2.Writer(path, version=9, storage_plugin=plugin), store.serialize_cdr
        if compression:
            bag.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    connections = {}
    with bag:
        for t, topic, kind, values in messages:
            raw = values
            if not isinstance(values, bytes):
                message = _message(store, kind, values)
                raw = encode(message, message.__msgtype__)
                if topic not in connections:
                    connections[topic] = bag.add_connection(
                        topic, message.__msgtype__, typestore=store
                    )
            bag.write(connections[topic], round(t * 1e6) * 1000, raw)
    return path


def data_file(bag):
    return bag if bag.is_file() else next(p for p in bag.iterdir() if p.name != "metadata.yaml")
