"""The outer folds that the user asked for: leave-one-out, stratified, or given."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array
from ..errors import RtldaError
from . import folds as splitting
from .problem import Problem

MAX_REPEATS = 1000


@dataclass(frozen=True, eq=False)
class Scheme:
    folds: Array
    name: str


def scheme_for(problem: Problem, cv: int | None, repeats: int, seed: int, given: Array | None) -> Scheme:
    study = problem.study
    if not 1 <= repeats <= MAX_REPEATS or (repeats > 1 and cv is None):
        raise RtldaError(f"--repeats goes with --cv, and must be between 1 and {MAX_REPEATS:,}.")
    if given is not None and cv is not None:
        raise RtldaError("Give --cv or --folds, not both.")
    if given is not None:
        _check_given(problem, given)
        return Scheme(given, "cross-validation on the given folds" + _times(len(given)))
    if cv is None:
        unit = "-group" if problem.grouped_by else "-subject" if problem.layout else ""
        return Scheme(study.groups[None], f"leave-one{unit}-out")
    if cv < 2:
        raise RtldaError("--cv must be 2 or more.")
    problem.require_per_class(cv, f"--cv {cv}", "Lower --cv, or use --loo. ")
    folds = splitting.stratified(study.codes, study.groups, cv, repeats, seed)
    _require_every_class(problem, folds, "Use --loo, or another --seed.")
    return Scheme(folds, f"stratified {cv}-fold cross-validation" + _times(repeats))


def _times(repeats: int) -> str:
    return f", repeated {repeats} times" if repeats > 1 else ""


def _check_given(problem: Problem, folds: Array) -> None:
    groups = problem.study.groups
    if folds.ndim != 2 or folds.shape[1] != len(groups) or folds.min() < 0:
        raise RtldaError(f"--folds needs a fold number for each of the {len(groups)} {problem.unit}s.")
    _require_every_class(problem, folds, "Change --folds, or leave the class out with --drop-class.")
    member = np.empty(groups.max() + 1, dtype=int)
    member[groups] = np.arange(len(groups))
    if (split := (folds != folds[:, member[groups]]).any(axis=0)).any():
        row = int(np.argmax(split))
        raise RtldaError(
            f"--folds puts {problem.data.samples[row]} and {problem.data.samples[member[groups[row]]]} in "
            f"different folds, but they belong together ({problem.grouped_by}), so the error would be too low. "
            "Change the folds, or give --group none."
        )


def _require_every_class(problem: Problem, folds: Array, cure: str) -> None:
    for fold_of in folds:
        _, whole = np.nonzero(splitting.whole_classes(problem.study.codes, fold_of))
        if len(whole):
            name = problem.data.classes[whole[0]]
            raise RtldaError(f"One fold holds all of class {name!r}, which leaves none to train on. {cure}")
