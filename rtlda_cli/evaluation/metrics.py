"""Summaries of held-out calls and scores."""

from itertools import combinations

import numpy as np

from ..data.arrays import Array
from .folds import held_out_rows


def confusion(codes: Array, calls: Array, classes: int) -> Array:
    """True classes in rows, calls in columns."""
    return np.bincount(codes * classes + calls, minlength=classes**2).reshape(classes, classes)


def balanced_error(codes: Array, calls: Array) -> float:
    sizes = np.bincount(codes)
    return float((np.bincount(codes, calls != codes)[sizes > 0] / sizes[sizes > 0]).mean())


def brier(codes: Array, probabilities: Array) -> float:
    """Half the squared distance from the truth, which for two classes is the usual (p - y)^2."""
    truth = np.arange(probabilities.shape[1]) == codes[:, None]
    return float(((probabilities - truth) ** 2).sum(axis=1).mean() / 2)


def placements(scores: Array, codes: Array, folds: Array, a: int, b: int) -> tuple[Array, Array]:
    """For each held-out sample of class a, the share of its fold's class b that outscores it, and their number.

    Only samples that one fitted rule scored are compared. Scores pooled across folds carry each fold's
    own offset, which drags the AUC below 0.5 on noise.
    """
    shares, weights = [np.empty(0)], [np.empty(0)]
    for repeat, rows in held_out_rows(folds):
        score = scores[repeat, rows, a] - scores[repeat, rows, b]
        own, other = score[codes[rows] == a], np.sort(score[codes[rows] == b])
        if len(own) and len(other):
            below = (np.searchsorted(other, own, "left") + np.searchsorted(other, own, "right")) / 2
            shares.append(1 - below / len(other))
            weights.append(np.full(len(own), len(other)))
    return np.concatenate(shares), np.concatenate(weights)


def area(shares: Array, weights: Array) -> float:
    """The AUC of one pair of classes, from its `placements`."""
    return float(1 - shares @ weights / weights.sum())


def auc(scores: Array, codes: Array, folds: Array) -> float | None:
    """Within-fold AUC, averaged over pairs of classes. None if some pair never shares a fold."""
    areas = []
    for a, b in combinations(range(scores.shape[-1]), 2):
        shares, weights = placements(scores, codes, folds, a, b)
        if not len(shares):
            return None
        areas.append(area(shares, weights))
    return float(np.mean(areas))
