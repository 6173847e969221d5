"""The functions behind the commands. Each takes a `Dataset`, a DataFrame or an array, with samples in rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .data.dataset import Dataset
from .errors import RtldaError
from .io.frames import as_dataset
from .method import Cutoff, EpmcMethod, GeneCount, Method, Priors, RuleName

if TYPE_CHECKING:
    from .evaluation.summary import Evaluation
    from .model import Model, Prediction

# Each function imports what it needs, so that a stage of a pipe does not pay for the others.


def preprocess(
    data: Any,
    labels: Any = None,
    *,
    preset: str = "dudoit",
    floor: float | str | None = None,
    ceiling: float | str | None = None,
    min_fold: float | str | None = None,
    min_range: float | str | None = None,
    log: int | str | None = None,
    standardize: str | None = None,
) -> Dataset:
    """Impute, clip, filter, log and standardize. A setting overrides the preset's; "none" turns it off."""
    from .steps.preprocess import run

    limits = {"floor": floor, "ceiling": ceiling, "min_fold": min_fold, "min_range": min_range}
    return run(as_dataset(data, labels), preset, log=log, standardize=standardize, **limits)


def select(
    data: Any, labels: Any = None, *, k: int | str, subject: str | None = None, time: str | None = None
) -> Dataset:
    """Mark the k genes with the largest BW ratio. With `time`, a gene is ranked over all its visits."""
    from .steps import preprocess, ranking, select, visits
    from .steps.labels import class_codes, require_labels

    table = as_dataset(data, labels).lift(subject, time)
    require_labels(table)
    rows = table = preprocess.complete(table)
    require_labels(table)
    if time:
        rows = visits.arrange(table, visits.Layout(subject, time))[0]
    if (size := select.parse_k(k, len(table.genes))) is None:
        raise RtldaError("--k auto belongs to evaluate and fit, which can choose k by cross-validation.")
    width = rows.values.shape[1] // len(rows.genes)
    ranker = ranking.Ranker(ranking.Centred(rows.values, width), class_codes(rows))
    return select.run(table, ranker.ratios(), size)


def evaluate(
    data: Any,
    labels: Any = None,
    *,
    k: GeneCount | Sequence[GeneCount] = None,
    cv: int | None = None,
    repeats: int = 1,
    folds: Any = None,
    group: Any = None,
    epmc: EpmcMethod = "smoothed",
    permutations: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
    **rule_options: Any,
) -> "Evaluation":
    """Cross-validate the whole procedure: leave-one-out, unless `cv` or `folds` is given.

    `folds` has a fold number for each sample, in one column for each repeat, or is a function
    from the sample ids to that. `group` is the name of an
    annotation, or one value for each sample. `rule_options` are those of `fit`.
    """
    from .evaluation.assessment import assess
    from .evaluation.schemes import scheme_for
    from .evaluation.summary import Evaluation
    from .io.frames import as_folds
    from .parallel import Workers

    ks = k.split(",") if isinstance(k, str) else [k] if np.ndim(k) == 0 else list(k)  # type: ignore[arg-type]
    problem, methods = _set_up(data, labels, ks, group, folds is not None, **rule_options)
    samples = problem.data.samples  # only now known: they may be subjects, and empty arrays are gone
    given = None if folds is None else as_folds(folds(samples) if callable(folds) else folds, samples)
    scheme = scheme_for(problem, cv, repeats, methods[0].seed, given)
    with Workers(jobs, scheduler) as workers:
        results = assess(problem, methods, scheme, epmc, permutations, workers)
    return Evaluation(problem, scheme, results, permutations)


def fit(data: Any, labels: Any = None, *, k: GeneCount = None, group: Any = None, **rule_options: Any) -> "Model":
    """Fit a model on all samples.

    `rule_options` are rule, ridge, lam, nu, degree, subject, time, covariates, priors, cutoff, calibrate
    and seed. Each means what the flag of that name does; `lam` is --lambda.
    """
    from .model import Model

    problem, (method,) = _set_up(data, labels, [k], group, False, **rule_options)
    return Model.fit(problem, method)


def predict(
    model: "Model",
    data: Any,
    labels: Any = None,
    *,
    together: str | None = None,
    impute_missing: bool = False,
    any_scale: bool = False,
    subject: str | None = None,
    time: str | None = None,
) -> "Prediction":
    """Replay the model's steps on raw samples and classify them. Genes are matched by id."""
    return model.predict(as_dataset(data, labels), together, impute_missing, any_scale, subject, time)


def _set_up(
    data: Any,
    labels: Any,
    ks: Sequence[Any],
    group: Any,
    own_folds: bool,
    *,
    rule: RuleName = "rtlda",
    ridge: float | None = None,
    lam: float | None = None,
    nu: float | None = None,
    degree: int | None = None,
    subject: str | None = None,
    time: str | None = None,
    covariates: Sequence[str] = (),
    priors: Priors = "equal",
    cutoff: Cutoff = "priors",
    calibrate: bool = True,
    seed: int = 0,
) -> tuple[Any, list[Method]]:
    from .evaluation.problem import methods_for, prepare

    if group is None or isinstance(group, str):
        table = as_dataset(data, labels)
    else:
        table, group = as_dataset(data, labels, group=group), "group"
    covariates = [covariates] if isinstance(covariates, str) else covariates
    problem = prepare(table, rule, group, subject, time, covariates, own_folds)
    method = Method(rule, None, ridge, lam, nu, degree, "equal", cutoff, calibrate, seed)
    return problem, methods_for(problem, method, ks, priors)
