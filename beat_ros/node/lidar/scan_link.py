"""Joins the scan topics to the command path."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from beat_core.settings.parameters import Settings
from beat_core.teleop.command_path import CommandPath
from beat_core.teleop.guard.lidar import Scan
from beat_core.teleop.intent import Six
from beat_ros.base import BaseNode
from beat_ros.node.lidar.display import Display
from beat_ros.node.lidar.frames import FrameListener

# Only the newest scan is of use, and one that waited in a queue would pass for new.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class ScanLink:
    """`send` is called after each scan, with any command that it brought about."""

    def __init__(
        self, node: BaseNode, path: CommandPath, send: Callable[[Six | None], None]
    ) -> None:
        self._node, self._path, self._send = node, path, send
        self._tf, self._display = FrameListener(node), Display(node)
        self._settings = Settings()
        self._subscriptions: dict[tuple[int, str], Any] = {}
        self._frames: dict[int, str] = {}  # that each lidar's last scan named
        self._stamps: dict[int, tuple[float, float]] = {}  # of the last scan, and when it came
        self._unmounted: set[int] = set()

    def configure(self, settings: Settings) -> None:
        """Open and close topics to suit the settings."""
        self._settings = settings
        wanted = set(enumerate(settings["scan_topics"])) if settings.footprint else set()
        for key in self._subscriptions.keys() - wanted:
            self._node.destroy_subscription(self._subscriptions.pop(key))
            self._frames.pop(key[0], None)
            self._stamps.pop(key[0], None)
            self._unmounted.discard(key[0])
        for n, topic in wanted - self._subscriptions.keys():
            hear = partial(self._on_scan, n)
            self._subscriptions[n, topic] = self._node.quiet_subscription(
                LaserScan, topic, hear, NEWEST
            )
        self._follow_frames()

    def tick(self, now: float) -> str:
        """Call ten times a second. Say why a lidar cannot see and what to do, or return ""."""
        self._follow_frames()
        blindness = self._blindness(now)
        self._display.show(self._path.lookout, self._settings["base_frame"], blind=bool(blindness))
        return blindness

    def lateness(self) -> list[str]:
        """Warn of scans that come later than `reaction_time` allows, if their stamps are true."""
        allowed, now = (
            self._settings["reaction_time"],
            self._node.get_clock().now().nanoseconds / 1e9,
        )
        found = []
        for (n, _), subscription in self._subscriptions.items():
            stamp, heard_at = self._stamps.get(n, (0, 0))
            if stamp and now - stamp - (time.monotonic() - heard_at) > allowed:
                found.append(
                    f"scans on {subscription.topic_name} are stamped over reaction_time before "
                    "they come, so the guard may brake too late: find the delay, or add it to "
                    "reaction_time; if a clock is wrong, set it"
                )
        return found

    def _blindness(self, now: float) -> str:
        if not (lookout := self._path.lookout):
            return ""
        for n, lidar in enumerate(lookout.lidars):
            topic = self._subscriptions[n, self._settings["scan_topics"][n]].topic_name
            if n in self._unmounted:
                return (
                    f"TF has no level mounting of '{self._frames[n]:.80}' on "
                    f"'{self._settings['base_frame']}', for {topic}; publish it, or set scan_pose "
                    "or base_frame"
                )
            if lookout.is_silent(now, lidar):
                return f"no LaserScan is coming on {topic}; start the lidar, or correct scan_topics"
            if lidar.blind[0]:
                return f"the lidar on {topic} sees next to nothing; uncover it, or check its driver"
        return ""

    def _follow_frames(self) -> None:
        settings, frames = self._settings, self._tf.frames
        posed = len(settings["scan_pose"]) // 3
        loose = (not frames.is_fixed(settings, f) for n, f in self._frames.items() if n >= posed)
        self._tf.listen(static=posed < len(self._subscriptions), moving=any(loose))

    def _on_scan(self, n: int, message: LaserScan) -> None:
        now, stamp = time.monotonic(), message.header.stamp
        self._stamps[n] = (stamp.sec + stamp.nanosec / 1e9, now)
        frame = self._frames[n] = message.header.frame_id
        mounting = self._tf.frames.mounting(self._settings, n, frame)
        if mounting is None:
            self._unmounted.add(n)
            return
        self._unmounted.discard(n)
        ranges = np.frombuffer(message.ranges, np.float32)[None]
        scan = Scan(
            ranges, message.angle_min, message.angle_increment, message.range_min, message.range_max
        )
        self._send(self._path.see(now, scan, mounting, n))
