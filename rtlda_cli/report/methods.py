"""The methods paragraph of `evaluate`: prose for a paper, which names no flag."""

import sys
from collections.abc import Sequence

import numpy as np

from .. import __version__
from ..core.errors import count
from ..core.settings import public_name, reported, values_of
from ..rules.base import Rule
from ..training.pipeline import TUNING_FOLDS, Pipeline
from ..validation.evaluation import Evaluation
from ..validation.learning_curve import SHARES
from ..validation.result import Result
from .methods_data import class_sizes, exclusions, joined, of_steps
from .wording import plain_number

INNER = f"an inner {TUNING_FOLDS}-fold cross-validation"
EPMC = {
    "smoothed": "by kernel smoothing of the held-out scores",
    "hyodo": "by Hyodo's (2009) asymptotic formula",
    "rmt": "by a formula from random-matrix theory",
}


def paragraph(evaluation: Evaluation, choices: Sequence[str] = ()) -> str:
    """`choices` are sentences about settings that only the command line knows of."""
    parts = [_data, lambda _: choices, _rules, _decision, _clinical, _folds, _measures, _comparisons, _software]
    return " ".join(sentence for part in parts for sentence in part(evaluation) if sentence)


def _data(evaluation: Evaluation) -> list[str]:
    data = evaluation.data
    steps = of_steps(data.steps)
    sentences = [f"We analysed {class_sizes(data.class_sizes, data.unit)}.", *exclusions(data.left_out), *steps]
    if any(step.changes_values and step.listed for step in data.steps):
        sentences.append("This preprocessing did not use the class labels.")
    if restoring := [result for result in evaluation.gene_results if result.study.data.steps != data.steps]:
        which = f" for the {restoring[0].pipeline.rule.title.lower()}" if evaluation.has_several_rules else ""
        sentences.append(
            f"The rescaling was undone{which}, so that the classifier worked from log values and needed no genes "
            "but its own."
        )
    return sentences + data.remarks


def _rules(evaluation: Evaluation) -> list[str]:
    sentences: list[str] = []
    for results in evaluation.by_rule.values():
        rule = results[0].pipeline.rule
        opening = "They were also" if sentences else f"The {evaluation.data.unit}s were"
        sentences += [f"{opening} classified with {rule.citation}{_genes(results)}.", *_settings(rule)]
    if any(_ranks_genes(result) for result in evaluation.gene_results):
        sentences.append("Genes were ranked by their ratio of between-class to within-class sums of squares.")
    return sentences


def _ranks_genes(result: Result) -> bool:
    return not result.pipeline.rule.is_given and result.study.genes > 1 and result.pipeline.k != result.study.genes


def _genes(results: list[Result]) -> str:
    total, rule = results[0].study.genes, results[0].pipeline.rule
    if total == 1:
        return ""
    ks = [result.pipeline.k for result in results]
    uses = []
    if some := [f"{k:,}" for k in ks if k and k != total]:
        top = "" if rule.prefers_few_genes or rule.is_given else "the top "
        uses.append(f"{top}{joined(some)} of the {count(total, 'gene')}")
    if total in ks:
        uses.append("all of them" if uses else f"all {count(total, 'gene')}")
    if None in ks and rule.prefers_few_genes:
        uses.append(f"the fewest genes whose balanced error in {INNER} was within one standard error of the best")
    elif None in ks:
        uses.append(f"the number of top genes that minimized the balanced error in {INNER}")
    return f", using {'in turn ' if len(ks) > 1 else ''}{', and '.join(uses)}"


def _settings(rule: Rule) -> list[str]:
    given = {public_name(rule, keyword): value for keyword, value in values_of(rule).items()}
    # Settings that reports do not list are columns, which the data's sentences cover, or are numbers all the same.
    numbers = reported(rule) | {name: value for name, value in given.items() if isinstance(value, int | float)}
    sentences = []
    if numbers:
        values = joined(f"the {name} parameter to {plain_number(value)}" for name, value in numbers.items())
        sentences.append(f"We set {values}.")
    if tuned := [public_name(rule, keyword) for keyword in rule.open_settings]:
        subject = f"{joined(tuned)} parameters were" if len(tuned) > 1 else f"{tuned[0]} parameter was"
        sentences.append(f"The {subject} chosen to minimize the balanced error in {INNER}.")
    if covariates := given.get("covariate"):
        sentences.append(f"The class means were allowed to depend on {joined(covariates)}.")
    return sentences


