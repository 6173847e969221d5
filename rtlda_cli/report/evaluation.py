"""The report of `evaluate`: the answer, and what a referee asks next."""

from typing import Any

from ..core.errors import count, listing
from ..core.settings import reported
from ..io import inputs
from ..rules.base import Rule
from ..validation.evaluation import Evaluation
from . import answer, combination, comparison, genes, provenance
from .document import Block, Document, Table, Text, columns_of
from .wording import (
    NAMED_WHEN_LEFT_OUT,
    bounds_text,
    flow,
    left_out_sentences,
    methods_blocks,
    participants,
    plain_number,
    sizes_text,
)

MEASURES = ["error", "balanced_error", "sensitivity", "specificity", "ppv", "npv", "auc"]
MOST_WRONG, LETTERS_IN_A_CELL = 8, 120
EPMC = {
    "smoothed": "from how close the held-out samples came to the boundary",
    "hyodo": "by Hyodo's formula (2.4)",
    "rmt": "by the random-matrix formula",
}


def document(evaluation: Evaluation, command: str | None = None) -> Document:
    """With the `command`, the full report: figures and a methods paragraph too."""
    history = inputs.provenance()
    plain, unit = evaluation.to_dict(), evaluation.data.unit
    rules = [results[0].pipeline.rule for results in evaluation.by_rule.values()]
    data: dict[str, Any] = plain | {"results": _named(evaluation, plain["results"])}
    results, sizes = data["results"], evaluation.data.class_sizes
    named = {result["name"]: result for result in results}
    measures = answer.measures(data, named, MEASURES)
    # Hyodo's Table 5 is what leave-one-out of his rule is compared with.
    is_table_5 = evaluation.scheme.leaves_one_out and data["rule"] == "rtlda" and "clinical" not in data
    is_asked_more = data["prevalence"] or data["permutations"] or "target" in data
    pairs = data.get("differences", [])
    compared = comparison.differences(pairs, comparison.clear_pairs(evaluation, pairs), results)
    samples = f"{count(data['samples'], unit)} ({sizes_text(sizes, form='{} {}')})"
    blocks: list[Block] = [
        Text(f"{samples}; {count(data['genes'], 'gene')}. {_settings(data, rules)}"),
        *([] if command else map(Text, left_out_sentences(data["left_out"], NAMED_WHEN_LEFT_OUT))),
        *(_errors(data) if is_table_5 else []),
        *([measures] if is_asked_more or not is_table_5 else []),
        *answer.without_calls(named),
        *answer.parts("batch", named, "by_batch"),
        *answer.parts(data["by"] or "", named, "subgroups"),
        *([Text(data["verdict"])] if "clinical" in data else compared[1:]),
        *comparison.learning_curves(results),
        *(Text(f"Note: {note}", "note") for note in data["notes"]),
    ]
    details: list[Block] = [
        *([] if measures in blocks else [measures]),
        *([] if is_table_5 else _errors(data)),
        Text(_legend(data, unit)),
        *(compared if "clinical" in data else compared[:1]),
        *_combinations(results),
        *_learned(results),
    ]
    if command:
        from .evaluation_figures import drawings
        from .figures import inline

        details += [flow(data["left_out"], sizes, unit), *participants(evaluation.data)]
        details += [inline(evaluation, draw) for draw in drawings(evaluation)]
    details += _mistakes(data, sizes)
    if data["genes"] > 1:
        of_genes = results[evaluation.results.index(evaluation.gene_results[0])]
        details += _genes(of_genes, data["classes"], 20 if command else 10)
    if command:
        from .methods import paragraph

        details += methods_blocks(paragraph(evaluation, provenance.sentences(history)), command)
        details += provenance.blocks(history)
    title = f"{' and '.join(rule.title for rule in rules)}, {data['scheme']}"
    columns = columns_of([_flat(result, data) for result in results])
    return Document(
        title, blocks, plain | {"provenance": history}, columns, data["warnings"], _answer(data, unit), details
    )


