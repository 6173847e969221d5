"""Check a table and the user's settings against each other, and turn them into a `Study` and `Pipeline`s."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from .. import names
from ..data.arrays import Array, flat, number
from ..data.dataset import Dataset
from ..data.labels import require_labels
from ..errors import listing
from ..rules import make_rule, owners
from ..rules.base import Rule
from ..settings import check_keywords
from ..spelling import command, flag
from ..steps import scale, select
from ..steps.select import GeneCount
from . import leaks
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
    data = data.lift(None if group == "none" else group, request.subject)
    warnings = _scale_warning(data)
    require_labels(data)
    data = request.rule.arrange(data, request.subject)
    require_labels(data)  # again, as arranging may drop samples

    notes = list(data.remarks)
    groups, grouped_by = _groups(data, group or (request.subject if data.unit == Dataset.unit else None))
    if grouped_by:
        notes.append(f"Samples with the same {grouped_by} are held out together ({groups.max() + 1} groups).")
    if pairs := leaks.twins(flat(data.values)):
        named = listing(f"{data.samples[i]} and {data.samples[j]}" for i, j in pairs)
        apart = own_folds or group == "none"
        cure = "A twin in the training set makes the error too low" if apart else "Twins are held out together"
        warnings.append(f"These samples are twins, with nearly identical values: {named}. {cure}.")
        for i, j in () if apart else pairs:
            groups[groups == groups[j]] = groups[i]
            grouped_by = grouped_by or "twin samples"

    study = replace(Study.of(data, groups), grouped_by=grouped_by, warnings=warnings, notes=notes)
    study.require_per_class(2, "a rule")
    if leaks.looks_preselected(study):
        warnings.insert(0, leaks.PRESELECTED)
    return study


def _scale_warning(data: Dataset) -> list[str]:
    if data.steps or len(data.genes) < scale.FEW_GENES:
        return []
    kind = scale.kind_of(data.values)
    if kind not in ("counts", "raw intensities"):
        return []
    cure = f"{command('preprocess')} {flag('--preset', 'counts')}" if kind == "counts" else command("preprocess")
    return [f"The values look like {kind}, but preprocess was skipped. Pipe them through {cure} first."]


def _groups(data: Dataset, group: str | None) -> tuple[Array, str | None]:
    """Each sample's group, and the annotation that gave them: the one named, or a patient id that repeats."""
    own = np.arange(len(data.samples))
    if group == "none":
        return own, None
    for name in [group] if group else [name for name in data.sample_info if names.has_role(name, "subject")]:
        column = data.annotation(name, "--group")
        groups = number([names.same(value) or row for row, value in enumerate(column)])
        # GEO sometimes stores the class itself under "individual" or "subject".
        if groups.max() < own[-1] and (group or column != data.labels):
            return groups, name
    return own, None


def pipelines_for(study: Study, request: Request, ks: Sequence[GeneCount]) -> list[Pipeline]:
    """The requested procedure at each k."""
    steps, selected_k = select.split_last(study.data.deferred)
    priors = parse_priors(request.priors, study.data.classes)
    pipeline = Pipeline(request.rule, None, tuple(steps), priors, request.cutoff, request.calibrate, request.seed)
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
