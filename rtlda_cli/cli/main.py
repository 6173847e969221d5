"""The entry point: make signals and closed streams harmless, and only then import the rest."""

import gc
import os
import signal
import sys
from contextlib import suppress
from types import FrameType

SIGNALLED = 128  # a shell reports a signal as this plus its number
STOP_SIGNALS = [one for one in signal.Signals if one.name in ("SIGINT", "SIGTERM", "SIGHUP")]  # Windows lacks SIGHUP


def _on_stop_signals(handler: object) -> None:
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, handler)  # type: ignore[arg-type]


def _stop(number: int, frame: FrameType | None) -> None:
    """Leave by an exception, so that workers are ended and unfinished files are removed."""
    _on_stop_signals(lambda *_: None)  # `timeout` signals twice, which must not cut the cleaning short

    def leave(*_: object) -> None:
        sys.exit(SIGNALLED + number)

    # A library that is being imported may print the exception, swallow it, or turn it into an ImportError.
    # So it is raised again when control returns to the code that began the import, as a debugger would stop there.
    if importer := _importer(frame):
        sys.unraisablehook = lambda _: None
        importer.f_trace = leave
        sys.settrace(lambda *_: None)
    leave()


def _importer(frame: FrameType | None) -> FrameType | None:
    """The outermost frame that is waiting for an import."""
    found = None
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            found = frame.f_back
        frame = frame.f_back
    return found


def _fill_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed stream's number, and get what is written there.

    Messages may be lost, but results may not: standard output is filled with something that refuses to be written.
    """
    if sys.stdin is None:
        os.open(os.devnull, os.O_RDONLY)
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="ignore")


def main() -> None:
    _on_stop_signals(_stop)
    _fill_closed_streams()
    # Idle BLAS threads spin for a while by default, on cores that the next stage of a pipe needs.
    # Cutting that short saves a third of the CPU time of Table 5, and over a tenth of a small pipe's time.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # Imports and lists of ids set off many collections, which find nothing and take a tenth of a small pipe's time.
    gc.set_threshold(200_000)
    try:
        from .app import run

        sys.exit(run())
    finally:
        _on_stop_signals(lambda *_: None)
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:  # or else Python would try again at exit, and print the failure
                with suppress(OSError):
                    stream.close()
        gc.freeze()  # spares the collection at exit, which takes another tenth
