"""Symbols and descriptions from a table of genes, whose columns are judged by their values as well as their names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...core import names
from ...core.errors import RtldaError, count
from ...core.spelling import flag
from ...data.dataset import Dataset
from ...data.gene_ids import SEVERAL, bare
from ..annotations import Field
from ..source import PathLike
from . import join, renamed
from .sheet import MAX_GENE_ROWS, Sheet

JUDGED = 2000  # cells of a column, evenly spaced
# The share of cells that must look like symbols. Ensembl names a third of its genes after a clone's accession.
LEAST_IF_NAMED, LEAST = 0.3, 0.6
LEAST_VARIETY = 0.2  # distinct values for each cell: a biotype or a chromosome has far fewer
MANY = 20  # among this many symbols, most do not start with the same letter, as the ids of one maker do

_SYMBOL = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9][\w.@()'-]{1,24}")
_NOT_SYMBOL = re.compile(
    r"(?!LOC|.*Rik).*\d{6}.*"  # a serial number, whoever gave it
    r"|[A-Z]{2}_\d+(\.\d+)?|[A-Z]{1,2}\d{5}(\.\d+)?"  # RefSeq, GenBank
    r"|[OPQ]\d[A-Z\d]{3}\d|A0A\w{7}|[A-Z][a-z]{1,2}\.\d+|uc\d{3}[a-z]{3}.*"  # UniProt, UniGene, UCSC
    r"|.*_s?[as]t|ILMN_\d+|A_\d+_P\d+|[ACGT]{15,}"  # probes and their sequences
    r"|chr.*|(\d+|[XY])[pq][\d.pq-]*|[\d.]+([eE][-+]?\d+)?"  # places and numbers
    r"|.*(coding|pseudogene|_gene|_transcript|_intronic|_overlapping)|[a-z]+_?RNA|antisense|TEC"  # biotypes
)
_OTHER_HEADINGS = re.compile(r"type|accession|\bacc\b|refseq|unigene|chrom|band|species|organism|source|alias|synonym")


def _described(joined: list[Field], genes: list[str]) -> dict[str, list[str]]:
    """The "symbol" and the "description" of each gene, as far as the table has such columns."""
    fields = [_cleaned(name, cells) for name, cells in joined]
    fields = [(name, cells) for name, cells in fields if any(cells)]
    found = {}
    if best := _best_symbols(fields, genes):
        found["symbol"] = best[1]
        fields.remove(best)
    named = [cells for name, cells in fields if names.has_role(name, "description")]
    if descriptions := named or [cells for _, cells in fields if _holds_phrases(cells)]:
        found["description"] = descriptions[0]
    return found


def _best_symbols(fields: list[Field], genes: list[str]) -> Field | None:
    """The column that most plainly holds symbols. One that only repeats the ids must say so in its heading."""
    found = [
        (name, cells)
        for name, cells in fields
        if _holds_symbols(name, cells) and (_naming(name) or any(a and a != b for a, b in zip(cells, genes)))
    ]
    return max(found, key=lambda field: (_naming(field[0]), sum(map(bool, field[1]))), default=None)


class GeneTables:
    """The tables of `--genes`, each read once. A set of ids takes the one that gives it the most symbols."""

    def __init__(self, paths: Sequence[PathLike], encoding: str | None = None) -> None:
        self.sheets: dict[str, Sheet] = {}
        self.unused: list[str] = []
        self.current: dict[str, str] = {}  # from HGNC's table: the symbol that each name now has
        for path in map(str, paths):
            self.sheets[path], current = renamed.split(join.read_joinable(path, encoding, MAX_GENE_ROWS))
            self.current |= current
            if not current:
                self.unused.append(path)

    def _best(self, genes: list[str]) -> tuple[str, dict[str, list[str]]] | None:
        found = []
        for path, sheet in self.sheets.items():
            if (joined := join.join_genes(sheet, genes)) is not None:
                found.append((path, _described(joined, genes)))
                self.unused = [other for other in self.unused if other != path]
        return max(found, key=lambda one: sum(map(bool, one[1].get("symbol", []))), default=None)

    def symbols(self, genes: list[str]) -> list[str]:
        """Empty if no table has a symbol for any of them."""
        best = self._best(genes)
        return best[1].get("symbol", []) if best else []

    def annotate(self, data: Dataset) -> Dataset:
        if self.sheets and data.genes_numbered:
            raise RtldaError(
                f"{flag('--genes')} joins on gene ids, and the table has none, only positions. Add its ids."
            )
        if not (best := self._best(data.genes)):
            return data
        path, known = best
        described = sum(map(any, zip(*known.values())))
        note = f"{path} describes {described:,} of {count(len(data.genes), 'gene')}."
        if "symbol" not in known:
            note += " None of its columns holds gene symbols."
        return replace(data, gene_info={**data.gene_info, **known}).noting(note)

    def refuse_unused(self, genes: list[str]) -> None:
        if self.unused:
            raise join.mismatch(self.sheets[self.unused[0]], genes, "gene")


def with_symbols_named(data: Dataset) -> Dataset:
    """If no annotation is called "symbol", that name goes to the one that holds symbols."""
    if "symbol" in data.gene_info or not data.gene_info:
        return data
    best = _best_symbols(list(data.gene_info.items()), data.genes)
    if not best or (not _naming(best[0]) and _holds_symbols("id", data.genes)):
        return data
    info = {name: cells for name, cells in data.gene_info.items() if name != best[0]}
    return replace(data, gene_info=info | {"symbol": best[1]})


def with_own_symbols(data: Dataset) -> Dataset:
    """With the annotation "symbol" only if it, or else another annotation or the ids, does hold symbols."""
    info = dict(data.gene_info)
    ids = list(map(bare, data.genes))
    named = _cleaned("symbol", info.pop("symbol", []))[1]
    if _holds_symbols("symbol", named):
        # Ids that are symbols stay so where another platform's table does not list them.
        are_ids = all(cell.casefold() in ("", gene.casefold()) for cell, gene in zip(named, ids))
        return replace(data, gene_info=info | {"symbol": ids if are_ids else named})
    others = [_cleaned(name, cells) for name, cells in info.items()]
    headed = [field for field in others if _naming(field[0])]
    # GCT's column of descriptions is the only place that it has for symbols.
    descriptions = [("id", cells) for name, cells in others if name == "description"]
    for name, cells in [*headed, *descriptions, ("id", ids), *others]:
        if _holds_symbols(name, cells):
            return replace(data, gene_info=info | {"symbol": cells})
    return replace(data, gene_info=info)


def _start_alike(judged: list[str]) -> bool:
    return len(judged) >= MANY and 2 * max(Counter(cell[:1] for cell in judged).values()) > len(judged)


def _cleaned(name: str, cells: list[str]) -> Field:
    cells = [names.cell(cell) if cell.strip("-/ ") else "" for cell in cells]
    if names.plain(name) == "gene assignment":
        return "assigned symbol", list(map(_assigned, cells))
    return name, cells


def _assigned(cell: str) -> str:
    """Affymetrix's ST arrays give 'accession // symbol // description' for each transcript."""
    transcripts = [transcript.split("//") for transcript in cell.split(SEVERAL)]
    symbols = dict.fromkeys(parts[1].strip() for parts in transcripts if len(parts) > 1)
    return f" {SEVERAL} ".join(symbol for symbol in symbols if symbol.strip("-"))


