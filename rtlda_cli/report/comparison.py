"""The parts of `evaluate`'s report that compare rows, and training sets of different sizes."""

from typing import Any

from ..validation.evaluation import Evaluation
from .document import Block, Table, Text, columns_of

MOST_PAIRS = 6  # those of four rows
Row = dict[str, Any]  # one of the JSON's results, with the `name` and the `heading` cells that stand for it


def _signed(estimate: float | None, bounds: list[float] | None) -> str:
    return "" if estimate is None or bounds is None else "{:+.3f} ({:+.3f} to {:+.3f})".format(estimate, *bounds)


def clear_pairs(evaluation: Evaluation, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Those of the JSON's `differences` in which one row is the better."""
    return [entry for entry in entries if evaluation.compared[entry["first"], entry["second"]].better]


def differences(entries: list[dict[str, Any]], clear: list[dict[str, Any]], results: list[Row]) -> list[Block]:
    """A table of pairs, and their verdicts. Of many pairs, it has those with the first row and those that differ."""
    if not entries:
        return []
    shown = [entry for entry in entries if len(entries) <= MOST_PAIRS or entry["second"] == 0 or entry in clear]
    rows = [
        {
            "First": results[entry["first"]]["name"],
            "Second": results[entry["second"]]["name"],
            "Balanced error": _signed(entry["balanced_error"], entry["intervals"]["balanced_error"]),
            "AUC": _signed(entry["auc"], entry["intervals"].get("auc")),
        }
        for entry in shown
    ]
    sentences = [entry["verdict"] for entry in entries if entry in clear or len(entries) == 1]
    if len(entries) > max(1, len(clear)):
        which = "any other pair" if clear else f"any of the {len(entries)} pairs"
        sentences.append(f"These data cannot tell which is better in {which}.")
    if len(shown) < len(entries):
        sentences.append("The JSON has every pair.")
    return [Table.of("Differences, first less second, with 95% intervals", columns_of(rows)), Text(" ".join(sentences))]


def learning_curves(results: list[Row]) -> list[Block]:
    with_curves = [result for result in results if "learning_curve" in result]
    rows = [
        {
            **result["heading"],
            "Training samples": f"{point['samples']:.0f}",
            "Balanced error": point["balanced_error"],
            "95% band": "{:.3f} to {:.3f}".format(*point["intervals"]["balanced_error"]),
            "AUC": point["auc"],
        }
        for result in with_curves
        for point in result["learning_curve"]
    ]
    if not rows:
        return []
    verdicts = [
        f"For {result['name']} the error is still falling: all training samples do clearly better than half of them."
        if result["still_falling"]
        else f"For {result['name']} the error has no clear fall between half of the training samples and all of them."
        for result in with_curves
    ]
    caution = "The curve says nothing reliable about larger studies, so it is not extended."
    return [Table.of("Learning curve", columns_of(rows)), Text(" ".join([*verdicts, caution]))]
