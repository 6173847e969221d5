"""The report of `validate`: how a saved model did on a labelled cohort."""

from typing import Any

from ..core.errors import count, listing
from ..io import inputs
from ..metrics.cohort import SHARES
from ..prediction.model import Model
from ..validation.external import Validation
from . import answer, provenance
from .answer import MEASURES
from .document import Block, Document, Table, Text, columns_of
from .methods_data import class_sizes, exclusions, joined
from .wording import (
    NAMED_WHEN_LEFT_OUT,
    USES,
    flow,
    left_out_sentences,
    methods_blocks,
    participants,
    sizes_text,
)

NAMED_WHEN_WRONG = 12


def document(validation: Validation, command: str | None = None) -> Document:
    """With the `command`, the full report: figures and a methods paragraph too."""
    data, model, unit = validation.to_dict(), validation.model, validation.results[0].scored.data.unit
    results, history = data["results"], inputs.provenance()
    named = {USES[result["adjust"]].capitalize(): result for result in results}
    blocks: list[Block] = [
        Text(f"{_cohort(data, unit)}. The model has {_trained(data, unit)}."),
        *([] if command else map(Text, left_out_sentences(data["left_out"], NAMED_WHEN_LEFT_OUT))),
        answer.measures(data, named, list(MEASURES)),
        *answer.without_calls({name.lower(): result for name, result in named.items()}),
        *answer.parts(data["by"] or "", named, "subgroups"),
    ]
    details: list[Block] = [Text(_legend(data, unit)), *(Text(f"Note: {note}", "note") for note in data["notes"])]
    for result in results:
        details += _confusion(result, data["classes"])
    if len(data["classes"]) > 2:
        details.append(_by_class(results))
    details += [_calibration(results), Text(_calibration_legend(data)), *_log_odds(data)]
    if command:
        from .validation_figures import figures

        details += [flow(data["left_out"], _cohort_sizes(data), unit), *participants(validation.labelled)]
        details += [*figures(validation), *methods_blocks(_methods(data, model, unit, history), command)]
        details += provenance.blocks(history)
    title = f"{model.classifier.pipeline.rule.title}, validated on a cohort"
    columns = columns_of([_flat(result, data) for result in results])
    return Document(
        title, blocks, data | {"provenance": history}, columns, data["warnings"], _answer(data, unit), details
    )


def _answer(data: dict[str, Any], unit: str) -> str:
    last, *earlier = data["results"][::-1]
    how = {
        "none": "The model",
        "cohort": "Adjusted to this cohort, the model",
        "sample": "Judging each alone, the model",
    }
    as_it_is = "".join(f", and as it is for {result['error']:.0%}" for result in earlier)
    often = f"{how[last['adjust']]} is wrong for {answer.how_often(last)} of these {count(data['samples'], unit)}"
    return f"{often}{as_it_is}.{answer.second_sentence(data, [last])}"


def _sizes(sizes: dict[str, int], unit: str) -> str:
    return f"{count(sum(sizes.values()), unit)} ({sizes_text(sizes, form='{} {}')})"


def _cohort_sizes(data: dict[str, Any]) -> dict[str, int]:
    return {name: own["size"] for name, own in data["results"][0]["by_class"].items()}


def _cohort(data: dict[str, Any], unit: str) -> str:
    sizes = _sizes(_cohort_sizes(data), unit)
    return f"{sizes} from {count(data['patients'], 'patient')}" if data["group"] else sizes


def _trained(data: dict[str, Any], unit: str) -> str:
    return f"{count(data['genes'], 'gene')} and was trained on {_sizes(data['training_sizes'], unit)}"


def _counting(data: dict[str, Any], unit: str) -> str:
    if data["group"]:
        return f"{unit}s with the same {data['group']} as one patient"
    return f"each {unit} as one patient"


def _legend(data: dict[str, Any], unit: str) -> str:
    undefined = any(result[name] is None for result in data["results"] for name in MEASURES)
    return (
        f"The intervals count {_counting(data, unit)}. The error and the Brier score depend on the mix of classes, and "
        f"the predictive values {_at(data)}.{' A blank is undefined for this cohort.' if undefined else ''}"
    )


def _confusion(result: dict[str, Any], classes: list[str]) -> list[Block]:
    rows = [[name, *map(str, row)] for name, row in zip(classes, result["confusion"]) if any(row)]
    header = ["True class", *(f"called {name}" for name in classes)]
    wrong = listing(result["misclassified"], NAMED_WHEN_WRONG) or "none"
    return [Table(f"Confusion table, {USES[result['adjust']]}", header, rows), Text(f"Misclassified: {wrong}.")]


def _by_class(results: list[dict[str, Any]]) -> Table:
    rows = [
        {"Model": USES[result["adjust"]], "Class": name, **{MEASURES[share]: own[share] for share in SHARES}}
        for result in results
        for name, own in result["by_class"].items()
    ]
    return Table.of("Each class against the rest", columns_of(rows))


def _calibration(results: list[dict[str, Any]]) -> Table:
    rows = [
        {"Model": USES[result["adjust"]], **{name.capitalize(): value for name, value in result["calibration"].items()}}
        for result in results
    ]
    return Table.of("Calibration", columns_of(rows))


