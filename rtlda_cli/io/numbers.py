"""Turn cells into numbers: in bulk through Arrow, and one at a time where Arrow refuses."""

import math
import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from ..core.names import NO_VALUE
from ..data.arrays import Array
from ..data.dataset import MAX_VALUE
from .lines import Line

MISSING = NO_VALUE | {".", "-"}
_SPELLINGS = sorted({case(word) for word in MISSING for case in (str.lower, str.upper)} | {"NaN", " "})
# What qPCR instruments write for a well without a cycle. A bare ND is left out, since it also names a normal donor.
_ONLY_QPCR = re.compile(r"undet(erm\w*)?\.?|not?[ _-]?(c[tqp]|amp\w*)")
_NO_CYCLE = re.compile(rf"{_ONLY_QPCR.pattern}|undet\w*|not?[ _-]?(detect\w+|determined)|n\.d\.?")
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
# With separators between thousands: 1,234,567.8 or 1 234,5.
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<mark>[., '’])\d{3}(?P<more>(?P=mark)\d{3})*(?!(?P=mark))(?P<fraction>[.,]\d+)?", re.ASCII
)
_LIST = re.compile(r"\d+(\s*(\|+|;|//+|, | )\s*\d+)+|\d+(,\d+){2,}", re.ASCII)  # 7039|3, or 3039 /// 3040
MIN_WHOLE_SHARE = 0.25  # of the cells; whole rows or columns that make up less may be codes and ages

# No number with dots for thousands is like 1.25, 1.2555, 1.255e3, 0.255, .255 or 1255.255.
_FRACTION = re.compile(r"\.(?=\d)(?:(?!\d{3}(?![\deE]))|(?<!\d\.)|(?<=(?<![\d.])0\.)|(?<=\d{4}\.))")
_WHOLE = re.compile(r"\s*[-+]?[1-9]\d*\s*")  # 0 is written without decimals in tables of fractions too


class Ambiguous(ValueError):
    """A cell such as 1,234."""


@dataclass(frozen=True)
class Decimal:
    mark: str = "."
    certain: bool = False  # the user said so, and the other mark can only separate thousands
    assumed: bool = False  # the first rows did not show the mark, so the others must be watched


def _normal(cell: str) -> str:
    """Trimmed, with typographic spaces, digits and minus signs made plain."""
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFKC", cell).strip().replace("−", "-")


def is_missing(cell: str) -> bool:
    word = cell.strip().lower()
    return word in MISSING or bool(_NO_CYCLE.fullmatch(word))


def says_cycles(cell: str) -> bool:
    """Whether a cell has a word for a missing value that other assays do not use."""
    return bool(_ONLY_QPCR.fullmatch(cell.strip().lower()))


def is_number(cell: str) -> bool:
    cell = _normal(cell)
    return bool(_PLAIN.fullmatch(cell) or _GROUPED.fullmatch(cell))


def is_list(cell: str) -> bool:
    """Whether a cell holds several whole numbers, as only a column of ids does."""
    return bool(_LIST.fullmatch(cell)) and not is_number(cell)


def decimal_of(cells: list[str], separator: str) -> Decimal | None:
    """The decimal mark that a sample of cells shows. None if they are all like 1,234."""
    marked, whole = [], False
    for cell in map(_normal, filter(is_number, cells)):
        if "," not in cell and "." not in cell:
            whole = True
            continue
        marked.append(cell)
        last = max(",.", key=cell.rfind)
        if cell.count(last) > 1:  # only thousands have several marks
            return Decimal("." if last == "," else ",", certain=True)
        if not (grouped := _GROUPED.fullmatch(cell)) or grouped["fraction"]:
            return Decimal(last, certain="," in cell and "." in cell)
    # Every mark is followed by exactly three digits. Whole numbers beside them suggest thousands.
    commas = any("," in cell for cell in marked)
    if separator == ";" and commas:  # semicolons are used where the comma is the decimal mark
        return Decimal(",")
    if commas or (separator == ";" and marked and whole):
        return None
    return Decimal(assumed=True)


