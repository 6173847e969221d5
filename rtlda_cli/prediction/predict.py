"""Classify new samples with a model: as it is, moved to their cohort, or each alone."""

from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np

from ..core import names
from ..core.errors import OtherLaboratory, RtldaError, listing
from ..core.settings import check_choice
from ..core.spelling import flag
from ..data.arrays import Array, indicator, number, picked, positions
from ..data.dataset import Dataset
from ..stages.base import Cases, Scores
from ..stages.decision import NO_CALL
from ..stages.site import Stranger
from ..steps import scale
from ..steps.replay import OTHER_SCALE, Replay
from ..training.classifier import score_columns
from . import laboratory, shift, verdict
from .laboratory import known_labels
from .model import Model
from .replay import replayed
from .shift import Shift
from .verdict import Adjust


@dataclass(eq=False)
class Prediction:
    """`columns` has sample, predicted, score, a p_<class> for each class, class when that is known, and reason.

    `scored` says for each sample with one of the model's classes as its label whether its top class is another.
    """

    columns: dict[str, list]
    classes: list[str]
    scored: list[bool]
    warnings: list[str]
    notes: list[str]
    adjustment: dict[str, Any] | None = None  # share_of_rule, mix and boundary_sd

    @property
    def no_call(self) -> float:
        return float(np.mean([bool(reason) for reason in self.columns["reason"]]))

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.columns)


@dataclass(frozen=True, eq=False)
class Scored:
    """New samples and their scores. `objections` are the reasons not to trust each one's scores, or "" for none."""

    model: Model  # as it was used
    adjust: Adjust
    data: Dataset  # its rows are those that were scored: samples, subjects, or sets
    scores: Scores
    objections: list[str]
    is_unscored: Array  # the sample's own values could not be used at all
    shift: Shift | None = None

    @property
    def reasons(self) -> list[str]:
        """Why each row gets no call, or ""."""
        decision = self.model.classifier.decision
        is_doubtful = decision.is_doubtful(self.scores.probabilities)
        return [reason or decision.doubt * doubtful for reason, doubtful in zip(self.objections, is_doubtful.tolist())]

    def is_wrong(self, codes: Array) -> Array:
        """By the class that each row leans to, so that withholding calls never lowers an error."""
        return (self.model.classifier.decision.calls(self.scores) != codes) | self.is_unscored

    def calls(self) -> dict[str, list]:
        """The columns predicted, score and p_<class>. A probability that cannot be trusted is left out."""
        classes, scores = self.model.classes, self.scores
        calls, printed = (
            self.model.classifier.decision.calls(scores),
            score_columns(classes, scores.printed, scores.added),
        )
        return {
            "predicted": [NO_CALL if reason else classes[code] for code, reason in zip(calls, self.reasons)],
            "score": [None if unscored else x for x, unscored in zip(printed["score"], self.is_unscored)],
            **{
                f"p_{name}": [None if objection else p for p, objection in zip(column, self.objections)]
                for name, column in zip(classes, scores.probabilities.T.tolist())
            },
        }

    @property
    def adjustment(self) -> dict[str, Any] | None:
        if self.adjust != "cohort" or not (site := self.model.site):
            return None
        mix = dict(zip(self.model.classes, site.mix.tolist()))
        return {"share_of_rule": site.share_of_rule, "mix": mix, "boundary_sd": site.boundary_doubt}

    @property
    def notes(self) -> list[str]:
        if not (facts := self.adjustment):
            return self.data.notes
        mix = ", ".join(f"{name} {share:.0%}" for name, share in facts["mix"].items())
        return [
            *self.data.notes,
            f"The model was moved to these samples without their labels, so each call depends on the other samples. "
            f"Their genes carry {facts['share_of_rule']:.0%} of the rule. The estimated mix is {mix}. The boundary is "
            f"known to within {facts['boundary_sd']:.2f} standard deviations of a class, and the probabilities allow "
            "for that.",
        ]

    @property
    def summary(self) -> list[str]:
        return verdict.summary(self.model, self.data.samples, self.reasons, self.adjust != "none")


