"""The report of `predict`."""

from ..core.errors import count
from ..prediction.predict import Prediction
from ..validation.result import records
from .document import Block, Document, Table, Text


def verdict(prediction: Prediction) -> list[str]:
    wrong = prediction.scored
    if not wrong:
        return []
    counted = " One without a call counts by the class that it leans to." if prediction.no_call else ""
    return [f"{sum(wrong)} of {count(len(wrong), 'labelled sample')} misclassified.{counted}"]


def document(prediction: Prediction) -> Document:
    columns, classes, wrong = prediction.columns, prediction.classes, prediction.scored
    data: dict = {"classes": classes, "warnings": prediction.warnings, "predictions": records(columns)}
    data["no_call"] = prediction.no_call
    if prediction.adjustment:
        data["adjustment"] = prediction.adjustment
    if wrong:
        data |= {"labelled": len(wrong), "errors": sum(wrong), "error": sum(wrong) / len(wrong)}
    shown = {name: cells for name, cells in columns.items() if name != "reason" or prediction.no_call}
    shown |= {f"p_{name}": ["" if p is None else f"{p:.3f}" for p in columns[f"p_{name}"]] for name in classes}
    shown["score"] = [None if p is None else x for x, p in zip(columns["score"], columns[f"p_{classes[0]}"])]
    meaning = f"A positive score means {classes[0]}." if len(classes) == 2 else "The score is the top class's lead."
    blocks: list[Block] = [Table.of("", shown), Text(" ".join([meaning, *verdict(prediction)]))]
    return Document("Predictions", blocks, data, columns, prediction.warnings)
