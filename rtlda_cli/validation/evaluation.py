"""An evaluation's results as plain data: the JSON of `evaluate`, its predictions, and its advice."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from .. import __version__
from ..core.errors import listing
from ..core.spelling import flag
from ..data.dataset import Dataset
from ..metrics.difference import Difference, difference
from ..stages.decision import NO_CALL
from ..steps.base import FittedStep
from ..training.classifier import score_columns
from ..training.pipeline import Pipeline
from ..training.study import Study
from .result import Result
from .schemes import Scheme

UNEVEN = 0.2  # class errors this far apart deserve a note
CLEARLY_LARGER = 1.25  # a smaller ratio of class sizes hardly moves a boundary
USES = {"clinical": "the clinical model", "genes": "the gene model", "both": "the combination"}


def _stacked(tables: list[dict[str, list]]) -> dict[str, list]:
    """One table under another. A column that one of them lacks is empty there."""
    stacked: dict[str, list] = {name: [] for table in tables for name in table}
    for table in tables:
        rows = len(next(iter(table.values())))
        for name, column in stacked.items():
            column += table.get(name, [None] * rows)
    return stacked


def _uses(result: Result, rows: int) -> dict[str, list]:
    return {"uses": [result.uses] * rows} if result.uses else {}


def _described(steps: list[FittedStep]) -> list[str]:
    return [step.describe() for step in steps if step.listed]


@dataclass(eq=False)
class Evaluation:
    """What `evaluate` returns: one result for each rule and k."""

    study: Study
    scheme: Scheme
    results: list[Result]
    permutations: int

    @property
    def data(self) -> Dataset:
        return self.study.data

    @property
    def pipeline(self) -> Pipeline:
        return self.results[0].pipeline

    @property
    def positive(self) -> int:
        return self.results[0].positive

    @property
    def baseline_error(self) -> float:
        """The error of always calling the largest class."""
        return 1 - max(self.data.class_sizes.values()) / len(self.data.samples)

    @property
    def warnings(self) -> list[str]:
        found = [finding.message for finding in self.study.findings]
        if unaware := [result for result in self.gene_results if result.without_batch]:
            figures = (f"{(one.without_batch or {})['balanced_error']:.3f} for {self.name_of(one)}" for one in unaware)
            found[0] += f" Without it, the balanced error would seem to be {', '.join(figures)}."
        if any(result.epmc_optimistic for result in self.results):
            found.append(
                f"The {self.results[0].epmc_method} EPMC is optimistic here: its formula takes the genes as fixed "
                f"in advance, but they were selected with these labels. Use {flag('--epmc', 'smoothed')}."
            )
        if self.results[0].epmc_method != "smoothed" and self.study.grouped_by:
            found.append("The EPMC formulas take all samples as independent, so with groups they are optimistic.")
        return found

    @property
    def notes(self) -> list[str]:
        found = list(self.study.notes)
        if self.pipeline.clinical and self.permutations:
            found.append("The p-value is for the genes alone, against chance. It does not say that they add.")
        if len(self.gene_results) > 1:
            found.append(
                f"Picking the best row and quoting its error is optimistic. {flag('--k', 'auto')} chooses k inside "
                "each fold, and reports the error of that whole procedure."
            )
        if poor := [self.name_of(result) for result in self.results if not result.measures.better_than_chance]:
            found.append(f"The rule is no better than chance for {', '.join(poor)}.")
            if self.scheme.leaves_one_out:
                found[-1] += " Leave-one-out can run well above chance, since each fold shrinks the class it tests."
        if self.pipeline.clinical and not self.results[0].measures.better_than_chance:
            found.append(
                "If the classes were matched on the clinical variables, those do worse than chance in folds, and the "
                "differences from them overstate what the genes add. The verdict allows for that."
            )
        return found + self._smallest_classes() + self._uneven_errors()

    def _smallest_classes(self) -> list[str]:
        names = [name for name, size in zip(self.data.classes, self.study.units_per_class) if size == 2]
        if not names:
            return []
        unit = "group" if self.study.grouped_by else self.data.unit
        return [
            f"Class {listing(names)} has only two {unit}s, so the folds learn it from one. Its error is very "
            "uncertain, and tends to be higher than that of the rule fitted on both."
        ]

    def _uneven_errors(self) -> list[str]:
        """A note, if a class that is clearly smaller than another is also missed far more often."""
        pipeline, sizes = self.pipeline, np.array(list(self.data.class_sizes.values()))
        if pipeline.cutoff.evens or not pipeline.is_steady or pipeline.clinical or pipeline.batch:
            return []
        smaller = CLEARLY_LARGER * sizes[:, None] <= sizes
        worse = [result.class_errors[:, None] - result.class_errors >= UNEVEN for result in self.results]
        if not (smaller & np.any(worse, axis=0)).any():
            return []
        found = "The classes differ in size, and a smaller one is misclassified far more often."
        even = flag("--cutoff", "equal-error")
        if pipeline.cutoff.corrects:
            return [
                f"{found} The cutoff already allows for the sizes, so that class may be harder, or this may be chance. "
                f"{even} trades errors of one class for the other's."
            ]
        return [f"{found} The default, {flag('--cutoff', 'corrected')}, allows for the sizes. {even} evens the errors."]

    def to_dict(self) -> dict[str, Any]:
        data = self.data
        return {
            "rtlda": __version__,
            "samples": len(data.samples),
            "genes": len(data.genes),
            "classes": data.classes,
            "positive": data.classes[self.positive],
            "prevalence": self.results[0].prevalence,
            "by": self.results[0].by,
            "left_out": data.left_out,
            "steps": _described(data.steps),
            **self._learned_steps(),
            **self._settings(),
            "scheme": self.scheme.name,
            "repeats": len(self.scheme.folds),
            "group": self.study.grouped_by,
            "batch": self.study.batch,
            "seed": self.pipeline.seed,
            "permutations": self.permutations,
            "baseline_error": self.baseline_error,
            "warnings": self.warnings,
            "notes": self.notes,
            "results": [result.to_dict() for result in self.results],
            **({"differences": self.differences} if len(self.results) > 1 else {}),
            **self._clinical(),
        }

    @property
    def gene_results(self) -> list[Result]:
        """Those of genes alone."""
        return [result for result in self.results if result.uses in (None, "genes")]

    def _clinical(self) -> dict[str, Any]:
        if not self.pipeline.clinical:
            return {}
        # Each combination against the variables alone. Of several, one would win by chance too often, so most must.
        wins = [self.compared[i, 0].better > 0 for i, result in enumerate(self.results) if result.uses == "both"]
        add = 2 * sum(wins) > len(wins)
        variables = listing(self.pipeline.clinical, len(self.pipeline.clinical))
        verdict = f"These data do not show that the genes add to the clinical variables ({variables})."
        if add:
            verdict = f"On these data, the genes add to the clinical variables ({variables})."
        if len(wins) > 1:
            verdict += f" {sum(wins)} of the {len(wins)} combinations did clearly better than those alone."
        return {"clinical": list(self.pipeline.clinical), "genes_add": add, "verdict": verdict}

    @property
    def by_rule(self) -> dict[str, list[Result]]:
        """The `gene_results` of each rule."""
        found: dict[str, list[Result]] = {}
        for result in self.gene_results:
            found.setdefault(result.rule, []).append(result)
        return found

    @property
    def has_several_rules(self) -> bool:
        return len(self.by_rule) > 1

    def name_of(self, result: Result) -> str:
        """What tells this row from the others."""
        own = f"{result.rule} at k = {result.k}" if self.has_several_rules else f"k = {result.k}"
        if not result.uses:
            return own
        return USES[result.uses] + (f" ({own})" if len(self.gene_results) > 1 and result.k else "")

    @cached_property
    def compared(self) -> dict[tuple[int, int], Difference]:
        """By the positions of each pair of results, the later one first."""
        measures = [result.measures for result in self.results]
        pairs = combinations(range(len(measures)), 2)
        return {(first, second): difference(measures[first], measures[second]) for second, first in pairs}

    @cached_property
    def differences(self) -> list[dict[str, Any]]:
        """`compared`, as the JSON has it."""
        found = []
        for (first, second), measured in self.compared.items():
            a, b = self.results[first], self.results[second]
            found.append(
                {
                    "first": first,
                    "second": second,
                    "balanced_error": measured.balanced_error,
                    "auc": measured.auc,
                    "intervals": {name: list(bounds) for name, bounds in measured.intervals.items()},
                    "verdict": self._verdict(a, b, measured),
                }
            )
        return found

    def _verdict(self, first: Result, second: Result, measured: Difference) -> str:
        a, b = self.name_of(first), self.name_of(second)
        if measured.better:
            return f"On these data, {a} does {'better' if measured.better > 0 else 'worse'} than {b}."
        return f"These data cannot tell whether {a} or {b} is better."

    def _settings(self) -> dict[str, Any]:
        described = [result.pipeline.described(self.data.classes) for result in self.results]
        merged = {name: value for one in described for name, value in one.items()}
        return merged | {"rule": ",".join(dict.fromkeys(result.rule for result in self.gene_results))}

    def _learned_steps(self) -> dict[str, list[str]]:
        """Steps that every fold learned again, as all samples gave them."""
        learned = self.results[0].study.learned
        return {"steps_in_folds": [f"{step.name}: {step.describe()}" for step in learned]} if learned else {}

    def prediction_columns(self) -> dict[str, list]:
        """Every held-out call: one row for each k, repeat and sample."""
        return _stacked([self._calls(result) for result in self.results])

    def _calls(self, result: Result) -> dict[str, list]:
        data, folds, held = self.data, self.scheme.folds, result.folds
        total, added = (scores.reshape(-1, len(data.classes)) for scores in (held.total, held.added))
        reasons = [result.final.decision.doubt * no for no in result.uncalled.tolist()]
        return {
            "sample": data.samples * len(folds),
            "k": [result.k] * folds.size,
            "class": data.labels * len(folds),
            "predicted": [
                NO_CALL if no else data.classes[c] for c, no in zip(result.held.calls.ravel(), result.uncalled)
            ],
            **score_columns(data.classes, total, added, result.pipeline.rule.score_scale),
            "repeat": np.arange(1, len(folds) + 1).repeat(folds.shape[1]).tolist(),
            "fold": (folds.ravel() + 1).tolist(),
            **{f"p_{name}": column for name, column in zip(data.classes, result.probabilities.T.tolist())},
            "rule": [result.rule] * folds.size,
            **_uses(result, folds.size),
            **({"reason": reasons} if result.pipeline.min_probability else {}),
        }

    def gene_columns(self) -> dict[str, list]:
        """Every gene that some fold chose, for each k."""
        tables = []
        for result in self.gene_results:
            columns = result.genes()
            rows = len(columns["gene"])
            tables.append({"k": [result.k] * rows, **columns, "rule": [result.rule] * rows})
        return _stacked(tables)

    def predictions(self) -> Any:
        """`prediction_columns` as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.prediction_columns())

    def stability(self) -> Any:
        """`gene_columns` as a pandas DataFrame."""
        import pandas as pd

        return pd.DataFrame(self.gene_columns())
