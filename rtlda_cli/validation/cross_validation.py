"""Held-out scores: the plain loop over folds, and a rule's closed form where it has one."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..core.parallel import Workers
from ..data.arrays import Array, positions
from ..data.folds import held_out_rows, is_leave_one_out
from ..metrics.held_out import HeldOut
from ..training.decision import Decision, decide, needs_inner_scores
from ..training.lean import Correction, Separation
from ..training.pipeline import Pipeline
from ..training.priors import log_priors
from ..training.scoring import InnerScores, score_fold
from ..training.study import Study
from ..training.tuning import tune
from .by_batch import score_batch
from .shared_correction import shared_corrections

MANY_FOLDS = 30  # with more, the folds share the inner fits of the corrected cutoff


@dataclass(eq=False)
class CrossValidated:
    """What the folds made of one pipeline. The first three arrays are repeats x samples x classes."""

    raw: Array  # the rule's own scores
    cutoff: Array  # what the cutoff adds to them
    prior: Array  # what the priors add
    temperature: Array  # repeats x samples
    gene_ids: list[str]  # the genes that the pipeline's steps make of all samples
    chosen: Array  # for each of those, the number of folds that used it
    tuned: list[Pipeline] = field(default_factory=list)  # for each fold

    @classmethod
    def empty(cls, study: Study, pipeline: Pipeline, repeats: int) -> "CrossValidated":
        raw, cutoff, prior = np.zeros((3, repeats, len(study.codes), study.classes))
        gene_ids = study.after(pipeline.steps, study.rows).data.genes
        return cls(raw, cutoff, prior, np.ones(raw.shape[:2]), gene_ids, np.zeros(len(gene_ids), dtype=int))

    def count(self, genes: Array | list[str]) -> None:
        """Add one fold's genes to `chosen`."""
        if isinstance(genes, list):
            found = positions(genes, self.gene_ids)
            self.chosen[found[found >= 0]] += 1
        else:
            self.chosen[genes if len(genes) < len(self.chosen) else ...] += 1

    def held_out(self, study: Study, folds: Array) -> HeldOut:
        return HeldOut(self.raw + self.cutoff + self.prior, study.codes, study.groups, folds)


class _Fold(NamedTuple):
    """One pipeline in one fold."""

    tuned: Pipeline
    decision: Decision
    raw: Array
    offsets: Array
    genes: Array | list[str]  # positions, or ids if the pipeline's steps may have changed the genes


def _fold(study: Study, task: tuple[Array, Array | None, list[Pipeline], Array | None]) -> list[_Fold]:
    """The task holds the rows to score, the rows to train on if not all others, and any known corrections."""
    test, train, pipelines, corrections = task
    if pipelines[0].batch:
        return [_batch(study, test, pipeline) for pipeline in pipelines]
    train = np.delete(study.rows, test) if train is None else train
    tuned, inners = (list(column) for column in zip(*(tune(study, train, pipeline) for pipeline in pipelines)))
    scored = score_fold(study, train, test, tuned)
    if corrections is not None:
        inners = [InnerScores.none(study.classes, correction) for correction in corrections]
    decisions = decide(study, train, tuned, [scores.separation for scores in scored], inners)
    done = []
    for pipeline, scores, decision in zip(tuned, scored, decisions):
        genes = [scores.gene_ids[j] for j in scores.genes] if pipeline.steps else scores.genes
        done.append(_Fold(pipeline, decision, scores.raw, scores.offsets, genes))
    return done


def _batch(study: Study, test: Array, pipeline: Pipeline) -> _Fold:
    """Adjusted scores are log probabilities, which need neither a cutoff nor a temperature."""
    fitted, scores = score_batch(study, test, pipeline)
    decision = Decision(np.zeros(study.classes), fitted.decision.log_priors)
    return _Fold(fitted.pipeline, decision, scores, np.zeros_like(scores), fitted.genes)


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
            result.raw[repeat, rows] = fold.raw
            result.cutoff[repeat, rows] = fold.offsets + fold.decision.offsets
            result.prior[repeat, rows] = fold.decision.prior_offsets
            result.temperature[repeat, rows] = fold.decision.temperature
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
    return bool(pipeline.batch or pipeline.needs_tuning or needs_inner_scores(pipeline, probabilities=False))


def _is_simple(pipeline: Pipeline, folds: Array) -> bool:
    """Whether its folds can do without inner splits of their own."""
    if splits_apart_from_the_correction(pipeline):
        return False
    return pipeline.cutoff != "corrected" or pipeline.at_overall_mean or folds.max() >= MANY_FOLDS


def _many_folds(
    study: Study, fold_of: Array, todo: Array, pipelines: list[Pipeline], workers: Workers
) -> list[CrossValidated]:
    """A closed form for samples that are held out alone, if most are, and a refit for every other fold."""
    corrections = np.full((len(pipelines), len(fold_of)), None)
    if pipelines[0].at_overall_mean:
        corrections[:] = Correction(1.0)
    elif pipelines[0].cutoff == "corrected":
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
    result.raw[0, rows], result.chosen = left_out.scores, left_out.chosen
    for code in range(study.classes):
        own = study.codes[rows] == code
        if not own.any():
            continue
        train = np.delete(study.rows, rows[own][0])  # any one of them leaves the same sizes
        result.prior[0, rows[own]] = log_priors(pipeline.priors, study.codes[train])
        if pipeline.cutoff == "corrected":
            # Offsets are proportional to the gap, and to the excess share.
            unit = Separation.midway(study.mean_noise(train)).offsets(Correction(1.0))
            shares = [correction.excess for correction in corrections[rows[own]]]
            result.cutoff[0, rows[own]] = np.outer(left_out.gaps[own] * shares, unit)
    solved = rows[~np.isnan(left_out.scores[:, 0])]
    result.tuned = [pipeline for _ in solved]
    return solved
