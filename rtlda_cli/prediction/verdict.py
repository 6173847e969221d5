"""Whether each sample can be called at all. A sample's verdict owes nothing to the others in its file."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ..core.errors import count, listing
from ..core.spelling import command, flag
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..rules.portable import Portable
from ..stages.base import Scores
from ..stages.reference import Reference
from ..steps.preprocess import Preprocessed
from ..steps.replay import OTHER_SCALE
from .model import Model
from .profile import moderated

UNLIKE = "unlike the training samples"
UNLIKE_HERE = "unlike this laboratory's other samples"
LEAST_COHORT = 8  # samples; fewer say next to nothing of where the classes lie, unless they are labelled
FAR_OUTSIDE = 6.0  # standard deviations beyond every class's mean
SELDOM_DEAD = 0.25  # of a cohort; a gene that fails to rise in more may be absent from a class

Scoring = Callable[[Array], Scores]


def unlike(model: Model, data: Dataset) -> list[str]:
    """Why each row of a table that has been through the model's steps is unlike its samples, or "" if it is not."""
    reasons = np.full(len(data.samples), "", dtype=object)
    judged = np.zeros(len(reasons), dtype=bool)
    is_rescaled = any(isinstance(step, Preprocessed) and step.needs_all_genes for step in model.steps)
    for view in model.profile:
        values = view.values_in(data)
        rows = np.flatnonzero(view.suits(values) & ~(judged & view.is_spare))
        is_unlike, is_off_scale = view.judged(values[rows], model.ignores_level)
        reasons[rows[is_unlike & (reasons[rows] == "")]] = UNLIKE_HERE if model.site else UNLIKE
        reasons[rows[is_off_scale & (not is_rescaled)]] = OTHER_SCALE
        judged[rows] = True
    return reasons.tolist()


def resting_on_one_value(model: Model, values: Array, scored: Scoring) -> list[str]:
    """Why not to trust the samples whose call rests on one value that is far outside anything in training.

    `values` is samples x the rule's genes. Such a value, as of a dead well, gives most of the call's lead.
    """
    if (reference := model.classifier.reference) is None:
        return ["" for _ in values]
    level, excess = _beyond_the_classes(reference, values, model.ignores_level)
    is_wild = (excess > FAR_OUTSIDE) & (excess == excess.max(axis=1, keepdims=True))
    return resting_on(model, values, is_wild, reference.middle + level, scored)


def resting_on(model: Model, values: Array, suspect: Array, tame: Array | float, scored: Scoring) -> list[str]:
    """Why not to trust the samples whose call loses most of its lead once their `suspect` values are made `tame`."""
    reasons = ["" for _ in values]
    if not suspect.any():
        return reasons
    before, after = scored(values).ratios, scored(np.where(suspect, tame, values)).ratios
    for row in np.flatnonzero(suspect.any(axis=1)):
        call, gene = before[row].argmax(), model.genes[suspect[row].argmax()]
        leads = [one[call] - np.delete(one, call).max() for one in (before[row], after[row])]
        if leads[1] < leads[0] / 2:
            reasons[row] = f"the call would rest on {gene}, which is far outside its usual range"
    return reasons


def _beyond_the_classes(reference: Reference, values: Array, any_level: bool) -> tuple[Array, Array]:
    """Each sample's level (samples x 1), and by how many standard deviations each value is outside the class means."""
    level = np.median(values - reference.middle, axis=1, keepdims=True) if any_level else np.zeros((len(values), 1))
    low, high = reference.means.min(axis=0), reference.means.max(axis=0)
    excess = np.abs(values - level - (low + high) / 2)
    excess -= (high - low) / 2
    excess /= moderated(reference.spread, reference.means)
    return level, excess


def summary(model: Model, samples: list[str], reasons: list[str], adjusting: bool) -> list[str]:
    """A message that counts the samples without a call, with the remedy that fits them."""
    uncalled = Counter(filter(None, reasons))
    if not uncalled:
        return []
    named = listing(sample for sample, reason in zip(samples, reasons) if reason)
    causes = "; ".join(f"{number:,}: {reason}" for reason, number in uncalled.most_common(3))
    message = f"No call for {uncalled.total():,} of {count(len(samples), 'sample')} ({named}). {causes}."
    strangers = sum(uncalled[reason] for reason in (UNLIKE, UNLIKE_HERE, OTHER_SCALE))
    if uncalled[OTHER_SCALE]:
        message += " Check the unit and the base of the log."
    if strangers:
        message += " Check the tissue and the quality of these samples."
    # Among many that fit the model, a few that do not are not another laboratory's.
    return [f"{message} {remedy(model, len(samples))}" if 2 * strangers > len(samples) and not adjusting else message]


def remedy(model: Model, samples: int) -> str:
    """What is safe to do with so many samples, if they come from another laboratory."""
    opening, portable = (
        "If they are the right tissue from another laboratory or platform,",
        flag("--rule", Portable.name),
    )
    if model.site:
        return f"{opening} give {command('adapt')} the original model and reference samples from there."
    if model.why_fixed:
        return f"{opening} fit a model that can be moved there, as with {portable}."
    ways = [f"give {command('adapt')} a few reference samples of known class from there"]
    if model.classifier.pipeline.rule.drift <= Portable.drift:
        ways.append(f"judge each alone with {flag('--adjust', 'sample')}")
    if samples >= LEAST_COHORT:
        ways.append(f"use {flag('--adjust', 'cohort')} if they include every class")
    if len(ways) == 1:
        ways.append(f"fit {portable} and use {flag('--adjust', 'sample')}")
    return f"{opening} {', or '.join(ways)}."
