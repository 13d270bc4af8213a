"""One person's trials in the paper's protocol, and the file that holds them."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from beat_core.arrays import Floats, Ints
from beat_core.errors import BeatError
from beat_core.game.board import Step
from beat_core.game.field import Field
from beat_core.game.live import Frame
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.names import SELECTORS
from beat_core.robot.array_files import read_arrays, write_arrays
from beat_tools.experiments.game_training import Episodes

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
    training = [Trial(TRAINING, ball, speed, -1) for ball, speed in rng.permutation(pairs).tolist()]
    blind = [
        Trial(kind, ball, 0, run) for run, (kind, ball) in enumerate(rng.permutation(runs).tolist())
    ]
    return training + [trial for trial in blind for _ in range(episodes)]


@dataclass
class Session:
    """The schedule, and for each episode played so far its frames and the belief at its end."""

    clearance: Floats  # identifies the map
    selector: str
    trials: list[Trial]
    frames: list[list[Frame]] = field(default_factory=list)
    beliefs: list[Floats] = field(default_factory=list)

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
        if (
            arrays["beliefs"].shape != (len(played), len(BALLS))
            or str(arrays["selector"]) not in SELECTORS
        ):
            raise ValueError("its parts disagree")
        listed = list(map(Trial._make, trials.tolist()))
        return cls(clearance, str(arrays["selector"]), listed, played, list(arrays["beliefs"]))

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

    def played(self, kind: int) -> list[tuple[Trial, list[Frame], Floats]]:
        """Return the finished episodes of one kind."""
        return [
            e
            for e in zip(self.trials, self.frames, self.beliefs, strict=False)
            if e[0].kind == kind
        ]


def _check(indices: Ints, sizes: Sequence[int]) -> None:
    if indices.dtype.kind != "i" or not ((indices >= 0) & (indices < sizes)).all():
        raise ValueError("an index is out of range")


def steps_of(frames: Sequence[Frame]) -> Step:
    """Return an episode's steps."""
    steps = (after.since(before) for before, after in itertools.pairwise(frames))
    cell, speed, heading, reached, collided = map(np.concatenate, zip(*steps, strict=True))
    return Step(cell, speed, heading, reached, collided.astype(bool))


def training_in(sessions: Sequence[Session]) -> Episodes:
    """Join the training episodes of these sessions."""
    played = [episode for session in sessions for episode in session.played(TRAINING)]
    if not played:
        raise BeatError("the sessions hold no training episode")
    steps = [steps_of(frames) for _, frames, _ in played]
    lengths = [len(step.cell) for step in steps]
    return Episodes(
        Step(*map(np.concatenate, zip(*steps, strict=True))),
        np.repeat([trial.ball for trial, _, _ in played], lengths),
        np.repeat(np.arange(len(played)), lengths),
    )


def training_of(paths: Sequence[str], on: Field) -> Episodes:
    """Read session files, and join their training episodes."""
    return training_in([Session.load(path, on) for path in paths])
