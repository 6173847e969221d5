"""A connection to a Dask cluster whose workers run this very rtlda."""

import hashlib
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import Any

from .. import __version__
from . import spelling
from .errors import RtldaError, listing, require

CONNECT_SECONDS = 15
RESTART_SECONDS = 10  # how long a cluster may be without workers, since Dask restarts one that died
POLL_SECONDS = 0.5


@cache
def version() -> str:
    """The version with a digest of the source, since two checkouts can share a number and differ in results."""
    sources = sorted(path.read_text(encoding="utf-8") for path in Path(__file__).parents[1].rglob("*.py"))
    return f"{__version__}+{hashlib.sha256(''.join(sources).encode()).hexdigest()[:8]}"


def _require_version(wanted: str, found: set[str]) -> None:
    if others := sorted(found - {wanted}):
        raise RtldaError(
            f"The Dask cluster has another version of rtlda ({listing(others)}) than this one ({wanted}), so its "
            "results could differ. Install the same on every machine, and restart the cluster."
        )


def _checked(wanted: str, job: Callable[..., list[Any]], *arguments: Any) -> list[Any]:
    _require_version(wanted, {version()})  # a worker may have joined since the start
    return job(*arguments)


class Cluster:
    def __init__(self, address: str) -> None:
        self.distributed = require("distributed", "dask", spelling.flag("--scheduler"))
        self.setting = spelling.flag("--scheduler", address)
        self.shipped: dict[int, tuple[object, Any]] = {}
        self.fetcher = ThreadPoolExecutor(1)
        try:
            self.client = self.distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RtldaError(f"{self.setting}: no Dask scheduler answers there ({error}).") from None
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        def installed() -> str:
            # Dask sends an inner function whole, so this one runs even where rtlda is old or absent.
            try:
                from rtlda_cli.core.cluster import version
            except ImportError:
                return "an older one, or none"
            return version()

        try:
            self.client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise RtldaError(f"{self.setting} has no workers. Start some with: dask worker") from None
        _require_version(version(), set(self.client.run(installed, on_error="ignore").values()))

    def run(self, job: Callable[..., list[Any]], shared: Any, batches: list[Sequence[Any]]) -> Iterator[list[Any]]:
        """job(shared, batch) for each batch, in order."""
        from dask import delayed

        if id(shared) not in self.shipped:
            # Sent as a task, not scattered: the scheduler keeps it, so it outlives any worker.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self.shipped[id(shared)] = shared, self.client.compute(delayed(shared, traverse=False))
        there = self.shipped[id(shared)][1]
        futures = deque(self.client.submit(_checked, version(), job, there, batch, pure=False) for batch in batches)
        try:
            while futures:
                yield self._result(futures.popleft())  # the cluster frees a result once its future is dropped
        except (CancelledError, OSError, RuntimeError, ImportError, self.distributed.KilledWorker) as error:
            raise RtldaError(
                f"The Dask cluster did not finish the work ({type(error).__name__}). "
                "Its scheduler and workers must stay up and have this version of rtlda."
            ) from None

    def _result(self, future: Any) -> list[Any]:
        """Dask itself would wait for ever for a new worker, and its own timeout abandons a transfer half done."""
        fetched = self.fetcher.submit(future.result)
        last_seen = time.monotonic()
        while not wait([fetched], POLL_SECONDS).done:
            if self.client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > RESTART_SECONDS:
                raise RtldaError(f"{self.setting} lost its last worker. Start some with: dask worker")
        return fetched.result()

    def close(self) -> None:
        self.client.close()  # which also ends a fetch that is still waiting
        self.fetcher.shutdown()
