"""The error that smaller training sets give, on the same held-out samples. Nothing is extrapolated."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core.parallel import Workers
from ..data.arrays import Array
from ..data.folds import held_out_rows
from ..metrics.difference import Difference, difference
from ..metrics.measures import Measures
from ..training.batches import training_rows
from ..training.pipeline import Pipeline
from ..training.study import Study
from .cross_validation import refit

SHARES = (0.25, 0.35, 0.5, 0.7, 1.0)  # of each fold's training patients
HALF = 0.5  # the curve is still falling if the whole training set is clearly better than this much of it
LEAST_IN_A_CLASS = 2


@dataclass(frozen=True, eq=False)
class LearningCurve:
    sizes: list[float]  # mean training samples, rising
    measures: list[Measures]
    last_doubling: Difference | None

    @property
    def is_falling(self) -> bool:
        return self.last_doubling is not None and self.last_doubling.better > 0

    def points(self) -> list[dict[str, Any]]:
        return [
            {
                "samples": round(size, 1),
                "error": one.error,
                "balanced_error": one.balanced_error,
                "auc": one.auc,
                "intervals": {name: list(one.intervals[name]) for name in ("error", "balanced_error")},
            }
            for size, one in zip(self.sizes, self.measures)
        ]


def learning_curve(study: Study, folds: Array, pipeline: Pipeline, workers: Workers) -> LearningCurve:
    rng = np.random.default_rng([pipeline.seed, 3])
    trains = [training_rows(study.groups, rows) for _, rows in held_out_rows(folds)]
    orders = [rng.permutation(study.groups.max() + 1) for _ in trains]
    # Each batch keeps every class that it has, so that batch and class can still be told apart.
    strata = study.codes + study.classes * (folds[0] if pipeline.batch else 0)
    sizes: list[float] = []
    measures: list[Measures] = []
    half = None
    for share in SHARES:
        smaller = [_subset(study, strata, train, order, share) for train, order in zip(trains, orders)]
        size = float(np.mean([len(rows) for rows in smaller]))
        if not sizes or size > sizes[-1]:  # a very small study has no smaller sets
            (done,) = refit(study, folds, [pipeline], workers, trains=smaller)
            held = done.held_out(study, folds)
            sizes.append(size)
            measures.append(Measures(held, done.ranked(study, folds), 0, pipeline.is_steady))
        if share == HALF:
            half = measures[-1]
    return LearningCurve(sizes, measures, difference(measures[-1], half) if half and half is not measures[-1] else None)


def _subset(study: Study, strata: Array, train: Array, order: Array, share: float) -> Array:
    """The rows of the first `share` of each stratum's patients, in this order. Smaller sets lie within larger ones."""
    kept = []
    for stratum in np.unique(strata[train]):
        patients = order[np.isin(order, study.groups[train[strata[train] == stratum]])]
        kept += patients[: max(LEAST_IN_A_CLASS, round(share * len(patients)))].tolist()
    return train[np.isin(study.groups[train], kept)]
