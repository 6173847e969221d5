"""The figures of a validation. Each function draws on the axes it is given and returns its caption."""

from typing import Any, NamedTuple

import numpy as np

from ..validation.external import Outcome, Validation
from .document import Figure
from .figures import (
    Draw,
    calibration_bins,
    can_show_calibration,
    forest,
    inline,
    label,
    net_benefits,
    roc_curves,
    scores_by_class,
)
from .wording import USES

FREE_FOR_NAMES = 0.3  # of a class's width, up to the next one's training bar
TRAINING_OFFSET = 0.4  # left of a class's place on the axis


class Shown(NamedTuple):
    validation: Validation
    result: Outcome


def cohort_scores(axes: Any, shown: Shown) -> str:
    model, positive, result = shown.validation.model, shown.validation.positive, shown.result
    values = result.sample_log_odds
    of = label(model.classes[positive]) if len(model.classes) == 2 else "the true class"
    axes.set(ylabel=f"log odds of {of}")
    caption = f"Scores by true class, {USES[result.adjust]}."
    if training := result.training_log_odds:
        means, spreads = training
        axes.errorbar(np.arange(len(means)) - TRAINING_OFFSET, means, 2 * spreads, fmt="s", color="grey", capsize=3)
        caption += " Grey bars are the held-out training samples' mean and two standard deviations either side."
    ringed = scores_by_class(axes, result.held, values, result.samples, model.classes, FREE_FOR_NAMES)
    return f"{caption} {ringed}"


def roc(axes: Any, shown: Shown) -> str:
    validation, result = shown
    compared = roc_curves(axes, result.held, validation.model.classes, validation.positive, result.to_dict())
    return f"ROC curve, {USES[shown.result.adjust]}. {compared}"


def calibration_plot(axes: Any, shown: Shown) -> str:
    validation, result = shown
    reading = calibration_bins(axes, result.held, result.probabilities, validation.model.classes, validation.positive)
    return f"Calibration, {USES[result.adjust]}. {reading}"


def decision_curve(axes: Any, shown: Shown) -> str:
    validation, result = shown
    prevalence = result.prevalence or float(np.mean(result.held.codes == validation.positive))
    reading = net_benefits(axes, result.to_dict(), prevalence, validation.model.classes[validation.positive])
    return reading.replace("Decision curve", f"Decision curve, {USES[result.adjust]}", 1)


def by_subgroup(axes: Any, shown: Shown) -> str:
    return forest(axes, shown.result.subgroups, f"{shown.validation.by}, {USES[shown.result.adjust]}")


def figures(validation: Validation) -> list[Figure]:
    """Each drawing for every result in turn, so that the two uses of a model stand side by side."""
    held = validation.results[0].held
    draws: list[Draw] = [cohort_scores]
    if np.ptp(held.codes) > 0:
        draws.append(roc)
    if np.ptp(held.codes) > 0 and can_show_calibration(held):
        draws.append(calibration_plot)
    if np.ptp((held.codes == validation.positive).astype(int)):
        draws.append(decision_curve)
    if validation.by:
        draws.append(by_subgroup)
    return [inline(Shown(validation, result), draw, result.adjust) for draw in draws for result in validation.results]
