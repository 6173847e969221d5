"""Rows and columns that sum up the others: a spreadsheet's total, mean or SD, and a read counter's tallies."""

import re
import warnings
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np

from ...core import names
from ...core.errors import listing
from ...data.arrays import Array, spaced
from ...data.dataset import Dataset, SetAside
from ..annotations import setting_aside
from . import evidence, wording
from .grid import Grid

MOST = 6  # summaries at one end of a table
COLUMNS_SEEN = 8  # a real row does not match a summary in so many
MIN_ROWS = 3  # to be summarized
MIN_UNNAMED = 20  # genes; in a smaller table, one measurement may be the sum of others
# How far rounding may put a summary from the exact one:
ROUNDING, SMALLEST_DIGIT = 1e-3, 0.0051  # it may be written with four digits, or with two decimals...
SHARE_OF_RANGE = 0.01  # ...but without a name to go by, it must be this near, beside the usual range of the others
EXACT = 1e-6  # the same share for fewer values than MIN_UNNAMED, which would come that near by chance
REMARK_WORDS = 3  # a last row with so long a name and no values is a footnote
TALLY_ROWS = 12  # at either end of a table, where counters put their tallies
LARGE = 0.99  # a row that is only named like a tally must pass this quantile of the genes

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
# HTSeq starts its tallies with __, which R turns into X__. The rest say what became of the reads.
_FATE = (
    "no.?features?|ambigu(ous|ity)|too.?low.?a?qual(ity)?|(not.?|un)(aligned|mapped|assigned|annotated|counted)"
    "|(alignment.?)?(not|non).?unique|multi.?(mapp(ing|ed|ers))"
)
_TALLY = re.compile(rf"(?i)x?__[a-z][a-z_]*|(n[_. ]|[_*]+)?({_FATE})([_. ]reads)?|unassigned[_. ][a-z_]+")
_HINTS = ("__", "feature", "ambigu", "qual", "align", "mapp", "assign", "annotated", "counted", "unique")
_LIKE_A_TALLY = re.compile(r"(?i)[_*]\D*|(n|no|not|non|too|low)[_. ]\D+|\D*\b(reads|others?|total)|\D+_reads")


def summary_of(line: Array, others: Array, among: Iterable[str], *, named: bool = False) -> str | None:
    """Which of these summaries a row or column is, if any. `others` has a row as long as `line` for each other one."""
    known = ~np.isnan(line)
    if not known.any():
        return None
    line, others = line[known], others[:, known]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a column may have no value
        computed = [(name, compute(others, axis=0)) for name in among for compute in _SUMMARIES[name][1]]
        usual_range = np.nanmean(np.nanmax(others, axis=0) - np.nanmin(others, axis=0))
    if named:
        return next((name for name, exact in computed if np.allclose(line, exact, ROUNDING, SMALLEST_DIGIT)), None)
    near = usual_range * (SHARE_OF_RANGE if len(line) >= MIN_UNNAMED else EXACT)
    # Zeros match the sum of centred values, and a copy of the only row that is not zeros matches theirs.
    if np.abs(line).max() <= near or (others == line).all(axis=1).any():
        return None
    return next((name for name, exact in computed if np.abs(line - exact).max() < near), None)


def without_rows(grid: Grid, id_column: int | None, of: str, keep: Collection[str] = ()) -> tuple[Grid, list[SetAside]]:
    """The grid less the rows that summarize the others, which are `of` "genes" or "samples", and less its footnotes.

    A model's genes are in `keep`.
    """
    ids = [""] * len(grid.values) if id_column is None else grid.text[id_column]
    reasons, end = {}, len(ids)
    while of == "genes" and end > 1 and _is_remark(ids[end - 1], grid.values[end - 1]):
        end -= 1
        reasons[end] = "a remark, with no values"
    values = grid.values[:end]
    found = _named_rows(values[:, spaced(values.shape[1], COLUMNS_SEEN)], ids[:end]) or _unnamed_row(values, of)
    reasons |= {i: f"the {summary} of the {of}" for i, summary in found.items()}
    gone = sorted(i for i in reasons if ids[i] not in keep)
    return grid.without_rows(gone), [SetAside(ids[i] or f"row {i + 1}", reasons[i]) for i in gone]


