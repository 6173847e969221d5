"""The BW ratio (Dudoit et al. 2002): between-class over within-class sum of squares.

A gene may own `width` adjacent columns, one for each time. Its sums of squares then add up over them.
"""

import numpy as np

from ..dataset import Array, blocks, gather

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


def centred(values: Array, width: int = 1) -> tuple[Array, Array]:
    """The values less each gene's mean, and those means. Sums of squares need this to keep their digits."""
    centre = values.mean(axis=0).reshape(-1, width).mean(axis=1).repeat(width)
    return np.subtract(values, centre, order="F"), centre


class Ranker:
    """BW ratios of any training set: the totals, less the samples left out. `values` must be centred."""

    def __init__(self, values: Array, codes: Array, width: int = 1, squares: Array | None = None) -> None:
        self.values, self.codes, self.width = values, codes, width
        self.members = indicator(codes, codes.max() + 1)
        self.sums = self.members @ values
        self.squares = np.einsum("ij,ij->j", values, values) if squares is None else squares

    def sums_of_squares(self, train: Array | None = None) -> tuple[Array, Array]:
        keep = np.ones(len(self.codes), dtype=bool)
        if train is not None:
            keep[:] = False
            keep[train] = True
        out = np.flatnonzero(~keep)
        sums, squares = self.sums.copy(), self.squares.copy()
        for block in blocks(len(squares), len(out)) if len(out) else ():
            left_out = self.values.T[block].take(out, axis=1)
            sums[:, block] -= self.members[:, out] @ left_out.T
            squares[block] -= np.einsum("ji,ji->j", left_out, left_out)
        sizes = self.members @ keep
        means = sums / sizes[:, None]
        between, within = between_sums(means, sizes), squares - sizes @ means**2
        doubtful = np.flatnonzero(within < CANCELLED * self.squares)
        for block in blocks(len(doubtful), len(keep)):
            columns = doubtful[block]
            exact = gather(self.values, np.flatnonzero(keep), columns)
            between[columns], within[columns] = exact_sums(exact, self.codes[keep])
        return between, within

    def ratios(self, train: Array | None = None) -> Array:
        between, within = self.sums_of_squares(train)
        if self.width > 1:
            between, within = (sums.reshape(-1, self.width).sum(axis=1) for sums in (between, within))
        return ratio(between, within)
