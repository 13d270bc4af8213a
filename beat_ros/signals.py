"""Sorts the signals that would end or suspend a node, so that it can stop the robot first."""

import signal

SUSPENDING = {signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU}
PAUSING = {*SUSPENDING, signal.SIGCONT}  # SIGCONT is all that is seen of a SIGSTOP
_LEFT_ALONE = {
    *(signal.SIGKILL, signal.SIGSTOP),  # cannot be caught
    *(signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL),  # Python cannot run after these
    *(signal.SIGCHLD, signal.SIGURG, signal.SIGWINCH, signal.SIGPIPE, signal.SIGXFSZ),  # harmless
}
_caught: list[int] = []


def hold_back_continue() -> None:
    """Let no thread take SIGCONT, so that `pending` can ask the kernel for it. Call this first.

    A handler runs on whichever thread wakes first. That thread may then lose the CPU, while the
    main one acts on the messages that queued up during the pause.
    """
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCONT})


def catch() -> None:
    """From now on, collect each such signal in place of its usual effect."""
    for number in signal.valid_signals() - _LEFT_ALONE:
        signal.signal(number, lambda number, _frame: _caught.append(number))


def pending() -> list[int]:
    """Return the list of signals that have come. Remove each once it has been acted on."""
    if signal.sigtimedwait({signal.SIGCONT}, 0):
        _caught.append(signal.SIGCONT)
    return _caught


def kill_after(seconds: int) -> None:
    """Have the kernel end the process, even with Python's global lock held. 0 calls that off."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(seconds)


def suspend(number: int) -> None:
    """Let a suspending signal have its usual effect, and return when the process is continued."""
    handler = signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    signal.signal(number, handler)
