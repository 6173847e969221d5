"""Classify new samples with a model."""

from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from ..core import names
from ..core.errors import OtherLaboratory, RtldaError, count, listing
from ..core.settings import check_choice
from ..core.spelling import flag
from ..data.arrays import Array, indicator, number
from ..data.dataset import Dataset
from ..stages.base import Cases, Scores
from ..stages.site import Site, adjust, share_of_rule
from ..steps.replay import Replay
from ..training.classifier import Classifier, score_columns
from . import cycles, shift
from .gene_matching import with_genes_restored
from .laboratory import at_own_levels, cohort_values, logged
from .model import Model
from .replay import check_direction, repeats_among, replayed
from .shift import Shift

Adjust = Literal["none", "cohort"]

LEAST_COHORT = 8  # samples; fewer say next to nothing of where the classes lie
LEAST_SHARE, LEAST_GENES = 0.03, 5  # of the rule, that the cohort must have
UNSETTLED = 0.15  # of the calls; simulated cohorts with every class seldom exceed it, and those of one class often do


@dataclass(eq=False)
class Prediction:
    """`columns` has sample, predicted, score, a p_<class> for each class, and class when that is known."""

    columns: dict[str, list]
    classes: list[str]
    warnings: list[str]
    notes: list[str]
    adjustment: dict[str, Any] | None = None  # share_of_rule, mix and boundary_sd

    @property
    def scored(self) -> list[bool]:
        """For each sample with one of the model's classes as its label: whether the call is wrong."""
        pairs = zip(self.columns.get("class", []), self.columns["predicted"])
        return [label != call for label, call in pairs if label in self.classes]

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.columns)


@dataclass(frozen=True, eq=False)
class Scored:
    """New samples and their scores (samples x classes, with the cutoff and the priors added)."""

    data: Dataset  # its rows are those that were scored: samples, subjects, or sets
    scores: Scores
    shift: Shift | None = None
    adjustment: Site | None = None

    def calls(self, model: Model) -> dict[str, list]:
        """The columns predicted, score and p_<class>."""
        classes, scores = model.classes, self.scores
        return {
            "predicted": [classes[code] for code in model.classifier.decision.calls(scores)],
            "score": score_columns(classes, scores.printed, scores.added)["score"],
            **{f"p_{name}": column for name, column in zip(classes, scores.probabilities.T.tolist())},
        }

    def adjustment_facts(self, classes: list[str]) -> dict[str, Any] | None:
        if (done := self.adjustment) is None:
            return None
        mix = dict(zip(classes, done.mix.tolist()))
        return {"share_of_rule": done.share_of_rule, "mix": mix, "boundary_sd": done.boundary_doubt}


def score_as_it_is(model: Model, data: Dataset, replay: Replay, together: str | None = None) -> Scored:
    """A shift is measured, but not refused. Raises `OtherLaboratory` for lacking genes or another scale."""
    data, classifier = replayed(model, data.lift(together), replay), model.classifier
    found = None
    if classifier.reference:
        found = shift.measure(classifier.reference, classifier.rule.gene_weights(), data.values, _patients(data))
    return replace(_scored(model, classifier, data, data.values, replay, together), shift=found)


def _scored(
    model: Model, classifier: Classifier, data: Dataset, values: Array, replay: Replay, together: str | None
) -> Scored:
    for stage in classifier.chain:
        stage.check(data, replay)
    rows, sets = _sets(data, model.classes, together) if together else (data, None)
    return Scored(rows, classifier.scores(values, replace(Cases.of(data), together=sets), data.design))


