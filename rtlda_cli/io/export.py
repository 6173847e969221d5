"""Write a dataset as rtlda's own table, as GCT with CLS, or as plain CSV with a sample sheet."""

import os
import re
from contextlib import ExitStack
from typing import IO

from .. import spelling
from ..data.dataset import Dataset
from ..errors import RtldaError
from . import table
from .output import replacing, suffix
from .source import PathLike


def spreadsheet_cell(text: str, separator: str) -> str:
    """Text that a spreadsheet will not run as a formula, quoted if the separator needs it."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    if re.match(r"\s*[-=+@]", text) and not re.fullmatch(r"[-+][\d.]*", text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if separator in text or '"' in text else text


def _line(cells: list[str], separator: str) -> str:
    return separator.join(spreadsheet_cell(cell, separator) for cell in cells)


def companion(path: PathLike | None) -> str | None:
    """Where the labels of a plain export go."""
    ending = {"gct": ".cls", "csv": ".samples.csv"}.get(suffix(path))
    return re.sub(r"(?i)\.(gct|csv)(\.gz)?$", ending, os.fspath(path)) if path and ending else None


def write(data: Dataset, path: PathLike | None) -> list[str]:
    """Write in the format that the suffix asks for, and return notes on what was written."""
    if suffix(path) in ("xlsx", "xls", "parquet", "h5ad", "arff", "res", "json", "html"):
        raise RtldaError(f"rtlda does not write tables as .{suffix(path)}. End the name in .tsv, .csv or .gct.")
    beside, notes = companion(path), []
    with ExitStack() as stack:
        stream = stack.enter_context(replacing(path))
        if not beside:
            table.write(data, stream)
            return []
        is_gct = suffix(path) == "gct"
        labels = _cls(data) if is_gct else _sheet(data)
        if labels:
            stack.enter_context(replacing(beside)).write(labels.encode())
            notes.append(f"The labels are in {beside}.")
        _write_matrix(data, stream, is_gct)
    if len(data.shown) < len(data.genes):
        notes.append(f"This file holds only the chosen genes, so evaluating it would be optimistic. {_advice()}")
    return notes


def _advice() -> str:
    """How to evaluate a selection. Pipes and -o have no keyword in Python."""
    if spelling.on_command_line:
        return "To evaluate, pipe select into evaluate, or write rtlda's own table with -o NAME.tsv."
    select, evaluate = spelling.command("select"), spelling.command("evaluate")
    return f"To evaluate, pass the result of {select} to {evaluate}, or write rtlda's own table, as NAME.tsv."


def _write_matrix(data: Dataset, stream: IO[bytes], is_gct: bool) -> None:
    fields = [[data.genes[j] for j in data.shown]]
    if is_gct:
        stream.write(f"#1.2\n{len(data.shown)}\t{len(data.samples)}\n".encode())
        known = data.describe_genes(data.shown)
        described = known.get("description") or known.get("symbol") or [""] * len(data.shown)
        fields.append([text or "na" for text in described])
    separator = "\t" if is_gct else ","
    corner = ["Name", "Description"] if is_gct else ["gene"]
    stream.write((_line([*corner, *data.samples], separator) + "\n").encode())
    starts = [_line(list(cells), separator) for cells in zip(*fields)]
    table.write_rows(stream, starts, data.values, data.shown, separator.encode())


def _cls(data: Dataset) -> str:
    """The text of a CLS file, or "" if there are no classes."""
    if not data.classes:
        return ""
    # In order of appearance, so that GenePattern and GSEA read the codes alike.
    seen = list(dict.fromkeys(data.labels))
    written = ["_".join(name.split()) for name in seen]
    if "" in seen or len(set(written)) < len(seen):
        raise RtldaError("A CLS file needs a label for every sample, and names that differ beyond spaces. Write .csv.")
    codes = " ".join(str(seen.index(label)) for label in data.labels)
    return f"{len(data.samples)} {len(seen)} 1\n# {' '.join(written)}\n{codes}\n"


def _sheet(data: Dataset) -> str:
    """The text of a sample sheet, or "" if there are no annotations."""
    if not data.sample_info:
        return ""
    rows = zip(["sample", *data.samples], *([name, *cells] for name, cells in data.sample_info.items()))
    return "".join(_line(list(row), ",") + "\n" for row in rows)
