from typing import Annotated, Literal

import typer

from .options import Parallel, Report, Seed
from .simulate import Repeats


def command(
    *,
    table: Annotated[
        Literal["table1", "table2", "table3", "table4", "table5"],
        typer.Argument(metavar="TABLE", help="table1 to table4 are simulations; table5 is the leukemia data."),
    ],
    repeats: Repeats = 4000,
    seed: Seed = 0,
    report: Report,
    parallel: Parallel,
) -> None:
    """Put the figures that Hyodo printed beside computed ones.

    Example:
      rtlda reproduce table5
    """
    from ..core.parallel import Workers
    from ..report import paper
    from . import emit

    emit.check_report(report)
    with Workers(*parallel) as workers:
        page = paper.leukemia() if table == "table5" else paper.simulated(int(table[-1]), repeats, seed, workers)
    emit.report(page, report)
