"""Margins, and the cutoff that makes the held-out class errors equal."""

import numpy as np

from ..data.arrays import Array


def margins(scores: Array, codes: Array) -> Array:
    """Each sample's own-class score less the best other class's: positive when the call is right."""
    own = np.arange(scores.shape[1]) == codes[:, None]
    return scores[own] - np.where(own, -np.inf, scores).max(axis=1)


def median(values: Array) -> float:
    # np.median imports numpy.ma, which costs more than a whole leave-one-out.
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def robust_sd(values: Array) -> float:
    return 1.4826 * median(np.abs(values - median(values)))


def equal_error(scores: Array, codes: Array, classes: int) -> Array:
    """What to add to each class's score so that all classes have the same held-out error.

    Errors are counted with a soft edge. That makes the answer unique, and puts it midway when the
    classes do not overlap.
    """
    offsets, sizes = np.zeros(classes), np.bincount(codes, minlength=classes)
    if not sizes.all():
        return offsets
    start = margins(scores, codes)
    centres = np.array([median(start[codes == code]) for code in range(classes)])
    edge = 0.15 * (robust_sd(start - centres[codes]) or np.abs(start).mean() or 1.0)
    reach = 2 * np.ptp(scores, axis=1).max() + edge

    def excess(code: int) -> float:
        wrong = np.exp(-np.logaddexp(0, margins(scores + offsets, codes) / edge))
        errors = np.bincount(codes, wrong) / sizes
        return float(errors[code] - errors.mean())

    # Raising a class's offset lowers its error and raises the others', so each can be bisected in turn.
    for code in [0] if classes == 2 else list(range(classes)) * 6:
        step = reach
        while step > 1e-3 * edge:
            offsets[code] += step * np.sign(excess(code))
            step /= 2
    return offsets - offsets.mean()
