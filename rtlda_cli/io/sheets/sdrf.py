"""MAGE-TAB's sample sheet, the SDRF, which has a row for each channel of each array."""

import re
from collections import Counter

from ...core import names

_NODES = {"sourcename", "samplename", "extractname", "labeledextractname", "hybridizationname", "assayname"}
_BOOKKEEPING = ("protocolref", "termsourceref", "termaccessionnumber")
_REFERENCE = re.compile(r"\b(ref|reference|pool|pooled|universal)\b")
_DYE = re.compile(r"(cy|cyanine|hy) ?[35]|biotin\w*|alexa ?(fluor)? ?\d+")


def _heading(name: str) -> str:
    """Case and spaces do not matter in an SDRF's headings."""
    return names.plain(name).replace(" ", "")


def is_factor(name: str) -> bool:
    return _heading(name).startswith("factorvalue")


def are_dyes(cells: list[str]) -> bool:
    return any(cells) and all(_DYE.fullmatch(names.plain(cell)) for cell in set(cells) if cell)


def matches(header: list[str]) -> bool:
    nodes = _NODES.intersection(map(_heading, header))
    return len(nodes) > 2 or (bool(nodes) and any(is_factor(name) or "[" in name for name in header))


def tidied(rows: list[list[str]]) -> list[list[str]]:
    """Without the columns that only cite protocols and ontologies, and with names that say their role."""
    kept = [j for j, name in enumerate(rows[0]) if not _heading(name).startswith(_BOOKKEEPING)]
    return [[row[j] for j in kept] for row in [list(map(_renamed, rows[0])), *rows[1:]]]


def _renamed(name: str) -> str:
    if _heading(name) == "label":
        return "dye"
    inner = re.fullmatch(r"characteristics *\[(.*)\]", name, re.IGNORECASE)
    return inner[1].strip() if inner and names.has_role(inner[1], "subject") else name


def merged(header: list[str], arrays: list[list[list[str]]]) -> list[list[str]]:
    """One row for each array, from the rows of its channels. A channel that holds the reference is left out."""
    source = next((j for j, name in enumerate(header) if _heading(name) in _NODES), 0)
    telling = [source, *(j for j, name in enumerate(header) if is_factor(name))]
    uses = Counter(name for rows in arrays for name in {row[source] for row in rows})
    described = sum(map(bool, arrays))

    def is_reference(row: list[str]) -> bool:
        return uses[row[source]] == described or any(_REFERENCE.search(names.plain(row[j])) for j in telling)

    out = []
    for rows in arrays:
        own = [row for row in rows if not is_reference(row)] or rows
        # Sorted, so that a dye swap does not make a class of its own.
        cells = [" / ".join(sorted(set(map(names.cell, column)) - {""})) for column in zip(*own)]
        out.append(cells or [""] * len(header))
    return out
