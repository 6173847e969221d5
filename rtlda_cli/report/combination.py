"""The equation that combines clinical variables with the gene score."""

from typing import Any

from .document import Block, Table, Text, columns_of


def blocks(described: dict[str, Any]) -> list[Block]:
    """`described` is from `Combination.described`."""
    intercept = {"term": "intercept", "centre": None, "log_odds": described["intercept"]}
    rows = [
        {
            "Term": term["term"],
            "Centre": "" if term["centre"] is None else f"{term['centre']:.4g}",
            **{f"{name} against {described['against']}": f"{odds:+.4g}" for name, odds in term["log_odds"].items()},
        }
        for term in [intercept, *described["terms"]]
    ]
    genes = "The gene score has no weight: held out, it added nothing to these variables."
    if described["gene_weight"]:
        genes = f"The gene score, of one class less the other, is added times {described['gene_weight']:.4g}."
    legend = f"Each coefficient multiplies its term less the centre. A category is 1 or 0, and a gap adds 0. {genes}"
    return [Table.of("The combination on all samples: log odds under equal priors", columns_of(rows)), Text(legend)]
