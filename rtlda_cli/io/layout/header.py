"""The top of a table or a sheet: which row is its header, and what the rows right under it are."""

import re
from collections import Counter
from dataclasses import dataclass

from ...core import names
from ...data.dataset import SetAside
from ..annotations import Field
from ..numbers import is_missing, is_number
from ..options import Options

Row = list[str]
UNITS, EMPTY = "the units of the columns", "part of the header, with no values"

_UNIT = (
    r"[kmµμunpf]?(g|l|m|mol)|[dc][lm]|i?u|[°º][cf]|%|‰|s|sec|min|hr?s?|d|(hour|day|week|month|year|yr)s?|mmhg|kda|bp"
    r"|a\.? ?u\.?|(arbitrary )?units?|(log ?(2|10)?|ln)|ratio|intensity|signal|counts?|reads|copies|cells|cycles"
    r"|[ctr]pm|[fr]pkm|rma|c[tq]|[mr]f[iu]|npx|od|ppm|z.?scores?"
)
_UNITS = re.compile(rf"(?i)(1/)?({_UNIT})[23²³]?([ /*·_-]+({_UNIT})[23²³]?)*")
_IN_BRACKETS = re.compile(r"[(\[].*([^\W\d]|%).*[)\]]")
_LIKE_A_CODE = re.compile(r"[A-Z]{1,2}|[a-z]")  # M and F, or MM and NL, are groups of samples


def filled(row: Row) -> int:
    return len(row) - row.count("")


def find(rows: list[Row]) -> tuple[int, Row]:
    """The first row that fills more than half of the columns in use: its position, and a cell for each column.

    Titles and comments are above it, and must take less than half of `rows`. It may turn out to hold values.
    """
    later = [row for row in rows[len(rows) // 2 :] if filled(row) > 1] or rows[-1:]
    width = Counter(map(len, later)).most_common(1)[0][0]
    used = [j for j in range(width) if any(row[j] for row in later if j < len(row))]
    for i, row in enumerate(rows):
        if not any(row) or (row[0].startswith("#") and len(row) != width):
            continue
        # Over two columns, a lone cell is a title unless its place or its words say otherwise.
        heads_the_second = len(used) == 2 and (not row[0] or names.has_role(row[0], "class", "outcome", "id"))
        if filled(row) > len(used) / 2 or heads_the_second:
            while len(row) > width and not row[-1]:
                row = row[:-1]
            if len(row) == width - 1 and width - 1 in used:
                return i, ["", *row]  # R leaves out the name of the id column
            return i, row + [""] * (width - len(row))
    return 0, []


@dataclass(frozen=True)
class Header:
    """`names` and `above` are as in `Grid`."""

    names: Row
    above: list[Field]
    skipped: list[SetAside]  # rows of units and the like


def whole(first: Row, below: list[Row], text: list[int], numeric: list[int], options: Options) -> Header:
    """The `first` row, with those `below` it that are not values yet. Each of these is `above` or `skipped`."""
    top, skipped, corner = [first], [], ""
    for number, row in enumerate(below[:-1], 2):
        if len(row) < len(first) or not any(row) or any(row[len(first) :]):
            break
        if reason := _reason_to_skip(row, text, numeric, options):
            skipped.append(SetAside(f"row {number}", reason))
            corner = row[0] if names.has_role(row[0], "gene", "symbol") else corner
        elif _is_annotation(row, text, numeric, options):
            top.append(row)
        else:
            break
    # Sample names are on the first of these rows that does not repeat itself.
    header = next((row for row in top if len({row[j] for j in numeric} - {""}) == len(numeric)), first)
    above = [(_row_name(row, text), [row[j] for j in numeric]) for row in top if row is not header]
    return Header([corner or header[0], *header[1:]], above, skipped)  # pandas names the ids on a line of their own


def _row_name(row: Row, text: list[int]) -> str:
    return next((row[j] for j in text if row[j]), "")


def _reason_to_skip(row: Row, text: list[int], numeric: list[int], options: Options) -> str | None:
    """Why a row under the header is neither values nor an annotation, if it is neither."""
    cells = {row[j] for j in numeric if not is_missing(row[j])}
    if not numeric or any(map(is_number, cells)):
        return None
    has_ids = bool(text) and text[0] < numeric[0]
    name = row[text[0]] if has_ids else ""
    if names.same(name) in options.named:
        return None
    if names.plain(name) in ("unit", "units"):
        return UNITS
    if not cells:
        # Without ids, an empty row keeps the place of a gene or a sample.
        return EMPTY if has_ids and (not names.plain(name) or names.has_role(name, "gene", "symbol")) else None
    if names.has_role(name, *names.ANNOTATIONS) or all(map(_LIKE_A_CODE.fullmatch, cells)):
        return None
    return UNITS if all(_IN_BRACKETS.fullmatch(cell) or _UNITS.fullmatch(cell) for cell in cells) else None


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
