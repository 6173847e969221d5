from typing import Annotated

from .flags import SIMULATION, flag
from .options import Parallel, Report, Seed, numbers

Repeats = Annotated[int, flag(SIMULATION, "N", "Simulated studies for each setting.", min=2)]


def command(
    *,
    p: Annotated[str, flag(SIMULATION, "LIST", "Number of variables.", "--p")] = "100",
    n1: Annotated[str, flag(SIMULATION, "LIST", "Size of class 1.")] = "10",
    n2: Annotated[str, flag(SIMULATION, "LIST", "Size of class 2.")] = "10",
    rho: Annotated[str, flag(SIMULATION, "LIST", "Correlation of neighbouring variables.")] = "0.1",
    c: Annotated[str, flag(SIMULATION, "LIST", "Least difference between the class means.", "--c")] = "0.2",
    repeats: Repeats = 4000,
    seed: Seed = 0,
    report: Report,
    parallel: Parallel,
) -> None:
    """Run Hyodo's Monte Carlo model for every combination of the settings.

    Example:
      rtlda simulate --p 100,200 --n1 15 --n2 5 --rho 0.1,0.8 --repeats 1000
    """
    from ..report.simulation import document
    from ..validation.simulation import simulate
    from . import emit

    emit.check_report(report)
    lists = [("--p", p, int), ("--n1", n1, int), ("--n2", n2, int), ("--rho", rho, float), ("--c", c, float)]
    settings = (numbers(text, kind, name) for name, text, kind in lists)
    results = simulate(*settings, repeats=repeats, seed=seed, **parallel._asdict())
    emit.report(document(results, repeats, seed), report)
