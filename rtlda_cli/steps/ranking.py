"""The BW ratio (Dudoit et al. 2002): between-class over within-class sum of squares.

A gene may own `width` adjacent columns, one for each time. Its sums of squares then add up over them.
"""

from collections.abc import Iterator

import numpy as np

from ..data.arrays import Array, blocks, gather

# A difference of sums that is this small beside its terms has lost too many digits, and is redone.
CANCELLED = 1e-4
SMALLEST, LARGEST = 2.0**-64, 2.0**100
_POSITION = (1 << 22) - 1


def indicator(codes: Array, classes: int) -> Array:
    """classes x samples, 1 where the sample is in the class."""
    return (np.arange(classes)[:, None] == codes).astype(float)


def between_sums(means: Array, sizes: Array) -> Array:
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

    Positive floats sort like their bits. Rounding off the last 19 leaves room for the gene's position.
    """
    keys = np.clip(ratios, SMALLEST, LARGEST).view(np.int64)
    keys -= np.float64(SMALLEST).view(np.int64) - (1 << 18)
    keys >>= 19
    keys <<= 22
    keys |= _POSITION - positions
    return keys


def best(ratios: Array, k: int) -> Array:
    """Positions of the k largest ratios, largest first."""
    keys = sort_keys(ratios, np.arange(len(ratios)))
    if 4 * k < len(keys):
        keys = np.partition(keys, -k)[-k:]
    return _POSITION - (np.sort(keys)[: -k - 1 : -1] & _POSITION)


class Centred:
    """A matrix less each gene's mean, which sums of squares need to keep their digits.

    The mean is taken off each piece as it is used, so that the matrix is not held twice.
    """

    def __init__(self, values: Array, width: int = 1) -> None:
        self.values, self.width = np.asfortranarray(values), width
        self.centre = self.values.mean(axis=0).reshape(-1, width).mean(axis=1).repeat(width)
        self.squares, self.reach = np.empty((2, values.shape[1]))
        for block, piece in self.pieces():
            self.squares[block] = np.einsum("ji,ji->j", piece, piece)
            self.reach[block] = np.abs(piece).max(axis=1)

    def pieces(self, rows: Array | None = None) -> Iterator[tuple[slice, Array]]:
        """A few columns at a time, transposed."""
        for block in blocks(len(self.centre), len(self.values if rows is None else rows)):
            piece = self.values.T[block] if rows is None else self.values.T[block].take(rows, axis=1)
            yield block, piece - self.centre[block, None]

    def take(self, rows: Array, columns: Array) -> Array:
        return gather(self.values, rows, columns, self.centre)


class Ranker:
    """BW ratios of any training set: the totals, less the samples left out."""

    def __init__(self, matrix: Centred, codes: Array) -> None:
        self.matrix, self.codes = matrix, codes
        self.members = indicator(codes, codes.max() + 1)
        self.sums = np.hstack([self.members @ piece.T for _, piece in matrix.pieces()])

    def sums_of_squares(self, train: Array | None = None) -> tuple[Array, Array]:
        keep = np.full(len(self.codes), train is None)
        sums, squares = self.sums.copy(), self.matrix.squares.copy()
        if train is not None:
            keep[train] = True
            out = np.flatnonzero(~keep)
            for block, left_out in self.matrix.pieces(out):
                sums[:, block] -= self.members[:, out] @ left_out.T
                squares[block] -= np.einsum("ji,ji->j", left_out, left_out)
        sizes = self.members @ keep
        means = sums / sizes[:, None]
        between, within = between_sums(means, sizes), squares - sizes @ means**2
        doubtful = np.flatnonzero(within < CANCELLED * self.matrix.squares)
        for block in blocks(len(doubtful), len(keep)):
            columns = doubtful[block]
            between[columns], within[columns] = self.exact(np.flatnonzero(keep), columns)
        return between, within

    def exact(self, train: Array, columns: Array) -> tuple[Array, Array]:
        return exact_sums(gather(self.matrix.values, train, columns), self.codes[train])

    def ratios(self, train: Array | None = None) -> Array:
        between, within = self.sums_of_squares(train)
        if (width := self.matrix.width) > 1:
            between, within = (sums.reshape(-1, width).sum(axis=1) for sums in (between, within))
        return ratio(between, within)
