"""Put new, raw samples through a model's steps, and refuse those that it would misread."""

import numpy as np

from ..core.errors import OtherLaboratory, RtldaError, count
from ..core.saved import encode
from ..core.spelling import flag
from ..data import missing
from ..data.arrays import positions
from ..data.dataset import Dataset
from ..data.visits import Visits
from ..rules.base import Samples
from ..steps.base import FittedStep, narrowed
from ..steps.collapse import collapse_of
from ..steps.cycles import NO_RNA, are_cycles, without_rna
from ..steps.replay import Replay
from . import cycles
from .fingerprints import Spanning, repeat_warnings
from .gene_matching import with_genes_restored
from .model import Model

FLAT = "all its values are equal"
LEAST_TO_BE_FLAT = 5  # genes; fewer may be equal by chance, or all at a floor


def repeats_among(model: Model, data: Dataset) -> list[str]:
    """A warning, if any of these raw samples repeats a training sample on the training platform."""
    try:
        replay = Replay()
        replayed(model, data, replay)
    except RtldaError:
        return []
    return replay.warnings


def replayed(model: Model, data: Dataset, replay: Replay) -> tuple[Dataset, Dataset]:
    """New samples after every step: with exactly the rule's genes, and with those that they have for its checks."""
    data = model.restored(data.lift(replay.subject, replay.time, *model.columns))
    if not (collapse_of(data.steps) and _began_with(model, data.steps)):
        data = model.matched(with_genes_restored(data, model.raw_genes))
    screen(model, data, replay, adjusting=False)
    data, steps = _steps_left(model, data, replay)
    raw, whole = data, steps
    if model.ignores_level or not _has_genes_of(steps, data):
        steps = narrowed(steps, model.intake_genes)
        refuse_only_the_rules_genes(model, data, steps)
    data = _through_steps(data, steps, replay)
    found = positions(model.checked_genes, data.genes)
    seen = data.take_genes(found[found >= 0])
    is_a_copy = data.values.ndim == 2 and not np.may_share_memory(data.values, raw.values)
    taken = replay.completed(data, model.intake_genes, model.fill, model.ignores_level, in_place=is_a_copy)
    if any(step is not own for step, own in zip(steps, whole)):
        seen = _with_other_genes(model, raw, whole) or seen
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
    wanted, have = model.checked_genes, set(data.genes)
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


def _steps_left(model: Model, data: Dataset, replay: Replay) -> tuple[Dataset, list[FittedStep]]:
    """The samples, and the model's steps less those that this very table has been through."""
    done = len(data.steps) if _began_with(model, data.steps) else 0
    changing = [step.name for step in data.steps if step.changes_values]
    if changing and not done:
        raise RtldaError(
            f"These samples have been through {changing[-1]} on their own, with other genes or settings than the "
            "model's. Give the raw samples: the model repeats its own steps on them."
        )
    data, steps = (data, model.steps) if changing else cycles.bridged(model, data, replay)
    return data, steps[done:]


def _has_genes_of(steps: list[FittedStep], data: Dataset) -> bool:
    return set(data.genes).issuperset(next((step.genes for step in steps if step.genes), []))


def screen(model: Model, data: Dataset, replay: Replay, adjusting: bool) -> None:
    """Withhold the call of `matched` samples that hold nothing, and refuse a table that runs the wrong way."""
    if are_cycles(data):
        replay.unscored |= dict.fromkeys(without_rna(data), NO_RNA)
    if data.values.ndim == 2 and len(data.genes) >= LEAST_TO_BE_FLAT:
        is_flat = np.ptp(data.values, axis=1) == 0
        replay.unscored = {data.samples[i]: FLAT for i in np.flatnonzero(is_flat)} | replay.unscored
    if not (data.is_transformed and _began_with(model, data.steps)):
        cycles.check_direction(model, data, replay, adjusting)


def refuse_only_the_rules_genes(model: Model, data: Dataset, steps: list[FittedStep]) -> None:
    needed, have = model.raw_genes, set(data.genes)
    lacking = len(set(needed) - have)
    is_rescaled = any(step.needs_all_genes for step in steps)
    if is_rescaled and 2 * lacking > len(needed) and have.issuperset(model.raw_ids(model.genes)):
        raise OtherLaboratory(
            f"The new samples have the rule's {count(len(model.genes), 'gene')}, but lack {lacking:,} of the "
            f"{len(needed):,} that the model needs, because it scales each sample by all of them. Give "
            f"the raw samples, with all genes, or fit {flag('--rule', 'panel')}, which needs only its own."
        )
