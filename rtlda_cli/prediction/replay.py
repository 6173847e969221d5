"""Put new, raw samples through a model's steps, and refuse those that it would misread."""

import numpy as np

from ..core.errors import OtherLaboratory, RtldaError, count
from ..core.saved import encode
from ..core.spelling import flag
from ..data import missing
from ..data.arrays import positions, spaced
from ..data.dataset import Dataset
from ..data.visits import Visits
from ..rules.base import Samples
from ..steps.base import FittedStep, narrowed
from ..steps.collapse import collapse_of
from ..steps.preprocess import Preprocessed
from ..steps.replay import Replay
from ..steps.scale import LEVEL_GENES
from . import cycles
from .fingerprints import Spanning, repeat_warnings
from .gene_matching import with_genes_restored
from .model import Model


def repeats_among(model: Model, data: Dataset) -> list[str]:
    """A warning, if any of these raw samples repeats a training sample on the training platform."""
    try:
        replay = Replay()
        replayed(model, data, replay)
    except RtldaError:
        return []
    return replay.warnings


def replayed(model: Model, data: Dataset, replay: Replay) -> tuple[Dataset, Dataset]:
    """New samples after every step: with exactly the rule's genes, and with all that they have for its checks."""
    data = model.restored(data.lift(replay.subject, replay.time, *model.columns))
    if not (collapse_of(data.steps) and _began_with(model, data.steps)):
        data = model.matched(with_genes_restored(data, model.raw_genes))
    replay.ct |= model.takes_cycles
    check_direction(model, data, replay)
    steps = _steps_left(model, data)
    if replay.ct:
        data, steps = cycles.as_logs(data, steps), [step.past_log() for step in steps]
    raw, whole = data, steps
    if model.ignores_level or not _has_genes_of(steps, data):
        steps = narrowed(steps, model.intake_genes)
        refuse_only_the_rules_genes(model, data, steps)
    seen = data = _through_steps(data, steps, replay)
    taken = replay.completed(data, model.intake_genes, model.fill, model.ignores_level)
    if any(step is not own for step, own in zip(steps, whole)):
        seen = _with_other_genes(model, raw, whole) or data
    if replay.ct and not (model.ignores_level or model.site or replay.any_scale):
        _refuse_other_level(model, taken)
    if (watched := model.fingerprints.watched(seen, model.ignores_level)) is not None:
        replay.warnings += repeat_warnings(
            data.samples, model.fingerprints.repeats(watched), "reference" if model.site else "training"
        )

    if model.learned_steps:
        for step in model.learned_steps:
            taken = step.replay(taken, replay)
        taken = taken.take_genes(positions(model.genes, taken.genes))
    replay.warnings += repeat_warnings(data.samples, _spanned(model, taken))
    if isinstance(data, Visits):
        # Missed visits were filled only for the checks. A gene that was never measured keeps its medians.
        found = positions(model.genes, data.genes)
        unseen = data.unseen[:, found]
        taken.values[unseen & ~unseen.all(axis=2, keepdims=True) & (found >= 0)[:, None]] = np.nan
    return taken, seen


def _with_other_genes(model: Model, data: Dataset, steps: list[FittedStep]) -> Dataset | None:
    """The samples after the steps, with those of the genes for the fingerprints and the profile that they have."""
    wanted, have = list(dict.fromkeys(model.fingerprints.genes + model.profile_genes)), set(data.genes)
    wanted = [gene for gene, raw_id in zip(wanted, model.raw_ids(wanted)) if raw_id in have or gene in have]
    try:
        return _through_steps(data, narrowed(steps, wanted), Replay(any_scale=True)) if wanted else None
    except RtldaError:
        return None


def _through_steps(data: Dataset, steps: list[FittedStep], replay: Replay) -> Dataset:
    """A step that gathers visits is told which cells the steps before it have filled."""
    raw = data
    for step in steps:
        if step.gene_shape and replay.unscored:
            sample, reason = next(iter(replay.unscored.items()))
            raise RtldaError(f"Sample {sample} cannot be used: {reason}. Leave it out with {flag('--drop-sample')}.")
        if step.gene_shape and data is not raw:
            empty, found = np.isnan(raw.values) | missing.imputed_cells(raw), positions(data.genes, raw.genes)
            data = missing.marking(data, empty[:, found] & (found >= 0))
        data = step.replay(data, replay)
    return data


def _spanned(model: Model, taken: Dataset) -> list[int]:
    """The repeats that the rule itself knows, where it left too few genes for fingerprints."""
    rule, centre = model.classifier.rule, model.classifier.centre
    if model.fingerprints.sums.size or not isinstance(rule, Spanning):
        return []
    return np.flatnonzero(rule.spanned(Samples(taken.values - centre, covariates=taken.design))).tolist()


def _began_with(model: Model, steps: list[FittedStep]) -> bool:
    done, own = ([encode(step.saved()) for step in some] for some in (steps, model.steps[: len(steps)]))
    return done == own


def _steps_left(model: Model, data: Dataset) -> list[FittedStep]:
    """The model's steps, less those that this very table has been through."""
    if _began_with(model, data.steps):
        return model.steps[len(data.steps) :]
    if changing := [step.name for step in data.steps if step.changes_values]:
        raise RtldaError(
            f"These samples have been through {changing[0]} on their own, with other genes or settings than the "
            "model's. Give the raw samples: the model repeats its own steps on them."
        )
    return model.steps


def _has_genes_of(steps: list[FittedStep], data: Dataset) -> bool:
    return set(data.genes).issuperset(next((step.genes for step in steps if step.genes), []))


def check_direction(model: Model, data: Dataset, replay: Replay, adjusting: bool = False) -> None:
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


def _refuse_other_level(model: Model, taken: Dataset) -> None:
    if abs(np.nanmean(taken.values - model.fill)) > cycles.OTHER_LEVEL:
        raise OtherLaboratory(
            "This model depends on the level of a sample's values, and cycles are at another level than its "
            f"training samples. {flag('--rule', 'panel')} does not."
        )


def refuse_only_the_rules_genes(model: Model, data: Dataset, steps: list[FittedStep]) -> None:
    needed, have = model.raw_genes, set(data.genes)
    lacking = len(set(needed) - have)
    is_rescaled = any(isinstance(step, Preprocessed) and step.needs_all_genes for step in steps)
    if is_rescaled and 2 * lacking > len(needed) and have.issuperset(model.raw_ids(model.genes)):
        raise OtherLaboratory(
            f"The new samples have the rule's {count(len(model.genes), 'gene')}, but lack {lacking:,} of the "
            f"{len(needed):,} that the model needs, because preprocess scales each sample by all of them. Give "
            f"the raw samples, with all genes, or fit {flag('--rule', 'panel')}, which needs only its own."
        )
