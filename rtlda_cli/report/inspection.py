"""The reports of `inspect` and `datasets`: what was read."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from ..core.errors import count, listing
from ..data.dataset import Dataset
from ..steps import presets
from ..steps.base import FittedStep
from ..steps.select import split_last
from .document import Block, Document, Table, columns_of
from .wording import sizes_text


def step_lines(steps: list[FittedStep]) -> list[str]:
    return [f"{step.name}: {step.describe()}" for step in steps if step.listed]


def _deferred(data: Dataset) -> list[str]:
    steps, k = split_last(data.deferred)
    lines = [f"{step.name}: to be learned in every fold" for step in steps]
    return lines if k is None else [*lines, f"select: {count(k, 'gene')}"]


def fact_sheet(title: str, data: dict[str, Any], facts: dict[str, str], more: list[Block]) -> Document:
    rows = [[name, value] for name, value in facts.items() if value] + [["step", step] for step in data["steps"]]
    table = Table("", ["Item", "Value"], rows)
    flat = {"item": [row[0] for row in rows], "value": [row[1] for row in rows]}
    return Document(title, [table, *more], data, flat, data.get("warnings", []))


def _set_aside(data: Dataset) -> Table:
    by_reason: dict[str, list[str]] = {}
    for one in data.set_aside:
        by_reason.setdefault(one.reason, []).append(one.name)
    rows = [[listing(found), reason] for reason, found in by_reason.items()]
    return Table("Set aside", ["Rows or columns", "Why"], rows)


def of_dataset(data: Dataset) -> Document:
    values = data.values[:, data.shown] if data.selection else data.values
    absent = np.isnan(values)
    present = values.size - int(absent.sum())
    total = float(values.sum(where=~absent))
    genes = [data.genes[j] for j in data.shown[:4]]
    annotations = {name: dict(Counter(filter(None, cells))) for name, cells in data.sample_info.items()}
    found = {
        "samples": len(data.samples),
        "genes": values.shape[1],
        "spare_genes": len(data.genes) - values.shape[1],
        "classes": data.class_sizes,
        "unlabelled": data.labels.count(""),
        "missing": values.size - present,
        "min": float(np.fmin.reduce(values, axis=None)) if present else None,
        "mean": total / present if present else None,
        "max": float(np.fmax.reduce(values, axis=None)) if present else None,
        "sum": total,
        "scale": data.present_kind if present else None,
        "preset": presets.auto_preset(data.values, data.present_kind) if present else None,
        "sample_annotations": annotations,
        "gene_annotations": list(data.gene_info),
        "steps": step_lines(data.steps) + _deferred(data),
        "set_aside": [asdict(one) for one in data.set_aside],
        "notes": data.notes,
    }
    facts = {
        "samples": f"{len(data.samples):,}: {listing(data.samples, 4)}",
        "genes": f"{values.shape[1]:,}: {listing(genes)}{', ...' if values.shape[1] > 4 else ''}" if genes else "none",
        "spare genes": f"{found['spare_genes']:,}, kept so that folds can choose again" if found["spare_genes"] else "",
        "classes": sizes_text(data.class_sizes) or "none; see --labels, --label-column and --label-pattern",
        "unlabelled": listing(s for s, label in zip(data.samples, data.labels) if not label and data.classes),
        "missing cells": f"{found['missing']:,}",
        "values": "{min:.5g} to {max:.5g}, mean {mean:.5g}".format(**found) if present else "",
        "scale": f"looks like: {found['scale']}" if present else "",
        "preset": found["preset"] or "",
        "gene annotations": listing(data.gene_info, 12),
    }
    rows = [[name, sizes_text(sizes, 4)] for name, sizes in annotations.items() if name != "class" or not data.classes]
    more: list[Block] = [Table("Sample annotations", ["Name", "Values"], rows)] if rows else []
    if data.set_aside:
        more.append(_set_aside(data))
    return fact_sheet(f"{count(len(data.samples), 'sample')}, {count(values.shape[1], 'gene')}", found, facts, more)


def of_bundled() -> Document:
    from ..io.bundled import DESCRIPTIONS, load_dataset

    rows = []
    for name, description in DESCRIPTIONS.items():
        data = load_dataset(name)
        shape = {"samples": len(data.samples), "genes": len(data.genes), "classes": data.class_sizes}
        rows.append({"name": name, **shape, "description": description})
    columns = columns_of(rows) | {"classes": [sizes_text(row["classes"]) for row in rows]}  # type: ignore[arg-type]
    return Document("Bundled data, for --dataset NAME", [Table.of("", columns)], {"datasets": rows}, columns)
