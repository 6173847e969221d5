"""The measures of one cohort or batch, which may lack some of the classes."""

from typing import Any

import numpy as np

from ..data.arrays import Array
from . import errors, interval
from .held_out import HeldOut
from .measures import Measures


def cohort_measures(held: HeldOut, probabilities: Array, classes: list[str], positive: int) -> dict[str, Any]:
    """`held` has one repeat and one fold. What needs an absent class is None."""
    brier = errors.brier(held.codes, probabilities)
    if np.bincount(held.codes, minlength=len(classes)).all():
        return Measures(held, held, positive).to_dict(classes) | {"brier": brier}
    table, error = held.confusion, errors.error(held.confusion)
    by_class = {
        name: {"size": int(row.sum()), "errors": int(row.sum() - row[c]), "error": float(1 - row[c] / row.sum())}
        for c, (name, row) in enumerate(zip(classes, table))
        if row.any()
    }
    return {
        "error": error,
        "balanced_error": errors.balanced_error(held.codes, held.calls[0]),
        **dict.fromkeys(["sensitivity", "specificity", "auc", "better_than_chance"]),
        "intervals": {"error": list(interval.binomial(error, held.patients()))},
        "by_class": by_class,
        "confusion": table.tolist(),
        "brier": brier,
    }
