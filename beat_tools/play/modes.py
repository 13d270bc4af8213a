"""Free play, and the paper's protocol."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import numpy as np

from beat_core.bayes.selectors import Fixed
from beat_core.game import display
from beat_core.game.board import Board
from beat_core.game.field import load_field
from beat_core.game.live import Frame, Pilot, Referee, one_ball
from beat_core.game.methods import Method, known_method
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.solved import SolvedGame
from beat_tools.commands import output_file
from beat_tools.experiments.game_training import learned_method
from beat_tools.jobs import progress_bar
from beat_tools.play import session as sessions
from beat_tools.play.session import Session, Trial
from beat_tools.play.window import Scene, Window


def play_episode(
    window: Window, referee: Referee, pilot: Pilot, title: str, tick: int, *, blind: bool = False
) -> list[Frame]:
    """Roll the ball along the last heading chosen, one step a tick, until it is in the goal."""
    frames, waited = [referee.frame], 0
    radius, centres = referee.board.moves[0].ball.radius, referee.board.field.centres
    pilot.see(referee.frame)
    window.heading = None
    while not referee.arrived:
        frame = referee.frame
        lines = [title, f"Loss {referee.loss:.2f}", "Steer to start" * (window.heading is None)]
        lines += [f"Last episode {loss:.2f}" for loss in referee.losses[-1:]]
        belief = None if blind else pilot.posterior.tolist()
        window.draw(
            Scene(
                centres[:, frame.cell].tolist(), radius, frame.collided, lines, pilot.speed, belief
            )
        )
        waited += window.wait()
        if window.heading is not None and waited >= tick:
            waited = 0
            frames.append(referee.move(window.heading, pilot.speed))
            pilot.see(frames[-1])
    return frames


def free_play(arguments: Namespace) -> None:
    """Play one run, with the belief and the speed in view."""
    field, rng = load_field(arguments.map), np.random.default_rng(arguments.seed)
    board, name = Board(field), arguments.selector or "default"
    ball = arguments.ball or int(rng.choice(BALLS))
    true_type = np.array([BALLS.index(ball)])
    if arguments.sessions:
        method = learned_method(
            board, sessions.training_of(arguments.sessions, field), name, rng, true_type
        )
    else:
        with progress_bar("solving") as progress:
            method = known_method(
                SolvedGame(board, progress=progress), name, rng, true_type=true_type
            )
    pilot, referee = Pilot(field, method), Referee(one_ball(field, ball), rng)
    with Window(field) as window:
        for episode in range(1, arguments.episodes + 1):
            referee.begin(episode)
            play_episode(
                window, referee, pilot, f"Episode {episode} of {arguments.episodes}", arguments.tick
            )
            print(display.episode(episode, referee.loss), flush=True)
    print(display.ending(SPEEDS[pilot.speed], pilot.posterior.tolist()))


def protocol(arguments: Namespace) -> None:
    """Play the trials that are left, saving after each."""
    field, path = load_field(arguments.map), output_file(arguments.protocol, [])
    board = Board(field)
    if path.exists():
        session = Session.load(path, field)
    else:
        trials = sessions.schedule(
            arguments.trials, arguments.episodes, np.random.default_rng(arguments.seed)
        )
        session = Session(field.clearance, arguments.selector or "beat", trials)
    with Window(field) as window:
        while (number := len(session.frames)) < len(session.trials):
            _play_trial(
                window,
                board,
                session,
                np.random.default_rng([arguments.seed, number]),
                arguments.tick,
            )
            session.save(path)
    print(f"{len(session.frames)} of {len(session.trials)} episodes are saved in {Path(path)}")


def _play_trial(
    window: Window, board: Board, session: Session, rng: np.random.Generator, tick: int
) -> None:
    number, field = len(session.frames), board.field
    trial = session.trials[number]
    pilot = Pilot(field, _method(board, session, trial, rng))
    for earlier, frames in zip(session.trials, session.frames, strict=False):
        if trial.kind != sessions.TRAINING and earlier.run == trial.run:
            for frame in frames:
                pilot.see(frame)
    referee = Referee(one_ball(field, BALLS[trial.ball]), rng, number)
    stage = "Training" if trial.kind == sessions.TRAINING else "Trial"
    title = f"{stage} {number + 1} of {len(session.trials)}"
    session.frames.append(play_episode(window, referee, pilot, title, tick, blind=True))
    session.beliefs.append(pilot.posterior)


def _method(board: Board, session: Session, trial: Trial, rng: np.random.Generator) -> Method:
    if trial.kind == sessions.TRAINING:
        return Method(
            Fixed(np.array(trial.speed)), np.full(len(BALLS), 1 / len(BALLS)), board.log_likelihood
        )
    name = session.selector if trial.kind == sessions.ADAPTIVE else "static"
    return learned_method(board, sessions.training_in([session]), name, rng, np.array([trial.ball]))
