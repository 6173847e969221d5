"""A table as it was laid out, before it is known which way round it is."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from ...data.arrays import Array
from ..annotations import Field


@dataclass(frozen=True)
class Grid:
    """Columns are known by their position in `header`. `values` is rows x numeric columns."""

    where: str  # the table's name in messages
    header: list[str]
    text: dict[int, list[str]]  # the cells of each text column
    numeric: list[int]  # the positions of the columns of `values`
    values: Array
    above: list[Field] = field(default_factory=list)  # annotation rows, with one cell for each numeric column
    index_is_ids: bool = False  # even if it only counts the rows

    @property
    def numeric_names(self) -> list[str]:
        return [self.header[j] for j in self.numeric]

    def without_rows(self, gone: Collection[int]) -> "Grid":
        if not gone:
            return self
        kept = [i for i in range(len(self.values)) if i not in gone]
        text = {j: [cells[i] for i in kept] for j, cells in self.text.items()}
        return replace(self, text=text, values=self.values[kept])

    def without_columns(self, gone: Collection[int]) -> "Grid":
        """`gone` are positions among the numeric columns."""
        if not gone:
            return self
        kept = [i for i in range(len(self.numeric)) if i not in gone]
        above = [(name, [cells[i] for i in kept]) for name, cells in self.above]
        return replace(self, numeric=[self.numeric[i] for i in kept], values=self.values.take(kept, 1), above=above)

    def fields(self, id_column: int | None) -> list[Field]:
        """The text columns other than the ids, each with a name."""
        return [(self._name(j, id_column), cells) for j, cells in self.text.items() if j != id_column]

    def _name(self, j: int, id_column: int | None) -> str:
        if self.header[j]:
            return self.header[j]
        # PAM's layout leaves the column of descriptions, after the ids, without a name.
        if self.above and j - 1 == id_column:
            return "description"
        return f"column {j + 1}"


def declared(where: str, ids: list[Field], genes: list[str], values: Array, others: list[Field]) -> Grid:
    """The grid of a format that says what each column is: any `ids` go before the values, and `others` after."""
    end = len(ids) + len(genes)
    text = {j: cells for j, (_, cells) in [*enumerate(ids), *enumerate(others, end)]}
    header = [*(name for name, _ in ids), *genes, *(name for name, _ in others)]
    return Grid(where, header, text, list(range(len(ids), end)), values)
