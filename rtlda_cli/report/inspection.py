"""The reports of `inspect` and `datasets`: what was read."""

from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from ..data.dataset import Dataset
from ..errors import count, listing
from ..steps import presets
from ..steps.base import FittedStep
from ..steps.kinds import kind_of
from ..steps.select import split_last
from .document import Block, Document, Table, Text, columns_of

if TYPE_CHECKING:
    from ..training.model import Model

CURVES_SHOWN = 10  # genes


def _steps(steps: list[FittedStep]) -> list[str]:
    return [f"{step.name}: {step.describe()}" for step in steps if step.listed]


def _deferred(data: Dataset) -> list[str]:
    steps, k = split_last(data.deferred)
    lines = [f"{step.name}: to be learned in every fold" for step in steps]
    return lines if k is None else [*lines, f"select: {count(k, 'gene')}"]


def _sizes(sizes: dict[str, int], most: int = 12) -> str:
    return listing((f"{name} ({size})" for name, size in sizes.items()), most)


def _facts(title: str, data: dict[str, Any], facts: dict[str, str], more: list[Block]) -> Document:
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
        "scale": kind_of(data.values) if present else None,
        "preset": presets.auto_preset(data.values) if present else None,
        "sample_annotations": annotations,
        "gene_annotations": list(data.gene_info),
        "steps": _steps(data.steps) + _deferred(data),
        "set_aside": [asdict(one) for one in data.set_aside],
        "notes": data.notes,
    }
    facts = {
        "samples": f"{len(data.samples):,}: {listing(data.samples, 4)}",
        "genes": f"{values.shape[1]:,}: {listing(genes)}{', ...' if values.shape[1] > 4 else ''}" if genes else "none",
        "spare genes": f"{found['spare_genes']:,}, kept so that folds can choose again" if found["spare_genes"] else "",
        "classes": _sizes(data.class_sizes) or "none; see --labels, --label-column and --label-pattern",
        "unlabelled": listing(s for s, label in zip(data.samples, data.labels) if not label and data.classes),
        "missing cells": f"{found['missing']:,}",
        "values": "{min:.5g} to {max:.5g}, mean {mean:.5g}".format(**found) if present else "",
        "scale": f"looks like: {found['scale']}" if present else "",
        "preset": found["preset"] or "",
        "gene annotations": listing(data.gene_info, 12),
    }
    rows = [[name, _sizes(sizes, 4)] for name, sizes in annotations.items() if name != "class" or not data.classes]
    more: list[Block] = [Table("Sample annotations", ["Name", "Values"], rows)] if rows else []
    if data.set_aside:
        more.append(_set_aside(data))
    return _facts(f"{count(len(data.samples), 'sample')}, {count(values.shape[1], 'gene')}", found, facts, more)


def of_model(model: "Model") -> Document:
    classifier = model.classifier
    learned = classifier.rule.facts()
    balance = learned.pop("balance", None)
    chosen = classifier.pipeline.described(model.classes) | {"temperature": classifier.decision.temperature} | learned
    found: dict[str, Any] = {
        "samples": sum(model.class_sizes),
        "genes": len(model.genes),
        "classes": dict(zip(model.classes, model.class_sizes)),
        **chosen,
        "top_genes": model.genes[:20],
        "steps": _steps(model.steps + model.learned_steps),
        "warnings": model.warnings,
    }
    if balance:
        found["balance"] = balance
        chosen |= {name.replace("cutoff", "balanced cutoff"): value for name, value in found["balance"].items()}
    facts = {
        "trained on": _sizes(found["classes"]),
        "genes": f"{len(model.genes):,}: {listing(model.genes, 5)}",
    }
    facts |= {name: f"{value:.6g}" if isinstance(value, float) else str(value) for name, value in chosen.items()}
    more: list[Block] = []
    if curves := classifier.rule.curves(classifier.centre, CURVES_SHOWN):
        times, terms, fitted, coefficients = curves
        found["times"] = list(times)
        found["curves"] = [
            {
                "gene": model.genes[g],
                "class": model.classes[c],
                "term": terms[t],
                "coefficients": coefficients[c, t, g].tolist(),
                "fitted": fitted[c, t, g].tolist(),
            }
            for g, c, t in np.ndindex(fitted.shape[2], *fitted.shape[:2])
        ]
        more = [_curves(found, len(terms) > 1), Text("t is time.")]
    return _facts(f"A model: --rule {classifier.pipeline.rule.name}", found, facts, more)


def _curves(found: dict[str, Any], with_terms: bool) -> Table:
    rows = []
    for curve in found["curves"]:
        powers = (f"{a:+.5g}" + ("", " t", f" t^{n}")[min(n, 2)] for n, a in enumerate(curve["coefficients"]))
        row = {"Gene": curve["gene"], "Class": curve["class"]} | ({"Times": curve["term"]} if with_terms else {})
        row["Curve"] = " ".join(powers).removeprefix("+").replace(" +", " + ").replace(" -", " - ")
        rows.append(row | {f"t = {t:g}": value for t, value in zip(found["times"], curve["fitted"])})
    title = "Fitted curves of the top genes" if found["genes"] > CURVES_SHOWN else "Fitted curves"
    return Table.of(title, columns_of(rows))


def of_bundled() -> Document:
    from ..io.bundled import DESCRIPTIONS, load_dataset

    rows = []
    for name, description in DESCRIPTIONS.items():
        data = load_dataset(name)
        shape = {"samples": len(data.samples), "genes": len(data.genes), "classes": data.class_sizes}
        rows.append({"name": name, **shape, "description": description})
    columns = columns_of(rows) | {"classes": [_sizes(row["classes"]) for row in rows]}  # type: ignore[arg-type]
    return Document("Bundled data, for --dataset NAME", [Table.of("", columns)], {"datasets": rows}, columns)
