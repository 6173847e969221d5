from typing import Annotated

import typer

from .options import Parallel, Report, Seed, numbers

Repeats = Annotated[int, typer.Option(min=2, metavar="N", help="Simulated studies for each setting.")]


def command(
    *,
    p: Annotated[str, typer.Option("--p", metavar="LIST", help="Number of variables.")] = "100",
    n1: Annotated[str, typer.Option(metavar="LIST", help="Size of class 1.")] = "10",
    n2: Annotated[str, typer.Option(metavar="LIST", help="Size of class 2.")] = "10",
    rho: Annotated[str, typer.Option(metavar="LIST", help="Correlation of neighbouring variables.")] = "0.1",
    c: Annotated[str, typer.Option("--c", metavar="LIST", help="Least difference between the class means.")] = "0.2",
    repeats: Repeats = 4000,
    seed: Seed = 0,
    report: Report,
    parallel: Parallel,
) -> None:
    """Run Hyodo's Monte Carlo model for every combination of the settings.

    \b
    Example:
      rtlda simulate --p 100,200 --n1 15 --n2 5 --rho 0.1,0.8 --repeats 1000
    """
    from ..evaluation.simulation import simulate
    from ..io.output import check_paths
    from ..report.simulation import document
    from . import emit

    check_paths([report.output], [])
    lists = [("--p", p, int), ("--n1", n1, int), ("--n2", n2, int), ("--rho", rho, float), ("--c", c, float)]
    settings = (numbers(text, kind, name) for name, text, kind in lists)
    results = simulate(*settings, repeats=repeats, seed=seed, **parallel._asdict())
    emit.report(document(results, repeats, seed), report)
