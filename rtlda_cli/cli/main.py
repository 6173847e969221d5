"""The entry point: build the command that was asked for, and turn errors into one line."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from .. import __version__, spelling
from ..errors import RtldaError
from .options import flattened

COMMANDS = [
    "inspect",
    "preprocess",
    "select",
    "evaluate",
    "fit",
    "predict",
    "simulate",
    "reproduce",
    "datasets",
]


def _version(wanted: bool) -> None:
    if wanted:
        print(f"rtlda {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Classify samples from gene-expression data, and say how often the rule will be wrong.

    \b
    Examples:
      rtlda evaluate --dataset leukemia --loo --k 500,1000,2000,3000,all
      rtlda preprocess data.csv --labels labels.csv | rtlda select --k 500 | rtlda evaluate --loo
    """


def build(names: list[str]) -> typer.Typer:
    # Plain help: loading rich for it would double the time that --help takes.
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_top)
    for name in names:
        app.command(name)(flattened(import_module(f".{name}", __package__).command))
    return app


def main() -> None:
    spelling.on_command_line = True
    # Idle BLAS threads spin for a while by default, on cores that the next stage of a pipe needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    # Imports and lists of ids set off many collections, which find nothing.
    gc.set_threshold(200_000)
    try:
        build([name for name in sys.argv[1:2] if name in COMMANDS] or COMMANDS)(prog_name="rtlda")
    except (RtldaError, MemoryError, OSError) as error:
        from .terminal import say

        no_memory = "Out of memory. Use a smaller --k, fewer --jobs, or a larger machine."
        say(f"Error: {no_memory if isinstance(error, MemoryError) else error}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        gc.freeze()  # spares the collection at exit
