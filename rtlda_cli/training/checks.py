"""Refuse new samples that a model would misread: the wrong way round, on another scale, or with too few genes."""

from typing import TYPE_CHECKING

import numpy as np

from ..core.errors import OtherLaboratory, RtldaError, count
from ..core.spelling import flag
from ..data.arrays import Array, positions, spaced
from ..data.dataset import Dataset
from ..steps import level
from ..steps.base import FittedStep
from ..steps.preprocess import Preprocessed
from ..steps.replay import Replay
from ..steps.scale import LEVEL_GENES
from ..transfer import cycles

if TYPE_CHECKING:
    from .model import Model


def check_direction(model: "Model", data: Dataset, replay: Replay, adjusting: bool = False) -> None:
    """Refuse `matched` samples that are qPCR cycles and were not said to be, or the reverse."""
    classifier, ids = model.classifier, model.raw_ids(model.genes)
    found = positions(ids, data.genes)
    present = np.flatnonzero(found >= 0)
    if data.is_transformed or model.learned_steps or classifier.centre.ndim > 1 or not len(present):
        return
    means = classifier.reference.means if classifier.reference else classifier.centre[None]
    if "centre" in (constants := model.gene_constants):
        means = means * constants["spread"] + constants["centre"]
    medians = model.fill
    if first := next((step for step in model.steps if isinstance(step, Preprocessed)), None):
        medians = first.fill[model.places_in(first)]
    judged = present[spaced(len(present), LEVEL_GENES)]
    values = data.values[:, found[judged]]
    are_cycles = cycles.look_like_cycles(data.values)
    if problem := cycles.wrong_way(values, means[:, judged], medians[judged], are_cycles, replay.ct, adjusting):
        if not replay.any_scale:
            raise RtldaError(f"{problem} {flag('--any-scale', True)} insists.")
        replay.warnings.append(problem)
    if replay.ct:
        replay.warnings += cycles.gap_warnings(data.values[:, found[present]], data.samples)


def check_scale(model: "Model", taken: Dataset, watched: Array | None, replay: Replay) -> None:
    if replay.any_scale:
        return
    # Evenly spaced genes show the scale better than the rule's, which differ by class.
    seen, trained = (taken.values, model.levels) if watched is None else (watched, model.fingerprints.levels)
    if model.ignores_level:
        level.check_spread(taken.values, model.levels, taken.samples)
    elif replay.ct and abs(np.nanmean(taken.values - model.fill)) > cycles.OTHER_LEVEL:
        raise OtherLaboratory(
            "This model depends on the level of a sample's values, and cycles are at another level than its "
            f"training samples. Move it to them with {flag('--adjust', 'cohort')}, or fit {flag('--rule', 'panel')}."
        )
    else:
        replay.check_scale(seen, trained, taken.samples)


def refuse_only_the_rules_genes(model: "Model", data: Dataset, steps: list[FittedStep]) -> None:
    needed, have = model.raw_genes, set(data.genes)
    lacking = len(set(needed) - have)
    is_rescaled = any(isinstance(step, Preprocessed) and step.needs_all_genes for step in steps)
    if is_rescaled and 2 * lacking > len(needed) and have.issuperset(model.raw_ids(model.genes)):
        raise OtherLaboratory(
            f"The new samples have the rule's {count(len(model.genes), 'gene')}, but lack {lacking:,} of the "
            f"{len(needed):,} that the model needs, because preprocess scales each sample by all of them. Give "
            f"the raw samples, with all genes, or fit {flag('--rule', 'panel')}, which needs only its own."
        )
