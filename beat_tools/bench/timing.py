"""What a benchmark reports, and how it times."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from beat_core.errors import BeatError

Call = Callable[[], object]


class Row(NamedTuple):
    """Our cost and the peer's, in one unit, from one run. Lower is better."""

    work: str
    peer: str
    unit: str
    ours: float
    theirs: float

    @property
    def ratio(self) -> float:
        """Ours over theirs."""
        return self.ours / self.theirs

    def cells(self) -> list[str]:
        """Return the work, both costs, the ratio and the peer, as text."""
        ours = f"{self.ours:.3g} {self.unit}"
        theirs = f"{self.theirs:.3g} {self.unit}"
        return [self.work, ours, theirs, f"{self.ratio:.2f}", self.peer]


def best_times(
    calls: Sequence[Call],
    repeats: int,
    clock: Callable[[], float] = time.process_time,
) -> list[float]:
    """Run the calls in turn, several times over, and return each one's least time."""
    best = [float("inf")] * len(calls)
    for _ in range(repeats):
        for i, call in enumerate(calls):
            start = clock()
            call()
            best[i] = min(best[i], clock() - start)
    return best


def wall_times(commands: Sequence[Sequence[str]], repeats: int) -> list[float]:
    """Return each command's least wall time."""
    run = partial(subprocess.run, check=True, capture_output=True)
    calls = [partial(run, command) for command in commands]
    return best_times(calls, repeats, time.perf_counter)


def peak_megabytes(command: Sequence[str]) -> float:
    """Return a command's peak resident memory, through a small parent whose own is negligible."""
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
        "capture_output=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", parent, *command])) / 1024  # noqa: S603


def program(name: str) -> str:
    """Return the path of one of this installation's programs."""
    beside = Path(sys.argv[0]).parent
    folders = [
        beside,
        beside.parent / "lib" / "beat_teleop",
        Path(sys.executable).parent,
        *os.get_exec_path(),
    ]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    if found is None:
        raise BeatError(f"{name} is not on the path")
    return found
