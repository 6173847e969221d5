"""Clinical variables as people type them, put into one spelling."""

from collections.abc import Sequence
from dataclasses import replace

from ...core import names
from ...core.errors import RtldaError
from ...core.spelling import flag
from ...data.dataset import Dataset
from .. import numbers
from .no_class import words_for_none


def with_variables(data: Dataset, columns: Sequence[str]) -> Dataset:
    """These columns as annotations, with decimal points, and empty where a cell says that there is no value."""
    data = data.lift(*columns)
    info = dict(data.sample_info)
    for column in columns:
        if (name := names.find(column, list(info))) and name != "class":
            info[name] = _tidied(name, info[name])
    return replace(data, sample_info=info)


def _tidied(name: str, cells: list[str]) -> list[str]:
    none = words_for_none(cells)
    decimal = numbers.decimal_of(cells, "\t") or numbers.Decimal()
    tidied = []
    for cell in cells:
        try:
            tidied.append(f"{numbers.number(cell, decimal):.15g}" if numbers.is_number(cell) else cell)
        except ValueError:
            raise RtldaError(
                f"{flag('--clinical', name)}: it is not clear what number {cell!r} is. Write the column with decimal "
                "points, and with nothing between the thousands."
            ) from None
    return ["" if cell in none else cell for cell in tidied]