def _answer(data: dict[str, Any], unit: str) -> str:
    results = [result for result in data["results"] if result.get("uses", "both") == "both"]
    what = "combination" if "clinical" in data else "rule"
    errors, (lows, highs) = [result["error"] for result in results], zip(*(result["interval"] for result in results))
    often = f"The {what} is wrong for about {answer.how_often(results[0])} of new {unit}s"
    if len(results) > 1:
        often = (
            f"In its {len(results)} versions, the {what} is wrong for about {min(errors):.0%} to {max(errors):.0%} of "
            f"new {unit}s (95% intervals from {min(lows):.0%} to {max(highs):.0%})"
        )
    baseline = f"against {data['baseline_error']:.0%} for always calling the largest class"
    return f"{often}, {baseline}.{answer.second_sentence(data, results)}"


def _mistakes(data: dict[str, Any], sizes: dict[str, int]) -> list[Block]:
    results, blocks = data["results"], []
    averaged = ", mean of the repeats" if data["repeats"] > 1 else ""
    for result in results[: 1 if len(sizes) == 2 and "clinical" not in data else None]:
        rows = [[name, *map(_samples, row)] for name, row in zip(sizes, result["confusion"])]
        header = ["True class", *(f"called {name}" for name in sizes)]
        blocks.append(Table(f"Confusion table{averaged}, {result['name']}", header, rows))
    wrong = [
        {
            **one["heading"],
            "Balanced error": one["balanced_error"],
            "Brier": one["brier"],
            "Misclassified": _some(one["misclassified"]),
        }
        for one in results
    ]
    return [*blocks, Table.of("Other measures", columns_of(wrong))]


def _named(evaluation: Evaluation, entries: list[dict[str, Any]]) -> list[comparison.Row]:
    rows = []
    for result, entry in zip(evaluation.results, entries):
        heading = {"Rule": result.rule, "k": result.k} if evaluation.has_several_rules else {"k": result.k}
        if result.uses:
            heading = {"Uses": result.uses} | heading
        rows.append(entry | {"name": evaluation.name_of(result), "heading": heading})
    return rows


def _combinations(results: list[dict[str, Any]]) -> list[Block]:
    both = [result for result in results if result.get("uses") == "both"]
    return combination.blocks(both[0]["combination"]) if len(both) == 1 else []


def _samples(mean: float) -> str:
    """A number of samples, which as a mean over repeats may not be whole."""
    return f"{round(mean, 2):g}"


def _settings(data: dict[str, Any], rules: list[Rule]) -> str:
    priors = data["priors"]
    if not isinstance(priors, str):
        priors = ", ".join(f"{name} {prior:.3g}" for name, prior in priors.items())
    settings = {name: value for rule in rules for name, value in reported(rule).items()}
    given = "".join(f"; {name} {plain_number(value)}" for name, value in settings.items())
    given += "".join(f"; boundary for a {rate} of {value:g}" for rate, value in data.get("target", {}).items())
    return f"Priors: {priors}{'; cutoff: ' + data['cutoff'] if data['cutoff'] != 'priors' else ''}{given}."


def _errors(data: dict[str, Any]) -> list[Table]:
    epmc = "EPMC (optimistic)" if any(result["epmc_optimistic"] for result in data["results"]) else "EPMC"
    two, overall, by_class = len(data["classes"]) == 2, [], []
    for result in data["results"]:
        row = dict(result["heading"])
        for name, own in result["by_class"].items():
            held_out = f"{own['error']:.3f} ({_samples(own['errors'])}/{own['size']})"
            estimate = f"{own['epmc']:.3f}"
            row |= {f"{name} {epmc}": estimate, f"{name} held-out": held_out} if two else {}
            rates = {"Sensitivity": own["sensitivity"], "Specificity": own["specificity"]}
            by_class.append({**result["heading"], "Class": name, epmc: estimate, "Held-out": held_out, **rates})
        overall.append(row | {"Error": result["error"], "95% interval": bounds_text(result["interval"])})
    tables = [Table.of("How often the rule is wrong", columns_of(overall))]
    return tables if two else [*tables, Table.of("By class", columns_of(by_class))]


