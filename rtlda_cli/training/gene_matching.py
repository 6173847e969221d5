"""Keep positions from standing in for gene ids when new samples meet a model."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .. import names
from ..data.arrays import positions, spaced
from ..data.dataset import Dataset
from ..errors import RtldaError, listing
from ..steps.base import FittedStep
from ..steps.preprocess import Preprocessed
from .fingerprints import WATCHED_GENES

MIN_KEPT = 0.5  # share of 1, 2, 3, ... that is left of a numbered table once genes with gaps have been dropped


@dataclass(frozen=True)
class Numbering:
    """How the training table's genes were numbered. Either is None if filtering has hidden it."""

    first: int | None
    width: int | None


def numbering(steps: list[FittedStep], watched: list[str]) -> Numbering | None:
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
    if not isinstance(step, Preprocessed):
        return Numbering(None, None) if len(numbers) >= MIN_KEPT * numbers[-1] else None
    width = step.kept["read"]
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


def matched(data: Dataset, steps: list[FittedStep], watched: list[str], needed: list[str]) -> Dataset:
    """New samples, under gene ids that mean what the model's do."""
    data = _with_genes_restored(data, needed)
    trained = numbering(steps, watched)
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
    unnamed = [j for j, gene in enumerate(data.genes) if gene.startswith(names.UNNAMED)]
    if not unnamed:
        return data
    found = positions(watched, data.genes)
    if found[0] >= 0 and (np.diff(found) > 0).all():
        return data
    return data.take_genes(np.delete(np.arange(len(data.genes)), unnamed))


def _with_genes_restored(data: Dataset, needed: list[str]) -> Dataset:
    """A few new samples can make one of the model's genes look like a counter or a code. It is still a gene."""
    aside = {one.name for one in data.set_aside}.intersection(data.sample_info, needed).difference(data.genes)
    if not aside:
        return data
    genes = sorted(aside)
    columns = [[float(cell or "nan") for cell in data.sample_info[gene]] for gene in genes]
    values = np.column_stack([data.values, *columns])
    return replace(data, values=values, genes=data.genes + genes, gene_info={})
