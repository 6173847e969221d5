"""Another laboratory's raw samples, whatever kind of values they are: a model for it, or each sample on its own."""

from dataclasses import replace

import numpy as np

from ..core import names
from ..core.errors import RtldaError, count, listing
from ..core.spelling import command, flag
from ..data import folds, missing, wells
from ..data.arrays import Array, positions, spaced
from ..data.dataset import Dataset
from ..data.kinds import BRIGHT, LARGEST_LOG, kind_of
from ..stages.reference import Reference
from ..stages.site import LEAST_FOR_SPREADS, Site, Stranger, share_of_rule
from ..steps import level, scale
from ..steps.base import FittedStep
from ..steps.collapse import collapse_of
from ..steps.cycles import Cycles, Expression, are_cycles, by_references
from ..steps.preprocess import MILLION, Preprocessed, transform_arrays
from ..steps.presets import PRESETS, Recipe
from ..steps.replay import MOSTLY_MISSING, Replay
from ..steps.restore import HALF_A_READ
from ..training.pipeline import TUNING_FOLDS
from .fingerprints import WATCHED_GENES, Fingerprints
from .gene_matching import with_genes_restored
from .model import Model
from .profile import UNMEASURED, View, moderated
from .replay import repeats_among, screen
from .verdict import LEAST_COHORT

PANEL_GENES = 200  # so few do not show what kind of values they are
LEAST_SHARE, LEAST_GENES = 0.03, 5  # of the rule, that the samples must have
LEAST_REFERENCES = 2  # the mean of one would be that patient's values
NEARLY_ALL = 0.9  # of an unlabelled cohort, in one class
UNSETTLED = 0.15  # of the calls; simulated cohorts with every class seldom exceed it


def adapt(model: Model, data: Dataset, replay: Replay) -> Model:
    """The model for the laboratory of these raw reference samples. Its `notes` say what was done."""
    labels = known_labels(data, model.classes)
    if unknown := sorted(set(labels) - {"", *model.classes}):
        raise RtldaError(
            f"The model has no class {listing(unknown)}. Its classes are {listing(model.classes, 20)}. Rename labels "
            f"with {flag('--merge')}, or leave those samples out with {flag('--drop-class')}."
        )
    if data.is_transformed:
        raise RtldaError(f"{command('adapt')} takes raw samples, in the form in which patients will come later.")
    codes = positions(labels, model.classes)
    if len(codes) < (LEAST_REFERENCES if codes.max() >= 0 else LEAST_COHORT):
        raise RtldaError(
            f"{command('adapt')} needs at least {LEAST_REFERENCES} samples of known class, or {LEAST_COHORT} without "
            f"labels, and got {len(codes)}. {flag('--labels')} gives their classes."
        )
    adapted, taken, _ = moved(model, data, codes, replay, to_keep=True)
    assert adapted.site
    calls = adapted.site.ratios(taken.values).argmax(axis=1)
    if 2 * (wrong := (codes >= 0) & (calls != codes)).sum() >= (codes >= 0).sum() > 0:
        replay.warnings.append(
            f"The adapted model calls {wrong.sum()} of the {(codes >= 0).sum()} labelled reference samples wrongly. "
            "Check their labels. If those are right, the rule may not work in this laboratory."
        )
    done = (
        f"The model was {adapted.site.describe()}. Their genes carry {adapted.site.share_of_rule:.0%} of the rule, and "
        f"the boundary is known to within {adapted.site.boundary_doubt:.2f} standard deviations of a class."
    )
    left_out = [f"{sample} was left out: {reason}." for sample, reason in replay.unscored.items()]
    return replace(adapted, notes=[*taken.notes, *left_out, *(f"Warning: {one}" for one in replay.warnings), done])