def _naming(name: str) -> int:
    """How plainly a heading says that its column holds symbols, from 0 to 3."""
    words = names.plain(name)
    if _OTHER_HEADINGS.search(words):
        return 0
    if names.has_role(name, "symbol"):
        return 3
    if "symbol" in words:
        return 2
    return int(bool(re.search("gene|feature", words)) and not words.endswith(("id", "ids")))


def _judged(cells: list[str]) -> list[str]:
    """Some of the cells, each cut down to its first gene."""
    filled = list(filter(None, cells))
    return [cell.split(SEVERAL)[0].strip() for cell in filled[:: 1 + len(filled) // JUDGED]]


def _is_varied(cells: list[str]) -> bool:
    return len(set(cells)) >= LEAST_VARIETY * len(cells)


def _holds_symbols(name: str, cells: list[str]) -> bool:
    if not (judged := _judged(cells)):
        return False
    share = sum(bool(_SYMBOL.fullmatch(cell)) and not _NOT_SYMBOL.fullmatch(cell) for cell in judged) / len(judged)
    if _naming(name) >= 2:
        return share >= LEAST_IF_NAMED
    has_other_use = _OTHER_HEADINGS.search(names.plain(name)) or names.has_role(name, "position", "description")
    is_vouched_for = _naming(name) or name == "column 2"  # of two plain columns
    return (
        share >= LEAST and _is_varied(judged) and not has_other_use and bool(is_vouched_for or not _start_alike(judged))
    )


def _holds_phrases(cells: list[str]) -> bool:
    judged = _judged(cells)
    return _is_varied(judged) and sum(" " in cell for cell in judged) >= LEAST * len(judged)
