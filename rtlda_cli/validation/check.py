"""`check`: the order of the checks, and what it returns. Outliers come first, and take no part in the others."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from .. import __version__
from ..core import names
from ..core.errors import RtldaError, count, listing
from ..core.parallel import Workers
from ..core.spelling import command, flag
from ..data.arrays import Array, number, positions
from ..data.dataset import Dataset
from ..data.folds import group_table
from ..data.labels import MAX_CLASSES, class_codes
from ..findings import associations, outliers, sex
from ..findings.associations import Components, Variable
from ..findings.confounding import Confounding, find_confounding
from ..findings.finding import Finding, Kind
from ..findings.grouping import Grouping, group_samples
from ..findings.patients import find_patients
from ..findings.profiles import LEAST_SAMPLES, Profiles, most_variable
from ..findings.sex import SexCheck
from ..findings.twins import twin_findings
from ..steps.cycles import as_expression
from ..steps.preprocess import Preprocess, Preprocessed, complete
from ..steps.scale import FEW_GENES
from ..training.pipeline import check_seed
from ..training.study import Study
from . import label_check as labels

GENES = 3000  # that each sample is measured on
MOST_CELLS, LEAST_COMPARED = 2_000_000, 3000  # a larger table is cut to its most variable genes, to spare memory
HEADINGS: dict[Kind, str] = {
    "outlier": "Outliers",
    "mislabelled": "Labels in doubt",
    "twins": "Twins",
    "groups": "Patients",
    "confounded": "Batches and covariates",
    "sex": "Recorded sex",
}


@dataclass(eq=False)
class Check:
    """`skipped` says why a kind of finding was not looked for. The fields after `notes` are for figures."""

    data: Dataset
    profiles: Profiles
    findings: list[Finding] = field(default_factory=list)
    skipped: dict[Kind, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    components: Components | None = None
    shown: list[tuple[Variable, int]] = field(default_factory=list)  # each with the component that shows it best
    label_positions: Array | None = None  # for each sample: 0 is typical of its class, 1 of another, NaN is unscored
    sex: SexCheck | None = None

    def __repr__(self) -> str:
        return "\n".join(f"{one.kind}: {one.message}" for one in self.findings) or "No findings."

    def samples_of(self, *kinds: Kind) -> list[str]:
        """The samples in findings of these kinds."""
        return list(dict.fromkeys(sample for one in self.findings if one.kind in kinds for sample in one.samples))

    def to_dict(self) -> dict[str, Any]:
        return {
            "rtlda": __version__,
            "samples": len(self.data.samples),
            "genes": len(self.data.genes),
            "classes": self.data.classes,
            "left_out": self.data.left_out,
            "findings": [asdict(one) for one in self.findings],
            "skipped": self.skipped,
            "notes": self.notes,
        }


def check(data: Dataset, group: str | None, pattern: str | None, seed: int, workers: Workers) -> Check:
    check_seed(seed)
    # Steps that wait for the folds have not touched the values, and the check of the labels has a rule of its own.
    data = as_expression(replace(data.lift(None if group == "none" else group), deferred=[], selection=None))
    if np.isnan(data.values).all():
        raise RtldaError(f"There are no values to check. {command('inspect')} says what was read.")
    result = Check(data, Profiles.of(data, GENES))
    usable = _outliers(result)
    if usable.sum() < LEAST_SAMPLES:
        result.skipped |= dict.fromkeys(list(HEADINGS)[1:], f"It needs {LEAST_SAMPLES} sound samples.")
        return result

    table = _normalized(result, np.flatnonzero(usable))
    grouping = group_samples(table, group, pattern)
    result.findings += twin_findings(table, grouping.twins)
    result.findings += [found.finding(table) for found in grouping.patients]
    if len(table.genes) < FEW_GENES:
        result.skipped["twins"] = f"It needs {FEW_GENES} genes."
    if (group or pattern) and not grouping.patients:
        result.skipped["groups"] = f"The groups were given with {flag('--group-pattern' if pattern else '--group')}."
    confounded = find_confounding(table, grouping.groups)
    _annotations(result, table, grouping, confounded)
    _sex(result, usable)
    _labels(result, table, grouping.groups, confounded, seed, workers)
    result.findings.sort(key=lambda finding: list(HEADINGS).index(finding.kind))
    return result


def _outliers(result: Check) -> Array:
    """Returns the mask of the other samples."""
    found = outliers.find_outliers(result.data, result.profiles)
    result.findings += outliers.outlier_findings(result.data, found)
    if not result.profiles.can_compare:
        result.skipped["outlier"] = (
            f"Level, spread and distance need {LEAST_SAMPLES} samples and {FEW_GENES} genes that vary. "
            "Only depth and missing cells were looked at."
        )
    elif single := [name for name, size in result.data.class_sizes.items() if size == 1]:
        result.notes.append(f"A sample that is alone in its class is not judged by its distance: {listing(single)}.")
    usable = np.ones(len(result.data.samples), dtype=bool)
    usable[[outlier.row for outlier in found]] = False
    if found:
        result.notes.append("Outliers take no part in the other checks.")
    return usable


def _normalized(result: Check, rows: Array) -> Dataset:
    """These rows with no missing cell, and preprocessed if they are raw."""
    patients = [column.name for column in find_patients(result.data) if not column.part]
    table = result.data.lift(*patients)  # an id read as a gene
    most = max(LEAST_COMPARED, MOST_CELLS // len(rows))
    if len(table.genes) > most:
        table = table.take_genes(most_variable(table, result.profiles.scale, rows, most))
        result.notes.append(f"To spare memory, the table was first cut to its {most:,} most variable genes.")
    table = table.take_samples(rows)
    if table.is_transformed or len(table.genes) < FEW_GENES:
        return complete(table)
    try:
        table = Preprocess().run(table)
    except RtldaError:
        result.notes.append(
            f"No preset suits these values, so samples were compared as they are. If they need a log, run "
            f"{command('preprocess')} with a {flag('--preset')} first."
        )
        return complete(table)
    step = table.steps[-1]
    assert isinstance(step, Preprocessed)
    result.notes.append(
        f"Twins, patients and labels were judged on the {count(len(table.genes), 'gene')} that "
        f"{command('preprocess')} keeps with {flag('--preset', step.preset)}, which it picks for these values."
    )
    return table


def _annotations(result: Check, table: Dataset, grouping: Grouping, confounded: list[Confounding]) -> None:
    rows = positions(table.samples, result.data.samples)
    components = Components.none(len(rows))
    if result.profiles.can_compare:
        result.components = Components.of(result.profiles.standardized, rows)
        components = replace(result.components, scores=result.components.scores[rows])

    result.findings += [_with_samples(found.finding(), table) for found in confounded]
    measured = associations.measurement_findings(table, result.profiles, rows, grouping.groups)
    result.findings += [_with_samples(finding, table) for finding in measured]
    variables = associations.variables_of(table, skipped=grouping.columns)
    restated = [one for one in variables if associations.restates_the_class(one, table)]
    # The column that the labels were read from goes without saying.
    if reworded := [one.name for one in restated if table.sample_info[one.name] != table.labels]:
        result.notes.append(f"These annotations were taken to restate the class: {listing(reworded)}.")
    variables = [one for one in variables if one not in restated]
    if not variables and not result.samples_of("confounded"):
        result.skipped["confounded"] = (
            f"No annotation could be a batch or a covariate. {flag('--labels')} adds a sheet."
        )

    shown: dict[str, int | None] = {found.name: None for found in confounded}
    for found in associations.find_associations(table, variables, components, grouping.groups):
        if found.variable.name not in shown:
            result.findings.append(_with_samples(associations.association_finding(table, found, components), table))
            shown[found.variable.name] = found.component
    # For the figures, which have the outliers too.
    whole = associations.variables_of(result.data, skipped=[name for name in table.sample_info if name not in shown])
    result.shown = [(variable, shown[variable.name] or 0) for variable in whole]


def _with_samples(finding: Finding, table: Dataset) -> Finding:
    """A finding about a column, or about the classes, concerns every sample that has a value there."""
    cells = table.sample_info.get(finding.column or "class", table.labels)
    return replace(finding, samples=[sample for sample, cell in zip(table.samples, cells) if cell])


def _sex(result: Check, usable: Array) -> None:
    if not (column := sex.sex_column(result.data)):
        result.skipped["sex"] = "No annotation records the sex."
    elif not (probes := sex.marker_columns(result.data)):
        result.skipped["sex"] = f"Neither XIST nor a Y gene is among the genes. {flag('--genes')} adds their symbols."
    elif not (checked := sex.check_sex(result.data, result.profiles, column, probes, usable)).markers:
        result.skipped["sex"] = (
            f"Neither XIST nor the Y genes tell the sexes in {column!r} apart. There may be too few samples, the "
            "probes may not work, or the sheet may be out of step with the samples."
        )
    else:
        result.sex = checked
        result.findings += sex.sex_findings(result.data, checked)
        result.notes.append(f"The sex in {column!r} was checked against {' and '.join(checked.markers)}.")


def _labels(
    result: Check, table: Dataset, groups: Array, confounded: list[Confounding], seed: int, workers: Workers
) -> None:
    cells = np.array(table.labels)
    judged = [name for name in table.classes if len(set(groups[cells == name].tolist())) >= labels.LEAST_CLASS]
    if not 2 <= len(judged) <= MAX_CLASSES:
        needs = f"It needs 2 to {MAX_CLASSES} classes with {labels.LEAST_CLASS} independent samples each."
        result.skipped["mislabelled"] = needs if table.classes else _no_labels(table)
        return
    rows = np.flatnonzero(np.isin(cells, judged))
    if len(rows) < len(cells):
        unjudged = listing(np.delete(table.samples, rows))
        result.notes.append(f"These samples have no label, or too small a class for it to be checked: {unjudged}.")
        table = table.take_samples(rows)
    try:
        checked = labels.check_labels(Study.of(table, number(groups[rows])), seed, workers)
    except RtldaError as error:
        result.skipped["mislabelled"] = str(error)
        return
    result.label_positions = np.full(len(result.data.samples), np.nan)
    result.label_positions[positions(table.samples, result.data.samples)] = checked.position
    doubted = checked.rows
    for found in (found for found in confounded if found.learnable):
        batches = number(found.batches[rows])
        usual = group_table(class_codes(table), batches).argmax(axis=1)[batches]
        if len(excused := doubted[usual[doubted] == checked.other[doubted]]):
            doubted = np.setdiff1d(doubted, excused)
            result.notes.append(
                f"These samples score as the usual class of their {found.title}, which a rule can learn, so their "
                f"labels cannot be judged: {listing(np.take(table.samples, excused))}."
            )
    result.findings += labels.label_findings(table, checked, doubted)
    if len(doubted):
        result.notes.append(
            "Dropping or relabelling samples because the rule contradicts them, and then evaluating again, flatters "
            "the error: hard cases go out with the mistakes. Report the error with them in as well."
        )


def _no_labels(table: Dataset) -> str:
    if table.sample_info.keys() - {names.FILE}:
        return f"No annotation was taken for the class. {flag('--label-column')} names it."
    return f"There are no labels. {flag('--labels')} adds them."