def moved(model: Model, data: Dataset, codes: Array, replay: Replay, to_keep: bool) -> tuple[Model, Dataset, Dataset]:
    """The model with this laboratory's steps, site and profile, and then what `replayed` would give with it.

    `codes` are the samples' classes, where -1 is unknown. A model `to_keep` must repeat its steps on any
    one patient. Otherwise the cohort is logged before its genes are matched, and chooses among a symbol's rows.
    """
    option = command("adapt") if to_keep else flag("--adjust", "cohort")
    weights, reference = _movable(model, option)
    raw = _checked(model, data, replay)
    if replay.unscored and len(raw.samples) - len(replay.unscored) < LEAST_REFERENCES:
        sample, reason = next(iter(replay.unscored.items()))
        raise RtldaError(f"Too few of these samples are usable for {option}. In {sample}, {reason}.")
    recipe = _log_recipe(model, raw, raw.values)
    if recipe is None:
        raise RtldaError("The new values are not plainly intensities, counts or logs. Give them as logs.")
    if recipe.counts and not to_keep:
        depth = np.nansum(raw.values, axis=1, keepdims=True)
        depth[depth == 0] = 1
        raw, recipe = replace(raw, values=np.log2(1 + raw.values * (MILLION / depth))), Recipe()
    steps, seen = _own_steps(model, model.matched(raw, each_alone=to_keep), recipe, replay)
    del raw  # it is as large as the table

    usable = np.flatnonzero(~np.isin(seen.samples, list(replay.unscored)))
    found = positions(model.genes, seen.genes)
    present = np.flatnonzero(found >= 0) if len(usable) else found[:0]
    present = present[np.ptp(_rows(seen, usable).values, axis=0)[found[present]] > 0]
    _require_enough(model, data, share_of_rule(weights, reference, present), len(present), option, (found >= 0).sum())
    fingerprinted = _rows(seen, usable).take_genes(spaced(len(seen.genes), WATCHED_GENES))
    order, checked = folds.fixed_order(_rows(seen, usable)), positions(model.profile_genes, seen.genes)
    adapted = replace(model.on_genes(present), steps=steps)
    seen, taken = seen.take_genes(checked[checked >= 0]), replay.aligned(seen, adapted.genes, in_place=True)

    rule = model.classifier.pipeline.rule
    site = Site.learn(weights, reference, _rows(taken, usable).values, rule, codes[usable], present)
    if site.unsettled > UNSETTLED or (site.mix.max() > NEARLY_ALL and not site.labelled):
        replay.warnings.append(
            "These samples do not show where the boundary between the classes lies, and the doubt about it could "
            f"change {site.unsettled:.0%} of the adjusted calls. The samples may be too few or nearly all of one "
            "class, or the classes may overlap here. Reference samples of known class would help."
        )
    site = replace(site, weights=site.weights[:, present])
    codes = np.where(codes < 0, site.ratios(taken.values).argmax(axis=1), codes)[usable]
    adapted = _with_site(adapted, site, _rows(taken, usable), _rows(seen, usable), codes, order)
    if len(codes) >= LEAST_FOR_SPREADS:
        adapted = replace(adapted, fingerprints=Fingerprints.of(fingerprinted, set(), adapted.ignores_level))
    is_judged_by_its_own = adapted.profile_genes == adapted.genes
    return adapted, taken, taken if is_judged_by_its_own else seen


def _rows(data: Dataset, rows: Array) -> Dataset:
    return data if len(rows) == len(data.samples) else data.take_samples(rows)


def _with_site(model: Model, site: Site, taken: Dataset, seen: Dataset, codes: Array, order: Array) -> Model:
    """All that the model knew of its training laboratory is replaced by what the references show of theirs.

    `taken` has their values for the rule's genes, and `seen` for the profile's. Folds follow their `order`.
    """
    classifier, any_level = model.classifier, level.is_ignored_by(site.weights)
    assert classifier.reference
    parts = np.array_split(order, min(len(order), 2 * TUNING_FOLDS))
    profile = [view for view in (one.moved(seen, codes, any_level, parts) for one in model.profile) if view]
    means, spread = classifier.reference.means, classifier.reference.spread
    own = View(model.genes, means, moderated(spread, means), np.empty((0, len(spread))), UNMEASURED, is_spare=True)
    of_rule = own.moved(taken, codes, any_level, [] if profile else parts)
    assert of_rule
    reference = Reference(of_rule.means, of_rule.spread, of_rule.spread, len(codes))
    return replace(
        model,
        classifier=replace(classifier.at(site), reference=reference),
        fill=reference.middle,
        profile=profile or [of_rule],
    )


