import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Joy
from visualization_msgs.msg import MarkerArray

from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.methods import known_method
from beat_core.game.solved import SolvedGame
from beat_ros import game_messages, plans
from beat_ros.base import LATCHED


def plan(rig, small_map, **given):
    usual = {**plans.defaults(plans.GAME), "namespace": rig.namespace, "map": str(small_map)}
    return plans.game({**usual, "tick": "0.005", "ball": "40", **given})


def in_process(frames, small_map, selector):
    """Return the posterior and the steps that count, by multiplying likelihoods."""
    method = known_method(
        SolvedGame(Board(load_field(small_map))), selector, np.random.default_rng(0)
    )
    known = {frame.stamp: frame for frame in frames}
    pairs = [(known.get((f.episode, f.step - 1)), f) for f in known.values()]
    evidence = [method.log_likelihood(frame.since(before))[0] for before, frame in pairs if before]
    odds = np.exp(sum(evidence) - sum(evidence).max())
    return odds / odds.sum(), len(evidence)


def check_posterior(rig, frames, small_map, selector):
    posterior, steps = in_process(frames, small_map, selector)
    rig.until(lambda: rig.statuses and int(rig.statuses[-1]["steps"]) >= steps)
    rig.spin(0.2)

    assert int(rig.statuses[-1]["steps"]) == steps > 30
    assert list(json.loads(rig.statuses[-1]["belief"]).values()) == pytest.approx(
        posterior, abs=1e-9
    )


@pytest.mark.parametrize(("selector", "busy_cores"), [("default", 0), ("beat", 2)])
def test_the_nodes_posterior_is_the_in_process_one(rig, small_map, selector, busy_cores):
    heard = rig.listen(Odometry, "odom", 1000)
    for _ in range(busy_cores):
        rig.spawn(
            [
                sys.executable,
                "-c",
                "import signal\nsignal.signal(2, signal.SIG_DFL)\nwhile True: pass",
            ]
        )

    *others, joystick = plan(rig, small_map, selector=selector, episodes="8")
    _, game = (rig.spawn(process.command()) for process in others)
    rig.until(lambda: heard and rig.fresh_status())  # the game waits for its joystick
    rig.spawn(joystick.command())
    rig.until(lambda: game.poll() is not None)
    rig.spin(0.2)

    check_posterior(
        rig, [game_messages.frame_of(m, load_field(small_map)) for m in heard], small_map, selector
    )


def test_late_doubled_and_lost_messages_are_never_slips(rig, small_map):
    sent, passed, out = [], [], rig.node.create_publisher(Odometry, "odom", 100)

    def mangle(message):
        sent.append(message)
        if len(sent) % 25 and out.get_subscription_count() == 2:
            passed.append(message)
            for copy in (message, message, passed[max(len(passed) - 4, 0)]):
                out.publish(copy)

    rig.node.create_subscription(Odometry, "true_odom", mangle, 1000)
    node, game, joystick = plan(rig, small_map, selector="greedy", episodes="8")
    rig.spawn(node.command())
    rig.spawn(joystick.command())
    rig.until(lambda: rig.statuses and out.get_subscription_count() == 2)
    process = rig.spawn(replace(game, remaps={"odom": "true_odom"}).command())
    rig.until(lambda: process.poll() is not None)
    rig.spin(0.2)

    check_posterior(
        rig, [game_messages.frame_of(m, load_field(small_map)) for m in passed], small_map, "greedy"
    )


def test_a_real_joystick_rolls_the_ball_on_to_the_goal_with_markers_shown(rig, small_map):
    shown, commands = rig.listen(MarkerArray, "markers", LATCHED), rig.listen(Twist, "cmd_vel")
    joy = rig.node.create_publisher(Joy, "joy", 10)
    node, game, pad = plan(rig, small_map, joystick="real", episodes="1", ball="5", tick="0.05")
    rig.spawn(node.command())
    process = rig.spawn(game.command())
    rig.until(lambda: shown)  # the game waits for the first push

    rig.until(
        lambda: process.poll() is not None,
        lambda: joy.publish(Joy(axes=[0.0 if commands else -0.8, 0.0])),
    )

    assert (pad.package, process.returncode) == ("joy", 0)
    assert {"goal", "ball", "wall 5"} <= {marker.ns for marker in shown[-1].markers}


@pytest.mark.parametrize("name", ["game_node", "sim_joystick", "sim_robot"])
def test_a_simulator_refuses_the_root_namespace(rig, name):
    assert rig.spawn(plans.Process(name, "/").command()).wait(30) == 2
    assert "needs a namespace" in rig.log


@pytest.mark.usefixtures("ros")
def test_the_demo_ends_by_itself_at_the_small_balls_speed():
    command = [
        sys.executable,
        "-m",
        "beat_ros.demo",
        "--ball",
        "2",
        "--selector",
        "greedy",
        "--json",
    ]

    result = json.loads(
        subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    )

    assert (result["speed"], len(result["losses"]), len(result["posterior"])) == (70, 5, 6)
