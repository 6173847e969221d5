"""qPCR cycles (Ct), which fall by one when expression doubles: reading them, and noticing them."""

from dataclasses import replace

import numpy as np

from ..core.errors import RtldaError, count, listing
from ..core.spelling import flag
from ..data.arrays import Array, glimpse
from ..data.dataset import Dataset
from ..steps.base import FittedStep
from ..steps.preprocess import Preprocessed

USUAL = (15, 42)  # the median cycle; logged expression stays below
POSSIBLE = (3, 51)  # of one well
MOST_WELLS = 0.75
OTHER_LEVEL = 5  # logs; cycles, or minus them, lie further than this from an array's values
NOT_DETECTED = 99  # instruments write 99 or 999 for a well that never crossed the threshold

# Bounds on `agreement`.
OPPOSED = -0.3
CHANCE_ERRORS = 2.2  # each assay has its own offset, so a few genes may be opposed by chance
ENOUGH_AS_IT_IS, ENOUGH_TO_ADJUST = 0.25, 0.6  # despite a level like that of cycles; adjusting has no other guard


def as_logs(data: Dataset, steps: list[FittedStep]) -> Dataset:
    """Minus the cycles, in the base of the log that `steps` take, or else in base 2."""
    if data.is_transformed:
        raise RtldaError(f"{flag('--ct', True)} is for raw cycles, but these samples have been through preprocess.")
    is_log10 = any(isinstance(step, Preprocessed) and step.recipe.log == "10" for step in steps)
    return replace(data, values=-_detected(data.values) * (np.log10(2) if is_log10 else 1))


def _detected(cycles: Array) -> Array:
    """Some instruments write 0 for an empty well, but 0 is a real delta Ct."""
    empty = (cycles >= NOT_DETECTED) | ((cycles == 0) & look_like_cycles(cycles))
    return np.where(empty, np.nan, cycles)


def gap_warnings(cycles: Array, samples: list[str]) -> list[str]:
    """`cycles` is samples x the rule's genes."""
    gaps = np.isnan(_detected(cycles))
    if not gaps.any():
        return []
    return [
        f"There is no cycle in {count(int(gaps.sum()), 'well')}, of {listing(np.array(samples)[gaps.any(axis=1)])}. "
        "Such a well is taken to have failed, and its gene to be typical. If the gene was truly absent, enter the "
        "cycle at the assay's limit of detection."
    ]


def agreement(values: Array, means: Array) -> float:
    """From 1, if samples' high genes were the high ones in training, to -1. `means` is classes x genes.

    It is midway between a sample's best and worst correlation with a class, so classes that mirror each other give 0.
    """
    seen = ~np.isnan(values)

    def unit(rows: Array) -> Array:
        rows = np.where(seen, rows, 0)
        rows = np.where(seen, rows - rows.sum(axis=1, keepdims=True) / seen.sum(axis=1, keepdims=True), 0)
        length = np.linalg.norm(rows, axis=1, keepdims=True)
        return rows / np.where(length > 0, length, 1)

    samples = unit(values)
    correlations = np.array([(samples * unit(mean)).sum(axis=1) for mean in means])
    return float(np.mean(correlations.max(axis=0) + correlations.min(axis=0)) / 2)


def look_like_cycles(table: Array) -> bool:
    """`table` is samples x all the genes of a file, since a few genes may well have counts like cycles."""
    cells = glimpse(table)
    possible = cells[(cells > POSSIBLE[0]) & (cells < POSSIBLE[1])]
    return len(possible) > MOST_WELLS * len(cells) and bool(USUAL[0] < np.median(possible) < USUAL[1])


def wrong_way(values: Array, means: Array, medians: Array, are_cycles: bool, ct: bool, adjusting: bool) -> str | None:
    """Why raw `values` (samples x genes) seem to run the wrong way, if they do.

    `means` (classes x genes) are on the training set's log scale, and its `medians` on the raw one.
    `are_cycles` is what the values look like, and `ct` what the user said.
    """
    option = flag("--ct", True)
    if ct and np.mean(values > POSSIBLE[1]) > 0.5:
        return f"Most of these values are above {POSSIBLE[1]}, so they are not qPCR cycles. Leave out {option}."
    if ct or are_cycles:
        values = _detected(values)
    values = values[~np.isnan(values).all(axis=1)]
    if not values.size:
        return None
    found = agreement(-values if ct else values, means)
    by_chance = CHANCE_ERRORS / np.sqrt(max(1, values.shape[1] - 1))
    is_opposed = len(means) > 1 and found < min(OPPOSED, -by_chance)
    if ct:
        if is_opposed or (found < OPPOSED and not are_cycles):
            return (
                "These values run the wrong way for qPCR cycles: they are high for the genes that were high in "
                f"training. Leave out {option}."
            )
        return None
    cure = f"If they are cycles (Ct or delta Ct), which fall as expression rises, give {option}."
    if is_opposed:
        return f"These values run the wrong way: they are low for the genes that were high in training. {cure}"
    enough = ENOUGH_TO_ADJUST if adjusting else ENOUGH_AS_IT_IS
    if are_cycles and found < enough and abs(np.nanmedian(values) - np.median(medians)) > OTHER_LEVEL:
        return f"These values are at the level of qPCR cycles, and do not follow the training samples' pattern. {cure}"
    return None
