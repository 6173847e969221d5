"""Weka's ARFF: samples in rows, without ids, and the class in a nominal attribute."""

import re
from collections.abc import Iterator

from ... import names
from ...data.dataset import Dataset, numbered
from .. import body
from ..annotations import annotations
from ..layout.ids import SAMPLES_NUMBERED_NOTE
from ..options import Options
from ..source import Line, Lines

# The name, in single quotes, in double quotes or bare; and then the type.
_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(\S.*)""")


def matches(head: list[str]) -> bool:
    uncommented = [line.strip() for line in head if not _is_comment(line)]
    if not uncommented:  # no other format starts with several lines of % comments
        return len(head) > 1
    return uncommented[0].lower().startswith("@relation")


def read(lines: Lines, options: Options) -> Dataset:
    rows = Lines(_without_comments(lines), lines.name)
    attributes = _take_attributes(rows)
    if not (first := rows.peek(1)) or not attributes:
        raise lines.error("has no rows after an @data line. It may be cut off.")
    header = [name for name, _ in attributes]
    numeric = [j for j, attribute in enumerate(attributes) if _is_gene(*attribute)]
    text = sorted(set(range(len(header))) - set(numeric))
    separator = next((mark for mark in ",\t" if mark in first[0]), " ")
    quote = '"' if '"' in first[0] else "'"
    texts, values = body.read(rows, body.Columns(lines.name, header, text, numeric, separator, quote=quote))

    fields = [(header[j], cells) for j, cells in zip(text, texts)]
    nominal = [cells for j, cells in zip(text, texts) if attributes[j][1].startswith("{")]
    if len(nominal) == 1 and not any(names.has_role(name, "class") for name, _ in fields):
        fields.append(("class", nominal[0]))
    genes = [header[j] for j in numeric]
    data = Dataset(values, numbered(len(values)), genes, annotations(fields), samples_numbered=True)
    return data.noting(SAMPLES_NUMBERED_NOTE)


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("%")


def _is_gene(name: str, kind: str) -> bool:
    return kind.startswith(("numeric", "real", "integer")) and not names.has_role(name, "class")


def _without_comments(lines: Lines) -> Iterator[Line]:
    for number, line in lines:
        if line.lstrip().startswith("{"):
            raise lines.error("is a sparse ARFF file. Convert it with Weka's SparseToNonSparse filter.", number)
        if not _is_comment(line):
            yield number, line.strip()


def _take_attributes(lines: Lines) -> list[tuple[str, str]]:
    """Read up to the rows: the name of each attribute, and its type in lower case."""
    attributes = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@relation"):
            continue
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise lines.error("expected an @attribute or @data line. The file may be cut off or damaged.", number)
        attributes.append((found[1] or found[2] or found[3] or "", found[4].lower()))
    return attributes
