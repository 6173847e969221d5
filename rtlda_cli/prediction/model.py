"""A fitted pipeline with all that new, raw samples need: the steps before it, the genes' ids, and the checks."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.errors import count
from ..data import missing
from ..data.arrays import Array, flat, positions
from ..data.dataset import Dataset
from ..data.kinds import Kind
from ..findings.finding import Record
from ..rules.base import Shape
from ..stages.clinical import Combination
from ..stages.site import Site
from ..steps import level
from ..steps.base import FittedStep, kind_before, narrowed
from ..steps.collapse import Collapsed, collapse_of
from ..steps.cycles import Expression
from ..steps.fold_changes import ClassMeans
from ..steps.preprocess import Preprocessed
from ..training import classifier as classifying
from ..training.classifier import Classifier
from ..training.pipeline import Pipeline
from ..training.study import Study
from . import gene_matching, profile
from .fingerprints import Fingerprints, Spanning
from .gene_matching import Numbering, Sought
from .profile import View


def as_saved(classifier: Classifier, data: Dataset) -> Classifier:
    """With only what its rule saves, which is nothing of any one sample of `data`."""
    shape = Shape(len(data.classes), len(classifier.genes), data.steps)
    return replace(classifier, rule=classifier.pipeline.rule.load(classifier.rule.saved(), shape))


def weight_columns(classifier: Classifier, classes: list[str]) -> dict[str, list]:
    """One weight for two classes, positive for the first, or one for each class. Nothing if the rule is not linear."""
    weights = classifier.gene_weights
    if weights is None:
        return {}
    if len(weights) == 2:
        return {"weight": (weights[0] - weights[1]).tolist()}
    return {f"weight_{name}": own for name, own in zip(classes, weights.tolist())}


@dataclass(frozen=True, eq=False)
class Model:
    """`steps` used no labels. `learned_steps` follow them, from the first that did.

    `fill` has the training medians of `intake_genes`. Only `notes`, which are for
    whoever fits the model, may name a training sample. They are neither saved nor pickled.
    """

    classes: list[str]
    class_sizes: list[int]
    steps: list[FittedStep]
    learned_steps: list[FittedStep]
    genes: list[str]  # the rule's, best first
    gene_info: dict[str, list[str]]
    fill: Array
    classifier: Classifier
    fingerprints: Fingerprints
    profile: list[View]  # of the genes after `steps`
    findings: list[Record]  # about the training data
    notes: list[str] = field(default_factory=list)
    numbering: Numbering | None = None  # if the training genes had only positions for ids
    symbols: dict[str, str] = field(default_factory=dict)  # by id, to find the genes on another platform
    class_means: ClassMeans | None = None  # of the rule's genes; a model from an earlier release has none
    provenance: list[dict[str, Any]] = field(default_factory=list)  # the commands that made it, once it is loaded

    @classmethod
    def fit(cls, study: Study, pipeline: Pipeline) -> "Model":
        classifier, final = classifying.fit(study, pipeline)
        data, genes = study.data, [final.data.genes[j] for j in classifier.genes]
        learned = [step for step in final.learned if not step.is_for_training_only]
        taken = positions(learned[0].genes, data.genes) if learned else classifier.genes
        intake = data.take_genes(taken).values
        unsummed = {data.genes[j] for j in taken} if isinstance(classifier.rule, Spanning) else set()
        any_level = not learned and level.is_ignored_by(classifier.gene_weights)
        naming = [finding.message for finding in study.findings if finding.samples]
        model = cls(
            data.classes,
            list(data.class_sizes.values()),
            data.steps,
            learned,
            genes,
            final.data.describe_genes(classifier.genes),
            missing.medians(flat(intake)).reshape(intake.shape[1:]),
            as_saved(classifier, data),
            Fingerprints.of(data, unsummed, any_level),
            # A model of several batches stands for their average, and so does its profile.
            profile.learn(study if learned else final, taken, any_level, pipeline.seed),
            [finding.recorded() for finding in study.findings],
            data.notes + study.notes + naming,
            gene_matching.numbering_of(data),
            class_means=ClassMeans.of(final.data, classifier.genes, final.learned),
        )
        return replace(model, symbols=gene_matching.symbols_of(data, model._sought.genes))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"notes": []}

    def __repr__(self) -> str:
        return f"Model({self.classifier.pipeline.rule.name}, {count(len(self.genes), 'gene')}, classes={self.classes})"

    @property
    def warnings(self) -> list[str]:
        return [finding.warning for finding in self.findings]

    @property
    def kind(self) -> Kind | None:
        """What the raw values that it takes measure, if a step looked."""
        return kind_before(self.steps)

    @property
    def intake_genes(self) -> list[str]:
        """The genes that are needed once `steps` have run."""
        return self.learned_steps[0].genes if self.learned_steps else self.genes

    @cached_property
    def raw_genes(self) -> list[str]:
        """The genes that new samples must have."""
        steps = narrowed(self.steps, self.intake_genes)
        return next((step.genes for step in steps if step.genes), self.intake_genes)

    @cached_property
    def ignores_level(self) -> bool:
        """Whether a constant added to all of a sample's log values changes no score."""
        return not self.learned_steps and level.is_ignored_by(self.classifier.gene_weights)

    @property
    def gene_constants(self) -> dict[str, list]:
        """For the rule's genes: the `id` behind a symbol, and the `centre` and `spread` that standardize each."""
        ids = self.raw_ids(self.genes)
        found: dict[str, list] = {} if ids == self.genes else {"id": ids}
        for step in self.steps:
            if isinstance(step, Preprocessed) and step.centre is not None and step.spread is not None:
                places = self.places_in(step)
                found |= {"centre": step.centre[places].tolist(), "spread": step.spread[places].tolist()}
        return found

    @property
    def gene_changes(self) -> dict[str, list]:
        """For the rule's genes: each class's training mean, the fold change and its direction."""
        return self.class_means.columns(self.classes) if self.class_means else {}

    def gene_columns(self) -> dict[str, list]:
        """The rule's genes, best first, with their weights if it is linear, and their `gene_changes`."""
        weights = weight_columns(self.classifier, self.classes)
        return {"gene": self.genes, **weights, **self.gene_info, **self.gene_changes}

    def gene_table(self) -> Any:
        """`gene_columns` as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.gene_columns())

    def places_in(self, step: FittedStep, genes: list[str] | None = None) -> Array:
        """Where the rule's genes, or these, are among the step's, which come before or after a collapse."""
        found = positions(genes or self.genes, step.genes)
        return found if found.min() >= 0 else positions(self.raw_ids(genes or self.genes), step.genes)

    def on_genes(self, kept: Array) -> "Model":
        """A linear model that takes only some of its genes. Its scores mean nothing until it has a site."""
        classifier, reference, means = self.classifier, self.classifier.reference, self.class_means
        assert reference and classifier.gene_weights is not None
        saved = classifier.rule.saved() | {"weights": classifier.gene_weights[:, kept]}
        rule = classifier.pipeline.rule.load(saved, Shape(len(self.classes), len(kept), self.steps))
        reference = replace(reference, means=reference.means[:, kept], spread=reference.spread[kept])
        reference = replace(reference, relative_spread=reference.relative_spread[kept])
        return replace(
            self,
            genes=[self.genes[j] for j in kept],
            gene_info={name: [cells[j] for j in kept] for name, cells in self.gene_info.items()},
            classifier=replace(
                classifier, genes=np.arange(len(kept)), centre=classifier.centre[kept], rule=rule, reference=reference
            ),
            class_means=means and replace(means, means=means.means[:, kept]),
        )

    def raw_ids(self, genes: list[str]) -> list[str]:
        """The ids that these genes had before a collapse."""
        step = collapse_of(self.steps)
        return step.raw_ids(genes) if step else list(genes)

    @property
    def expected_genes(self) -> list[str]:
        """Every id and symbol by which a table may name `raw_genes`, for `read`'s `expect_genes`."""
        return list(dict.fromkeys([*self.raw_genes, *self._sought.symbols.values()]))

    @property
    def columns(self) -> list[str]:
        """The sample annotations that it reads."""
        of_steps = [column for step in self.steps + self.learned_steps for column in step.columns]
        return of_steps + self.stage_columns

    @property
    def stage_columns(self) -> list[str]:
        return [column for stage in self.classifier.chain for column in stage.columns]

    @property
    def profile_genes(self) -> list[str]:
        return list(dict.fromkeys(gene for view in self.profile for gene in view.genes))

    @property
    def checked_genes(self) -> list[str]:
        """Those by which a sample is known for a repeat, or for unlike."""
        return list(dict.fromkeys(self.fingerprints.genes + self.profile_genes))

    @property
    def site(self) -> Site | None:
        return self.classifier.stage(Site)

    @property
    def why_fixed(self) -> str | None:
        """Why it cannot be moved to another laboratory, if it cannot."""
        movable = Preprocessed | Collapsed | Expression
        others = [step for step in self.steps if not isinstance(step, movable)] + self.learned_steps
        if not self.classifier.why_fixed and others:
            return f"that works on genes, and this model has the step {others[0].name}"
        return self.classifier.why_fixed

    @property
    def clinical(self) -> Combination | None:
        return self.classifier.stage(Combination)

    @property
    def clinical_columns(self) -> list[str]:
        return self.clinical.columns if self.clinical else []

    @cached_property
    def _sought(self) -> Sought:
        step = collapse_of(self.steps)
        symbols = dict(zip(step.genes, step.symbols)) if step else self.symbols
        return Sought(
            self.raw_genes,
            self.raw_ids(self.fingerprints.genes),
            self.raw_ids(self.profile_genes),
            symbols,
            self.numbering,
        )

    def matched(self, data: Dataset, each_alone: bool = True) -> Dataset:
        """New samples, with their genes under the ids that the training file had."""
        return gene_matching.matched(data, self._sought, each_alone)

    def restored(self, data: Dataset) -> Dataset:
        """A preprocessed table, less the steps that the rule was trained without."""
        return self.classifier.pipeline.rule.restored(data)
