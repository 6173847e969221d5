"""The entry point: build the command that was asked for, and turn errors into one line."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from .. import __version__
from ..core import spelling
from ..core.errors import RtldaError
from .flags import flattened
from .terminal import progress_bars, say

COMMANDS = [
    "inspect",
    "check",
    "preprocess",
    "select",
    "evaluate",
    "fit",
    "predict",
    "validate",
    "simulate",
    "reproduce",
    "datasets",
]

# As a shell reports them: 128 plus the number of the signal.
INTERRUPTED = 130
READER_LEFT = 141
SIGNALLED = 128

STOP_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]  # Windows lacks SIGHUP


def _version(wanted: bool) -> None:
    if wanted:
        print(f"rtlda {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", metavar="", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Classify samples from gene-expression data, and say how often the rule will be wrong.

    Examples:
      rtlda evaluate --dataset leukemia --loo --k 500,1000,2000,3000,all
      rtlda preprocess --dataset colon | rtlda select --k 500 | rtlda evaluate
    """


def _in_a_shell(command: Callable[..., None]) -> Callable[..., None]:
    """Show progress while the command runs, and end quietly if the reader of its output leaves, as `head` does."""

    @wraps(command)
    def run(**values: Any) -> None:
        try:
            with progress_bars():
                command(**values)
        except BrokenPipeError:
            raise typer.Exit(READER_LEFT) from None

    return run


def build(names: list[str]) -> typer.Typer:
    """Each command's docstring is its help. After the first paragraph, its lines must fit 80 columns as written."""
    app = typer.Typer(
        rich_markup_mode="rich",
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_top)
    commands = {name: import_module(f".{name}", __package__).command for name in names}
    if names == COMMANDS:
        from . import step_commands

        commands |= step_commands.commands(COMMANDS)
    for name, command in commands.items():
        app.command(name)(flattened(_in_a_shell(command)))
    return app


def _stop(number: int, _frame: object) -> None:
    """Leave by an exception, as Ctrl-C does, so that workers are ended and unfinished files are removed."""
    for each in STOP_SIGNALS:
        signal.signal(each, lambda *_: None)  # `timeout` signals twice, which must not cut the cleaning short
    sys.exit(SIGNALLED + number)


def main() -> None:
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    spelling.on_command_line = True
    # Idle BLAS threads spin for a while by default, on cores that the next stage of a pipe needs.
    # Cutting that short saves a third of the CPU time of Table 5, and over a tenth of a small pipe's time.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # Imports and lists of ids set off many collections, which find nothing and take a tenth of a small pipe's time.
    gc.set_threshold(200_000)
    asked_for = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        # Standalone, Typer would draw a usage error in a box, and break its message across lines.
        sys.exit(build(asked_for or COMMANDS)(prog_name="rtlda", standalone_mode=False))
    except typer.TyperException as error:
        error.show()  # type: ignore[attr-defined]
        sys.exit(error.exit_code)
    except MemoryError:
        sys.exit("Error: Out of memory. Use a smaller --k, fewer --jobs, or a larger machine.")
    except RtldaError as error:
        message, *choices = error.lines
        say(f"Error: {message}", *choices)
        sys.exit(1)
    except OSError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except typer.Abort:
        sys.exit("Error: The input ended too early.")  # Typer's name for an EOFError is Abort
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # spares the collection at exit, which takes another tenth
