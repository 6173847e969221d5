"""Test a saved model on a labelled cohort. Every score is made before any label is looked at."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import __version__
from ..core.errors import OtherLaboratory, RtldaError, count, listing
from ..core.spelling import command, flag
from ..data.arrays import Array, indicator, positions
from ..data.dataset import Dataset
from ..data.labels import require_labels
from ..findings.grouping import group_samples
from ..findings.twins import all_twins
from ..metrics import clinic
from ..metrics.cohort import as_cohort, cohort_measures
from ..metrics.errors import without_calls
from ..metrics.held_out import HeldOut
from ..metrics.positive import positive_class
from ..prediction import predict as prediction
from ..prediction.laboratory import known_labels
from ..prediction.model import Model
from ..prediction.predict import Scored
from ..prediction.verdict import Adjust, remedy
from ..stages import base
from ..stages.base import Cases, Scores
from ..stages.target import Boundary
from ..steps.replay import Replay


@dataclass(frozen=True, eq=False)
class Outcome:
    """One way of using the model. `scored` has every sample; `held` has the `rows` that are in one of its classes."""

    scored: Scored
    rows: Array
    held: HeldOut
    model: Model
    positive: int
    prevalence: float | None
    rows_by: dict[str, Array]  # of `held`, for each subgroup

    @property
    def adjust(self) -> Adjust:
        return self.scored.adjust

    @property
    def probabilities(self) -> Array:
        return self.scored.scores.probabilities[self.rows]

    @property
    def samples(self) -> list[str]:
        return [self.scored.data.samples[row] for row in self.rows]

    @property
    def _contrasts(self) -> Array:
        """For each true class (rows), the difference of scores that is shown.

        With two classes it is the positive one's against the other. With more, it is its own against the others' mean.
        """
        classes = self.held.classes
        own = (classes * np.eye(classes) - 1) / (classes - 1)
        return own[[self.positive, self.positive]] if classes == 2 else own

    @property
    def sample_log_odds(self) -> Array:
        return (self.held.scores[0] * self._contrasts[self.held.codes]).sum(axis=1)

    @property
    def training_log_odds(self) -> tuple[Array, Array] | None:
        """Each class's held-out mean and standard deviation, if the model has them on a scale that compares."""
        classifier = self.model.classifier
        summary = classifier.reference.held_out if classifier.reference else None
        if summary is None or self.model.stage_columns:
            return None
        temperature, contrasts = classifier.calibration.temperature, self._contrasts
        means = base.run(classifier.chain[1:], Scores.of(summary.means / temperature), Cases({}, self.rows[:0]))
        variances = ((contrasts @ summary.covariance) * contrasts).sum(axis=1)
        return (means.ratios * contrasts).sum(axis=1), np.sqrt(variances.clip(0)) / temperature

    def _log_odds_summary(self) -> dict[str, dict[str, Any]]:
        found, training = {}, self.training_log_odds
        for c in np.unique(self.held.codes):
            own = self.sample_log_odds[self.held.codes == c]
            found[self.model.classes[c]] = {
                "mean": float(own.mean()),
                "sd": float(own.std(ddof=1)) if len(own) > 1 else None,
                "training_mean": float(training[0][c]) if training else None,
                "training_sd": float(training[1][c]) if training else None,
            }
        return found

    @cached_property
    def _measured(self) -> dict[str, Any]:
        classes, held, scored = self.model.classes, self.held, self.scored
        doubt = scored.adjustment["boundary_sd"] if scored.adjustment else 0.0
        samples, shift = self.samples, scored.shift
        subgroups = {
            name: clinic.at_prevalence(clinic.of_subgroup(held, held, rows, self.positive, doubt), self.prevalence)
            for name, rows in self.rows_by.items()
        }
        return {
            "adjust": self.adjust,
            **clinic.at_prevalence(
                cohort_measures(held, self.probabilities, classes, self.positive, doubt), self.prevalence
            ),
            **({"subgroups": subgroups} if subgroups else {}),
            **without_calls(np.array(scored.reasons)[self.rows] != "", held.calls[0] != held.codes),
            "misclassified": [samples[i] for i in np.flatnonzero(held.calls[0] != held.codes)],
            "log_odds": self._log_odds_summary(),
            "shift": None if shift is None else {"size": shift.size, "changes_calls": shift.changes_calls},
            "adjustment": scored.adjustment,
        }

    def to_dict(self) -> dict[str, Any]:
        """Its entry in the JSON's results. Each key is also an attribute."""
        return dict(self._measured)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(type(self), name) or name not in self._measured:
            raise AttributeError(f"A result has no {name!r}. The keys of to_dict() are its measures.")
        return self._measured[name]


