"""The sentences of a methods paragraph that describe the samples, and what was done to their values."""

import re
from collections.abc import Iterable

from ..core.errors import count
from ..data.missing import MOSTLY_MISSING
from ..steps.base import FittedStep
from ..steps.batches import RemovedBatches
from ..steps.collapse import Collapsed
from ..steps.cycles import Expression
from ..steps.preprocess import Preprocessed
from ..steps.select import Selected
from ..steps.visits import ArrangedVisits
from .wording import by_reason

REASONS = {
    "no label": "that had no label",
    MOSTLY_MISSING: "with most values missing",
    "dropped by name": "by our own decision",
    "missed most visits": "that missed most visits",
    "the model has no class (.+)": r"of class \1, which the model lacks",
    "in class (.+)": r"of class \1",
    "(.+?) is (.+)": r"whose \1 was \2",
}


def joined(items: Iterable[str]) -> str:
    """'a, b and c'."""
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def class_sizes(sizes: dict[str, int], unit: str) -> str:
    """'72 samples of the classes ALL (n = 47) and AML (n = 25)'."""
    each = joined(f"{name} (n = {size:,})" for name, size in sizes.items())
    return f"{count(sum(sizes.values()), unit)} of the class{'es' if len(sizes) > 1 else ''} {each}"


def exclusions(left_out: dict[str, str]) -> list[str]:
    """'We had excluded 3 other samples: 2 of class X and 1 that had no label.'"""
    if not left_out:
        return []
    opening, reasons = f"We had excluded {count(len(left_out), 'other sample')}", by_reason(left_out)
    if len(reasons) == 1:
        return [f"{opening} {_in_prose(next(iter(reasons)))}."]
    return [f"{opening}: {joined(f'{len(own):,} {_in_prose(reason)}' for reason, own in reasons.items())}."]


def _in_prose(reason: str) -> str:
    """Tables keep a reason in few words, which here must follow "2 samples"."""
    for short, prose in REASONS.items():
        if match := re.fullmatch(short, reason):
            return match.expand(prose)
    return f"({reason})"


def of_steps(steps: list[FittedStep]) -> list[str]:
    return [sentence for step in steps for sentence in _of_step(step)]


def _of_step(step: FittedStep) -> list[str]:
    if isinstance(step, Preprocessed):
        return _preprocessing(step)
    if isinstance(step, Collapsed):
        return [
            f"The {count(step.read, 'row')} of the table were reduced to {count(len(step.symbols), 'gene')} by "
            "keeping, for each gene symbol, the row with the highest mean."
        ]
    if isinstance(step, Expression):
        evened = (
            f", less each sample's median deviation in {count(len(step.references), 'gene')} that nearly always rose"
        )
        return [f"Log2 expression was taken as minus the qPCR cycle{evened if step.references else ''}."]
    if isinstance(step, ArrangedVisits):
        return [f"Each subject was represented by its measurements at times {joined(f'{t:g}' for t in step.times)}."]
    if isinstance(step, RemovedBatches):
        return [
            "Differences in level and spread between the training batches were removed by a linear model that "
            "allowed for the classes."
        ]
    if isinstance(step, Selected):
        return [f"The table was reduced to its {count(len(step.genes), 'gene')} that best separated the classes."]
    return [f"The data were transformed by the {step.name} step ({step.describe()})."]


def _preprocessing(step: Preprocessed) -> list[str]:
    recipe, sentences = step.recipe, []
    if step.imputed:
        sentences.append(f"Missing values ({step.imputed:,} in all) were replaced by the median of their gene.")
    limits = {"a floor": recipe.floor, "a ceiling": recipe.ceiling}
    if given := [f"{name} of {value:,g}" for name, value in limits.items() if value is not None]:
        sentences.append(f"Values were truncated at {joined(given)}.")
    sentences += _filter(step)

    changes = []
    if recipe.counts:
        changes.append("converted to counts per million")
    if recipe.log != "none":
        changes.append(f"log{recipe.log}-transformed{' after adding 1' if recipe.counts else ''}")
    if recipe.standardize != "none":
        within = "sample" if recipe.standardize == "arrays" else "gene"
        changes.append(f"standardized to mean 0 and variance 1 within each {within}")
    return [*sentences, f"The values were {joined(changes)}."] if changes else sentences


def _filter(step: Preprocessed) -> list[str]:
    recipe, read, tests = step.recipe, max(step.kept.values()), []
    above = "of at least" if recipe.inclusive else "above"
    if recipe.counts:
        tests.append("at least one count per million in a tenth or more of the samples")
    if recipe.min_fold is not None:
        tests.append(f"a ratio of maximum to minimum {above} {recipe.min_fold:,g}")
    if recipe.min_range:
        tests.append(f"a range {above} {recipe.min_range:,g}")
    elif recipe.min_range == 0 and len(step.genes) < read:
        tests.append("values that varied between samples")
    if not tests:
        return []
    if len(step.genes) == read:
        return [f"All {count(read, 'gene')} had {joined(tests)}."]
    return [f"Of {count(read, 'gene')}, we kept the {len(step.genes):,} with {joined(tests)}."]
