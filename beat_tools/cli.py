"""The `beat` command's arguments. A subcommand's code is imported only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Any, NoReturn

from beat_core.errors import BeatError
from beat_core.game.settings import BALLS, USERS
from beat_core.names import SELECTORS
from beat_tools.installing import advice
from beat_tools.logs.roles import TOPIC_ROLES, topic_option

CHAIN_SELECTORS = ("default", "beb", "mbie", "exploit", "greedy", "thompson", "oracle")
Commands = Any  # what `add_subparsers` returns, whose class argparse keeps private


class _Parser(argparse.ArgumentParser):
    _mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:  # noqa: ANN401
        """Allow an option between two plain words, as in `operators forget --data-dir D ada`."""
        found, rest = super().parse_known_args(args, namespace)
        if not rest or self._mixing or self._subparsers:
            return found, rest
        self._mixing = True  # the mixed parse comes back through here
        try:
            return self.parse_known_intermixed_args(args)
        finally:
            self._mixing = False

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _whole(low: int, high: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return int(text)

    return parse


def _number(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"must be a number from {low} to {high}")
        return float(text)

    return number


TOPIC_OPTIONS = {
    topic_option(role): {"metavar": "T", "help": f"which {role} topic of a bag to read"}
    for role in TOPIC_ROLES
}
TOPICS = " ".join(TOPIC_OPTIONS)
RUNS = _whole(2, 200_000)
# The options that several subcommands take, each with its arguments to `add_argument`.
SHARED: dict[str, dict[str, Any]] = {
    **TOPIC_OPTIONS,
    "--json": {"action": "store_true", "help": "print one JSON object"},
    "--seed": {"type": _whole(0, 2**32), "default": 0, "help": "seeds every random draw"},
    "--jobs": {"type": _whole(1, 1024), "default": -1, "help": "workers (default: all cores)"},
    "--map": {"default": "default", "metavar": "F", "help": "a map file, or a shipped map's name"},
    "--user": {"choices": USERS, "default": "optimal", "help": "the simulated user"},
    "--ball": {"type": int, "choices": BALLS, "default": 20, "help": "the hidden type"},
    "--selector": {"choices": SELECTORS, "default": "default", "help": "the rule that chooses"},
    "--params": {"metavar": "F", "help": "the robot's teleop parameter file"},
    "--model": {"metavar": "M", "help": "a model file (default: the starter)"},
    "--episodes": {"type": _whole(1, 1000), "default": 5, "metavar": "N", "help": "in a run"},
    "--sessions": {"nargs": "+", "metavar": "F", "help": "files from `beat play --protocol`"},
    "--data-dir": {"required": True, "metavar": "DIR", "help": "the node's data_dir"},
    "--runs": {"type": RUNS, "metavar": "N", "help": "(default: enough for a small error)"},
}


def _add(group: Commands, run: str, about: str, example: str, shared: str = "") -> _Parser:
    """Add a subcommand.

    Args:
        group: The subcommands that it joins.
        run: `module:function` in `beat_tools.commands`. The function gives the subcommand its name.
        about: What it does.
        example: The words after its name, in the example that ends its help.
        shared: The options that it takes from SHARED.
    """
    command: _Parser = group.add_parser(run.rpartition(":")[2], help=about)
    command.description = about[0].upper() + about[1:] + "."
    command.epilog = f"example: {command.prog} {example}"
    command.set_defaults(run=run)
    for option in shared.split():
        command.add_argument(option, **SHARED[option])
    return command


def _add_game(commands: Commands) -> None:
    about = "watch the game in one process, with no ROS"
    shared = "--map --user --ball --selector --episodes --seed"
    _add(commands, "game:demo", about, "--ball 40", shared)

    about = "print the expected loss of each type at each speed"
    solve = _add(commands, "game:solve", about, "--sigma 4", "--map --user --json")
    solve.add_argument(
        "--sigma", type=float, metavar="X", help="the drift (default: the mean of 7)"
    )

    about = "play the game in a window"
    play = _add(commands, "game:play", about, "--ball 40", "--map --episodes --seed --sessions")
    play.add_argument("--ball", type=int, choices=BALLS, help="(default: one at random)")
    play.add_argument(
        "--selector", choices=SELECTORS, help="(default: default; in a protocol, beat)"
    )
    play.add_argument("--protocol", metavar="F", help="run the paper's trials, saved in this file")
    play.add_argument("--trials", type=_whole(1, 20), default=1, help="for each ball and speed")
    play.add_argument("--tick", type=_whole(10, 5000), default=250, help="milliseconds a step")

    about = "recompute the papers' figures and tables"
    paper = _add(commands, "game:paper", about, "-o results", "--seed --jobs --sessions")
    paper.add_argument("-o", "--output", required=True, metavar="DIR")


def _add_simulate(commands: Commands) -> None:
    about = "score a selector or the adapter on simulated users"
    simulate = _add(commands, "simulate", about, "game --selector beat")
    domains = simulate.add_subparsers(required=True, metavar="DOMAIN")

    shared = "--map --user --selector --episodes --seed --jobs --json --runs"
    game = _add(domains, "simulate:game", "the ball game", "--learned 10", shared)
    knows = game.add_mutually_exclusive_group()
    knows.add_argument(
        "--learned", type=_whole(1, 1000), metavar="N", help="from N episodes a pair"
    )
    knows.add_argument(
        "--lifelong", type=_whole(3, 3000), metavar="USERS", help="start with no types"
    )
    knows.add_argument("--sessions", **SHARED["--sessions"])

    about = "the case that needs exploration"
    _add(domains, "simulate:trap", about, "--selector greedy", "--selector --seed --json --runs")

    about = "BEB's chain"
    chain = _add(domains, "simulate:chain", about, "--selector mbie", "--seed --jobs --json")
    chain.add_argument("--selector", choices=CHAIN_SELECTORS, default="default")
    chain.add_argument("--runs", **SHARED["--runs"])

    about = "record one simulated operator as a CSV log"
    drive = _add(domains, "testbed:drive", about, "-o drive.csv", "--params --seed")
    drive.add_argument("-o", "--output", required=True, metavar="F.csv")
    drive.add_argument("--skill", default="0.3", help="from 0.0 to 1.0, the best; or a percentage")
    drive.add_argument("--minutes", type=_whole(1, 60), default=3, metavar="N")

    about = "unseen operators on a simulated robot, on our floors or on your map"
    shared = "--params --model --seed --jobs --json"
    robot = _add(domains, "testbed:robot", about, "--case tight", shared)
    robot.add_argument("--case", default="ordinary", help="a case by name; `list` names them")
    about = "(default: 200; on a map, 32 for each delay)"
    robot.add_argument("--operators", type=_whole(2, 2000), metavar="N", help=about)
    about = "a drive; `improving` always takes an hour"
    robot.add_argument("--minutes", type=_whole(1, 60), default=10, metavar="N", help=about)
    on_map = robot.add_argument_group("in your own building")
    on_map.add_argument("--map", nargs="+", metavar="M.yaml", help="in the map server's format")
    about = "seconds of the operator's link (default: 0 and 0.4)"
    on_map.add_argument("--delay", nargs="+", type=_number(0, 2), metavar="S", help=about)
    about = "the share of walls that the lidar misses (default: 0.15)"
    on_map.add_argument("--glass", type=_number(0, 1), metavar="X", help=about)
    about = "also compare with the best fixed levels, which takes four times as long"
    on_map.add_argument("--yardsticks", action="store_const", const=True, help=about)
    on_map.add_argument("-o", "--output", metavar="F.png", help="(default: beat_M.png)")


def _add_drives(commands: Commands) -> None:
    about = "show what the node would make of a recorded drive"
    shared = f"--params --model {TOPICS} --json"
    replay = _add(commands, "drives:replay", about, "drive.csv --params teleop.yaml", shared)
    replay.add_argument("log")

    about, shared = "write one drive up as a web page", f"--params --model {TOPICS}"
    report = _add(commands, "drives:report", about, "drive.csv -o drive.html", shared)
    report.add_argument("log")
    report.add_argument("-o", "--output", required=True, metavar="F.html")

    about, shared = "make a model from drives", f"--params {TOPICS} --seed --jobs --json"
    train = _add(commands, "drives:train", about, "*.csv --params teleop.yaml -o robot.npz", shared)
    train.add_argument("logs", nargs="*", metavar="LOG")
    train.add_argument("-o", "--output", required=True, metavar="M")
    base = train.add_mutually_exclusive_group()
    base.add_argument("--from", dest="model", metavar="M", help="refine this model")
    base.add_argument("--simulate", action="store_true", help="make a starter for this robot")
    base.add_argument("--starters", action="store_true", help="remake all starters, in folder M")


def _add_store(commands: Commands) -> None:
    about, example = "list, show or forget operators", "forget ada --data-dir ~/beat"
    operators = _add(commands, "store:operators", about, example, "--data-dir --json")
    operators.add_argument("action", nargs="?", choices=("list", "show", "forget"), default="list")
    operators.add_argument("name", nargs="?")

    about = "join robots' stores, and learn from them all"
    merge = _add(commands, "store:merge", about, "one two -o fleet", "--json")
    merge.add_argument("stores", nargs="+", metavar="DIR")
    merge.add_argument("-o", "--output", required=True, metavar="DIR")

    about = "go back to a store's last learned model"
    _add(commands, "store:restore", about, "--data-dir ~/beat", "--data-dir")


def parser() -> argparse.ArgumentParser:
    """Return the parser of the whole command."""
    about = "Finds the joystick sensitivity that suits each operator."
    top = _Parser("beat", description=about, epilog="example: beat demo --ball 40")
    commands = top.add_subparsers(required=True, metavar="COMMAND")
    for add in (_add_game, _add_simulate, _add_drives, _add_store):
        add(commands)
    about = "time each feature beside its peer"
    bench = _add(commands, "bench:bench", about, "solver replay", "--seed --json")
    bench.add_argument("parts", nargs="*", metavar="PART", help="(default: all but soak)")
    return top


def main(argv: Sequence[str] | None = None) -> None:
    """Run a subcommand. Bad input exits 2 with one line that names the cause."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # work is shared out by process instead
    top = parser()
    arguments = top.parse_args(argv)
    try:
        resolve_name(f"beat_tools.commands.{arguments.run}")(arguments)
    except ModuleNotFoundError as error:
        if not (what_to_do := advice(error)):
            raise
        top.error(what_to_do)
    except BeatError as error:
        top.error(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        top.error(f"{error.filename or 'a file'}: {error.strerror}")
    except KeyboardInterrupt:
        sys.exit(130)