def _decision(evaluation: Evaluation) -> list[str]:
    pipeline = evaluation.pipeline
    cutoff = pipeline.cutoff.sentence
    if pipeline.cutoff.by_rule and not any(one.pipeline.rule.has_balanced_cutoff for one in evaluation.results):
        cutoff = ""  # it changes nothing
    probabilities = "Class probabilities were not calibrated."
    if pipeline.calibrate:
        probabilities = "Scores were converted to class probabilities by temperature scaling on held-out scores."
    sentences = [_priors(pipeline, evaluation.data.classes), cutoff, probabilities]
    if target := pipeline.target:
        sentences.append(
            f"In each training set, the boundary was then placed at the quantile of held-out scores that gives new "
            f"patients an expected {target.rate} of {target.wanted:g}."
        )
    if pipeline.min_probability:
        sentences.append(f"No call was made unless some class had a probability of {pipeline.min_probability:g}.")
    return sentences


def _priors(pipeline: Pipeline, classes: list[str]) -> str:
    if pipeline.priors == "equal":
        return "The classes had equal prior probabilities."
    if isinstance(pipeline.priors, str):
        return "The prior probabilities were the proportions of the classes in the training set."
    each = joined(f"{prior:.3g} for {name}" for name, prior in zip(classes, pipeline.priors))
    return f"The prior probabilities were {each}."


def _clinical(evaluation: Evaluation) -> list[str]:
    if not (variables := evaluation.pipeline.clinical):
        return []
    return [
        f"We compared this classifier with a ridge logistic regression on {joined(variables)}, and with a second "
        f"regression that also included the gene score, which was obtained from {INNER}.",
        "The clinical data were coded, imputed and weighted within each training set.",
    ]


def _folds(evaluation: Evaluation) -> list[str]:
    study, scheme, unit = evaluation.study, evaluation.scheme, evaluation.data.unit
    name = (
        f"{scheme.name} cross-validation" if scheme.leaves_one_out else scheme.name.replace("the given", "predefined")
    )
    sentences = [f"Performance was estimated by {name}."]
    if batch := evaluation.pipeline.batch:
        sentences = [
            f"Performance was estimated by holding out in turn each of the {scheme.folds.max() + 1} batches defined "
            f"by {batch}, and adjusting the classifier to the held-out batch without using its labels."
        ]
    elif study.grouped_by:
        groups = count(int(study.groups.max()) + 1, "group")
        sentences.append(f"{unit.capitalize()}s with the same {study.grouped_by} were held out together ({groups}).")
    sentences += of_steps(evaluation.gene_results[0].study.learned)
    selects = any(_ranks_genes(result) for result in evaluation.gene_results)
    sentences.append(
        f"Every step of training that used the class labels{', including the selection of genes,' if selects else ''} "
        "was repeated within each training set."
    )
    return sentences


def _measures(evaluation: Evaluation) -> list[str]:
    classes, first, unit = evaluation.data.classes, evaluation.results[0], evaluation.data.unit
    detected = classes[evaluation.positive] + (" against all other classes" if len(classes) > 2 else "")
    same_folds = np.array_equal(first.ranked.folds, first.held.folds)
    folds = "the same fold" if same_folds else f"the same fold of a separate {first.ranked.fold_count}-fold split"
    pairs = " and averaged over pairs of classes" if len(classes) > 2 else ""
    optimistic = any(result.epmc_optimistic for result in evaluation.results)
    return [
        f"Sensitivity and specificity refer to the detection of {detected}.",
        *([f"Predictive values are for a prevalence of {first.prevalence:g}."] if first.prevalence else []),
        *([f"The measures were also computed within subgroups by {first.by}."] if first.by else []),
        f"The area under the ROC curve (AUC) was computed from pairs of {unit}s held out in {folds}{pairs}.",
        f"The expected probability of misclassification in each class was estimated {EPMC[first.epmc_method]}"
        f"{', which is optimistic after gene selection' if optimistic else ''}.",
        "The 95% confidence intervals are beta quantiles with an effective sample size, which was reduced to allow "
        "for the correlation between cross-validated errors.",
    ]


def _comparisons(evaluation: Evaluation) -> list[str]:
    sentences = []
    if len(evaluation.results) > 1:
        sentences.append(
            "The classifiers were compared on the same folds by paired differences in balanced error and AUC, without "
            "adjustment for multiple comparisons."
        )
    if any(result.curve for result in evaluation.results):
        shares = joined(f"{share:.0%}" for share in SHARES)
        sentences.append(f"A learning curve was obtained by training on {shares} of each training set.")
    if evaluation.permutations:
        of = " of the gene classifier" if evaluation.pipeline.clinical else ""
        sentences.append(
            f"The balanced error{of} was tested against chance by repeating the cross-validation on "
            f"{count(evaluation.permutations, 'random permutation')} of the class labels."
        )
    return sentences


def _software(evaluation: Evaluation) -> list[str]:
    return [
        f"The analysis used rtlda {__version__} (Python {sys.version.split()[0]}, NumPy {np.__version__}) with random "
        f"seed {evaluation.pipeline.seed}."
    ]
