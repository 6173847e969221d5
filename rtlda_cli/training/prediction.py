"""Classify new samples with a model."""

from dataclasses import dataclass
from typing import Any

from .. import names
from ..data.arrays import Array, indicator, number
from ..data.dataset import Dataset
from ..errors import RtldaError, listing
from ..spelling import flag
from ..steps.replay import Replay
from .classifier import score_columns
from .model import Model


@dataclass(eq=False)
class Prediction:
    """`columns` has sample, predicted, score, a p_<class> for each class, and class when that is known."""

    columns: dict[str, list]
    classes: list[str]
    warnings: list[str]
    notes: list[str]

    @property
    def scored(self) -> list[bool]:
        """For each sample with one of the model's classes as its label: whether the call is wrong."""
        pairs = zip(self.columns.get("class", []), self.columns["predicted"])
        return [label != call for label, call in pairs if label in self.classes]

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.columns)


def predict(model: Model, data: Dataset, replay: Replay, together: str | None = None) -> Prediction:
    data = model.replay(data.lift(together), replay)
    classifier, classes = model.classifier, model.classes
    labels = [names.find(label, classes) or label for label in data.labels]
    if unknown := sorted(set(labels) - {"", *classes}):
        replay.warnings.append(f"The model has no class {listing(unknown)}, so those samples are not scored.")
    ids, sets = data.samples, None
    if together:
        ids, labels, sets = _sets(data, labels, together)

    raw, added = classifier.scores(data.values, data.design, sets)
    probabilities = classifier.probabilities(raw + added)
    columns = {
        "sample": ids,
        "predicted": [classes[code] for code in (raw + added).argmax(axis=1)],
        "score": score_columns(classifier.pipeline, classes, raw, added)["score"],
        **{f"p_{name}": column for name, column in zip(classes, probabilities.T.tolist())},
    }
    if data.classes:
        columns["class"] = labels
    return Prediction(columns, classes, replay.warnings, data.notes)


def _sets(data: Dataset, labels: list[str], column: str) -> tuple[list[str], list[str], Array]:
    """The names and labels of sets known to share a class, and which rows are in each (sets x samples)."""
    keys = [key or sample for key, sample in zip(data.annotation(column, "--together"), data.samples)]
    shared: dict[str, set[str]] = {}
    for key, label in zip(keys, labels):
        shared.setdefault(key, set()).update({label} - {""})
    if mixed := [key for key, found in shared.items() if len(found) > 1]:
        raise RtldaError(f"{flag('--together', column)}: {listing(mixed)} has members labelled with different classes.")
    return list(shared), [min(found, default="") for found in shared.values()], indicator(number(keys), len(shared))
