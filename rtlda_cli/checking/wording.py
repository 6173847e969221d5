"""Evidence as findings: what was seen, and what deals with it."""

from collections.abc import Iterator

import numpy as np

from ..core import names
from ..core.errors import count, listing
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..data.missing import MOSTLY_MISSING
from ..findings.associations import Association, Components, Variable
from ..findings.confounding import Confounding
from ..findings.kinds import names_a_batch, names_a_condition
from ..findings.outliers import Outlier
from ..findings.partitions import members
from ..findings.patients import PatientColumn
from ..findings.sex import SexCheck
from ..training.grouping import confounding_warning
from ..training.outlier_warning import evidence
from .labels import LabelCheck
from .result import Finding

MOST_EVIDENCE = 2  # measures for one outlier; a failed array is off in all of them
SMALLEST_P = 1e-10


def _drop(sample: str) -> str:
    return flag("--drop-sample", sample, quoted=True)


def _ids(data: Dataset, rows: Array) -> list[str]:
    return [data.samples[row] for row in rows]


def of_outliers(data: Dataset, outliers: list[Outlier]) -> Iterator[Finding]:
    """One for each sample, with the gross ones first."""
    for sample in (sample for sample, reason in data.left_out.items() if reason == MOSTLY_MISSING):
        message = f"{sample} had most of its values missing, so preprocess has left it out, as {_drop(sample)} would."
        yield Finding("outlier", [sample], message)
    by_sample: dict[str, list[Outlier]] = {}
    for outlier in sorted(outliers, key=lambda outlier: not outlier.gross):
        by_sample.setdefault(data.samples[outlier.row], []).append(outlier)
    for sample, own in by_sample.items():
        seen = "; and ".join(map(evidence, own[:MOST_EVIDENCE]))
        yield Finding("outlier", [sample], f"{sample} has {seen}. If it failed, leave it out with {_drop(sample)}.")


def of_labels(data: Dataset, checked: LabelCheck) -> Iterator[Finding]:
    for row in sorted(checked.rows, key=lambda row: -checked.position[row]):
        sample, label, other = data.samples[row], data.labels[row], data.classes[checked.other[row]]
        where = "and at or past the middle of"
        if checked.position[row] < 1:
            where = f"and {checked.position[row]:.0%} of the way to"
        yield Finding(
            "mislabelled",
            [sample],
            f"{sample} is labelled {label!r}, but scores as {other!r} when it is held out: {checked.z[row]:.1f} "
            f"standard deviations from its own class, {where} the other. Look up its record, and only if that is in "
            f"doubt, correct the label or use {_drop(sample)}.",
        )


def of_twins(data: Dataset, twins: list[Array]) -> Iterator[Finding]:
    for rows in twins:
        samples, labels = _ids(data, rows), sorted({data.labels[row] for row in rows} - {""})
        named = " and ".join(samples) if len(samples) == 2 else listing(samples)
        differ = f", though their labels differ ({listing(labels)})" if len(labels) > 1 else ""
        yield Finding(
            "twins",
            samples,
            f"{named} have nearly identical values{differ}. They are held out together unless you give "
            f"folds of your own. If one is a copy, leave it out with {_drop(samples[-1])}.",
        )


def of_patients(data: Dataset, patients: list[PatientColumn]) -> Iterator[Finding]:
    for column in patients:
        shared = members(column.groups)
        rows, option = np.sort(np.concatenate(shared)), flag("--group", column.name, quoted=True)
        why = "Its name says that it is the patient"
        if column.rank is not None:
            why = f"Such samples are more alike than {1 - column.rank:.1%} of unrelated pairs, as one patient's are"
        cure = "if it is the patient" if column.crosses else "as evaluate and fit do by default"
        yield Finding(
            "groups",
            _ids(data, rows),
            f"{count(len(rows), 'sample')} share their {column.name!r} with another, in {count(len(shared), 'group')}. "
            f"{why}. Hold them out together with {option}, {cure}.",
            column.name,
        )


def _annotated(data: Dataset, name: str) -> list[str]:
    return [sample for sample, cell in zip(data.samples, data.sample_info[name]) if cell]


def of_confounding(data: Dataset, found: Confounding) -> Finding:
    message = confounding_warning(found)
    if not found.separable:
        message += f" With such samples, give {flag('--batch', found.name, quoted=True)}."
    return Finding("confounded", _annotated(data, found.name), message, found.name)


def of_depth(data: Dataset, medians: dict[str, float]) -> Finding:
    shallow, *_, deep = sorted(medians, key=medians.__getitem__)
    return Finding(
        "confounded",
        [sample for sample, label in zip(data.samples, data.labels) if label in (shallow, deep)],
        f"The library size follows the class: its median is {medians[shallow]:,.0f} in {shallow!r} and "
        f"{medians[deep]:,.0f} in {deep!r}. A rule may learn that from the low counts, even per million. If the "
        f"classes were sequenced apart, give that column to {flag('--group')}, or thin the counts to one depth.",
    )


def of_association(data: Dataset, found: Association, components: Components) -> Finding:
    variable = found.variable
    what = f"The {variable.period} in {variable.name!r}" if variable.period else repr(variable.name)
    p_value = f"p = {found.p_value:.1g}" if found.p_value > SMALLEST_P else f"p < {SMALLEST_P:g}"
    if found.component is None:
        seen = (
            f"{what} follows the class: it explains {found.explained:.0%} of the variance in class membership "
            f"({p_value}), so a rule may learn it in place of the class."
        )
    else:
        within = " within the classes" if len(data.classes) > 1 else ""
        seen = (
            f"{what} explains {found.explained:.0%} of principal component {found.component + 1}{within} ({p_value}). "
            f"That component has {components.shares[found.component]:.0%} of the variance."
        )
    cure = _cure(variable)
    is_nuisance = names_a_batch(variable.name) or names.has_role(variable.name, "nuisance")
    if not data.classes and not (variable.is_numeric or variable.period or is_nuisance):
        cure = f"If it is the class, give {flag('--label-column', variable.name, quoted=True)}. {cure}"
    return Finding("confounded", _annotated(data, variable.name), f"{seen} {cure}", variable.name)


def _cure(variable: Variable) -> str:
    batch, group, clinical = (flag(name, variable.name, quoted=True) for name in ("--batch", "--group", "--clinical"))
    if variable.period in ("month", "year"):
        return f"Hold out each {variable.period} whole, with {group} and {flag('--group-pattern')}."
    if variable.period or (names_a_batch(variable.name) and not variable.is_numeric):
        return f"{batch} removes the differences between batches, and {group} holds each out whole."
    as_batch = "" if variable.is_numeric or names_a_condition(variable.name) else f" If it is a batch, give {batch}."
    return f"If it is known before the class is, {clinical} shows whether the genes add to it.{as_batch}"


def of_sex(data: Dataset, checked: SexCheck) -> Iterator[Finding]:
    for row in checked.rows:
        sample, recorded = data.samples[row], checked.recorded[row]
        seen = "; ".join(
            f"{marker} at {level[row]:.1f}, against a median of {np.nanmedian(level[checked.recorded == recorded]):.1f}"
            for marker, level in checked.markers.items()
            if not np.isnan(level[row])
        )
        other = "female" if recorded == "male" else "male"
        yield Finding(
            "sex",
            [sample],
            f"{sample} is recorded as {recorded} in {checked.column!r}, but looks {other}: {seen}. It may be another "
            f"patient's sample, or a mixture. Correct the record, or leave it out with {_drop(sample)}.",
            checked.column,
        )
