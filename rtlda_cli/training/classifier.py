"""A pipeline fitted on all samples of a study, as far as numbers go. `Model` adds the ids and the checks."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar, cast

import numpy as np

from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data.arrays import BATCH_CELLS, Array, blocks
from ..rules.base import FittedRule, Samples
from ..stages import base
from ..stages.base import Cases, Chain, FittedStage, Scores
from ..stages.calibration import Calibration
from ..stages.decision import Decision
from ..stages.reference import HeldOutSummary, Reference
from ..stages.site import Site, Stranger
from .fold import Fold, learn_chain, with_inner_scores
from .pipeline import Pipeline
from .scoring import InnerScores, inner_scores, separation_of
from .study import Study
from .tuning import tune

Kind = TypeVar("Kind", bound=FittedStage)


@dataclass(frozen=True, eq=False)
class Classifier:
    """It takes the values of `genes`, which are positions after the pipeline's steps, and takes `centre` off them."""

    pipeline: Pipeline  # tuned
    genes: Array
    centre: Array
    rule: FittedRule
    chain: Chain  # from the calibration to the decision
    reference: Reference | None = None  # of a model, unless its rows are visits or it is of version 1

    def scores(self, values: Array, cases: Cases | None = None, covariates: Array | None = None) -> Scores:
        """The whole chain, for samples x genes `values`. Without `cases`, nothing else is known of the samples."""
        cases = replace(cases or Cases({}, np.arange(len(values))), values=values)
        each = []
        for rows in blocks(len(values), self.centre.size, BATCH_CELLS):
            terms = None if covariates is None else covariates[rows]
            each.append(self.rule.scores(Samples(values[rows] - self.centre, covariates=terms)))
        own = Scores.of(cases.summed(np.vstack(each)), self.pipeline.rule.score_scale)
        offsets = self.rule.offsets(Samples(values, covariates=covariates), cases.together)
        return base.run(self.chain, own.plus(offsets), cases)

    def stage(self, kind: type[Kind]) -> Kind | None:
        return next((stage for stage in self.chain if isinstance(stage, kind)), None)

    @property
    def calibration(self) -> Calibration:
        return cast(Calibration, self.chain[0])

    @property
    def decision(self) -> Decision:
        return cast(Decision, self.chain[-1])

    @property
    def gene_weights(self) -> Array | None:
        """classes x genes, if the rule is linear: its own, or those in the laboratory that it has been moved to."""
        site = self.stage(Site)
        return site.weights if site else self.rule.gene_weights()

    def at(self, site: Site | Stranger) -> Self:
        """The classifier in another laboratory. A site calibrates, so that is undone if it was declined."""
        moved: list[FittedStage] = [site]
        if not self.pipeline.calibrate and self.reference and self.reference.held_out:
            moved.append(Calibration(0 * self.calibration.offsets, 1 / self.reference.held_out.temperature))
        return replace(self, chain=(self.chain[0], *moved, *self.chain[1:]))

    @property
    def why_fixed(self) -> str | None:
        """Why it cannot be moved to another laboratory, if it cannot."""
        if self.stage(Site):
            return "this model has been adapted to one already. Use the model that it came from"
        if self.gene_weights is None:
            return f"that is for linear rules, such as {flag('--rule', 'blend')}"
        if self.reference is None:
            return "this model is from an earlier release, and lacks what that needs. Fit it again"
        return None if self.reference.held_out else "the rule was trained on too few samples"

    def movable(self, option: str) -> tuple[Array, Reference]:
        """The weights and the reference that a move to another laboratory needs. `option` is what asks for that."""
        if self.why_fixed or self.gene_weights is None or self.reference is None:
            raise RtldaError(f"{option} cannot move the rule to another laboratory: {self.why_fixed}.")
        return self.gene_weights, self.reference


def fit(study: Study, pipeline: Pipeline, probabilities: bool = True) -> tuple[Classifier, Study]:
    """The classifier, and the study after the pipeline's steps, which its `genes` refer to.

    With `probabilities` it is ready for new samples: it has a temperature and a `Reference`.
    """
    pipeline, inner = tune(study, study.rows, pipeline)
    final = study.after(pipeline.steps, study.rows)
    shown, unfitted = pipeline.trial(final.genes)
    genes = unfitted.given_genes if unfitted.is_given else final.best_genes(final.rows, shown)
    train = final.samples(final.rows, genes)
    used, rule = unfitted.fit(train).narrowed()
    if used is not None:
        genes, train = genes[used], replace(train, values=train.values[:, used])
    separation = separation_of(rule, train, study.mean_noise(study.rows)) if pipeline.cutoff.corrects else None
    centre = final.matrix.centre_of(genes)
    reference = Reference.of(train, centre) if probabilities and centre.ndim == 1 else None
    del train

    if reference:
        inner = inner or _inner_scores(study, pipeline)
    held_out = pipeline.needs_held_out or (probabilities and pipeline.calibrate)
    (inner,) = with_inner_scores(study, study.rows, [pipeline], [separation], [inner], [held_out])
    chain = learn_chain(study, study.rows, pipeline, separation, inner, held_out)
    classifier = Classifier(pipeline, genes, centre, rule, chain)
    if reference:
        centred = inner.scores + pipeline.cutoff.evens * classifier.calibration.offsets
        reference = replace(reference, held_out=HeldOutSummary.of(centred, inner.codes))
    return replace(classifier, reference=reference), final


def fit_batch_folds(study: Study, train: Array, test: Array, pipelines: list[Pipeline]) -> list[Fold]:
    """Like `fit_folds`, for `test` rows that are a batch: each classifier is moved to them, as to a new laboratory."""
    others = Study.of(study.data.take_samples(train), study.groups[train], study.codes[train])
    folds = []
    for pipeline in pipelines:
        fitted, _ = fit(others, pipeline)
        values = study.data.values[np.ix_(test, fitted.genes)]
        site = Site.learn(*fitted.movable(flag("--batch")), values, pipeline.rule)
        folds.append(Fold(fitted.pipeline, fitted.at(site).scores(values, Cases.of(study.data, test)), fitted.genes))
    return folds


def _inner_scores(study: Study, pipeline: Pipeline) -> InnerScores:
    try:
        return inner_scores(study, study.rows, [pipeline], pipeline.inner_folds)[0]
    except RtldaError:
        if pipeline.calibrate or pipeline.cutoff.corrects or pipeline.needs_held_out:
            raise
        return InnerScores.none(study.classes)  # the papers' rule may fit all samples, and yet no inner fold


def score_columns(classes: list[str], total: Array, added: Array, scale: float = 1.0) -> dict[str, list]:
    """From printed scores. `score` is W_r or d_2 - d_1, less the `cutoff`; with more classes, the winner's lead.

    Each class's own score is a log density, without the rule's `scale`.
    """
    if len(classes) == 2:
        return {"score": (total[:, 0] - total[:, 1]).tolist(), "cutoff": (added[:, 1] - added[:, 0]).tolist()}
    ordered = np.sort(total, axis=1)
    by_class = {f"score_{name}": column for name, column in zip(classes, (total.T / scale).tolist())}
    return {"score": (ordered[:, -1] - ordered[:, -2]).tolist(), **by_class}
