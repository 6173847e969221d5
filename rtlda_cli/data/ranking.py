"""The BW ratio (Dudoit et al. 2002): the between-class over the within-class sum of squares.

A gene may have several values for each row, such as one for each visit. Its sums of squares then add up over them.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .arrays import CACHE_CELLS, Array, blocks, flat, gather, indicator

# A difference of sums that is this small beside its terms has lost too many digits, and is redone.
CANCELLED = 1e-4
# `sort_keys` packs a ratio and a position into one integer. Ratios beyond this range tie.
SMALLEST, LARGEST = 2.0**-64, 2.0**100
DROPPED_BITS = 19  # of a ratio's 52, which leaves about ten digits
POSITION_BITS = 22  # room for the most genes that a table may have
GRAM_COLUMNS = 2000  # multiplied at a time: enough to keep BLAS busy
_POSITION = (1 << POSITION_BITS) - 1


def between_sums(means: Array, sizes: Array) -> Array:
    """For each column, from the class means (classes x columns)."""
    return sizes @ (means - sizes @ means / sizes.sum()) ** 2


def exact_sums(values: Array, codes: Array) -> tuple[Array, Array]:
    """Between and within sums for each column. A constant gives exactly 0, never rounding noise."""
    means, sizes, within = [], [], np.zeros(values.shape[1])
    for code in np.flatnonzero(np.bincount(codes)):
        members = values[codes == code]
        shifted = members - members[0]
        within += len(members) * shifted.var(axis=0)
        means.append(members[0] - values[0] + shifted.mean(axis=0))
        sizes.append(len(members))
    return between_sums(np.array(means), np.array(sizes, dtype=float)), within


def ratio(between: Array, within: Array) -> Array:
    """0 for a constant gene; infinite for one that is constant only within classes."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.fmax(between / within, 0.0)


def chi_squared_quantile(z: float, df: int) -> float:
    """Wilson and Hilferty's approximation, at the normal quantile z. Without signal, BW (N - K) is near this."""
    return float(df * (1 - 2 / (9 * df) + z * np.sqrt(2 / (9 * df))) ** 3)


def sort_keys(ratios: Array, positions: Array) -> Array:
    """Integers that order genes by ratio, to about ten digits, and then put the earlier gene first.

    Positive floats sort like their bits. Rounding off the last of them leaves room for the gene's position.
    """
    keys = np.clip(ratios, SMALLEST, LARGEST).view(np.int64)
    half = 1 << (DROPPED_BITS - 1)
    keys -= np.float64(SMALLEST).view(np.int64) - half
    keys >>= DROPPED_BITS
    keys <<= POSITION_BITS
    keys |= _POSITION - positions
    return keys


def best(ratios: Array, k: int) -> Array:
    """Positions of the k largest ratios, largest first."""
    keys = sort_keys(ratios, np.arange(len(ratios)))
    if 4 * k < len(keys):  # then it pays to sort only those k
        keys = np.partition(keys, -k)[-k:]
    return _POSITION - (np.sort(keys)[::-1][:k] & _POSITION)


class Spectrum(NamedTuple):
    """Of the samples x samples Gram matrix, whose diagonal is `lengths`. The values rise."""

    values: Array
    vectors: Array
    lengths: Array


class CentredMatrix:
    """A table's values less each gene's mean, which sums of squares need to keep their digits.

    The mean is taken off each piece as it is used, so that the matrix is not held twice.
    `values` is rows x columns, with `gene_shape` values of each gene side by side. For each column, `centre` is
    its gene's mean, `squares` its sum of squares, and `reach` its largest distance from the centre.
    """

    def __init__(self, values: Array) -> None:
        self.genes, self.gene_shape = values.shape[1], values.shape[2:]
        self.values = np.asfortranarray(flat(values))
        self._each = self.values.shape[1] // self.genes
        self.centre = (self.by_gene(self.values.mean(axis=0)) / self._each).repeat(self._each)
        self.squares, self.reach = np.empty((2, len(self.centre)))
        for block, piece in self.pieces():
            self.squares[block] = np.einsum("ji,ji->j", piece, piece)
            self.reach[block] = np.abs(piece).max(axis=1)

    def by_gene(self, of_columns: Array) -> Array:
        """Add up a number for each column into one for each gene."""
        return of_columns.reshape(self.genes, -1).sum(axis=1) if self.gene_shape else of_columns

    def pieces(self, rows: Array | None = None, cells: int = CACHE_CELLS) -> Iterator[tuple[slice, Array]]:
        """A few columns at a time, transposed."""
        for block in blocks(len(self.centre), len(self.values if rows is None else rows), cells):
            piece = self.values.T[block] if rows is None else self.values.T[block].take(rows, axis=1)
            yield block, piece - self.centre[block, None]

    @cached_property
    def spectrum(self) -> Spectrum:
        gram = np.zeros((len(self.values), len(self.values)))
        for _, piece in self.pieces(cells=max(CACHE_CELLS, GRAM_COLUMNS * len(gram))):
            gram += piece.T @ piece
        values, vectors = np.linalg.eigh(gram)
        return Spectrum(values.clip(0), np.ascontiguousarray(vectors), gram.diagonal().copy())

    def centre_of(self, genes: Array) -> Array:
        """genes x `gene_shape`."""
        return self.centre.reshape(self.genes, *self.gene_shape)[genes]

    def take(self, rows: Array, genes: Array) -> Array:
        """rows x genes x `gene_shape`, centred."""
        columns = (genes[:, None] * self._each + np.arange(self._each)).ravel()
        return gather(self.values, rows, columns, self.centre).reshape(len(rows), len(genes), *self.gene_shape)


class ClassSums:
    """Each class's sum of each column. They give the BW ratios of any training set, by taking the other rows off."""

    def __init__(self, matrix: CentredMatrix, codes: Array) -> None:
        self.matrix, self.codes = matrix, codes
        self.members = indicator(codes, codes.max() + 1)

    @cached_property
    def totals(self) -> Array:
        """classes x columns."""
        return np.hstack([self.members @ piece.T for _, piece in self.matrix.pieces()])

    def sums_of_squares(self, train: Array | None = None) -> tuple[Array, Array]:
        """Between and within sums for each column, over the rows `train`, or all."""
        kept = np.full(len(self.codes), train is None)
        totals, squares = self.totals.copy(), self.matrix.squares.copy()
        if train is not None:
            kept[train] = True
            left_out = np.flatnonzero(~kept)
            for block, piece in self.matrix.pieces(left_out):
                totals[:, block] -= self.members[:, left_out] @ piece.T
                squares[block] -= np.einsum("ji,ji->j", piece, piece)
        sizes = self.members @ kept
        means = totals / sizes[:, None]
        between, within = between_sums(means, sizes), squares - sizes @ means**2
        doubtful = np.flatnonzero(within < CANCELLED * self.matrix.squares)
        for block in blocks(len(doubtful), len(kept)):
            columns = doubtful[block]
            between[columns], within[columns] = self.exact(np.flatnonzero(kept), columns)
        return between, within

    def exact(self, train: Array, columns: Array) -> tuple[Array, Array]:
        return exact_sums(gather(self.matrix.values, train, columns), self.codes[train])

    def ratios(self, train: Array | None = None) -> Array:
        """Each gene's BW ratio."""
        between, within = self.sums_of_squares(train)
        return ratio(self.matrix.by_gene(between), self.matrix.by_gene(within))
