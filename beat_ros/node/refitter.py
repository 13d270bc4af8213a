"""Refits a store's model in a process of its own, which takes no time from the command path."""

import os
import queue
import subprocess
import sys

from beat_core.settings.limits import Limits
from beat_ros.background import in_background
from beat_ros.log import Log

# Python may hold its global lock until a child's program is loaded, so a shell loads the real one.
THROUGH_SHELL = ("/bin/sh", "-c", 'exec "$@"', "sh")


class Refitter:
    """Refits one model at a time.

    Attributes:
        wanted: Put a `data_dir` and a robot's limits here to have that model refitted.
        improved: Becomes true when a better model has come into a store.
    """

    def __init__(self, log: Log) -> None:
        self.wanted: queue.Queue[tuple[str, Limits]] = queue.Queue()
        self.improved = False
        self._log, self._killed = log, False
        self._process: subprocess.Popen[str] | None = None
        in_background(self._work)

    def kill(self) -> None:
        """Give up. What was not learned now is learned after the next drive."""
        self._killed = True
        if self._process:
            self._process.kill()

    def _work(self) -> None:
        while not self._killed:
            said, trouble = self._refit(*self.wanted.get())
            if trouble.strip():
                self._log.warn(f"learning: {trouble.strip().splitlines()[-1]}")
            if said:
                self._log.info(f"learning: {said}")
                self.improved = True
            self.wanted.task_done()

    def _refit(self, data_dir: str, limits: Limits) -> tuple[str, str]:
        try:
            self._process = subprocess.Popen(  # noqa: S603 - this program, with its words unparsed
                [*THROUGH_SHELL, sys.executable, "-m", __name__, data_dir, *map(str, limits.pair)],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                errors="replace",
                start_new_session=True,  # Ctrl+C is for the node
            )
        except OSError as error:
            return "", str(error)
        if self._killed:  # while this one was starting, so it would outlive the node
            self._process.kill()
        return self._process.communicate()


def _refit_in_this_process(data_dir: str, speed: str, turn_rate: str) -> None:
    from beat_core.store.refit import learn
    from beat_core.store.store import Store

    os.nice(19)
    troubles: list[str] = []
    verdict = learn(Store(data_dir, troubles.append), Limits(float(speed), float(turn_rate)))
    sys.stderr.write("; ".join(troubles[:10]))
    if verdict.model:
        sys.stdout.write(str(verdict))


if __name__ == "__main__":
    _refit_in_this_process(*sys.argv[1:])
