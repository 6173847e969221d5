"""The area under the ROC curve.

Only samples that one fitted rule scored are compared. Scores pooled across folds carry each fold's own offset,
which drags the AUC below 0.5 on noise.
"""

from itertools import combinations, permutations

import numpy as np

from ..data.arrays import Array
from ..data.folds import held_out_rows
from .held_out import HeldOut


def _share_below(own: Array, others: Array) -> Array:
    """For each of the scores `own`, the share of `others` that lie below it. A tie counts as half."""
    others = np.sort(others)
    return (np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")) / 2 / len(others)


def placements(held: HeldOut, a: int, b: int) -> tuple[Array, Array]:
    """For each held-out sample of class a, the share of its fold's class b that outscores it, and their number."""
    shares, weights = [np.empty(0)], [np.empty(0)]
    for repeat, rows in held_out_rows(held.folds):
        score, codes = held.scores[repeat, rows, a] - held.scores[repeat, rows, b], held.codes[rows]
        own, other = score[codes == a], score[codes == b]
        if len(own) and len(other):
            shares.append(1 - _share_below(own, other))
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


def in_right_order(held: HeldOut) -> Array:
    """repeats x samples: the share of its fold's other classes that each sample is ranked rightly against."""
    shares = np.zeros(held.folds.shape)
    for repeat, rows in held_out_rows(held.folds):
        scores, codes = held.scores[repeat, rows], held.codes[rows]
        present = np.unique(codes)
        for a, b in permutations(present, 2):
            lead = scores[:, a] - scores[:, b]
            shares[repeat, rows[codes == a]] += _share_below(lead[codes == a], lead[codes == b]) / (len(present) - 1)
    return shares
