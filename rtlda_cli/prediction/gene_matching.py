"""Find a model's genes among those of new samples, and keep positions from standing in for ids."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..core import names
from ..core.errors import RtldaError, count, listing
from ..data import gene_ids
from ..data.arrays import picked, positions, spaced
from ..data.dataset import Dataset
from ..steps.base import FittedStep
from ..steps.collapse import Collapsed, collapse_of, uncollapsed
from ..steps.cycles import are_cycles
from ..steps.preprocess import Preprocessed
from .fingerprints import WATCHED_GENES

MIN_KEPT = 0.5  # share of 1, 2, 3, ... that is left of a numbered table once genes with gaps have been dropped


@dataclass(frozen=True)
class Numbering:
    """How the training table's genes were numbered. Either is None if filtering has hidden it."""

    first: int | None
    width: int | None


def numbering_of(data: Dataset) -> Numbering | None:
    """None if the training table has real ids."""
    if any(step.genes for step in data.steps):
        found = inferred_numbering(data.steps, [])
        if data.genes_numbered:
            return Numbering(1, found.width if found else None)
        return found
    if names.are_positions(data.genes):
        return Numbering(int(data.genes[0]), len(data.genes))
    return Numbering(1, None) if data.genes_numbered else None


def symbols_of(data: Dataset, wanted: list[str]) -> dict[str, str]:
    """The training table's symbols for those of the `wanted` ids that have one. A collapse holds its own."""
    if collapse_of(data.steps):
        return {}
    known = dict(zip(data.genes, data.gene_info.get("symbol", [])))
    return {gene: known[gene] for gene in wanted if known.get(gene)}


def inferred_numbering(steps: list[FittedStep], watched: list[str]) -> Numbering | None:
    """None if the training table had real ids. `watched` are evenly spaced among the genes that `steps` left."""
    step = next((step for step in steps if step.genes), None)
    genes = step.genes if step else watched
    if not all(gene.isdecimal() and len(gene) < 10 for gene in genes):
        return None
    numbers = [int(gene) for gene in genes]
    if any(a >= b for a, b in pairwise(numbers)):
        return None
    if step is None:
        return _unfiltered(numbers)
    if not isinstance(step, Preprocessed | Collapsed):
        return Numbering(None, None) if len(numbers) >= MIN_KEPT * numbers[-1] else None
    width = step.read if isinstance(step, Collapsed) else step.kept["read"]
    if numbers[-1] > width:
        return None
    if numbers[0] == 0:
        return Numbering(0, width)
    return Numbering(1 if numbers[-1] == width else None, width)


def _unfiltered(numbers: list[int]) -> Numbering | None:
    """The numbering of which these are the evenly spaced ones."""
    first, span = numbers[0], numbers[-1] - numbers[0]
    least = span + span // (WATCHED_GENES - 1)
    for width in (span + 1, least, least + 1, least + 2):
        if first in (0, 1) and np.array_equal(spaced(width, WATCHED_GENES) + first, numbers):
            return Numbering(first, width)
    return None


@dataclass(frozen=True)
class Sought:
    """The ids that a model has use for, as the training file had them."""

    needed: list[str]
    watched: list[str]  # only for its fingerprints, in the order of the training file
    profiled: list[str]  # only for the verdict
    symbols: dict[str, str]
    numbering: Numbering | None

    @cached_property
    def genes(self) -> list[str]:
        return list(dict.fromkeys(self.needed + self.watched + self.profiled))