def number(cell: str, decimal: Decimal) -> float:
    """NaN for a missing cell. Raises ValueError for text and infinity."""
    if is_missing(cell):
        return math.nan
    cell = _normal(cell)
    if grouped := _GROUPED.fullmatch(cell):
        mark = grouped["mark"]
        could_be_decimal = mark in ".," and not grouped["more"] and not grouped["fraction"]
        if could_be_decimal and mark != decimal.mark and not decimal.certain:
            raise Ambiguous
        if not could_be_decimal or mark != decimal.mark:
            cell = cell.replace(mark, "")
    if not _PLAIN.fullmatch(cell) or abs(value := float(cell.replace(",", "."))) > MAX_VALUE:
        raise ValueError
    return value


def _one_cell_per_line(rows: list[str], separator: str) -> Array:
    """The rows as bytes, with line breaks for separators. Arithmetic does this several times quicker than replace()."""
    text = np.frombuffer("\n".join([*rows, ""]).encode(), np.uint8)
    change = (text == ord(separator)).view(np.uint8)
    change *= ord(separator) ^ ord("\n")
    change ^= text
    return change


def bulk(rows: list[str], separator: str, decimal: Decimal, expected: int) -> Array | None:
    """The cells of `rows`, in order. None unless they are `expected` plain numbers or missing values."""
    import pyarrow as pa
    from pyarrow import csv

    # As one long column, Arrow's cost does not depend on the shape of the table.
    text = _one_cell_per_line(rows, separator)
    try:
        column = csv.read_csv(
            pa.py_buffer(text),
            csv.ReadOptions(column_names=["v"], use_threads=False, block_size=len(text) + 1),
            csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types={"v": pa.float64()}, null_values=_SPELLINGS, decimal_point=decimal.mark),
        ).column(0)
    except pa.ArrowInvalid:
        return None
    if len(column) != expected or column.num_chunks != 1:
        return None
    # Through the buffers, because to_numpy() imports pandas.
    valid, data = column.chunk(0).buffers()
    values = np.frombuffer(data, count=expected)
    if column.null_count:
        present = np.unpackbits(np.frombuffer(valid, np.uint8), count=expected, bitorder="little")
        values = np.where(present, values, np.nan)
    return None if np.fmax.reduce(values) > MAX_VALUE or np.fmin.reduce(values) < -MAX_VALUE else values


class DotWatch:
    """Tells 1.255 in a table of whole numbers, where it may be 1255, from 1.255 in a table of fractions.

    It sees the numbers block by block. In the end, `suspect` is a cell that could be either, with its line.
    """

    def __init__(self, separator: str, width: int) -> None:
        self.separator, self.width = separator, width
        self.suspect: Line | None = None
        self._settled = self._saw_whole_block = False

    def see(self, block: list[Line]) -> None:
        if self._settled:
            return
        dotted = [line for line in block if "." in line[1]]
        if not dotted:
            self._saw_whole_block = True
            return
        saw_whole = self.suspect or self._saw_whole_block
        all_dotted = sum(text.count(".") for _, text in dotted) == len(block) * self.width
        if (all_dotted and not saw_whole) or any(_FRACTION.search(text) for _, text in dotted):
            self.suspect, self._settled = None, True
        elif not self.suspect:
            self._judge(block)

    def _judge(self, block: list[Line]) -> None:
        rows = [text.split(self.separator) for _, text in block]
        dotted = np.array([["." in cell and len(cell) > 1 for cell in row] for row in rows])
        if not dotted.any():
            return
        whole = np.array([[bool(_WHOLE.fullmatch(cell)) for cell in row] for row in rows])
        among_dotted = whole & dotted.any(axis=0) & dotted.any(axis=1, keepdims=True)
        if self._saw_whole_block or among_dotted.any() or whole.mean() > MIN_WHOLE_SHARE:
            i, j = np.argwhere(dotted)[0]
            self.suspect = block[i][0], rows[i][j].strip()
        else:
            self._settled = True
