"""A linear model as an equation that someone can apply by hand."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..core.errors import count
from ..core.spelling import command, flag
from ..data.arrays import Array
from ..prediction.model import Model
from ..stages.base import Chain
from .document import Block, Table, Text

MOST_SHOWN = 50  # genes
INTERCEPT = "(intercept)"


@dataclass(frozen=True, eq=False)
class Equation:
    """Each sum is x . weights[i] + intercept[i], cutoff and priors included. Two classes have one sum, the score.

    The sums stop before a stage that is not linear in the genes. The `later` stages then take them on.
    """

    model: Model
    weights: Array
    intercept: Array
    divisor: float  # from a score to log odds
    later: Chain

    @classmethod
    def of(cls, model: Model) -> Self | None:
        """None if the model is not linear in its genes."""
        classifier = model.classifier
        weights, chain = classifier.rule.gene_weights(), classifier.chain
        if weights is None or classifier.centre.ndim > 1:
            return None
        linear = 0
        while linear < len(chain) and (after := chain[linear].gene_weights(weights)) is not None:
            weights, linear = after, linear + 1
        at_centre = replace(classifier, chain=chain[:linear]).scores(classifier.centre[None])
        intercept = at_centre.ratios[0] - weights @ classifier.centre
        if len(weights) == 2:
            weights, intercept = weights[:1] - weights[1:], intercept[:1] - intercept[1:]
        unit = classifier.calibration.temperature if chain[linear:] else at_centre.unit
        return cls(model, unit * weights, unit * intercept, unit, chain[linear:])

    @property
    def names(self) -> list[str]:
        return ["score"] if len(self.weights) == 1 else [f"score_{name}" for name in self.model.classes]

    @property
    def steps(self) -> list[str]:
        """From a raw sample to x."""
        return [line for step in self.model.steps + self.model.learned_steps for line in step.by_hand()]

    @property
    def cautions(self) -> list[str]:
        if not self.model.classifier.pipeline.batch or self.model.site:
            return []
        return [
            "This equation is for the average of the training batches, which is no real laboratory. Its intercept does "
            f"not hold for a sample from any one of them, or from another. {command('adapt')} gives the equation for "
            "one laboratory."
        ]

    def facts(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "cautions": self.cautions,
            "genes": self.model.genes,
            "weights": dict(zip(self.names, self.weights.tolist())),
            "intercept": dict(zip(self.names, self.intercept.tolist())),
            "divisor": None if self.later else self.divisor,
            **self.model.gene_constants,
        }

    def columns(self) -> dict[str, list]:
        """One row for each gene, and a last one for the intercept."""
        model = self.model
        about = model.gene_info | model.gene_constants | model.gene_changes
        weights = np.column_stack([self.weights, self.intercept]).tolist()
        return {
            "gene": [*model.genes, INTERCEPT],
            **{name.replace("score", "weight", 1): column for name, column in zip(self.names, weights)},
            **{name: [*cells, None] for name, cells in about.items()},
        }

    def blocks(self) -> list[Block]:
        genes = self.model.genes
        steps = [*self.steps, self._sums(), self._call()]
        blocks: list[Block] = [Text("By hand", "heading"), *map(Text, self.cautions)]
        blocks += [Text(f"{number}. {step}") for number, step in enumerate(steps, 1)]
        if len(genes) > MOST_SHOWN:
            return [*blocks, Text(f"{flag('--weights', 'weights.tsv')} writes the {count(len(genes), 'weight')}.")]
        for name, weights, intercept in zip(self.names, self.weights, self.intercept):
            terms = (f"{'-' if w < 0 else '+'} {abs(w):.7g} * [{gene}]" for w, gene in zip(weights, genes))
            blocks.append(Text(f"{name} = {intercept:.7g} {' '.join(terms)}", "code"))
        if about := self.model.gene_constants:
            cells = {name: [c if isinstance(c, str) else f"{c:.7g}" for c in column] for name, column in about.items()}
            blocks.append(Table.of("Constants of the genes", {"gene": genes, **cells}))
        if self.model.ignores_level:
            blocks.append(Text("The weights sum to zero, so the amount of RNA changes no score."))
        return blocks

    def _sums(self) -> str:
        each = "" if len(self.weights) == 1 else ", for each class"
        included = "" if self.later else " The intercept includes the cutoff and the priors."
        return f"Multiply each gene's value by its weight, and add these to the intercept{each}.{included}"

    def _call(self) -> str:
        if self.later:
            stages = "; ".join(f"{stage.name}: {stage.describe()}" for stage in self.later)
            return f"That is the gene score. These stages follow it, as set out below. {stages}."
        if len(self.weights) > 1:
            return (
                "Call the class with the largest sum. Its lead is the score. "
                f"Each class's probability is proportional to exp(sum / {self.divisor:.7g})."
            )
        first, second = self.model.classes
        return (
            f"Call {first} if the score is 0 or more, and {second} otherwise. "
            f"The probability of {first} is 1 / (1 + exp(-score / {self.divisor:.7g}))."
        )
