"""New samples and a model of which only one is of qPCR cycles: bridging them, and refusing what would invert calls."""

from dataclasses import replace

import numpy as np

from ..core.errors import OtherLaboratory, RtldaError
from ..core.spelling import flag
from ..data import wells
from ..data.arrays import Array, positions, spaced
from ..data.dataset import Dataset
from ..steps import level
from ..steps.base import FittedStep
from ..steps.cycles import Expression, are_cycles, look_like_cycles
from ..steps.preprocess import Preprocessed, may_be_cycles, transform_arrays
from ..steps.presets import Recipe
from ..steps.replay import Replay
from ..steps.scale import LEVEL_GENES
from .model import Model

OTHER_LEVEL = 5  # logs; cycles, or minus them, lie further than this from an array's values
ANY_LEVEL = [[0.0, 0.0], [np.inf, np.inf]]

# Bounds on `agreement`.
OPPOSED, MIRRORED = -0.3, -0.9
# Each assay has its own offset, so a few genes may be opposed by chance. Adjusting would hide that from other checks.
CHANCE_ERRORS, CHANCE_ERRORS_TO_ADJUST = 2.2, 1.5
LEAST_TO_MIRROR = 3  # genes more than classes
LEAST_PATTERN = 1.0  # standard deviations between the genes' training means
ENOUGH_AS_IT_IS, ENOUGH_TO_ADJUST = 0.25, 0.6  # despite other signs of the wrong kind


def recognized(model: Model, data: Dataset) -> Dataset:
    """A model of cycles need not be told that values at their level are cycles."""
    is_plain = model.kind == "cycles" and not (data.is_transformed or data.known_kind)
    return wells.as_cycles(data) if is_plain and look_like_cycles(data.values) else data


def bridged(model: Model, data: Dataset, replay: Replay) -> tuple[Dataset, list[FittedStep]]:
    """Raw samples and the model's steps, in a form in which they suit each other."""
    if are_cycles(data) == (model.kind == "cycles"):
        return data, model.steps
    if model.kind == "cycles":
        return replace(data, values=-data.values), model.steps
    steps = [_past_log(step) if isinstance(step, Preprocessed) else step for step in model.steps]
    is_log10 = any(isinstance(step, Preprocessed) and step.recipe.log == "10" for step in model.steps)
    data = replace(data, values=data.values * (np.log10(2) if is_log10 else 1))
    genes, medians = _medians(model, steps)
    plain, evened = Expression().apply(data), Expression(genes, -medians).apply(data)
    if model.ignores_level or any(step.needs_all_genes for step in steps):
        return evened, steps  # so that a gap is filled at the level of its sample
    if np.nanmean(np.abs(evened.values - plain.values)) > OTHER_LEVEL and not replay.any_scale:
        raise OtherLaboratory(
            "This model depends on the level of a sample's values, and cycles are at another level than its "
            f"training samples. {flag('--rule', 'panel')} does not."
        )
    return plain, steps


def _past_log(step: Preprocessed) -> Preprocessed:
    fill = step.fill[None].copy()
    transform_arrays(fill, replace(step.recipe, standardize="none"), ["of the medians"])
    return replace(step, recipe=Recipe(standardize=step.recipe.standardize), fill=fill[0], levels=ANY_LEVEL)


def _medians(model: Model, steps: list[FittedStep]) -> tuple[list[str], Array]:
    """Raw ids, and the training medians of those genes as the first of these steps takes them."""
    if first := next((step for step in steps if isinstance(step, Preprocessed)), None):
        return model.raw_ids(first.genes), first.fill
    return model.raw_ids(model.intake_genes), model.fill.reshape(len(model.fill), -1).mean(axis=1)


def dead_wells(model: Model, data: Dataset) -> Array:
    """samples x the rule's genes: the wells of these raw samples that never rose."""
    data = model.matched(data)
    found = positions(model.raw_ids(model.genes), data.genes)
    return ~(wells.have_risen(data.values) | np.isnan(data.values))[:, found] & (found >= 0)


