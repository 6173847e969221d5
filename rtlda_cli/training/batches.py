"""Samples from several batches or cohorts: whether those can be told from the classes, and how they are allowed for."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core import names
from ..core.errors import RtldaError, listing
from ..core.spelling import flag
from ..data import missing
from ..data.arrays import Array, number
from ..data.dataset import Dataset
from ..data.folds import group_table
from ..data.labels import class_codes
from ..findings.confounding import Confounding, find_confounding
from ..findings.finding import Finding
from ..findings.grouping import Grouping
from ..findings.partitions import lie_within
from ..rules.base import Rule
from ..steps import select

# Within batches, the classes must be compared as precisely as by two samples of each, and with at least this share
# of the precision that the study would have without batches.
LEAST_INFORMATION, LEAST_INFORMATION_SHARE = 2.0, 0.1
LEAST_BATCH = 4  # samples; a batch's own level and spread cannot be told from fewer
LEAST_UNASKED = 8  # samples; smaller batches say little of where the classes lie, and are only held out whole
LEAST_LEFT, LEAST_SHARE_LEFT = 2, 0.1  # of each class, when a batch is held out; fewer would only make folds fail


@dataclass(frozen=True, eq=False)
class Plan:
    """The table and its groups, and the column of batches that are `removed`. `found` if that was not asked for."""

    data: Dataset
    grouping: Grouping
    removed: str | None = None
    found: bool = False
    findings: list[Finding] = field(default_factory=list)


def plan(
    data: Dataset, grouping: Grouping, asked: str | None, rules: list[Rule], own_folds: bool, may_group: bool
) -> Plan:
    """Allow for the batch that was `asked` for, or else for one that a rule could learn in place of the class.

    Any other batch that follows the class is a finding. So is each, if `asked` is "none" or the folds are the user's.
    """
    chosen = Plan(data, grouping)
    if asked not in (None, "none"):
        _check_removable(data, str(asked))
        chosen = Plan(refilled(data, str(asked)), grouping, asked)
    confounded = find_confounding(data, grouping.groups)
    learnable = [found for found in confounded if found.learnable and not grouping.holds(found.batches)]
    if len(learnable) > 1 and not Grouping(learnable[0].batches).holds(learnable[1].batches):
        both = learnable[0].crossed(learnable[1])
        learnable = [both, *learnable] if _removing(data, grouping, both, rules, LEAST_BATCH) else learnable
    for found in learnable if asked is None and not own_folds else []:
        least = LEAST_UNASKED if found in confounded else LEAST_BATCH
        chosen = (
            _removing(data, grouping, found, rules, least) or (may_group and _grouping(data, grouping, found)) or chosen
        )
        if chosen.found:
            break
    return replace(chosen, findings=[*chosen.findings, *(one.finding() for one in confounded if _is_left(one, chosen))])


def _removing(data: Dataset, grouping: Grouping, found: Confounding, rules: list[Rule], least: int) -> Plan | None:
    """As --batch does, where that can be done with batches of at `least` this size."""
    if not all(rule.is_linear for rule in rules) or np.bincount(found.batches).min() < least:
        return None
    data = replace(data, sample_info=data.sample_info | {found.title: found.cells})
    try:
        _check_removable(data, found.title)
        check_each_can_be_held_out(data, grouping.groups, found.title)
    except RtldaError:
        return None
    how = "their differences are removed in training, and each is held out whole, as a new laboratory"
    return Plan(refilled(data, found.title), grouping, found.title, True, [_allowed_for(found, how)])


def _grouping(data: Dataset, grouping: Grouping, found: Confounding) -> Plan | None:
    """As --group does, which suits any rule and any size of batch."""
    merged = grouping.also(found.title, found.batches)
    table = group_table(class_codes(data), merged.groups)
    sizes = table.sum(axis=0)
    if (sizes - table < np.maximum(LEAST_LEFT, LEAST_SHARE_LEFT * sizes)).any():
        return None
    return Plan(data, merged, None, True, [_allowed_for(found, "each is held out whole")])


def _allowed_for(found: Confounding, how: str) -> Finding:
    message = f"{found.evidence} So the batches are allowed for: {how}. {flag('--batch', 'none')} turns this off."
    return Finding("confounded", [], message, found.name)


def _is_left(found: Confounding, chosen: Plan) -> bool:
    """Whether a rule may still learn this batch. Refuses to hold out batches when a class has only one."""
    if chosen.removed:
        removed = batches_of(chosen.data, chosen.removed)[1]
        return not (Grouping(removed).holds(found.batches) or lie_within(removed, found.batches))
    if not chosen.grouping.holds(found.batches):
        return True
    is_alone = len(chosen.grouping.shared) == 1
    if is_alone and np.count_nonzero(group_table(class_codes(chosen.data), chosen.grouping.groups), axis=0).min() < 2:
        raise RtldaError(
            f"{found.evidence} Holding out a batch would leave none of a class to train on, so no analysis of these "
            f"samples can tell class from batch. Without {flag('--group')}, the error mixes the two."
        )
    return not (found.separable or found.learnable)


def batches_of(data: Dataset, column: str) -> tuple[list[str], Array]:
    """The names of the batches, and each sample's number among them."""
    if column == names.FILE and names.find(column, list(data.sample_info)) is None:
        raise RtldaError(
            f"{flag('--batch', column)} takes each input file for a batch, and these samples came in one table. "
            "Give the first command all the files, or name the column that holds the batch."
        )
    cells = data.annotation(column, "--batch")
    if lacking := [sample for sample, cell in zip(data.samples, cells) if not cell]:
        raise RtldaError(f"{flag('--batch', column)}: there is no batch for {listing(lacking)}.")
    batch = number([names.same(cell) for cell in cells])
    return [cells[row] for row in np.unique(batch, return_index=True)[1]], batch


