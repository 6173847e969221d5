"""A table as it was laid out, before it is known which way round it is."""

from dataclasses import dataclass, field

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
