"""Held-out scores: the plain loop over folds, and a rule's closed form where it has one."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..data.arrays import Array, positions
from ..data.folds import held_out_rows
from ..metrics.held_out import HeldOut
from ..parallel import Workers
from ..training.decision import Decision, decide, needs_inner_scores
from ..training.pipeline import Pipeline
from ..training.priors import log_priors
from ..training.scoring import score_fold
from ..training.study import Study
from ..training.tuning import tune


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

    def held_out(self, study: Study, folds: Array) -> HeldOut:
        return HeldOut(self.raw + self.cutoff + self.prior, study.codes, study.groups, folds)


class _Fold(NamedTuple):
    """One pipeline in one fold."""

    tuned: Pipeline
    decision: Decision
    raw: Array
    offsets: Array
    genes: Array | list[str]  # positions, or ids if the pipeline's steps may have changed the genes


def _fold(study: Study, task: tuple[Array, list[Pipeline]]) -> list[_Fold]:
    test, pipelines = task
    train = np.delete(study.rows, test)
    pipelines = [tune(study, train, pipeline) for pipeline in pipelines]
    done = []
    for pipeline, scores in zip(pipelines, score_fold(study, train, test, pipelines)):
        genes = [scores.gene_ids[j] for j in scores.genes] if pipeline.steps else scores.genes
        decision = decide(study, train, pipeline, probabilities=False)
        done.append(_Fold(pipeline, decision, scores.raw, scores.offsets, genes))
    return done


def refit(
    study: Study, folds: Array, pipelines: list[Pipeline], workers: Workers, results: list[CrossValidated] | None = None
) -> list[CrossValidated]:
    """Learn everything again in every fold. `results` may hold other folds already."""
    results = results or [CrossValidated.empty(study, pipeline, len(folds)) for pipeline in pipelines]
    tests = list(held_out_rows(folds))
    tasks = [(rows, pipelines) for _, rows in tests]
    for done, (repeat, rows) in zip(workers.map(_fold, study, tasks, "Folds", study.bytes_to_fit(pipelines)), tests):
        for result, fold in zip(results, done):
            result.raw[repeat, rows] = fold.raw
            result.cutoff[repeat, rows] = fold.offsets + fold.decision.offsets
            result.prior[repeat, rows] = fold.decision.prior_offsets
            result.temperature[repeat, rows] = fold.decision.temperature
            genes = positions(fold.genes, result.gene_ids) if isinstance(fold.genes, list) else fold.genes
            result.chosen[genes[genes >= 0]] += 1
            result.tuned.append(fold.tuned)
    return results


def cross_validate(study: Study, folds: Array, pipelines: list[Pipeline], workers: Workers) -> list[CrossValidated]:
    """A closed form for samples that are held out alone, if most are, and a refit for every other fold."""
    used = np.flatnonzero(folds[0] >= 0)
    alone = used[np.bincount(folds[0, used])[folds[0, used]] == 1]
    if len(folds) > 1 or 2 * len(alone) <= len(used):
        return refit(study, folds, pipelines, workers)
    results = [_closed_form(study, folds, alone, pipeline, workers) for pipeline in pipelines]
    without = [pipeline for pipeline, result in zip(pipelines, results) if result is None]
    refitted = iter(refit(study, folds, without, workers) if without else [])
    return [result or next(refitted) for result in results]


def _closed_form(
    study: Study, folds: Array, alone: Array, pipeline: Pipeline, workers: Workers
) -> CrossValidated | None:
    if pipeline.steps or pipeline.needs_tuning or needs_inner_scores(pipeline, probabilities=False):
        return None
    left_out = pipeline.rule.leave_one_out(study.sums, pipeline.k or study.genes, alone)
    if left_out is None:
        return None
    result = CrossValidated.empty(study, pipeline, 1)
    result.raw[0, alone], result.chosen = left_out
    for code in range(study.classes):
        own = np.flatnonzero(study.codes == code)
        result.prior[0, own] = log_priors(pipeline.priors, np.delete(study.codes, own[0]))

    solved, rest = alone[~np.isnan(left_out.scores[:, 0])], folds.copy()
    result.tuned = [pipeline for _ in solved]
    rest[0, solved] = -1
    if rest.max() >= 0:
        refit(study, rest, [pipeline], workers, [result])
    return result
