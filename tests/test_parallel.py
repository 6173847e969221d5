"""More cores and a Dask cluster change nothing but the time."""

import asyncio
import os
import signal
import threading
import time

import joblib
import made
import pytest

import rtlda_cli as rtlda
from rtlda_cli.core import spelling
from rtlda_cli.core.parallel import Workers


def everything(**where):
    evaluation = rtlda.evaluate(*made.study(), k="auto", cv=4, permutations=8, seed=3, **where)
    return evaluation.to_dict(), evaluation.prediction_columns(), rtlda.simulate(repeats=900, **where)


def test_any_number_of_jobs_gives_the_same_bits():
    assert everything(jobs=1) == everything(jobs=2) == everything(jobs=3)


def test_threads_give_the_same_bits(monkeypatch):
    monkeypatch.setattr("rtlda_cli.core.parallel.WORTH_THREADS", 0)
    monkeypatch.setattr("rtlda_cli.core.parallel._cores", lambda: 3)
    assert everything() == everything(jobs=1)
    assert threading.get_ident() not in Workers(None).map(lambda _, __: threading.get_ident(), None, range(4), "Test")


def test_workers_that_nobody_asked_for_stay_within_memory(monkeypatch):
    monkeypatch.setattr("rtlda_cli.core.parallel.WORTH_PROCESSES", 0)

    def task(_, __):
        time.sleep(0.06)
        return os.getpid()

    assert set(Workers(None).map(task, None, range(4), "Test", bytes_each=1 << 30)) == {os.getpid()}
    assert len(set(Workers(None).map(task, None, range(4), "Test"))) >= min(2, joblib.cpu_count())


def check_that_workers_spell_like_the_parent(monkeypatch, **where):
    def task(parent, _):
        if os.getpid() != parent:
            raise rtlda.RtldaError(f"Lower {spelling.flag('--nu')}")

    with Workers(**where) as workers:
        for on_command_line, message in [(True, "Lower --nu"), (False, "Lower nu=")]:
            monkeypatch.setattr(spelling, "on_command_line", on_command_line)
            with pytest.raises(rtlda.RtldaError, match=message):
                list(workers.map(task, os.getpid(), range(4), "Test"))


def test_an_error_in_a_process_is_spelled_for_the_same_reader(monkeypatch):
    check_that_workers_spell_like_the_parent(monkeypatch, jobs=2)


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    import dask

    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    settings["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    # Whoever was about to fetch from a worker that dies keeps calling it for this long, 30 s by default.
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "2s"}),
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as running,
    ):
        yield running


def kill_for_good(cluster, pid):
    """A worker that is being restarted would also hold up the cluster's shutdown."""
    (nanny,) = [nanny for nanny in cluster.workers.values() if nanny.pid == pid]
    nanny.instantiate = lambda: asyncio.sleep(0)
    os.kill(pid, signal.SIGKILL)


def test_a_cluster_gives_the_same_bits_and_spells_errors_for_the_same_reader(monkeypatch, cluster):
    assert everything(scheduler=cluster.scheduler_address) == everything()
    check_that_workers_spell_like_the_parent(monkeypatch, scheduler=cluster.scheduler_address)


def test_work_survives_the_loss_of_a_worker_and_the_matrix_is_sent_once(cluster):
    def task(matrix, row):
        time.sleep(0.05)
        return matrix[row].sum(), os.getpid()

    X, found = made.study((20, 20))[0], []
    with Workers(scheduler=cluster.scheduler_address) as workers:
        for total, pid in workers.map(task, X, range(40), "Test"):
            found.append(total)
            if len(found) == 6:
                kill_for_good(cluster, pid)
        assert len(list(workers.map(task, X, range(3), "Test"))) == 3
        assert len(workers.cluster.shipped) == 1
    assert found == [row.sum() for row in X]


def test_losing_the_last_worker_ends_with_a_message(monkeypatch, cluster):
    monkeypatch.setattr("rtlda_cli.core.cluster.RESTART_SECONDS", 1)
    with Workers(scheduler=cluster.scheduler_address) as workers:
        results = workers.map(lambda _, __: time.sleep(0.05), None, range(400), "Test")
        next(results), next(results)
        for nanny in list(cluster.workers.values()):
            kill_for_good(cluster, nanny.pid)
        with pytest.raises(rtlda.RtldaError, match="lost its last worker"):
            list(results)


def test_a_worker_with_other_code_is_refused(cluster):
    def edit():
        import rtlda_cli.core.cluster

        rtlda_cli.core.cluster.version = lambda: "0.1.0+edited"

    def downgrade():
        import sys

        sys.modules["rtlda_cli.core.cluster"] = None

    with Workers(scheduler=cluster.scheduler_address) as workers:
        client = workers.cluster.client
        client.run(edit)  # as if these workers had joined after the start
        with pytest.raises(rtlda.RtldaError, match=r"another version of rtlda .0.1.0.edited"):
            list(workers.map(max, 0, range(4), "Test"))
        client.run(downgrade, workers=list(client.nthreads())[:1])
        with pytest.raises(rtlda.RtldaError, match=r"another version .* an older one"):
            rtlda.simulate(repeats=2, scheduler=cluster.scheduler_address)
