"""What an exported model computes, whichever language it is written in."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ... import __version__
from ...core.errors import RtldaError, count, listing
from ...core.spelling import flag
from ...data.arrays import Array
from ...prediction.model import Model
from ...steps.base import narrowed
from ...steps.collapse import Collapsed
from ...steps.cycles import Expression
from ...steps.preprocess import Preprocessed
from ..equation import Equation

RECIPE = ("floor", "ceiling", "counts", "log", "standardize")
CYCLES = "They are qPCR cycles. For a gene that is truly absent, give the last cycle of the run."
LACKS = (
    "This lacks the checks of rtlda predict. It does not notice another tissue, laboratory, unit or direction, a wild "
    "value, or a repeat of a training sample. It fills no gaps, and finds genes only by their exact ids."
)


@dataclass(frozen=True, eq=False)
class Calculation:
    """One sample's raw values of `genes` go through the `steps`, each of which changes those `at` some positions.

    The step for cycles changes all, and its positions are those of the reference genes.
    Each class's sum is then the values `at` the rule's positions times its `weights`, plus its `intercept`. That holds
    the boundary, the priors and the laboratory. Probabilities are proportional to exp(sum / divisor).
    """

    model: Model
    genes: list[str]
    steps: list[dict[str, Any]]
    at: list[int]
    weights: Array  # classes x the rule's genes
    intercept: Array
    divisor: float
    remarks: list[str]

    @classmethod
    def of(cls, model: Model) -> Self:
        equation, genes = _equation(model), model.raw_genes
        places = {gene: j for j, gene in enumerate(genes)}
        steps: list[dict[str, Any]] = []
        for step in narrowed(model.steps, model.genes):
            if isinstance(step, Collapsed):
                places = {symbol: places[gene] for gene, symbol in zip(step.genes, step.symbols) if gene in places}
            elif isinstance(step, Expression):
                steps.append({"name": step.name, "at": [places[gene] for gene in step.references], "usual": step.usual})
            elif isinstance(step, Preprocessed):
                recipe = {name: getattr(step.recipe, name) for name in RECIPE}
                at = [places[gene] for gene in step.genes]
                steps.append({"name": step.name, "at": at, **recipe, "centre": step.centre, "spread": step.spread})
            else:
                raise _cannot_repeat(step.name)
        weights, intercept = equation.weights, equation.intercept
        if len(weights) == 1:  # the score of two classes is the first one's lead
            weights, intercept = np.vstack([weights, np.zeros_like(weights)]), np.append(intercept, 0)
        at = [places[gene] for gene in model.genes]
        return cls(model, genes, steps, at, weights, intercept, equation.divisor, _remarks(model))


def _equation(model: Model) -> Equation:
    if not (equation := Equation.of(model)):
        raise RtldaError(
            f"This model cannot be exported: it is not a weighted sum of genes, as {flag('--rule', 'blend')} is."
        )
    if equation.later:
        raise RtldaError(
            "This model cannot be exported: it is not a weighted sum of genes alone, because of its stage "
            f"{equation.later[0].name!r}. Fit it without that."
        )
    if equation.cautions:
        raise RtldaError(f"This model cannot be exported. {' '.join(equation.cautions)}")
    if model.learned_steps:
        raise _cannot_repeat(model.learned_steps[0].name)
    return equation


def _cannot_repeat(step: str) -> RtldaError:
    return RtldaError(f"This model cannot be exported: only rtlda can repeat its step {step!r}.")


def _remarks(model: Model) -> list[str]:
    classifier = model.classifier
    return [
        f"{classifier.pipeline.rule.title} for {listing(model.classes, 20)}, from rtlda {__version__}.",
        *(
            f"Its {stage.name} was {stage.describe()}."
            for stage in classifier.chain[1:-1]
            if stage.name != "calibration"
        ),
        f"It takes {count(len(model.raw_genes), 'raw value')} of each sample, in the units of its "
        f"{'reference' if model.site else 'training'} samples. If one is missing, there is no call.",
        *([CYCLES] if model.kind == "cycles" else []),
        LACKS,
        *(f"Warning: {warning}" for warning in model.warnings),
    ]
