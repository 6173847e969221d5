"""The ways to draw the boundary that `--cutoff` names."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.settings import check_choice
from ..data.arrays import Array, robust_sd
from ..metrics.errors import margins

CutoffName = Literal["priors", "corrected", "balanced", "equal-error"]

SOFT_EDGE = 0.15  # of the margins' spread: enough to make the answer unique, too little to move it
PRECISION = 1e-3  # of that edge
ROUNDS = 6  # over the classes, when there are more than two


@dataclass(frozen=True)
class Cutoff:
    """With none of the three switches, the boundary is where the rule's paper puts it."""

    name: CutoffName
    sentence: str = ""  # for a methods paragraph
    corrects: bool = False  # the rule's lean toward a larger class; see lean.py
    by_rule: bool = False  # a quadratic rule places it, between two classes
    evens: bool = False  # the held-out errors of the classes


PRIORS = Cutoff("priors")
CORRECTED = Cutoff(
    "corrected",
    "The decision boundary was corrected for its tendency to favour larger classes, by an amount estimated within the "
    "training set.",
    corrects=True,
)
BALANCED = Cutoff(
    "balanced",
    "The cutoff was Shim and Yim's, which balances the Kullback-Leibler divergences between the classes.",
    by_rule=True,
)
EQUAL_ERROR = Cutoff(
    "equal-error",
    "The cutoff was placed so that the classes had equal error rates in an inner cross-validation.",
    evens=True,
)


def cutoff_named(name: str) -> Cutoff:
    known: dict[str, Cutoff] = {one.name: one for one in (PRIORS, CORRECTED, BALANCED, EQUAL_ERROR)}
    check_choice("--cutoff", name, tuple(known))
    return known[name]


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
