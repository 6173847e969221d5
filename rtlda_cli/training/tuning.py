"""Choose k and a rule's open settings by cross-validation inside the training set."""

from dataclasses import replace

import numpy as np

from ..data.arrays import Array
from ..metrics.errors import balanced_error
from .pipeline import TUNING_FOLDS, Pipeline
from .scoring import InnerScores, inner_scores
from .study import Study

SMALL_K_GRID, SMALL_TABLE = (1, 2, 5), 50  # also tried on a table with at most this many genes
TIE_DIGITS = 12  # errors that agree this far are equal, whatever the order of summing


def candidates(pipeline: Pipeline, genes: int) -> list[Pipeline]:
    """Every setting to try, the simplest first, since the first wins a tie."""
    grid = sorted({*SMALL_K_GRID, *pipeline.rule.k_grid}) if genes <= SMALL_TABLE else list(pipeline.rule.k_grid)
    most = min(genes, grid[-1]) if pipeline.rule.prefers_few_genes else genes
    ks = [pipeline.k] if pipeline.k else [*(k for k in grid if pipeline.rule.least_k <= k < most), most]
    rules = pipeline.rule.grid()
    return [replace(pipeline, k=k, rule=rule) for k in ks for rule in rules]


def tune(study: Study, train: Array, pipeline: Pipeline) -> tuple[Pipeline, InnerScores | None]:
    """The setting with the lowest inner balanced error. Priors play no part, so they act monotonically.

    With the corrected cutoff, whose inner split is this same one, the setting's inner scores come too.
    """
    if not pipeline.needs_tuning:
        return pipeline, None
    grid = candidates(pipeline, study.after(pipeline.steps, train).genes)
    inner_sizes = np.bincount(study.codes[train]) * (TUNING_FOLDS - 1) // TUNING_FOLDS
    grid = [one for one in grid if one.rule.can_fit(inner_sizes, study.columns_for(one.k))] or grid[:1]
    if len(grid) == 1:
        return grid[0], None
    inners = inner_scores(study, train, grid, TUNING_FOLDS)
    if not len(inners[0].codes):
        return grid[0], None
    errors = [balanced_error(inner.codes, inner.scores.argmax(axis=1)) for inner in inners]
    best = int(np.argmin(np.round(errors, TIE_DIGITS)))
    if pipeline.rule.prefers_few_genes:
        limit = errors[best] + _standard_error(inners[best], study)
        best = next(i for i, error in enumerate(errors) if error <= limit)
    return grid[best], inners[best] if pipeline.cutoff.corrects else None


def _standard_error(inner: InnerScores, study: Study) -> float:
    """Of a balanced error, counting patients."""
    present = np.unique(inner.codes)
    variances = []
    for code in present:
        own = inner.codes == code
        error = np.mean(inner.scores[own].argmax(axis=1) != code)
        variances.append(error * (1 - error) / len(np.unique(study.groups[inner.rows[own]])))
    return float(np.sqrt(np.sum(variances)) / len(present))