def _own_steps(model: Model, data: Dataset, recipe: Recipe, replay: Replay) -> tuple[list[FittedStep], Dataset]:
    """Steps that take this laboratory's values to logs by `recipe`, and standardize them as the model's steps did.

    They are for the genes that it measures. Means stand in for medians, which among few would be a patient's values.
    """
    if collapse := collapse_of(model.steps):
        data = collapse.apply(data)
    first = [_from_cycles(model, data)] if are_cycles(data) else []
    data = replace(first[0].apply(data) if first else data, steps=[], deferred=[], selection=None)
    own = [step for step in model.steps if isinstance(step, Preprocessed)]
    rescales = any(step.recipe.standardize == "arrays" for step in own)
    wanted = model.genes + model.checked_genes
    if own and (rescales or recipe.counts):
        wanted = collapse.symbols if collapse and model.steps[-1] is collapse else own[-1].genes
    found = positions(list(dict.fromkeys(wanted)), data.genes)
    found = np.sort(found[found >= 0])
    is_empty = np.isin(data.samples, list(replay.unscored))
    gaps = np.isnan(data.values) | is_empty[:, None]
    filled = gaps[~gaps.all(axis=1)]
    data = data.take_genes(found[2 * filled.sum(axis=0)[found] <= len(filled)])
    if len(data.genes) < 2 and rescales or not data.genes:
        return [], data

    data.values[is_empty] = np.nan
    has_gaps, are_logs = missing.has_missing(data.values), recipe.log == "none"
    fill = np.nanmean(data.values, axis=0) if has_gaps else data.values.mean(axis=0)
    if are_logs and has_gaps:
        fill = np.nanmean(data.values - level.of(data.values, 0 * fill), axis=0) + fill.mean()
    replay.withhold(data, np.isnan(data.values).mean(axis=1) > 0.5, MOSTLY_MISSING, fill)
    missing.fill_in(data.values, fill + level.of(data.values, fill) if are_logs and has_gaps else fill)
    if rescales:
        replay.withhold(data, np.ptp(data.values, axis=1) == 0, MOSTLY_MISSING, fill)
    levels = scale.level_range(data.values[:, spaced(len(fill), scale.LEVEL_GENES)])
    recipe = replace(recipe, standardize="arrays" if rescales else "none")
    step = Preprocessed("laboratory", recipe, {"read": len(fill)}, 0, levels, data.genes, fill)
    for one in own:
        if one.centre is not None and one.spread is not None and not rescales:
            places, recipe = model.places_in(one, data.genes), replace(recipe, standardize="genes")
            step = replace(step, recipe=recipe, centre=one.centre[places], spread=one.spread[places])
    needed = first[0].narrowed(data.genes).genes if first else data.genes
    return [*([collapse.narrowed(needed)] if collapse else []), *first, step], step.apply(data)


def _from_cycles(model: Model, data: Dataset) -> Expression:
    """Where the amount of RNA would matter, the plate's genes that the rule does not use show it best."""
    if model.ignores_level and "centre" not in model.gene_constants or not wells.are_measured(data.values):
        return Expression()
    others = np.flatnonzero(~np.isin(data.genes, model.genes))
    return by_references(data.take_genes(others)) if len(others) else Cycles().learn(data)


def each_alone(model: Model, data: Dataset, replay: Replay) -> tuple[Stranger, Dataset]:
    """The stage that judges single samples, and their log values for the rule's genes, with NaN where those lack."""
    option = flag("--adjust", "sample")
    weights, reference = _movable(model, option)
    if model.classifier.pipeline.rule.is_given:
        raise RtldaError(f"{option} would change the signature's weights. {command('adapt')} keeps them.")
    if "centre" in (constants := model.gene_constants):  # a gene's level is needed, and standardizing took it off
        centre, spread = np.array(constants["centre"]), np.array(constants["spread"])
        weights = weights / spread
        reference = replace(reference, means=reference.means * spread + centre, spread=reference.spread * spread)
    raw = _checked(model, data, replay)
    taken = Expression().apply(model.matched(raw)) if are_cycles(raw) else model.matched(raw)
    found = positions(model.raw_ids(model.genes), taken.genes)
    present = np.flatnonzero(found >= 0)
    _require_enough(model, data, share_of_rule(weights, reference, present), len(present), option, len(present))
    values = np.where(found >= 0, taken.values[:, found], np.nan)

    for sample, whole, own in zip(data.samples, raw.values, values):
        seen = np.flatnonzero(~np.isnan(own))
        if _is_too_little(model, share_of_rule(weights, reference, seen), len(seen)) or not np.ptp(own[seen]):
            replay.unscored.setdefault(sample, MOSTLY_MISSING)
        elif (recipe := _log_recipe(model, raw, whole[None])) is None:
            replay.unscored[sample] = "its values are not plainly intensities, counts or logs"
        elif recipe.log != "none":
            # The rest of the library goes along as one more gene, since counts per million are of the whole.
            row = np.append(own[seen], max(np.nansum(whole) - own[seen].sum(), own[seen].max()))[None]
            transform_arrays(row, recipe, [sample])
            own[seen] = row[0, :-1]
    return Stranger(weights, reference, model.classifier.pipeline.rule.drift), replace(
        taken, values=values, genes=model.genes, gene_info={}
    )