def _recalibration(data: dict[str, Any]) -> str:
    if len(data["classes"]) == 2:
        return f"a logistic regression of the class on the predicted log odds of {data['positive']}"
    return (
        "a multinomial logistic regression of the class on the log probabilities, with one slope, where the "
        f"intercept is that of {data['positive']} less the mean of the others"
    )


def _calibration_legend(data: dict[str, Any]) -> str:
    legend = (
        f"These are from {_recalibration(data)}. Ideally the slope is 1 and the intercept 0. A slope under 1 means "
        "that the probabilities are too sure. The intercept also moves when the cohort's mix of classes differs from "
        "the model's priors."
    )
    if any(result["calibration"]["slope"] is None for result in data["results"]):
        legend += " There is no estimate where the scores separate the classes completely, or there is only one class."
    return legend


def _log_odds(data: dict[str, Any]) -> list[Block]:
    headings = {"mean": "Mean", "sd": "SD", "training_mean": "Training mean", "training_sd": "Training SD"}
    rows = [
        {"Model": USES[result["adjust"]], "Class": name, **{headings[key]: value for key, value in own.items()}}
        for result in data["results"]
        for name, own in result["log_odds"].items()
    ]
    of = data["positive"] if len(data["classes"]) == 2 else "the true class, averaged over the other classes"
    legend = f"Scores are the log odds of {of}. Training samples were scored while they were held out."
    if any(row["Training mean"] is None for row in rows):
        legend += " A blank means that the model keeps no training scores on this scale."
    return [Table.of("Scores beside the training ones", columns_of(rows)), Text(legend)]


def _use(results: list[dict[str, Any]]) -> str:
    if results[-1]["adjust"] == "sample":
        return (
            "Each sample was classified on its own, from the model's genes that it had, with its probabilities widened "
            "for its distance from the training samples."
        )
    if (facts := results[-1]["adjustment"]) is None:
        return "The model, with its preprocessing and cutoff, was applied unchanged."
    first = "The model was applied unchanged, and again after it was" if len(results) > 1 else "The model was"
    return (
        f"{first} adjusted to the cohort without using the cohort's labels: each gene was centred and brought to its "
        "training spread, and the boundary was placed by a mixture model of the scores that did not assume the mix "
        "of classes. Each adjusted call therefore depends on the other samples of the cohort, and the intervals for "
        "the adjusted sensitivity, specificity, error and Brier score were widened for the uncertainty of the "
        f"boundary. The genes that the cohort had measured carried {facts['share_of_rule']:.0%} of the classifier."
    )


def _at(data: dict[str, Any]) -> str:
    prevalence = data["prevalence"]
    return f"are for a prevalence of {prevalence:g}" if prevalence else "hold only at this cohort's mix of classes"


def _methods(data: dict[str, Any], model: Model, unit: str, history: list[dict[str, Any]]) -> str:
    pairs = " (averaged over pairs of classes)" if len(data["classes"]) > 2 else ""
    patients = f" from {count(data['patients'], 'patient')}" if data["group"] else ""
    sentences = [
        f"We validated a previously fitted classifier on {class_sizes(_cohort_sizes(data), unit)}{patients}.",
        *exclusions(data["left_out"]),
        f"The classifier was {model.classifier.pipeline.rule.citation}.",
        f"It used {count(data['genes'], 'gene')} and had been trained on {class_sizes(data['training_sizes'], unit)}.",
        *([f"Its score was combined with {joined(model.clinical_columns)}."] if model.clinical else []),
        *([f"It had been {model.site.describe()}."] if model.site else []),
        *(f"Its boundary had been locked for a {rate} of {value:g}." for rate, value in data.get("target", {}).items()),
        *provenance.sentences(history),
        _use(data["results"]),
        f"Sensitivity, specificity and predictive values refer to the detection of {data['positive']}, and the "
        f"predictive values {_at(data)}.",
        f"The 95% confidence intervals count {_counting(data, unit)}.",
        f"Those for rates and for the area under the ROC curve{pairs} are Clopper-Pearson intervals on the effective "
        "number of patients.",
        "The interval for the Brier score is a beta approximation to the Bayesian bootstrap of patients, with one "
        "worst case added for each bound.",
        f"The calibration slope and intercept are from {_recalibration(data)}.",
        f"The analysis used rtlda {data['rtlda']}.",
    ]
    return " ".join(sentences)


def _flat(result: dict[str, Any], data: dict[str, Any]) -> dict[str, Any]:
    row = {"adjust": result["adjust"], **{name: data[name] for name in ("samples", "patients", "positive")}}
    for name in MEASURES:
        row[name] = result[name]
        row[f"{name}_low"], row[f"{name}_high"] = result["intervals"].get(name, (None, None))
    row |= {f"calibration_{name}": value for name, value in result["calibration"].items()}
    for name, own in result["by_class"].items():
        row |= {f"{measure}_{name}": own[measure] for measure in ("size", "errors", "error")}
    return row | {
        "left_out": " ".join(left_out_sentences(data["left_out"], len(data["left_out"]))),
        "no_call": result["no_call"],
    }
