"""Check a table and the user's settings against each other, and turn them into a `Study` and `Pipeline`s."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

from ..core import names
from ..core.errors import RtldaError, count
from ..core.settings import check_keywords, declared, flag_name, named_columns
from ..core.spelling import flag
from ..data.arrays import positions
from ..data.dataset import Dataset
from ..data.labels import require_labels
from ..findings import whole_table
from ..findings.associations import measurement_findings
from ..findings.confounding import possible_batch
from ..findings.finding import Finding
from ..findings.grouping import Grouping, group_samples
from ..findings.outliers import gross_outliers
from ..findings.profiles import Profiles
from ..findings.twins import all_twins
from ..metrics.positive import positive_class
from ..rules import make_rules, owners
from ..rules.base import Rule
from ..stages import make_stages, stage_settings, variables
from ..stages.base import Stage
from ..stages.clinical import Combine
from ..stages.cutoffs import CutoffName, cutoff_named
from ..stages.decision import NO_CALL
from ..stages.priors import Priors, parse_priors
from ..steps import select
from ..steps.batches import RemoveBatches
from ..steps.cycles import as_expression
from ..steps.select import GeneCount
from . import batches
from .pipeline import Pipeline
from .study import Study

GLANCE = 400  # genes; a gross outlier, or a dim array, shows in any of them
FEW_GROUPS = 5  # in a class
LEAST_TO_COMBINE = 4  # in each class, so that folds within folds still train on it


@dataclass(frozen=True)
class Request:
    """What `evaluate` and `fit` are both told. Each field means what the flag of that name does."""

    rules: list[Rule]
    stages: tuple[Stage, ...] = ()
    subject: str | None = None
    priors: Priors = "equal"
    cutoff: CutoffName = "corrected"
    calibrate: bool = True
    seed: int = 0
    group_pattern: str | None = None
    batch: str | None = None
    min_probability: float = 0.0
    positive: Any = None

    @property
    def columns(self) -> list[str]:
        """The annotations that the stages read."""
        return [name for stage in self.stages for name in named_columns(stage)]

    @classmethod
    def from_keywords(cls, function: str, keywords: dict[str, Any], others: Sequence[str] = ()) -> "Request":
        """`others` are the function's remaining keywords, among which a typo may find its match."""
        own = ["rule", *(one.name for one in fields(cls)[2:])]
        check_keywords(function, keywords, [*own, *owners(), *stage_settings(), *others])
        of_rule = {name: value for name, value in keywords.items() if name in owners()}
        of_stage = {name: _as_declared(name, value) for name, value in keywords.items() if name in stage_settings()}
        general = {name: value for name, value in keywords.items() if name in own and value is not None}
        _check_is_a_name("--subject", general.get("subject", ""))
        named = general.pop("rule", "rtlda")
        rule_names = [name.strip() for name in named.split(",")] if isinstance(named, str) else list(named)
        return cls(make_rules(rule_names, of_rule), make_stages(of_stage), **general)


def _as_declared(keyword: str, value: Any) -> Any:
    """A stage's setting that names columns takes one name, or several."""
    stage = stage_settings()[keyword]
    if value is None or not declared(stage)[keyword].column:
        return value
    columns = (value,) if isinstance(value, str) else tuple(value)
    for name in columns:
        _check_is_a_name(flag_name(stage, keyword), name)
    return columns


def _check_is_a_name(option: str, given: object) -> None:
    if not isinstance(given, str):
        raise RtldaError(f"{flag(option)} takes the names of columns, not their values.")


class Run(NamedTuple):
    study: Study
    pipelines: list[Pipeline]


def prepare(data: Dataset, request: Request, group: str | None = None, own_folds: bool = False) -> Study:
    """Arrange the rows as the rule needs them, find what belongs together, and look for leaks."""
    data = data.lift(*(name for name in (group, request.subject, request.batch) if name != "none"))
    raw = data = as_expression(data.lift(*named_columns(request.rules[0])))
    require_labels(data)
    if reserved := names.find(NO_CALL, data.classes):
        raise RtldaError(
            f"The class {reserved!r} could not be told from a sample that gets no call. Rename it with "
            f"{flag('--merge')}, or leave it out with {flag('--drop-class', reserved, quoted=True)}."
        )
    if len({type(rule).arrange for rule in request.rules}) > 1:
        raise RtldaError(
            "These rules do not all classify single samples, so they cannot be compared on the same folds."
        )
    data = request.rules[0].arrange(data, request.subject)
    require_labels(data)  # again, as arranging may drop samples

    subject = request.subject if data.unit == Dataset.unit else None
    clinical = [name for stage in request.stages if isinstance(stage, Combine) for name in stage.clinical]
    if clinical and data.values.ndim > 2:
        raise RtldaError(f"{flag('--clinical')} is for single samples. Curves over visits take {flag('--covariate')}.")
    gaps = variables.check(data, clinical)
    read = [names.find(name, list(data.sample_info)) or name for name in request.columns]
    grouping = group_samples(data, group, request.group_pattern, subject, read, twins_apart=own_folds)
    data = data.lift(*grouping.columns)  # a numeric id that was read as a gene
    plan = batches.plan(data, grouping, request.batch, request.rules, own_folds, may_group=group != "none")

    study = Study.of(plan.data, plan.grouping.groups)
    study = replace(
        study, grouped_by=plan.grouping.by, batch=plan.removed, notes=[*data.remarks, *grouping.notes, *gaps]
    )
    if plan.found:
        study = replace(study, unaware=replace(study.regrouped(grouping.groups), grouped_by=grouping.by, batch=None))
    elif not request.batch:
        study.notes.extend(possible_batch(data, grouping.groups, [*read, *grouping.shared]))
    study.findings.extend([*plan.findings, *_few_groups(study, plan.grouping)])
    study.require_per_class(2, "a rule")
    if clinical:
        study.require_per_class(LEAST_TO_COMBINE, flag("--clinical"))
    if whole_table.looks_preselected(study.sums, study.ratios):
        study.findings.append(whole_table.PRESELECTED)
    study.findings.extend(_of_samples(raw, data, grouping))
    if grouping.twins:
        apart = own_folds or group == "none"
        effect = "A twin in the training set makes the error too low" if apart else "Twins are held out together"
        study.findings.append(all_twins(data, grouping.twins, effect))
    return study