def known_labels(data: Dataset, classes: list[str]) -> list[str]:
    """The labels, in the model's spelling where it has such a class."""
    return [names.find(label, classes) or label for label in data.labels]


def _movable(model: Model, option: str) -> tuple[Array, Reference]:
    if model.why_fixed:
        raise RtldaError(f"{option} cannot move the rule to another laboratory: {model.why_fixed}.")
    return model.classifier.movable(option)


def _checked(model: Model, data: Dataset, replay: Replay) -> Dataset:
    """The samples, once they are known to run the right way."""
    data = model.restored(with_genes_restored(data.lift(*model.columns), model.raw_genes))
    screen(model, model.matched(data), replay, adjusting=True)
    replay.warnings += repeats_among(model, data)
    return data


def _log_recipe(model: Model, data: Dataset, values: Array) -> Recipe | None:
    """How to log these rows of `data`: as the model did, if it had such values. None if their kind is not plain."""
    if data.is_transformed or are_cycles(data):
        return Recipe()
    if data.known_kind == "counts" and model.ignores_level:
        return Recipe(HALF_A_READ, log="2")
    own = next(
        (step.recipe for step in model.steps if isinstance(step, Preprocessed) and step.recipe.log != "none"), None
    )
    own = own and Recipe(own.floor, own.ceiling, counts=own.counts, log=own.log)
    if values.shape[1] <= PANEL_GENES and not data.known_kind:
        # Logs are known by how close a sample's genes lie, since a large level would pass for raw intensities.
        if np.nanmedian(np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)) <= LARGEST_LOG:
            return Recipe()
        return own if own and own.floor and not own.counts and model.ignores_level else Recipe(HALF_A_READ, log="2")
    kind = data.known_kind or kind_of(values)
    if kind == "counts":
        return Recipe(counts=True, log="2")
    if kind == "raw intensities":
        # The lower of the presets' floors keeps more of an unknown scanner's range.
        usual = Recipe(PRESETS["genepattern"].floor if np.nanmedian(values[:5]) > BRIGHT else 1, log="2")
        return own if own and own.floor and own.ceiling and np.nanmedian(values[:5]) > own.floor / 2 else usual
    return {"unlogged ratios": Recipe(np.finfo(float).eps, log="2"), "unknown": None}.get(kind, Recipe())


def _is_too_little(model: Model, share: float, genes: int) -> bool:
    return share < LEAST_SHARE or genes < min(LEAST_GENES, len(model.genes))


def _require_enough(model: Model, data: Dataset, share: float, usable: int, option: str, found: int) -> None:
    """The samples have `found` of the rule's genes, and the `usable` ones carry this `share` of it."""
    if not _is_too_little(model, share, usable):
        return
    message = (
        f"The new samples have {usable:,} of the model's {count(len(model.genes), 'gene')}, which carry "
        f"{max(share, 0):.0%} of the rule: too little for {option}."
    )
    if found > usable:
        message += f" That leaves out {count(found - usable, 'gene')} whose values are all equal."
    if found < len(model.genes):
        message += (
            f" The others are absent or mostly missing. Its ids look like {listing(model.genes, 3)}; theirs like "
            f"{listing(data.genes, 3)}. {flag('--genes')} translates ids, and {flag('--shared-with')} trains a model "
            "on the genes that both have."
        )
    raise RtldaError(message)
