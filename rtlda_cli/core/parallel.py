"""Run independent tasks here, on more cores, or on a Dask cluster, with the same results.

joblib runs only the processes. Its import would add a quarter to a small study's time, so threads do without it, and
its Dask backend can wait for ever once the last worker is lost.
"""

import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from . import progress, spelling
from .errors import RtldaError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")
Job = Callable[[Any, Sequence[Any]], list[Any]]  # from what is shared and a batch of items to their results

WORTH_PROCESSES = 2.0  # seconds of work left; starting workers takes about half a second
# A task on this many bytes spends its time in NumPy, which lets threads run side by side at no cost to start.
# They still take turns for the rest, so very many tasks, or very many cores, are better served by processes.
WORTH_THREADS, MANY_TASKS, MOST_THREADS = 1 << 20, 100, 8
SPARE_BYTES = 1 << 29  # what workers that nobody asked for may use between them
LEAST_TIMED = 0.1  # seconds of work needed to judge the rest, since the first task also fills caches
BATCH_SECONDS = 0.15  # long enough to hide the cost of sending a batch, and short enough for a progress bar
LEAST_BATCHES = 8  # so that quick tasks still spread over the workers


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(function: Callable[[Any, Any], Any], on_command_line: bool, shared: Any, items: Sequence[Any]) -> list[Any]:
    spelling.on_command_line = on_command_line  # an error raised in a worker is read by the parent's user
    # One BLAS thread everywhere: no oversubscription, and sums in the same order for any number of workers.
    with _blas().limit(limits=1, user_api="blas"):
        return [function(shared, item) for item in items]


@contextmanager
def _hangup_held() -> Iterator[None]:
    """Processes started within never see SIGHUP, which would kill the one that frees joblib's shared memory.

    A closing terminal sends it to all of them. The command answers it for them, by ending them in order.
    """
    if not spelling.on_command_line or not hasattr(signal, "SIGHUP"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _run_in_processes(job: Job, shared: Any, batches: list[Sequence[Any]], jobs: int) -> Iterator[list[Any]]:
    from concurrent.futures import BrokenExecutor

    from joblib import Parallel, delayed

    pool = Parallel(n_jobs=min(jobs, len(batches)), batch_size=1, return_as="generator")
    try:
        with _hangup_held():
            results = pool(delayed(job)(shared, batch) for batch in batches)
        yield from results
    except BrokenExecutor:
        raise RtldaError(
            f"A worker process was stopped, probably for lack of memory. Try {spelling.flag('--jobs', 1)}."
        ) from None


def _run_in_threads(function: Any, shared: Any, items: Sequence[Any], threads: int) -> Iterator[list[Any]]:
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(threads)
    try:
        with _blas().limit(limits=1, user_api="blas"):
            yield from pool.map(lambda item: [function(shared, item)], items)
    finally:
        pool.shutdown(cancel_futures=True)


def _batch_size(seconds_each: float, tasks: int) -> int:
    largest = tasks // LEAST_BATCHES
    if seconds_each * largest > BATCH_SECONDS:
        largest = int(BATCH_SECONDS / seconds_each)
    return max(1, largest)


class Workers:
    """`jobs` processes, or the cluster at `scheduler`. With jobs=None, all cores once that would pay."""

    def __init__(self, jobs: int | None = 1, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise RtldaError(f"{spelling.flag('--jobs')} must be 1 or more, or -1 for all cores.")
        self.jobs = jobs
        self.cluster = None
        if scheduler:
            from .cluster import Cluster

            self.cluster = Cluster(scheduler)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        if self.cluster:
            self.cluster.close()

    def map(
        self,
        function: Callable[[Shared, Item], Result],
        shared: Shared,
        items: Sequence[Item],
        label: str,
        bytes_each: int = 1,
    ) -> Iterator[Result]:
        """function(shared, item) for each item, in order. `bytes_each` is about what one call needs."""
        with progress.task(label, len(items)) as task:
            for batch in self._batches(function, shared, items, bytes_each):
                task.done += len(batch)
                yield from batch

    def _batches(self, function: Any, shared: Any, items: Sequence[Any], bytes_each: int) -> Iterator[list[Any]]:
        """Results in order, a list at a time."""
        room = SPARE_BYTES // bytes_each  # how many tasks fit in spare memory at once
        threads = min(room, _cores(), MOST_THREADS)
        few_and_large = bytes_each >= WORTH_THREADS and len(items) < MANY_TASKS
        if self.jobs is None and not self.cluster and few_and_large and threads > 1 and len(items) > 1:
            yield from _run_in_threads(function, shared, items, threads)
            return

        # Tasks run here, one by one, until it is time to share them out. That also tells how long one takes.
        job, start = partial(_run, function, spelling.on_command_line), time.perf_counter()
        for done, item in enumerate(items, start=1):
            yield job(shared, [item])
            spent, left = time.perf_counter() - start, len(items) - done
            if left and self._should_share(spent, spent / done * left, room):
                break
        else:
            return

        size = _batch_size(spent / done, len(items))
        batches = [items[i : i + size] for i in range(done, len(items), size)]
        if self.cluster:
            yield from self.cluster.run(job, shared, batches)
        else:
            yield from _run_in_processes(job, shared, batches, self._processes(room))

    def _should_share(self, seconds_spent: float, seconds_left: float, room: int) -> bool:
        if self.cluster:
            return True
        if self.jobs is not None:
            return self.jobs != 1
        return room > 1 and seconds_spent > LEAST_TIMED and seconds_left > WORTH_PROCESSES

    def _processes(self, room: int) -> int:
        from joblib import cpu_count

        if self.jobs is None:
            return min(cpu_count(), room)
        return cpu_count() if self.jobs == -1 else self.jobs
