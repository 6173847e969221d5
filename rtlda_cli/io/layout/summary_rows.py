"""A read counter's tallies of the reads that it gave to no gene. They would distort every library size."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...core.errors import listing
from ...data.dataset import Dataset, SetAside

EDGE = 12  # rows at either end of a table, where counters put their tallies
LARGE = 0.99  # a row that is only named like a tally must pass this quantile of the genes

# HTSeq starts its tallies with __, which R turns into X__. The rest say what became of the reads.
_FATE = (
    "no.?features?|ambigu(ous|ity)|too.?low.?a?qual(ity)?|(not.?|un)(aligned|mapped|assigned|annotated|counted)"
    "|(alignment.?)?(not|non).?unique|multi.?(mapp(ing|ed|ers))"
)
_TALLY = re.compile(rf"(?i)x?__[a-z][a-z_]*|(n[_. ]|[_*]+)?({_FATE})([_. ]reads)?|unassigned[_. ][a-z_]+")
_HINTS = ("__", "feature", "ambigu", "qual", "align", "mapp", "assign", "annotated", "counted", "unique")
_LIKE_A_TALLY = re.compile(r"(?i)[_*]\D*|(n|no|not|non|too|low)[_. ]\D+|\D*\b(reads|others?|total)|\D+_reads")


def is_summary(name: str) -> bool:
    return bool(_TALLY.fullmatch(name))


def set_aside(data: Dataset, keep: Collection[str] = ()) -> Dataset:
    """The table without its tallies, but for those in `keep`: a model is given every row that it was fitted on."""
    found = sorted(j for j in by_name(data.genes) | _by_value(data) if data.genes[j] not in keep)
    if not found or len(found) == len(data.genes):
        return data
    rows = [data.genes[j] for j in found]
    aside = [SetAside(name, "a read counter's summary, not a gene") for name in rows]
    data = data.take_genes(np.delete(np.arange(len(data.genes)), found).tolist())
    note = f"Ignored a read counter's summary rows: {listing(rows)}."
    return replace(data, set_aside=[*data.set_aside, *aside]).noting(note)


def by_name(genes: list[str]) -> set[int]:
    """Anywhere in the table, which may have been sorted. One search of all the ids finds the few to look at."""
    text = "\n".join(genes).lower()
    hints = {match.start() for hint in _HINTS for match in re.finditer(hint, text)}
    if text.count("\n") >= len(genes):  # an id holds a line break, so lines are not rows
        return {j for j, gene in enumerate(genes) if is_summary(gene)}
    found, row, counted = set(), 0, 0
    for place in sorted(hints):
        row, counted = row + text.count("\n", counted, place), place
        if is_summary(genes[row]):
            found.add(row)
    return found


def _by_value(data: Dataset) -> set[int]:
    """Rows at either end whose names are words about reads, and whose counts dwarf those of nearly all genes."""
    places = range(len(data.genes))
    named = [j for j in {*places[:EDGE], *places[-EDGE:]} if _LIKE_A_TALLY.fullmatch(data.genes[j])]
    if not named or len(named) > len(places) / 2:
        return set()
    totals = np.nansum(data.values, axis=0)
    large = np.quantile(np.delete(totals, named), LARGE)
    return {j for j in named if totals[j] > large and not np.any(data.values[:, j] % 1 > 0)}
