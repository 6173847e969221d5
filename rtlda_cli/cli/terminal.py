"""Messages and progress bars, both on standard error."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..core import progress
from ..report.document import printable

PATIENCE = 1.0  # seconds before a bar appears
POLL_SECONDS = 0.1
_drawing = threading.Lock()


def say(*messages: str) -> None:
    with clear_screen():
        for message in messages:
            print(printable(message), file=sys.stderr)


@contextmanager
def clear_screen() -> Iterator[None]:
    """Wait until the bar of a finished task has been erased."""
    waited = _drawing.acquire(timeout=1)
    try:
        yield
    finally:
        if waited:
            _drawing.release()


@contextmanager
def progress_bars() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    stop = threading.Event()
    watcher = threading.Thread(target=_watch, args=(stop,), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        stop.set()
        watcher.join()


def _watch(stop: threading.Event) -> None:
    began = time.monotonic()
    while not stop.wait(POLL_SECONDS):
        tasks = [task for task in list(progress.running) if task.label]
        if not tasks or time.monotonic() - began < PATIENCE:
            continue
        # The outermost task that can be counted is the one that the user is waiting for.
        task = next((task for task in tasks if task.total), tasks[0])
        from rich import progress as bars
        from rich.console import Console

        columns = (
            bars.TextColumn("{task.description}", markup=False),
            *bars.Progress.get_default_columns()[1:],
        )
        display = bars.Progress(
            *columns,
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with _drawing, display:
            bar = display.add_task(printable(task.label), total=task.total, completed=task.done)
            while task in progress.running and not stop.wait(POLL_SECONDS / 2):
                display.update(bar, completed=task.done)
                if not task.total and progress.running[-1:] != [task]:
                    break
