"""The area under the ROC curve.

Only samples that one fitted rule scored are compared. Scores pooled across folds carry each fold's own offset,
which drags the AUC below 0.5 on noise.
"""

from itertools import combinations

import numpy as np

from ..data.arrays import Array
from ..data.folds import held_out_rows
from .held_out import HeldOut


def placements(held: HeldOut, a: int, b: int) -> tuple[Array, Array]:
    """For each held-out sample of class a, the share of its fold's class b that outscores it, and their number."""
    shares, weights = [np.empty(0)], [np.empty(0)]
    for repeat, rows in held_out_rows(held.folds):
        score, codes = held.scores[repeat, rows, a] - held.scores[repeat, rows, b], held.codes[rows]
        own, other = score[codes == a], np.sort(score[codes == b])
        if len(own) and len(other):
            below = (np.searchsorted(other, own, "left") + np.searchsorted(other, own, "right")) / 2
            shares.append(1 - below / len(other))
            weights.append(np.full(len(own), len(other)))
    return np.concatenate(shares), np.concatenate(weights)


def area(shares: Array, weights: Array) -> float:
    """The AUC of one pair of classes, from its `placements`."""
    return float(1 - shares @ weights / weights.sum())


def auc(held: HeldOut) -> float | None:
    """The mean over pairs of classes. None if some pair never shares a fold."""
    areas = []
    for a, b in combinations(range(held.classes), 2):
        shares, weights = placements(held, a, b)
        if not len(shares):
            return None
        areas.append(area(shares, weights))
    return float(np.mean(areas))
