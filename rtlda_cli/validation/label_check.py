"""Labels that held-out scores contradict strongly."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from ..core.errors import RtldaError, count
from ..core.parallel import Workers
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..data.folds import held_out_rows, inner
from ..findings.finding import Finding, drop
from ..findings.profiles import nonzero_sd
from ..metrics.errors import balanced_error
from ..rules import make_rules
from ..training.pipeline import Pipeline
from ..training.study import Study
from .cross_validation import refit

RULE, GENES = "blend", 1500  # it needs no tuning, and does well whether few genes carry the signal or many
FOLDS, REPEATS, SMALL_STUDY = 5, 3, 200  # a larger study is split once
LEAST_CLASS = 4  # independent samples; with fewer, a class has no typical score
MOST_ERROR = 0.25  # balanced, with the wrong labels still in; a worse rule cannot overrule anybody
# How many binomial standard errors below chance that error must be. Folds share samples, so noise spreads wider than a
# binomial. A small study with a wrong label or two can reach only the first, and then only a glaring case is named.
BELOW_CHANCE, FAR_BELOW_CHANCE = 2.4, 4.0
OTHER_SIDE = 0.65  # of the way from the median score of a sample's class to that of another
LEAST_Z, GLARING_Z = 3.0, 6.0  # from the median of its own class


@dataclass(frozen=True, eq=False)
class LabelCheck:
    """For each sample, `other` is the class that it is most like besides its own, `position` says how far it lies
    towards that class's median (1) from its own (0), and `z` is that distance in standard deviations.
    """

    least_z: float
    other: Array
    position: Array
    z: Array

    @property
    def rows(self) -> Array:
        return np.flatnonzero((self.position > OTHER_SIDE) & (self.z > self.least_z))


def check_labels(study: Study, seed: int, workers: Workers) -> LabelCheck:
    """Score every sample by rules that have seen neither it nor its group.

    Wrong labels in training blunt the rule, so a second round trains without the samples that the first one missed.
    Whether the rule is good is decided by the first round alone.
    """
    pipeline = Pipeline(make_rules([RULE], {})[0], min(GENES, study.genes), calibrate=False, seed=seed)
    repeats = REPEATS if len(study.codes) <= SMALL_STUDY else 1
    folds = inner(study.codes, study.groups, FOLDS, seed, repeats)
    if folds.min() < 0:
        raise RtldaError("The groups leave no way to hold out a part of each class.")
    scores = refit(study, folds, [pipeline], workers)[0].held_out(study, folds).scores.mean(axis=0)
    calls = scores.argmax(axis=1)
    error = balanced_error(study.codes, calls)
    below_chance = _below_chance(error, study.units_per_class)
    if error > MOST_ERROR or below_chance < BELOW_CHANCE:
        raise RtldaError(
            f"The rule is not good enough to doubt a label: its held-out balanced error is {error:.0%}, "
            f"on {count(len(calls), 'sample')}."
        )

    trusted = calls == study.codes
    trains = [np.setdiff1d(np.flatnonzero(trusted), rows) for _, rows in held_out_rows(folds)]
    if not trusted.all() and all(np.bincount(study.codes[rows], minlength=study.classes).min() >= 2 for rows in trains):
        scores = refit(study, folds, [pipeline], workers, trains=trains)[0].held_out(study, folds).scores.mean(axis=0)
    least_z = LEAST_Z if below_chance >= FAR_BELOW_CHANCE else GLARING_Z
    return LabelCheck(least_z, *positions(scores, study.codes))


def _below_chance(error: float, sizes: Array) -> float:
    """How many standard errors a balanced error lies below that of guessing, with classes of these sizes."""
    chance = 1 - 1 / len(sizes)
    return (chance - error) * len(sizes) / float(np.sqrt(chance * (1 - chance) * np.sum(1 / sizes)))


def positions(scores: Array, codes: Array) -> tuple[Array, Array, Array]:
    """`other`, `position` and `z` of a `LabelCheck`, from samples x classes `scores`."""
    position, z = np.full((2, *scores.shape), -np.inf)
    for own, other in permutations(range(scores.shape[1]), 2):
        lean = scores[:, other] - scores[:, own]
        ours, theirs = lean[codes == own], lean[codes == other]
        from_own, gap = ours - np.median(ours), np.median(theirs) - np.median(ours)
        if gap > 0:
            position[codes == own, other] = from_own / gap
            z[codes == own, other] = from_own / nonzero_sd(np.concatenate([from_own, theirs - np.median(theirs)]))
    # Of the classes that a sample has crossed over to, it is most like the one that scores highest.
    crossed = position > OTHER_SIDE
    best = np.where(crossed.any(axis=1), np.where(crossed, scores, -np.inf).argmax(axis=1), position.argmax(axis=1))
    rows = np.arange(len(codes))
    return best, position[rows, best], z[rows, best]


def label_findings(data: Dataset, checked: LabelCheck, rows: Array) -> Iterator[Finding]:
    for row in sorted(rows, key=lambda row: -checked.position[row]):
        sample, label, other = data.samples[row], data.labels[row], data.classes[checked.other[row]]
        where = "and at or past the middle of"
        if checked.position[row] < 1:
            where = f"and {checked.position[row]:.0%} of the way to"
        yield Finding(
            "mislabelled",
            [sample],
            f"{sample} is labelled {label!r}, but scores as {other!r} when it is held out: {checked.z[row]:.1f} "
            f"standard deviations from its own class, {where} the other. Look up its record, and only if that is in "
            f"doubt, correct the label or use {drop(sample)}.",
        )
