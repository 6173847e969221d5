"""Check a dataset and the user's settings against each other, and turn them into a `Study` and `Method`s."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from .. import names
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..errors import RtldaError, count, listing
from ..method import GeneCount, Method, Priors
from ..steps import covariates as covariate_step
from ..steps import missing, preprocess, scale, select, visits
from ..steps.labels import class_codes, require_labels
from . import leaks
from .folds import group_table, number
from .study import Study


@dataclass(eq=False)
class Problem:
    data: Dataset  # one row for each row of the study: a sample, or for growth curves a subject
    study: Study
    layout: visits.Layout | None
    covariates: covariate_step.Levels
    grouped_by: str | None
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def unit(self) -> str:
        return "subject" if self.layout else "sample"

    def require_per_class(self, least: int, purpose: str, cure: str = "") -> None:
        """Refuse a class with fewer than `least` independent samples or groups."""
        sizes = np.count_nonzero(group_table(self.study.codes, self.study.groups), axis=0)
        for name, size in zip(self.data.classes, sizes.tolist()):
            if size < least:
                what = f"{count(size, 'group')} (by {self.grouped_by}; --group none ignores them)"
                raise RtldaError(
                    f"Class {name!r} has {what if self.grouped_by else count(size, self.unit)}, and {purpose} "
                    f"needs {least}. {cure}Leave the class out with --drop-class {name!r}, or join it to "
                    "another with --merge."
                )


def arranged(data: Dataset, layout: visits.Layout | None) -> tuple[Dataset, visits.Layout | None, list[str]]:
    """Labelled rows with no missing cell: samples, or subjects when there is a layout."""
    require_labels(data)
    notes: list[str] = []
    if layout:
        data, layout, notes = visits.arrange(data, layout)
        if missing.has_missing(data.values):
            raise RtldaError("A subject has no value at all for some gene. Run rtlda preprocess first, to impute.")
    else:
        data = preprocess.complete(data)
        require_labels(data)
    return data, layout, notes


def prepare(
    data: Dataset,
    rule: str,
    group: str | None = None,
    subject: str | None = None,
    time: str | None = None,
    covariates: Sequence[str] = (),
    own_folds: bool = False,
) -> Problem:
    if rule != "growth" and (time or covariates):
        raise RtldaError("--time and --covariate belong to --rule growth.")
    data = data.lift(None if group == "none" else group, subject, *covariates)
    warnings = _scale_warning(data)
    data, layout, notes = arranged(data, visits.Layout(subject, time) if rule == "growth" else None)
    groups, grouped_by = _groups(data, group or (None if layout else subject))
    if grouped_by:
        notes.append(f"Samples with the same {grouped_by} are held out together ({groups.max() + 1} groups).")
    if pairs := leaks.twins(data.values):
        named = listing(f"{data.samples[i]} and {data.samples[j]}" for i, j in pairs)
        apart = own_folds or group == "none"
        cure = "A twin in the training set makes the error too low" if apart else "Twins are held out together"
        warnings.append(f"These samples are twins, with nearly identical values: {named}. {cure}.")
        for i, j in () if apart else pairs:
            groups[groups == groups[j]] = groups[i]
            grouped_by = grouped_by or "twin samples"
    levels = covariate_step.learn(data, list(covariates))
    study = Study.of(
        data.values,
        class_codes(data),
        number(groups),
        np.array(layout.times) if layout else None,
        covariate_step.design(data, levels) if levels else None,
    )
    problem = Problem(data, study, layout, levels, grouped_by, warnings, notes)
    problem.require_per_class(2, "a rule")
    _check_covariates(problem)
    if leaks.looks_preselected(study):
        warnings.insert(
            0,
            "Almost every gene in this table differs between the classes. If the genes were selected using these "
            "samples' labels, the estimated error is too low (optimistic). Start from the table of all genes.",
        )
    return problem


def _scale_warning(data: Dataset) -> list[str]:
    if data.preprocessing or len(data.genes) < scale.FEW_GENES:
        return []
    kind = scale.kind_of(data.values)
    if kind not in ("counts", "raw intensities"):
        return []
    command = "rtlda preprocess" + " --preset counts" * (kind == "counts")
    return [f"The values look like {kind}, but preprocess was skipped. Pipe them through {command} first."]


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


def _check_covariates(problem: Problem) -> None:
    F = problem.study.covariates
    for code, name in enumerate(problem.data.classes):
        own = None if F is None else F[problem.study.codes == code]
        if own is not None and (np.linalg.matrix_rank(own) < own.shape[1] or len(own) <= own.shape[1]):
            raise RtldaError(
                f"In class {name!r} the covariates are constant, repeat each other, or are too many for its "
                f"{len(own)} subjects. Use fewer --covariate options."
            )


def methods_for(problem: Problem, method: Method, ks: Sequence[GeneCount], priors: Priors) -> list[Method]:
    """`method` at each k, checked against the data."""
    method = replace(method, priors=parse_priors(priors, problem.data.classes))
    method.check(problem.study.classes)
    if problem.layout:
        times = len(problem.layout.times)
        method = replace(method, degree=1 if method.degree is None else int(method.degree))
        if (method.degree or 0) >= times:
            raise RtldaError(f"--degree {method.degree} is too high for {times} times. The most is {times - 1}.")
    if method.cutoff == "balanced" and not method.quadratic:
        problem.notes.append(
            "The classes share one covariance in this rule, so --cutoff balanced leaves q1 = 1/2 and changes "
            "nothing. --cutoff equal-error evens the class errors."
        )
    genes, selection = problem.study.genes, problem.data.selection
    sizes = []
    for k in ks:
        size = select.parse_k(min(selection["k"], genes) if k is None and selection else k, genes)
        if size and size > genes:
            problem.notes.append(select.too_many(size, genes))
        sizes.append(size and min(size, genes))
    return [replace(method, k=k) for k in dict.fromkeys(sizes)]


def parse_priors(priors: Priors, classes: list[str]) -> str | tuple[float, ...]:
    """ "equal", "sample", or one probability for each class from a mapping or 'ALL=0.9,AML=0.1'."""
    if isinstance(priors, str) and priors.lower() in ("equal", "sample"):
        return priors.lower()
    example = ",".join(f"{name}={1 / len(classes):.2g}" for name in classes)
    usage = f"Give --priors equal, sample, or a number above 0 for each class, as in {example}."
    if isinstance(priors, str):
        # Class names may hold commas, so cut at each '=' and then after the number that follows it.
        head, *parts = priors.split("=")
        numbers, _, following = zip(*(part.partition(",") for part in parts)) if parts else ((), (), ())
        pairs: list[tuple[str, object]] = list(zip([head, *following], numbers))
        if not parts or following[-1].strip():
            raise RtldaError(f"--priors {priors} cannot be read. {usage}")
    else:
        pairs = [(str(name), value) for name, value in priors.items()]
    weights = {}
    for name, value in pairs:
        if (found := names.find(name, classes)) is None:
            raise RtldaError(f"--priors names {name!r}, which is not a class. {usage}")
        try:
            weights[found] = float(str(value))
        except ValueError:
            raise RtldaError(f"--priors: {value!r} is not a number. {usage}") from None
    if len(weights) < len(classes) or not all(0 < weight < math.inf for weight in weights.values()):
        raise RtldaError(f"--priors needs every class. {usage}")
    total = sum(weights.values())
    return "equal" if len(set(weights.values())) == 1 else tuple(weights[name] / total for name in classes)
