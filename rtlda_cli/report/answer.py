"""What `evaluate` and `validate` both open with: the answer in words, and each measure beside its interval.

A result here is one of the JSON's, and results come by the name that a reader knows them by.
"""

from typing import Any

from ..core.errors import shorten
from .document import Block, Table, Text, columns_of
from .wording import bounds_text

Results = dict[str, dict[str, Any]]

MEASURES = {
    "error": "Error",
    "balanced_error": "Balanced error",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "Positive predictive value",
    "npv": "Negative predictive value",
    "auc": "AUC",
    "brier": "Brier score",
}
SHORT = MEASURES | {"ppv": "PPV", "npv": "NPV"}
MOST_SIDE_BY_SIDE = 3  # results; more go one under another, with fewer measures
LONGEST_NAME = 30  # of a class, in a sentence


def how_often(result: dict[str, Any], measure: str = "error") -> str:
    """'15% (95% interval 4% to 26%)'."""
    low, high = result["intervals"][measure]
    return f"{result[measure]:.0%} (95% interval {low:.0%} to {high:.0%})"


def second_sentence(data: dict[str, Any], results: list[dict[str, Any]]) -> str:
    """Whatever undermines the error. If nothing does, what a locked boundary reached, if there is one."""
    chance, doubts = 1 - 1 / len(data["classes"]), []
    with_every_class = [result for result in results if result["better_than_chance"] is not None]
    if with_every_class and not any(_beats(result, chance) for result in with_every_class):
        doubts.append("these data do not show that it does better than chance")
    if len(with_every_class) < len(results):
        doubts.append("not every class was tested")
    if uncalled := max(result["no_call"] for result in results):
        doubts.append(f"{'up to ' * (len(results) > 1)}{uncalled:.0%} get no call")
    if data["warnings"]:
        doubts.append(f"the warning{'s' * (len(data['warnings']) > 1)} below may undermine this")
    if doubts:
        return f" But {', and '.join(doubts)}."
    if "target" not in data or len(results) > 1:
        return ""
    rates = (f"{name} is {how_often(results[0], name)}" for name in ("sensitivity", "specificity"))
    return f" For {shorten(data['positive'], LONGEST_NAME)}, the {' and the '.join(rates)}."


def _beats(result: dict[str, Any], chance: float) -> bool:
    intervals = result["intervals"]
    return intervals["balanced_error"][1] < chance or intervals.get("auc", [0])[0] > 0.5


def with_interval(result: dict[str, Any], measure: str, digits: int = 3) -> str:
    if result.get(measure) is None:
        return ""
    bounds = result["intervals"].get(measure)
    return f"{result[measure]:.{digits}f}" + (f" ({bounds_text(bounds, digits)})" if bounds else "")


def measures(data: dict[str, Any], results: Results, names: list[str]) -> Table:
    """Those of the measures `names` that the results have."""
    names = [name for name in names if any(name in result for result in results.values())]
    at = f" at a prevalence of {data['prevalence']:g}" if data["prevalence"] else ""
    title = f"For detecting {shorten(data['positive'], LONGEST_NAME)}{at}, with 95% intervals"
    p_values = {name: result["p_value"] for name, result in results.items() if result.get("p_value")}
    if len(results) > MOST_SIDE_BY_SIDE:
        few = (
            ["error", "balanced_error", "auc"]
            if len(data["classes"]) > 2
            else ["error", "sensitivity", "specificity", "auc"]
        )
        rows = [
            {"": name}
            | {SHORT[one]: with_interval(result, one, 2) for one in [*few, *(["ppv", "npv"] if at else [])]}
            | ({"p-value": result["p_value"]} if p_values else {})
            for name, result in results.items()
        ]
        return Table.of(title, columns_of(rows))
    rows = [
        {"Measure": MEASURES[one]} | {name: with_interval(own, one) for name, own in results.items()} for one in names
    ]
    return Table.of(title, columns_of(rows + ([{"Measure": "p-value", **p_values}] if p_values else [])))


def parts(title: str, results: Results, key: str) -> list[Block]:
    """For each result, a table of the subgroups or batches under `key`."""
    tables: list[Block] = []
    for name, result in results.items():
        rows = [
            {title: part, "Samples": own["samples"]}
            | {SHORT[one]: with_interval(own, one, 2) for one in ("error", "sensitivity", "specificity")}
            | {"AUC": None if own["auc"] is None else f"{own['auc']:.2f}"}
            for part, own in result.get(key, {}).items()
        ]
        if rows:
            tables.append(Table.of(f"By {title}" + f": {name}" * (len(results) > 1), columns_of(rows)))
    return tables


def without_calls(results: Results) -> list[Block]:
    sentences = [
        f"No call for {result['no_call']:.0%} of the samples ({name})"
        + ("." if result["error_of_calls"] is None else f"; {result['error_of_calls']:.1%} of the calls were wrong.")
        for name, result in results.items()
        if result["no_call"]
    ]
    counted = "The measures above are of all samples, each by the class that it leans to."
    return [Text(" ".join([*sentences, counted]))] if sentences else []
