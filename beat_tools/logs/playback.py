"""Does with a bag's messages what the node does with live ones, on the node's own command path."""

import math
import statistics
from collections import deque
from collections.abc import Container

from beat_core.robot.observer.motion import yaw_of
from beat_core.robot.observer.overrides import LONG_OVERRIDE
from beat_core.robot.tuning import TICK
from beat_core.teleop.command_path import CommandPath
from beat_core.teleop.guard.lidar import Scan
from beat_core.teleop.guard.mountings import Frames
from beat_core.teleop.intent import Six
from beat_core.teleop.pad import ADVICE, Pad
from beat_tools.logs.decoding import Message
from beat_tools.logs.source import Sink, Source

SENSITIVITY_WAIT = 2.0  # seconds of driving that are left out while the sensitivity is unknown
STEADY_FOR = 0.25  # seconds for which commands must show one sensitivity
OBEYED_FOR = 5  # commands in a row that slow with the guard, which show that it was acting


class Playback:
    """Has a method for each role of a topic, which takes the time and the message."""

    def __init__(
        self, source: Source, sink: Sink, roles: Container[str], *, has_scans: bool
    ) -> None:
        self._source, self._sink, self._overrides = source, sink, sink.overrides
        # A bag of stock teleop may come with settings that turn the guard on. So the guard is taken
        # to have acted only if the bag shows our node, by its sensitivity or by its commands.
        self._settings = source.settings.changed({} if "sensitivity" in roles else {"guard": False})
        if not has_scans:
            self._settings = self._settings.changed({"robot_radius": 0, "footprint": ""})
        self._frames, self._scanned_in, self._mounted = Frames(), set[str](), set[str]()
        self._obeyed = 0
        self._overrides.expect_mux(expected="mux" in roles)
        self._said: dict[str, float] = {}  # the node's warnings, each with its first time
        self._joy_at = 0.0
        self._join_in(1.0)
        self._ratios: deque[tuple[float, float]] = deque()
        tells = (role for role in ("sensitivity", "cmd_vel", "mux") if role in roles)
        self._tells_scale = next(tells, "")
        self._scale_is_known = not self._tells_scale
        self._waited = self._held = 0.0  # seconds without a sensitivity, and with the robot held
        self._overridden = 0.0  # seconds of driving under the mux or the stop topic

    @property
    def needs_moving_frames(self) -> bool:
        """Whether /tf is worth decoding, because /tf_static does not place every lidar."""
        fixed = [self._frames.is_fixed(self._settings, frame) for frame in self._scanned_in]
        return not (fixed and all(fixed))

    def advance(self, t: float) -> None:
        """Call before each message, so that a silent joystick times out."""
        if t > self._deadline:
            self._path.tick(t, self._path.sensitivity)
            self._let_go(self._deadline)

    def interrupt(self, t: float) -> None:
        """Hear that the recording breaks off here, although the robot drove on."""
        self._let_go(t)
        self._join_in(self._path.sensitivity)

    def joy(self, t: float, message: Message) -> None:
        """Take in the pad."""
        pad, path, axes, buttons = (
            self._pad,
            self._path,
            message.axes.tolist(),
            message.buttons.tolist(),
        )
        seconds, self._joy_at = min(t - self._joy_at, 0.2), t
        if path.interlock.heard_at == -math.inf:
            # The node saw this stick centred before the recording began, so it is no trigger.
            path.drive(t - TICK, pad.read(t - TICK, [0.0] * len(axes), buttons), path.sensitivity)
        path.drive(t, pad.read(t, axes, buttons), path.sensitivity)
        self._deadline, in_control, moves = path.deadline, path.in_control, any(path.intent.shares)
        if not path.interlock.armed:
            self._held += seconds
        if moves and not self._scale_is_known:
            self._waited += seconds
            in_control = in_control and self._waited > SENSITIVITY_WAIT
        self._overrides.sent(t, path.command)
        if moves and self._overrides.active:
            self._overridden += seconds
        self._sink.joy(t, *path.obeyed(), path.sensitivity, in_control=in_control)
        if path.lookout:
            self._sink.watch(t, path.lookout)

    def odom(self, t: float, message: Message) -> None:
        """Take in odometry."""
        (x, y, _), (v, lateral, _, _, _, omega) = message.position.tolist(), message.twist.tolist()
        self._sink.odom(t, x, y, yaw_of(message), v, omega, lateral)
        if self._path.lookout:
            self._path.lookout.feel(t, complex(v, lateral), omega)

    def scan(self, lidar: int, t: float, message: Message) -> None:
        """Take in a scan from the lidar with this index."""
        path, frame = self._path, message.frame_id
        self._scanned_in.add(frame)
        if path.lookout and (mounting := self._frames.mounting(self._settings, lidar, frame)):
            self._mounted.add(frame)
            scan = Scan(
                message.ranges[None], *(getattr(message, name) for name in Scan._fields[1:])
            )
            path.see(t, scan, mounting, lidar)
            self._overrides.sent(t, path.command)
            self._sink.watch(t, path.lookout)

    def tf(self, _t: float, message: Message, *, static: bool) -> None:
        """Take in transforms."""
        self._frames.hear(message.transforms, static=static)

    def collision(self, t: float, message: Message) -> None:
        """Take in the bumper."""
        self._sink.collision(t, touching=message.data)

    def stop(self, t: float, message: Message) -> None:
        """Take in the emergency stop."""
        self._overrides.stop(t, raised=message.data)

    def mux(self, t: float, message: Message) -> None:
        """Take in what the base was sent."""
        if self._tells_scale == "mux":
            self.cmd_vel(t, message)
        self._overrides.heard(t, message.twist.tolist())

    def sensitivity(self, _t: float, message: Message) -> None:
        """Take in the sensitivity that the node published."""
        if 0 < message.data <= 1:
            self._use_scale(message.data)

    def cmd_vel(self, t: float, message: Message) -> None:
        """Work the sensitivity out, as the share of what the stick asks that was commanded."""
        intent, ratios, lookout = self._path.intent, self._ratios, self._path.lookout
        if lookout and lookout.ruling.travel < 1:
            sent, asked_for = (math.hypot(*twist[:2]) for twist in (message.twist, lookout.asked))
            self._obeyed = (self._obeyed + 1) * (self._scale_is_known and sent < asked_for / 2)
            if self._obeyed == OBEYED_FOR and self._source.settings.is_guarded:
                self._settings = self._source.settings
                lookout.configure(lookout.footprint, self._settings)
            if lookout.acts:
                ratios.clear()
                return
        asked = [a * b for a, b in zip(intent.shares, self._path.scales, strict=True)]
        ratio = 0.0 if intent.turbo else _ratio(message.twist.tolist(), asked)
        if not 0 < ratio < 1.02:  # a stop, or another controller's command
            ratios.clear()
            return
        ratios.append((t, ratio))
        if t - ratios[0][0] < STEADY_FOR:
            return
        # The sensitivity ramps slowly. What changes faster is an acceleration limit at work.
        seen = [ratio for _, ratio in ratios]
        if seen[0] / 1.1 < min(seen) and max(seen) < seen[0] * 1.02:
            self._use_scale(min(statistics.median(seen), 1.0))
        ratios.clear()

    def warnings(self) -> list[str]:
        """Say what the node would have said, and what was left out or assumed."""
        lines = [f"at {t:.1f} s the node would say: {said}" for said, t in self._said.items()]
        if self._held >= 1:
            lines.append(f"{self._held:.0f} s are left out, as the node waits for a centred stick")
        if self._overridden >= LONG_OVERRIDE:
            lines.append(
                f"{self._overridden:.0f} s are left out, as the mux or stop topic had control"
            )
        lines += [
            f"TF has no level mounting of {frame!r:.80} on {self._settings['base_frame']!r}, so "
            "those scans are left out; record /tf_static, or set scan_pose or base_frame"
            for frame in sorted(self._scanned_in - self._mounted)[:8]
        ]
        if self._waited > SENSITIVITY_WAIT:
            lines.append(
                f"the {self._tells_scale} topic does not show the sensitivity of the first "
                f"{self._waited:.0f} s of driving, so it is taken as 1.0; check the scales in "
                "--params, or record the node's ~/sensitivity"
            )
        return [f"{self._source.path}: {line}" for line in lines]

    def _join_in(self, sensitivity: float) -> None:
        self._pad = Pad(self._settings, self._warn)
        self._path = CommandPath(self._settings, sensitivity, ADVICE, self._warn)
        self._deadline = math.inf

    def _use_scale(self, scale: float) -> None:
        self._path.sensitivity, self._scale_is_known = scale, True

    def _let_go(self, t: float) -> None:
        self._deadline = math.inf
        self._sink.joy(t, 0.0, 0.0, 0.0, self._path.sensitivity, in_control=False)

    def _warn(self, warning: str) -> None:
        self._said.setdefault(warning, self._joy_at)


def _ratio(command: Six, asked: Six) -> float:
    """Return the factor that turns what was asked into the command; 0 if they point apart."""
    size = math.hypot(*asked)
    ratio = math.hypot(*command) / size if size else 0.0
    apart = math.dist(command, [ratio * value for value in asked])
    return ratio if apart < 0.1 * ratio * size else 0.0
