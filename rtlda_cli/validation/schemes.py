"""The outer folds: repeated stratified ones by default, or leave-one-out, or the user's own."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data import folds as splitting
from ..data.arrays import Array
from ..training.batches import batches_of, check_each_can_be_held_out
from ..training.study import Study

MAX_REPEATS = 1000
# For a study of at most so many units: the most folds, and about how many folds all the repeats should add up to.
PLANS = [(30, 10, 24), (150, 6, 24), (400, 6, 12), (math.inf, 6, 6)]
FEWEST_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Scheme:
    folds: Array
    name: str
    leaves_one_out: bool = False


class Folding(NamedTuple):
    """What the user said of the folds."""

    loo: bool = False
    cv: int | None = None
    repeats: int | None = None
    given: Array | None = None
    seed: int = 0


def scheme_for(study: Study, asked: Folding) -> Scheme:
    """A batch that was found comes before the folds that were asked for, as patients do."""
    loo, cv, repeats, given, seed = asked
    if [loo, cv is not None, given is not None].count(True) > 1:
        raise RtldaError(f"Give only one of {flag('--loo', True)}, {flag('--cv')} and {flag('--folds')}.")
    if repeats is not None and not (1 <= repeats <= MAX_REPEATS and (repeats == 1 or (not loo and given is None))):
        raise RtldaError(f"{flag('--repeats')} goes with random folds, and must be between 1 and {MAX_REPEATS:,}.")
    if study.batch:
        return _by_batch(study, study.batch, not study.unaware and (bool(loo or cv or repeats) or given is not None))
    if given is not None:
        _check_given(study, given)
        return Scheme(given, "cross-validation on the given folds" + _times(len(given)))
    if loo:
        return _leave_one_out(study)
    if cv is None or (study.unaware and study.units_per_class.min() < cv):
        return default_scheme(study, repeats, seed)
    if cv < 2:
        raise RtldaError(f"{flag('--cv')} must be 2 or more.")
    study.require_per_class(cv, flag("--cv", cv), f"Lower {flag('--cv')}, or leave it out. ")
    scheme = _stratified(study, cv, repeats or 1, seed)
    _require_every_class(study, scheme.folds, f"Leave out {flag('--cv')}, or use another {flag('--seed')}.")
    return scheme


def _by_batch(study: Study, column: str, other_folds: bool) -> Scheme:
    if other_folds:
        raise RtldaError(
            f"{flag('--batch')} holds out each batch whole, so it takes no other folds. Within a batch, a rule could "
            "tell the class from the batch's mix."
        )
    check_each_can_be_held_out(study.data, study.groups, column)
    return Scheme(batches_of(study.data, column)[1][None], "each batch held out as a new laboratory")


def default_size(units_per_class: Array, units: int) -> tuple[int, int]:
    """The folds and repeats for a study of this many independent samples or patients.

    A small study gets more folds, since it loses most by holding samples out, and more repeats, since its folds vary
    most. Folds do not outnumber the smallest class, unless that class is so small that the others would suffer.
    """
    most_folds, fits = next(plan for limit, *plan in PLANS if units <= limit)
    folds = min(most_folds, int(units_per_class.min()))
    if folds < FEWEST_FOLDS:
        folds = min(FEWEST_FOLDS, int(units_per_class.max()))
    return folds, math.ceil(fits / folds)


def default_scheme(study: Study, repeats: int | None, seed: int) -> Scheme:
    folds, usual_repeats = default_size(study.units_per_class, int(study.groups.max()) + 1)
    scheme = _stratified(study, folds, repeats or usual_repeats, seed)
    # Groups that hold several classes can leave no way to split them.
    splits_every_class = not any(splitting.whole_classes(study.codes, fold_of).any() for fold_of in scheme.folds)
    return scheme if splits_every_class else _leave_one_out(study)


def _stratified(study: Study, folds: int, repeats: int, seed: int) -> Scheme:
    split = splitting.stratified(study.codes, study.groups, folds, repeats, seed)
    return Scheme(split, f"stratified {folds}-fold cross-validation" + _times(repeats))


def _leave_one_out(study: Study) -> Scheme:
    unit = "group" if study.grouped_by else study.data.unit
    name = "leave-one-out" if unit == "sample" else f"leave-one-{unit}-out"
    return Scheme(study.groups[None], name, leaves_one_out=True)


def _times(repeats: int) -> str:
    return f", repeated {repeats} times" if repeats > 1 else ""


def _check_given(study: Study, folds: Array) -> None:
    groups = study.groups
    if folds.ndim != 2 or folds.shape[1] != len(groups) or folds.min() < 0:
        raise RtldaError(f"{flag('--folds')} needs a fold number for each of the {len(groups)} {study.data.unit}s.")
    _require_every_class(study, folds, f"Change {flag('--folds')}, or leave the class out with {flag('--drop-class')}.")
    member = np.empty(groups.max() + 1, dtype=int)
    member[groups] = np.arange(len(groups))
    if (split := (folds != folds[:, member[groups]]).any(axis=0)).any():
        row = int(np.argmax(split))
        raise RtldaError(
            f"{flag('--folds')} puts {study.data.samples[row]} and {study.data.samples[member[groups[row]]]} in "
            f"different folds, but they belong together ({study.grouped_by}), so the error would be too low. "
            f"Change the folds, or give {flag('--group', 'none')}."
        )


def _require_every_class(study: Study, folds: Array, cure: str) -> None:
    for fold_of in folds:
        _, whole = np.nonzero(splitting.whole_classes(study.codes, fold_of))
        if len(whole):
            name = study.data.classes[whole[0]]
            raise RtldaError(f"One fold holds all of class {name!r}, which leaves none to train on. {cure}")
