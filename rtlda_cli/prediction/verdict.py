"""Whether each sample can be called at all. A sample's verdict owes nothing to the others in its file."""

from collections import Counter
from typing import Literal

import numpy as np

from ..core.errors import count, listing
from ..core.spelling import command, flag
from ..data.arrays import BATCH_CELLS, Array, blocks
from ..data.dataset import Dataset
from ..rules.portable import Portable
from ..stages.base import Cases
from ..stages.reference import Reference
from ..steps import level
from ..steps.cycles import are_cycles
from ..steps.preprocess import Preprocessed
from ..steps.replay import OTHER_SCALE
from .cycles import dead_wells
from .model import Model
from .profile import moderated

UNLIKE = "unlike the training samples"
UNLIKE_HERE = "unlike this laboratory's other samples"
LEAST_COHORT = 8  # samples; fewer say next to nothing of where the classes lie, unless they are labelled
FAR_OUTSIDE = 6.0  # standard deviations beyond every class's mean
SELDOM_DEAD = 0.25  # of a cohort; a gene that fails to rise in more may be absent from a class

Adjust = Literal["none", "cohort", "sample"]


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


def resting_on_few(model: Model, raw: Dataset, taken: Dataset, adjust: Adjust) -> list[str]:
    """Why not to trust the samples whose call rests on a wild value or a dead well. `taken` has the rule's genes."""
    reasons = ["" for _ in taken.samples]
    if (reference := model.classifier.reference) is None:
        return reasons
    # A cohort's dead wells have widened the range that they would be judged by, and a lone sample has no range.
    dead = None if adjust == "none" or not are_cycles(raw) else dead_wells(model, raw)
    if dead is not None and adjust == "cohort":
        dead &= dead.mean(axis=0) <= SELDOM_DEAD

    def judge(rows: Array, values: Array, suspect: Array, tame: Array | float) -> None:
        """A call rests on its `suspect` values if it loses most of its lead once they are made `tame`."""
        if not suspect.any():
            return
        cases, tamed = Cases.of(taken, rows), np.where(suspect, tame, values)
        before, after = (model.classifier.scores(one, cases).ratios for one in (values, tamed))
        for i in np.flatnonzero(suspect.any(axis=1)):
            call, gene = before[i].argmax(), model.genes[suspect[i].argmax()]
            leads = [one[call] - np.delete(one, call).max() for one in (before[i], after[i])]
            if leads[1] < leads[0] / 2 and not reasons[rows[i]]:
                reasons[rows[i]] = f"the call would rest on {gene}, which is far outside its usual range"

    for block in blocks(len(reasons), len(model.genes), BATCH_CELLS):
        rows, values = np.arange(block.start, block.stop), taken.values[block]
        if adjust != "sample":
            own_level, excess = _beyond_the_classes(reference, values, model.ignores_level)
            is_wild = (excess > FAR_OUTSIDE) & (excess == excess.max(axis=1, keepdims=True))
            judge(rows, values, is_wild, reference.middle + own_level)
        if dead is not None:
            tame = model.fill + level.of(np.where(dead[block], np.nan, values), model.fill)
            judge(rows, values, dead[block], tame if adjust == "cohort" else np.nan)
    return reasons


def _beyond_the_classes(reference: Reference, values: Array, any_level: bool) -> tuple[Array, Array]:
    """Each sample's level (samples x 1), and by how many standard deviations each value is outside the class means."""
    own = np.median(values - reference.middle, axis=1, keepdims=True) if any_level else np.zeros((len(values), 1))
    low, high = reference.means.min(axis=0), reference.means.max(axis=0)
    excess = np.abs(values - own - (low + high) / 2)
    excess -= (high - low) / 2
    excess /= moderated(reference.spread, reference.means)
    return own, excess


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
