"""Ways to split samples. Folds are a repeats x samples array of fold numbers; -1 is never held out."""

from collections.abc import Iterator

import numpy as np

from ..data.arrays import Array


def number(values: list | Array) -> Array:
    """0, 1, 2, ... for distinct values, in order of first appearance."""
    seen: dict[object, int] = {}
    listed = values.tolist() if isinstance(values, np.ndarray) else values
    return np.array([seen.setdefault(value, len(seen)) for value in listed], dtype=int)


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
    groups = number(groups)
    table = group_table(codes, groups)
    out = np.empty((repeats, len(table)), dtype=int)
    for fold_of in out:
        order = rng.permutation(len(table))
        if len(table) == len(codes):  # no groups: deal each class round like cards
            fold_of[order[np.argsort(codes[order], kind="stable")]] = np.arange(len(order)) % folds
            continue
        held = np.zeros((folds, table.shape[1]))
        shares = table / table.sum(axis=0)
        for group in order[np.argsort(-table[order].sum(axis=1), kind="stable")]:
            # Largest group first, into the fold that has least of its classes, and then least of all.
            fold_of[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
            held[fold_of[group]] += shares[group]
    return out[:, groups]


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
