"""How a rule's scores become calls and probabilities: the cutoff, the temperature and the priors."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array
from . import calibration
from .cutoffs import equal_error
from .lean import Correction, Separation
from .pipeline import Pipeline
from .priors import log_priors
from .scoring import InnerScores, inner_scores
from .study import Study
from .tuning import TUNING_FOLDS

CALIBRATION_FOLDS = 10  # many, since a cutoff depends on the size of the training set; `corrected` allows for that


@dataclass(frozen=True, eq=False)
class Decision:
    """p_c is proportional to prior_c exp((score_c + offset_c) / temperature). Arrays have a value for each class."""

    offsets: Array
    log_priors: Array
    temperature: float = 1.0

    @property
    def prior_offsets(self) -> Array:
        """The priors, in the units of the scores."""
        return self.temperature * self.log_priors


def needs_inner_scores(pipeline: Pipeline, probabilities: bool) -> bool:
    """Whether a cutoff or a temperature is fitted to them. With equal priors the temperature changes no call."""
    return pipeline.cutoff == "equal-error" or (pipeline.calibrate and (probabilities or pipeline.priors != "equal"))


def inner_folds(pipeline: Pipeline) -> int:
    return TUNING_FOLDS if pipeline.cutoff == "corrected" else CALIBRATION_FOLDS


def decide(
    study: Study,
    train: Array,
    pipelines: list[Pipeline],
    separations: list[Separation | None],
    inners: list[InnerScores | None],
    probabilities: bool = False,
) -> list[Decision]:
    """The decision of each tuned pipeline, given the separation of its fit on `train`.

    `inners` are those inner scores that are already known. The pipelines that need others share one inner split.
    """
    inners = [
        InnerScores.none(study.classes, Correction(1.0)) if pipeline.at_overall_mean else inner
        for pipeline, inner in zip(pipelines, inners)
    ]
    lacking = [
        i
        for i, (pipeline, separation) in enumerate(zip(pipelines, separations))
        if inners[i] is None
        and (needs_inner_scores(pipeline, probabilities) or (separation and not separation.is_symmetric))
    ]
    if lacking:
        some = [pipelines[i] for i in lacking]
        only_correction = not needs_inner_scores(some[0], probabilities)
        found = inner_scores(study, train, some, inner_folds(some[0]), only_correction)
        for i, inner in zip(lacking, found):
            inners[i] = inner
    codes = study.codes[train]
    return [_decision(codes, *one, probabilities) for one in zip(pipelines, separations, inners)]


def _decision(
    codes: Array, pipeline: Pipeline, separation: Separation | None, inner: InnerScores | None, probabilities: bool
) -> Decision:
    priors = log_priors(pipeline.priors, codes)
    offsets = np.zeros(len(priors))
    if separation:
        offsets = separation.offsets(Correction() if inner is None or separation.is_symmetric else inner.correction)
    if inner is None or not needs_inner_scores(pipeline, probabilities):
        return Decision(offsets, priors)
    scores = inner.scores
    if pipeline.cutoff == "equal-error":
        offsets = equal_error(scores, inner.codes, len(priors))
        scores = scores + offsets
    return Decision(offsets, priors, calibration.temperature(scores, inner.codes) if pipeline.calibrate else 1.0)
