"""Fit on some rows and score others. Outer and inner folds both come here."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..data import folds
from ..data.arrays import Array
from .pipeline import Pipeline
from .study import Study


@dataclass(frozen=True, eq=False)
class FoldScores:
    """One pipeline's. `raw` and `offsets`, the rule's own cutoff, are test samples x classes."""

    raw: Array
    offsets: Array
    genes: Array  # positions, best first, among the genes that its steps made in this fold
    gene_ids: list[str]  # of all those genes


def score_fold(study: Study, train: Array, test: Array, pipelines: list[Pipeline]) -> list[FoldScores]:
    """Learn the steps, choose genes and fit on `train`. Then score `test`, whose labels nothing is shown."""
    found = []
    # Neighbours with the same steps and kind of rule share their work.
    for (steps, kind), run in groupby(pipelines, key=lambda pipeline: (pipeline.steps, type(pipeline.rule))):
        fold = study.after(steps, train)
        trials = [(min(pipeline.k or fold.genes, fold.genes), pipeline.rule) for pipeline in run]
        genes = fold.best_genes(train, max(k for k, _ in trials))
        fits = kind.fit_many(fold.samples(train, genes), fold.samples(test, genes, labelled=False), trials)
        for (k, _), (fitted, new) in zip(trials, fits):
            raw = fitted.scores(new)
            found.append(FoldScores(raw, np.broadcast_to(fitted.offsets(new), raw.shape), genes[:k], fold.data.genes))
    return found


def inner_scores(study: Study, train: Array, pipelines: list[Pipeline], n_folds: int) -> tuple[Array, Array]:
    """Held-out scores (pipelines x samples x classes) from within `train`, and those samples' classes."""
    split = folds.inner(study.codes[train], study.groups[train], n_folds, pipelines[0].seed)
    scores, codes = [np.empty((len(pipelines), 0, study.classes))], [np.empty(0, dtype=int)]
    for _, rows in folds.held_out_rows(split):
        found = score_fold(study, np.delete(train, rows), train[rows], pipelines)
        scores.append(np.array([one.raw + one.offsets for one in found]))
        codes.append(study.codes[train[rows]])
    return np.concatenate(scores, axis=1), np.concatenate(codes)
