"""The cutoff that makes the held-out class errors equal."""

import numpy as np

from ..data.arrays import Array, robust_sd
from ..metrics.errors import margins

SOFT_EDGE = 0.15  # of the margins' spread: enough to make the answer unique, too little to move it
PRECISION = 1e-3  # of that edge
ROUNDS = 6  # over the classes, when there are more than two


def equal_error(scores: Array, codes: Array, classes: int) -> Array:
    """What to add to each class's score so that all classes have the same error on `scores` (samples x classes).

    Errors are counted with a soft edge. That makes the answer unique, and puts it midway when the
    classes do not overlap.
    """
    offsets, sizes = np.zeros(classes), np.bincount(codes, minlength=classes)
    if not sizes.all():
        return offsets
    start = margins(scores, codes)
    centres = np.array([np.median(start[codes == code]) for code in range(classes)])
    edge = SOFT_EDGE * (robust_sd(start - centres[codes]) or np.abs(start).mean() or 1.0)
    reach = 2 * np.ptp(scores, axis=1).max() + edge

    def excess(code: int) -> float:
        wrong = np.exp(-np.logaddexp(0, margins(scores + offsets, codes) / edge))
        errors = np.bincount(codes, wrong) / sizes
        return float(errors[code] - errors.mean())

    # Raising a class's offset lowers its error and raises the others', so each can be bisected in turn.
    for code in [0] if classes == 2 else np.tile(np.arange(classes), ROUNDS).tolist():
        step = reach
        while step > PRECISION * edge:
            offsets[code] += step * np.sign(excess(code))
            step /= 2
    return offsets - offsets.mean()
