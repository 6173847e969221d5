"""Held-out scores: the plain loop over folds, and a rule's closed form where it has one."""

from dataclasses import dataclass, field

import numpy as np

from ..core.parallel import Workers
from ..data.arrays import Array, positions
from ..data.folds import held_out_rows, is_leave_one_out
from ..metrics.held_out import HeldOut
from ..stages.base import Cases, Scores
from ..stages.decision import Decision
from ..stages.lean import Correction, Separation
from ..stages.priors import log_priors
from ..training.batches import training_rows
from ..training.classifier import fit_batch_folds
from ..training.fold import Fold, fit_folds
from ..training.pipeline import Pipeline
from ..training.study import Study
from .shared_correction import shared_corrections

MANY_FOLDS = 30  # with more, the folds share the inner fits of the corrected cutoff


@dataclass(eq=False)
class CrossValidated:
    """What the folds made of one pipeline. The first two arrays are repeats x samples x classes, as printed."""

    total: Array
    added: Array  # the part that the cutoff and the priors gave
    unit: Array  # repeats x samples: of a log-likelihood ratio
    gene_ids: list[str]  # the genes that the pipeline's steps make of all samples
    chosen: Array  # for each of those, the number of folds that used it
    tuned: list[Pipeline] = field(default_factory=list)  # for each fold

    @classmethod
    def empty(cls, study: Study, pipeline: Pipeline, repeats: int) -> "CrossValidated":
        total, added = np.zeros((2, repeats, len(study.codes), study.classes))
        gene_ids = study.after(pipeline.steps, study.rows).data.genes
        return cls(total, added, np.ones(total.shape[:2]), gene_ids, np.zeros(len(gene_ids), dtype=int))

    def record(self, repeat: int, rows: Array, scores: Scores) -> None:
        self.total[repeat, rows], self.added[repeat, rows] = scores.printed, scores.added * scores.unit
        self.unit[repeat, rows] = scores.unit

    def count(self, genes: Array | list[str]) -> None:
        """Add one fold's genes to `chosen`."""
        if isinstance(genes, list):
            found = positions(genes, self.gene_ids)
            self.chosen[found[found >= 0]] += 1
        else:
            self.chosen[genes if len(genes) < len(self.chosen) else ...] += 1

    def held_out(self, study: Study, folds: Array) -> HeldOut:
        return HeldOut(self.total, study.codes, study.groups, folds)

    def ranked(self, study: Study, folds: Array) -> HeldOut:
        """The scores before any cutoff, which only put the samples of a fold in order."""
        return HeldOut(self.total - self.added, study.codes, study.groups, folds)


def _fold(study: Study, task: tuple[Array, Array | None, list[Pipeline], Array | None]) -> list[Fold]:
    """The task holds the rows to score, the rows to train on if not all others, and any known corrections."""
    test, train, pipelines, corrections = task
    if pipelines[0].batch:
        return fit_batch_folds(study, training_rows(study.groups, test) if train is None else train, test, pipelines)
    return fit_folds(study, np.delete(study.rows, test) if train is None else train, test, pipelines, corrections)


def refit(
    study: Study,
    folds: Array,
    pipelines: list[Pipeline],
    workers: Workers,
    corrections: Array | None = None,
    results: list[CrossValidated] | None = None,
    trains: list[Array] | None = None,
) -> list[CrossValidated]:
    """Learn everything again in every fold, but for any `shared_corrections`.

    `results` may hold other folds already. `trains` gives each fold fewer rows to train on.
    """
    results = results or [CrossValidated.empty(study, pipeline, len(folds)) for pipeline in pipelines]
    tests = list(held_out_rows(folds))
    tasks = [
        (rows, trains[i] if trains else None, pipelines, None if corrections is None else corrections[:, rows[0]])
        for i, (_, rows) in enumerate(tests)
    ]
    for done, (repeat, rows) in zip(workers.map(_fold, study, tasks, "Folds", study.bytes_to_fit(pipelines)), tests):
        for result, fold in zip(results, done):
            result.record(repeat, rows, fold.scores)
            result.count(fold.genes)
            result.tuned.append(fold.tuned)
    return results


