"""An evaluation's results as plain data: the JSON of `evaluate`, its predictions, and its advice."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import __version__
from ..data.arrays import Array
from ..method import Method
from ..steps.preprocess import summary
from .assessment import Result
from .problem import Problem
from .schemes import Scheme

TOP_GENES = 20


def records(columns: dict[str, list]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


def _stacked(tables: list[dict[str, list]]) -> dict[str, list]:
    return {name: [cell for table in tables for cell in table[name]] for name in tables[0]}


def score_columns(method: Method, classes: list[str], raw: Array, added: Array) -> dict[str, list]:
    """`score` is W_r or d_2 - d_1, less the `cutoff`; with more classes, the winner's lead."""
    total = raw + added
    if len(classes) == 2:
        contrast = method.score_scale * np.array([1.0, -1.0])
        return {"score": (total @ contrast).tolist(), "cutoff": (0.0 - added @ contrast).tolist()}
    ordered = np.sort(total, axis=1)
    lead = method.score_scale * (ordered[:, -1] - ordered[:, -2])
    return {
        "score": lead.tolist(),
        **{f"score_{name}": column for name, column in zip(classes, total.T.tolist())},
    }


def settings(method: Method, classes: list[str]) -> dict[str, Any]:
    priors = method.priors if isinstance(method.priors, str) else dict(zip(classes, method.priors))
    given = {"lambda": method.lam, "nu": method.nu, "degree": method.degree}
    chosen = {name: value for name, value in given.items() if value is not None}
    return {"rule": method.rule, **chosen, "priors": priors, "cutoff": method.cutoff}


@dataclass(eq=False)
class Evaluation:
    """What `evaluate` returns: one result for each k."""

    problem: Problem
    scheme: Scheme
    results: list[Result]
    permutations: int

    @property
    def method(self) -> Method:
        return self.results[0].method

    @property
    def baseline_error(self) -> float:
        """The error of always calling the largest class."""
        return 1 - max(self.problem.data.class_sizes.values()) / len(self.problem.data.samples)

    @property
    def warnings(self) -> list[str]:
        found = list(self.problem.warnings)
        if any(result.optimistic for result in self.results):
            found.append(
                f"The {self.results[0].epmc_method} EPMC is optimistic here: its formula takes the genes as fixed "
                "in advance, but they were selected with these labels. Use --epmc smoothed."
            )
        if self.results[0].epmc_method != "smoothed" and self.problem.grouped_by:
            found.append("The EPMC formulas take all samples as independent, so with groups they are optimistic.")
        return found

    @property
    def notes(self) -> list[str]:
        found = list(self.problem.notes)
        if len(self.results) > 1:
            found.append(
                "Picking the best row and quoting its error is optimistic. --k auto chooses k inside each fold, "
                "and reports the error of that whole procedure."
            )
        if poor := [str(result.k) for result in self.results if result.error >= result.chance]:
            found.append(f"At k = {', '.join(poor)} the rule is no better than chance.")
            if self.scheme.name.startswith("leave-one"):
                found[-1] += " Leave-one-out can run well above chance, since each fold shrinks the class it tests."
        sizes = list(self.problem.data.class_sizes.values())
        uneven = any(np.ptp(result.class_errors) >= 0.2 for result in self.results)
        method = self.method
        if uneven and len(set(sizes)) > 1 and method.cutoff != "equal-error" and method.priors == "equal":
            quicker = ", and so, more quickly, does --cutoff corrected" * (method.rule == "rtlda")
            found.append(
                "The classes differ in size and their errors are far apart. "
                f"--cutoff equal-error evens them{quicker if method.cutoff != 'corrected' else ''}."
            )
        return found

    def to_dict(self) -> dict[str, Any]:
        data = self.problem.data
        return {
            "rtlda": __version__,
            "samples": len(data.samples),
            "genes": len(data.genes),
            "classes": data.classes,
            "steps": [summary(step) for step in data.preprocessing],
            **settings(self.method, data.classes),
            "scheme": self.scheme.name,
            "repeats": len(self.scheme.folds),
            "group": self.problem.grouped_by,
            "seed": self.method.seed,
            "permutations": self.permutations,
            "baseline_error": self.baseline_error,
            "warnings": self.warnings,
            "notes": self.notes,
            "results": [self._result(result) for result in self.results],
        }

    def _result(self, result: Result) -> dict[str, Any]:
        data, table = self.problem.data, result.confusion
        by_class = {}
        for c, (name, size) in enumerate(data.class_sizes.items()):
            own = int(table[c].sum())
            by_class[name] = {
                "size": size,
                "errors": own - int(table[c, c]),
                "error": float(result.class_errors[c]),
                "epmc": float(result.epmc[c]),
                "sensitivity": float(table[c, c] / own),
                "specificity": float(1 - (table[:, c].sum() - table[c, c]) / (table.sum() - own)),
            }
        return {
            "k": result.k,
            "error": result.error,
            "balanced_error": float(result.class_errors.mean()),
            "interval": list(result.interval),
            "better_than_chance": result.error < result.chance,
            "auc": result.auc,
            "brier": result.brier,
            "p_value": result.p_value,
            "epmc_method": result.epmc_method,
            "epmc_optimistic": result.optimistic,
            "by_class": by_class,
            "confusion": table.tolist(),
            "misclassified": result.misclassified,
            "ridge": result.ridge,
            "tuning": result.tuning,
            "balance": result.balance,
            "top_genes": records(result.genes(min(TOP_GENES, len(result.final.genes)))),
        }

    def prediction_columns(self) -> dict[str, list]:
        """Every held-out call: one row for each k, repeat and sample."""
        return _stacked([self._calls(result) for result in self.results])

    def _calls(self, result: Result) -> dict[str, list]:
        data, folds, held = self.problem.data, self.scheme.folds, result.held
        raw, added = (scores.reshape(-1, len(data.classes)) for scores in (held.raw, held.cutoff + held.prior))
        return {
            "sample": data.samples * len(folds),
            "k": [result.k] * folds.size,
            "class": data.labels * len(folds),
            "predicted": [data.classes[code] for code in result.calls],
            **score_columns(result.method, data.classes, raw, added),
            "repeat": np.arange(1, len(folds) + 1).repeat(folds.shape[1]).tolist(),
            "fold": (folds.ravel() + 1).tolist(),
        }

    def gene_columns(self) -> dict[str, list]:
        """Every gene that some fold chose, for each k."""
        tables = [(result.k, result.genes()) for result in self.results]
        return _stacked([{"k": [k] * len(columns["gene"]), **columns} for k, columns in tables])

    def predictions(self) -> Any:
        """`prediction_columns` as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.prediction_columns())

    def stability(self) -> Any:
        """`gene_columns` as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.gene_columns())
