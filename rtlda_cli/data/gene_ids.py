"""Find the same genes under other ids: in another spelling, or through their symbols."""

import re
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from ..core import names
from .arrays import Array, positions
from .dataset import Dataset

SEVERAL = "///"  # between the genes of one probe
ALIASES = "model ids"  # a gene annotation: those of a model's ids that have this row's symbol, with tabs between them
# A table whose ids find this share of the genes that symbols would is from the same platform. Another probe must not
# stand in for one that it lacks.
SAME_PLATFORM = 0.9

_ENSEMBL_VERSION = re.compile(r"(ENS[A-Z]*\d{6,})\.\d+")
_LETTER = re.compile(r"[^\W\d_]")


@dataclass(frozen=True, eq=False)
class Link:
    columns: Array  # for each wanted gene, its column in the table, or -1
    by_symbol: bool = False
    rivals: dict[int, list[int]] = field(default_factory=dict)  # by wanted gene: all its columns, if it has several

    @property
    def found(self) -> int:
        return int((self.columns >= 0).sum())


def bare(gene: str) -> str:
    """`TP53|7157` is TP53, and an Ensembl id loses its version."""
    first = gene.partition("|")[0]
    versioned = "." in first and _ENSEMBL_VERSION.fullmatch(first)
    return versioned[1] if versioned else first


def _folded(gene: str) -> str:
    return bare(gene).casefold()


def _after_bar(gene: str) -> str:
    return gene.rpartition("|")[2]


def one_symbol(cell: str) -> str:
    """The symbol in a cell, or "" if it names no gene or several."""
    symbols = {bare(part.strip()) for part in cell.split(SEVERAL)} if SEVERAL in cell else {bare(cell.strip())}
    symbol = symbols.pop()
    if symbols or not _LETTER.search(symbol) or symbol.startswith(names.UNNAMED):
        return ""
    return symbol


def spelled_alike(wanted: list[str], genes: list[str]) -> Array:
    """As `positions`, but in looser spellings too. One that makes two ids alike, on either side, matches neither."""
    found = positions(wanted, genes)
    for spelling in (bare, _after_bar, _folded):
        lost = np.flatnonzero(found < 0)
        if not len(lost):
            break
        sought, theirs = [spelling(wanted[j]) for j in lost.tolist()], list(map(spelling, genes))
        if set(sought).isdisjoint(theirs):  # the usual case: these genes were not measured
            continue
        our_uses, their_uses = Counter(map(spelling, wanted)), Counter(theirs)
        is_single = np.array([our_uses[name] == 1 and their_uses[name] == 1 and name != "?" for name in sought])
        loose = positions(sought, theirs)
        usable = is_single & ~np.isin(loose, found[found >= 0])
        found[lost[usable]] = loose[usable]
    return found


def best_rows(cells: list[str], values: Array) -> dict[str, int]:
    """For each symbol, the one of its columns of samples x genes `values` that has the highest mean.

    A column that is mostly missing comes last, and a tie goes to the first.
    """
    seen = ~np.isnan(values)
    counts = seen.sum(axis=0)
    means = np.sum(values, axis=0, where=seen) / np.maximum(counts, 1)
    means[2 * counts < len(values)] = -np.inf
    best: dict[str, int] = {}
    for j in np.argsort(-means, kind="stable").tolist():
        if symbol := one_symbol(cells[j]):
            best.setdefault(symbol, j)
    return best


def link(wanted: list[str], symbols: dict[str, str], data: Dataset, by_id: bool = True) -> Link:
    """Where the `wanted` genes are in `data`. `symbols` has the symbols of those that are not their own."""
    columns = np.full(len(wanted), -1)
    if by_id:
        columns = spelled_alike(wanted, data.genes)
    if _are_other_genes(wanted, symbols, data, columns):
        columns[:] = -1
    direct = Link(columns)
    if direct.found >= SAME_PLATFORM * len(wanted):  # whatever symbols would find
        return direct
    rows = [own if j < 0 else [j] for j, own in zip(columns.tolist(), _by_symbol(wanted, symbols, data))]
    rivals = {place: own for place, own in enumerate(rows) if len(own) > 1}
    through_symbols = Link(np.array([own[0] if own else -1 for own in rows], dtype=int), True, rivals)
    return direct if direct.found >= SAME_PLATFORM * through_symbols.found else through_symbols


def _are_other_genes(wanted: list[str], symbols: dict[str, str], data: Dataset, columns: Array) -> bool:
    """Two platforms may both number their probes. Their symbols then disagree."""
    if "symbol" not in data.gene_info:
        return False
    cells = data.gene_info["symbol"]
    pairs = [(symbols.get(gene), cells[j]) for gene, j in zip(wanted, columns.tolist()) if j >= 0 and gene.isdecimal()]
    agree = [_folded(ours) == _folded(theirs) for ours, theirs in pairs if ours and theirs]
    return 2 * sum(agree) < len(agree)


def _by_symbol(wanted: list[str], symbols: dict[str, str], data: Dataset) -> list[list[int]]:
    """For each wanted gene, the columns with its symbol."""
    aliases = zip(data.gene_info.get(ALIASES, []), data.gene_info.get("symbol", data.genes))
    known = {gene: symbol for cell, symbol in aliases for gene in cell.split("\t") if symbol} | symbols
    ours = [one_symbol(known.get(gene, gene)) for gene in wanted]
    distinct = list(dict.fromkeys(filter(None, ours)))
    # Whichever holds the most of our symbols holds symbols. A GCT file often has them as its descriptions.
    holders = [data.gene_info[name] for name in ("symbol", "description") if name in data.gene_info]
    best: dict[str, list[int]] = {}
    for cells in [*holders, data.genes]:
        rows: dict[str, list[int]] = {}
        for j, symbol in enumerate(map(one_symbol, cells)):
            rows.setdefault(symbol, []).append(j)
        theirs = list(rows)
        places = spelled_alike(distinct, theirs).tolist()
        found = {symbol: rows[theirs[place]] for symbol, place in zip(distinct, places) if place >= 0}
        best = max(best, found, key=len)
    return [best.get(symbol, []) for symbol in ours]