def information(table: Array) -> float:
    """How precisely batches x classes counts compare the classes within batches, for the worst comparison."""
    table = table[table.any(axis=1)]
    matrix = np.diag(table.sum(axis=0)) - table.T @ (table / table.sum(axis=1, keepdims=True))
    return float(np.linalg.eigvalsh(matrix)[1])


def can_tell_apart(codes: Array, batch: Array, classes: int) -> bool:
    """Whether differences between classes can be told from those between batches."""
    table = group_table(codes, batch)
    if table.shape[1] < classes:
        return False
    least = max(LEAST_INFORMATION, LEAST_INFORMATION_SHARE * information(table.sum(axis=0, keepdims=True)))
    return round(information(table), 9) >= least


def _check_removable(data: Dataset, column: str) -> None:
    if data.values.ndim > 2 or select.split_last(data.deferred)[0]:
        raise RtldaError(f"{flag('--batch')} works on single samples and their genes, with a linear rule.")
    batch_names, batch = batches_of(data, column)
    option = flag("--batch", column)
    if len(batch_names) < 2:
        raise RtldaError(f"{option}: all samples are in one batch, {batch_names[0]!r}.")
    if small := [name for name, size in zip(batch_names, np.bincount(batch)) if size < LEAST_BATCH]:
        raise RtldaError(
            f"{option}: a batch needs {LEAST_BATCH} samples, and these have fewer: {listing(small)}. "
            f"Leave them out, or use {flag('--group', column)} instead."
        )
    if not can_tell_apart(class_codes(data), batch, len(data.classes)):
        raise RtldaError(
            f"{option}: batch and class are confounded, and cannot be told apart. Too few batches hold more than one "
            "class, so removing their differences would remove those of the classes too. No analysis can mend that."
        )


def training_rows(groups: Array, test: Array) -> Array:
    """The other batches, less any patient who is in this one too."""
    return np.flatnonzero(~np.isin(groups, groups[test]))


def check_each_can_be_held_out(data: Dataset, groups: Array, column: str) -> None:
    (batch_names, batch), codes = batches_of(data, column), class_codes(data)
    for one, name in enumerate(batch_names):
        train = training_rows(groups, np.flatnonzero(batch == one))
        if not len(train):
            raise RtldaError(
                f"{flag('--batch', column)}: every patient has a sample in batch {name!r}, so holding it out leaves "
                f"none to train on. Batches that hold the same patients can be left as they are."
            )
        if not can_tell_apart(codes[train], batch[train], len(data.classes)):
            raise RtldaError(
                f"{flag('--batch', column)}: without batch {name!r} and its patients, batch and class cannot be told "
                "apart in the others, so it cannot be held out. At least two batches must hold every class."
            )


def refilled(data: Dataset, column: str) -> Dataset:
    """Cells that were imputed take their own batch's median, since the overall one may be on another scale."""
    if missing.IMPUTED not in data.gene_info:
        return data
    imputed, batch = missing.imputed_cells(data), batches_of(data, column)[1]
    values, genes = data.values.copy(order="K"), np.flatnonzero(imputed.any(axis=0))
    for one in range(batch.max() + 1):
        cells = np.ix_(batch == one, genes)
        medians = missing.medians(np.where(imputed[cells], np.nan, values[cells]))
        values[cells] = np.where(imputed[cells] & ~np.isnan(medians), medians, values[cells])
    return replace(data, values=values)
