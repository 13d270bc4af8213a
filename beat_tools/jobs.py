"""Long work: on all cores or on a Dask cluster, and with a progress bar."""

import os
import sys
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from beat_core.errors import BeatError

Job = tuple[Any, ...]  # a function, then its arguments
Progress = Callable[[float], object]  # is told the share of the work that is done


def silent(_done: float) -> None:
    """Show no progress."""


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """Yield a `Progress` that appears on standard error once the work has taken a second."""
    start, bar = time.monotonic(), None

    def report(done: float) -> None:
        nonlocal bar
        if bar is not None:
            bar.update(min(done, 1.0) - bar.n)
        elif time.monotonic() - start > 1:  # tqdm's own `delay` is newer than Ubuntu 22.04's tqdm
            from tqdm import tqdm

            gap = 0.2 if sys.stderr.isatty() else 3.0  # seconds between updates
            layout = title + ": {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
            bar = tqdm(total=1, initial=done, mininterval=gap, leave=False, bar_format=layout)

    try:
        yield report
    finally:
        if bar is not None:
            bar.close()


def run_jobs(work: Sequence[Job], jobs: int, progress: Progress) -> list[Any]:
    """Return each job's result, in order. `jobs` is the number of workers; -1 for all cores.

    With DASK_SCHEDULER_ADDRESS set, the workers are that cluster's.
    """
    if len(work) == 1 or jobs == 1:
        coming = (function(*arguments) for function, *arguments in work)
    elif address := os.environ.get("DASK_SCHEDULER_ADDRESS"):
        coming = _on_cluster(work, address)
    else:
        return _on_cores(work, jobs, progress)
    results = []
    for result in coming:
        results.append(result)
        progress(len(results) / len(work))
    return results


def _on_cores(work: Sequence[Job], jobs: int, progress: Progress) -> list[Any]:
    import joblib

    # Ubuntu 22.04's joblib cannot yield results as they come, so this is how progress is heard.
    class Reporting(joblib.Parallel):  # type: ignore[misc]
        def print_progress(self) -> None:
            progress(self.n_completed_tasks / len(work))

    calls = (joblib.delayed(function)(*arguments) for function, *arguments in work)
    return list(Reporting(jobs, batch_size=1)(calls))


def _on_cluster(work: Sequence[Job], address: str) -> Generator[Any]:
    from distributed import Client

    try:
        client = Client(address)
    except (OSError, ValueError) as error:
        raise BeatError(f"DASK_SCHEDULER_ADDRESS is {address}, which fails: {error}") from None
    with client:
        # Dask runs equal jobs only once unless they are marked impure, and a log may have changed.
        futures = [client.submit(*job, pure=False) for job in work]
        yield from (future.result() for future in futures)
