"""The report of `predict`."""

from ..core.errors import count
from ..prediction.predict import Prediction
from ..validation.result import records
from .document import Block, Document, Table, Text


def verdict(prediction: Prediction) -> list[str]:
    wrong = prediction.scored
    return [f"{sum(wrong)} of {count(len(wrong), 'labelled sample')} misclassified."] if wrong else []


def document(prediction: Prediction) -> Document:
    columns, classes, wrong = prediction.columns, prediction.classes, prediction.scored
    data: dict = {"classes": classes, "warnings": prediction.warnings, "predictions": records(columns)}
    if prediction.adjustment:
        data["adjustment"] = prediction.adjustment
    if wrong:
        data |= {"labelled": len(wrong), "errors": sum(wrong), "error": sum(wrong) / len(wrong)}
    rounded = {f"p_{name}": [f"{p:.3f}" for p in columns[f"p_{name}"]] for name in classes}
    meaning = f"A positive score means {classes[0]}." if len(classes) == 2 else "The score is the top class's lead."
    blocks: list[Block] = [Table.of("", columns | rounded), Text(" ".join([meaning, *verdict(prediction)]))]
    return Document("Predictions", blocks, data, columns, prediction.warnings)
