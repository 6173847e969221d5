"""Check a table and the user's settings against each other, and turn them into a `Study` and `Pipeline`s."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from ..data import batches
from ..data.dataset import Dataset
from ..data.labels import class_codes, require_labels
from ..errors import RtldaError
from ..rules import make_rule, owners
from ..rules.base import Rule
from ..settings import check_keywords
from ..spelling import command, flag
from ..steps import scale, select
from ..steps.batches import RemoveBatches
from ..steps.kinds import UNLOGGED, kind_of
from ..steps.select import GeneCount
from . import leaks
from .grouping import confounding_warnings, group_samples
from .pipeline import Cutoff, Pipeline, Priors
from .priors import parse_priors
from .study import Study


@dataclass(frozen=True)
class Request:
    """What `evaluate` and `fit` are both told. Each field means what the flag of that name does."""

    rule: Rule
    subject: str | None = None
    priors: Priors = "equal"
    cutoff: Cutoff = "corrected"
    calibrate: bool = True
    seed: int = 0
    group_pattern: str | None = None
    batch: str | None = None

    @classmethod
    def from_keywords(cls, function: str, keywords: dict[str, Any], others: Sequence[str] = ()) -> "Request":
        """`others` are the function's remaining keywords, among which a typo may find its match."""
        own = [one.name for one in fields(cls)]
        check_keywords(function, keywords, [*own, *owners(), *others])
        of_rule = {name: value for name, value in keywords.items() if name not in own}
        general = {name: value for name, value in keywords.items() if name in own and value is not None}
        return cls(make_rule(general.pop("rule", "rtlda"), of_rule), **general)


def prepare(data: Dataset, request: Request, group: str | None = None, own_folds: bool = False) -> Study:
    """Arrange the rows as the rule needs them, find what belongs together, and look for leaks."""
    data = data.lift(None if group == "none" else group, request.subject, request.batch)
    warnings = _scale_warning(data)
    require_labels(data)
    data = request.rule.arrange(data, request.subject)
    require_labels(data)  # again, as arranging may drop samples

    if request.batch:
        data = _in_batches(data, request.batch)

    subject = request.subject if data.unit == Dataset.unit else None
    grouping = group_samples(data, group or subject, request.group_pattern, own_folds)
    data = data.lift(*grouping.columns)  # a numeric id that was read as a gene
    confounded = confounding_warnings(data, grouping, removed=request.batch)
    warnings = [*confounded, *warnings, *grouping.warnings]
    notes = [*data.remarks, *grouping.notes]

    study = replace(Study.of(data, grouping.groups), grouped_by=grouping.by, warnings=warnings, notes=notes)
    study.require_per_class(2, "a rule")
    if leaks.looks_preselected(study):
        warnings.insert(len(confounded), leaks.PRESELECTED)
    return study


def _in_batches(data: Dataset, column: str) -> Dataset:
    if data.values.ndim > 2 or select.split_last(data.deferred)[0]:
        raise RtldaError(f"{flag('--batch')} works on single samples and their genes, with a linear rule.")
    batches.check_batches(data, column, class_codes(data))
    return batches.refilled(data, column)


def _scale_warning(data: Dataset) -> list[str]:
    if data.steps or len(data.genes) < scale.FEW_GENES:
        return []
    kind = kind_of(data.values)
    if kind not in UNLOGGED:
        return []
    return [
        f"The values look like {kind}, but preprocess was skipped. Pipe them through {command('preprocess')} first."
    ]


def pipelines_for(study: Study, request: Request, ks: Sequence[GeneCount]) -> list[Pipeline]:
    """The requested procedure at each k."""
    steps, selected_k = select.split_last(study.data.deferred)
    priors = parse_priors(request.priors, study.data.classes)
    pipeline = Pipeline(request.rule, None, tuple(steps), priors, request.cutoff, request.calibrate, request.seed)
    if request.batch:
        pipeline = replace(pipeline, steps=(RemoveBatches(request.batch),), batch=request.batch)
    pipeline.check(study.classes)
    pipeline = replace(pipeline, rule=request.rule.suited_to(study.data).with_cutoff(request.cutoff))
    if request.cutoff == "balanced" and not request.rule.has_balanced_cutoff:
        study.notes.append(
            f"The classes share one covariance in this rule, so {flag('--cutoff', 'balanced')} leaves q1 = 1/2 and "
            f"changes nothing. {flag('--cutoff', 'equal-error')} evens the class errors."
        )

    genes = study.after(pipeline.steps, study.rows).genes
    sizes = []
    for k in ks:
        size = min(selected_k, genes) if k is None and selected_k else select.parse_k(k, genes)
        if size and size > genes:
            study.notes.append(select.too_many(size, genes))
            size = genes
        sizes.append(size)
    return [replace(pipeline, k=k) for k in dict.fromkeys(sizes)]
