"""Write a dataset as rtlda's own table, as GCT with CLS, or as plain CSV with a sample sheet."""

import os
import re
from functools import partial
from pathlib import Path
from typing import IO

from ..core import names, spelling
from ..core.errors import RtldaError, listing
from ..data.dataset import Dataset
from ..data.missing import IMPUTED
from . import table
from .formulas import guard, spreadsheet_cell
from .output import TAB_SUFFIXES, Content, check_suffix, suffix, write_together
from .source import PathLike

_NO_VALUE = "na"  # in a GCT annotation


def _line(cells: list[str], separator: str) -> str:
    return separator.join(spreadsheet_cell(cell, separator) for cell in cells)


def companion(path: PathLike | None) -> str | None:
    """Where the labels of a plain export go. A name that is not for a table is refused."""
    check_suffix(path, (*TAB_SUFFIXES, "csv", "gct"), "tables")
    ending = {"gct": ".cls", "csv": ".samples.csv"}.get(suffix(path))
    return re.sub(r"(?i)\.(gct|csv)(\.gz)?$", ending, os.fspath(path)) if path and ending else None


def write(data: Dataset, path: PathLike | None) -> list[str]:
    """Write in the format that the suffix asks for, and return notes on what was written."""
    contents, notes = planned(data, path)
    write_together(contents)
    return notes


def planned(data: Dataset, path: PathLike | None) -> tuple[dict[PathLike | None, Content], list[str]]:
    """The content of each file that `write` makes, and its notes."""
    beside = companion(path)
    if not beside:
        return {path: partial(table.write, data)}, []
    is_gct = suffix(path) == "gct"
    contents: dict[PathLike | None, Content] = {path: partial(_write_gct if is_gct else _write_csv, data)}
    labels = (_cls(data) if is_gct else _sheet(data)).encode()
    if os.path.lexists(beside):
        _require_same(beside, labels)
    elif labels:
        contents[beside] = labels
    notes = [f"The labels are in {beside}."] if labels else []
    return contents, notes + _losses(data, is_gct)


def _require_same(beside: str, labels: bytes) -> None:
    """Nobody named this file, so it is never replaced. Nor may it stay beside a table that it does not describe."""
    file = Path(beside)
    if not (file.is_file() and file.stat().st_size == len(labels) and file.read_bytes() == labels):
        raise RtldaError(
            f"{beside} is where this table's labels belong, but it exists and holds something else. "
            "Nothing was written. Remove that file, or give the table another name."
        )


def _losses(data: Dataset, is_gct: bool) -> list[str]:
    """Notes on what the format has no place for."""
    notes = []
    if data.classes != names.in_order(set(data.classes)):
        order = f"{spelling.flag('--class')} for {listing(map(repr, data.classes))}"
        notes.append(f"This format does not keep the order of the classes. To restore it, read with {order}, in turn.")
    if not is_gct and (fields := _gene_fields(data)):
        notes.append(f"A plain CSV matrix has no place for the genes' {listing(fields)}. A .gct or .tsv file has.")
    if len(data.shown) < len(data.genes):
        notes.append(f"This file holds only the chosen genes, so evaluating it would be optimistic. {_advice()}")
    return notes


def _advice() -> str:
    """How to evaluate a selection. Pipes and -o have no keyword in Python."""
    if spelling.on_command_line:
        return "To evaluate, pipe select into evaluate, or write rtlda's own table with -o NAME.tsv."
    select, evaluate = spelling.command("select"), spelling.command("evaluate")
    return f"To evaluate, pass the result of {select} to {evaluate}, or write rtlda's own table, as NAME.tsv."


def _gene_fields(data: Dataset) -> dict[str, list[str]]:
    shown = data.shown.tolist()
    return {name: [cells[j] for j in shown] for name, cells in data.gene_info.items() if name != IMPUTED}


def _write_csv(data: Dataset, stream: IO[bytes]) -> None:
    stream.write((_line(["gene", *data.samples], ",") + "\n").encode())
    starts = [spreadsheet_cell(data.genes[j], ",") for j in data.shown]
    table.write_rows(stream, starts, data.values, data.shown, b",")


def _write_gct(data: Dataset, stream: IO[bytes]) -> None:
    """Version 1.2, which more programs read, unless there are annotations that only 1.3 can hold."""
    fields = _gene_fields(data)
    size = f"{len(data.shown)}\t{len(data.samples)}"
    blank = [""] * len(data.shown)
    if set(data.sample_info) <= {"class"} and len(fields) <= 1:
        fields = {"Description": next(iter(fields.values()), blank)}
        top = ["#1.2", size, _line(["Name", *fields, *data.samples], "\t")]
    else:
        fields = fields or {"Description": blank}
        top = ["#1.3", f"{size}\t{len(fields)}\t{len(data.sample_info)}", _line(["id", *fields, *data.samples], "\t")]
        corner = [""] * len(fields)
        top += [_gct_line([name, *corner, *cells]) for name, cells in data.sample_info.items()]
    stream.write("".join(line + "\n" for line in top).encode())
    starts = [_gct_line([data.genes[j], *cells]) for j, *cells in zip(data.shown, *fields.values())]
    table.write_rows(stream, starts, data.values, data.shown)


def _gct_line(cells: list[str]) -> str:
    return _line([cell or _NO_VALUE for cell in cells], "\t")


def _cls(data: Dataset) -> str:
    """The text of a CLS file, or "" if there are no classes."""
    if not data.classes:
        return ""
    # In order of appearance, so that GenePattern and GSEA read the codes alike.
    seen = list(dict.fromkeys(data.labels))
    if "" in seen:
        raise RtldaError(
            f"A CLS file needs a label for every sample. Use {spelling.flag('--drop-unlabelled', True)}, or write .csv."
        )
    # Only tabs can part names that hold spaces. A tab also starts a spreadsheet's cell, hence the guard.
    has_spaces = any(len(name.split()) > 1 for name in seen)
    written = "\t".join(map(guard, seen)) if has_spaces else " ".join(seen)
    codes = " ".join(str(seen.index(label)) for label in data.labels)
    return f"{len(data.samples)} {len(seen)} 1\n# {written}\n{codes}\n"


def _sheet(data: Dataset) -> str:
    """The text of a sample sheet, or "" if there are no annotations."""
    if not data.sample_info:
        return ""
    rows = zip(["sample", *data.samples], *([name, *cells] for name, cells in data.sample_info.items()))
    return "".join(_line(list(row), ",") + "\n" for row in rows)
