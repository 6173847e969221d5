"""A fitted pipeline with all that new, raw samples need: the steps before it, the genes' ids, and the checks."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..data import missing
from ..data.arrays import Array, flat, positions
from ..data.dataset import Dataset
from ..data.visits import Visits
from ..errors import RtldaError, count
from ..rules.base import Samples, Shape
from ..saved import encode
from ..steps import scale
from ..steps.base import FittedStep
from ..steps.collapse import collapse_of
from ..steps.replay import Replay
from . import classifier as classifying
from . import gene_matching
from .classifier import Classifier
from .fingerprints import Fingerprints, Spanning, repeat_warnings, without_ids
from .gene_matching import Numbering, Sought
from .pipeline import Pipeline
from .study import Study


def as_saved(classifier: Classifier, data: Dataset) -> Classifier:
    """With only what its rule saves, which is nothing of any one sample of `data`."""
    shape = Shape(len(data.classes), len(classifier.genes), data.steps)
    return replace(classifier, rule=classifier.pipeline.rule.load(classifier.rule.saved(), shape))


@dataclass(frozen=True, eq=False)
class Model:
    """`steps` used no labels. `learned_steps` follow them, from the first that did.

    `fill` and `levels` are the training medians and the range of levels of `intake_genes`. Only `notes`, which are
    for whoever fits the model, may name a training sample. They are neither saved nor pickled.
    """

    classes: list[str]
    class_sizes: list[int]
    steps: list[FittedStep]
    learned_steps: list[FittedStep]
    genes: list[str]  # the rule's, best first
    gene_info: dict[str, list[str]]
    fill: Array
    levels: list[list[float]]
    classifier: Classifier
    fingerprints: Fingerprints
    warnings: list[str]  # about the training data
    notes: list[str] = field(default_factory=list)
    numbering: Numbering | None = None  # if the training genes had only positions for ids
    symbols: dict[str, str] = field(default_factory=dict)  # by id, to find the genes on another platform

    @classmethod
    def fit(cls, study: Study, pipeline: Pipeline) -> "Model":
        classifier, final = classifying.fit(study, pipeline)
        data, genes = study.data, [final.data.genes[j] for j in classifier.genes]
        learned = [step for step in final.learned if not step.is_for_training_only]
        taken = positions(learned[0].genes, data.genes) if learned else classifier.genes
        intake = data.take_genes(taken).values
        unsummed = {data.genes[j] for j in taken} if isinstance(classifier.rule, Spanning) else set()
        warnings = [without_ids(warning, data.samples) for warning in study.warnings]
        naming = [warning for warning in study.warnings if warning not in warnings]
        model = cls(
            data.classes,
            list(data.class_sizes.values()),
            data.steps,
            learned,
            genes,
            final.data.describe_genes(classifier.genes),
            missing.medians(flat(intake)).reshape(intake.shape[1:]),
            scale.level_range(intake),
            as_saved(classifier, data),
            Fingerprints.of(data, unsummed),
            warnings,
            data.notes + study.notes + naming,
            gene_matching.numbering_of(data),
        )
        return replace(model, symbols=gene_matching.symbols_of(data, model._sought.genes))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"notes": []}

    def __repr__(self) -> str:
        return f"Model({self.classifier.pipeline.rule.name}, {count(len(self.genes), 'gene')}, classes={self.classes})"

    @property
    def intake_genes(self) -> list[str]:
        """The genes that are needed once `steps` have run."""
        return self.learned_steps[0].genes if self.learned_steps else self.genes

    @property
    def raw_genes(self) -> list[str]:
        """The genes that new samples must have."""
        return next((step.genes for step in self.steps if step.genes), self.intake_genes)

    @property
    def expected_genes(self) -> list[str]:
        """Every id and symbol by which a table may name `raw_genes`, for `read`'s `expect_genes`."""
        return list(dict.fromkeys([*self.raw_genes, *self._sought.symbols.values()]))

    @property
    def columns(self) -> list[str]:
        """The sample annotations that its steps read."""
        return [column for step in self.steps + self.learned_steps for column in step.columns]

    @property
    def _sought(self) -> Sought:
        symbols, watched = self.symbols, self.fingerprints.genes
        if step := collapse_of(self.steps):
            symbols, ids = dict(zip(step.genes, step.symbols)), dict(zip(step.symbols, step.genes))
            watched = [ids.get(gene, gene) for gene in watched]
        return Sought(self.raw_genes, watched, symbols, self.numbering)

    def matched(self, data: Dataset) -> Dataset:
        """New samples, with their genes under the ids that the training file had."""
        return gene_matching.matched(data, self._sought)

    def repeats_among(self, data: Dataset) -> list[str]:
        """A warning, if any of these raw samples repeats a training sample on the training platform."""
        try:
            replay = Replay()
            self.replay(data, replay)
        except RtldaError:
            return []
        return replay.warnings

    def replay(self, data: Dataset, replay: Replay) -> Dataset:
        """New samples as the classifier takes them: through every step, with exactly the rule's genes."""
        data = data.lift(replay.subject, replay.time, *self.columns)
        if not (collapse_of(data.steps) and self._began_with(data.steps)):
            data = self.matched(gene_matching.with_genes_restored(data, self.raw_genes))
        data = self._through_steps(data, replay)
        taken = replay.completed(data, self.intake_genes, self.fill)

        watched = self.fingerprints.watched(data)
        if not any(step.checks_scale for step in self.steps):
            # Evenly spaced genes show the scale better than the rule's, which differ by class.
            seen, trained = (taken.values, self.levels) if watched is None else (watched, self.fingerprints.levels)
            replay.check_scale(seen, trained, data.samples)
        if watched is not None:
            replay.warnings += repeat_warnings(data.samples, self.fingerprints.repeats(watched))

        if self.learned_steps:
            for step in self.learned_steps:
                taken = step.replay(taken, replay)
            taken = taken.take_genes(positions(self.genes, taken.genes))
        replay.warnings += repeat_warnings(data.samples, self._spanned(taken))
        if isinstance(data, Visits):
            # Missed visits were filled only for the checks. A gene that was never measured keeps its medians.
            found = positions(self.genes, data.genes)
            unseen = data.unseen[:, found]
            taken.values[unseen & ~unseen.all(axis=2, keepdims=True) & (found >= 0)[:, None]] = np.nan
        return taken

    def _through_steps(self, data: Dataset, replay: Replay) -> Dataset:
        """A step that gathers visits is told which cells the steps before it have filled."""
        raw = data
        for step in self._steps_left(data):
            if step.gene_shape and data is not raw:
                empty, found = np.isnan(raw.values) | missing.imputed_cells(raw), positions(data.genes, raw.genes)
                data = missing.marking(data, empty[:, found] & (found >= 0))
            data = step.replay(data, replay)
        return data

    def _spanned(self, taken: Dataset) -> list[int]:
        """The repeats that the rule itself knows, where it left too few genes for fingerprints."""
        rule, centre = self.classifier.rule, self.classifier.centre
        if self.fingerprints.sums.size or not isinstance(rule, Spanning):
            return []
        return np.flatnonzero(rule.spanned(Samples(taken.values - centre, covariates=taken.design))).tolist()

    def _began_with(self, steps: list[FittedStep]) -> bool:
        done, own = ([encode(step.saved()) for step in some] for some in (steps, self.steps[: len(steps)]))
        return done == own

    def _steps_left(self, data: Dataset) -> list[FittedStep]:
        """The model's steps, less those that this very table has been through."""
        if self._began_with(data.steps):
            return self.steps[len(data.steps) :]
        if changing := [step.name for step in data.steps if step.changes_values]:
            raise RtldaError(
                f"These samples have been through {changing[0]} on their own, with other genes or settings than the "
                "model's. Give predict the raw samples: the model repeats its own steps on them."
            )
        return self.steps
