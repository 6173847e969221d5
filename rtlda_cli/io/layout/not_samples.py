"""Numbers that describe the genes, and lie among the samples."""

import re
import warnings

import numpy as np

from ...core import names
from ...core.errors import RtldaError, listing
from ...core.spelling import flag
from ...data.arrays import Array, spaced
from ...data.dataset import SetAside
from ..options import Options
from ..sheets.matching import key
from . import evidence, totals, wording
from .grid import Grid

MIN_GENES = 20  # fewer values say little about what a column is
MIN_SAMPLES = 3  # to compare a column with
MAX_SPREAD_RATIO = 5  # between a column and the samples; libraries and arrays of one study seldom differ more
MAX_SHIFT = 1.5  # of a column's median from the samples', in units of their spread
ALIKE, UNRELATED = 0.7, 0.3  # rank correlations with the typical sample
MOSTLY = 0.75  # share of the columns that must be numbered alike for another name to stand out

# These are matched against a name's lower-case words, joined by spaces.
_RESULT = re.compile(
    r"\b(log ?(2|10)? ?(fc|fold ?change)|fold ?change|lfc( ?se)?|fdr|[pq] ?val(ue)?s?|p ?adj(ust(ed)?)?|adj p"
    r"|base ?mean|ave ?expr|[tfz] ?stat|stat(istic)?s?|bonferroni|dispersion)\b|^log ?cpm$"
)
_PROPERTY = re.compile(r"\b((gene|eff|tx)?length|gc content|entrez\w*|gene ?id|(row ?)?(means?|average|avg|median))\b")
# A sample may be called Max or B, so these need the values' support too.
_SUMMARY = re.compile(
    r"\b(totals?|(row ?)?sums?|sd|std|stdev|sem?|var(iance)?|cv|mad|iqr|min(imum)?|max(imum)?|range|rank|score|fc"
    r"|ratio|diff(erence)?|width|len|size|gc|bp|pos|tss|start|end|stop|id)\b|^([tbfzpqn]|lr|df)$"
)
_COMPUTED = ("sum", "mean", "median", "minimum", "maximum")  # are found under any name

RESULT, ABOUT_GENES = "a test's result, not a sample", "describes the genes, and is not a sample"


def without_gene_columns(grid: Grid, options: Options) -> tuple[Grid, list[SetAside]]:
    """The grid less its statistics, lengths and totals. A column that a sheet lists is a sample, whatever it is."""
    header = grid.numeric_names
    in_series = wording.in_a_series(header)
    listed = [key(name) in options.sample_ids for name in header]
    doubtful = {i: " ".join(wording.words(name)) for i, name in enumerate(header) if not (in_series[i] or listed[i])}

    found = {i: RESULT for i, words in doubtful.items() if _RESULT.search(words)}
    has_results = bool(found)
    found = {i: ABOUT_GENES for i, words in doubtful.items() if _PROPERTY.search(words)} | found
    suspects = [i for i, words in doubtful.items() if i not in found and _SUMMARY.search(words)]
    if has_results and len(found) + len(suspects) == len(header):
        raise RtldaError(
            f"{grid.where} holds test results ({listing(header, 8)}) and no samples. "
            "Give the table of expression values that they were computed from."
        )

    strays = [i for i in doubtful if i not in found and i not in suspects]
    numbered_alike = sum(in_series) >= MOSTLY * (len(in_series) - len(found) - len(suspects))
    if not numbered_alike:
        strays = []
    samples = sorted(set(range(len(header))).difference(found, suspects, strays))
    if (suspects or strays) and len(samples) >= MIN_SAMPLES:
        values = _Values(grid.values, samples)
        for i in suspects + strays:
            if reason := values.computed(i):
                found[i] = reason
            elif i in suspects and (has_results or values.unlike(i)):
                found[i] = ABOUT_GENES
            elif values.unlike(i) or doubtful[i] in ("total", "sum"):
                found |= _in_doubt(grid, i, any(listed), options)
    if len(found) == len(header):  # such as the one column of means in a file for one sample
        return grid, []
    return grid.without_columns(found), [SetAside(header[i], found[i]) for i in sorted(found)]


def _in_doubt(grid: Grid, i: int, sheet_lists_others: bool, options: Options) -> dict[int, str]:
    """A sheet or the user settles whether column i is a sample."""
    if sheet_lists_others:
        return {i: "unlike the samples, and in no sheet"}
    if options.samples_in:
        return {}
    name, columns = grid.numeric_names[i], flag("--samples-in", "columns")
    raise RtldaError(
        f"{grid.where}: column {name!r} is unlike the samples, and may describe the genes. If it is a sample, give "
        f"{columns}. If not, give {flag('--drop-sample', name, quoted=True)} as well. "
        f"If each row is a sample, give {flag('--samples-in', 'rows')}."
    )


class _Values:
    """Compares a column with the `samples`, on some genes."""

    def __init__(self, values: Array, samples: list[int]) -> None:
        self.top = values[: evidence.GENES_SEEN]
        self.seen = values[spaced(len(values), evidence.GENES_SEEN)]
        self.samples = self.seen[:, samples]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a gene may have no value
            self.typical = np.nanmedian(self.samples[:, spaced(len(samples), evidence.SAMPLES_SEEN)], axis=1)

    def computed(self, i: int) -> str:
        """What column i is, if it can be worked out without measuring anything."""
        if evidence.counts_off(self.top[:, i]):
            return "row numbers, not a sample"
        if np.count_nonzero(~np.isnan(self.seen[:, i])) < MIN_GENES:
            return ""
        name = totals.summary_of(self.seen[:, i], self.samples.T, _COMPUTED)
        return f"the {name} of the samples" if name else ""

    def unlike(self, i: int) -> bool:
        """Whether column i is on another scale than the samples, or ranks the genes as none of them does."""
        known = ~np.isnan(self.seen[:, i]) & ~np.isnan(self.typical)
        if known.sum() < MIN_GENES:
            return False
        column, typical, samples = self.seen[known, i], self.typical[known], self.samples[known]
        (low, middle, high), (own_low, own_middle, own_high) = (
            np.quantile(evidence.present(values), [0.05, 0.5, 0.95]) for values in (samples, column)
        )
        spread, own_spread = high - low, own_high - own_low
        if max(spread, own_spread) > MAX_SPREAD_RATIO * min(spread, own_spread):
            return True
        if abs(own_middle - middle) > MAX_SHIFT * spread:
            return True
        first = np.where(np.isnan(samples[:, 0]), typical, samples[:, 0])
        return spread > 0 and _agreement(first, typical) > ALIKE and _agreement(column, typical) < UNRELATED


def _agreement(one: Array, other: Array) -> float:
    """The correlation of ranks, in which equal values share the lowest."""
    ranks = [np.searchsorted(np.sort(values), values) for values in (one, other)]
    return float(np.asarray(np.corrcoef(ranks))[0, 1]) if all(rank.any() for rank in ranks) else 0.0


def gene_properties(grid: Grid) -> list[SetAside]:
    """The lengths and positions that were read as text, on account of their names."""
    return [SetAside(grid.header[j], ABOUT_GENES) for j in grid.text if names.has_role(grid.header[j], "position")]
