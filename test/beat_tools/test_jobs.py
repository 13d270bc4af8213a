"""Long work is shared out, to this machine's cores or to a Dask cluster, and shows its progress."""

import socket
import time

import numpy as np
import pytest
from drives import crashing, scripted

from beat_tools.jobs import progress_bar, run_jobs
from beat_tools.logs.csv_log import write_csv


@pytest.fixture(scope="module")
def cluster():
    """One worker with one thread, in a process of its own."""
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def logs(tmp_path):
    return [write_csv(tmp_path / f"{n}.csv", scripted(crashing, 60 + n, rate=20)) for n in range(3)]


def tasks_done(client):
    (count,) = client.run(lambda dask_worker: dask_worker.state.executed_count).values()
    return count


def test_a_cluster_reads_the_logs_and_gives_the_same_model(
    beat, params, logs, cluster, monkeypatch, tmp_path
):
    beat("train", *logs, "--params", params, "-o", tmp_path / "here.npz", "--jobs", 1)
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", cluster.scheduler.address)
    before = tasks_done(cluster)

    monkeypatch.chdir(tmp_path)  # which the worker is not in
    beat("train", *(log.name for log in logs), "--params", params, "-o", "there.npz")

    assert tasks_done(cluster) - before == len(logs)
    with np.load(tmp_path / "here.npz") as here, np.load(tmp_path / "there.npz") as there:
        np.testing.assert_equal(dict(there), dict(here))


def test_a_log_that_a_worker_cannot_read_gets_one_line(
    beat, params, logs, cluster, monkeypatch, tmp_path
):
    monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", cluster.scheduler.address)
    logs[1].unlink()

    said = beat.refuses("train", *logs, "--params", params, "-o", tmp_path / "m.npz")

    assert f"cannot read {logs[1]}" in said


def test_a_scheduler_that_does_not_answer_is_named(beat, params, logs, monkeypatch, tmp_path):
    dask = pytest.importorskip("dask")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        monkeypatch.setenv("DASK_SCHEDULER_ADDRESS", address)

        said = beat.refuses("train", *logs, "--params", params, "-o", tmp_path / "m.npz")

    assert f"DASK_SCHEDULER_ADDRESS is {address}" in said


@pytest.mark.parametrize("jobs", [1, 2])
def test_results_come_in_the_order_of_the_work(jobs):
    shares = []

    results = run_jobs([(pow, 2, n) for n in range(4)], jobs, shares.append)

    assert results == [1, 2, 4, 8]
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_progress_bar_appears_only_after_a_second(capsys):
    with progress_bar("waiting") as progress:
        progress(0.1)
        at_once = capsys.readouterr().err
        time.sleep(1.05)
        progress(0.5)

    assert at_once == ""
    assert "waiting:  50%" in capsys.readouterr().err
