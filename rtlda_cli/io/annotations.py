"""Columns of text that describe samples or genes, as a `Dataset` keeps them."""

from dataclasses import replace

import numpy as np

from ..core import names
from ..data.dataset import Dataset, SetAside

Field = tuple[str, list[str]]  # a name, and one cell for each sample or gene


def annotations(fields: list[Field]) -> dict[str, list[str]]:
    """Annotations by name. A name that repeats gets a number: "age", "age 2"."""
    out: dict[str, list[str]] = {}
    for name, cells in fields:
        unique, copy = name, 1
        while unique in out:
            copy += 1
            unique = f"{name} {copy}"
        out[unique] = [names.cell(cell) for cell in cells]
    return out


def gene_annotations(info: dict[str, list[str]]) -> dict[str, list[str]]:
    """The columns that are not empty, with the best symbol and description under those two names."""
    out = {name: cells for name, cells in info.items() if any(cells)}
    for role in ("symbol", "description"):
        if found := [name for name in out if names.has_role(name, role)]:
            out[role] = out.pop(found[-1])
    if "symbol" not in out and (found := [name for name in out if names.plain(name) in ("gene", "gene name")]):
        out["symbol"] = out.pop(found[0])
    return out


def setting_aside(data: Dataset, reasons: dict[int, str]) -> Dataset:
    """The table less the genes at these positions, each of which is listed with its reason."""
    aside = [SetAside(data.genes[j], reasons[j]) for j in sorted(reasons)]
    data = data.take_genes(np.delete(np.arange(len(data.genes)), list(reasons)))
    return replace(data, set_aside=data.set_aside + aside)
