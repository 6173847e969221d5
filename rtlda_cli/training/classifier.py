"""A pipeline fitted on all samples of a study, as far as numbers go. `Model` adds the ids and the checks."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data.arrays import Array, flat
from ..rules.base import FittedRule, Samples
from ..transfer.reference import HeldOutSummary, Reference
from . import calibration
from .decision import Decision, decide, inner_folds
from .pipeline import Pipeline
from .scoring import InnerScores, inner_scores, separation_of
from .study import Study
from .tuning import tune


@dataclass(frozen=True, eq=False)
class Classifier:
    """It takes the values of `genes`, which are positions after the pipeline's steps, and takes `centre` off them."""

    pipeline: Pipeline  # tuned
    genes: Array
    centre: Array
    rule: FittedRule
    decision: Decision
    reference: Reference | None = None  # of a model, unless its rows are visits or it is of version 1

    def scores(
        self, values: Array, covariates: Array | None = None, together: Array | None = None
    ) -> tuple[Array, Array]:
        """The rule's own scores, and what the cutoff and the priors add. The largest sum wins.

        Both are samples x classes, or sets x classes when `together` (sets x samples) says who shares a class.
        """
        new = Samples(values - self.centre, covariates=covariates)
        raw = self.rule.scores(new)
        # A subject who missed visits is scored on the others, and so is given that share of the cutoff.
        learned = np.outer(1 - np.isnan(flat(values)).mean(axis=1), self.decision.offsets)
        if together is not None:
            raw, learned = together @ raw, together @ learned
        return raw, self.rule.offsets(new, together) + learned + self.decision.prior_offsets

    def adjustable(self, name: str, value: str | None = None) -> tuple[Array, Reference]:
        """The weights and the reference that moving it to a cohort needs. `name` is the flag that asks for that."""
        weights, option = self.rule.gene_weights(), flag(name, value)
        if weights is None:
            raise RtldaError(f"{option} is for linear rules, such as {flag('--rule', 'blend')}.")
        if self.reference is None:
            raise RtldaError(f"This model is from an earlier release, and lacks what {option} needs. Fit it again.")
        if self.reference.held_out is None:
            raise RtldaError(f"The rule was trained on too few samples for {option}.")
        return weights, self.reference

    def probabilities(self, scores: Array) -> Array:
        return calibration.softmax(scores / self.decision.temperature)


def fit(study: Study, pipeline: Pipeline, probabilities: bool = True) -> tuple[Classifier, Study]:
    """The classifier, and the study after the pipeline's steps, which its `genes` refer to.

    With `probabilities` it is ready for new samples: it has a temperature and a `Reference`.
    """
    pipeline, inner = tune(study, study.rows, pipeline)
    final = study.after(pipeline.steps, study.rows)
    shown, unfitted = pipeline.trial(final.genes)
    genes = final.best_genes(final.rows, shown)
    train = final.samples(final.rows, genes)
    used, rule = unfitted.fit(train).narrowed()
    if used is not None:
        genes, train = genes[used], replace(train, values=train.values[:, used])
    separation = separation_of(rule, train, study.mean_noise(study.rows)) if pipeline.cutoff == "corrected" else None
    centre, reference = final.matrix.centre_of(genes), None
    if probabilities and centre.ndim == 1:
        inner = inner or _inner_scores(study, pipeline)
        reference = Reference.of(train, centre, HeldOutSummary.of(inner.scores, inner.codes))
    del train
    (decision,) = decide(study, study.rows, [pipeline], [separation], [inner], probabilities)
    return Classifier(pipeline, genes, centre, rule, decision, reference), final


def _inner_scores(study: Study, pipeline: Pipeline) -> InnerScores:
    try:
        return inner_scores(study, study.rows, [pipeline], inner_folds(pipeline))[0]
    except RtldaError:
        if pipeline.calibrate or pipeline.cutoff in ("corrected", "equal-error"):
            raise
        return InnerScores.none(study.classes)  # the papers' rule may fit all samples, and yet no inner fold


def score_columns(pipeline: Pipeline, classes: list[str], raw: Array, added: Array) -> dict[str, list]:
    """`score` is W_r or d_2 - d_1, less the `cutoff`; with more classes, the winner's lead."""
    total, scale = raw + added, pipeline.rule.score_scale
    if len(classes) == 2:
        contrast = scale * np.array([1.0, -1.0])
        return {"score": (total @ contrast).tolist(), "cutoff": (0.0 - added @ contrast).tolist()}
    ordered = np.sort(total, axis=1)
    by_class = {f"score_{name}": column for name, column in zip(classes, total.T.tolist())}
    return {"score": (scale * (ordered[:, -1] - ordered[:, -2])).tolist(), **by_class}
