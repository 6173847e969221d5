"""A permutation p-value for the whole procedure: every shuffle selects, tunes and fits again."""

import numpy as np

from ..data.arrays import Array
from ..method import Method
from ..parallel import Workers
from ..rules.cutoffs import margins
from .folds import group_table, is_leave_one_out
from .held_out import HeldOut, held_out
from .metrics import balanced_error
from .study import Study


def statistic(result: HeldOut, codes: Array) -> tuple[float, float]:
    """Lower is better: the balanced error, and then the mean margin, since error counts often tie."""
    scores, codes = result.scores, np.tile(codes, len(result.raw))
    margin = margins(scores, codes)
    mean = np.mean(np.bincount(codes, margin) / np.bincount(codes)) / (np.abs(margin).mean() or 1)
    return round(balanced_error(codes, scores.argmax(axis=1)), 12), round(-float(mean), 9)


def shuffle(codes: Array, groups: Array, rng: np.random.Generator) -> Array:
    """For each sample, the one whose label it takes.

    Groups with one class trade labels whole. Groups with several, such as pairs, shuffle within themselves.
    """
    pure = np.count_nonzero(group_table(codes, groups), axis=1) == 1
    source = np.empty(len(codes), dtype=int)
    source[np.argsort(groups, kind="stable")] = np.lexsort((rng.random(len(codes)), groups))
    member = np.empty(len(pure), dtype=int)
    member[groups] = np.arange(len(codes))
    member[pure] = rng.permutation(member[pure])
    return np.where(pure[groups], member[groups], source)


def _as_good(study: Study, task: tuple[Array, list[Method], list[tuple[float, float]], int]) -> list[bool]:
    """Whether one shuffle does as well as the real labels, for each method."""
    folds, methods, observed, index = task
    source = shuffle(study.codes, study.groups, np.random.default_rng([methods[0].seed, 1, index]))
    # Folds travel with the labels, so they stay as stratified as the real ones.
    folds = folds if is_leave_one_out(folds) else folds[:, source]
    study = study.relabelled(study.codes[source])

    # Most shuffles make more errors in their first folds than the real labels do in all. That settles them.
    share = 0.1 + 1.5 * max(error for error, _ in observed) / (1 - 1 / study.classes)
    first = folds < share * (folds.max() + 1)
    if share < 0.6 and not first.all():
        weights = first / (len(folds) * study.classes * np.bincount(study.codes)[study.codes])
        begun = held_out(study, np.where(first, folds, -1), methods, Workers())
        wrong = (result.scores.argmax(axis=1).reshape(folds.shape) != study.codes for result in begun)
        if all(weights[errors].sum() > error + 1e-9 for errors, (error, _) in zip(wrong, observed)):
            return [False] * len(methods)
    results = held_out(study, folds, methods, Workers())
    return [statistic(result, study.codes) <= real for result, real in zip(results, observed)]


def p_values(
    study: Study, folds: Array, methods: list[Method], real: list[HeldOut], shuffles: int, workers: Workers
) -> list[float]:
    observed = [statistic(result, study.codes) for result in real]
    tasks = [(folds, methods, observed, index) for index in range(shuffles)]
    as_good = np.sum(list(workers.map(_as_good, study, tasks, "Permutations", study.bytes_to_fit(methods))), axis=0)
    return ((1 + as_good) / (1 + shuffles)).tolist()
