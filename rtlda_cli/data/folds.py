"""Ways to split samples. Folds are a repeats x samples array of fold numbers; -1 is never held out."""

from collections.abc import Iterator
from heapq import nsmallest

import numpy as np

from .arrays import Array, flat
from .dataset import Dataset

ORDERING_GENES = 8  # for samples with one range, as after quantile normalization
ORDERING_DIGITS = 9  # ranges that agree this far differ only by rounding


def fixed_order(data: Dataset) -> Array:
    """The rows by the range of their values, which owes nothing to the order of rows or genes, nor to ids or units.

    Whatever is random starts from this order, so the same samples and seed give one result however they are sorted.
    """
    values = flat(data.values)
    ranges = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)
    ranges = np.round(ranges / (np.fmax.reduce(ranges) or 1), ORDERING_DIGITS)
    first = nsmallest(ORDERING_GENES, range(len(data.genes)), key=lambda j: (len(data.genes[j]), data.genes[j]))
    return np.lexsort((np.array(data.samples), *flat(data.values[:, first]).T[::-1], ranges))


def renumbered(groups: Array) -> Array:
    """0, 1, 2, ... for those of the groups that are left, in the order that they had."""
    return np.unique(groups, return_inverse=True)[1]


def group_table(codes: Array, groups: Array) -> Array:
    """groups x classes: how many samples each group has in each class."""
    table = np.zeros((groups.max() + 1, codes.max() + 1), dtype=int)
    np.add.at(table, (groups, codes), 1)
    return table


def whole_classes(codes: Array, fold_of: Array) -> Array:
    """folds x classes: whether the fold holds all of the class, which leaves none to train on."""
    return group_table(codes, fold_of) == np.bincount(codes)


def stratified(codes: Array, groups: Array, folds: int, repeats: int, seed: int) -> Array:
    """Random folds that keep groups whole and share out each class as evenly as they can."""
    rng = np.random.default_rng(seed)
    groups = renumbered(groups)
    table = group_table(codes, groups)
    share_out = _deal_samples if len(table) == len(codes) else _place_groups
    return np.array([share_out(table, rng.permutation(len(table)), folds) for _ in range(repeats)])[:, groups]


def _deal_samples(table: Array, order: Array, folds: int) -> Array:
    """Deal the samples round like cards, one class after another."""
    codes = table.argmax(axis=1)
    fold_of = np.empty(len(table), dtype=int)
    fold_of[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(order)) % folds
    return fold_of


def _place_groups(table: Array, order: Array, folds: int) -> Array:
    """The largest group first, into the fold that has least of its classes, and then least of all."""
    shares = table / table.sum(axis=0)
    held = np.zeros((folds, table.shape[1]))
    fold_of = np.empty(len(table), dtype=int)
    for group in order[np.argsort(-table[order].sum(axis=1), kind="stable")]:
        fold_of[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[fold_of[group]] += shares[group]
    return fold_of


def inner(codes: Array, groups: Array, folds: int, seed: int, repeats: int = 1) -> Array:
    """Stratified folds for a training set, however small. A fold that holds a whole class is not used."""
    out = stratified(codes, groups, folds, repeats, seed)
    for fold_of in out:
        fold_of[whole_classes(codes, fold_of)[fold_of].any(axis=1)] = -1
    return out


def held_out_rows(folds: Array) -> Iterator[tuple[int, Array]]:
    """Each fold's repeat and rows."""
    for repeat, fold_of in enumerate(folds):
        order = np.argsort(fold_of, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(fold_of[order])) + 1):
            if fold_of[rows[0]] >= 0:
                yield repeat, rows


def is_leave_one_out(folds: Array) -> bool:
    return len(folds) == 1 and np.array_equal(np.sort(folds[0]), np.arange(folds.shape[1]))
