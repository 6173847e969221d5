"""Whether a table's samples are in its rows or in its columns.

Each clue answers True (rows), False (columns) or None (it cannot tell). The first to answer decides.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ...core import names
from ..options import Options
from ..sheets.matching import key
from . import evidence, ids
from .evidence import MAX_LEVELS, MIN_ROWS_PER_LEVEL
from .grid import Grid

IDS_COMPARED = 200  # ids looked up in the sheets, evenly spread, so that a long table costs no more
MIN_SHARE_IN_SHEETS = 0.5  # a few matches are chance when ids are numbers
FEW_ROWS = 50  # so few rows are samples even if there are fewer columns still, as in a gene panel
MAX_SAMPLE_ROWS = 200  # in a longer table, a column of few values more likely describes genes
MANY_COLUMNS = 500  # more than most studies have samples
WIDE_RATIO = 5  # columns for each row, past which the columns are genes


@dataclass(frozen=True)
class _Table:
    """What the clues look at."""

    grid: Grid
    id_column: int | None
    options: Options

    @property
    def row_ids(self) -> list[str]:
        return [] if self.id_column is None else self.grid.text[self.id_column]

    @property
    def corner(self) -> str:
        """The name of the column of ids."""
        return "" if self.id_column is None else self.grid.header[self.id_column]

    @cached_property
    def fields(self) -> list[int]:
        """The other text columns, less any categories of genes in front of their ids."""
        others = [j for j in self.grid.text if j != self.id_column]
        return [j for j in others if j > (self.id_column or -1) or not self._sorts_genes(j)]

    def _sorts_genes(self, j: int) -> bool:
        if names.same(self.grid.header[j]) in self.options.named or ids.has_role(self.grid, j, "subject"):
            return False
        return names.has_role(self.corner, "gene", "symbol") or self.rows_are_like_genes(j)

    def rows_are_like_genes(self, j: int) -> bool:
        """Whether the values say so, among the rows that agree in text column j."""
        return evidence.rows_have_levels(self.grid.values, self.grid.text[j])

    def has_field(self, *roles: str) -> bool:
        return any(ids.has_role(self.grid, j, *roles) for j in self.fields)


def _no_numbers(table: _Table) -> bool | None:
    """A table of text alone is a sample sheet."""
    return None if table.grid.numeric else True


def _genes_of_the_model(table: _Table) -> bool | None:
    """The genes lie along the side that has more of the model's gene ids."""
    expected = table.options.gene_ids
    if not expected:
        return None
    down = len(expected.intersection(table.row_ids))
    across = len(expected.intersection(table.grid.numeric_names))
    return None if down == across else across > down


def _samples_of_the_sheets(table: _Table) -> bool | None:
    """The samples lie along the side whose ids are mostly in the label sheets."""
    known = table.options.sample_ids
    if not known:
        return None
    if names.has_role(table.corner, "gene") and table.row_ids[0].isdecimal():
        return None  # genes 1, 2, 3 would match patients 1, 2, 3
    down, across = _share(table.row_ids, known), _share(table.grid.numeric_names, known)
    if max(down, across) <= MIN_SHARE_IN_SHEETS or down == across:
        return None
    return down > across


def _share(among: list[str], known: set[str]) -> float:
    some = among[:: 1 + len(among) // IDS_COMPARED]
    return sum(key(name) in known for name in some) / max(1, len(some))


def _column_that_the_user_named(table: _Table) -> bool | None:
    """Users name annotations of samples."""
    if any(
        names.same(name) in table.options.named
        for name in [table.corner, *(table.grid.header[j] for j in table.fields)]
    ):
        return True
    return None


def _annotation_rows(table: _Table) -> bool | None:
    """Rows of text under the header describe samples. Symbols or remarks there yield to a column about samples."""
    if not table.grid.above:
        return None
    for name, cells in table.grid.above:
        if names.has_role(name, *names.ANNOTATIONS) or names.same(name) in table.options.named:
            return False
        if 1 < len(set(cells)) <= min(MAX_LEVELS, len(cells) // 2) and not name:  # PAM's classes
            return False
    about_samples = table.has_field("class", "subject", "outcome", "nuisance")
    return None if about_samples and not names.has_role(table.corner, "gene", "symbol") else False


def _column_of_classes_or_subjects(table: _Table) -> bool | None:
    return True if table.has_field("class", "subject") else None


def _corner_names_genes(table: _Table) -> bool | None:
    return False if names.has_role(table.corner, "gene", "symbol") else None


def _number_of_labels(table: _Table) -> bool | None:
    """A CLS file has one label for each sample."""
    rows, columns = table.grid.values.shape
    if rows == columns or table.options.label_count not in (rows, columns):
        return None
    return table.options.label_count == rows


def _corner_names_samples(table: _Table) -> bool | None:
    """ "Sample" heads the ids below it, unless the table is long and bare: then it labels the header beside it."""
    if not names.has_role(table.corner, "sample", "subject"):
        return None
    rows, columns = table.grid.values.shape
    return rows <= max(FEW_ROWS, columns) or bool(table.fields)


def _text_without_ids(table: _Table) -> bool | None:
    """Samples often lack ids; genes with annotations hardly ever do."""
    if table.id_column is None and table.fields and not table.has_field("symbol", "description"):
        return True
    return None


def _clinical_column(table: _Table) -> bool | None:
    return True if table.has_field("outcome", "nuisance", "time") else None


def _column_that_groups_rows(table: _Table) -> bool | None:
    """In a short table, a text column with a few repeated values is a class under some other name."""
    rows, columns = table.grid.values.shape
    if rows > MAX_SAMPLE_ROWS:
        return None
    most_levels = min(MAX_LEVELS, rows // MIN_ROWS_PER_LEVEL)
    for j in table.fields:
        groups = 1 < len(set(table.grid.text[j])) <= most_levels and not ids.has_role(table.grid, j, *names.GENE_FIELDS)
        heads_a_long_table = j < (table.id_column or 0) and rows > columns  # as a panel's kinds of probe do
        if groups and not heads_a_long_table and not table.rows_are_like_genes(j):
            return True
    return None


def _very_wide(table: _Table) -> bool | None:
    """Genes far outnumber samples. A header that mostly repeats itself holds classes, not genes."""
    rows, columns = table.grid.values.shape
    if columns > max(MANY_COLUMNS, WIDE_RATIO * rows) and len(set(table.grid.numeric_names)) > columns / 2:
        return True
    return None


# Strongest first.
_CLUES: list[Callable[[_Table], bool | None]] = [
    _no_numbers,
    _genes_of_the_model,
    _samples_of_the_sheets,
    _column_that_the_user_named,
    _annotation_rows,
    _column_of_classes_or_subjects,
    _corner_names_genes,
    _number_of_labels,
    _corner_names_samples,
    _text_without_ids,
    _clinical_column,
    _column_that_groups_rows,
    _very_wide,
]


def samples_in_rows(grid: Grid, id_column: int | None, options: Options) -> bool:
    """Without any clue, samples are in columns, as in most expression files."""
    table = _Table(grid, id_column, options)
    for clue in _CLUES:
        if (answer := clue(table)) is not None:
            return answer
    return False
