"""Choose the k genes with the largest BW ratio. The others stay, so that every fold can choose again."""

from dataclasses import replace

from ..data.arrays import Array
from ..data.dataset import Dataset
from ..errors import RtldaError, count
from ..method import GeneCount
from .ranking import best


def run(data: Dataset, ratios: Array, k: int) -> Dataset:
    if k > len(ratios):
        data = data.noting(too_many(k, len(ratios)))
    chosen = best(ratios, min(k, len(ratios)))
    step = {"step": "select", "k": len(chosen), "positions": chosen.tolist()}
    # JSON has no infinity, and text keeps every digit.
    step["bw"] = [repr(value) for value in ratios[chosen].tolist()]
    return replace(data, steps=[*data.preprocessing, step])


def parse_k(k: GeneCount, genes: int) -> int | None:
    """A number of genes, or None for "auto"."""
    text = str(k).strip().lower()
    if k is None or text == "all":
        return genes
    if text == "auto":
        return None
    if not text.isdecimal() or int(text) < 1:
        raise RtldaError(f"--k {k}: give a whole number of 1 or more, all, or auto.")
    return int(text)


def too_many(k: int, genes: int) -> str:
    return f"k = {k:,} is more than the table has, so all {count(genes, 'gene')} are used."


def ranking(data: Dataset) -> dict[str, list]:
    """Columns that describe the chosen genes, best first."""
    assert data.selection
    return {
        "rank": list(range(1, len(data.shown) + 1)),
        "gene": [data.genes[j] for j in data.shown],
        "bw": [float(value) for value in data.selection["bw"]],
        **data.describe_genes(data.shown),
    }
