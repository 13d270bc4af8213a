import json
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Joy
from std_msgs.msg import Float64
from visualization_msgs.msg import MarkerArray

from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.live import Frame, steps_of
from beat_core.game.solved import SolvedGame
from beat_ros.base import LATCHED
from beat_ros.launch import processes
from beat_ros.sim import game_messages


def plan(rig, small_map, **given):
    usual = {
        **processes.defaults(processes.GAME),
        "namespace": rig.namespace,
        "map": str(small_map),
    }
    return processes.game({**usual, "tick": "0.005", "ball": "40", **given})


def in_process(frames, small_map, selector):
    """Return the posterior and the steps that count, by multiplying likelihoods."""
    method = SolvedGame(Board(load_field(small_map))).method(selector, np.random.default_rng(0))
    known = {frame.stamp: frame for frame in frames}
    pairs = [(known.get((f.episode, f.step - 1)), f) for f in known.values()]
    evidence = [
        method.log_likelihood(steps_of([before, frame]))[0] for before, frame in pairs if before
    ]
    odds = np.exp(sum(evidence) - sum(evidence).max())
    return odds / odds.sum(), len(evidence)


def played_out(messages, field, episodes=8):
    frames = (game_messages.frame_of(message, field) for message in messages)
    return len({frame.episode for frame in frames if field.goal[frame.cell]}) == episodes


def check_posterior(rig, messages, small_map, selector):
    field = load_field(small_map)
    frames = [game_messages.frame_of(message, field) for message in messages]
    posterior, steps = in_process(frames, small_map, selector)
    rig.until(lambda: int(rig.statuses[-1]["steps"]) >= steps)
    status = rig.fresh_status()

    assert int(status["steps"]) == steps > 30
    assert list(json.loads(status["belief"]).values()) == pytest.approx(posterior, abs=1e-9)


@pytest.mark.parametrize(("selector", "starved"), [("default", False), ("beat", True)])
def test_the_nodes_posterior_is_the_in_process_one(rig, small_map, selector, starved):
    heard, field = rig.listen(Odometry, "odom", 1000), load_field(small_map)
    *others, joystick = plan(rig, small_map, selector=selector, episodes="8")
    node, game = (rig.spawn(process.command()) for process in others)
    rig.until(lambda: heard and rig.statuses)  # the game waits for its joystick

    rig.spawn(joystick.command())
    for frames in (10, 40) if starved else ():
        rig.until(lambda frames=frames: len(heard) > frames)
        node.send_signal(signal.SIGSTOP)
        rig.spin(1.2 * game_messages.ASK_AGAIN_AFTER)  # long enough for the game to ask again
        node.send_signal(signal.SIGCONT)
    rig.until(lambda: played_out(heard, field))

    check_posterior(rig, heard, small_map, selector)
    assert game.wait(30) == 0


def test_late_doubled_and_lost_messages_are_never_slips(rig, small_map):
    sent, passed, out = [], [], rig.node.create_publisher(Odometry, "odom", 100)
    field = load_field(small_map)

    def mangle(message):
        sent.append(message)
        if len(sent) % 25:
            passed.append(message)
            for copy in (message, message, passed[max(len(passed) - 4, 0)]):
                out.publish(copy)

    rig.node.create_subscription(Odometry, "true_odom", mangle, 1000)
    node, game, joystick = plan(rig, small_map, selector="greedy", episodes="8")
    rig.spawn(node.command())
    rig.spawn(joystick.command())
    rig.until(lambda: rig.statuses and out.get_subscription_count() == 2)
    rig.spawn(replace(game, remaps={"odom": "true_odom"}).command())
    rig.until(lambda: played_out(sent, field))

    assert len(passed) < len(sent)
    check_posterior(rig, passed, small_map, "greedy")


class StandInGame:
    """Sends beat_node the frames, and the simulated joystick's answers, that a test asks for."""

    def __init__(self, rig, small_map):
        self._rig, self._field = rig, load_field(small_map)
        self._levels = rig.listen(Float64, "beat_node/sensitivity", LATCHED)
        self._odom = rig.odom = rig.node.create_publisher(Odometry, "odom", 100)
        rig.spawn(plan(rig, small_map, selector="static")[0].command())
        rig.connect().until(lambda: self._levels and self._odom.get_subscription_count())

    def _message(self, episode):
        return game_messages.odometry_of(Frame(episode, 0, self._field.start, 0), self._field)

    def show(self, episode):
        self._odom.publish(self._message(episode))

    def answer(self, episode, axes):
        header = self._message(episode).header
        self._rig.joy.publish(Joy(header=header, axes=[*axes, self._levels[-1].data]))


EAST, NORTH = (-1.0, 0.0), (0.0, 1.0)


def test_a_doubled_answer_moves_the_ball_once_and_a_late_one_loses_no_other(rig, small_map):
    game = StandInGame(rig, small_map)

    game.show(1)
    for episode, axes in ((1, EAST), (1, EAST), (1, EAST), (2, NORTH), (0, EAST)):
        game.answer(episode, axes)
    rig.until(lambda: rig.twists)
    rig.fresh_status()  # by now the answer to the second frame has overtaken it
    game.show(2)
    rig.until(lambda: rig.commands[-1][1], timeout=10)

    assert np.sign(rig.commands)[:, :2].tolist() == [[1, 0], [0, 1]]


def test_a_frame_that_the_game_repeats_gets_its_command_again(rig, small_map):
    game = StandInGame(rig, small_map)

    rig.until(lambda: len(rig.twists) > 1, lambda: (game.show(1), game.answer(1, EAST)), 10)

    assert rig.commands[0] == rig.commands[1]


def test_a_real_joystick_rolls_the_ball_on_to_the_goal_with_markers_shown(rig, small_map):
    shown, commands = rig.listen(MarkerArray, "markers", LATCHED), rig.listen(Twist, "cmd_vel")
    joy = rig.node.create_publisher(Joy, "joy", 10)
    node, game, pad = plan(rig, small_map, joystick="real", episodes="1", ball="5", tick="0.05")
    rig.spawn(node.command())
    process = rig.spawn(game.command())
    rig.until(lambda: shown)  # the game waits for the first push

    def push_until_it_rolls():
        joy.publish(Joy(axes=[0.0 if commands and commands[-1].linear.x else -0.8, 0.0]))

    rig.until(lambda: process.poll() is not None, push_until_it_rolls)

    assert (pad.executable, process.returncode) == ("joy_node", 0)
    assert {"goal", "ball", "wall 5"} <= {marker.ns for marker in shown[-1].markers}


@pytest.mark.parametrize("name", ["game_node", "sim_joystick", "sim_robot"])
def test_a_simulator_refuses_the_root_namespace(rig, name):
    assert rig.spawn(processes.Process(name, "/").command()).wait(30) == 2
    assert "needs a namespace" in rig.log


@pytest.mark.usefixtures("ros")
def test_the_demo_ends_by_itself_at_the_small_balls_speed():
    command = [
        sys.executable,
        "-m",
        "beat_ros.sim.demo",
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
