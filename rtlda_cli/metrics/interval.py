"""95% intervals for an error rate of the fitted rule. benchmarks/README.md has the formulas.

`rate` is the held-out estimate, and `patients` the number of independent ones that it rests on.
"""

import math
from statistics import NormalDist

import numpy as np

from ..data.arrays import Array
from .beta import lower_quantile, upper_quantile
from .held_out import HeldOut

Interval = tuple[float, float]
TAIL = 0.025

# Errors in folds are correlated, so a patient is worth less than one independent trial.
# These constants were chosen on the simulations of benchmarks/coverage.py, with another seed.
REPEATED_FOLDS, SINGLE_SPLIT, UNSTEADY = 0.9, 0.6, 0.4
ENOUGH_REPEATS = 3
MOST_STEADY_FOLDS = 10  # with more, the training sets are nearly one and the same, as in leave-one-out
SMALL_STUDY, LARGE_STUDY = 20, 100  # outside these sizes a patient is worth less still
PAIRS_IN_FOLDS = 0.7  # for the AUC, which compares only samples that share a fold
FORGIVEN_ERRORS = 0.25  # for each class: a nearly perfect rule may still slip in a fold that lacks a key sample
PAST_CHANCE = 0.03  # how far a rule that learned nothing may be on the wrong side of chance
LEAN = 0.1  # how far such a rule's class errors may be from even
CLEARLY_WORSE = 0.05
NEGLIGIBLE = 1e-6  # a lower bound under this is 0


def binomial(rate: float, patients: float) -> Interval:
    """Clopper and Pearson's interval, for one rule on a cohort that it has never seen."""
    wrong, right = rate * patients, (1 - rate) * patients
    low = lower_quantile(TAIL, wrong, right + 1) if wrong > 0 else 0.0
    high = upper_quantile(TAIL, wrong + 1, right) if right > 0 else 1.0
    return low, high


def from_folds(held: HeldOut, rate: float, trials: float, ceiling: float, chance: float) -> Interval:
    """The interval for a cross-validated rate, which is worth so many independent `trials`.

    Folds train on a share of each class, and so overstate the error: only the lower bound allows for that.
    An estimate above `chance` is bad luck, as the truth stays under `ceiling`; the interval just stretches to hold it.
    """
    wrong = min(rate, chance) * trials
    training_share = 1 - 1 / min(held.fold_count, float(held.class_patients.min()))
    fewest, right = wrong * training_share - FORGIVEN_ERRORS * held.classes, trials - wrong
    low = lower_quantile(TAIL, fewest, trials - fewest + 1) if fewest > 0 else 0.0
    high = upper_quantile(TAIL, wrong + 0.5, right + 0.5) if right > 0.5 else 1.0  # Jeffreys's
    return low, max(rate, min(high, ceiling))


def worth(held: HeldOut) -> float:
    """How many independent trials each patient counts for, under this scheme of folds."""
    if held.fold_count > MOST_STEADY_FOLDS or held.fold_count == held.units:
        return UNSTEADY
    different_splits = len({fold_of.tobytes() for fold_of in held.folds})
    return REPEATED_FOLDS if different_splits >= ENOUGH_REPEATS else SINGLE_SPLIT


def size_discount(patients: int) -> float:
    return math.sqrt(min(patients / SMALL_STUDY, 1.0, LARGE_STUDY / patients))


def chance_error(confusion: Array, equal_priors: bool) -> float:
    """The plain error of a rule that has learned nothing.

    That is 1 - 1/K, or more if its calls clearly favour the small classes. Priors can send every call to the smallest.
    """
    shares, called = confusion.sum(axis=1) / confusion.sum(), confusion.sum(axis=0) / confusion.sum()
    if not equal_priors:
        return float(1 - shares.min())
    guessing, blind = 1 - 1 / len(confusion), float(1 - called @ shares)
    return blind if blind > guessing + CLEARLY_WORSE else guessing


def patients_in_mean(rates: Array, patients: Array) -> float:
    """The size of one sample whose rate would be as precise as the mean of these classes' rates."""
    classes = len(rates)
    if_rates_were_equal = classes**2 / (1 / patients).sum()
    p = (rates * patients + 0.5) / (patients + 1)  # never 0 or 1, which would have no variance
    variance = (p * (1 - p) / patients).sum() / classes**2
    return float(np.minimum(if_rates_were_equal, p.mean() * (1 - p.mean()) / variance))


def with_boundary_doubt(bounds: Interval, rate: float, doubt: float) -> Interval:
    """Wider bounds on a rate, for a boundary that is itself uncertain by `doubt` spreads of a class.

    Moving the boundary moves the rate's normal quantile by as much, so the two margins add there as variances do.
    """
    if not doubt:
        return bounds
    normal, (low, high) = NormalDist(), bounds
    z = normal.inv_cdf(rate if NEGLIGIBLE < rate < 1 - NEGLIGIBLE else (low + high) / 2)  # 0 and 1 have no quantile
    margin = normal.inv_cdf(1 - TAIL) * doubt
    if low > 0:
        low = normal.cdf(z - math.hypot(z - normal.inv_cdf(low), margin))
    if high < 1:
        high = normal.cdf(z + math.hypot(normal.inv_cdf(high) - z, margin))
    return low, high


def bounded_mean(values: Array, groups: Array, patients: float) -> Interval:
    """For the mean of values between 0 and 1, such as Brier's losses. `groups` numbers their patients.

    Each bound reweights the patients by a Dirichlet distribution, with one more patient at that end of the range.
    So it allows for a rare, confident mistake that the cohort happens to lack. For 0s and 1s it is `binomial`.
    """
    sizes = np.bincount(groups)
    means, weights = np.bincount(groups, values) / sizes, patients * sizes / sizes.sum()
    return _least_mean(means, weights), 1 - _least_mean(1 - means, weights)


def _least_mean(values: Array, weights: Array) -> float:
    """The lower tail of the beta distribution that has the reweighted mean's own mean and variance."""
    values, weights = np.r_[values, 0.0], np.r_[weights, 1.0]
    mean = float(np.average(values, weights=weights))
    if mean < NEGLIGIBLE:
        return 0.0
    variance = float(np.average((values - mean) ** 2, weights=weights) / (weights.sum() + 1))
    size = mean * (1 - mean) / variance - 1
    return lower_quantile(TAIL, mean * size, (1 - mean) * size)
