"""Rows that a spreadsheet or a script has worked out from the others, such as the total, the mean and the SD."""

import re
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...core import names
from ...data.arrays import Array, spaced
from ...data.dataset import SetAside
from . import wording

MOST = 6  # such rows at one end of a table
COLUMNS_SEEN = 8  # a real row does not match a summary in so many
MIN_ROWS = 3  # to be summarized
MIN_UNNAMED = 20  # rows; in a shorter table, one measurement may be the sum of others
ROUNDING, SMALLEST_DIGIT = 1e-3, 0.0051  # a summary may be written with four digits, or with two decimals

# For each summary, the words that name it and the ways to compute it.
_SUMMARIES: dict[str, tuple[str, list[Callable[..., Any]]]] = {
    "sum": (r"(col|row)?(sums?|totals?)|lib(rary)?( ?size)?|depth", [np.nansum]),
    "mean": (r"(col|row)?means?|average|avg", [np.nanmean]),
    "median": (r"(col|row)?medians?", [np.nanmedian]),
    "standard deviation": (r"s ?ds?|std|stdevp?|deviation", [np.nanstd, partial(np.nanstd, ddof=1)]),
    "variance": (r"var(iance)?s?", [np.nanvar, partial(np.nanvar, ddof=1)]),
    "minimum": (r"min(imum)?", [np.nanmin]),
    "maximum": (r"max(imum)?", [np.nanmax]),
}


def at_the_ends(values: Array, ids: list[str]) -> dict[int, str]:
    """The rows of `values` that summarize the others, by position, each with the name of its summary.

    A name is not enough, since MAX is a gene. The exception is a last row called Total or Mean, which may have been
    worked out before the table was filtered.
    """
    if len(values) <= MIN_ROWS:
        return {len(values) - 1: "summary"} if len(values) > 1 and names.has_role(ids[-1], "total") else {}
    last = len(values) - 1
    below = _named_run(ids, range(last, max(MIN_ROWS - 1, last - MOST), -1))
    above = _named_run(ids, range(min(MOST, len(values) - len(below) - MIN_ROWS)))
    found = _confirmed(values, above, below, ids)
    if last not in found and names.has_role(ids[last], "total"):
        found[last] = "summary"
    if not found and len(values) >= MIN_UNNAMED and _is_the_sum(values):
        found[last] = "sum"
    return found


def notes(aside: list[SetAside]) -> list[str]:
    return [f"Ignored the row {one.name!r}: {one.reason}." for one in aside]


def _named(name: str) -> list[str]:
    """The summaries that a row with this name could be."""
    words = " ".join(wording.words(name))
    return [summary for summary, (pattern, _) in _SUMMARIES.items() if re.search(rf"\b({pattern})\b", words)]


def _named_run(ids: list[str], inwards: range) -> list[int]:
    run = []
    for i in inwards:
        if not _named(ids[i]):
            break
        run.append(i)
    return run


def _confirmed(values: Array, above: list[int], below: list[int], ids: list[str]) -> dict[int, str]:
    """The innermost row of a run may be a real one, which the others then take in."""
    for rows in (above + below, above + below[:-1], above[:-1] + below):
        if not rows:
            continue
        seen = values[:, spaced(values.shape[1], COLUMNS_SEEN)]
        rest = np.delete(seen, rows, axis=0)
        found = {i: summary for i in rows for summary in _named(ids[i]) if _matches(seen[i], rest, summary)}
        if found:
            return found
    return {}


def _matches(row: Array, rest: Array, summary: str) -> bool:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a column may have no value
        computed = [compute(rest, axis=0) for compute in _SUMMARIES[summary][1]]
    known = ~np.isnan(row)
    return bool(known.any()) and any(np.allclose(row[known], one[known], ROUNDING, SMALLEST_DIGIT) for one in computed)


def _is_the_sum(values: Array) -> bool:
    """Whether the last row is the sum of the others, whatever it is called."""
    seen = values[:, spaced(values.shape[1], COLUMNS_SEEN)]
    several = ((np.abs(seen[:-1]) > 0).sum(axis=0) > 1).any()  # or else it is a copy of one row, or only zeros
    return bool(several) and np.allclose(seen[-1], np.nansum(seen[:-1], axis=0), rtol=1e-6, atol=0)
