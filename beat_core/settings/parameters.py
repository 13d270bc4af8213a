"""Every parameter of `beat_node`, declared once: its default, description and range."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from beat_core.errors import BeatError, counted, suggestion
from beat_core.names import PUBLISHED_EPSILON, SELECTORS
from beat_core.settings.declaration import QUOTE_IT, Parameter, Value, table
from beat_core.settings.footprint import LARGEST, Footprint
from beat_core.settings.limits import Limits

MODES = ("adapt", "observe", "fixed", "train")
GAME = "game"
LOWEST_SENSITIVITY = 0.01
MOST_LIDARS = 8
# In the order of a Twist's fields.
COMPONENTS = (
    *(("linear", axis) for axis in ("x", "y", "z")),
    *(("angular", axis) for axis in ("roll", "pitch", "yaw")),
)
AXES = tuple(f"axis_{kind}.{axis}" for kind, axis in COMPONENTS)
SCALES = tuple(f"scale_{kind}.{axis}" for kind, axis in COMPONENTS)
TURBO_SCALES = tuple(f"scale_{kind}_turbo.{axis}" for kind, axis in COMPONENTS)
X, Y, YAW = 0, 1, 5


def _index(name: str, description: str, default: int = -1) -> Parameter:
    return Parameter(name, default, f"{description}; -1 for none.", -1, 1023)


def _mapping() -> list[Parameter]:
    axes, scales, turbo = [], [], []
    for i, (kind, axis) in enumerate(COMPONENTS):
        unit, usual = "m/s" if kind == "linear" else "rad/s", float(i in (X, YAW))
        about = f"{kind.capitalize()} {axis} at full stick, in {unit}"
        axes.append(_index(AXES[i], f"Joystick axis for {kind} {axis}"))
        scales.append(Parameter(SCALES[i], usual / 2, f"{about}, at sensitivity 1.", -1e3, 1e3))
        about += ", under turbo. Unset, it takes the normal scale's sign."
        turbo.append(Parameter(TURBO_SCALES[i], usual, about, -1e3, 1e3))
    return axes + scales + turbo


STOCK = table(
    *_mapping(),
    Parameter("require_enable_button", True, "Drive only while the enable button is held."),
    _index("enable_button", "Button that enables driving", 5),
    _index("enable_turbo_button", "Button that drives at the turbo scales, even by itself"),
    Parameter("inverted_reverse", False, "Reverse the turn when driving backwards."),
    Parameter("publish_stamped_twist", False, "Publish TwistStamped in place of Twist."),
    Parameter("frame", "teleop_twist_joy", "The frame_id of stamped commands."),
)
PARAMETERS = STOCK | table(
    Parameter(
        "mode",
        "adapt",
        "adapt: choose the level. observe: infer, but drive at fixed_sensitivity. "
        "fixed: only drive at it. train: step through the levels to gather data.",
        choices=MODES,
    ),
    Parameter("model", "", "A model file, or 'game'. Empty for the starter that fits the scales."),
    Parameter(
        "fixed_sensitivity",
        1.0,
        "The sensitivity in observe and fixed modes, and for an unknown operator where there is "
        "no usable odometry.",
        LOWEST_SENSITIVITY,
        1.0,
    ),
    Parameter("min_sensitivity", 0.05, "A floor for the sensitivity.", LOWEST_SENSITIVITY, 1.0),
    Parameter(
        "max_sensitivity",
        1.0,
        "A cap for the sensitivity, in every mode. It wins over the floor.",
        LOWEST_SENSITIVITY,
        1.0,
    ),
    Parameter(
        "collision_cost",
        10.0,
        "The seconds that avoiding one collision is worth. More gives fewer dents, and less speed.",
        0,
        10_000,
    ),
    Parameter(
        "robot_radius",
        0.0,
        "The radius of a round robot, in m. Setting it turns the lidar on; 0 for none.",
        0,
        LARGEST,
    ),
    Parameter(
        "footprint",
        "",
        "The robot's corners in m, as for Nav2: '[[x, y], [x, y], ...]'. Setting it turns the "
        "lidar on, and it wins over robot_radius.",
        nests=True,
    ),
    Parameter("scan_topics", ("scan",), "One sensor_msgs/LaserScan topic for each lidar."),
    Parameter(
        "scan_pose",
        (),
        "x, y and yaw of each lidar on the robot, in m and rad, in one list. Empty to use TF.",
        -LARGEST,
        LARGEST,
        nests=True,
    ),
    Parameter("base_frame", "base_link", "The TF frame of the footprint."),
    Parameter("guard", True, "Slow down for what the lidar sees. False uses it only as evidence."),
    Parameter("braking", 1.0, "The deceleration that the guard counts on, in m/s².", 0.05, 20),
    Parameter(
        "reaction_time",
        0.6,
        "The seconds that the guard allows from seeing an obstacle until the base brakes.",
        0.05,
        5,
    ),
    Parameter("selector", "default", "The rule that chooses the level.", choices=SELECTORS),
    Parameter(
        "period", 1, "BEAT's k: game steps, or a robot's seconds, between choices.", 1, 10_000
    ),
    Parameter(
        "epsilon",
        PUBLISHED_EPSILON,
        "For selector beat: the chance of a random level, episode by episode; the last holds. "
        "A robot's episode is 2 minutes of driving.",
        0.0,
        1.0,
    ),
    Parameter("prior", (), "BEAT's W: one weight a type. Empty for the model's own.", 0.0, 1e9),
    Parameter("joy_timeout", 0.5, "Seconds of joystick silence before a stop; 0 for never.", 0, 10),
    Parameter(
        "frozen_timeout",
        20.0,
        "Seconds of a moving stick that never changes before the robot eases to a stop; "
        "0 for never.",
        0,
        3600,
    ),
    Parameter("publish_cmd_vel", True, "False to publish only the sensitivity."),
    Parameter("expo", 0.0, "Finer control near the centre: 0 is linear, 1 cubic.", 0.0, 1.0),
    Parameter("max_acceleration", 0.0, "In m/s²; 0 for no limit. Never delays a stop.", 0.0, 100),
    Parameter("rumble", False, "Rumble the pad when the level changes."),
    _index("level_up_button", "Button that steps the level up and holds it"),
    _index("level_down_button", "Button that steps the level down and holds it"),
    _index("hold_button", "Button that holds the level, or lets it adapt again"),
    _index("reset_button", "Button that says a new operator has taken over"),
    Parameter(
        "mux_topic",
        "",
        "What the base is really sent, as Twist or TwistStamped. While it does not follow our "
        "command, nothing is learned.",
    ),
    Parameter("stop_topic", "", "A std_msgs/Bool topic. While it is true, nothing is learned."),
    Parameter("operator", "", "Whose profile to use. Empty for none."),
    Parameter(
        "data_dir", "", "Where profiles, drives and learned models are kept. Empty for none."
    ),
)
BUTTONS = ("enable_button", "enable_turbo_button", "require_enable_button")
# These may share a file with ours. The defaults are those of teleop_twist_joy's launch file.
JOY_PARAMETERS = table(
    Parameter("device_id", 0, "Which pad.", 0, 1023),
    Parameter("device_name", "", "Which pad, by its name."),
    Parameter("deadzone", 0.3, "The share of an axis that reads 0.", 0, 1),
    Parameter("autorepeat_rate", 20.0, "Repeats of a steady stick a second.", 0, 1000),
    Parameter("sticky_buttons", False, "Make each button a toggle."),
    Parameter("coalesce_interval_ms", 1, "How long changes are gathered.", 0, 2**31 - 1),
)

# ROS 1 gave one number where ROS 2 has a group.
_ROS_1_NAMES = {name.split(".")[0]: name for n in (AXES, SCALES, TURBO_SCALES) for name in n[::YAW]}


def canonical(name: str) -> str:
    """Return the parameter that a name in a file stands for."""
    return _ROS_1_NAMES.get(name, name)


def unknown(name: str) -> str:
    """Say that a name is no parameter, and which was probably meant."""
    if name in JOY_PARAMETERS:
        return f"{name!r} is a parameter of joy_node, and belongs in that node's section"
    # A ground robot only turns by yaw, whether the writer thought of the stick's x or of ROS's z.
    meant = re.sub(r"(angular\w*)\.[xyz]$", r"\1.yaw", name[:80])
    return f"there is no parameter {name[:80]!r}{suggestion(meant, PARAMETERS)}"


def numbers_as_text(values: Mapping[str, object]) -> list[str]:
    """Warn of each whole number sent for text, as `ros2 param set` sends 7 when 007 is typed."""
    return [
        f"{name} came as the number {value}, so it is '{value}'; if it was typed otherwise, "
        + QUOTE_IT
        for name, value in values.items()
        if PARAMETERS[name].is_text and type(value) is int
    ]


@dataclass(frozen=True)
class Settings:
    """Checked values. `given` holds only those that the user set."""

    given: Mapping[str, Value] = field(default_factory=dict)

    @classmethod
    def of(cls, limits: Limits) -> Settings:
        """Return those of a robot that is driven by the left stick, with no enable button."""
        scales = dict(zip((SCALES[X], SCALES[YAW]), limits.pair, strict=True))
        return cls({AXES[X]: 1, AXES[YAW]: 0, "require_enable_button": False, **scales})

    def __getitem__(self, name: str) -> Value:
        return self._values[name]

    @cached_property
    def _values(self) -> dict[str, Value]:
        values = {name: parameter.default for name, parameter in PARAMETERS.items()}
        for turbo, scale in zip(TURBO_SCALES, SCALES, strict=True):
            if values[turbo]:
                values[turbo] = math.copysign(values[turbo], self.given.get(scale, 1))
        return {**values, **self.given}

    def changed(self, values: Mapping[str, object]) -> Settings:
        """Return a copy with these values.

        Raises:
            BeatError: A name is unknown, or a value is of the wrong kind or out of range.
        """
        given = dict(self.given)
        for name, value in values.items():
            if name not in PARAMETERS:
                raise BeatError(unknown(name))
            given[name] = PARAMETERS[name].checked(value)
            if numbers_as_text({name: value}) and re.fullmatch(f"0+{value:o}", self[name]):
                # `ros2 param load` reads a dump's '007' as octal and sends 7, who is someone else.
                raise BeatError(f"{name} is {self[name]!r} and was sent {value}: {QUOTE_IT}")
        settings = Settings(given)
        if not settings["epsilon"]:
            raise BeatError("epsilon needs at least one number")
        lidars, numbers = len(settings["scan_topics"]), len(settings["scan_pose"])
        if not 1 <= len(set(settings["scan_topics"])) == lidars <= MOST_LIDARS:
            raise BeatError(f"scan_topics needs 1 to {MOST_LIDARS} different topics")
        if numbers % 3:
            raise BeatError(f"scan_pose needs x, y and yaw for each lidar, not {numbers} numbers")
        _ = settings.footprint  # it raises if it is no outline
        return settings

    def differs(self, other: Settings, *names: str) -> bool:
        """Say whether any of these parameters has another value there."""
        return any(self[name] != other[name] for name in names)

    @property
    def mapped(self) -> list[int]:
        """The components that have an axis."""
        return [i for i, name in enumerate(AXES) if self[name] >= 0]

    @property
    def limits(self) -> Limits:
        """The robot's limits in the plane, with the stock scale where one is zero."""
        speed = max(abs(self[SCALES[i]]) for i in (X, Y))
        return Limits(
            *(limit if limit > 1e-3 else 0.5 for limit in (speed, abs(self[SCALES[YAW]])))
        )

    @cached_property
    def footprint(self) -> Footprint | None:
        """The robot's outline. Without one, the lidar is off."""
        radius = self["robot_radius"]
        return Footprint.parse(self["footprint"]) or (Footprint.circle(radius) if radius else None)

    @property
    def is_guarded(self) -> bool:
        """Whether the guard acts on the command."""
        return bool(self.footprint and self["guard"] and self["mode"] != "observe")

    def bounded(self, level: float) -> float:
        """Return a level within `min_sensitivity` and `max_sensitivity`."""
        return float(min(max(level, self["min_sensitivity"]), self["max_sensitivity"]))

    def describe(self) -> str:
        """Return the mapping in one line."""
        turbo = self["enable_turbo_button"]
        parts = [
            f"{COMPONENTS[i][1]} = axis {self[AXES[i]]} x {self[SCALES[i]]:g}"
            + (f" (turbo {self[TURBO_SCALES[i]]:g})" if turbo >= 0 else "")
            for i in self.mapped
        ] or ["no axes"]
        required = self["require_enable_button"]
        parts.append(f"enable button {self['enable_button']}" if required else "no enable button")
        return ", ".join(parts + [f"turbo button {turbo}"] * (turbo >= 0))

    def warnings(self) -> list[str]:
        """Name what is allowed, and probably not meant."""
        found = []
        if not self.mapped:
            found.append(
                "no axes are named, so nothing will move: add 'axis_linear.x: 1' and "
                "'axis_angular.yaw: 0' (the left stick of most pads) to the parameter file"
            )
        if self["require_enable_button"] and max(self[name] for name in BUTTONS[:2]) < 0:
            found.append("nothing can enable driving: set enable_button or require_enable_button")
        for i in self.mapped:
            if not self[SCALES[i]]:
                found.append(f"{AXES[i]} is named but {SCALES[i]} is 0, so it does nothing")
            elif self["enable_turbo_button"] >= 0 and not self[TURBO_SCALES[i]]:
                lost = "strafing" if i == Y else " ".join(COMPONENTS[i])
                found.append(f"turbo loses {lost}: set {TURBO_SCALES[i]}")
        for axis, scale in zip(AXES, SCALES, strict=True):
            if self.mapped and self.given.get(scale) and axis not in self.given:
                found.append(f"{scale} is set but {axis} is not, so it does nothing")
        if self["operator"] and not self["data_dir"]:
            found.append("operator is set but data_dir is not, so no profile is read or kept")
        if self["min_sensitivity"] > self["max_sensitivity"] and "min_sensitivity" in self.given:
            found.append("min_sensitivity is above max_sensitivity, so the level stays at the cap")
        return found + self._lidar_warnings() + self._shared_buttons()

    def _lidar_warnings(self) -> list[str]:
        if not self.footprint:
            return [
                f"{name} is set but neither robot_radius nor footprint is, so the lidar is off"
                for name in ("scan_topics", "scan_pose", "braking", "reaction_time")
                if self[name] != PARAMETERS[name].default
            ]
        poses, lidars = len(self["scan_pose"]) // 3, len(self["scan_topics"])
        if poses in (0, lidars):
            return []
        return [f"scan_pose holds {counted(poses, 'pose')} for {counted(lidars, 'lidar')}"]

    def _shared_buttons(self) -> list[str]:
        ours = [name for name in PARAMETERS if name.endswith("_button") and name not in STOCK]
        driving = BUTTONS[:2] if self["require_enable_button"] else BUTTONS[1:2]
        return [
            f"{one} and {other} are both button {self[one]}, so one press does both"
            for one, other in (*itertools.product(ours, driving), *itertools.combinations(ours, 2))
            if self[one] == self[other] >= 0
        ]
