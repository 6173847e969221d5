"""What a test means in a clinic: its predictive values at a prevalence, and its rates in subgroups."""

import math
from typing import Any

import numpy as np

from ..core import names
from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.dataset import Dataset
from . import auc, interval
from .held_out import HeldOut
from .interval import Interval

MOST_SUBGROUPS = 20
NO_VALUE = "(no value)"


def check_prevalence(prevalence: float | None) -> None:
    if prevalence is not None and not 0 < prevalence < 1:
        raise RtldaError(f"{flag('--prevalence')} must be above 0 and below 1, as in 0.05.")


def at_prevalence(measures: dict[str, Any], prevalence: float | None) -> dict[str, Any]:
    """`measures`, with `ppv` and `npv` and their intervals at this prevalence, if there is one.

    They follow from the sensitivity and the specificity, whose intervals hold any doubt in the boundary.
    """
    if prevalence is None:
        return measures
    found: dict[str, Any] = measures | {"ppv": None, "npv": None}
    found["intervals"] = {name: bounds for name, bounds in measures["intervals"].items() if name not in ("ppv", "npv")}
    if None in (measures["sensitivity"], measures["specificity"]):
        return found
    sensitivity, specificity = (
        (measures[name], *measures["intervals"][name]) for name in ("sensitivity", "specificity")
    )
    for name, right, other, share in [
        ("ppv", sensitivity, specificity, prevalence),
        ("npv", specificity, sensitivity, 1 - prevalence),
    ]:
        found[name] = _share(share * right[0], (1 - share) * (1 - other[0]))
        if found[name] is not None:
            low, high = (_bound(right[0], right[end], 1 - other[0], 1 - other[end], share) for end in (1, 2))
            found["intervals"][name] = [min(low, found[name]), max(high, found[name])]
    return found


def _share(true: float, false: float) -> float | None:
    return true / (true + false) if true + false else None


def _bound(true: float, true_bound: float, false: float, false_bound: float, share: float) -> float:
    """One bound on a predictive value, from those on the rates of `true` and `false` calls.

    The margins of their logs add as variances do (Zou and Donner 2008). A rate of 0 has no log, so then they just add.
    """
    if min(true, true_bound, false, false_bound) > 0:
        margins = math.log(true_bound / true), math.log(false / false_bound)
        true_bound, false_bound = true * math.exp(math.copysign(math.hypot(*margins), sum(margins))), false
    return _share(share * true_bound, (1 - share) * false_bound) or 0.0


def net_benefit(sensitivity: float, specificity: float, prevalence: float, thresholds: Array) -> Array:
    """Vickers and Elkin's (2006): true positives less false ones, which count as the threshold's odds."""
    return sensitivity * prevalence - (1 - specificity) * (1 - prevalence) * thresholds / (1 - thresholds)


def subgroups_of(data: Dataset, column: str | None) -> dict[str, Array]:
    """For each value of the annotation that `--by` names, the rows that have it."""
    if column is None:
        return {}
    cells, spelled = data.annotation(column, "--by"), {}  # type: ignore[var-annotated]
    keys = np.array([spelled.setdefault(names.same(cell), cell or NO_VALUE) for cell in cells])
    if len(spelled) > MOST_SUBGROUPS:
        raise RtldaError(
            f"{flag('--by', column)} has {len(spelled):,} values, and at most {MOST_SUBGROUPS} can be shown. Add a "
            "column that puts them in bands."
        )
    return {name: np.flatnonzero(keys == name) for name in names.in_order(set(spelled.values()))}


def of_subgroup(held: HeldOut, ranked: HeldOut, rows: Array, positive: int, boundary_doubt: float = 0.0) -> dict:
    """The measures of these rows, which may lack a class. What is undefined is None."""
    members = np.isin(np.arange(len(held.codes)), rows)
    wrong, is_case = (held.calls != held.codes).mean(axis=0), held.codes == positive
    called = (held.calls == positive).mean(axis=0)
    worth = 1.0 if held.fold_count == 1 else interval.worth(held)
    found: dict[str, Any] = {"samples": len(rows)}
    intervals: dict[str, Interval] = {}
    trials = {
        "error": (members, wrong),
        "sensitivity": (members & is_case, called),
        "specificity": (members & ~is_case, 1 - called),
    }
    for name, (among, hits) in trials.items():
        found[name] = float(hits[among].mean()) if among.any() else None
        if among.any():
            bounds = interval.binomial(found[name], worth * held.patients(among))
            intervals[name] = interval.with_boundary_doubt(bounds, found[name], boundary_doubt)
    codes = held.codes[rows]
    return found | {
        "balanced_error": float(np.mean([wrong[rows][codes == code].mean() for code in np.unique(codes)])),
        "auc": auc.auc(HeldOut(ranked.scores[:, rows], codes, held.groups[rows], ranked.folds[:, rows])),
        "intervals": {name: list(bounds) for name, bounds in intervals.items()},
        "cases": int(is_case[rows].sum()),
    }
