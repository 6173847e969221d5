"""The outer folds that the user asked for: leave-one-out, stratified, or given."""

from dataclasses import dataclass

import numpy as np

from ..data import folds as splitting
from ..data.arrays import Array
from ..errors import RtldaError
from ..spelling import flag
from ..training.study import Study

MAX_REPEATS = 1000


@dataclass(frozen=True, eq=False)
class Scheme:
    folds: Array
    name: str
    leaves_one_out: bool = False


def scheme_for(study: Study, cv: int | None, repeats: int, seed: int, given: Array | None) -> Scheme:
    if not 1 <= repeats <= MAX_REPEATS or (repeats > 1 and cv is None):
        raise RtldaError(f"{flag('--repeats')} goes with {flag('--cv')}, and must be between 1 and {MAX_REPEATS:,}.")
    if given is not None and cv is not None:
        raise RtldaError(f"Give {flag('--cv')} or {flag('--folds')}, not both.")
    if given is not None:
        _check_given(study, given)
        return Scheme(given, "cross-validation on the given folds" + _times(len(given)))
    if cv is None:
        unit = "group" if study.grouped_by else study.data.unit
        name = "leave-one-out" if unit == "sample" else f"leave-one-{unit}-out"
        return Scheme(study.groups[None], name, leaves_one_out=True)
    if cv < 2:
        raise RtldaError(f"{flag('--cv')} must be 2 or more.")
    study.require_per_class(cv, f"{flag('--cv', cv)}", f"Lower {flag('--cv')}, or use {flag('--loo', True)}. ")
    folds = splitting.stratified(study.codes, study.groups, cv, repeats, seed)
    _require_every_class(study, folds, f"Use {flag('--loo', True)}, or another {flag('--seed')}.")
    return Scheme(folds, f"stratified {cv}-fold cross-validation" + _times(repeats))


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
