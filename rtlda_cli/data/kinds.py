"""The kinds of measurement that a table may hold, and how the values tell them apart."""

from typing import Literal, get_args

import numpy as np

from .arrays import Array, glimpse

Kind = Literal["counts", "raw intensities", "unlogged ratios", "logged or ratios", "standardized", "cycles", "unknown"]
KINDS = get_args(Kind)  # values alone never show "cycles": the file or the user says so
UNLOGGED = ("counts", "raw intensities")  # "counts" also stands for what is made of them: CPM, TPM and FPKM

LARGEST_LOG = 25  # 2^25 is more than any scanner or library gives, so 99% of logged values stay below it
SKEWED = 2.5  # unlogged values reach this much further above their median than below it
MANY_ZEROS = 0.02
# Few genes take most reads, while a scanner saturates: the largest count is over this many times the mean.
DOMINANT = 400
BRIGHT = 20  # an array's median intensity is above this, unless its background has been taken off
PER_MILLION, PER_MILLION_TOLERANCE = 1e6, 0.03  # totals of CPM and TPM hardly differ, even after filtering
RATIO_MEDIANS = (0.3, 2.0)
LOG_SYMMETRY = 0.7  # logged ratios reach at least this share as far up as down
LONG_TAIL = 1.8  # the largest ratio is this far beyond the 99% point; the largest of some small logs is not
STANDARDIZED_TOLERANCE = 1e-3


def kind_of(values: Array) -> Kind:
    """`values` is samples x genes. Negative values prove nothing, and counts may be fractional or have no zeros."""
    cells = glimpse(values)
    if not cells.size:
        return "logged or ratios"
    if _is_standardized(values[:5]):
        return "standardized"
    least, low, median, high, most = np.quantile(cells, [0, 0.01, 0.5, 0.99, 1])
    skewed = high - median > SKEWED * (median - low)
    whole = bool(np.all(cells == np.round(cells)))

    if least >= 0 and whole and np.mean(cells == 0) > MANY_ZEROS and (skewed or most > LARGEST_LOG):
        return "counts"
    if least > 0 and RATIO_MEDIANS[0] < median < RATIO_MEDIANS[1] and skewed and not _sums_alike_to_million(values):
        is_symmetric = np.log(high / median) > LOG_SYMMETRY * np.log(median / low)
        if is_symmetric and LONG_TAIL * high < most < DOMINANT * cells.mean():
            return "unlogged ratios"
    if least >= 0 and most > 2 * LARGEST_LOG and skewed:
        # Logged data that was shifted or rescaled is no more skewed than before, but its median stays near its top.
        return _abundances(values, cells, median) if high > 2 * median else "logged or ratios"
    if least < 0 and high > LARGEST_LOG and skewed:
        return "raw intensities" if high > 5 * BRIGHT else "unknown"
    if least >= 0 and skewed and most > DOMINANT * cells.mean():  # proportions
        return "counts"
    return "logged or ratios"


def _abundances(values: Array, cells: Array, median: float) -> Kind:
    """Reads or intensities, for skewed values of which none is negative."""
    if median < BRIGHT or np.mean(cells == 0) > MANY_ZEROS / 100 or _sums_alike_to_million(values):
        return "counts"
    return "counts" if np.nanmax(values) > DOMINANT * cells.mean() else "raw intensities"


def _sums_alike_to_million(values: Array) -> bool:
    totals = np.nansum(values[:20], axis=1) / PER_MILLION
    return bool(np.ptp(totals) < 2 * PER_MILLION_TOLERANCE and 0.8 < totals.mean() < 1 + PER_MILLION_TOLERANCE)


def _is_standardized(values: Array) -> bool:
    if values.shape[1] < 2:
        return False
    return np.allclose([values.mean(axis=1) + 1, values.std(axis=1, ddof=1)], 1, atol=STANDARDIZED_TOLERANCE)
