"""Run a validation scheme, and gather a `Result` for each pipeline."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from ..core.errors import RtldaError
from ..core.parallel import Workers
from ..core.settings import check_choice
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.folds import held_out_rows, inner
from ..metrics.auc import coverage
from ..metrics.epmc import EpmcMethod
from ..metrics.held_out import HeldOut
from ..metrics.measures import Measures
from ..stages.clinical import Combine
from ..stages.cutoffs import PRIORS
from ..training import classifier
from ..training.pipeline import Pipeline
from ..training.study import Study
from . import permutation
from .cross_validation import cross_validate, refit
from .learning_curve import learning_curve
from .result import ClinicalAlone, Result
from .schemes import Folding, Scheme, default_scheme, scheme_for

AUC_FOLDS = 4
AUC_REPEATS, SMALL_STUDY = 3, 200  # one split of so few samples compares few pairs
MOSTLY_COMPARED = 0.8  # of each class; where the folds compare fewer with another class, the AUC gets its own
MAX_PERMUTATIONS = 1_000_000


def assess(
    study: Study,
    pipelines: list[Pipeline],
    scheme: Scheme,
    epmc_method: str,
    shuffles: int,
    workers: Workers,
    with_curves: bool = False,
) -> list[Result]:
    for pipeline in pipelines:
        _check_epmc(epmc_method, pipeline, study.classes)
    if not 0 <= shuffles <= MAX_PERMUTATIONS:
        raise RtldaError(f"{flag('--permutations')} must be between 0 and {MAX_PERMUTATIONS:,}.")

    in_folds = [_with_steady_priors(study, scheme.folds, pipeline) for pipeline in pipelines]
    validated = cross_validate(study, scheme.folds, in_folds, workers)
    held = [one.held_out(study, scheme.folds) for one in validated]
    ranked = [one.ranked(study, scheme.folds) for one in validated]
    # Other folds would mix the batches, and a rule could then rank the samples by those.
    if (scheme.leaves_one_out or coverage(ranked[0]) < MOSTLY_COMPARED) and not pipelines[0].batch:
        others = _ranked_in_other_folds(study, pipelines, workers)
        ranked = others if coverage(others[0]) >= coverage(ranked[0]) else ranked
    of_genes = [i for i, pipeline in enumerate(pipelines) if not pipeline.clinical]
    p_values = {}
    if shuffles:
        tested = [in_folds[i] for i in of_genes], [held[i] for i in of_genes]
        p_values = dict(zip(of_genes, permutation.p_values(study, *tested, shuffles, workers)))

    results = []
    for i, pipeline in enumerate(pipelines):
        final, stepped = classifier.fit(study, pipeline, probabilities=False)
        kind = (
            ClinicalAlone if any(isinstance(one, Combine) and not one.with_genes for one in pipeline.stages) else Result
        )
        results.append(kind(stepped, pipeline, validated[i], held[i], ranked[i], final, epmc_method, p_values.get(i)))
        results[-1].before_steps = study
        if with_curves and i in of_genes:
            # Leave-one-out would take a fit for each sample and each size.
            folds = default_scheme(study, None, pipeline.seed).folds if scheme.leaves_one_out else scheme.folds
            results[-1].curve = learning_curve(study, folds, in_folds[i], workers)
    return results


def rows_for(pipelines: list[Pipeline], is_first: bool) -> list[Pipeline]:
    """With clinical variables, each pipeline becomes the genes alone and both. The first row is the variables alone."""
    if not pipelines[0].clinical:
        return pipelines

    def with_stage(pipeline: Pipeline, **changes: Any) -> Pipeline:
        """Without `changes`, the variables are left out."""
        stages = [replace(stage, **changes) if isinstance(stage, Combine) else stage for stage in pipeline.stages]
        return replace(pipeline, stages=tuple(one for one in stages if changes or not isinstance(one, Combine)))

    alone = [with_stage(pipelines[0], with_genes=False)] if is_first else []
    return alone + [row for pipeline in pipelines for row in (with_stage(pipeline), pipeline)]


def with_unaware_errors(study: Study, results: list[Result], asked: Folding, workers: Workers) -> list[Result]:
    """Where a batch was found and allowed for, each result also gets the errors that it would have had without that."""
    if study.unaware is None:
        return results
    unaware = replace(study.unaware, data=study.data, sums=study.sums)  # a rule may have its own values
    folds = scheme_for(unaware, asked).folds
    pipelines = [replace(one.pipeline, steps=(), batch=None) if study.batch else one.pipeline for one in results]
    for result, validated in zip(results, cross_validate(unaware, folds, pipelines, workers)):
        held = validated.held_out(unaware, folds)
        measures = Measures(held, held, 0)
        result.without_batch = {"error": measures.error, "balanced_error": measures.balanced_error}
    return results


def _with_steady_priors(study: Study, folds: Array, pipeline: Pipeline) -> Pipeline:
    """Where folds are not stratified, "sample" priors are the whole study's mix, as those of the final rule are.

    What a batch leaves behind leans the other way than the batch does, so its own mix would be wrong on purpose.
    """
    if pipeline.priors != "sample":
        return pipeline
    mix = np.bincount(study.codes) / len(study.codes)
    tests = (study.codes[rows] for _, rows in held_out_rows(folds))
    uneven = any(np.abs(np.bincount(codes, minlength=len(mix)) - len(codes) * mix).max() > 1 for codes in tests)
    return replace(pipeline, priors=tuple(mix.tolist())) if uneven else pipeline


def _ranked_in_other_folds(study: Study, pipelines: list[Pipeline], workers: Workers) -> list[HeldOut]:
    """Leave-one-out scores two classes with one rule only within a patient, so the AUC gets folds of its own."""
    n_folds = min(AUC_FOLDS, int(np.bincount(study.codes).min()))
    repeats = AUC_REPEATS if len(study.codes) <= SMALL_STUDY else 1
    folds = inner(study.codes, study.groups, n_folds, pipelines[0].seed, repeats)
    uncut = [
        pipeline
        if pipeline.stages
        else replace(pipeline, rule=pipeline.rule.with_cutoff(PRIORS.name), priors="equal", cutoff=PRIORS)
        for pipeline in pipelines
    ]
    return [one.ranked(study, folds) for one in refit(study, folds, uncut, workers)]


def _check_epmc(name: str, pipeline: Pipeline, classes: int) -> None:
    check_choice("--epmc", name, get_args(EpmcMethod))
    as_in_the_papers = (classes, pipeline.priors, pipeline.cutoff, pipeline.stages) == (2, "equal", PRIORS, ())
    if name != "smoothed" and not (as_in_the_papers and name in pipeline.rule.epmc_formulas):
        ridge = ", the default ridge" if name == "hyodo" else ""
        raise RtldaError(
            f"{flag('--epmc', name)} describes only two-class RTLDA with equal priors{ridge} and "
            f"{flag('--cutoff', 'priors')}, with nothing after the rule. Use {flag('--epmc', 'smoothed')}."
        )
