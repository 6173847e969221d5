"""Genes and weights that someone else published. Training places the boundary, and says which side is which class."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.errors import RtldaError, count, listing
from ..core.settings import setting
from ..core.spelling import command, flag
from ..data import gene_ids
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..steps import select
from ..steps.collapse import uncollapsed
from ..steps.restore import plain_logs
from .base import Samples
from .linear import Linear, LinearRule

Terms = tuple[tuple[str, float | str], ...]  # each gene with its weight, or else each with "up" or "down"
MOST_MISSING = 0.5  # of the absolute weights; what is left after that is another signature


@dataclass(frozen=True)
class Signature(LinearRule):
    name = "signature"
    title = "Fixed signature"
    citation = "a prespecified gene signature, whose weights were not refitted"
    is_given = True

    signature: Terms = setting("Genes with weights, or up and down.", (), metavar="FILE", file=True, reported=False)
    places: tuple[int, ...] = ()  # in the table, of the genes that it has
    weights: tuple[float, ...] = ()
    lack: str = ""  # a sentence about the other genes

    def __post_init__(self) -> None:
        if not self.signature:
            raise RtldaError(f"{flag('--rule', self.name)} needs its genes, from {flag('--signature', 'FILE')}.")

    def restored(self, data: Dataset) -> Dataset:
        return plain_logs(data, flag("--rule", self.name), only_arrays=True)

    def suited_to(self, data: Dataset) -> Self:
        if len(data.classes) > 2:
            raise RtldaError(
                f"A signature is one score, which tells two classes apart, and there are {len(data.classes)}. "
                f"Choose two with {flag('--class')}, or join some with {flag('--merge')}."
            )
        if earlier := select.split_last(data.deferred)[0]:
            raise RtldaError(f"A signature has its own genes, so it cannot follow the step {earlier[0].name}.")
        genes, marks = (np.array(column) for column in zip(*self.signature))
        places = _places(genes.tolist(), uncollapsed(data))
        found, sizes, lack = places >= 0, np.abs(_weights(marks)), ""
        share = sizes[~found].sum() / sizes.sum()
        if share:
            lack = (
                f"The table lacks {(~found).sum():,} of the signature's {count(len(genes), 'gene')}, with {share:.0%} "
                f"of its weight: {listing(genes[~found], 20)}."
            ) + f" The filter of {command('preprocess')} may have dropped them." * bool(data.steps)
        if round(share, 9) > MOST_MISSING:
            raise RtldaError(
                f"{lack} Too little is left. The table's ids look like {listing(data.genes, 3)}; "
                f"{flag('--genes')} gives them symbols."
            )
        if (uses := np.bincount(places[found])).max() > 1:
            raise RtldaError(f"The signature names one gene twice: {listing(genes[places == uses.argmax()])}.")
        weights = tuple(_weights(marks[found]).tolist())
        return replace(self, places=tuple(places[found].tolist()), weights=weights, lack=lack)

    @property
    def given_genes(self) -> Array:
        return np.array(self.places)

    @property
    def warnings(self) -> list[str]:
        return [f"{self.lack} The score does without them."] if self.lack else []

    def fit(self, train: Samples) -> Linear:
        """The first class's score less the second's is the published one, or minus it, measured from the midpoint."""
        score = train.values @ self.weights
        first, second = (score[train.labels == code].mean() for code in (0, 1))
        halves = np.array([0.5, -0.5] if first >= second else [-0.5, 0.5])
        return Linear(np.outer(halves, self.weights), -halves * (first + second) / 2)


def _weights(marks: Array) -> Array:
    """Numbers stay as they are. "up" and "down" give the mean of the ups less the mean of the downs."""
    if marks.dtype.kind != "U":
        return marks
    is_up = marks == "up"
    return np.where(is_up, 1 / max(1, is_up.sum()), -1 / max(1, (~is_up).sum()))


def _places(genes: list[str], data: Dataset) -> Array:
    """Each gene's column, or -1. Of several with its symbol, that with the highest mean, as a collapse would take."""
    link = gene_ids.link(genes, {}, data, by_id=not data.genes_numbered)
    places = link.columns.copy()
    for gene, rivals in link.rivals.items():
        places[gene] = rivals[data.values[:, rivals].mean(axis=0).argmax()]
    return places
