"""The area under the ROC curve.

Only samples that one fitted rule scored are compared. Scores pooled across folds carry each fold's own offset,
which drags the AUC below 0.5 on noise.
"""

from itertools import combinations, permutations

import numpy as np

from ..data.arrays import Array, indicator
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


def compared(held: HeldOut) -> Array:
    """repeats x samples x classes: whether the sample's fold holds that class, if it is not the sample's own."""
    meets = np.zeros(held.scores.shape, dtype=bool)
    for repeat, rows in held_out_rows(held.folds):
        meets[repeat, rows] = np.bincount(held.codes[rows], minlength=held.classes) > 0
    meets[:, np.arange(len(held.codes)), held.codes] = False
    return meets


def coverage(held: HeldOut) -> float:
    """The share of a class that is ever compared with another, for the pair of classes in which that is least."""
    shares = indicator(held.codes, held.classes) @ compared(held).any(axis=0) / np.bincount(held.codes)[:, None]
    return float(shares[~np.eye(held.classes, dtype=bool)].min())


def in_right_order(held: HeldOut) -> Array:
    """repeats x samples: the share of its fold's other classes that each sample is ranked rightly against.

    It is NaN for a sample whose fold has no other class.
    """
    shares = np.where(compared(held).any(axis=2), 0.0, np.nan)
    for repeat, rows in held_out_rows(held.folds):
        scores, codes = held.scores[repeat, rows], held.codes[rows]
        present = np.unique(codes)
        for a, b in permutations(present, 2):
            lead = scores[:, a] - scores[:, b]
            shares[repeat, rows[codes == a]] += _share_below(lead[codes == a], lead[codes == b]) / (len(present) - 1)
    return shares