def check_direction(model: Model, data: Dataset, replay: Replay, adjusting: bool) -> None:
    """Refuse `matched` samples that seem to run the other way than the training samples."""
    if model.learned_steps or model.classifier.centre.ndim > 1:
        return
    values, means, spread = _pattern(model, data)
    rows = ~np.isnan(values).all(axis=1) & ~np.isin(data.samples, list(replay.unscored))
    if not rows.any():
        return
    values, free = values[rows], len(spread) - len(means)
    found = agreement(-values if are_cycles(data) else values, means, spread)
    errors = CHANCE_ERRORS_TO_ADJUST if adjusting and not are_cycles(data) else CHANCE_ERRORS
    by_chance = max(-errors / np.sqrt(free), MIRRORED) if free >= LEAST_TO_MIRROR else -1
    is_opposed = bool(found < min(OPPOSED, by_chance))
    is_doubtful = found < (ENOUGH_TO_ADJUST if adjusting else ENOUGH_AS_IT_IS)

    if data.known_kind == "cycles":
        is_opposed |= found < OPPOSED and not wells.are_measured(values) and are_cycles(data)
        problem = _as_cycles(model, is_opposed, is_doubtful)
    else:
        problem = _as_expression(model, data, values, is_opposed, is_doubtful)
    if problem and not replay.any_scale:
        raise RtldaError(f"{problem} {flag('--any-scale', True)} insists.")
    if problem:
        replay.warnings.append(problem)


def _as_cycles(model: Model, is_opposed: bool, is_doubtful: bool) -> str | None:
    """What speaks against samples that were read as cycles."""
    option = flag("--ct", True)
    refit = f"If the training values were cycles too, fit the model again with {option}."
    if is_doubtful and _may_be_of_cycles(model):
        return f"These are qPCR cycles. The model took its own values for expression, at the level of cycles. {refit}"
    if not is_opposed:
        return None
    cure = "Check the genes' names." if model.kind == "cycles" else refit
    return (
        "These values run the wrong way for qPCR cycles: they are high for the genes that were high in training. "
        f"If they are not cycles, leave out {option}. {cure}"
    )


def _as_expression(model: Model, data: Dataset, values: Array, is_opposed: bool, is_doubtful: bool) -> str | None:
    """What speaks against samples that were not said to be cycles."""
    option = flag("--ct", True)
    cure = f"If they are cycles (Ct or delta Ct), which fall as expression rises, give the raw ones with {option}."
    if is_opposed:
        refit = f" If the training values were cycles, fit the model again with {option}." * _may_be_of_cycles(model)
        return f"These values run the wrong way: they are low for the genes that were high in training. {cure}{refit}"
    look_so = look_like_cycles(data.values)
    if not is_doubtful or (np.nanmax(values) > wells.MOST_CYCLES and not look_so):
        return None
    if model.kind == "cycles":
        return f"The model is of qPCR cycles, and these values do not follow its pattern as expression would. {cure}"
    if look_so and abs(np.nanmedian(values) - np.median(_medians(model, model.steps)[1])) > OTHER_LEVEL:
        return f"These values are at the level of qPCR cycles, and do not follow the training samples' pattern. {cure}"
    return None


def _may_be_of_cycles(model: Model) -> bool:
    return model.kind != "cycles" and may_be_cycles(model.steps, model.fill.reshape(1, -1))


def _pattern(model: Model, data: Dataset) -> tuple[Array, Array, Array]:
    """Some genes' values in the table, their training logs (classes, or 1, x genes), and their spreads there."""
    reference, sources = model.classifier.reference, [(view.genes, view.means, view.spread) for view in model.profile]
    if reference:
        sources.insert(0, (model.genes, reference.means, reference.spread))
    genes, means, spread = max(sources, key=lambda one: len(set(model.raw_ids(one[0])).intersection(data.genes)))
    for step in model.steps:
        if isinstance(step, Preprocessed) and step.centre is not None and step.spread is not None:
            places = model.places_in(step, genes)
            means, spread = means * step.spread[places] + step.centre[places], spread * step.spread[places]
    columns = positions(model.raw_ids(genes), data.genes)
    judged = np.flatnonzero(columns >= 0)
    judged = judged[spaced(len(judged), LEVEL_GENES)]
    return data.values[:, columns[judged]], means[:, judged], spread[judged]


def agreement(values: Array, means: Array, spread: Array) -> float:
    """From 1, if the samples' high genes were the high ones in training, to -1. It is 0 if all were equally high.

    It is the mean correlation, once the differences between the classes (`means`, classes x genes) are taken out.
    """
    middle = means.mean(axis=0)
    rows = np.vstack([middle, np.where(np.isnan(values), middle + level.of(values, middle), values)])
    terms = np.vstack([np.ones(len(middle)), means[1:] - middle])
    rows -= np.linalg.lstsq(terms.T, rows.T, rcond=None)[0].T @ terms
    lengths = np.linalg.norm(rows, axis=1)
    if len(middle) < len(means) + 2 or lengths[0] <= LEAST_PATTERN * np.linalg.norm(spread):
        return 0.0
    return float(np.mean(rows[1:] @ rows[0] / np.where(lengths > 0, lengths, 1)[1:]) / lengths[0])
