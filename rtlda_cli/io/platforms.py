"""Give tables their gene symbols, and bring those of different platforms onto the same genes."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..core.errors import RtldaError, count, listing
from ..core.settings import check_choice
from ..core.spelling import flag
from ..data import gene_ids
from ..data.dataset import Dataset
from ..steps.collapse import Collapse, uncollapsed
from .sheets import renamed
from .sheets.genes import GeneTables, with_own_symbols
from .source import PathLike


def collapsed(data: Dataset, collapse: str | None) -> Dataset:
    check_choice("--collapse", collapse, (None, "symbol"))
    return Collapse().run(with_own_symbols(data)) if collapse else data


def for_model(data: Dataset, tables: GeneTables, expected: Collection[str]) -> Dataset:
    """Note beside each row which of a model's ids have its symbol, as far as the gene tables tell."""
    data = renamed.as_expected(data, tables.current, expected)
    lacking = list(set(expected).difference(data.genes))
    if 2 * len(lacking) <= len(expected):
        return data
    lacking.sort()
    ids: dict[str, list[str]] = {}
    for gene, cell in zip(lacking, tables.symbols(lacking)):
        if symbol := gene_ids.one_symbol(cell):
            ids.setdefault(symbol.casefold(), []).append(gene)
    if not ids:
        return data
    data = with_own_symbols(data)
    symbols = data.gene_info.get("symbol", data.genes)
    aliases = ["\t".join(ids.get(gene_ids.one_symbol(cell).casefold(), [])) for cell in symbols]
    return replace(data, gene_info=data.gene_info | {gene_ids.ALIASES: aliases})


def annotated(data: Dataset, paths: Sequence[PathLike], expected: Collection[str]) -> Dataset:
    """New samples with what gene tables say of their ids, and of a model's `expected` ones."""
    tables = GeneTables(paths)
    data = for_model(tables.annotate(data), tables, expected)
    tables.refuse_unused(data.genes)
    return data


def limited_to(data: Dataset, other: Dataset, path: PathLike) -> Dataset:
    """Only the genes that a model of `data` would find in `other`."""
    option = flag("--shared-with", os.fspath(path))
    if not other.genes:
        raise RtldaError(f"{option}: it has no columns of numbers. Give a table of values, or a list of genes.")
    own = with_own_symbols(uncollapsed(data))
    symbols = {gene: cell for gene, cell in zip(own.genes, own.gene_info.get("symbol", [])) if cell}
    have_ids = not (data.genes_numbered or other.genes_numbered)
    link = gene_ids.link(own.genes, symbols, with_own_symbols(uncollapsed(other)), by_id=have_ids)
    if not link.found:
        raise RtldaError(
            f"{option}: no gene is in both tables. Its ids look like {listing(other.genes, 3)}; the others like "
            f"{listing(data.genes, 3)}. Repeat {flag('--genes')} with a table of symbols for each kind of id."
        )
    way = "symbol" if link.by_symbol else "id"
    note = f"Kept {link.found:,} of {count(len(data.genes), 'gene')}, which {os.fspath(path)} has too, by {way}."
    return replace(data.take_genes(np.flatnonzero(link.columns >= 0)), selection=None).noting(note)
