"""Fit on some rows and score others. Outer and inner folds both come here."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..data import folds
from ..data.arrays import Array
from ..rules.base import FittedRule, Samples
from ..stages import lean
from ..stages.lean import Correction, InnerFold, Separation
from .pipeline import Pipeline
from .study import Study


@dataclass(frozen=True, eq=False)
class FoldScores:
    """One pipeline's. `raw` and `offsets`, the rule's own cutoff, are test samples x classes."""

    raw: Array
    offsets: Array
    separation: Separation | None  # for the corrected cutoff
    genes: Array  # positions among the genes that its steps made in this fold
    gene_ids: list[str]  # of all those genes


def separation_of(fitted: FittedRule, train: Samples, noise: Array) -> Separation:
    return Separation.of(fitted.training_scores(train), train.labels, noise, fitted.spreads_differ)


def score_fold(study: Study, train: Array, test: Array, pipelines: list[Pipeline]) -> list[FoldScores]:
    """Learn the steps, choose genes and fit on `train`. Then score `test`, whose labels nothing is shown."""
    noise = study.mean_noise(train)
    quick = [_on_all_genes(study, train, test, pipeline, noise) for pipeline in pipelines]
    fitted = iter(_fit_and_score(study, train, test, [one for one, done in zip(pipelines, quick) if not done], noise))
    return [done or next(fitted) for done in quick]


def _on_all_genes(study: Study, train: Array, test: Array, pipeline: Pipeline, noise: Array) -> FoldScores | None:
    if pipeline.steps or (pipeline.k or study.genes) < study.genes:
        return None
    codes = study.codes[train]
    if (scores := pipeline.rule.on_all_genes(study.matrix, train, codes)) is None:
        return None
    separation = Separation.of(scores[train], codes, noise, False) if pipeline.cutoff.corrects else None
    raw = scores[test]
    return FoldScores(raw, np.zeros_like(raw), separation, study.every_gene, study.data.genes)


def _fit_and_score(
    study: Study, train: Array, test: Array, pipelines: list[Pipeline], noise: Array
) -> list[FoldScores]:
    found = []
    # Neighbours with the same steps and kind of rule share their work.
    for (steps, kind), neighbours in groupby(pipelines, key=lambda pipeline: (pipeline.steps, type(pipeline.rule))):
        fold, run = study.after(steps, train), list(neighbours)
        trials = [pipeline.trial(fold.genes) for pipeline in run]
        genes = run[0].rule.given_genes if kind.is_given else fold.best_genes(train, max(k for k, _ in trials))
        fits = kind.fit_many(fold.samples(train, genes), fold.samples(test, genes, labelled=False), trials)
        for pipeline, (k, _), (fitted, own, new) in zip(run, trials, fits):
            raw = fitted.scores(new)
            offsets = np.broadcast_to(fitted.offsets(new), raw.shape)
            separation = separation_of(fitted, own, noise) if pipeline.cutoff.corrects else None
            used = fitted.narrowed()[0]
            own_genes = genes[:k] if used is None else genes[used]
            found.append(FoldScores(raw, offsets, separation, own_genes, fold.data.genes))
    return found


@dataclass(frozen=True, eq=False)
class InnerScores:
    """One pipeline's held-out scores (samples x classes) from within a training set, with its cutoff added.

    `correction` is for the corrected cutoff of a rule that is fitted on that whole set.
    """

    scores: Array
    rows: Array  # of the study
    codes: Array
    correction: Correction
    gaps: Array  # for each sample, the `mean_gap` of the rule that scored it, if that was measured

    @classmethod
    def none(cls, classes: int, correction: Correction | None = None) -> "InnerScores":
        nobody = np.empty(0, dtype=int)
        return cls(np.empty((0, classes)), nobody, nobody, correction or Correction(), np.empty(0))


def inner_scores(
    study: Study, train: Array, pipelines: list[Pipeline], n_folds: int, only_correction: bool = False
) -> list[InnerScores]:
    """With `only_correction`, no more folds are run than the correction is measured on."""
    groups = study.groups[train]
    if not np.ptp(groups):  # one batch, within which alone a cutoff can be measured
        groups = np.argsort(study.order)[train]
    split = folds.inner(study.codes[train], groups, n_folds, pipelines[0].seed)
    tests = [rows for _, rows in folds.held_out_rows(split)]
    if not tests:
        return [InnerScores.none(study.classes) for _ in pipelines]
    growth = len(train) / (len(train) - np.mean([len(rows) for rows in tests]))
    measured = lean.folds_needed(study.mean_noise(train), len(tests))
    if only_correction:
        tests = tests[:measured]
    by_fold = [score_fold(study, np.delete(train, rows), train[rows], pipelines) for rows in tests]
    codes = [study.codes[train[rows]] for rows in tests]

    held, found = train[np.concatenate(tests)], []
    for own in zip(*by_fold):
        separated = [InnerFold(f.separation, f.raw, c) for f, c in zip(own, codes) if f.separation]
        correction = lean.measure(separated[:measured])
        scores = [fold.raw + (fold.separation.offsets(correction) if fold.separation else fold.offsets) for fold in own]
        gaps = np.repeat(
            [fold.separation.mean_gap if fold.separation else 1.0 for fold in own], [len(rows) for rows in tests]
        )
        found.append(
            InnerScores(np.vstack(scores), held, study.codes[held], correction.with_more_samples(growth), gaps)
        )
    return found
