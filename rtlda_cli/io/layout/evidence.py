"""What the values of a row or column say about it, beside those of the table's ordinary genes."""

from dataclasses import dataclass

import numpy as np

from ...data.arrays import Array, spaced

GENES_SEEN, SAMPLES_SEEN = 1000, 40  # evenly spread, so that judging a large table costs little beside reading it
EDGE = 5  # annotations are added at either end of a table; further in, AGE or TIME is a gene's symbol
MAX_LEVELS = 10  # a column that groups samples has few values...
MIN_ROWS_PER_LEVEL = 3  # ...and each is shared by several of them
MIN_RISING = 5  # fewer measurements than this often rise by chance
MIN_COUNTED = 8  # fewer counts than this rise in even steps by chance, in one gene of many thousands
MIN_VARIED = 3  # values above a gene's floor; fewer are whole numbers by chance
MAX_EXCEPTIONS = 3  # among the genes seen, which may themselves be clinical numbers named like genes
FAR = 2  # ranges of the genes' values, beyond the margin of one
MAX_LOG = 30  # larger values are not logarithms, and a real gene may be many times the others
MIN_LEVEL_SHARE = 0.5  # of a table's variance, which lies between its genes...
MIN_LEVEL_RATIO = 5  # ...and is this many times what lies between its samples
MAX_SKEW = 3  # of the upper half of the values' range to the lower; past it, real genes are of any size


def present(values: Array) -> Array:
    return values[~np.isnan(values)]


def whole(values: Array) -> Array:
    """For each column, whether it has no fractions."""
    return np.logical_not((values > np.floor(values)).any(axis=0))


def varied(values: Array) -> Array:
    """For each column, whether enough of its values are above its least."""
    return (values > np.fmin.reduce(values, axis=0)).sum(axis=0) >= MIN_VARIED


def ordered(values: Array) -> Array:
    """For each column, whether it holds whole numbers that only rise, or only fall."""
    steps = np.diff(values, axis=0)
    return ((steps > 0).all(axis=0) | (steps < 0).all(axis=0)) & whole(values) & (len(values) >= MIN_RISING)


def consecutive(values: Array) -> Array:
    """For each column, whether it holds consecutive numbers in any order."""
    return (np.diff(np.sort(values, axis=0), axis=0) == 1).all(axis=0) & (len(values) >= MIN_COUNTED)


def levels(values: Array) -> Array:
    """For each column, how many different values it has."""
    return 1 + (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0)


def coded(values: Array) -> Array:
    """For each column, whether it is a few whole numbers that several samples share, such as 0 and 1."""
    most = np.minimum(MAX_LEVELS, (~np.isnan(values)).sum(axis=0) // MIN_ROWS_PER_LEVEL)
    return whole(values) & varied(values) & (levels(values) <= most)


def counts_off(column: Array) -> bool:
    """Whether a column is whole numbers in even steps."""
    return len(column) >= MIN_COUNTED and bool(ordered(column)) and np.ptp(np.diff(column)) == 0


def glimpse(values: Array, genes: Array) -> Array:
    """Some samples x some of these genes."""
    return values[np.ix_(spaced(len(values), SAMPLES_SEEN), genes[spaced(len(genes), GENES_SEEN)])]


def rows_have_levels(values: Array, groups: list[str]) -> bool:
    """Whether each row lies at a level of its own, as genes do, and the columns lie at one level, as samples do.

    Rows are compared within their `groups`, since classes of samples may differ in every gene.
    """
    rows = spaced(len(values), GENES_SEEN)
    seen, group = values[np.ix_(rows, spaced(values.shape[1], SAMPLES_SEEN))], np.array(groups)[rows]
    if seen.shape[1] < MIN_VARIED:
        return False
    # Ranks make counts and logarithms alike.
    ranks = np.searchsorted(np.sort(present(seen)), seen).astype(float)
    ranks[np.isnan(seen)] = present(seen).size / 2
    for name in set(group):
        ranks[group == name] -= ranks[group == name].mean()
    between_rows, between_columns = ranks.mean(axis=1).var(), ranks.mean(axis=0).var()
    return bool(between_rows > MIN_LEVEL_SHARE * ranks.var() and between_rows > MIN_LEVEL_RATIO * between_columns)


@dataclass(frozen=True)
class Ordinary:
    """What a table's genes are like. No gene's median is expected outside `low` to `high`."""

    all_whole: bool
    all_fractions: bool
    low: float
    high: float
    floor: float  # the least value that two of them reach

    @classmethod
    def of(cls, seen: Array) -> "Ordinary":
        """`seen` is samples x genes."""
        is_whole = whole(seen[:, varied(seen)])
        if not is_whole.size:
            return cls(False, False, -np.inf, np.inf, -np.inf)
        few = min(MAX_EXCEPTIONS, is_whole.size // 10)
        lesser = np.argsort(np.nansum(np.abs(seen), axis=0))[: seen.shape[1] - few]
        low, middle, high = np.quantile(present(seen[:, lesser]), [0.02, 0.5, 0.98])
        is_skewed = high - middle >= MAX_SKEW * (middle - low)
        margin = np.inf if is_skewed or high > MAX_LOG else high - low
        all_whole, all_fractions = bool((~is_whole).sum() <= few), bool(is_whole.sum() <= few)
        floors = np.sort(np.fmin.reduce(seen, axis=0))
        return cls(all_whole, all_fractions, low - margin, high + margin, floors[min(few, 1)])

    def other_kind(self, values: Array) -> Array:
        """For each column, whether it is whole numbers among fractions, or fractions among whole numbers."""
        if self.all_whole:
            return ~whole(values)
        return whole(values) if self.all_fractions else np.zeros(values.shape[1], dtype=bool)

    def other_scale(self, values: Array) -> Array:
        """For each column, whether most of its values are far outside those of the genes."""
        outside = (values < self.low) | (values > self.high)
        return 2 * outside.sum(axis=0) > (~np.isnan(values)).sum(axis=0)

    def far_off(self, values: Array) -> Array:
        """For each column, whether all of its values are outside, and their mean far outside, with a gap between."""
        reach = FAR * (self.high - self.low) / 3  # the range, with a margin as wide on either side
        mean = np.nansum(values, axis=0) / np.maximum(1, (~np.isnan(values)).sum(axis=0))
        outside = self.other_scale(values)
        never_inside = outside & ~((values >= self.low) & (values <= self.high)).any(axis=0)
        far = never_inside & ((mean < self.low - reach) | (mean > self.high + reach))
        return far & (2 * far.sum() >= outside.sum())  # or else they are only the end of the genes' own tail
