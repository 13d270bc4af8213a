"""`beat demo`, `beat solve`, `beat play` and `beat paper`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import numpy as np

from beat_core.game import display
from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.live import Pilot, Referee, one_ball, simulated_player
from beat_core.game.methods import known_method
from beat_core.game.rules import SIGMAS, drift_of
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.solved import SolvedGame
from beat_core.game.users import loss_table
from beat_tools.commands import columns, show
from beat_tools.jobs import progress_bar


def demo(arguments: Namespace) -> None:
    """Play the parts that the three nodes play over ROS."""
    field, rng = load_field(arguments.map), np.random.default_rng(arguments.seed)
    with progress_bar("solving") as progress:
        game = SolvedGame(Board(field), arguments.user, progress)
    true_type = np.array([BALLS.index(arguments.ball)])
    pilot = Pilot(field, known_method(game, arguments.selector, rng, true_type=true_type))
    referee = Referee(one_ball(field, arguments.ball), rng)
    player = simulated_player(referee.board, arguments.user, arguments.seed)
    print(
        f"A simulated user steers ball {arguments.ball}. BEAT is not told which.\n{display.HEADER}"
    )
    shown = None
    for episode in range(1, arguments.episodes + 1):
        pilot.see(referee.begin(episode))
        while not referee.arrived:
            if pilot.speed != shown or pilot.steps % display.LINE_EVERY == 0:
                shown = pilot.speed
                print(display.line(pilot.steps, SPEEDS[shown], pilot.posterior.tolist()))
            heading = player(referee.frame, pilot.speed)
            pilot.answered(referee.frame.stamp, heading, pilot.speed)
            pilot.see(referee.move(heading, pilot.speed))
        print(display.episode(episode, referee.loss))
    print(display.ending(SPEEDS[pilot.speed], pilot.posterior.tolist()))


def solve(arguments: Namespace) -> None:
    """Print L(ball, speed)."""
    drifts = [drift_of(s) for s in (SIGMAS if arguments.sigma is None else [arguments.sigma])]
    with progress_bar("solving") as progress:
        loss = loss_table(load_field(arguments.map), arguments.user, drifts, progress=progress)
    rows = [
        [ball, *(f"{value:.3f}" for value in row), SPEEDS[row.argmin()]]
        for ball, row in zip(BALLS, loss, strict=True)
    ]
    table = columns([["ball", *(f"speed {speed}" for speed in SPEEDS), "best"], *rows])
    show(arguments, {"types": BALLS, "speeds": SPEEDS, "loss": loss.tolist()}, table)


def play(arguments: Namespace) -> None:
    """Open the window."""
    from beat_tools.play import modes

    (modes.protocol if arguments.protocol else modes.free_play)(arguments)


def paper(arguments: Namespace) -> None:
    """Write the figures, their numbers and the table of claims."""
    from beat_tools.experiments.paper.write import write_paper

    with progress_bar("beat paper") as progress:
        summary = write_paper(
            Path(arguments.output),
            arguments.seed,
            arguments.jobs,
            arguments.sessions or [],
            progress,
        )
    print(summary)
