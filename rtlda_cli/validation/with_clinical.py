"""The rows that `--clinical` puts on either side of the genes': the clinical variables alone, and both."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.parallel import Workers
from ..data.arrays import Array
from ..data.folds import held_out_rows
from ..training import clinical
from ..training.calibration import softmax
from ..training.clinical import Combination
from ..training.pipeline import Pipeline
from ..training.study import Study
from ..training.variables import Columns, columns_of
from .result import Result


@dataclass(eq=False, kw_only=True)
class Combined(Result):
    """Its scores are log probabilities, divided by the rule's `score_scale` so that reports show log odds."""

    combination: Combination  # fitted on all samples

    @cached_property
    def probabilities(self) -> Array:
        return softmax(self.held.pooled_scores * self.pipeline.rule.score_scale)

    @cached_property
    def facts(self) -> dict[str, Any]:
        return {"combination": self.combination.described(self.study.data.classes)}


class ClinicalAlone(Combined):
    @property
    def k(self) -> int:
        return 0

    @property
    def rule(self) -> str:
        return "logistic"

    @property
    def tuning(self) -> dict[str, dict[str, Any]]:
        return {}

    @property
    def uses_all_genes(self) -> bool:
        return False

    def genes(self, most: int | None = None) -> dict[str, list]:
        return {"gene": []}


def _fold(study: Study, task: tuple[Array, Columns, Pipeline]) -> Array:
    """3 x test samples x classes: the scores of the variables alone and of both, and what the priors add."""
    test, columns, pipeline = task
    learned = clinical.learn(study, columns, pipeline, np.delete(study.rows, test), test)
    own = clinical.rows_of(columns, test)
    alone, both = learned.alone.scores(own), learned.both.scores(own, learned.gene_scores)
    return np.array([alone, both, np.broadcast_to(learned.log_priors, both.shape)])


def _cross_validate(study: Study, pipeline: Pipeline, folds: Array, workers: Workers) -> Array:
    """3 x repeats x samples x classes, as in `_fold`."""
    columns, tests = columns_of(study.data, pipeline.clinical), list(held_out_rows(folds))
    tasks = [(rows, columns, pipeline) for _, rows in tests]
    scores = np.zeros((3, *folds.shape, study.classes))
    done = workers.map(_fold, study, tasks, "Clinical folds", study.bytes_to_fit([pipeline]))
    for fold, (repeat, rows) in zip(done, tests):
        scores[:, repeat, rows] = fold
    return scores / pipeline.rule.score_scale


def three_results(study: Study, genes: Result, workers: Workers) -> list[Result]:
    """The clinical variables, the genes and both, on the folds of `genes`."""
    pipeline = genes.pipeline
    scores = ranking = _cross_validate(study, pipeline, genes.held.folds, workers)
    if not np.array_equal(genes.ranked.folds, genes.held.folds):
        ranking = _cross_validate(study, pipeline, genes.ranked.folds, workers)
    final = clinical.on_all_samples(study, pipeline)

    def row(kind: type[Combined], i: int, uses: str, combination: Combination) -> Result:
        folds = replace(genes.folds, raw=scores[i], cutoff=np.zeros_like(scores[i]), prior=scores[2])
        settings = {field.name: getattr(genes, field.name) for field in fields(genes)}
        settings |= {"folds": folds, "held": folds.held_out(study, genes.held.folds), "p_value": None, "curve": None}
        settings |= {"ranked": replace(genes.ranked, scores=ranking[i]), "uses": uses}
        return kind(**settings, combination=combination)

    return [
        row(ClinicalAlone, 0, "clinical", final.alone),
        replace(genes, uses="genes"),
        row(Combined, 1, "both", final.both),
    ]
