"""One person's trials in the paper's protocol, and the file that holds them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.bayes.selectors import Fixed
from beat_core.errors import BeatError
from beat_core.game.board import Board, Step
from beat_core.game.field import Field
from beat_core.game.live import Frame, Pilot, steps_of
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.solved import EVEN_PRIOR, Method
from beat_core.names import SELECTORS
from beat_core.robot.array_files import read_arrays, write_arrays
from beat_tools.experiments.game_training import Episodes, learned_method

TRAINING, ADAPTIVE, STATIC = range(3)


class Trial(NamedTuple):
    """One episode to play. In a blind trial, `run` tells runs apart and `speed` means nothing."""

    kind: int
    ball: int  # an index, like speed
    speed: int
    run: int


def schedule(trials: int, episodes: int, rng: np.random.Generator) -> list[Trial]:
    """Return training over every ball and speed, then a blind run of each arm for every ball."""
    pairs = list(itertools.product(range(len(BALLS)), range(len(SPEEDS)))) * trials
    runs = list(itertools.product((ADAPTIVE, STATIC), range(len(BALLS))))
    listed = [Trial(TRAINING, ball, speed, -1) for ball, speed in rng.permutation(pairs).tolist()]
    for run, (kind, ball) in enumerate(rng.permutation(runs).tolist()):
        listed += [Trial(kind, ball, 0, run)] * episodes
    return listed


@dataclass
class Session:
    """The schedule, and for each episode played so far its frames and the belief at its end."""

    clearance: Floats  # identifies the map
    selector: str
    trials: list[Trial]
    frames: list[list[Frame]] = field(default_factory=list)
    beliefs: list[list[float]] = field(default_factory=list)

    @classmethod
    def load(cls, path: str | Path, on: Field | None = None) -> Session:
        """Read a session, which must have been played on this map if one is given."""
        session = read_arrays(path, "session", cls._from_arrays)
        if on and not np.array_equal(session.clearance, on.clearance.astype(np.float32)):
            raise BeatError(f"{path} was played on another map")
        return session

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, Any]) -> Session:
        trials, frames, clearance = arrays["trials"], arrays["frames"], arrays["clearance"]
        _check(trials[:, :3], (3, len(BALLS), len(SPEEDS)))
        _check(frames[:, [0, 2, 4, 5]], (len(trials), len(clearance), 4, len(SPEEDS)))
        rows = itertools.groupby(map(Frame._make, frames.tolist()), key=lambda frame: frame.episode)
        played = [list(episode) for _, episode in rows]
        selector, beliefs = str(arrays["selector"]), arrays["beliefs"]
        if beliefs.shape != (len(played), len(BALLS)) or selector not in SELECTORS:
            raise ValueError("its parts disagree")
        listed = list(map(Trial._make, trials.tolist()))
        return cls(clearance, selector, listed, played, beliefs.tolist())

    def save(self, path: str | Path) -> None:
        """Write the session, atomically."""
        arrays = {
            "clearance": self.clearance.astype(np.float32),
            "selector": self.selector,
            "trials": np.array(self.trials),
            "frames": np.array([f for episode in self.frames for f in episode], int).reshape(-1, 7),
            "beliefs": np.reshape(self.beliefs, (-1, len(BALLS))),
        }
        write_arrays(path, "session", arrays)

    def played(self) -> Iterator[tuple[Trial, list[Frame], list[float]]]:
        """Yield each finished trial, with its frames and the belief at its end."""
        return zip(self.trials, self.frames, self.beliefs, strict=False)

    def pilot_for(self, trial: Trial, board: Board, rng: np.random.Generator) -> Pilot:
        """Return the pilot of the next trial, which has seen the earlier episodes of its run."""
        if trial.kind == TRAINING:
            method = Method(Fixed(trial.speed), EVEN_PRIOR, board.log_likelihood)
            return Pilot(board.field, method)
        name = self.selector if trial.kind == ADAPTIVE else "static"
        method = learned_method(board, _training_in([self]), name, rng, trial.ball)
        pilot = Pilot(board.field, method)
        for earlier, frames, _ in self.played():
            if earlier.run == trial.run:
                for frame in frames:
                    pilot.see(frame)
        return pilot


def _check(indices: Ints, sizes: Sequence[int]) -> None:
    if indices.dtype.kind != "i" or not ((indices >= 0) & (indices < sizes)).all():
        raise ValueError("an index is out of range")


def training_of(paths: Sequence[str], on: Field) -> Episodes:
    """Read session files, and join their training episodes."""
    return _training_in([Session.load(path, on) for path in paths])


def _training_in(sessions: Sequence[Session]) -> Episodes:
    balls, steps = [], []
    for session in sessions:
        for trial, frames, _ in session.played():
            if trial.kind == TRAINING:
                balls.append(trial.ball)
                steps.append(steps_of(frames))
    if not steps:
        raise BeatError("the sessions hold no training episode")
    lengths = [len(step.cell) for step in steps]
    episode = np.repeat(np.arange(len(steps)), lengths)
    joined = Step(*map(np.concatenate, zip(*steps, strict=True)))
    return Episodes(joined, np.array(balls)[episode], episode)