def matched(data: Dataset, sought: Sought, each_alone: bool) -> Dataset:
    """New samples, under gene ids that mean what the model's do. With `each_alone`, none depends on another."""
    data, wanted = uncollapsed(data), sought.genes
    # Positions are no evidence of the platform, unless both sides have symbols to check them by.
    are_checked = bool(sought.symbols) and "symbol" in data.gene_info
    by_id = are_checked or not (sought.numbering or data.genes_numbered)
    link = gene_ids.link(wanted, sought.symbols, data, by_id)
    kept = np.flatnonzero(link.columns >= 0)
    genes, theirs = picked(wanted, kept), picked(data.genes, link.columns[kept])
    if genes == theirs and not link.by_symbol:
        return _with_positions_checked(data, sought)

    found = len(set(genes).intersection(sought.needed))
    matches = f"Matched {found:,} of the model's {count(len(sought.needed), 'gene')}"
    example = next((f", such as {new} for {own}" for own, new in zip(genes, theirs) if own != new), "")
    if link.by_symbol:
        note = f"{matches} by symbol{example}. Of several rows for a symbol, the highest was taken."
    else:
        note = f"{matches} by id, allowing for other spellings{example}."
    taken, sign = data.take_genes(link.columns[kept]), -1 if are_cycles(data) else 1
    for j, place in enumerate(kept.tolist()):
        if rows := link.rivals.get(place):
            values = sign * data.values[:, rows]
            (best,) = gene_ids.best_rows(["same" for _ in rows], values).values()
            taken.values[:, j] = sign * (np.fmax.reduce(values, axis=1) if each_alone else values[:, best])
    return replace(taken, genes=genes, genes_numbered=False).noting(note)


def _with_positions_checked(data: Dataset, sought: Sought) -> Dataset:
    trained, needed, watched = sought.numbering, sought.needed, sought.watched
    if trained is None:
        if data.genes_numbered or (data.genes[:1] == ["0"] and names.are_positions(data.genes)):
            raise RtldaError(
                f"The new samples have no gene ids, and the model's are like {listing(needed, 3)}. "
                "Positions cannot stand in for them. Give the new table its gene ids."
            )
        return _without_moved_unnamed(data, watched)
    if data.steps:  # what is left of a table that has been through the model's own steps
        return data
    if not names.are_positions(data.genes):
        _refuse_other_numbers(data, trained)
        return data
    if trained.width not in (None, len(data.genes)):
        raise RtldaError(
            f"The model's {trained.width:,} genes and the new samples' {len(data.genes):,} have no ids, only "
            "positions, which match only in tables that are equally wide. Give both tables gene ids."
        )
    if trained.first is None:
        return data
    return replace(data, genes=[str(trained.first + j) for j in range(len(data.genes))])


def _refuse_other_numbers(data: Dataset, trained: Numbering) -> None:
    """Entrez ids would match a model's positions. The same numbers in another order are the same genes."""
    numbers = (gene for gene in data.genes if gene.isdecimal())
    if trained.width and (beyond := [gene for gene in numbers if float(gene) > trained.width]):
        raise RtldaError(
            f"The model's genes have no ids, only positions up to {trained.width:,}, but the new samples have ids "
            f"such as {listing(beyond, 3)}. Fit the model on a table with the same kind of gene ids."
        )


def _without_moved_unnamed(data: Dataset, watched: list[str]) -> Dataset:
    """A gene without an id is known by its position only if the other genes are as they were in training."""
    if names.UNNAMED not in "".join(data.genes):
        return data
    unnamed = [j for j, gene in enumerate(data.genes) if gene.startswith(names.UNNAMED)]
    found = positions(watched, data.genes)
    if found[0] >= 0 and (np.diff(found) > 0).all():
        return data
    return data.take_genes(np.delete(np.arange(len(data.genes)), unnamed))


def with_genes_restored(data: Dataset, needed: list[str]) -> Dataset:
    """A few new samples can make one of the model's genes look like a counter or a code. It is still a gene."""
    aside = {one.name for one in data.set_aside}.intersection(data.sample_info, needed).difference(data.genes)
    if not aside:
        return data
    genes = sorted(aside)
    columns = [[float(cell or "nan") for cell in data.sample_info[gene]] for gene in genes]
    values = np.column_stack([data.values, *columns])
    return replace(data, values=values, genes=data.genes + genes, gene_info={})