def _is_remark(name: str, row: Array) -> bool:
    return len(name.split()) >= REMARK_WORDS and bool(np.isnan(row).all())


def _named_rows(values: Array, ids: list[str]) -> dict[int, str]:
    """The rows at either end that are the summaries which their names say, by position.

    A name is not enough, since MAX is a gene. The exception is a last row called Total or Mean, which may have been
    worked out before the table was filtered.
    """
    last = len(values) - 1
    by_name = {last: "summary"} if last > 0 and names.has_role(ids[last], "total") else {}
    below = list(takewhile(lambda i: _named(ids[i]), range(last, max(MIN_ROWS - 1, last - MOST), -1)))
    above = list(takewhile(lambda i: _named(ids[i]), range(min(MOST, len(values) - len(below) - MIN_ROWS))))
    # The innermost row of a run may be a real one, which the others then take in.
    for rows in filter(None, (above + below, above + below[:-1], above[:-1] + below)):
        others = np.delete(values, rows, axis=0)
        if found := {i: name for i in rows if (name := summary_of(values[i], others, _named(ids[i]), named=True))}:
            return by_name | found
    return by_name


def _unnamed_row(values: Array, of: str) -> dict[int, str]:
    """The last row, if it is the sum of the others or the mean of the samples, whatever it is called."""
    rows, columns = values.shape
    if of == "samples" and columns >= MIN_UNNAMED and rows > MIN_ROWS:
        among, seen = ["sum", "mean"], values[:, spaced(columns, evidence.GENES_SEEN)]
    elif rows >= MIN_UNNAMED:
        among, seen = ["sum"], values[:, spaced(columns, COLUMNS_SEEN)]
    else:
        return {}
    return {rows - 1: name} if (name := summary_of(seen[-1], seen[:-1], among)) else {}


def _named(name: str) -> list[str]:
    """The summaries that a row with this name could be."""
    words = " ".join(wording.words(name))
    return [summary for summary, (pattern, _) in _SUMMARIES.items() if re.search(rf"\b({pattern})\b", words)]


def notes(aside: list[SetAside]) -> list[str]:
    return [f"Ignored the row {one.name!r}: {one.reason}." for one in aside]


def is_tally(name: str) -> bool:
    return bool(_TALLY.fullmatch(name))


def without_tallies(data: Dataset, keep: Collection[str] = ()) -> Dataset:
    """The table less the reads that a counter gave to no gene, which would distort every library size.

    A model is given every row that it was fitted on, so those are in `keep`.
    """
    found = sorted(j for j in named_tallies(data.genes) | _large_tallies(data) if data.genes[j] not in keep)
    if not found or len(found) == len(data.genes):
        return data
    note = f"Ignored a read counter's summary rows: {listing(data.genes[j] for j in found)}."
    return setting_aside(data, dict.fromkeys(found, "a read counter's summary, not a gene")).noting(note)


def named_tallies(genes: list[str]) -> set[int]:
    """Anywhere in the table, which may have been sorted. One search of all the ids finds the few to look at."""
    text = "\n".join(genes).lower()
    hints = {match.start() for hint in _HINTS for match in re.finditer(hint, text)}
    if text.count("\n") >= len(genes):  # an id holds a line break, so lines are not rows
        return {j for j, gene in enumerate(genes) if is_tally(gene)}
    found, row, counted = set(), 0, 0
    for place in sorted(hints):
        row, counted = row + text.count("\n", counted, place), place
        if is_tally(genes[row]):
            found.add(row)
    return found


def _large_tallies(data: Dataset) -> set[int]:
    """Rows at either end whose names are words about reads, and whose counts dwarf those of nearly all genes."""
    places = range(len(data.genes))
    named = [j for j in {*places[:TALLY_ROWS], *places[-TALLY_ROWS:]} if _LIKE_A_TALLY.fullmatch(data.genes[j])]
    if not named or len(named) > len(places) / 2:
        return set()
    totals = np.nansum(data.values, axis=0)
    large = np.quantile(np.delete(totals, named), LARGE)
    return {j for j in named if totals[j] > large and not np.any(data.values[:, j] % 1 > 0)}
