"""Delimited text: find the separator, the header, and which columns hold numbers."""

import re
from collections import Counter

from .. import names
from ..data.dataset import MAX_GENES, Dataset
from ..names import ANNOTATIONS, GENE_FIELDS
from . import body
from .grid import Grid
from .numbers import is_missing, is_number
from .options import Options
from .source import Line, Lines

SAMPLE_CELLS = 3000  # how many cells the layout is judged by
_CALLS = re.compile(r"(?i)call|detect")
_P_VALUES = re.compile(r"(?i)detection.?p|(^|[\W_])p.?val(ue)?$")


def separator_of(lines: list[str]) -> str:
    """Tabs if there are any, or else the separator that cuts the later lines evenly, into the most numbers."""
    later = [line[:2000] for line in lines[len(lines) // 2 :][-8:] if not line.startswith("#")] or lines[-1:]

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for line in later if len(row := body.split(line.rstrip(), separator)) > 1]
        if 2 * len(rows) <= len(later):
            return -1, 0
        return sum(is_number(cell) for row in rows for cell in row), max(Counter(map(len, rows)).values())

    if merit("\t")[0] >= 0:
        return "\t"
    best = max(";,|", key=merit)
    # With spaces and decimal commas, only the header shows that commas do not separate.
    header = lines[0][:2000]
    heads_spaced = best not in header and len(header.split()) >= len(later[-1].split()) - 1
    spaced = merit(best)[0] < 0 or (heads_spaced and merit(" ")[0] > merit(best)[0])
    return " " if spaced else best


def read(lines: Lines, options: Options, separator: str | None = None) -> Dataset:
    separator = separator or separator_of(lines.peek(40))
    head = lines.take(12)
    widest = max(text.count(separator) for _, text in head) + 1
    if widest > MAX_GENES + 100:
        raise lines.error(f"{widest:,} columns is past rtlda's limit of {MAX_GENES:,} genes.")
    head += lines.take(max(0, min(200, SAMPLE_CELLS // widest) - len(head)))
    while len(head) < 500 and _still_header(head, separator) and (more := lines.take(12)):
        head += more
    rows = [body.split(text, separator) for _, text in head]
    start, width = _find_header(rows, lines)
    # Columns are judged by the later rows, which are past any rows of annotations.
    full = [row for row in rows[start + 1 :] if len(row) >= width and any(row)]
    sample = full[len(full) // 2 :]
    if not sample:
        raise lines.error("found a header but no rows of values that match it. The file may be cut off.")
    header = _pad(rows[start], width, sample)
    if len(header) > width:
        raise lines.error(
            f"the header has {len(header):,} cells, but the rows below it have {width:,}. The file may be cut off, "
            "or have a stray separator.",
            head[start][0],
        )
    text, numeric = _classify(header, sample, options)
    if len(header) < 2:
        raise lines.error("found only one column. Cells must be separated by tabs, commas, semicolons or spaces.")

    above = [header]
    for row in rows[start + 1 : -1]:
        if len(row) < width or not _is_annotation(row, text, numeric, options):
            break
        above.append(row)
    # Sample names are on the first of these rows that does not repeat itself.
    header = next((row for row in above if _distinct(row, numeric)), header)
    _check_header(header, text, numeric, head[start], lines)
    lines.put_back(head[start + len(above) :])
    cells = [row[j] for row in full[len(above) - 1 :] for j in numeric[:500]]
    columns = body.Columns(lines.name, header, text, numeric, separator, options.decimal_for(cells, separator))
    texts, values = body.read(lines, columns)
    extra = [
        (next((row[j] for j in text if row[j]), ""), [row[j] for j in numeric]) for row in above if row is not header
    ]
    return Grid(lines.name, header, dict(zip(text, texts)), numeric, values, extra).to_dataset(options)


def _still_header(head: list[Line], separator: str) -> bool:
    """Whether the later half of these lines has yet to reach the rows of numbers."""
    cells = body.split(head[len(head) // 2][1][:2000], separator)
    return 2 * sum(is_number(cell) or is_missing(cell) for cell in cells) < len(cells) or sum(map(bool, cells)) < 2


def _find_header(rows: list[list[str]], lines: Lines) -> tuple[int, int]:
    """The first row that is about as full as the table is wide, and that width. Titles are above it."""
    later = [row for row in rows[len(rows) // 2 :] if sum(map(bool, row)) > 1] or rows[-1:]
    width = Counter(map(len, later)).most_common(1)[0][0]
    used = sum(any(row[j] for row in later if j < len(row)) for j in range(width))
    for i, row in enumerate(rows):
        filled = sum(map(bool, row))
        comment = filled and row[0].startswith("#") and len(row) != width
        if not comment and (2 * filled > used or (filled == 1 and used == 2 and not row[0])):
            return i, width
    raise lines.error("found no header row. The first row of the table must name its columns.")


def _pad(header: list[str], width: int, sample: list[list[str]]) -> list[str]:
    while len(header) > width and not header[-1]:
        header = header[:-1]
    if len(header) == width - 1 and any(row[width - 1] for row in sample):
        return ["", *header]  # R leaves out the name of the id column
    return header + [""] * (width - len(header))


def _classify(header: list[str], sample: list[list[str]], options: Options) -> tuple[list[int], list[int]]:
    """Text columns and numeric columns. Present/absent calls and detection p-values are neither."""
    text: list[int] = []
    numeric: list[int] = []
    repeats = Counter(header)
    # Beside a column of genes, "Day" or "Response" names a sample.
    roles = ("class", *GENE_FIELDS) if names.has_role(header[0], "gene") else (*ANNOTATIONS, *GENE_FIELDS)
    for j, (name, *cells) in enumerate(zip(header, *sample)):
        filled = [cell for cell in cells if not is_missing(cell)]
        is_call = bool(filled) and set(filled) <= {"A", "P", "M"} and (not name or _CALLS.search(name))
        if numeric and (is_call or _P_VALUES.search(name)):
            continue
        by_name = names.same(name) in options.named or (repeats[name] == 1 and names.has_role(name, *roles))
        by_content = 2 * sum(map(is_number, filled)) < len(filled) or not (name or filled)
        is_first = not numeric and not any(header[i] or sample[0][i] for i in text)
        is_text = by_name or by_content or (is_first and _are_ids(name, cells, repeats, sample, j))
        (text if is_text else numeric).append(j)
    return text, numeric


def _are_ids(name: str, cells: list[str], repeats: Counter[str], sample: list[list[str]], j: int) -> bool:
    """Whether a first column that looks numeric names the rows."""
    if names.has_role(name, "id") or re.search(r"(?i)(^|[\W_])id$", name):
        return True
    if repeats[name] > 1 or not all(cell.isdecimal() for cell in cells):
        return False
    rising = len(cells) > 4 and all(int(a) < int(b) for a, b in zip(cells, cells[1:]))
    others = [cell for row in sample for cell in row[j + 1 : j + 20] if is_number(cell)]
    fractions = 2 * sum(not cell.lstrip("-").isdecimal() for cell in others) > len(others)
    return rising or (fractions and len(set(cells)) == len(cells) > 1 and not name[-1:].isdigit())


def _is_annotation(row: list[str], text: list[int], numeric: list[int], options: Options) -> bool:
    """Whether a row under the header describes the samples, as PAM's row of classes does."""
    cells = [row[j] for j in numeric if not is_missing(row[j])]
    if not cells or not text or text[0] > numeric[0]:
        return bool(cells) and not any(map(is_number, cells))
    name = next((row[j] for j in text if row[j]), "")
    if names.same(name) in options.named or not any(map(is_number, cells)):
        return len(cells) > 1 or not name or names.has_role(name, *ANNOTATIONS)
    # Numbers pass for codes only if they repeat or are whole: a gene may be called AGE, or have no id.
    repeating = 2 * len(set(cells)) <= len(cells)
    if not name:
        return repeating or not all(map(is_number, cells))
    return names.has_role(name, *ANNOTATIONS) and (repeating or not any("." in c or "," in c for c in cells))


def _distinct(row: list[str], numeric: list[int]) -> bool:
    return len({row[j] for j in numeric} - {""}) == len(numeric)


def _check_header(header: list[str], text: list[int], numeric: list[int], line: Line, lines: Lines) -> None:
    if nameless := [j for j in numeric if not header[j]]:
        raise lines.error(f"column {nameless[0] + 1} has values but no name. Name it, or remove it.", line[0])
    known = any(names.has_role(header[j], "id", "gene", *ANNOTATIONS) for j in text)
    measured = sum(is_number(header[j]) and not header[j].isdecimal() for j in numeric)
    if not known and measured and all(is_number(header[j]) or is_missing(header[j]) for j in numeric):
        raise lines.error("the first row holds values, not names. Add a header row that names the columns.", line[0])
