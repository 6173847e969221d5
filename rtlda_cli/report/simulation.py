"""The report of `simulate`."""

from typing import Any

from ..validation.simulation import ESTIMATES, SETTINGS
from .document import Document, Table, Text, columns_of

LEGEND = (
    "Each figure is the chance of misclassifying class 1, averaged over {repeats:,} simulated studies. true is the "
    "fitted rule's exact error; approx is Hyodo's eq. (2.3), from the true parameters; hyodo is his estimator "
    "(2.4); rmt is the random-matrix estimator."
)


def document(results: list[dict[str, Any]], repeats: int, seed: int) -> Document:
    rows = [
        {name: f"{row[name]:g}" for name in SETTINGS}
        | {name: f"{row[name]:.4f} ({row[name + '_se']:.4f})" for name in ESTIMATES}
        for row in results
    ]
    legend = LEGEND.format(repeats=repeats) + " Monte Carlo standard errors are in brackets."
    data = {"repeats": repeats, "seed": seed, "results": results}
    return Document(
        "Hyodo's Monte Carlo model", [Table.of("", columns_of(rows)), Text(legend)], data, columns_of(results)
    )
