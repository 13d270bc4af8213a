"""Runs the game's three nodes over ROS 2 on this machine, and shows the belief as it moves."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from typing import IO, Any

from beat_core.game import display
from beat_core.game.settings import BALLS, EPISODES, SPEEDS
from beat_core.names import SELECTORS
from beat_ros.isolation import SIM_NAMESPACE, isolated, without_shared_memory
from beat_ros.launch import processes

LOSSES = "game_node/losses"
PATIENCE = 60.0  # seconds without a step
LAST_STATUS, LAST_LOSS = 0.5, 5.0  # seconds to wait for each, once a node has ended


class Watcher:
    """Follows beat_node through /diagnostics, which needs no built messages."""

    def __init__(self, namespace: str, out: IO[str]) -> None:
        import rclpy
        from diagnostic_msgs.msg import DiagnosticArray
        from std_msgs.msg import Float64MultiArray

        from beat_ros.base import LATCHED

        self.node = rclpy.create_node("demo", namespace=namespace)
        self.step, self.speed = -1, 0
        self.posterior: list[float] = []
        self.losses: list[float] = []
        self.heard_at = time.monotonic()
        self._name, self._out = f"{namespace}/beat_node", out
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_status, 100)
        self.node.create_subscription(Float64MultiArray, LOSSES, self._on_losses, LATCHED)

    def _on_status(self, message: Any) -> None:  # noqa: ANN401
        for status in message.status:
            if status.name == self._name:
                values = {pair.key: pair.value for pair in status.values}
                step, speed = int(values["steps"]), round(float(values["level"]) * SPEEDS[-1])
                self.posterior = list(json.loads(values["belief"]).values())
                moved = step != self.step
                if speed != self.speed or (moved and step % display.LINE_EVERY == 0):
                    self.say(display.line(step, speed, self.posterior))
                if moved:
                    self.heard_at = time.monotonic()
                self.step, self.speed = step, speed

    def _on_losses(self, message: Any) -> None:  # noqa: ANN401
        self.heard_at = time.monotonic()
        self.losses = [round(loss, 6) for loss in message.data]
        self.say(display.episode(len(message.data), message.data[-1]))

    def say(self, text: str) -> None:
        """Show a line."""
        print(text, file=self._out, flush=True)


def _arguments() -> argparse.Namespace:
    example = "example: scripts/demo --ball 40 --selector greedy"
    parser = argparse.ArgumentParser("scripts/demo", description=__doc__, epilog=example)
    parser.add_argument("--ball", type=int, choices=BALLS, default=20, help="the hidden type")
    parser.add_argument("--selector", choices=SELECTORS, default="default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    return parser.parse_args()


def main() -> None:
    """Play five episodes, and end."""
    arguments = _arguments()
    os.environ.update(isolated(os.environ, os.getpid()) | without_shared_memory(os.environ))
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    namespace = f"{SIM_NAMESPACE}/demo_{os.getpid()}"
    chosen = {name: str(getattr(arguments, name)) for name in ("ball", "selector", "seed")}
    given = {
        **processes.defaults(processes.GAME),
        **chosen,
        "episodes": str(EPISODES),
        "tick": "0.015",
    }
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    watcher = Watcher(namespace, sys.stderr if arguments.json else sys.stdout)
    opening = f"A simulated user steers ball {arguments.ball} over ROS 2."
    watcher.say(f"{opening} beat_node is not told which.\n{display.HEADER}")
    with ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile("w+"))
        nodes = []
        for process in processes.game({**given, "namespace": namespace}):
            nodes.append(subprocess.Popen(process.command(), stdout=log, stderr=log))  # noqa: S603
            stack.callback(nodes[-1].wait)
            stack.callback(nodes[-1].terminate)  # the stack calls the later one first
        while time.monotonic() - watcher.heard_at < PATIENCE:
            rclpy.spin_once(watcher.node, timeout_sec=0.1)
            grace = LAST_STATUS if len(watcher.losses) == EPISODES else LAST_LOSS
            ended = any(node.poll() is not None for node in nodes)
            if ended and time.monotonic() - watcher.heard_at > grace:
                break
        if len(watcher.losses) < EPISODES:
            log.seek(0)
            sys.exit(f"{log.read()}the demo's nodes did not finish")
    rclpy.shutdown()
    watcher.say(display.ending(watcher.speed, watcher.posterior))
    if arguments.json:
        result = {"speed": watcher.speed, "posterior": watcher.posterior, "losses": watcher.losses}
        sys.stdout.write(json.dumps(result) + "\n")


if __name__ == "__main__":
    main()
