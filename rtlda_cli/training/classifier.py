"""A pipeline fitted on all samples of a study, as far as numbers go. `Model` adds the ids and the checks."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, flat
from ..rules.base import FittedRule, Samples
from . import calibration
from .decision import Decision, decide
from .pipeline import Pipeline
from .scoring import separation_of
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

    def probabilities(self, scores: Array) -> Array:
        return calibration.softmax(scores / self.decision.temperature)


def fit(study: Study, pipeline: Pipeline, probabilities: bool = True) -> tuple[Classifier, Study]:
    """The classifier, and the study after the pipeline's steps, which its `genes` refer to."""
    pipeline, inner = tune(study, study.rows, pipeline)
    final = study.after(pipeline.steps, study.rows)
    genes = final.best_genes(final.rows, pipeline.k or final.genes)
    train = final.samples(final.rows, genes)
    rule = pipeline.rule.fit(train)
    separation = separation_of(rule, train, study.mean_noise(study.rows)) if pipeline.cutoff == "corrected" else None
    del train
    (decision,) = decide(study, study.rows, [pipeline], [separation], [inner], probabilities)
    return Classifier(pipeline, genes, final.matrix.centre_of(genes), rule, decision), final


def score_columns(pipeline: Pipeline, classes: list[str], raw: Array, added: Array) -> dict[str, list]:
    """`score` is W_r or d_2 - d_1, less the `cutoff`; with more classes, the winner's lead."""
    total, scale = raw + added, pipeline.rule.score_scale
    if len(classes) == 2:
        contrast = scale * np.array([1.0, -1.0])
        return {"score": (total @ contrast).tolist(), "cutoff": (0.0 - added @ contrast).tolist()}
    ordered = np.sort(total, axis=1)
    by_class = {f"score_{name}": column for name, column in zip(classes, total.T.tolist())}
    return {"score": (scale * (ordered[:, -1] - ordered[:, -2])).tolist(), **by_class}
