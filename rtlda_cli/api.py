"""The functions behind the commands. Each takes a `Dataset`, a DataFrame or an array, with samples in rows.

With `ct`, its values are qPCR cycles.
"""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .core.errors import RtldaError
from .core.spelling import flag
from .data.dataset import Dataset
from .io.frames import as_dataset, as_folds

if TYPE_CHECKING:
    from .metrics.epmc import EpmcMethod
    from .prediction.model import Model
    from .prediction.predict import Prediction
    from .prediction.verdict import Adjust
    from .steps.select import GeneCount
    from .training.prepare import Run
    from .training.study import Study
    from .validation.check import Check
    from .validation.evaluation import Evaluation
    from .validation.external import Validation

# Each function imports what it needs, so that a stage of a pipe does not pay for the others.


def check(
    data: Any,
    labels: Any = None,
    *,
    ct: bool = False,
    group: Any = None,
    group_pattern: str | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> "Check":
    """Look for outliers, wrong labels, twins, patients, batch effects and a wrong sex. Nothing is removed.

    The data may be raw or preprocessed, with labels or without. `group` is as in `evaluate`.
    """
    from .core.parallel import Workers
    from .validation.check import check

    table, column = _with_groups(data, labels, group, ct)
    with Workers(jobs, scheduler) as workers:
        return check(table, column, group_pattern, seed, workers)


def preprocess(
    data: Any,
    labels: Any = None,
    *,
    ct: bool = False,
    collapse: str | None = None,
    preset: str = "auto",
    floor: float | str | None = None,
    ceiling: float | str | None = None,
    min_fold: float | str | None = None,
    min_range: float | str | None = None,
    log: int | str | None = None,
    standardize: str | None = None,
) -> Dataset:
    """Impute, clip, filter, log and standardize. A setting overrides the preset's; "none" turns it off.

    `collapse="symbol"` first keeps one row for each gene symbol.
    """
    from .io.platforms import collapsed
    from .steps.preprocess import Preprocess

    table = collapsed(as_dataset(data, labels, ct=ct), collapse)
    return Preprocess(preset, floor, ceiling, min_fold, min_range, log, standardize).run(table)


def select(
    data: Any,
    labels: Any = None,
    *,
    k: int | str,
    ct: bool = False,
    subject: str | None = None,
    time: str | None = None,
) -> Dataset:
    """Mark the k genes with the largest BW ratio. With `time`, a gene is ranked over all its visits."""
    from .steps.select import select

    return select(as_dataset(data, labels, ct=ct), k, subject, time)


def evaluate(
    data: Any,
    labels: Any = None,
    *,
    ct: bool = False,
    k: "GeneCount | Sequence[GeneCount]" = None,
    loo: bool = False,
    cv: int | None = None,
    repeats: int | None = None,
    folds: Any = None,
    group: Any = None,
    epmc: "EpmcMethod" = "smoothed",
    permutations: int = 0,
    learning_curve: bool = False,
    positive: Any = None,
    prevalence: float | None = None,
    by: Any = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    **rule_options: Any,
) -> "Evaluation":
    """Cross-validate the whole procedure: by repeated stratified folds, unless `loo`, `cv` or `folds` is given.

    `folds` has a fold number for each sample, in one column for each repeat, or is a function
    from the sample ids to that. `group` is the name of an
    annotation, or one value for each sample. `positive` is the class that sensitivity refers to, and `prevalence` its
    share for the predictive values. `by` names subgroups, as `group` does patients.
    `rule_options` are those of `fit`, but `rule` may be a list. With `clinical`, the results are the clinical
    variables, the genes and both.
    """
    from .core.parallel import Workers
    from .metrics.clinic import check_prevalence, subgroups_of
    from .metrics.positive import positive_class
    from .validation.assessment import assess, rows_for, with_unaware_errors
    from .validation.evaluation import Evaluation
    from .validation.schemes import Folding, scheme_for

    ks = k.split(",") if isinstance(k, str) else np.atleast_1d(np.array(k, dtype=object)).tolist()
    if not ks:
        raise RtldaError(f"{flag('--k')} is an empty list.")
    if epmc != "smoothed" and rule_options.get("cutoff") is None:
        rule_options["cutoff"] = "priors"  # the formulas describe the paper's cutoff
    check_prevalence(prevalence)
    table, group = _with_groups(data, labels, group, ct, _named_in(rule_options))
    table, by = _with_column(table, "subgroup", by)
    study, runs = _set_up(evaluate, table.lift(by), ks, group, folds is not None, rule_options | {"positive": positive})
    subgroups_of(study.data, by)  # to refuse a bad column before the work is done
    samples = study.data.samples  # only now known: they may be subjects, and empty arrays are gone
    given = None if folds is None else as_folds(folds(samples) if callable(folds) else folds, samples)
    first = runs[0].pipelines[0]
    asked = Folding(loo, cv, repeats, given, first.seed)
    scheme = scheme_for(study, asked)
    detected = positive_class(study.data.classes, positive)
    with Workers(jobs, scheduler) as workers:
        results = []
        for run in runs:
            own = assess(
                run.study, rows_for(run.pipelines, run is runs[0]), scheme, epmc, permutations, workers, learning_curve
            )
            results += with_unaware_errors(run.study, own, asked, workers)
    if first.clinical:
        for result in results:
            result.uses = "genes" if not result.pipeline.clinical else "both" if result.k else "clinical"
    results = [replace(result, positive=detected, prevalence=prevalence, by=by) for result in results]
    return Evaluation(study, scheme, results, permutations)


def fit(
    data: Any, labels: Any = None, *, ct: bool = False, k: "GeneCount" = None, group: Any = None, **rule_options: Any
) -> "Model":
    """Fit a model on all samples.

    `rule_options` are rule, the settings of that rule, clinical, subject, batch, group_pattern, priors, cutoff,
    calibrate and seed. Each means what the flag of that name does; `lam` is --lambda. Like `group`, `batch` may be
    one value for each sample.
    """
    from .prediction.model import Model

    table, group = _with_groups(data, labels, group, ct, _named_in(rule_options))
    _, runs = _set_up(fit, table, [k], group, False, rule_options)
    if len(runs) > 1:
        raise RtldaError(f"A model has one {flag('--rule')}. Only evaluate takes several.")
    study, (pipeline,) = runs[0]
    return Model.fit(study, pipeline)


def adapt(model: "Model", data: Any, labels: Any = None, *, genes: Any = None, ct: bool = False) -> "Model":
    """The model for one laboratory, from its raw reference samples: a few of known class, or a cohort without labels.

    `genes` is as in `predict`. The result's `notes` say what was done.
    """
    from .prediction.laboratory import adapt
    from .steps.replay import Replay

    table = as_dataset(data, labels, ct=ct, columns=_model(model).columns)
    return adapt(model, _with_symbols(table, genes, model), Replay())


def predict(
    model: "Model",
    data: Any,
    labels: Any = None,
    *,
    adjust: "Adjust" = "none",
    genes: Any = None,
    together: Any = None,
    impute_missing: bool = False,
    any_scale: bool = False,
    ct: bool = False,
    min_probability: float | None = None,
    subject: str | None = None,
    time: str | None = None,
) -> "Prediction":
    """Replay the model's steps on raw samples and classify them. Genes are matched by id, or else by symbol.

    `genes` is a file, or several, with the symbols of the samples' ids or of the model's.
    With `adjust="cohort"`, the model is first moved to the laboratory that these samples came from. With "sample",
    each is judged alone, as from an unknown laboratory. `min_probability` replaces the model's own.
    `together` is the name of an annotation, or one value for each sample.
    """
    from .prediction.predict import predict
    from .steps.replay import Replay

    model = _model(model, min_probability)
    table = as_dataset(data, labels, ct=ct, columns=model.columns)
    table, together = _with_column(_with_symbols(table, genes, model), "together", together)
    return predict(model, table, Replay(impute_missing, any_scale, subject, time), together, adjust)


def validate(
    model: "Model",
    data: Any,
    labels: Any = None,
    *,
    adjust: "Adjust | None" = None,
    genes: Any = None,
    group: Any = None,
    group_pattern: str | None = None,
    positive: Any = None,
    prevalence: float | None = None,
    by: Any = None,
    impute_missing: bool = False,
    any_scale: bool = False,
    ct: bool = False,
    min_probability: float | None = None,
    subject: str | None = None,
    time: str | None = None,
) -> "Validation":
    """Measure a model on a labelled cohort of raw samples: as it is, and where there is a shift also adjusted.

    `adjust` asks for only one of the two. `group` is the name of an annotation, or one value for each sample.
    `genes` is as in `predict`.
    """
    from .steps.replay import Replay
    from .validation.external import validate

    model = _model(model, min_probability)
    table, column = _with_groups(data, labels, group, ct, model.columns)
    table, by = _with_column(table, "subgroup", by)
    replay = Replay(impute_missing, any_scale, subject, time)
    return validate(
        model, _with_symbols(table, genes, model), replay, adjust, column, group_pattern, positive, prevalence, by
    )


def _with_symbols(table: Dataset, genes: Any, model: "Model") -> Dataset:
    from .io.platforms import annotated
    from .io.sheets.variables import with_variables
    from .prediction.cycles import recognized

    table = recognized(model, with_variables(table, model.stage_columns))
    if not genes:
        return table
    return annotated(table, genes if isinstance(genes, list | tuple) else [genes], model.raw_genes)


def _with_groups(
    data: Any, labels: Any, group: Any, ct: bool, columns: Sequence[str] = ()
) -> tuple[Dataset, str | None]:
    """The table, and the name of its annotation that holds the groups."""
    if group is None or isinstance(group, str):
        return as_dataset(data, labels, None, ct, columns), group
    return as_dataset(data, labels, group, ct, columns), "group"


def _named_in(options: dict[str, Any]) -> list[str]:
    """The numeric columns that these settings name, which are not genes."""
    given = [options.get(keyword) for keyword in ("clinical", "covariates", "time")]
    return [name for one in given for name in np.ravel(np.array(one, dtype=object)) if isinstance(name, str)]


def _with_column(table: Dataset, name: str, given: Any) -> tuple[Dataset, str | None]:
    """The table, and the name of an annotation. `given` is that name, or one value for each sample."""
    if given is None or isinstance(given, str):
        return table, given
    cells = as_dataset(table, group=np.asarray(given) if table.samples_numbered else given).sample_info["group"]
    return replace(table, sample_info={**table.sample_info, name: cells}), name


def _model(model: Any, min_probability: float | None = None) -> "Model":
    from .prediction.model import Model
    from .stages.decision import check_min_probability

    if not isinstance(model, Model):
        raise RtldaError("The first argument must be a model, from fit() or load_model().")
    if min_probability is None:
        return model
    decision = replace(model.classifier.decision, min_probability=check_min_probability(min_probability))
    return replace(model, classifier=replace(model.classifier, chain=(*model.classifier.chain[:-1], decision)))


def _set_up(
    caller: Callable, table: Dataset, ks: Sequence[Any], group: str | None, own_folds: bool, options: dict[str, Any]
) -> "tuple[Study, list[Run]]":
    from .io.sheets.signature import terms_of
    from .io.sheets.variables import with_variables
    from .training.prepare import Request, prepare, runs_for

    table, options["batch"] = _with_column(table, "batch", options.get("batch"))
    if options.get("signature") is not None:
        options["signature"] = terms_of(options["signature"])
    request = Request.from_keywords(caller.__name__, options, list(inspect.signature(caller).parameters))
    study = prepare(with_variables(table, request.columns), request, group, own_folds)
    return study, runs_for(study, request, ks)
