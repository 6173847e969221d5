"""A table of genes as a reader sees it: what each gene does, beside what the rule makes of it."""

from typing import Any

from ..core.errors import shorten
from ..steps import fold_changes
from ..steps.log_scale import Scale
from .document import Block, Table, Text, columns_of

HEADINGS = {"bw": "BW ratio", "log2_fold_change": "log2 fold change"}
ABOUT = ["rank", "gene", "symbol"]
LONGEST_CLASS, LONGEST_DESCRIPTION = 24, 70  # characters; a class is named in every row
OPPOSED = "A weight also allows for the other genes, so its sign can oppose the gene's own direction."


def blocks(title: str, columns: dict[str, list], classes: list[str], scale: Scale | None) -> list[Block]:
    """`columns` are those of a file of genes. Without a `scale`, they have no means.

    With more than two classes, the means and the weights get a second table, since one would not fit a page.
    """
    key = []
    if max(map(len, classes)) > LONGEST_CLASS and (scale or len(classes) > 2):
        key = [f"Class {number} is {name}." for number, name in enumerate(classes, 1)]
        columns, classes = _numbered(columns, classes)
    if "description" in columns:
        columns = columns | {"description": [shorten(text, LONGEST_DESCRIPTION) for text in columns["description"]]}
    changes = ["log2_fold_change" if scale and fold_changes.has_fold_changes(scale) else "difference", "direction"]
    means, weights = ([f"{kind}_{name}" for name in classes] for kind in ("mean", "weight"))
    first = [*ABOUT, "bw", "stability", *(means if len(classes) == 2 else []), *changes, "weight", "description"]
    found: list[Block] = [_table(title, columns, first)]
    if len(classes) > 2 and (scale or weights[0] in columns):
        found.append(_by_class(columns, classes))

    sentences = [fold_changes.legend(scale, classes)] if scale else []
    if "weight" in columns:
        sentences.append(f"A positive weight counts for {classes[0]}.")
    if scale and ("weight" in columns or weights[0] in columns):
        sentences.append(OPPOSED)
    return [*found, Text(" ".join(key + sentences))] if key or sentences else found


def _numbered(columns: dict[str, list], classes: list[str]) -> tuple[dict[str, list], list[str]]:
    """With "class 1" and so on in place of the names."""
    short = {name: f"class {number}" for number, name in enumerate(classes, 1)}
    headings = {f"{kind}_{name}": f"{kind}_{short[name]}" for kind in ("mean", "weight") for name in classes}
    directions = {f"{way} in {name}": f"{way} in {short[name]}" for way in ("higher", "lower") for name in classes}
    renamed = {headings.get(name, name): cells for name, cells in columns.items()}
    if "direction" in renamed:
        renamed["direction"] = [directions.get(cell, cell) for cell in renamed["direction"]]
    return renamed, list(short.values())


def _table(title: str, columns: dict[str, list], names: list[str]) -> Table:
    return Table.of(title, {_heading(name): columns[name] for name in names if name in columns})


def _heading(name: str) -> str:
    if name.startswith("mean_"):
        return f"Mean {name.removeprefix('mean_')}"
    return HEADINGS.get(name, name.capitalize())


def _by_class(columns: dict[str, list], classes: list[str]) -> Table:
    has_means, has_weights = (f"{kind}_{classes[0]}" in columns for kind in ("mean", "weight"))
    rows: list[dict[str, Any]] = []
    for j, gene in enumerate(columns["gene"]):
        symbol = columns["symbol"][j] if "symbol" in columns else ""
        rows.append({"Gene": f"{symbol} ({gene})" if symbol and symbol != gene else gene})
        for name in classes:
            mean = f"{columns[f'mean_{name}'][j]:.2f}" if has_means and columns[f"mean_{name}"][j] is not None else ""
            weight = f"({columns[f'weight_{name}'][j]:+.2g})" if has_weights else ""
            rows[-1][f"In {name}"] = f"{mean} {weight}".strip()
    title = "Their mean (and weight)" if has_means and has_weights else "Their mean" if has_means else "Their weight"
    return Table.of(f"{title} in each class", columns_of(rows))
