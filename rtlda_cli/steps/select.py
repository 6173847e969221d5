"""Choose the k genes with the largest BW ratio. The others stay in the table, so that every fold can choose again."""

from dataclasses import dataclass, replace
from typing import Self

from ..core.errors import RtldaError, count
from ..core.saved import Saved, expect, texts
from ..core.spelling import flag
from ..data import visits
from ..data.arrays import Array
from ..data.dataset import Dataset, Selection
from ..data.labels import class_codes, require_labels
from ..data.ranking import CentredMatrix, ClassSums, best
from .base import FittedStep, Step
from .cycles import as_expression
from .fold_changes import ClassMeans
from .preprocess import complete

GeneCount = int | str | None  # a number, "all", "auto", or None for select's k


@dataclass(frozen=True, eq=False)
class Selected(FittedStep):
    name = "select"

    genes: list[str]

    def apply(self, data: Dataset) -> Dataset:
        return data

    def describe(self) -> str:
        return count(len(self.genes), "gene")

    def saved(self) -> Saved:
        return {"genes": self.genes}

    @classmethod
    def load(cls, saved: Saved) -> Self:
        return cls(texts(saved["genes"]))


@dataclass(frozen=True)
class Select(Step):
    """As the last step, it only sets the default k: a rule is always given its genes ranked."""

    name = "select"
    fitted = Selected
    uses_labels = True

    k: int

    def __post_init__(self) -> None:
        expect(isinstance(self.k, int) and self.k > 0)

    def learn(self, data: Dataset) -> Selected:
        return Selected([data.genes[j] for j in best(_ratios(data), self.k)])


def _ratios(data: Dataset) -> Array:
    return ClassSums(CentredMatrix(data.values), class_codes(data)).ratios()


def select(data: Dataset, k: GeneCount, subject: str | None = None, time: str | None = None) -> Dataset:
    """Defer the step, and show what it would choose on all samples. With `time`, over all of a gene's visits.

    Missing cells are filled for this ranking only. How a rule fills them is the rule's affair.
    """
    data = as_expression(data.lift(subject, time))
    require_labels(data)
    earlier = split_last(data.deferred)[0]
    if time:
        ranked: Dataset = visits.arrange(data, subject, time)
    else:
        ranked = complete(data)
        require_labels(ranked)
    for step in earlier:
        ranked = step.learn(ranked).transform(ranked)

    size = parse_k(k, len(ranked.genes))
    if size is None:
        raise RtldaError(f"{flag('--k', 'auto')} belongs to evaluate and fit, which can choose k by cross-validation.")
    if size > len(ranked.genes):
        data = data.noting(too_many(size, len(ranked.genes)))
    ratios = _ratios(ranked)
    chosen = best(ratios, size)
    selection = Selection([ranked.genes[j] for j in chosen], ratios[chosen].tolist())
    # After another deferred step, the chosen genes are not rows of this table.
    shown = None if earlier or not set(selection.genes) <= set(data.genes) else selection
    return replace(data, deferred=[*earlier, Select(len(chosen))], selection=shown)


def split_last(deferred: list[Step]) -> tuple[list[Step], int | None]:
    """The steps before a final `select`, and its k."""
    if deferred and isinstance(deferred[-1], Select):
        return deferred[:-1], deferred[-1].k
    return deferred, None


def parse_k(k: GeneCount, genes: int) -> int | None:
    """A number of genes, or None for "auto"."""
    text = str(k).strip().lower()
    if k is None or text == "all":
        return genes
    if text == "auto":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise RtldaError(f"{flag('--k', k)}: give a whole number of 1 or more, all, or auto.")
    return int(text)


def too_many(k: int, genes: int) -> str:
    return f"k = {k:,} is more than the table has, so all {count(genes, 'gene')} are used."


def ranking(data: Dataset) -> dict[str, list]:
    """Columns that describe the chosen genes, best first."""
    if data.selection is None:
        raise RtldaError("The ranking is of what earlier steps make in each fold, so there is no one list to show.")
    return {
        "rank": list(range(1, len(data.shown) + 1)),
        "gene": data.selection.genes,
        "bw": data.selection.ratios,
        **data.describe_genes(data.shown),
        **ClassMeans.of(data, data.shown).columns(data.classes),
    }
