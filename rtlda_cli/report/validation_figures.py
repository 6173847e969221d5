"""The figures of a validation. Each function draws on the axes it is given and returns its caption."""

from typing import Any, NamedTuple

import numpy as np

from ..metrics import interval
from ..validation import log_odds
from ..validation.external import Outcome, Validation
from .document import Figure
from .figures import colour, diagonal, inline, label, roc_curves, scores_by_class
from .wording import USES

PER_BIN, MOST_BINS = 10, 10  # fewer samples say nothing of a share
TRAINING_OFFSET = 0.4  # left of a class's place on the axis


class Shown(NamedTuple):
    validation: Validation
    result: Outcome


def cohort_scores(axes: Any, shown: Shown) -> str:
    model, positive, result = shown.validation.model, shown.validation.positive, shown.result
    adjusted = result.adjust == "cohort"
    values = log_odds.of_cohort(model, result.held, adjusted, positive)
    of = label(model.classes[positive]) if len(model.classes) == 2 else "the true class"
    axes.set(ylabel=f"log odds of {of}")
    caption = f"Scores by true class, {USES[result.adjust]}."
    if training := log_odds.of_training(model, adjusted, positive):
        means, spreads = training
        axes.errorbar(np.arange(len(means)) - TRAINING_OFFSET, means, 2 * spreads, fmt="s", color="grey", capsize=3)
        caption += " Grey bars are the held-out training samples' mean and two standard deviations either side."
    ringed = scores_by_class(axes, result.held, values, result.samples, model.classes)
    return f"{caption} {ringed}"


def roc(axes: Any, shown: Shown) -> str:
    roc_curves(axes, shown.result.held, shown.validation.model.classes, shown.validation.positive)
    return f"ROC curve, {USES[shown.result.adjust]}."


def calibration_plot(axes: Any, shown: Shown) -> str:
    classes, positive, held = shown.validation.model.classes, shown.validation.positive, shown.result.held
    if len(classes) == 2:
        stated, true, event = shown.result.probabilities[:, positive], held.codes == positive, label(classes[positive])
    else:
        stated, true, event = shown.result.probabilities.max(axis=1), held.calls[0] == held.codes, "a right call"
    bins = int(np.clip(len(stated) // PER_BIN, 1, MOST_BINS))
    bin_of = np.searchsorted(np.quantile(stated, np.arange(1, bins) / bins), stated)  # ties stay together
    for members in (bin_of == one for one in np.unique(bin_of)):
        x, share = stated[members].mean(), float(true[members].mean())
        axes.vlines(x, *interval.binomial(share, held.patients(members)), color=colour(0), alpha=0.4)
        axes.plot(x, share, "o", color=colour(0))
    axes.plot(stated, np.where(true, 1.04, -0.04), "|", color="grey")
    diagonal(axes)
    axes.set(xlabel=f"predicted probability of {event}", ylabel="observed share")
    return (
        f"Calibration, {USES[shown.result.adjust]}. Each point is a bin of samples, with its 95% interval, and would "
        "ideally lie on the dashed line. The ticks are single samples."
    )


def figures(validation: Validation) -> list[Figure]:
    """Each drawing for every result in turn, so that the two uses of a model stand side by side."""
    several_classes = np.ptp(validation.results[0].held.codes) > 0
    draws = [cohort_scores, roc, calibration_plot] if several_classes else [cohort_scores, calibration_plot]
    return [inline(Shown(validation, result), draw, result.adjust) for draw in draws for result in validation.results]
