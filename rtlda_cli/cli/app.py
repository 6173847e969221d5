"""Build the command that was asked for, run it, and turn errors into one line."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from .. import __version__
from ..core import spelling
from ..core.errors import RtldaError
from ..io import inputs
from .flags import flattened, plain_problem
from .terminal import progress_bars, say

COMMANDS = [
    "inspect",
    "check",
    "preprocess",
    "select",
    "evaluate",
    "fit",
    "adapt",
    "predict",
    "validate",
    "export",
    "plan",
    "simulate",
    "reproduce",
    "datasets",
]

NOT_SETTINGS = {"output", "form", "predictions", "stability", "ranking", "weights", "figures", "figure_format"}
NOT_SETTINGS |= {"jobs", "scheduler"}
READER_LEFT = 141  # as a shell reports SIGPIPE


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


def _in_a_shell(name: str, command: Callable[..., None]) -> Callable[..., None]:
    """Show progress while the command runs, and end quietly if the reader of its output leaves, as `head` does."""

    @wraps(command)
    def run(**values: Any) -> None:
        try:
            with progress_bars(), inputs.watched(name, _settings(values)):
                command(**values)
        except BrokenPipeError:
            raise typer.Exit(READER_LEFT) from None

    return run


def _settings(values: dict[str, Any]) -> dict[str, Any]:
    """Those that can change a result. A model keeps them, so samples that were dropped are only counted."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= value._asdict() if hasattr(value, "_asdict") else {name: value}
    flat["drop_samples"] = len(flat.get("drop_samples") or []) or None
    return {name: value for name, value in flat.items() if value not in (None, []) and name not in NOT_SETTINGS}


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
        app.command(name)(flattened(_in_a_shell(name, command)))
    return app


def run() -> int | None:
    """The exit status."""
    spelling.on_command_line = True
    asked_for = [name for name in sys.argv[1:2] if name in COMMANDS]
    try:
        # Standalone, Typer would draw a usage error in a box, and break its message across lines.
        status = build(asked_for or COMMANDS)(prog_name="rtlda", standalone_mode=False)
        sys.stdout.flush()
        return status
    except typer.TyperException as error:
        if isinstance(error, typer.BadParameter):
            error.message = plain_problem(error)
        with suppress(OSError):
            error.show()  # type: ignore[attr-defined]
        return error.exit_code
    except MemoryError:
        return _failed("Out of memory. Use a smaller --k, fewer --jobs, or a larger machine.")
    except RtldaError as error:
        return _failed(*error.lines)
    except OSError as error:
        return _failed(str(error))
    except typer.Abort:  # Typer's name for an EOFError
        return _failed("The input ended too early.")


def _failed(message: str, *choices: str) -> int:
    with suppress(OSError):  # standard error may be what failed
        say(f"Error: {message}", *choices)
    return 1
