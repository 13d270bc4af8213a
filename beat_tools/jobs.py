"""Long work: on all cores, and with a progress bar."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

Job = tuple[Any, ...]  # a function, then its arguments
Progress = Callable[[float], object]  # is told the share of the work that is done


def silent(_done: float) -> None:
    """Show no progress."""


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Yield a `Progress` that appears on standard error once the work has taken a second."""
    start, bars = time.monotonic(), list[Any]()

    def report(done: float) -> None:
        if not bars and time.monotonic() - start > 1:
            from tqdm import tqdm

            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
            often = 0.2 if sys.stderr.isatty() else 3.0
            bars.append(
                tqdm(
                    desc=title,
                    total=1.0,
                    initial=done,
                    mininterval=often,
                    leave=False,
                    bar_format=layout,
                )
            )
        for bar in bars:
            bar.update(min(done, 1.0) - bar.n)

    try:
        yield report
    finally:
        for bar in bars:
            bar.close()


def run_jobs(work: Sequence[Job], jobs: int, progress: Progress) -> list[Any]:
    """Return each job's result, in order. `jobs` is the number of workers; -1 for all cores.

    With DASK_SCHEDULER_ADDRESS set, the workers are that cluster's.
    """
    if len(work) == 1 or jobs == 1:
        results = []
        for function, *arguments in work:
            results.append(function(*arguments))
            progress(len(results) / len(work))
        return results

    import joblib

    backend = None
    if os.environ.get("DASK_SCHEDULER_ADDRESS"):
        from distributed import Client

        Client()
        backend = "dask"

    class Reporting(joblib.Parallel):  # type: ignore[misc]
        def print_progress(self) -> None:
            progress(self.n_completed_tasks / len(work))

    calls = (joblib.delayed(function)(*arguments) for function, *arguments in work)
    return list(Reporting(jobs, backend=backend, batch_size=1)(calls))
