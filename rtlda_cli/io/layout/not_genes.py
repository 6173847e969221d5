"""Rows and columns of numbers that describe the samples. Left among the genes, they could give the classes away.

Each becomes a sample annotation. One sign is not enough, since a real gene may show any one of them.
"""

import math
from dataclasses import replace
from itertools import compress

import numpy as np

from ...core import names
from ...core.errors import RtldaError, listing
from ...core.spelling import flag
from ...data.arrays import Array, spaced
from ...data.dataset import Dataset
from ..annotations import annotations, setting_aside
from . import evidence, wording
from .ids import placeholders

FEW_GENES = 20  # a smaller table may hold measurements of any kind and scale, such as lengths and weights
SCREENED = 8  # samples that every gene is looked at in; only the suspects are looked at in all
SIGNS_NEEDED = 2
MAX_CHANCE = 0.01  # that some real gene of the table matches the classes as well as a supposed copy does
MAX_CODED = 0.25  # share of the genes with as few values as a code; past it, the table holds genotypes or calls

COUNTER, NUMERIC_ID = "a counter, not a gene", "an id, not a gene"
ABOUT_SAMPLES, CLASS_COPY = "describes the samples, and is not a gene", "a copy of the class, not a gene"


def without_annotations(data: Dataset, *, in_rows: bool) -> Dataset:
    """The table less its counters, numeric ids and clinical numbers. `in_rows` is where the samples were."""
    if _by_position(data) or not data.values.size:
        return data
    found = _by_signs(data) if len(data.genes) >= FEW_GENES else _in_a_small_table(data)
    return _as_annotations(data, dict.fromkeys(_by_name_alone(data, in_rows), ABOUT_SAMPLES) | found)


def _by_position(data: Dataset) -> bool:
    """Where genes are known only by position, new samples must have them all, so none is set aside."""
    return data.genes_numbered or names.are_positions(data.genes)


def _at_the_edges(data: Dataset) -> list[int]:
    places = range(len(data.genes))
    return [*places[: evidence.EDGE], *places[-evidence.EDGE :]]


def _by_name_alone(data: Dataset, in_rows: bool) -> list[int]:
    """Those at either end of the table that have an annotation's usual name."""
    roles = names.ANNOTATIONS if in_rows else ("class",)
    found = [j for j in _at_the_edges(data) if names.has_role(data.genes[j], *roles)]
    # y is R's usual name for the response, unless it is a coordinate beside x.
    if in_rows and "x" not in data.genes:
        found += [data.genes.index(name) for name in ("y", "Y") if name in data.genes]
    return found


def _in_a_small_table(data: Dataset) -> dict[int, str]:
    """Only row numbers and ids can be told from measurements here."""
    found = {}
    for j, (name, column) in enumerate(zip(data.genes, data.values.T)):
        if evidence.counts_off(column) and column[0] in (0, 1) and column[1] == column[0] + 1:
            found[j] = COUNTER
        elif _is_id(name, column) and (names.has_role(name, "counter") or wording.words(name)[-1] == "id"):
            found[j] = NUMERIC_ID
    return found if len(found) < len(data.genes) else {}


def _is_id(name: str, column: Array) -> bool:
    distinct = len(np.unique(column)) == len(column)
    return distinct and bool(evidence.whole(column)) and not wording.ID_WORDS.isdisjoint(wording.words(name))


def _by_signs(data: Dataset) -> dict[int, str]:
    """The reason for each gene that shows enough signs of being something else."""
    values, ids = data.values, wording.GeneIds(data.genes)
    worded = set(wording.having(data.genes, wording.SAMPLE_WORDS))
    edges = _at_the_edges(data)
    codes = set(compress(edges, evidence.coded(values[:, edges])))
    ordinary = _ordinary(data, ids, worded | codes)
    screen = np.ascontiguousarray(values[spaced(len(values), SCREENED)])
    odd_values = ordinary.other_kind(screen) | ordinary.other_scale(screen) | evidence.ordered(screen)
    odd_values &= np.fmax.reduce(screen, axis=0) > np.fmin.reduce(screen, axis=0)  # most zeros end here
    suspects = _with_names(data, sorted(worded.union(codes, np.flatnonzero(odd_values).tolist())))

    columns = values[:, suspects]
    # A gene that seldom leaves the floor has few values too.
    off_the_floor = np.fmin.reduce(columns, axis=0) != ordinary.floor
    signs = np.array(
        [
            [j in worded for j in suspects],
            [ids.unlike(data.genes[j]) for j in suspects],
            ordinary.other_kind(columns) & evidence.varied(columns),
            ordinary.other_kind(columns) & evidence.coded(columns) & (off_the_floor | np.isin(suspects, edges)),
            ordinary.other_scale(columns),
            ordinary.far_off(columns),
            evidence.ordered(columns) | evidence.consecutive(columns),
        ],
        dtype=bool,
    )
    found = {}
    for i in np.flatnonzero(signs.any(axis=0)):
        j, column = suspects[i], columns[:, i]
        if evidence.counts_off(column):
            found[j] = COUNTER
        elif signs[:, i].sum() >= SIGNS_NEEDED:
            found[j] = NUMERIC_ID if _is_id(data.genes[j], column) else ABOUT_SAMPLES
    return found if 2 * len(found) < len(data.genes) else {}  # what most columns are like is what genes are like


