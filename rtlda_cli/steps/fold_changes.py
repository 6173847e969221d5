"""Each class's mean of some genes, and the fold changes that follow. They describe the samples, and steer no rule."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np

from ..core.saved import Saved, array, expect
from ..data.arrays import Array, indicator
from ..data.dataset import Dataset
from ..data.labels import class_codes
from .base import FittedStep
from .log_scale import Scale, on_log2_scale

ROUNDING = 1e-12  # of a gene's largest mean; a smaller difference has no direction

SCALES: dict[Scale, str] = {
    "log2": "Means are of log2 values, with any standardizing undone.",
    "logged per million": "The values came as logged CPM or TPM, whose totals tell the base. Means are in log2.",
    "presumed log2": (
        "The values came logged, and are taken as log2, since they reach higher than an array's natural logs can."
    ),
    "unlogged": "The values were not logged, so the fold change is the log2 of a ratio of means, if both are positive.",
    "unknown base": (
        "No fold change is given, since neither the steps nor the values tell which log was taken, if any. Means and "
        "differences are in the units of the input. For logs that were not standardized, the log2 fold change is the "
        "difference times 1 for log2, 1.443 for natural logs, or 3.322 for log10."
    ),
    "unknown": (
        "No fold change is given, since the steps cannot be undone. Means and differences are of the values that the "
        "rule sees."
    ),
}


@dataclass(frozen=True, eq=False)
class ClassMeans:
    """`means` is classes x genes, on `scale`. Over visits, it is the mean of all times."""

    means: Array
    scale: Scale

    @classmethod
    def of(cls, data: Dataset, genes: Array, learned: Sequence[FittedStep] = ()) -> Self:
        """Missing cells are left out. `learned` are the deferred steps that `data` has been through."""
        values, scale = on_log2_scale(data, genes, list(learned))
        values = values.mean(axis=2) if values.ndim > 2 else values
        members = indicator(class_codes(data), len(data.classes))
        sizes = members.sum(axis=1, keepdims=True)
        if (gaps := np.isnan(values)).any():
            values[gaps] = 0
            sizes = members @ ~gaps
        return cls(members @ values / np.where(sizes > 0, sizes, np.nan), scale)

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        expect(saved["scale"] in get_args(Scale))
        return cls(array(saved["means"], classes, genes), saved["scale"])

    def columns(self, classes: list[str]) -> dict[str, list]:
        """The means, and for each gene one class, the `numerator`, against the mean of the other classes' means.

        Of two classes that is the first, as for a weight. Of more, it is the one that stands out most.
        """
        means, genes = self.means, np.arange(self.means.shape[1])
        others = (means.sum(axis=0) - means) / (len(classes) - 1)
        chosen = np.zeros_like(genes) if len(classes) == 2 else np.abs(means - others).argmax(axis=0)
        own, rest = means[chosen, genes], others[chosen, genes]
        difference = np.where(np.abs(own - rest) <= ROUNDING * np.abs(means).max(axis=0), 0.0, own - rest)

        columns = {f"mean_{name}": _cells(row) for name, row in zip(classes, means)}
        if self.scale == "unlogged":
            ratio = np.divide(own, rest, out=np.full(len(genes), np.nan), where=(own > 0) & (rest > 0))
            columns["log2_fold_change"] = _cells(np.log2(ratio))
        elif has_fold_changes(self.scale):
            columns["log2_fold_change"] = _cells(difference)
        else:
            columns |= {"log2_fold_change": [None] * len(genes), "difference": _cells(difference)}
        return columns | {
            "numerator": [classes[code] for code in chosen],
            "direction": [_direction(classes, *one) for one in zip(chosen.tolist(), difference.tolist())],
        }


def has_fold_changes(scale: Scale) -> bool:
    return scale not in ("unknown base", "unknown")


def legend(scale: Scale, classes: list[str]) -> str:
    """What the columns of a gene table mean."""
    measure, than = ("fold change", "over") if has_fold_changes(scale) else ("difference", "less")
    if len(classes) == 2:
        return f"{SCALES[scale]} The {measure} is {classes[0]} {than} {classes[1]}."
    return (
        f"{SCALES[scale]} The direction names the class that stands out most, and the {measure} is that class {than} "
        "the mean of the others."
    )


def _direction(classes: list[str], code: int, difference: float) -> str | None:
    if np.isnan(difference):
        return None
    if difference == 0:
        return "equal"
    if difference > 0:
        return f"higher in {classes[code]}"
    return f"higher in {classes[1]}" if len(classes) == 2 else f"lower in {classes[code]}"


def _cells(values: Array) -> list[float | None]:
    return np.where(np.isnan(values), np.array(None), values).tolist()
