"""Match ids that a spreadsheet or R has spelled differently, or that are a whole part of a longer name.

`s08` is such a part of `/data/s08.sorted.bam`, but `s1` is none of `s10`.
"""

import re
from collections import Counter
from collections.abc import Callable
from itertools import compress, repeat

from ...core import names

_VERSIONED = re.compile(r"(ENS[A-Z]*\d{6,}|[NX][MR]_\d+)\.\d+")
_VERSIONED_STARTS = ("ENS", "M_", "R_")
_MAY_CHANGE = bytes(set(range(1, 256)) - set(b"123456789abcdefghijklmnopqrstuvwyz"))
Words = tuple[str, ...]
MOST_WORDS = 40  # a longer text is a description, not a name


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


def all_unversioned(cells: list[str]) -> list[str]:
    text = "".join(cells)
    may_have = "." in text and any(start in text for start in _VERSIONED_STARTS)
    return list(map(unversioned, cells)) if may_have else cells


def _outlines(cells: list[str]) -> list[bytes]:
    """Each id less all that `key` or R may change. Only ids with one outline can be spellings of each other."""
    text = "\0".join(map(str.replace, cells, repeat("\0"), repeat(" ")))
    return names.same(text).encode(errors="ignore").translate(None, _MAY_CHANGE).split(b"\0")


def match(ids: list[str], cells: list[str]) -> list[list[int]]:
    """For each id, the positions of the cells that name it: exactly if any do, or else in a looser spelling."""
    found: list[list[int]] = [[] for _ in ids]
    # Each spelling comes with a quick way to pass over most of a long column.
    spellings: list[tuple[Callable[[str], str], Callable[[list[str]], list]]]
    spellings = [(str, list), (unversioned, all_unversioned), (key, _outlines), (_key_after_r, _outlines)]
    for spelling, outlines in spellings:
        waiting = {i: spelling(ids[i]) for i, rows in enumerate(found) if not rows}
        if not waiting:
            break
        taken = {row for rows in found for row in rows}
        free: dict[str, list[int]] = {}
        sought = set(outlines([ids[i] for i in waiting]))
        for row, cell in compress(enumerate(cells), map(sought.__contains__, outlines(cells))):
            if cell and row not in taken:
                free.setdefault(spelling(cell), []).append(row)
        uses = Counter(waiting.values())
        for i, name in waiting.items():
            if uses[name] == 1:  # a spelling that makes two ids alike matches neither
                found[i] = free.get(name, [])
    return found


def _words(name: str) -> Words:
    return tuple(re.findall(r"[^\W_]+", re.sub(r"^x(?=\d)", "", names.same(name))))  # R puts X before a digit


def _longest_parts(words: Words, known: dict[Words, str], lengths: list[int]) -> set[Words]:
    """The runs of `words` that are known, but for those inside a longer one: `s1_b.bam` holds `s1_b`, not `s1`."""
    found, reached = set(), 0
    for start in range(len(words) if len(words) <= MOST_WORDS else 0):
        for length in lengths:
            end = start + length
            if reached < end <= len(words) and words[start:end] in known:
                found.add(words[start:end])
                reached = end
    return found


def parts_of(wholes: list[str], parts: list[str], shared: bool = False) -> dict[str, str]:
    """For each name in `wholes` that holds just one of `parts`, that part. Only if `shared` may two hold the same."""
    spelled = {part: _words(part) for part in set(parts) if not names.has_role(part, "sample", "subject", "id")}
    uses = Counter(spelled.values())
    known = {words: part for part, words in spelled.items() if 0 < len(words) <= MOST_WORDS}
    lengths = sorted(set(map(len, known)), reverse=True)
    held = {}
    for whole in set(wholes):
        file_name = re.split(r"[/\\]", whole)[-1]  # it says more than the folders do
        held[whole] = _longest_parts(_words(file_name), known, lengths) or _longest_parts(_words(whole), known, lengths)
    holders = Counter(words for found in held.values() for words in found)
    single = {whole: found.pop() for whole, found in held.items() if len(found) == 1}
    return {
        whole: known[words] for whole, words in single.items() if uses[words] == 1 and (shared or holders[words] == 1)
    }


def match_parts(ids: list[str], cells: list[str], shared: bool = False) -> list[list[int]]:
    """For each id, the positions of the cell that is a part of it, or else of the cell that it is a part of."""
    rows: dict[str, list[int]] = {}
    for row, cell in enumerate(cells):
        rows.setdefault(cell, []).append(row)
    inside = parts_of(ids, list(rows), shared)
    around = {name: cell for cell, name in parts_of(list(rows), ids).items()}
    pairs = max(inside, around, key=len)
    # Names are full of numbers that mean something else, so bare numbers must account for every sample.
    by_number = all(name.isdecimal() or cell.isdecimal() for name, cell in pairs.items())
    if by_number and len(pairs) < len(ids):
        pairs = {}
    return [rows[pairs[name]] if name in pairs else [] for name in ids]
