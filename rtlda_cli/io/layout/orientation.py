"""Whether a table's samples are in its rows or in its columns. The clues are tried from the strongest down."""

from collections.abc import Collection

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


def samples_in_rows(grid: Grid, id_column: int | None, options: Options) -> bool:
    """Without any clue, samples are in columns, as in most expression files."""
    rows, columns = grid.values.shape
    if not columns:  # a table of text alone is a sample sheet
        return True
    corner, row_ids = ("", []) if id_column is None else (grid.header[id_column], grid.text[id_column])
    of_genes = names.has_role(corner, "gene", "symbol")
    fields = [j for j in grid.text if j != id_column and not _sorts_genes(grid, j, id_column, options)]

    def has_field(*roles: str) -> bool:
        return any(ids.has_role(grid, j, *roles) for j in fields)

    # 1. Ids that are known from a model or a sheet.
    if (known := _by_known_ids(corner, row_ids, grid.numeric_names, options)) is not None:
        return known
    # 2. A column or a row that describes samples. Symbols or remarks under the header yield to such a column.
    if options.named.intersection(map(names.same, [corner, *(grid.header[j] for j in fields)])):
        return True
    if any(_describes_samples(name, cells, options) for name, cells in grid.above):
        return False
    if grid.above and (of_genes or not has_field("class", "subject", "outcome", "nuisance")):
        return False
    if has_field("class", "subject"):
        return True
    # 3. The heading of the ids, and between its two meanings, a CLS file's one label for each sample.
    if of_genes:
        return False
    if rows != columns and options.label_count in (rows, columns):
        return options.label_count == rows
    if names.has_role(corner, "sample", "subject"):  # over a long, bare table it labels the header beside it
        return rows <= max(FEW_ROWS, columns) or bool(fields)
    # 4. Text that is more likely about samples. They often lack ids, and genes with annotations hardly ever do.
    lacks_ids = id_column is None and fields and not has_field("symbol", "description")
    if lacks_ids or has_field("outcome", "nuisance", "time") or any(_groups_rows(grid, j, id_column) for j in fields):
        return True
    # 5. The shape: genes far outnumber samples. A header that mostly repeats itself holds classes, not genes.
    return columns > max(MANY_COLUMNS, WIDE_RATIO * rows) and len(set(grid.numeric_names)) > columns / 2


def _by_known_ids(corner: str, down: list[str], across: list[str], options: Options) -> bool | None:
    """Whether the side with a model's genes is across, or else the side with a sheet's samples is down."""
    if genes := options.gene_ids:
        lead = len(genes.intersection(across)) - len(genes.intersection(down))
        if lead:
            return lead > 0
    if names.has_role(corner, "gene") and down and down[0].isdecimal():
        return None  # genes 1, 2, 3 would match patients 1, 2, 3
    in_rows, in_columns = _share(down, options.sample_ids), _share(across, options.sample_ids)
    return in_rows > in_columns if max(in_rows, in_columns) > MIN_SHARE_IN_SHEETS and in_rows != in_columns else None


def _share(among: list[str], known: Collection[str]) -> float:
    some = among[:: 1 + len(among) // IDS_COMPARED]
    return sum(key(name) in known for name in some) / max(1, len(some))


def _describes_samples(name: str, cells: list[str], options: Options) -> bool:
    """Whether a row under the header is named for samples, or is PAM's unnamed row of classes."""
    are_classes = not name and 1 < len(set(cells)) <= min(MAX_LEVELS, len(cells) // 2)
    return are_classes or names.has_role(name, *names.ANNOTATIONS) or names.same(name) in options.named


def _sorts_genes(grid: Grid, j: int, id_column: int | None, options: Options) -> bool:
    """Whether text column j holds categories of genes, in front of their ids."""
    if id_column is None or j > id_column:
        return False
    if names.same(grid.header[j]) in options.named or ids.has_role(grid, j, "subject"):
        return False
    of_genes = names.has_role(grid.header[id_column], "gene", "symbol")
    return of_genes or evidence.rows_have_levels(grid.values, grid.text[j])


def _groups_rows(grid: Grid, j: int, id_column: int | None) -> bool:
    """In a short table, a text column with a few repeated values is a class under some other name."""
    rows, columns = grid.values.shape
    if rows > MAX_SAMPLE_ROWS or ids.has_role(grid, j, *names.GENE_FIELDS):
        return False
    heads_a_long_table = j < (id_column or 0) and rows > columns  # as a panel's kinds of probe do
    has_levels = 1 < len(set(grid.text[j])) <= min(MAX_LEVELS, rows // MIN_ROWS_PER_LEVEL)
    return has_levels and not heads_a_long_table and not evidence.rows_have_levels(grid.values, grid.text[j])
