"""What `inspect` says of a model."""

from typing import Any

import numpy as np

from ..core.errors import listing
from ..prediction.model import Model
from ..stages.calibration import Calibration
from ..stages.clinical import Combination
from ..validation.result import records
from . import combination, genes
from .document import Block, Document, Table, Text, columns_of
from .equation import MOST_SHOWN, Equation
from .inspection import fact_sheet, step_lines
from .wording import sizes_text

CURVES_SHOWN = 10  # genes
TOP_GENES = 20


def of_model(model: Model) -> Document:
    classifier = model.classifier
    learned = classifier.rule.facts()
    balance = learned.pop("balance", None)
    chosen = (
        classifier.pipeline.described(model.classes) | {"temperature": classifier.calibration.temperature} | learned
    )
    found: dict[str, Any] = {
        "samples": sum(model.class_sizes),
        "genes": len(model.genes),
        "genes_needed": len(model.raw_genes),
        "classes": dict(zip(model.classes, model.class_sizes)),
        **chosen,
        "top_genes": model.genes[:TOP_GENES],
        "steps": step_lines(model.steps + model.learned_steps),
        "warnings": model.warnings,
        "provenance": model.provenance,
    }
    if balance:
        found["balance"] = balance
        chosen |= {name.replace("cutoff", "balanced cutoff"): value for name, value in found["balance"].items()}
    facts = {
        "trained on": sizes_text(found["classes"]),
        "genes": f"{len(model.genes):,}: {listing(model.genes, 5)}",
        "genes needed": f"{found['genes_needed']:,}",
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
    shown = len(model.genes) if len(model.genes) <= MOST_SHOWN else TOP_GENES
    top = {name: cells[:shown] for name, cells in model.gene_columns().items()}
    found["gene_table"], found["gene_scale"] = records(top), model.class_means and model.class_means.scale
    more += genes.blocks("Genes" if shown == len(model.genes) else "Top genes", top, model.classes, found["gene_scale"])
    if not model.class_means:
        more.append(Text("This model is from an earlier release. Fit it again to see the genes' fold changes."))
    if equation := Equation.of(model):
        found["equation"] = equation.facts()
        more += equation.blocks()
    others = [stage for stage in classifier.chain[1:-1] if not isinstance(stage, Calibration | Combination)]
    found["stages"] = [f"{stage.name}: {stage.describe()}" for stage in classifier.chain]
    facts |= {stage.name: stage.describe() for stage in others}
    if found_least := classifier.decision.min_probability:
        found["min_probability"], facts["min probability"] = found_least, f"{found_least:g}"
    if model.clinical:
        found["combination"] = model.clinical.described(model.classes, classifier.calibration.temperature)
        facts["clinical variables"] = ", ".join(model.clinical_columns)
        more += combination.blocks(found["combination"])
    return fact_sheet(f"A model: --rule {classifier.pipeline.rule.name}", found, facts, more)


def _curves(found: dict[str, Any], with_terms: bool) -> Table:
    rows = []
    for curve in found["curves"]:
        powers = (f"{a:+.5g}" + ("", " t", f" t^{n}")[min(n, 2)] for n, a in enumerate(curve["coefficients"]))
        row = {"Gene": curve["gene"], "Class": curve["class"]} | ({"Times": curve["term"]} if with_terms else {})
        row["Curve"] = " ".join(powers).removeprefix("+").replace(" +", " + ").replace(" -", " - ")
        rows.append(row | {f"t = {t:g}": value for t, value in zip(found["times"], curve["fitted"])})
    title = "Fitted curves of the top genes" if found["genes"] > CURVES_SHOWN else "Fitted curves"
    return Table.of(title, columns_of(rows))
