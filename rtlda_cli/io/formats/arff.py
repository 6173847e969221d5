"""Weka's ARFF: samples in rows, without ids, and the class in a nominal attribute."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ...core import names
from ...data.dataset import MAX_GENES, Dataset, SetAside, check_size
from .. import body
from ..formulas import in_quotes
from ..layout import arrange
from ..layout.grid import declared
from ..lines import Line, Lines
from ..options import Options

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\S.*)")  # the name, and then the type
_SPECIAL = re.compile(rf"((?<![^\s,])(?:{_QUOTED})|%.*|\{{[^{{}}]*+\}})")  # a quoted cell, a comment or a weight
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_PLACEHOLDER = "\0"  # stands for a quoted cell while a row is split; no line holds one


def matches(head: list[str]) -> bool:
    uncommented = [line.strip() for line in head if not _is_comment(line)]
    if not uncommented:  # no other format starts with several lines of % comments
        return len(head) > 1
    return uncommented[0].lower().startswith("@relation")


def read(lines: Lines, options: Options) -> Dataset:
    attributes = _take_attributes(lines)
    header = [name for name, _ in attributes]
    numeric = [j for j, attribute in enumerate(attributes) if _is_number(*attribute, options)]
    text = sorted(set(range(len(header))) - set(numeric))
    weights: set[str] = set()
    texts, values = body.read(_rows(lines, len(header), weights), body.Columns(lines.name, header, text, numeric))
    if not len(values):
        raise lines.error("has no rows after an @data line. It may be cut off.")

    # Only a string attribute can hold ids, or a nominal one whose values all differ.
    cells = dict(zip(text, texts))
    nominal = [j for j in text if attributes[j][1].startswith("{")]
    grouping = [j for j in nominal if len(set(cells[j])) < len(values)]
    leading = [j for j in text if j not in grouping and j < min(numeric, default=len(header))]
    others = [(header[j], cells[j]) for j in text if j not in leading]
    if len(candidates := grouping or nominal) == 1 and not any(names.has_role(header[j], "class") for j in text):
        others.append(("class", cells[candidates[0]]))
    grid = declared(lines.name, [(header[j], cells[j]) for j in leading], [header[j] for j in numeric], values, others)
    data = arrange.to_dataset(grid, replace(options, samples_in="rows"))
    if weights - {"1", "1.0"}:
        data = replace(data, set_aside=[*data.set_aside, SetAside("{weight}", "every sample counts equally")])
    return data


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("%")


def _is_number(name: str, kind: str, options: Options) -> bool:
    by_name = names.same(name) in options.named or names.has_role(name, *names.ANNOTATIONS)
    return kind.startswith(("numeric", "real", "integer")) and not by_name


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    character = chr(int(code[1:], 16)) if len(code) > 1 else code
    return " " if code in "tnr" or not character.isprintable() else character


def _unquoted(token: str) -> str:
    return _ESCAPE.sub(_unescaped, token[1:-1]).replace("\t", " ") if token[0] in "'\"" else token


def _take_attributes(lines: Lines) -> list[tuple[str, str]]:
    """Read up to the rows: the name of each attribute, and its type in lower case."""
    attributes: list[tuple[str, str]] = []
    for number, line in lines:
        line = line.strip()
        if line.lower().startswith("@data") and attributes:
            return attributes
        if not line or _is_comment(line) or line.lower().startswith("@relation"):
            continue
        if not (found := _ATTRIBUTE.fullmatch(line)):
            raise lines.error("expected an @attribute or @data line. The file may be cut off or damaged.", number)
        if found[2].lower().startswith("relational"):
            raise lines.error("has a relational attribute. Use Weka's MultiInstanceToPropositional filter.", number)
        attributes.append((_unquoted(found[1]), found[2].lower()))
        if len(attributes) > 2 * MAX_GENES:
            check_size(1, len(attributes), lines.name)
    raise lines.error("has no rows after an @data line. It may be cut off.")


def _rows(lines: Lines, width: int, weights: set[str]) -> Iterator[Line]:
    """Each row as a line of tab-separated cells. Its weight, if any, goes to `weights`."""
    for number, line in lines:
        if line.lstrip().startswith("{"):
            raise lines.error("is a sparse ARFF file. Convert it with Weka's SparseToNonSparse filter.", number)
        quoted = []
        parts = _SPECIAL.split(line) if any(mark in line for mark in "'\"%{") else [line]
        for i in range(1, len(parts), 2):
            token, parts[i] = parts[i], ""
            if token.startswith("{"):
                weights.add(token[1:-1].strip())
                parts[i - 1] = parts[i - 1].rstrip().removesuffix(",")
            elif not token.startswith("%"):
                quoted.append(in_quotes(_unquoted(token)))
                parts[i] = _PLACEHOLDER
        plain = "".join(parts).strip()
        if not plain:
            continue
        # To Weka, commas and spaces are alike. Other programs leave cells empty, or leave spaces unquoted.
        by_commas = plain.count(",") == width - 1 and "\t" not in plain
        row = plain.replace(",", "\t") if by_commas else "\t".join(plain.replace(",", " ").split())
        first, *rest = row.split(_PLACEHOLDER)
        yield number, first + "".join(cell + after for cell, after in zip(quoted, rest))
