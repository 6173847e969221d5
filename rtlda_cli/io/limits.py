"""Refuse text that is past the limits before it has filled the memory."""

import gzip
import os
from typing import Any

import numpy as np

from ..core.errors import RtldaError
from ..data.dataset import MAX_CELLS, MAX_GENES, MAX_SAMPLES

MAX_LINE = 1 << 28  # characters: over a hundred for each gene of the widest table allowed
MAX_LINES = 10_000_000  # blank ones too: several for each gene of the longest table allowed
MAX_COLUMNS = 2 * MAX_GENES  # room for annotations, and for commas that do not separate
MAX_SEPARATORS = MAX_CELLS + 10 * MAX_GENES  # room for ids and annotations beside the values
READ_AHEAD = 1 << 17  # bytes that gzip may have taken from the file and not yet unzipped
COUNTING_PIECE = 1 << 20  # bytes
_SEPARATORS = "\t,;|"
_STATED = f"rtlda's limit of {MAX_SAMPLES:,} samples, {MAX_GENES:,} genes and {MAX_CELLS:,} values"


def check_line(line: str, number: int, where: str) -> None:
    if number > MAX_LINES:
        raise RtldaError(f"{where} is past rtlda's limit of {MAX_LINES:,} lines.")
    if len(line) <= MAX_COLUMNS:
        return
    columns = max(map(line.count, _SEPARATORS)) or len(line.split(maxsplit=MAX_COLUMNS))
    if columns > MAX_COLUMNS:
        raise RtldaError(f"{where}, line {number} has over {MAX_COLUMNS:,} columns, which is past {_STATED}.")
    if len(line) >= MAX_LINE:
        raise RtldaError(f"{where}, line {number} is past rtlda's limit of {MAX_LINE:,} characters.")


def check_gzip(stream: Any, piece: str, where: str) -> None:
    """If the part of a gzip file that was read, ending in `piece`, points to too many cells, count them.

    The estimate alone will not do, because rows of zeros at the top take far less room than the rest.
    """
    file = getattr(stream, "fileobj", None)
    if file is None or not file.seekable():
        return
    separator = max(_SEPARATORS, key=piece.count)
    unzipped = stream.tell() * os.path.getsize(where) / max(1, file.tell() - READ_AHEAD)
    if unzipped * piece.count(separator) / len(piece) < MAX_CELLS:
        return
    cells = 0
    with gzip.open(where) as again:
        while chunk := again.read(COUNTING_PIECE):
            cells += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(separator)))
            if cells > MAX_SEPARATORS:
                raise RtldaError(f"{where} is past {_STATED}. Cut it down without looking at the classes.")
