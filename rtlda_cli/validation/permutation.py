"""A permutation p-value for the whole procedure: every shuffle selects, tunes and fits again."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..core.parallel import Workers
from ..data.arrays import Array, number
from ..data.folds import group_table, is_leave_one_out
from ..metrics.errors import balanced_error, margins
from ..metrics.held_out import HeldOut
from ..training.pipeline import Pipeline
from ..training.study import Study
from .cross_validation import cross_validate, splits_apart_from_the_correction

ERROR_DIGITS, MARGIN_DIGITS = 12, 9  # beyond these, a difference is rounding noise
# A shuffle is at chance, so it passes the real error within (real error / chance) of its folds, on average.
# The trial run takes this many times that share, and a little more. A longer one would seldom pay.
TRIAL_FACTOR, TRIAL_EXTRA, LONGEST_TRIAL = 1.5, 0.1, 0.6


class Statistic(NamedTuple):
    """Lower is better. Error counts often tie, and then the margins decide."""

    balanced_error: float
    minus_margin: float


def statistic(held: HeldOut) -> Statistic:
    codes = held.pooled_codes
    margin = margins(held.pooled_scores, codes)
    mean = np.mean(np.bincount(codes, margin) / np.bincount(codes)) / (np.abs(margin).mean() or 1)
    return Statistic(round(balanced_error(codes, held.calls.ravel()), ERROR_DIGITS), round(-float(mean), MARGIN_DIGITS))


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


def _shuffle_within(batches: Array, study: Study, rng: np.random.Generator) -> Array:
    """`shuffle` inside each batch, which keeps its mix of classes."""
    source, in_order = study.rows, number(batches[study.order])
    for one in range(in_order.max() + 1):
        rows = study.order[in_order == one]
        source[rows] = rows[shuffle(study.codes[rows], number(study.groups[rows]), rng)]
    return source


def _held_out(study: Study, folds: Array, pipelines: list[Pipeline], wanted: Array | None = None) -> list[HeldOut]:
    return [result.held_out(study, folds) for result in cross_validate(study, folds, pipelines, Workers(), wanted)]


def _is_hopeless(study: Study, folds: Array, pipelines: list[Pipeline], observed: list[Statistic]) -> bool:
    """Whether the first folds alone make more errors than the real labels did in all. Most shuffles do."""
    chance = 1 - 1 / study.classes
    share = TRIAL_EXTRA + TRIAL_FACTOR * max(real.balanced_error for real in observed) / chance
    in_trial = folds < share * (folds.max() + 1)
    if share >= LONGEST_TRIAL or in_trial.all():
        return False
    # What each wrong call adds to the balanced error of all folds.
    costs = in_trial / (len(folds) * study.classes * np.bincount(study.codes)[study.codes])
    begun = _held_out(study, folds, pipelines, in_trial)
    so_far = [round(costs[held.calls != study.codes].sum(), ERROR_DIGITS) for held in begun]
    return all(error > real.balanced_error for error, real in zip(so_far, observed))


def _as_good(study: Study, task: tuple[Array, list[Pipeline], list[Statistic], int]) -> list[bool]:
    """Whether one shuffle does as well as the real labels, for each pipeline."""
    folds, pipelines, observed, index = task
    rng = np.random.default_rng([pipelines[0].seed, 1, index])
    source = _shuffle_within(folds[0] if pipelines[0].batch else np.zeros_like(study.codes), study, rng)
    study = study.relabelled(study.codes[source])
    if not is_leave_one_out(folds):  # folds travel with the labels, so they stay as stratified as the real ones
        folds = folds[:, source]
    if _is_hopeless(study, folds, pipelines, observed):
        return [False for _ in pipelines]
    return [statistic(held) <= real for held, real in zip(_held_out(study, folds, pipelines), observed)]


def p_values(
    study: Study, pipelines: list[Pipeline], real: list[HeldOut], shuffles: int, workers: Workers
) -> list[float]:
    if all(one.cutoff.corrects and not splits_apart_from_the_correction(one) for one in pipelines):
        # Without signal an inner split has nothing to find. Doing without it, for the real labels too, is as valid.
        pipelines = [replace(pipeline, at_overall_mean=True) for pipeline in pipelines]
        real = _held_out(study, real[0].folds, pipelines)
    observed = [statistic(held) for held in real]
    tasks = [(real[0].folds, pipelines, observed, index) for index in range(shuffles)]
    outcomes = workers.map(_as_good, study, tasks, "Permutations", study.bytes_to_fit(pipelines))
    as_good = np.sum(list(outcomes), axis=0)
    return ((1 + as_good) / (1 + shuffles)).tolist()
