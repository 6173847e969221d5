"""Find the header of a text table, and the rows of annotations under it, from the cells of its first lines."""

from collections import Counter
from dataclasses import dataclass

from ...core import names
from ...data.dataset import SetAside
from ..annotations import Field
from ..numbers import is_list, is_missing, is_number
from ..options import Options
from . import columns, units
from .evidence import EDGE

Row = list[str]


class HeaderError(ValueError):
    """What is wrong, and on which of the rows if on any one. The caller knows the file and the line numbers."""

    def __init__(self, problem: str, row: int | None = None) -> None:
        super().__init__(problem)
        self.row = row


@dataclass(frozen=True)
class Header:
    """The top of a table. `text`, `numeric` and `above` are as in `Grid`."""

    names: Row
    text: list[int]
    numeric: list[int]
    above: list[Field]
    end: int  # the position of the first row of values
    value_rows: list[Row]  # the rows of values that were seen
    skipped: list[SetAside]  # rows of units and the like


def looks_like_values(row: Row) -> bool:
    """Whether a row has two or more cells, and at least half of them are numbers or missing."""
    return _filled(row) > 1 and sum(is_number(cell) or is_missing(cell) for cell in row) >= len(row) / 2


def find(rows: list[Row], options: Options) -> Header:
    """`rows` start the file, and their later half must be past any titles and annotations."""
    start, width = _first_row_and_width(rows)
    full = [row for row in rows[start + 1 :] if len(row) >= width and any(row)]
    later = full[len(full) // 2 :]
    if not later:
        raise HeaderError("found a header but no rows of values that match it. The file may be cut off.")
    first = _padded(rows[start], width, later)
    _check_width(first, width, start)
    # A cell with several ids says what its column is, however early it comes.
    listing = [row for row in full[: len(full) // 2] if sum(map(is_list, row[:EDGE] + row[EDGE:][-EDGE:])) == 1]
    text, numeric = columns.of_text(first, listing + later, options)

    top, skipped, end, corner = [first], [], start + 1, ""
    for row in rows[start + 1 : -1]:
        if len(row) < width or not any(row):
            break
        if reason := units.reason_to_skip(row, text, numeric, options):
            skipped.append(SetAside(f"row {end - start + 1}", reason))
            corner = row[0] if names.has_role(row[0], "gene", "symbol") else corner
        elif _is_annotation(row, text, numeric, options):
            top.append(row)
        else:
            break
        end += 1
    # Sample names are on the first of these rows that does not repeat itself.
    header = next((row for row in top if _all_distinct(row, numeric)), first)
    _check_names(header, text, numeric, start)
    above = [(_row_name(row, text), [row[j] for j in numeric]) for row in top if row is not header]
    header = [corner or header[0], *header[1:]]  # pandas names the ids on a line of their own
    return Header(header, text, numeric, above, end, full[end - start - 1 :], skipped)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _row_name(row: Row, text: list[int]) -> str:
    return next((row[j] for j in text if row[j]), "")


def _all_distinct(row: Row, numeric: list[int]) -> bool:
    return len({row[j] for j in numeric} - {""}) == len(numeric)


def _first_row_and_width(rows: list[Row]) -> tuple[int, int]:
    """The first row that fills more than half of the columns in use, and the table's width. Titles are above it."""
    later = [row for row in rows[len(rows) // 2 :] if _filled(row) > 1] or rows[-1:]
    width = Counter(map(len, later)).most_common(1)[0][0]
    used = sum(any(row[j] for row in later if j < len(row)) for j in range(width))
    for i, row in enumerate(rows):
        filled = _filled(row)
        if filled and row[0].startswith("#") and len(row) != width:
            continue  # a comment
        names_one_sample = filled == 1 and used == 2 and not row[0]
        if filled > used / 2 or names_one_sample:
            return i, width
    raise HeaderError("found no header row. The first row of the table must name its columns.")


def _padded(header: Row, width: int, rows: list[Row]) -> Row:
    """The header with one cell for each column, unless it has more names than that."""
    while len(header) > width and not header[-1]:
        header = header[:-1]
    if len(header) == width - 1 and any(row[width - 1] for row in rows):
        return ["", *header]  # R leaves out the name of the id column
    return header + [""] * (width - len(header))


def _is_annotation(row: Row, text: list[int], numeric: list[int], options: Options) -> bool:
    """Whether a row under the header describes the samples, as PAM's row of classes does."""
    cells = [row[j] for j in numeric if not is_missing(row[j])]
    if not cells:
        return False
    all_text = not any(map(is_number, cells))
    if not text or text[0] > numeric[0]:  # the rows have no names to go by
        return all_text
    name = _row_name(row, text)
    has_role = names.has_role(name, *names.ANNOTATIONS)
    if all_text or names.same(name) in options.named:
        return len(cells) > 1 or not name or has_role  # one cell of text may be a gene's bad value
    # Numbers pass for codes only if they repeat or are whole: a gene may be called AGE, or have no id.
    repeating = len(set(cells)) <= len(cells) / 2
    if not name:
        return repeating or not all(map(is_number, cells))
    whole = not any("." in cell or "," in cell for cell in cells)
    return has_role and (repeating or whole)


def _check_width(header: Row, width: int, row: int) -> None:
    if len(header) > width:
        raise HeaderError(
            f"the header has {len(header):,} cells, but the rows below it have {width:,}. The file may be cut off, "
            "or have a stray separator.",
            row,
        )
    if len(header) < 2:
        raise HeaderError("found only one column. Cells must be separated by tabs, commas, semicolons or spaces.")


def _check_names(header: Row, text: list[int], numeric: list[int], row: int) -> None:
    if nameless := [j for j in numeric if not header[j]]:
        raise HeaderError(f"column {nameless[0] + 1} has values but no name. Name it, or remove it.", row)
    if any(names.has_role(header[j], "id", "gene", *names.ANNOTATIONS) for j in text):
        return
    # Whole numbers may name samples, but fractions and negative numbers are measurements.
    cells = [header[j] for j in numeric]
    measured = any(is_number(cell) and not cell.isdecimal() for cell in cells)
    if measured and all(is_number(cell) or is_missing(cell) for cell in cells):
        raise HeaderError("the first row holds values, not names. Add a header row that names the columns.", row)
