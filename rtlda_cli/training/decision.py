"""How a rule's scores become calls and probabilities: the cutoff, the temperature and the priors."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import Array
from . import calibration
from .cutoffs import equal_error
from .pipeline import Pipeline
from .priors import log_priors
from .scoring import inner_scores
from .study import Study

CALIBRATION_FOLDS = 10  # many, since a cutoff or a temperature depends on the size of the training set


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
    # With equal priors the temperature changes no call.
    return pipeline.cutoff == "equal-error" or (pipeline.calibrate and (probabilities or pipeline.priors != "equal"))


def decide(study: Study, train: Array, pipeline: Pipeline, probabilities: bool) -> Decision:
    """Learn the cutoff and the temperature of a tuned pipeline."""
    decision = Decision(np.zeros(study.classes), log_priors(pipeline.priors, study.codes[train]))
    if not needs_inner_scores(pipeline, probabilities):
        return decision
    (scores,), codes = inner_scores(study, train, [pipeline], CALIBRATION_FOLDS)
    if pipeline.cutoff == "equal-error":
        decision = replace(decision, offsets=equal_error(scores, codes, study.classes))
    if pipeline.calibrate:
        decision = replace(decision, temperature=calibration.temperature(scores + decision.offsets, codes))
    return decision