def score_adjusted(model: Model, data: Dataset, replay: Replay, together: str | None = None) -> Scored:
    """Each sample's scores depend on the other samples, but on no label."""
    classifier, option = model.classifier, flag("--adjust", "cohort")
    weights, reference = classifier.adjustable("--adjust", "cohort")
    if model.learned_steps:
        step = model.learned_steps[0].name
        raise RtldaError(f"{option} works on genes, so it cannot move a model with the step {step}.")
    if len(data.samples) < LEAST_COHORT:
        raise RtldaError(
            f"{option} needs at least {LEAST_COHORT} samples from the new laboratory, and got {len(data.samples)}."
        )
    data = model.restored(with_genes_restored(data.lift(together), model.raw_genes))
    check_direction(model, model.matched(data), replay, adjusting=True)
    replay.warnings += repeats_among(model, data)
    values_read = cycles.as_logs(data, model.steps) if replay.ct else data
    matched = model.matched(logged(values_read, model.steps, replay.ct, model.ignores_level))
    present, values = cohort_values(matched, model.steps, model.genes)
    unusable = len(set(model.raw_ids(model.genes)).intersection(matched.genes)) - len(present)
    data = replace(data, notes=matched.notes)
    del matched, values_read  # each is as large as the table
    share = share_of_rule(weights, reference, present)
    if share < LEAST_SHARE or len(present) < min(LEAST_GENES, len(model.genes)):
        raise RtldaError(_too_little_of(model, data, len(present), unusable, share))
    values = at_own_levels(values, reference.middle[present], data.samples)
    done = adjust(weights, reference, present, values)
    if done.unsettled > UNSETTLED:
        replay.warnings.append(
            "These samples do not show where the boundary between the classes lies, and the doubt about it could "
            f"change {done.unsettled:.0%} of the adjusted calls. The samples may be too few or nearly all of one "
            "class, or the classes may overlap here. More samples of every class would help."
        )
    values = np.zeros((len(values), len(model.genes)))
    return replace(_scored(model, classifier.at(done), data, values, replay, together), adjustment=done)


def _too_little_of(model: Model, data: Dataset, usable: int, unusable: int, share: float) -> str:
    """Why a cohort that has `usable` of the rule's genes, and `unusable` others, cannot move it."""
    message = (
        f"The new samples have {usable:,} of the model's {count(len(model.genes), 'gene')}, which carry "
        f"{max(share, 0):.0%} of the rule: too little for {flag('--adjust', 'cohort')}."
    )
    if unusable:
        message += f" That leaves out {count(unusable, 'gene')} whose values are all equal, or mostly missing."
    if usable + unusable < len(model.genes):
        message += (
            f" Its ids look like {listing(model.genes, 3)}; theirs like {listing(data.genes, 3)}. {flag('--genes')} "
            f"translates ids, and {flag('--shared-with')} trains a model on the genes that both have."
        )
    return message


def shift_message(found: Shift) -> str:
    return (
        "These samples seem to come from another laboratory or platform than the training samples: the rule's genes "
        f"are shifted by about {found.size:.1f} standard deviations, which is enough to change calls."
    )


def predict(model: Model, data: Dataset, replay: Replay, together: str | None, adjust: Adjust) -> Prediction:
    check_choice("--adjust", adjust, get_args(Adjust))
    if together and model.clinical:
        raise RtldaError(f"{flag('--together')} does not work with a model that has clinical variables.")
    scored = (score_adjusted if adjust == "cohort" else score_as_it_is)(model, data, replay, together)
    if scored.shift and scored.shift.changes_calls:
        if not replay.any_scale:
            raise OtherLaboratory(
                f"{shift_message(scored.shift)} Move the model to them with {flag('--adjust', 'cohort')}, or use it "
                f"as it is with {flag('--any-scale', True)}."
            )
        replay.warnings.append(shift_message(scored.shift))

    data, classes = scored.data, model.classes
    labels = known_labels(data, classes)
    if unknown := sorted(set(labels) - {"", *classes}):
        replay.warnings.append(f"The model has no class {listing(unknown)}, so those samples are not scored.")
    columns = {"sample": data.samples, **scored.calls(model)}
    if data.classes:
        columns["class"] = labels
    facts = scored.adjustment_facts(classes)
    notes = [*data.notes, adjustment_note(facts)] if facts else data.notes
    return Prediction(columns, classes, replay.warnings, notes, facts)


def adjustment_note(facts: dict[str, Any]) -> str:
    mix = ", ".join(f"{name} {share:.0%}" for name, share in facts["mix"].items())
    return (
        f"The model was moved to these samples without their labels, so each call depends on the other samples. "
        f"Their genes carry {facts['share_of_rule']:.0%} of the rule. The estimated mix is {mix}. The boundary is "
        f"known to within {facts['boundary_sd']:.2f} standard deviations of a class, and the probabilities allow "
        "for that."
    )


def known_labels(data: Dataset, classes: list[str]) -> list[str]:
    """The labels, in the model's spelling where it has such a class."""
    return [names.find(label, classes) or label for label in data.labels]


def _patients(data: Dataset) -> int:
    """At most how many independent samples there are."""
    columns = [cells for name, cells in data.sample_info.items() if names.has_role(name, "subject") and all(cells)]
    return min([len(data.samples), *(len(set(cells)) for cells in columns)])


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
