"""Genes whose symbols have changed, as HGNC's table lists them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from ...core import names
from ...core.errors import count, listing
from ...data.dataset import Dataset
from .sheet import Sheet

_APPROVED = re.compile(r"(approved |hgnc |gene )?symbol")
_OTHERS = [re.compile(r"prev(ious)? symbols?"), re.compile(r"alias(es| symbols?)?|synonyms?")]  # the surer first


def split(sheet: Sheet) -> tuple[Sheet, dict[str, str]]:
    """The sheet less its earlier symbols and aliases, and the current symbol for each name that only one gene has.

    Names are in lower case. A sheet without previous symbols stays whole.
    """
    header = list(map(names.plain, sheet.rows[0]))
    approved, previous, aliases = (
        [j for j, name in enumerate(header) if pattern.fullmatch(name)] for pattern in (_APPROVED, *_OTHERS)
    )
    if not (approved and previous):
        return sheet, {}
    rows = [row for row in sheet.rows[1:] if not any(cell.endswith(" Withdrawn") for cell in row)]
    meanings: dict[str, set[str]] = {}
    for columns in (approved[:1], previous, aliases):
        found = defaultdict(set)
        for row in rows:
            for name in re.findall(r"[^|,\s]+", " ".join(row[j] for j in columns)):
                found[name.casefold()].add(row[approved[0]])
        meanings = found | meanings
    kept = [j for j in range(len(header)) if j not in previous + aliases]
    sheet = Sheet(sheet.where, [[row[j] for j in kept] for row in [sheet.rows[0], *rows]])
    return sheet, {name: min(symbols) for name, symbols in meanings.items() if len(symbols) == 1}


def as_expected(data: Dataset, current: dict[str, str], expected: Collection[str]) -> Dataset:
    """The table with the `expected` names for those of its ids and symbols that are other names of the same genes."""
    if not current:
        return data
    wanted, changes = _by_current(expected, current), {}

    def renamed(cells: list[str]) -> list[str]:
        present = set(map(str.casefold, cells))
        own = _by_current(cells, current)
        new = {own[gene]: name for gene, name in wanted.items() if gene in own and name.casefold() not in present}
        changes.update(new)
        return [new.get(cell, cell) for cell in cells]

    info = {name: renamed(cells) if name == "symbol" else cells for name, cells in data.gene_info.items()}
    data = replace(data, genes=renamed(data.genes), gene_info=info)
    pairs = listing(f"{ours} as {theirs}" for theirs, ours in changes.items())
    return data.noting(f"Found {count(len(changes), 'gene')} under another symbol: {pairs}.") if changes else data


def _by_current(cells: Collection[str], current: dict[str, str]) -> dict[str, str]:
    """For each current symbol, the name that stands for it, unless several do."""
    symbols = {cell: current[cell.casefold()] for cell in cells if cell.casefold() in current}
    uses = Counter(symbols.values())
    return {symbol: cell for cell, symbol in symbols.items() if uses[symbol] == 1}
