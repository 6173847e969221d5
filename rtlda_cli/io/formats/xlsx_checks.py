"""What must be known of a workbook before calamine reads it, and which calamine does not tell.

It makes room for every cell up to the last row and column, and ends the process if that fails. It also reads a formula
that was never calculated as an empty cell.
"""

import posixpath
import re
import string
import struct
import zipfile
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from ...core.errors import RtldaError
from ...data.dataset import MAX_GENES

MAX_AREA = 32_000_000  # rows times columns; calamine needs about 70 bytes for each
MAX_COLUMNS = 18_278  # column ZZZ; Excel itself stops at 16,384
MAX_ROW_BYTES = 1 << 24  # nearly a thousand for each column
MAX_SHEET_BYTES = 64 * MAX_AREA
MAX_PART_BYTES = 1 << 28  # of the parts that are read whole, such as the texts that sheets share
PIECE = 1 << 20
MAX_XLS_COLUMNS = 256

# An .xls record starts with its kind and its length. A cell's goes on with its row and its column.
_XLS_RECORD = struct.Struct("<4H")
_XLS_CELLS = {0x06, 0xBD, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}
_XLS_PASSWORD = 0x2F  # what follows it is encrypted

_PLACE = re.compile(rb""" r=["']([A-Za-z]*+\d++)[^>/]*+>""")  # of a row or a cell that is not empty
_FORMULA = re.compile(
    rb"<(?:\w+:)?c\b(?P<attributes>[^>]*+)>\s*+<(?:\w+:)?f\b[^>]*+>(?:[^<]*+</(?:\w+:)?f>)?\s*+"
    rb"(?:<(?:\w+:)?v\b[^>/]*+>(?P<value>[^<]*+))?"
)


def check_xls(file: IO[bytes], where: str) -> None:
    """Within the format's own rows and columns, a sheet is within the area too."""
    from olefile import OleFileIO

    archive = OleFileIO(file)
    records, place = archive.openstream("Workbook" if archive.exists("Workbook") else "Book").read(), 0
    while place + _XLS_RECORD.size <= len(records):
        kind, length, _, column = _XLS_RECORD.unpack_from(records, place)
        if kind == _XLS_PASSWORD:
            return
        if column >= MAX_XLS_COLUMNS and kind in _XLS_CELLS:
            raise _too_large(f"{where} reaches column {column + 1:,}, so it", f"{MAX_XLS_COLUMNS} columns in .xls")
        place += 4 + length


def sheet_parts(file: IO[bytes], where: str) -> dict[str, str]:
    """The name in the archive of each sheet."""
    with zipfile.ZipFile(file) as archive:
        for part in archive.infolist():
            most = MAX_SHEET_BYTES if "worksheets/" in part.filename else MAX_PART_BYTES
            if part.file_size > most and part.filename.endswith((".xml", ".rels")):
                raise _too_large(where, f"{most:,} bytes in one part, unzipped")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    targets = {link.get("Id"): posixpath.join("xl", link.attrib["Target"]).lstrip("/") for link in links}
    return {
        sheet.attrib["name"]: targets.get(value, "")
        for sheet in book.iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def check_sheet(file: IO[bytes], part: str, where: str) -> None:
    rows = columns = counted = 0
    with zipfile.ZipFile(file) as archive, archive.open(part) as sheet:
        # Programs that cannot calculate ask Excel to, and some store 0 meanwhile.
        zero_is_a_value = not re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml"))
        for xml in _whole_rows(sheet, where):
            places = _PLACE.findall(xml)
            last_row, last_column = _extent(places)
            row_ends = xml.count(b"row>")
            if len(places) < row_ends + xml.count(b"c>"):  # rows and cells need not say where they are
                row_ends -= xml.count(b"<row>")
                last_column = max(last_column, *(row.count(b"c>") - row.count(b"<c>") for row in xml.split(b"row>")))
            counted += row_ends
            rows, columns = max(rows, last_row, counted), max(columns, last_column)
            if rows > MAX_GENES or columns > MAX_COLUMNS or rows * columns > MAX_AREA:
                limits = f"{MAX_GENES:,} rows, {MAX_COLUMNS:,} columns and {MAX_AREA:,} cells"
                raise _too_large(f"{where} reaches row {rows:,} and column {columns:,}, so it", limits)
            if b"f" in xml and (b"f>" in xml or b"f " in xml):  # one letter is much the quickest to rule out
                _check_formulas(xml, zero_is_a_value, where)


def _whole_rows(sheet: IO[bytes], where: str) -> Iterator[bytes]:
    rest = b""
    while piece := sheet.read(PIECE):
        xml, start, rest = (rest + piece).rpartition(b"<row")
        if not start:  # tags with a prefix
            xml, start, rest = rest.rpartition(b":row")
        rest = start + rest
        if len(rest) > MAX_ROW_BYTES:
            raise _too_large(where, f"{MAX_COLUMNS:,} columns and {MAX_ROW_BYTES:,} bytes in a row")
        yield xml
    yield rest


def _extent(found: list[bytes]) -> tuple[int, int]:
    """The highest row and column that are named."""
    places = b" ".join(found).upper()
    rows = set(places.translate(None, string.ascii_uppercase.encode()).split())
    columns = set(places.translate(None, string.digits.encode()).split())
    column = 0
    for letter in max(columns, key=lambda letters: (len(letters), letters), default=b"")[:10]:
        column = 26 * column + letter - ord("A") + 1
    return max(map(int, rows), default=0), column


def _check_formulas(xml: bytes, zero_is_a_value: bool, where: str) -> None:
    for cell in _FORMULA.finditer(xml):
        gave_empty_text = b'"str"' in cell["attributes"]
        if (not cell["value"] and not gave_empty_text) or (cell["value"] == b"0" and not zero_is_a_value):
            place = re.search(rb'\br="(\w+)"', cell["attributes"])
            what = f"cell {place[1].decode()}" if place else "a cell"
            raise RtldaError(
                f"{where}: {what} holds a formula that was never calculated, so it has no value. "
                "Open the workbook in Excel or LibreOffice, recalculate it, and save it."
            )


def _too_large(what: str, limits: str) -> RtldaError:
    return RtldaError(f"{what} is past rtlda's limit for a workbook: {limits}. Delete stray cells, or save it as CSV.")