def _of_samples(raw: Dataset, data: Dataset, grouping: Grouping) -> Iterator[Finding]:
    """What the samples showed before they were arranged and filled in, as `data` is."""
    yield from whole_table.unlogged(raw)
    yield from whole_table.unmarked_cycles(raw)
    if raw.values.ndim == 2 and raw.genes:
        profiles = Profiles.of(raw, GLANCE)
        yield from gross_outliers(raw, profiles)
        if data.unit == Dataset.unit:
            yield from measurement_findings(data, profiles, positions(data.samples, raw.samples), grouping.groups)


def _few_groups(study: Study, grouping: Grouping) -> Iterator[Finding]:
    """Groupings that cross each other merge into few groups, and perhaps into too few."""
    if len(grouping.shared) < 2 or study.units_per_class.min() >= FEW_GROUPS:
        return
    merged = (
        f"Samples with the same {grouping.by} must be held out together, which leaves {count(grouping.count, 'group')}"
    )
    cure = f"{flag('--batch')} holds out each batch on its own, and trains without the patients who are in it."
    if study.units_per_class.min() < 2:
        raise RtldaError(f"{merged}: too few for folds that train on every class. {cure}")
    yield Finding("groups", [], f"{merged}. The error rests on so few folds, and is very uncertain. {cure}")


def runs_for(study: Study, request: Request, ks: Sequence[GeneCount]) -> list[Run]:
    """For each rule: the study as that rule takes it, and the requested procedure at each k."""
    runs = []
    for rule in request.rules:
        own, data = study, rule.restored(study.data)
        if data is not study.data:
            restored = Study.of(data)
            own = replace(study, data=restored.data, sums=restored.sums)
        runs.append(Run(own, _pipelines(own, request, rule, ks)))
    return runs


def _pipelines(study: Study, request: Request, rule: Rule, ks: Sequence[GeneCount]) -> list[Pipeline]:
    steps, selected_k = select.split_last(study.data.deferred)
    priors = parse_priors(request.priors, study.data.classes)
    cutoff, positive = cutoff_named(request.cutoff), positive_class(study.data.classes, request.positive)
    stages = tuple(stage.for_detecting(positive) for stage in request.stages)
    pipeline = Pipeline(
        rule,
        None,
        tuple(steps),
        priors,
        cutoff,
        request.calibrate,
        request.seed,
        min_probability=request.min_probability,
        stages=stages,
    )
    if study.batch:
        pipeline = replace(pipeline, steps=(RemoveBatches(study.batch),), batch=study.batch)
    pipeline.check(study.classes)
    pipeline = replace(pipeline, rule=rule.suited_to(study.data).with_cutoff(request.cutoff))
    if cutoff.by_rule and not rule.has_balanced_cutoff:
        study.notes.append(
            f"The classes share one covariance in this rule, so {flag('--cutoff', 'balanced')} leaves q1 = 1/2 and "
            f"changes nothing. {flag('--cutoff', 'equal-error')} evens the class errors."
        )

    study.findings.extend(Finding("table", [], warning) for warning in pipeline.rule.warnings)
    if rule.is_given:
        return [_with_given_genes(study, pipeline, len(request.rules) == 1 and any(ks))]

    genes = study.after(pipeline.steps, study.rows).genes
    sizes = []
    for k in ks:
        size = min(selected_k or rule.default_k or genes, genes) if k is None else select.parse_k(k, genes)
        if min(size or genes, genes) < rule.least_k:
            raise RtldaError(
                f"{flag('--rule', rule.name)} compares genes with each other, so it needs at least {rule.least_k}. "
                f"For fewer, use {flag('--rule', 'rtlda')}."
            )
        if size and rule.most_k and min(size, genes) > rule.most_k:
            study.notes.append(f"{flag('--rule', rule.name)} uses at most {rule.most_k} genes.")
            size = rule.most_k
        if size and size > genes:
            study.notes.append(select.too_many(size, genes))
            size = genes
        sizes.append(size)
    return [replace(pipeline, k=k) for k in dict.fromkeys(sizes)]


def _with_given_genes(study: Study, pipeline: Pipeline, has_idle_k: bool) -> Pipeline:
    if has_idle_k:
        raise RtldaError(f"A signature has its own genes, so {flag('--k')} has nothing to choose.")
    if not pipeline.calibrate:
        raise RtldaError("A signature's score is not a log odds, so it must be calibrated.")
    study.notes.append("If the signature was found on any of these samples, they flatter it.")
    return replace(pipeline, k=len(pipeline.rule.given_genes))
