"""More cores and a Dask cluster change nothing but the time."""

import os
import signal
import time

import joblib
import made
import pytest

import rtlda_cli as rtlda
from rtlda_cli import spelling
from rtlda_cli.parallel import Workers


def everything(**where):
    evaluation = rtlda.evaluate(*made.study(), k="auto", cv=4, permutations=8, seed=3, **where)
    return evaluation.to_dict(), evaluation.prediction_columns(), rtlda.simulate(repeats=900, **where)


def test_any_number_of_jobs_gives_the_same_bits():
    assert everything(jobs=1) == everything(jobs=2) == everything(jobs=3)


def test_workers_that_nobody_asked_for_stay_within_memory(monkeypatch):
    monkeypatch.setattr("rtlda_cli.parallel.WORTH_PROCESSES", 0)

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
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    settings["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **settings) as running:
        yield running


def test_a_cluster_gives_the_same_bits(cluster):
    assert everything(scheduler=cluster.scheduler_address) == everything()


def test_an_error_on_a_cluster_is_spelled_for_the_same_reader(monkeypatch, cluster):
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
                assert pid in [worker.pid for worker in cluster.workers.values()]
                os.kill(pid, signal.SIGKILL)
        assert len(list(workers.map(task, X, range(3), "Test"))) == 3
        assert len(workers.cluster.shipped) == 1
    assert found == [row.sum() for row in X]
