"""`beat demo`, `beat solve`, `beat play` and `beat paper`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from beat_core.game import display
from beat_core.game.board import Board
from beat_core.game.field import Field, load_field
from beat_core.game.live import Pilot, Referee, simulated_player
from beat_core.game.rules import DRIFTS, drift_of
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.solved import SolvedGame
from beat_core.game.users import loss_table
from beat_tools.commands import columns, output_file, show
from beat_tools.experiments.game_training import learned_method
from beat_tools.jobs import progress_bar
from beat_tools.play.session import TRAINING, Session, schedule, training_of


def demo(arguments: Namespace) -> None:
    """Play the parts that the three nodes play over ROS."""
    field, rng = load_field(arguments.map), np.random.default_rng(arguments.seed)
    ball, user = arguments.ball, arguments.user
    game = _solved(field, user)
    pilot = Pilot(field, game.method(arguments.selector, rng, BALLS.index(ball)))
    referee = Referee(field, ball, rng)
    player = simulated_player(field, ball, user, arguments.seed)
    print(f"A simulated user steers ball {ball}. BEAT is not told which.\n{display.HEADER}")
    shown = None
    for episode in range(1, arguments.episodes + 1):
        pilot.see(referee.begin(episode))
        while not referee.arrived:
            if pilot.speed != shown or pilot.steps % display.LINE_EVERY == 0:
                shown = pilot.speed
                print(display.line(pilot.steps, SPEEDS[shown], pilot.posterior))
            heading = player(referee.frame, pilot.speed)
            pilot.answered(referee.frame.stamp, heading, pilot.speed)
            pilot.see(referee.move(heading, pilot.speed))
        print(display.episode(episode, referee.loss))
    print(display.ending(SPEEDS[pilot.speed], pilot.posterior))


def solve(arguments: Namespace) -> None:
    """Print L(ball, speed)."""
    drifts = DRIFTS if arguments.sigma is None else [drift_of(arguments.sigma)]
    with progress_bar("solving") as progress:
        loss = loss_table(load_field(arguments.map), arguments.user, drifts, progress=progress)
    rows = [
        [ball, *(f"{value:.3f}" for value in row), SPEEDS[row.argmin()]]
        for ball, row in zip(BALLS, loss, strict=True)
    ]
    table = columns([["ball", *(f"speed {speed}" for speed in SPEEDS), "best"], *rows])
    show(arguments, {"types": BALLS, "speeds": SPEEDS, "loss": loss.tolist()}, table)


def play(arguments: Namespace) -> None:
    """Let a person play in a window."""
    (_protocol if arguments.protocol else _free_play)(arguments)


def paper(arguments: Namespace) -> None:
    """Write the figures, their numbers and the table of claims."""
    from beat_tools.experiments.paper.write import write_paper

    folder, sessions = Path(arguments.output), arguments.sessions or []
    print(write_paper(folder, arguments.seed, arguments.jobs, sessions))


def _free_play(arguments: Namespace) -> None:
    """Play one run, with the belief and the speed in view."""
    from beat_tools.play.window import Window

    field, rng = load_field(arguments.map), np.random.default_rng(arguments.seed)
    ball = arguments.ball or int(rng.choice(BALLS))
    name = arguments.selector or "default"
    if arguments.sessions:
        training = training_of(arguments.sessions, field)
        method = learned_method(Board(field), training, name, rng, BALLS.index(ball))
    else:
        method = _solved(field, "optimal").method(name, rng, BALLS.index(ball))
    pilot, referee = Pilot(field, method), Referee(field, ball, rng)
    with Window(field, arguments.tick) as window:
        for episode in range(1, arguments.episodes + 1):
            referee.begin(episode)
            window.play(f"Episode {episode} of {arguments.episodes}", referee, pilot, blind=False)
            print(display.episode(episode, referee.loss), flush=True)
    print(display.ending(SPEEDS[pilot.speed], pilot.posterior))


def _protocol(arguments: Namespace) -> None:
    """Play those of the paper's trials that are left, saving after each."""
    from beat_tools.play.window import Window

    field, path = load_field(arguments.map), output_file(arguments.protocol, [])
    board, rng = Board(field), np.random.default_rng(arguments.seed)
    if path.exists():
        session = Session.load(path, field)
    else:
        trials = schedule(arguments.trials, arguments.episodes, rng)
        session = Session(field.clearance, arguments.selector or "beat", trials)
    total = len(session.trials)
    with Window(field, arguments.tick) as window:
        for number in range(len(session.frames), total):
            trial = session.trials[number]
            rng = np.random.default_rng([arguments.seed, number])
            pilot = session.pilot_for(trial, board, rng)
            referee = Referee(field, BALLS[trial.ball], rng, number)
            stage = "Training" if trial.kind == TRAINING else "Trial"
            title = f"{stage} {number + 1} of {total}"
            session.frames.append(window.play(title, referee, pilot, blind=True))
            session.beliefs.append(pilot.posterior)
            session.save(path)
    print(f"{len(session.frames)} of {total} episodes are saved in {path}")


def _solved(field: Field, user: str) -> SolvedGame:
    with progress_bar("solving") as progress:
        return SolvedGame(Board(field), user, progress)
