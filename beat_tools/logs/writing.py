"""Writes simulated drives as logs: to try the tools on, and for benchmarks and tests."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from beat_tools.logs.csv_log import REQUIRED

Row = Sequence[float]  # REQUIRED, and perhaps scale and collision


def write_csv(path: Path, rows: Iterable[Row], extra: Sequence[str] = ()) -> Path:
    """Write the required columns, and any of the optional ones that follow them."""
    names = (*REQUIRED, *extra)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(names)
        writer.writerows([f"{value:.4f}" for value in row[: len(names)]] for row in rows)
    return path


def write_bag(
    path: Path, rows: Iterable[Row], storage: str = "db3", topics: Sequence[str] = ("/joy", "/odom")
) -> Path:
    """Write Joy (left stick, no buttons), and Odometry to each further topic."""
    from rosbags import rosbag1, rosbag2
    from rosbags.typesys import Stores, get_typestore

    is_ros1 = storage == "bag"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    encode = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    plugin = rosbag2.StoragePlugin.MCAP if storage == "mcap" else rosbag2.StoragePlugin.SQLITE3

    def new(name: str, *fields: Any) -> Any:  # noqa: ANN401
        return store.types[name.replace("/", "/msg/")](*fields)

    header = new("std_msgs/Header", *[0] * is_ros1, new("builtin_interfaces/Time", 0, 0), "odom")
    unsure, no_buttons = np.zeros(36), np.zeros(0, np.int32)
    with (
        rosbag1.Writer(path)
        if is_ros1
        else rosbag2.Writer(path, version=9, storage_plugin=plugin) as bag
    ):
        kinds = ["sensor_msgs/msg/Joy", *["nav_msgs/msg/Odometry"] * (len(topics) - 1)]
        joy, *odoms = (
            bag.add_connection(t, kind, typestore=store)
            for t, kind in zip(topics, kinds, strict=True)
        )
        for t, forward, steer, x, y, yaw, v, omega, *_ in rows:
            turn = new("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))
            pose = new("geometry_msgs/Pose", new("geometry_msgs/Point", x, y, 0.0), turn)
            speeds = (new("geometry_msgs/Vector3", *s) for s in ((v, 0.0, 0.0), (0.0, 0.0, omega)))
            twist = new(
                "geometry_msgs/TwistWithCovariance", new("geometry_msgs/Twist", *speeds), unsure
            )
            state = new(
                "nav_msgs/Odometry",
                header,
                "base",
                new("geometry_msgs/PoseWithCovariance", pose, unsure),
                twist,
            )
            stick = new(
                "sensor_msgs/Joy", header, np.array([steer, forward], np.float32), no_buttons
            )
            at = 1_700_000_000 * 10**9 + round(t * 1e9)
            for odom in odoms:
                bag.write(odom, at, encode(state, odom.msgtype))
            bag.write(joy, at + 1, encode(stick, joy.msgtype))
    return path
