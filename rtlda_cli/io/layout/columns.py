"""Which columns of a text table hold text, which hold values, and which are skipped."""

import re
from collections import Counter

from ... import names
from ..numbers import is_missing, is_number
from ..options import Options
from . import ids

_CALLS = re.compile(r"(?i)call|detect")
_P_VALUES = re.compile(r"(?i)detection.?p|(^|[\W_])p.?val(ue)?$")


def classify(header: list[str], rows: list[list[str]], options: Options) -> tuple[list[int], list[int]]:
    """The positions of the text columns and of the numeric ones, judged by some `rows` of values."""
    text: list[int] = []
    numeric: list[int] = []
    repeats, roles = Counter(header), _text_roles(header[0])
    for j, (name, *cells) in enumerate(zip(header, *rows)):
        filled = [cell for cell in cells if not is_missing(cell)]
        if numeric and _is_detection(name, filled):
            continue
        # A name that repeats is a class name over a sample, whatever it says.
        by_name = names.same(name) in options.named or (repeats[name] == 1 and names.has_role(name, *roles))
        is_first = not numeric and not any(header[i] or rows[0][i] for i in text)  # blank columns do not count
        if by_name or _holds_text(name, filled) or (is_first and ids.numbers_are_ids(header, rows, j)):
            text.append(j)
        else:
            numeric.append(j)
    return text, numeric


def _text_roles(corner: str) -> tuple[str, ...]:
    """The roles that make a column text by its name alone."""
    if names.has_role(corner, "gene"):  # beside a column of genes, "Day" or "Response" names a sample
        return ("class", *names.GENE_FIELDS)
    return (*names.ANNOTATIONS, *names.GENE_FIELDS)


def _is_detection(name: str, filled: list[str]) -> bool:
    """Whether a column holds present/absent calls or detection p-values, which follow a sample's values."""
    has_calls = bool(filled) and set(filled) <= {"A", "P", "M"}
    if has_calls and (not name or _CALLS.search(name)):
        return True
    return bool(_P_VALUES.search(name))


def _holds_text(name: str, filled: list[str]) -> bool:
    """Whether most cells are not numbers, or the column is blank. A few bad cells are reported later, by line."""
    if not name and not filled:
        return True
    return sum(map(is_number, filled)) < len(filled) / 2