def score(model: Model, data: Dataset, replay: Replay, adjust: Adjust, together: str | None = None) -> Scored:
    """No label is looked at. As it is, a shift is only measured, and lacking genes raise `OtherLaboratory`."""
    check_choice("--adjust", adjust, get_args(Adjust))
    data, seen = data.lift(together), None
    if adjust == "none":
        taken, seen = replayed(model, data, replay)
    elif adjust == "cohort":
        _require_a_cohort(model, len(data.samples))
        unknown = np.full(len(data.samples), -1)
        model, taken, seen = laboratory.moved(model, data, unknown, replay, to_keep=False)
    else:
        stranger, taken = laboratory.each_alone(model, data, replay)
        model = replace(model, classifier=model.classifier.at(stranger))

    for stage in model.classifier.chain:
        stage.check(taken, replay)
    unscored = [replay.unscored.get(sample, "") for sample in taken.samples]
    unlike = verdict.unlike(model, seen) if seen else ["" for _ in unscored]
    resting = verdict.resting_on_few(model, data, taken, adjust)
    objections = [next(filter(None, reasons), "") for reasons in zip(unscored, unlike, resting)]
    if replay.any_scale and objections != unscored:
        named = listing(sample for sample, reason in zip(taken.samples, objections) if reason)
        replay.warnings.append(f"Samples that are unlike the training samples were called all the same: {named}.")
        objections = unscored
    if len(objections) > 1 and set(objections) == {OTHER_SCALE} and adjust == "none":
        raise scale.refusal(taken.samples, "their genes lie much further apart, or much closer, than in training")

    is_unscored, found_shift = np.array(unscored) != "", _shift(model, taken, objections)
    rows, sets = _sets(taken, model.classes, together) if together else (taken, None)
    if sets is not None:
        objections = [max((objections[i] for i in np.flatnonzero(members)), key=bool) for members in sets]
        is_unscored = sets @ is_unscored > 0
    scores = model.classifier.scores(taken.values, replace(Cases.of(taken), together=sets), taken.design)
    return Scored(model, adjust, rows, scores, objections, is_unscored, found_shift)


def _require_a_cohort(model: Model, samples: int) -> None:
    if samples < verdict.LEAST_COHORT and not model.why_fixed:
        raise RtldaError(
            f"{flag('--adjust', 'cohort')} needs at least {verdict.LEAST_COHORT} samples from the new laboratory, and "
            f"got {samples}. {verdict.remedy(model, samples)}"
        )


def _shift(model: Model, taken: Dataset, objections: list[str]) -> Shift | None:
    """For a model that is used as it was trained: that of the samples that would be called, or of all if none would."""
    classifier, rows = model.classifier, np.flatnonzero(np.array(objections) == "")
    if not classifier.reference or model.site or classifier.stage(Stranger):
        return None
    rows = rows if len(rows) else np.arange(len(objections))
    mean = np.isin(np.arange(len(objections)), rows) @ taken.values / len(rows)
    return shift.measure(classifier.reference, classifier.gene_weights, mean[None], _patients(taken, rows))


def shift_message(found: Shift) -> str:
    return (
        "These samples seem to come from another laboratory or platform than the training samples: the rule's genes "
        f"are shifted by about {found.size:.1f} standard deviations, which is enough to change calls."
    )


def predict(model: Model, data: Dataset, replay: Replay, together: str | None, adjust: Adjust) -> Prediction:
    if together and model.stage_columns:
        raise RtldaError(
            f"{flag('--together')} gives one call for several samples, and this model needs each one's own "
            f"{listing(model.stage_columns)}."
        )
    try:
        scored = score(model, data, replay, adjust, together)
        if scored.shift and scored.shift.changes_calls and not all(scored.objections):
            if not replay.any_scale:
                raise OtherLaboratory(f"{shift_message(scored.shift)} {flag('--any-scale', True)} calls them anyway.")
            replay.warnings.append(shift_message(scored.shift))
    except OtherLaboratory as obstacle:
        raise OtherLaboratory(f"{obstacle} {verdict.remedy(model, len(data.samples))}") from None

    data, classes = scored.data, model.classes
    labels = known_labels(data, classes)
    if unknown := sorted(set(labels) - {"", *classes}):
        replay.warnings.append(f"The model has no class {listing(unknown)}, so those samples are not scored.")
    columns = {"sample": data.samples, **scored.calls(), **({"class": labels} if data.classes else {})}
    codes = positions(labels, classes)
    wrong = scored.is_wrong(codes)[codes >= 0].tolist()
    warnings = [*replay.warnings, *scored.summary]
    return Prediction(columns | {"reason": scored.reasons}, classes, wrong, warnings, scored.notes, scored.adjustment)


def _patients(data: Dataset, rows: Array) -> int:
    """At most how many of these rows are independent."""
    columns = [picked(cells, rows) for name, cells in data.sample_info.items() if names.has_role(name, "subject")]
    return min([len(rows), *(len(set(cells)) for cells in columns if all(cells))])


def _sets(data: Dataset, classes: list[str], column: str) -> tuple[Dataset, Array]:
    """A row with a name and a label for each set known to share a class, and who is in each (sets x samples)."""
    keys = [key or sample for key, sample in zip(data.annotation(column, "--together"), data.samples)]
    shared: dict[str, set[str]] = {}
    for key, label in zip(keys, known_labels(data, classes)):
        shared.setdefault(key, set()).update({label} - {""})
    if mixed := [key for key, found in shared.items() if len(found) > 1]:
        raise RtldaError(f"{flag('--together', column)}: {listing(mixed)} has members labelled with different classes.")
    rows = Dataset(np.empty((len(shared), 0)), list(shared), [], notes=data.notes)
    return rows.with_labels([min(found, default="") for found in shared.values()]), indicator(number(keys), len(shared))
