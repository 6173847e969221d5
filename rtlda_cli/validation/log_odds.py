"""A cohort's scores beside the training ones. Both are put as log odds, a scale that adjusting keeps."""

from typing import Any

import numpy as np

from ..data.arrays import Array
from ..metrics.held_out import HeldOut
from ..training.model import Model


def _contrasts(classes: int, positive: int) -> Array:
    """For each true class (rows), the difference of scores that is shown.

    With two classes it is the positive one's against the other. With more, it is its own against the others' mean.
    """
    own = (classes * np.eye(classes) - 1) / (classes - 1)
    return own[[positive, positive]] if classes == 2 else own


def of_cohort(model: Model, held: HeldOut, adjusted: bool, positive: int) -> Array:
    """One value for each sample. Adjusted scores are log probabilities already."""
    temperature = 1.0 if adjusted else model.classifier.decision.temperature
    if model.clinical:
        temperature = 1 / model.classifier.pipeline.rule.score_scale
    return (held.scores[0] * _contrasts(held.classes, positive)[held.codes]).sum(axis=1) / temperature


def of_training(model: Model, adjusted: bool, positive: int) -> tuple[Array, Array] | None:
    """Each class's held-out mean and standard deviation, if the model has them on a scale that compares."""
    classifier, decision = model.classifier, model.classifier.decision
    summary = classifier.reference.held_out if classifier.reference else None
    if summary is None or model.clinical or (adjusted and not classifier.pipeline.calibrate):
        return None
    means = summary.means + decision.prior_offsets
    if classifier.pipeline.cutoff == "equal-error":  # the one cutoff that is placed after the inner folds
        means = means + decision.offsets
    contrasts = _contrasts(len(means), positive) / decision.temperature
    variances = ((contrasts @ summary.covariance) * contrasts).sum(axis=1)
    return (means * contrasts).sum(axis=1), np.sqrt(variances.clip(0))


def summary(model: Model, held: HeldOut, adjusted: bool, positive: int) -> dict[str, dict[str, Any]]:
    values, training = of_cohort(model, held, adjusted, positive), of_training(model, adjusted, positive)
    found = {}
    for c in np.unique(held.codes):
        own = values[held.codes == c]
        found[model.classes[c]] = {
            "mean": float(own.mean()),
            "sd": float(own.std(ddof=1)) if len(own) > 1 else None,
            "training_mean": float(training[0][c]) if training else None,
            "training_sd": float(training[1][c]) if training else None,
        }
    return found
