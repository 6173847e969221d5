"""Send a command's results to files, a pipe or the terminal."""

import sys
from contextlib import ExitStack, suppress
from typing import get_args

from ..data.dataset import Dataset
from ..io import export
from ..io.output import replacing, suffix
from ..report.document import SUFFIXES, Document
from ..report.formats import delimited, render
from .options import Format, Report
from .terminal import clear_screen, say

Files = dict[str | None, bytes]  # contents by path
STANDARD_OUTPUT = (None, "-")
PIPE_BYTES = 1 << 20  # the most that Linux allows by default


def to_terminal(output: str | None) -> bool:
    return output in STANDARD_OUTPUT and sys.stdout.isatty()


def format_of(report: Report, default: str = "text") -> str:
    """From --format, or else from the suffix of -o."""
    if report.form:
        return report.form
    ending = suffix(report.output)
    form = SUFFIXES.get(ending, ending)
    return form if form in get_args(Format) else default


def warn(warnings: list[str]) -> None:
    say(*(f"Warning: {warning}" for warning in warnings))


def columns_file(path: str | None, columns: dict[str, list]) -> Files:
    return {path: delimited(columns, "," if suffix(path) == "csv" else "\t")}


def files(contents: Files) -> None:
    """No file is replaced until all of them are complete."""
    with ExitStack() as stack:
        for path, content in contents.items():
            if path not in STANDARD_OUTPUT:
                stack.enter_context(replacing(path)).write(content)
    with clear_screen():
        for path in STANDARD_OUTPUT:
            if path in contents:
                with replacing(None) as out:
                    out.write(contents[path])


def report(document: Document, options: Report, default: str = "text", also: Files | None = None) -> None:
    form = format_of(options, default)
    if form != "text" or options.output:  # otherwise the reader is about to see them
        warn(document.warnings)
    files({**(also or {}), options.output: render(document, form, to_terminal(options.output))})


def table(data: Dataset, output: str | None, also: Files | None = None) -> None:
    """The table itself, or for a terminal a summary of it."""
    also = also or {}
    if to_terminal(output):
        from ..report.inspection import of_dataset

        report(of_dataset(data), Report(), also=also)
        say("This is a summary. Pipe the table into the next command, or save it with -o FILE.")
    elif output:
        say(*export.write(data, output))
        files(also)
    else:
        files(also)  # first, since the reader of a pipe may leave early
        _widen_pipe()
        say(*export.write(data, output))


def _widen_pipe() -> None:
    """The stages then wait for each other less often, which saves over a tenth of a large pipe's time."""
    with suppress(ImportError, AttributeError, OSError):  # only a pipe can be widened, and only on Linux
        import fcntl

        fcntl.fcntl(sys.stdout.fileno(), fcntl.F_SETPIPE_SZ, PIPE_BYTES)
