"""What a reader is told about a file beyond its bytes."""

from dataclasses import dataclass, field
from functools import cached_property

from ..core import names
from .numbers import Decimal, decimal_of

DECIMAL_COLUMNS = 500  # columns of each early row that are searched for the decimal mark


@dataclass
class Options:
    samples_in: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    annotations: list[str] = field(default_factory=list)  # columns that the user named, so they are not genes
    measure: str | None = None  # which of each sample's several columns to take
    long: str | None = None  # the columns of a long table that name its samples and its genes
    may_be_list: bool = False  # only the genes are wanted
    ct: bool = False  # the values are qPCR cycles
    # Evidence on which way round a table is:
    sample_ids: set[str] = field(default_factory=set)  # from label sheets, as keys
    label_count: int = 0  # from CLS files
    gene_ids: set[str] = field(default_factory=set)  # from a model

    @cached_property
    def named(self) -> set[str]:
        return {names.same(name) for name in self.annotations}

    def decimal_for(self, rows: list[list[str]], numeric: list[int], separator: str) -> Decimal | None:
        """The decimal mark that the user named, or else the one that these rows show in their `numeric` columns."""
        if self.decimal:
            return Decimal("," if self.decimal == "comma" else ".", certain=True)
        return decimal_of([row[j] for row in rows for j in numeric[:DECIMAL_COLUMNS] if j < len(row)], separator)
