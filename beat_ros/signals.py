"""Sorts the signals that would end or suspend a node, so that it can stop the robot first."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager

SUSPENDING = {signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}
PAUSING = {*SUSPENDING, signal.SIGCONT}  # SIGCONT is all that is seen of a SIGSTOP
_LEFT_ALONE = {
    *(signal.SIGKILL, signal.SIGSTOP),  # cannot be caught
    *(signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL),  # Python cannot run after these
    *(signal.SIGCHLD, signal.SIGURG, signal.SIGWINCH, signal.SIGPIPE, signal.SIGXFSZ),  # harmless
}


def catch(caught: list[int]) -> None:
    """From now on, append each such signal to a list in place of its usual effect."""
    for number in signal.valid_signals() - _LEFT_ALONE:
        signal.signal(number, lambda number, _frame: caught.append(number))


@contextmanager
def killed_after(seconds: int) -> Iterator[None]:
    """Have the kernel end the process if a block hangs, even with Python's global lock held."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(seconds)
    yield
    signal.alarm(0)


def suspend(number: int) -> None:
    """Let a suspending signal have its usual effect, and return when the process is continued."""
    handler = signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.signal(number, handler)
