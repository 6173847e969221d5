"""Columns that say which samples come from one patient, found by their name or by the samples' likeness."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..core import names
from ..data.arrays import Array, number, spaced
from ..data.dataset import Dataset
from .kinds import names_a_batch, names_a_condition
from .likeness import Likeness, strong_factors, variable_genes
from .partitions import joined, members, partition

FALSE_ALARMS = 0.002  # for a table, shared among all its columns
LEAST_GROUPS = 4  # and no group holds more than a third of the samples
SMALL = 12  # samples in the usual group; a long time course has so many
SMALL_IF_DOUBTED = 3
# Limits on the typical rank, which is 1/e by chance. In a large study, even age passes a test of significance.
ALIKE, ALIKE_IF_DOUBTED = 0.2, 0.05
MOST_LEVELS = 30  # of a factor that is allowed for
EDGE = 5  # columns at each end of a table, where a numeric id may have been read as a gene


@dataclass(frozen=True, eq=False)
class PatientColumn:
    """`groups` numbers each sample's patient.

    `rank` is the share of unrelated pairs that are more alike than a typical pair from one group (a geometric mean).
    It and `p_value` are None for a column that was known by its name. A column that `crosses` the earlier ones
    would join them into a few large groups.
    """

    name: str
    groups: Array
    rank: float | None = None
    p_value: float | None = None
    crosses: bool = False


def find_patients(data: Dataset) -> list[PatientColumn]:
    """The columns whose groups belong together. Each adds to those before it. Labels are used if there are any."""
    columns = {
        name: cells for name, cells in data.sample_info.items() if name not in ("class", names.FILE)
    } | _ids_among_genes(data)
    partitions = {name: partition(cells) for name, cells in columns.items()}
    partitions = {name: groups for name, groups in partitions.items() if groups.max() + 1 < len(groups)}
    # GEO sometimes stores the class itself under "individual" or "subject".
    named = [name for name in partitions if names.has_role(name, "subject") and columns[name] != data.labels][:1]
    found = [PatientColumn(name, partitions[name]) for name in named]

    others = [name for name in partitions if name not in named]
    candidates = [name for name in others if _are_small(partitions[name], _doubted(name))]
    if not candidates or not data.genes:
        return found
    factors = [number(list(map(names.same, columns[name]))) for name in others if name not in candidates]
    factors = [factor for factor in factors if 0 < factor.max() < MOST_LEVELS]
    values = variable_genes(data)

    @cache
    def allowing_for(strong: tuple[int, ...]) -> Likeness:
        return Likeness.of(values, [number(data.labels), *(factors[i] for i in strong)])

    # A patient's id repeats in more groups than the ages, dates and treatments that go with it.
    candidates.sort(key=lambda name: (_doubted(name), -len(members(partitions[name]))))
    so_far = found[0].groups if found else np.arange(len(data.samples))
    for name in candidates:
        groups = partitions[name]
        likeness = allowing_for(strong_factors(values, factors, groups))
        ranks = likeness.ranks(*_new_links(groups, so_far), related=[groups, so_far])
        if not len(ranks):
            continue
        rank, p_value = float(np.exp(np.log(ranks).mean())), fisher(ranks)
        limit = ALIKE_IF_DOUBTED if found or _doubted(name) else ALIKE
        if rank > limit or p_value > FALSE_ALARMS / len(candidates):
            continue
        together = joined(so_far, members(groups))
        crosses = not _are_small(together)
        found.append(PatientColumn(name, groups, rank, p_value, crosses))
        if not crosses:
            so_far = together
    return found


def fisher(ranks: Array) -> float:
    """The chance that so many uniform numbers have a smaller product: the tail of a gamma, as a Poisson sum."""
    total = max(-np.log(ranks).sum(), np.finfo(float).tiny)
    log_terms = np.cumsum([-total, *np.log(total / np.arange(1, len(ranks)))])
    return float(np.exp(np.logaddexp.reduce(log_terms)))


def _doubted(name: str) -> bool:
    """Values cannot tell six patients from six batches or six doses, so a name like those raises the bar."""
    return names_a_batch(name) or names_a_condition(name)


def _are_small(groups: Array, doubted: bool = False) -> bool:
    most = SMALL_IF_DOUBTED if doubted else SMALL
    sizes = np.bincount(groups)
    usual = np.median(sizes[groups][sizes[groups] > 1])
    return bool(len(sizes) >= LEAST_GROUPS and usual <= most and 3 * sizes.max() <= len(groups))


def _new_links(groups: Array, known: Array) -> tuple[Array, Array]:
    """A chain of pairs through each group, less those `known` already. Unlike all pairs, they are near independent."""
    # Neighbours in a file are often alike, so the chain must not follow the file's order.
    order = np.lexsort((np.random.default_rng(0).permutation(len(groups))[known], groups))
    first, second = order[:-1], order[1:]
    new = (groups[first] == groups[second]) & (known[first] != known[second])
    return first[new], second[new]


def _ids_among_genes(data: Dataset) -> dict[str, list[str]]:
    """Columns of whole numbers at either end of a table whose other values are not whole."""
    if data.values.ndim != 2 or data.is_transformed or data.genes_numbered or len(data.genes) <= 2 * EDGE:
        return {}
    usual = data.values[:, spaced(len(data.genes), 10 * EDGE)]
    if np.mean(usual % 1 > 0) < 0.5:
        return {}
    found = {}
    for j in [*range(EDGE), *range(-EDGE, 0)]:
        column = data.values[:, j]
        if not np.any(column % 1 > 0):
            found[data.genes[j]] = ["" if np.isnan(value) else f"{value:.0f}" for value in column]
    return found
