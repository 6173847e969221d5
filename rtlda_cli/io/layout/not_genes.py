"""Rows and columns of numbers that are not genes. Class codes left among the genes would give the classes away."""

from ... import names
from ...data.dataset import Dataset

EDGE = 5  # annotations are added at either end of a table; further in, AGE or TIME is a gene's symbol
_TOTALS = ("total", "sum", "grand total", "mean", "average")


def _at_the_edges(data: Dataset, *roles: str) -> list[str]:
    return [name for name in data.genes[:EDGE] + data.genes[-EDGE:] if names.has_role(name, *roles)]


def lift_annotation_columns(data: Dataset) -> Dataset:
    """With samples in rows, make annotations of the numeric columns that are named like one."""
    # y is R's usual name for the response, unless it is a coordinate beside x.
    response = [name for name in ("y", "Y") if name in data.genes and "x" not in data.genes]
    return data.lift(*response, *_at_the_edges(data, *names.ANNOTATIONS))


def lift_class_rows(data: Dataset) -> Dataset:
    """With samples in columns, make an annotation of a row of class codes."""
    return data.lift(*_at_the_edges(data, "class"))


def drop_total_row(data: Dataset) -> Dataset:
    """Leave out the last row if it is a spreadsheet's summary of the others."""
    if not data.genes or names.plain(data.genes[-1]) not in _TOTALS:
        return data
    return data.take_genes(range(len(data.genes) - 1)).noting(f"Ignored the last row, {data.genes[-1]!r}.")
