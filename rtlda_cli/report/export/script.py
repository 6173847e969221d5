"""A model as a script in base R: its numbers, and then the code of score.R."""

import textwrap
from importlib.resources import files
from typing import Any

import numpy as np

from ...data.wells import LEAST_MEDIAN, MOST_CYCLES
from ..document import printable
from .calculation import Calculation

USAGE = "Usage: Rscript score.R new.csv, with genes in rows, their ids first, and a column for each sample."
WIDTH = 110


def script(calculation: Calculation) -> bytes:
    model, decision = calculation.model, calculation.model.classifier.decision
    constants = {
        "classes": model.classes,
        "min_probability": decision.min_probability,
        "doubt": decision.doubt,
        **({"most_cycles": MOST_CYCLES, "least_median": LEAST_MEDIAN} if model.kind == "cycles" else {}),
        "genes": calculation.genes,
        "steps": [step | {"at": np.add(step["at"], 1)} for step in calculation.steps],  # R counts from 1
        "at": np.add(calculation.at, 1),
        "weights": calculation.weights.ravel(),
        "intercept": calculation.intercept,
        "divisor": calculation.divisor,
    }
    remarks = [f"# {line}" for one in [*calculation.remarks, USAGE] for line in textwrap.wrap(printable(one), WIDTH)]
    assignments = [f"{name} <- {_literal(value)}" for name, value in constants.items()]
    return "\n".join([*remarks, "", *assignments, "", (files(__package__) / "score.R").read_text()]).encode()


def _literal(value: Any) -> str:
    """As R code. Text is escaped, so that no name can end its string."""
    if isinstance(value, str):
        return '"' + "".join(c if " " <= c <= "~" and c not in '"\\' else f"\\U{{{ord(c):x}}}" for c in value) + '"'
    if isinstance(value, dict):
        return "list(" + ", ".join(f"{name} = {_literal(one)}" for name, one in value.items() if one is not None) + ")"
    if isinstance(value, list | np.ndarray):
        # On one line, since Rscript parses a statement again for each of its lines.
        return f"{'list' if len(value) and isinstance(value[0], dict) else 'c'}({', '.join(map(_literal, value))})"
    return str(value).upper() if isinstance(value, bool) else str(value)
