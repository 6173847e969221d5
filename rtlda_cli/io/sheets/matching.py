"""Match ids that a spreadsheet or R may have spelled differently."""

import re
from collections import Counter

from ...core import names

_VERSIONED = re.compile(r"(ENS[A-Z]*\d{6,}|[NX][MR]_\d+)\.\d+")


def key(name: str) -> str:
    """An id without what spreadsheets do to it: '7.0' and '007' are 7."""
    name = names.same(name)
    whole = re.fullmatch(r"0*(\d+)([.,]0+)?", name)
    return whole[1] if whole else name


def _key_after_r(name: str) -> str:
    """An id without what R's make.names does to it: 'X7' is 7, and 'a-b' is 'a.b'."""
    dotted = re.sub(r"\W", ".", names.same(name))
    return key(re.sub(r"^x(?=\d)", "", dotted))


def unversioned(name: str) -> str:
    """An Ensembl or RefSeq id without its version. Other ids end in '.1' for other reasons."""
    found = _VERSIONED.fullmatch(name)
    return found[1] if found else name


def match(ids: list[str], cells: list[str]) -> list[list[int]]:
    """For each id, the positions of the cells that name it: exactly if any do, or else in a looser spelling."""
    found: list[list[int]] = [[] for _ in ids]
    for spelling in (str, unversioned, key, _key_after_r):
        waiting = {i: spelling(ids[i]) for i, rows in enumerate(found) if not rows}
        if not waiting:
            break
        taken = {row for rows in found for row in rows}
        free: dict[str, list[int]] = {}
        for row, cell in enumerate(cells):
            if cell and row not in taken:
                free.setdefault(spelling(cell), []).append(row)
        uses = Counter(waiting.values())
        for i, name in waiting.items():
            if uses[name] == 1:  # a spelling that makes two ids alike matches neither
                found[i] = free.get(name, [])
    return found
