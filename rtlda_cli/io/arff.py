"""Weka's ARFF: samples in rows, without ids, and the class in a nominal attribute."""

import re
from collections.abc import Iterator

from .. import names
from ..data.dataset import Dataset
from . import body
from .grid import NUMBERED, annotations, numbered
from .options import Options
from .source import Line, Lines

_ATTRIBUTE = re.compile(r"""(?i)@attribute\s+(?:'((?:\\.|[^'\\])*)'|"([^"]*)"|([^\s{]+))\s*(\S.*)""")


def is_arff(head: list[str]) -> bool:
    first = next((line.strip() for line in head if not line.lstrip().startswith("%")), "%")
    return first.lower().startswith("@relation") or (first == "%" and len(head) > 1)


def _without_comments(lines: Lines) -> Iterator[Line]:
    for number, line in lines:
        if line.lstrip()[:1] == "{":
            raise lines.error("is a sparse ARFF file. Convert it with Weka's SparseToNonSparse filter.", number)
        if line.lstrip()[:1] != "%":
            yield number, line.strip()


def read(lines: Lines, options: Options) -> Dataset:
    rows = Lines(_without_comments(lines), lines.name)
    header: list[str] = []
    text: list[int] = []
    numeric: list[int] = []
    nominal = []
    for number, line in rows:
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@relation"):
            continue
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise lines.error("expected an @attribute or @data line. The file may be cut off or damaged.", number)
        name, kind = found[1] or found[2] or found[3] or "", found[4].lower()
        is_gene = kind.startswith(("numeric", "real", "integer")) and not names.has_role(name, "class")
        (numeric if is_gene else text).append(len(header))
        nominal += [len(header)] * kind.startswith("{")
        header.append(name)
    if not (first := rows.peek(1)) or not header:
        raise lines.error("has no rows after an @data line. It may be cut off.")
    separator = "," if "," in first[0] else "\t" if "\t" in first[0] else " "
    quote = '"' if '"' in first[0] else "'"
    texts, values = body.read(rows, body.Columns(lines.name, header, text, numeric, separator, quote=quote))
    fields = [(header[j], cells) for j, cells in zip(text, texts)]
    if len(nominal) == 1 and not any(names.has_role(name, "class") for name, _ in fields):
        fields.append(("class", texts[text.index(nominal[0])]))
    return Dataset(values, numbered(len(values)), [header[j] for j in numeric], annotations(fields), notes=[NUMBERED])