def _legend(data: dict[str, Any], unit: str) -> str:
    repeated = " Counts are means over the repeats, and Misclassified means wrong in at least half of them."
    batches = (
        " Each batch was classified by a rule from the other batches, moved to it without its labels. The intervals "
        "count patients, not laboratories: the next laboratory may differ as much as the batches do."
    )
    return (
        f"k is the number of genes, chosen again in every fold. Held-out is the share of a class that was "
        f"misclassified when left out of training. EPMC estimates the chance that a new {unit} of that class is "
        f"misclassified, {EPMC[data['results'][0]['epmc_method']]}. The interval is for the true error of the rule "
        f"fitted on all {unit}s.{repeated if data['repeats'] > 1 else ''}{batches if data['batch'] else ''}"
    )


def _some(samples: list[str]) -> str:
    """As many as suit a cell."""
    most = min(MOST_WRONG, LETTERS_IN_A_CELL // max(map(len, samples), default=1))
    return listing(samples, max(1, most)) or "none"


def _learned(results: list[dict[str, Any]]) -> list[Table]:
    tuned = [
        {
            **result["heading"],
            "Setting": name,
            "On all samples": plain_number(choice["final"]),
            "In the folds": ", ".join(f"{value} (x{times})" for value, times in choice["folds"].items()),
        }
        for result in results
        for name, choice in result["tuning"].items()
    ]
    balance = [{**result["heading"], **result["balance"]} for result in results if result["balance"]]
    titled = [
        ("Chosen by inner cross-validation", tuned),
        ("Balanced cutoff on all samples: q1 = M1/M2", balance),
    ]
    return [Table.of(title, columns_of(rows)) for title, rows in titled if rows]


def _genes(result: dict[str, Any], classes: list[str], most: int) -> list[Block]:
    columns = columns_of(result["top_genes"][:most])
    columns["stability"] = [f"{share:.0%}" for share in columns["stability"]]
    title = f"Top genes of the rule fitted on all samples, {result['name']}"
    stability = "Stability is the share of folds that chose the gene."
    if top := result["stability_top"]:
        stability = (
            f"The rule uses every gene, so stability is the share of folds that ranked the gene in their top {top}."
        )
    return [*genes.blocks(title, columns, classes, result["gene_scale"]), Text(stability)]


def _flat(result: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
    row = {name: result[name] for name in ("k", "error", "balanced_error")}
    row |= dict(zip(("interval_low", "interval_high"), result["interval"]))
    row |= {name: result[name] for name in ("auc", "brier", "p_value", "epmc_method", "epmc_optimistic")}
    for name, own in result["by_class"].items():
        row |= {f"{measure}_{name}": own[measure] for measure in ("size", "errors", "error", "epmc")}
    row |= {f"chosen_{name}": choice["final"] for name, choice in result["tuning"].items()}
    row |= result["balance"] or {}
    for name, batch in result.get("by_batch", {}).items():
        row |= {f"{measure}_batch_{name}": batch[measure] for measure in ("error", "balanced_error", "auc")}
    row |= {"positive": data["positive"], "sensitivity": result["sensitivity"], "specificity": result["specificity"]}
    row |= {name: result[name] for name in ("ppv", "npv") if name in result}
    for name, own in result.get("subgroups", {}).items():
        row |= {f"{measure}_by_{name}": own[measure] for measure in ("error", "sensitivity", "specificity")}
    for measure in (name for name in MEASURES[1:] if name in result):
        row[f"{measure}_low"], row[f"{measure}_high"] = result["intervals"].get(measure, (None, None))
    if "clinical" in data:
        row = {"uses": result["uses"], **row, "genes_add": data["genes_add"]}
    return row | {
        "left_out": " ".join(left_out_sentences(data["left_out"], len(data["left_out"]))),
        "rule": result["rule"],
        "no_call": result["no_call"],
    }
