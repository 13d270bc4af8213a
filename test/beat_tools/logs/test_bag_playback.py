"""A bag's messages mean what they would mean to the node."""

import numpy as np
import pytest
from drives import crashing, scripted

pytest.importorskip("rosbags")
from bag_files import in_order, messages_of, write

from beat_tools.bench.bag_writer import START

ROWS = scripted(crashing, 96, rate=20).round(4)  # 8 walls
ROWS[0, 1] = 0
SHORT = ROWS[:720]  # 3 walls


@pytest.fixture
def replay(beat, params, tmp_path):
    def replay(messages, *more, settings=""):
        params.write_text(params.read_text() + f"    {settings}\n")
        bag = write(tmp_path / str(len(list(tmp_path.iterdir()))), in_order(*messages))
        return beat.json("replay", bag, "--params", params, *more)

    return replay


def asked(rows, scale=1.0):
    """Return the speed and turn rate that the node commands."""
    return rows[:, 1:3] * (1.2, 1.9) * np.reshape(scale, (-1, 1))


def smoothed(commands, acceleration):
    outputs, step = [np.zeros(2)], acceleration / 20
    for command in commands:
        outputs.append(outputs[-1] + np.clip(command - outputs[-1], -step, step))
    return np.array(outputs[1:])


def twists(topic, commands, kind="Twist", delay=0.002):
    messages = []
    for n, (v, omega) in enumerate(commands.tolist()):
        twist = {"linear": {"x": v}, "angular": {"z": omega}}
        fields = twist if kind == "Twist" else {"twist": twist}
        messages.append((START + n / 20 + delay, topic, f"geometry_msgs/msg/{kind}", fields))
    return messages


def halted(t):
    """Something stops the robot for a second in every 12, while the operator pushes on."""
    return float(t > 0), 1.2 * (not 8 <= t % 12 < 9)


HALTS = scripted(halted, 96, rate=20)


def test_a_bag_that_begins_at_full_stick_is_read_whole(replay):
    result = replay(messages_of(SHORT[1:]))

    assert (result["events"], result["warnings"]) == (3, [])


def test_a_stop_by_the_joystick_timeout_is_no_collision(replay):
    def dropping(t):
        """Joy is lost from 7.4 s to 8.3 s in every 12; the operator pushes on, then centres."""
        phase = t % 12
        return (1.0, 1.2) if 0 < phase < 7.9 else (1.0, 0.0) if 0 < phase < 10 else (0.0, 0.0)

    rows = scripted(dropping, 60, rate=20)
    heard = [m for m in messages_of(rows) if m[1] != "/joy" or not 7.4 < (m[0] - START) % 12 < 8.3]

    assert replay(messages_of(rows))["events"] == 5
    result = replay(heard)
    assert result["events"] == 0
    assert "no Joy for 0.5 s" in result["warnings"][0]


def test_a_stop_for_a_frozen_stick_is_no_collision(replay):
    rows = scripted(lambda t: (float(0 < t < 6.5), 1.2 * (0 < t < 4.5)), 10, rate=20, wobble=0)

    assert replay(messages_of(rows))["events"] == 1
    result = replay(messages_of(rows), settings="frozen_timeout: 4")
    assert result["events"] == 0
    assert "frozen_timeout" in result["warnings"][0]


@pytest.mark.parametrize(
    ("kind", "delay", "acceleration"),
    [("Twist", 0.002, 99), ("TwistStamped", 0.002, 99), ("Twist", 0.0005, 99), ("Twist", 0.002, 1)],
)
def test_the_sensitivity_is_worked_out_from_cmd_vel(replay, kind, delay, acceleration):
    scale = np.interp(ROWS[:, 0], (38, 40), (0.8, 0.5))
    rows = ROWS.copy()
    rows[:, 3:7] *= 0.5
    published = [
        (START + n / 20, "/sensitivity", "std_msgs/msg/Float64", {"data": s})
        for n, s in enumerate(scale)
    ]
    commands = twists("/cmd_vel", smoothed(asked(rows, scale), acceleration), kind, delay)

    told, unknown, found = (replay(messages_of(rows) + more) for more in (published, [], commands))

    assert found["sensitivity"] == told["sensitivity"] != unknown["sensitivity"]
    assert found["posterior"] == pytest.approx(told["posterior"], abs=0.05)
    assert "sensitivity" not in str(found["warnings"])


def test_a_cmd_vel_that_does_not_follow_the_stick_is_named(replay):
    result = replay(messages_of(SHORT) + twists("/cmd_vel", np.tile((0.0, 0.3), (720, 1))))

    assert result["events"] == 3
    assert "cmd_vel topic does not show the sensitivity" in result["warnings"][0]


@pytest.mark.parametrize(
    ("kind", "options", "settings"),
    [("Twist", (), "mux_topic: base"), ("TwistStamped", ("--mux-topic", "/r1/base"), "")],
)
def test_stops_by_a_collision_monitor_are_not_collisions(replay, kind, options, settings):
    passed = np.abs(HALTS[:, :1] % 12 - 8.45) > 0.52
    messages = messages_of(HALTS) + twists("/r1/base", asked(HALTS) * passed, kind)

    blamed, excused = replay(messages), replay(messages, *options, settings=settings)

    assert (blamed["events"], excused["events"]) == (8, 0)
    assert excused["sensitivity"] > blamed["sensitivity"]


@pytest.mark.parametrize(
    ("options", "settings"), [((), "stop_topic: halt"), (("--stop-topic", "halt"), "")]
)
def test_stops_under_the_stop_topic_are_not_collisions(replay, options, settings):
    flags = [
        (START + 12 * n + t, "/halt", "std_msgs/msg/Bool", {"data": t < 9})
        for n in range(8)
        for t in (7.95, 9.0)
    ]
    messages = messages_of(HALTS) + flags

    blamed, excused = replay(messages), replay(messages, *options, settings=settings)

    assert (blamed["events"], excused["events"]) == (8, 0)
    assert excused["sensitivity"] > blamed["sensitivity"]
    assert any("8 s are left out, as the mux or stop" in said for said in excused["warnings"])


@pytest.mark.parametrize("scale", [1.0, 0.7])
def test_walls_behind_a_smoother_are_still_collisions(replay, scale):
    rows = ROWS.copy()
    rows[:, 3:7] *= scale
    sent = twists("/base", smoothed(asked(rows, scale), 2.5))

    result = replay(messages_of(rows) + sent, "--mux-topic", "base")

    assert (result["events"], result["warnings"]) == (8, [])


@pytest.mark.parametrize("role", ["mux", "stop"])
def test_a_named_topic_that_the_bag_lacks_draws_a_warning(replay, role):
    result = replay(messages_of(SHORT), settings=f"{role}_topic: absent")

    assert result["events"] == 3
    assert "on absent; it has: none" in result["warnings"][0]


def test_several_topics_of_a_type_need_a_choice(beat, params, tmp_path):
    messages = messages_of(SHORT)
    filtered = [(t, "/filtered", *rest) for t, topic, *rest in messages if topic == "/odom"]
    bag = write(tmp_path, in_order(*messages, *filtered), "db3")
    words = ("replay", bag, "--params", params)

    assert "choose one with --odom-topic" in beat.refuses(*words)
    assert beat.json(*words, "--odom-topic", "filtered")["events"] == 3
