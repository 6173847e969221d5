"""The parts of `evaluate`'s report that compare rows, and training sets of different sizes."""

from typing import Any

from .document import Block, Table, Text, columns_of

Row = dict[str, Any]  # one of the JSON's results, with the `name` and the `heading` cells that stand for it


def _signed(estimate: float | None, bounds: list[float] | None) -> str:
    return "" if estimate is None or bounds is None else "{:+.3f} ({:+.3f} to {:+.3f})".format(estimate, *bounds)


def differences(entries: list[dict[str, Any]], results: list[Row]) -> list[Block]:
    rows = [
        {
            "First": results[entry["first"]]["name"],
            "Second": results[entry["second"]]["name"],
            "Balanced error": _signed(entry["balanced_error"], entry["intervals"]["balanced_error"]),
            "AUC": _signed(entry["auc"], entry["intervals"].get("auc")),
            "Verdict": entry["verdict"],
        }
        for entry in entries
    ]
    return [Table.of("Differences, first less second, with 95% intervals", columns_of(rows))] if rows else []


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
