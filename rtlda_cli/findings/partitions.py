"""Annotations as partitions of the samples: one number for each sample, shared by those that belong together."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..core import names
from ..data.arrays import Array, indicator, number


def partition(cells: Sequence[str]) -> Array:
    """Equal cells share a number. An empty cell is a group of its own."""
    return number([names.same(cell) or row for row, cell in enumerate(cells)])


def levels(groups: Array) -> Array:
    """samples x groups: a design matrix, with 1 where the sample is in the group."""
    return indicator(groups, groups.max() + 1).T


def joined(groups: Array, links: Iterable[Sequence[int] | Array]) -> Array:
    """`groups`, after merging those of the rows in each link."""
    parent = list(range(groups.max() + 1))

    def root(group: int) -> int:
        while parent[group] != group:
            parent[group] = parent[parent[group]]
            group = parent[group]
        return group

    for rows in links:
        for row in rows[1:]:
            parent[root(groups[row])] = root(groups[rows[0]])
    return number([root(group) for group in groups.tolist()])


def members(groups: Array) -> list[Array]:
    """The rows of each group that has more than one."""
    by_group = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    return [rows for rows in by_group if len(rows) > 1]


def lie_within(groups: Array, wider: Array) -> bool:
    """Whether no group is split between two of the `wider` ones."""
    return len(set(zip(groups.tolist(), wider.tolist()))) == len(set(groups.tolist()))