def _with_names(data: Dataset, suspects: list[int]) -> list[int]:
    """A word for "none", and the id that rtlda gives in its place, say nothing against a gene."""
    none = placeholders([data.genes[j] for j in suspects])
    return [j for j in suspects if data.genes[j] not in none and not data.genes[j].startswith(names.UNNAMED)]


def _ordinary(data: Dataset, ids: wording.GeneIds, doubtful: set[int]) -> evidence.Ordinary:
    """What the genes are like, going by those that nothing speaks against."""
    some = spaced(len(data.genes), evidence.GENES_SEEN).tolist()
    usual = np.array([j for j in some if j not in doubtful and not ids.unlike(data.genes[j])], dtype=int)
    seen = evidence.glimpse(data.values, usual)
    return evidence.Ordinary.of(seen[:, ~evidence.ordered(seen)])


def without_class_copies(data: Dataset) -> Dataset:
    """A labelled table less the numbers that only spell its classes: one value for each class, not all the same."""
    if len(data.classes) < 2 or _by_position(data) or data.values.ndim != 2 or not data.genes:
        return data
    suspects = _with_names(data, _constant_in_each_class(data))
    if not suspects:
        return data
    ids, seen = wording.GeneIds(data.genes), evidence.glimpse(data.values, np.arange(len(data.genes)))
    levels = evidence.levels(seen)
    coded = float(np.mean((levels > 1) & (levels <= len(data.classes))))
    found = {j: CLASS_COPY for j in suspects if _is_copy(data, j, ids, coded, seen)}
    if len(found) == len(data.genes):
        return data
    if found and data.is_transformed:
        name = data.genes[min(found)]
        raise RtldaError(
            f"{name!r} is a copy of the class, and went through the earlier steps as a gene. "
            f"Give the first command the labels, or {flag('--annotation', name)}."
        )
    return _as_annotations(data, found)


def _constant_in_each_class(data: Dataset) -> list[int]:
    labels = np.array(data.labels)
    classes = [np.flatnonzero(labels == name) for name in data.classes]
    # The first and last sample of each class rule out nearly every gene.
    first, last = (data.values[[rows[end] for rows in classes if rows.size]] for end in (0, -1))
    suspects = np.flatnonzero(~(np.abs(first - last) > 0).any(axis=0) & ~(first == first[0]).all(axis=0))
    codes = []
    for rows in filter(len, classes):
        values = data.values[np.ix_(rows, suspects)]
        least = np.fmin.reduce(values, axis=0)
        codes.append(np.where(least == np.fmax.reduce(values, axis=0), least, np.nan))
    return suspects[np.ptp(codes, axis=0) > 0].tolist()


def _is_copy(data: Dataset, j: int, ids: wording.GeneIds, coded: float, seen: Array) -> bool:
    """Whether gene j, which has one value in each class, is no gene. `coded` is the share with as few values."""
    name, column = data.genes[j], evidence.present(data.values[:, j])
    has_word = not wording.CLASS_WORDS.isdisjoint(wording.words(name))
    if len(data.genes) < FEW_GENES:
        return has_word
    codes, sizes = np.unique(column, return_counts=True)
    log_orders = math.lgamma(len(column) + 1) - sum(math.lgamma(size + 1) for size in sizes)
    chance = max(1, coded * len(data.genes)) * math.exp(-log_orders)
    if ids.unlike(name):  # few genes have such a name, so few had the chance
        return has_word or chance * wording.RARE < MAX_CHANCE
    others = evidence.present(seen[:, evidence.varied(seen) & ~np.isin(seen, codes).all(axis=0)])
    at_floor_and_ceiling = others.size and set(codes) == {others.min(), others.max()}
    if coded > MAX_CODED or at_floor_and_ceiling:
        return False
    return chance < MAX_CHANCE and sizes.min() >= evidence.MIN_VARIED


def _as_annotations(data: Dataset, reasons: dict[int, str]) -> Dataset:
    if not reasons:
        return data
    fields = [(data.genes[j], _as_cells(data.values[:, j])) for j in sorted(reasons)]
    # The table's own annotations keep their names.
    info = annotations([*((name, []) for name in data.sample_info), *fields]) | data.sample_info
    note = f"Read as sample annotations, not as genes: {listing(name for name, _ in fields)}."
    return replace(setting_aside(data, reasons), sample_info=info).noting(note)


def _as_cells(column: Array) -> list[str]:
    return ["" if np.isnan(value) else f"{value:.15g}" for value in column]
