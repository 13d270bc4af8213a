"""The one error that bad input raises, and help with wording messages."""

import difflib
from collections.abc import Iterable


class BeatError(ValueError):
    """Input that cannot be used. The message is one line and names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.split("\n")))


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return "; did you mean 'x'?" for the known name closest to `name`, if any is close."""
    close = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=0.55)
    return f"; did you mean '{close[0]}'?" if close else ""


def counted(count: int, thing: str) -> str:
    """Return "1 drive" or "2 drives"."""
    return f"{count} {thing}{'s' * (count != 1)}"
