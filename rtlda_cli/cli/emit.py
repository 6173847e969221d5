"""Send a command's results to files, a pipe or the terminal."""

import os
import shlex
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, get_args

import typer

from ..core.errors import require
from ..data.dataset import Dataset
from ..io import export
from ..io.output import TAB_SUFFIXES, Content, check_paths, check_suffix, is_standard_output, suffix, write_together
from ..report.document import SUFFIXES, Document
from ..report.formats import delimited, render
from .options import Format, Report
from .terminal import clear_screen, say

Files = dict[str | None, bytes]  # contents by path
PIPE_BYTES = 1 << 20  # the most that Linux allows by default


def to_terminal(output: str | None) -> bool:
    return output in (None, "-") and sys.stdout.isatty()


def check_report(
    report: Report, inputs: Iterable[str | None] = (), lists: Sequence[str | None] = (), images: Sequence[str] = ()
) -> None:
    """Refuse a bad -o, or a bad file for one of the `lists`, before any work is done."""
    if not report.form:  # with --format, the suffix decides nothing
        check_suffix(report.output, [*SUFFIXES, *get_args(Format), *images], "reports")
    _check_lists(lists)
    check_paths([report.output, *lists], inputs)


def check_table(output: str | None, inputs: Iterable[str | None], lists: Sequence[str | None] = ()) -> None:
    """As `check_report`, for a command that writes a table."""
    _check_lists(lists)
    check_paths([output, *lists], inputs, never_replaced=export.companion(output))


def check_model(output: str | None, inputs: Iterable[str | None]) -> None:
    """As `check_report`, for a command that writes a model."""
    check_suffix(output, ["json"], "models")
    check_paths([output], inputs)
    if to_terminal(output):
        raise typer.BadParameter("Say where to save the model, as in -o model.json.")


def _check_lists(paths: Sequence[str | None]) -> None:
    for path in paths:
        check_suffix(path, (*TAB_SUFFIXES, "csv"), "lists of samples or genes")


def check_figures(report: Report, asked_for: object = False) -> None:
    """Figures, which an HTML report has too, need an extra."""
    if asked_for or format_of(report) == "html":
        require("matplotlib", "plot", "Drawing figures")


def command_line(report: Report) -> str | None:
    """The command as an HTML report shows it, without folders, which may name patients. Other formats have none."""
    words = ["rtlda", *sys.argv[1:]]
    return shlex.join(map(_without_folders, words, ["", *words])) if format_of(report) == "html" else None


def _without_folders(word: str, previous: str) -> str:
    if previous == "--figures" or word.startswith("--figures="):
        return "FOLDER" if previous == "--figures" else "--figures=FOLDER"
    # A path is a whole word, or ends one like --labels=PATH or -oPATH. Patterns and classes may hold slashes too.
    starts = [0, *(i + 1 for i, character in enumerate(word) if character == "="), 2 * word.startswith("-")]
    start = next((start for start in starts if os.path.isdir(os.path.dirname(word[start:]))), None)
    return word if start is None else word[:start] + os.path.basename(word[start:])


def format_of(report: Report, default: str = "text") -> str:
    """From --format, or else from the suffix of -o."""
    if report.form:
        return report.form
    ending = suffix(report.output)
    form = SUFFIXES.get(ending, ending)
    return form if form in get_args(Format) else default


def notes(report: Report, *lines: str, in_text: bool = True) -> None:
    """Say the notes that the report's format has no place for."""
    if format_of(report) in ("tsv", "csv") or (format_of(report) == "text" and not in_text):
        say(*lines)


def warn(warnings: list[str]) -> None:
    say(*(f"Warning: {warning}" for warning in warnings))


def columns_file(path: str | None, columns: dict[str, list]) -> Files:
    return {path: delimited(columns, "," if suffix(path) == "csv" else "\t")}


def files(contents: Mapping[Any, Content]) -> None:
    """All the files or none, and then standard output, whose reader may leave early."""
    write_together({path: content for path, content in contents.items() if not is_standard_output(path)})
    with clear_screen():
        write_together({path: content for path, content in contents.items() if is_standard_output(path)})


def report(document: Document, options: Report, default: str = "text", also: Files | None = None) -> None:
    form = format_of(options, default)
    if form != "text" or options.output:  # otherwise the reader is about to see them
        warn(document.warnings)
    files({**(also or {}), options.output: render(document, form, to_terminal(options.output))})


def report_unless_displaced(document: Document, options: Report, also: Files) -> None:
    """A table that is sent to standard output takes the report's place."""
    if any(map(is_standard_output, also)) and not options.output:
        warn(document.warnings)
        files(also)
    else:
        report(document, options, also=also)


def table(data: Dataset, output: str | None, also: Files | None = None) -> None:
    """The table itself, or for a terminal a summary of it."""
    also = also or {}
    if to_terminal(output):
        from ..report.inspection import of_dataset

        report(of_dataset(data), Report(), also=also)
        say("This is a summary. Pipe the table into the next command, or save it with -o FILE.")
        return
    contents, remarks = export.planned(data, output)
    if is_standard_output(output):
        files(also)
        _widen_pipe()
        write_together(contents)
    else:
        files({**contents, **also})
    say(*remarks)


def _widen_pipe() -> None:
    """The stages then wait for each other less often, which saves over a tenth of a large pipe's time."""
    with suppress(ImportError, AttributeError, OSError):  # only a pipe can be widened, and only on Linux
        import fcntl

        fcntl.fcntl(sys.stdout.fileno(), fcntl.F_SETPIPE_SZ, PIPE_BYTES)
