"""The game one step at a time, as the nodes, the window and the demo play it.

A `Referee` moves the ball and describes each step in a `Frame`. A `Pilot` watches the frames and
chooses the speed. Frames may come late, twice or never: only two that follow each other directly
make a step, so nothing else can pass for a slip.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from beat_core.bayes.belief import log, update_log_belief
from beat_core.bayes.learner import Learner
from beat_core.game.board import Board, Situation, Step
from beat_core.game.field import Field
from beat_core.game.rules import COLLISION_LOSS, HEADINGS, STEP_LOSS, TYPES
from beat_core.game.settings import BALLS, SPEEDS
from beat_core.game.solved import Method, SolvedGame

PUSHED = 0.5  # the deflection at which a stick chooses a heading


class Frame(NamedTuple):
    """Where the ball is. After an episode's first frame, also the move that took it there."""

    episode: int  # any number that grows
    step: int
    cell: int
    drift: int
    heading: int = 0
    speed: int = 0
    collided: bool = False

    @property
    def stamp(self) -> tuple[int, int]:
        """What an answer to this frame must echo."""
        return self.episode, self.step


def steps_of(frames: Sequence[Frame]) -> Step:
    """Return the steps between frames that follow each other."""
    _, _, cell, _, heading, speed, collided = np.transpose(frames)
    return Step(cell[:-1], speed[1:], heading[1:], cell[1:], collided[1:].astype(bool))


def heading_of(x: float, y: float, least: float = PUSHED) -> int | None:
    """Return the heading nearest a direction, or None if it is shorter than `least`."""
    along = HEADINGS @ (x, y)
    return int(along.argmax()) if along.max() >= least else None


def sensitivity_of(speed: int) -> float:
    """Return the sensitivity that a speed's index stands for."""
    return SPEEDS[speed] / SPEEDS[-1]


def speed_of(sensitivity: float) -> int:
    """Return the index of the speed nearest a sensitivity."""
    return int(np.abs(np.subtract(SPEEDS, sensitivity * SPEEDS[-1])).argmin())


def _board_of(field: Field, radius: int) -> Board:
    """Return a board whose only ball, number 0, has this radius."""
    return Board(field, [TYPES[BALLS.index(radius)]])


class Referee:
    """Moves one ball by the rules.

    Attributes:
        frame: The latest frame.
        losses: Of each finished episode.
        loss: Of this episode so far.
    """

    def __init__(self, field: Field, radius: int, rng: Generator, first_episode: int = 0) -> None:
        self.field, self.radius = field, radius
        self._board, self._rng = _board_of(field, radius), rng
        self.losses: list[float] = []
        self.begin(first_episode)

    @property
    def arrived(self) -> bool:
        """Whether the episode is over."""
        return bool(self.field.goal[self.frame.cell])

    def begin(self, episode: int) -> Frame:
        """Put the ball at the start."""
        drift = int(self._rng.integers(len(self._board.drifts)))
        self.frame, self.loss = Frame(episode, 0, self.field.start, drift), 0.0
        return self.frame

    def move(self, heading: int, speed: int) -> Frame:
        """Roll once."""
        episode, steps, cell, drift = self.frame[:4]
        at = Situation(cell, speed, ball=0, drift=drift)
        reached, hit = self._board.roll(at, heading, self._rng)
        self.frame = Frame(episode, steps + 1, int(reached), drift, heading, speed, bool(hit))
        self.loss += STEP_LOSS + COLLISION_LOSS * self.frame.collided
        if self.arrived:
            self.losses.append(self.loss)
        return self.frame


def simulated_player(
    field: Field, radius: int, user: str, seed: int
) -> Callable[[Frame, int], int]:
    """Return a user of this ball, who always answers the same question alike."""
    game = SolvedGame(_board_of(field, radius), user)

    def answer(frame: Frame, speed: int) -> int:
        rng = np.random.default_rng([seed, frame.step, frame.cell])
        at = Situation(frame.cell, speed, ball=0, drift=frame.drift)
        return int(game.heading(at, rng))

    return answer


class Pilot:
    """Runs BEAT on the frames of one user.

    Attributes:
        frame: The latest frame.
    """

    def __init__(self, field: Field, method: Method, period: int = 1) -> None:
        self._field, self._method = field, method
        self._learner = Learner(method.prior, method.selector, period=period)
        self._evidence = np.zeros_like(self._learner.log_belief)
        self._answer: tuple[tuple[int, int], int, int] | None = None
        self.frame: Frame | None = None
        self._learner.select(np.array([field.start]))

    @property
    def speed(self) -> int:
        """The index of the speed for the next step."""
        return int(self._learner.current[0])

    @property
    def posterior(self) -> list[float]:
        """The probability of each ball."""
        return list(self._learner.belief[0].tolist())

    @property
    def steps(self) -> int:
        """How many steps have counted as evidence."""
        return int(self._learner.step[0])

    def use(self, method: Method, period: int) -> None:
        """Go on under another selector or prior, with the evidence kept."""
        self._method, learner = method, self._learner
        learner.selector, learner.period = method.selector, period
        learner.log_belief = update_log_belief(log([method.prior]), self._evidence)

    def answered(self, stamp: tuple[int, int], heading: int, speed: int) -> None:
        """Note what a simulated user chose for a frame, knowing the speed."""
        self._answer = (stamp, heading, speed)

    def see(self, frame: Frame) -> bool:
        """Take in a frame, and say whether it was news."""
        last, learner = self.frame, self._learner
        if last and frame.stamp <= last.stamp:
            return False
        if last and frame.episode != last.episode:
            learner.end_episode()
        elif last and frame.step == last.step + 1:
            step = steps_of([last, frame])
            chosen = self._answer == (last.stamp, frame.heading, frame.speed)
            likelihood = self._method.log_likelihood(step, modelled_choice=chosen)
            learner.observe(likelihood, step.loss)
            self._evidence = update_log_belief(self._evidence, likelihood)
        self.frame = frame
        if last and not self._field.goal[frame.cell]:
            learner.select(np.array([frame.cell]))
        return True
