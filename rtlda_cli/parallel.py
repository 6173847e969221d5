"""Run independent tasks here, on more cores, or on a Dask cluster, with the same results."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, TypeVar

from . import progress
from .errors import RtldaError, require

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

WORTH_PROCESSES = 2.0  # seconds of work left; starting workers takes about half a second
SPARE_BYTES = 1 << 29  # what workers that nobody asked for may use between them
BATCH_SECONDS = 0.15
CONNECT_SECONDS = 15


def reuse_memory() -> None:
    """Free one large block. glibc then keeps smaller ones, instead of faulting in fresh pages for each."""
    bytes(1 << 24)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    reuse_memory()
    return ThreadpoolController()


def _run(function: Callable[[Shared, Item], Result], shared: Shared, items: Sequence[Item]) -> list[Result]:
    # One BLAS thread everywhere: no oversubscription, and sums in the same order for any number of workers.
    with _blas().limit(limits=1, user_api="blas"):
        return [function(shared, item) for item in items]


class Workers:
    """`jobs` processes, or the cluster at `scheduler`. With jobs=None, all cores once that would pay."""

    def __init__(self, jobs: int | None = 1, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise RtldaError("--jobs must be 1 or more, or -1 for all cores.")
        self.jobs = jobs
        self.cluster = _Cluster(scheduler) if scheduler else None

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        if self.cluster:
            self.cluster.client.close()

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
            for batch in self._batches(function, shared, items, SPARE_BYTES // bytes_each):
                task.done += len(batch)
                yield from batch

    def _batches(self, function: Any, shared: Any, items: Sequence[Any], room: int) -> Iterator[list[Any]]:
        # The first tasks run here, which tells how long the others will take.
        start, done, each = time.perf_counter(), 0, 0.0
        while done < len(items):
            yield _run(function, shared, items[done : done + 1])
            done += 1
            each = (time.perf_counter() - start) / done
            pays = room > 1 and each * done > 0.1 and each * (len(items) - done) > WORTH_PROCESSES
            if self.cluster or self.jobs not in (None, 1) or (self.jobs is None and pays):
                break
        size = max(1, min(int(BATCH_SECONDS / max(each, 1e-6)), len(items) // 8))
        batches = [items[i : i + size] for i in range(done, len(items), size)]
        if batches and self.cluster:
            yield from self.cluster.run(function, shared, batches)
        elif batches:
            from concurrent.futures import BrokenExecutor

            from joblib import Parallel, cpu_count, delayed

            jobs = cpu_count() if self.jobs == -1 else self.jobs or min(cpu_count(), room)
            pool = Parallel(n_jobs=min(jobs, len(batches)), batch_size=1, return_as="generator")
            try:
                yield from pool(delayed(_run)(function, shared, batch) for batch in batches)
            except BrokenExecutor:
                raise RtldaError("A worker process was stopped, probably for lack of memory. Try --jobs 1.") from None


class _Cluster:
    def __init__(self, address: str) -> None:
        self.distributed = require("distributed", "dask", "--scheduler")
        self.shipped: dict[int, tuple[object, Any]] = {}
        try:
            self.client = self.distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RtldaError(f"--scheduler {address}: no Dask scheduler answers there ({error}).") from None
        try:
            self.client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            self.client.close()
            raise RtldaError(f"--scheduler {address} has no workers. Start some with: dask worker") from None

    def run(self, function: Any, shared: Any, batches: list[Sequence[Any]]) -> Iterator[list[Any]]:
        from concurrent.futures import CancelledError

        from dask import delayed

        if id(shared) not in self.shipped:
            # Sent as a task, not scattered: the scheduler keeps it, so it outlives any worker.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self.shipped[id(shared)] = shared, self.client.compute(delayed(shared, traverse=False))
        there = self.shipped[id(shared)][1]
        futures = [self.client.submit(_run, function, there, batch, pure=False) for batch in batches]
        try:
            for future in futures:
                yield future.result()
        except (CancelledError, OSError, RuntimeError, ImportError, self.distributed.KilledWorker) as error:
            raise RtldaError(
                f"The Dask cluster did not finish the work ({type(error).__name__}). "
                "Its scheduler and workers must stay up and have this version of rtlda."
            ) from None
