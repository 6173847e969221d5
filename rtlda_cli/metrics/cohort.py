"""The measures of one cohort or batch, which may lack some of the classes."""

from typing import Any

import numpy as np

from ..data.arrays import Array, number
from . import errors, interval
from .calibration import calibration
from .held_out import HeldOut
from .measures import Measures

SHARES = ["sensitivity", "specificity", "ppv", "npv"]


def as_cohort(scores: Array, codes: Array, groups: Array) -> HeldOut:
    """Scores (samples x classes) that one fitted rule gave."""
    return HeldOut(scores[None], codes, number(groups), np.zeros((1, len(codes)), dtype=int))


def cohort_measures(
    held: HeldOut, probabilities: Array, classes: list[str], positive: int, boundary_doubt: float = 0.0
) -> dict[str, Any]:
    """`held` has one repeat and one fold. Means over classes are over those present. What is undefined is None.

    A boundary that was placed on this cohort has a `boundary_doubt`.
    """
    present, codes = np.unique(held.codes, return_inverse=True)
    table, right = held.confusion, held.calls[0] == held.codes
    class_errors = np.array([np.mean(~right[held.codes == c]) for c in present])
    patients = np.array([held.patients(held.codes == c) for c in present])

    found: dict[str, Any] = {"error": errors.error(table), "balanced_error": float(class_errors.mean())}
    intervals = {
        "error": interval.binomial(found["error"], held.patients()),
        "balanced_error": interval.binomial(found["balanced_error"], interval.patients_in_mean(class_errors, patients)),
    }
    for name, (members, hits) in _trials(held, positive).items():
        found[name] = _share(members, hits)
        if members.any():
            intervals[name] = interval.binomial(found[name], held.patients(members))
    found |= {"auc": None, "better_than_chance": None}
    if len(present) > 1:
        ranked = as_cohort(held.scores[0][:, present], codes, held.groups)
        measures = Measures(ranked, ranked, 0)
        found["auc"], intervals["auc"] = measures.auc, measures.intervals["auc"]
        if len(present) == len(classes):
            found["better_than_chance"] = measures.better_than_chance
    # What one class gains from a moved boundary another loses, so over all samples only their imbalance counts.
    imbalance = float(np.ptp(table.sum(axis=1)) / table.sum())
    for name, exposed in {"sensitivity": 1, "specificity": 1, "error": imbalance}.items():
        if name in intervals:
            intervals[name] = interval.with_boundary_doubt(intervals[name], found[name], exposed * boundary_doubt)
    found["brier"], intervals["brier"] = _brier(held, probabilities, imbalance * boundary_doubt)
    return found | {
        "interval": list(intervals["error"]),
        "intervals": {name: list(bounds) for name, bounds in intervals.items()},
        "calibration": calibration(held.codes, probabilities, positive),
        "by_class": {classes[c]: _of_class(held, c) for c in present},
        "confusion": table.tolist(),
    }


def _brier(held: HeldOut, probabilities: Array, doubt: float) -> tuple[float, interval.Interval]:
    """The interval is found for the share of the worst score."""
    worst = errors.worst_brier(held.classes)
    shares = errors.brier_losses(held.codes, probabilities) / worst
    mean = float(shares.mean())
    low, high = interval.with_boundary_doubt(interval.bounded_mean(shares, held.groups, held.patients()), mean, doubt)
    return worst * mean, (worst * low, worst * high)


def _trials(held: HeldOut, c: int) -> dict[str, tuple[Array, Array]]:
    """For telling class c from the rest: the samples that each share is taken among, and those that count for it."""
    truly, called = held.codes == c, held.calls[0] == c
    trials = {"sensitivity": (truly, called), "specificity": (~truly, ~called)}
    if truly.any() and not truly.all():
        return trials | {"ppv": (called, truly), "npv": (~called, ~truly)}
    nobody = np.zeros_like(truly)  # with one side only, a predictive value is 0 or 1 whatever the rule does
    return trials | {"ppv": (nobody, truly), "npv": (nobody, ~truly)}


def _share(members: Array, hits: Array) -> float | None:
    return float(hits[members].mean()) if members.any() else None


def _of_class(held: HeldOut, c: int) -> dict[str, Any]:
    size = int(held.confusion[c].sum())
    wrong = size - int(held.confusion[c, c])
    shares = {name: _share(*trial) for name, trial in _trials(held, c).items()}
    return {"size": size, "errors": wrong, "error": wrong / size, **shares}
