"""The game's state as a line of text."""

from collections.abc import Sequence

from beat_core.game.settings import BALLS

HEADER = " step  speed  " + "".join(f"ball {ball:<7}" for ball in BALLS).rstrip()
LINE_EVERY = 25  # steps, besides each change of speed


def line(step: int, speed: int, posterior: Sequence[float]) -> str:
    """Return the step, the speed and a bar for each ball."""
    bars = "".join(f"{p:4.0%} {'#' * round(6 * p):<7}" for p in posterior)
    return f"{step:5d}  {speed:5d}  {bars}".rstrip()


def episode(number: int, loss: float) -> str:
    """Return what an episode came to."""
    return f"episode {number} ended with a loss of {loss:.2f}"


def ending(speed: int, posterior: Sequence[float]) -> str:
    """Return what a run came to."""
    chance, ball = max(zip(posterior, BALLS, strict=True))
    return f"Ended at speed {speed}; ball {ball} is {chance:.0%} likely."