def cross_validate(
    study: Study, folds: Array, pipelines: list[Pipeline], workers: Workers, wanted: Array | None = None
) -> list[CrossValidated]:
    """The quickest route for each pipeline. With `wanted` (repeats x samples), only those samples' folds are run."""
    todo = folds if wanted is None else np.where(wanted, folds, -1)
    results: list[CrossValidated | None] = [None for _ in pipelines]
    if is_leave_one_out(folds) or (len(folds) == 1 and folds.max() >= MANY_FOLDS):
        simple = [i for i, pipeline in enumerate(pipelines) if _is_simple(pipeline, folds)]
        found = _many_folds(study, folds[0], todo, [pipelines[i] for i in simple], workers) if simple else []
        for i, result in zip(simple, found):
            results[i] = result
    others = [pipeline for pipeline, result in zip(pipelines, results) if result is None]
    refitted = iter(refit(study, todo, others, workers) if others else [])
    return [result or next(refitted) for result in results]


def splits_apart_from_the_correction(pipeline: Pipeline) -> bool:
    """Whether its folds need inner splits for anything but the corrected cutoff."""
    return bool(pipeline.batch or pipeline.needs_tuning or pipeline.needs_held_out or pipeline.stages)


def _is_simple(pipeline: Pipeline, folds: Array) -> bool:
    """Whether its folds can do without inner splits of their own."""
    if splits_apart_from_the_correction(pipeline):
        return False
    return not pipeline.cutoff.corrects or pipeline.at_overall_mean or folds.max() >= MANY_FOLDS


def _many_folds(
    study: Study, fold_of: Array, todo: Array, pipelines: list[Pipeline], workers: Workers
) -> list[CrossValidated]:
    """A closed form for samples that are held out alone, if most are, and a refit for every other fold."""
    corrections = np.full((len(pipelines), len(fold_of)), None)
    if pipelines[0].at_overall_mean:
        corrections[:] = Correction(1.0)
    elif pipelines[0].cutoff.corrects:
        corrections = shared_corrections(study, fold_of, pipelines, workers)
    used = np.flatnonzero(todo[0] >= 0)
    alone = used[np.bincount(fold_of)[fold_of[used]] == 1]

    results, without = [], []
    for i, pipeline in enumerate(pipelines):
        results.append(CrossValidated.empty(study, pipeline, 1))
        solved = (
            _closed_form(study, alone, pipeline, corrections[i], results[i])
            if 2 * len(alone) > len(used)
            else alone[:0]
        )
        if not len(solved):
            without.append(i)
        elif len(solved) < len(used):
            rest = np.where(np.isin(study.rows, solved), -1, todo)
            refit(study, rest, [pipeline], workers, corrections[[i]], [results[i]])
    if without:
        refit(
            study, todo, [pipelines[i] for i in without], workers, corrections[without], [results[i] for i in without]
        )
    return results


def _closed_form(study: Study, rows: Array, pipeline: Pipeline, corrections: Array, result: CrossValidated) -> Array:
    """Fill in `result` for those of `rows` that the rule's closed form solves, and return them."""
    left_out = None if pipeline.steps else pipeline.rule.leave_one_out(study.sums, pipeline.k or study.genes, rows)
    if left_out is None:
        return rows[:0]
    result.chosen = left_out.chosen
    for code in range(study.classes):
        own = study.codes[rows] == code
        if not own.any():
            continue
        train = np.delete(study.rows, rows[own][0])  # any one of them leaves the same sizes
        scores = Scores.of(left_out.scores[own], pipeline.rule.score_scale)
        if pipeline.cutoff.corrects:
            # Offsets are proportional to the gap, and to the excess share.
            unit = Separation.midway(study.mean_noise(train)).offsets(Correction(1.0))
            shares = [correction.excess for correction in corrections[rows[own]]]
            scores = scores.plus(np.outer(left_out.gaps[own] * shares, unit))
        decision = Decision(np.zeros(study.classes), log_priors(pipeline.priors, study.codes[train]))
        result.record(0, rows[own], decision.apply(scores, Cases({}, rows[own])))
    solved = rows[~np.isnan(left_out.scores[:, 0])]
    result.tuned = [pipeline for _ in solved]
    return solved