@dataclass(eq=False)
class Validation:
    """What `validate` returns: a result for the model as it is, adjusted, or both."""

    model: Model
    results: list[Outcome]
    positive: int
    grouped_by: str | None
    labelled: Dataset  # the samples that were measured
    warnings: list[str]
    notes: list[str]
    by: str | None = None

    def to_dict(self) -> dict[str, Any]:
        model, held = self.model, self.results[0].held
        return {
            "rtlda": __version__,
            "samples": len(held.codes),
            "patients": held.units,
            "group": self.grouped_by,
            "classes": model.classes,
            "positive": model.classes[self.positive],
            "prevalence": self.results[0].prevalence,
            "by": self.by,
            **({"target": {boundary.rate: boundary.wanted}} if (boundary := model.classifier.stage(Boundary)) else {}),
            "rule": model.classifier.pipeline.rule.name,
            "genes": len(model.genes),
            **({"clinical": model.clinical_columns} if model.clinical else {}),
            "training_sizes": dict(zip(model.classes, model.class_sizes)),
            "left_out": self.labelled.left_out,
            "warnings": self.warnings,
            "notes": self.notes,
            "results": [result.to_dict() for result in self.results],
        }

    def prediction_columns(self) -> dict[str, list]:
        """Every call, of unlabelled samples too: one row for each result and sample."""
        tables = [self._calls(result) for result in self.results]
        return {name: [cell for table in tables for cell in table[name]] for name in tables[0]}

    def _calls(self, result: Outcome) -> dict[str, list]:
        data = result.scored.data
        return {
            "sample": data.samples,
            "adjust": [result.adjust for _ in data.samples],
            "class": known_labels(data, self.model.classes),
            **result.scored.calls(),
            "reason": result.scored.reasons,
        }

    def predictions(self) -> Any:
        """`prediction_columns` as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.prediction_columns())


def validate(
    model: Model,
    data: Dataset,
    replay: Replay,
    adjust: Adjust | None,
    group: str | None,
    group_pattern: str | None,
    positive: object,
    prevalence: float | None = None,
    by: str | None = None,
) -> Validation:
    clinic.check_prevalence(prevalence)
    boundary = model.classifier.stage(Boundary)
    detected = boundary.positive if boundary and positive is None else positive_class(model.classes, positive)
    data = data.lift(None if group == "none" else group, replay.subject, by)
    if not data.classes:
        require_labels(data)  # for its advice: one class is enough here, and so are some of the labels
    scored = _score(model, data, replay, adjust)

    # Genes may have been dropped on the way, and patients are best known by all of them.
    are_samples = scored[0].data.unit == Dataset.unit
    cohort = data if are_samples else scored[0].data
    labels = known_labels(cohort, model.classes)
    codes = positions(labels, model.classes)
    rows = np.flatnonzero(codes >= 0)
    warnings = [*replay.warnings, *_label_warnings(labels, model.classes)]
    unusable = {
        sample: f"the model has no class {label}" if label else "no label"
        for sample, label, code in zip(cohort.samples, labels, codes)
        if code < 0
    }
    labelled = cohort.without_samples(unusable)
    subject = replay.subject if are_samples else None
    grouping = group_samples(labelled, group, group_pattern, subject, model.clinical_columns)
    if grouping.twins:
        effect = "That makes the intervals too narrow" if group == "none" else "The intervals count them as one patient"
        warnings.append(all_twins(labelled, grouping.twins, effect).message)

    notes = list(scored[-1].notes)
    warnings += scored[-1].summary
    if scored[-1].adjustment and len(set(labels)) == 1:
        warnings.append(
            "Adjusting can hardly tell a laboratory's shift from a class when all samples are of one class, so the "
            f"adjusted calls are less often right. {command('adapt')} with samples of known class does better."
        )
    if model.clinical:
        variables = listing(model.clinical_columns, len(model.clinical_columns))
        notes.append(f"The model combines its genes with clinical variables ({variables}), and is measured as a whole.")
    rows_by = clinic.subgroups_of(labelled, by)
    results = [
        Outcome(
            one,
            rows,
            as_cohort(_ratios(one, codes)[rows], codes[rows], grouping.groups),
            model,
            detected,
            prevalence,
            rows_by,
        )
        for one in scored
    ]
    return Validation(
        model,
        results,
        detected,
        grouping.by,
        labelled.with_labels(known_labels(labelled, model.classes)),
        list(dict.fromkeys(warnings)),
        notes,
        by,
    )


def _ratios(scored: Scored, codes: Array) -> Array:
    """A sample that could not be scored leans, barely, to a wrong class."""
    wrong = -np.finfo(float).eps * indicator(codes, len(scored.model.classes)).T
    return np.where(scored.is_unscored[:, None], wrong, scored.scores.ratios)


def _score(model: Model, data: Dataset, replay: Replay, adjust: Adjust | None) -> list[Scored]:
    """As it is, adjusted, or both. The expression values decide which, never the results."""
    if adjust not in (None, "none"):
        return [prediction.score(model, data, replay, adjust)]
    attempt = replace(replay, warnings=[], unscored={})
    try:
        as_it_is = prediction.score(model, data, attempt, "none")
    except OtherLaboratory as obstacle:
        if adjust == "none":
            raise OtherLaboratory(f"{obstacle} {remedy(model, len(data.samples))}") from None
        return [_only_adjusted(model, data, replay, obstacle)]
    replay.warnings += attempt.warnings
    if as_it_is.shift and as_it_is.shift.changes_calls:
        shifted = prediction.shift_message(as_it_is.shift)
    elif np.mean(np.array(as_it_is.objections) != "") > 0.5:
        shifted = "Most of these samples are unlike the training samples, as another laboratory's would be."
    else:
        return [as_it_is]
    if adjust == "none":
        replay.warnings.append(f"{shifted} {remedy(model, len(data.samples))}")
        return [as_it_is]
    try:
        adjusted = prediction.score(model, data, replay, "cohort")
    except RtldaError as refusal:
        replay.warnings.append(f"{shifted} The model is shown only as it is. {refusal}")
        return [as_it_is]
    replay.warnings.append(f"{shifted} The model is shown as it is, and adjusted to them. Adjusting used no labels.")
    return [as_it_is, adjusted]


def _only_adjusted(model: Model, data: Dataset, replay: Replay, obstacle: OtherLaboratory) -> Scored:
    try:
        adjusted = prediction.score(model, data, replay, "cohort")
    except RtldaError as refusal:
        raise RtldaError(f"{obstacle} The model cannot be adjusted to them either. {refusal}") from None
    cause = str(obstacle).partition(". ")[0]  # its advice has just been followed
    replay.warnings.append(f"{cause}. So the model is shown only adjusted to them. Adjusting used no labels.")
    return adjusted


def _label_warnings(labels: list[str], classes: list[str]) -> list[str]:
    unknown = sorted(set(labels) - {"", *classes})
    absent = [name for name in classes if name not in labels]
    warnings = []
    if unknown:
        example = flag("--merge", f"{(absent or classes)[0]}={unknown[0]}", quoted=True)
        advice = (
            f"Its classes are {listing(classes, 20)}. To give a label the model's name for it, write as in {example}."
        )
        if absent == classes:
            raise RtldaError(f"The model has none of the classes {listing(unknown)}. {advice}")
        strangers = count(sum(label in unknown for label in labels), "sample")
        warnings.append(f"The model has no class {listing(unknown)}, so the measures leave out {strangers}. {advice}")
    if absent == classes:
        raise RtldaError(f"None of the samples that could be classified has a label. Check {flag('--labels')}.")
    if absent:
        warnings.append(f"No sample is of class {listing(absent)}, so the measures describe only the other classes.")
    return warnings
