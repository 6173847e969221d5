"""Clinical variables, alone or combined with a gene rule's score. docs/methods.md gives the reasons."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ..core.errors import listing
from ..core.saved import Saved, array, expect
from ..core.settings import setting
from ..data import folds
from ..data.arrays import Array, number
from ..data.dataset import Dataset
from ..data.folds import group_table
from ..metrics.logistic import Regression, for_each_class
from ..steps.replay import Replay
from .base import Cases, FittedStage, Labelled, Lesson, Scores, Stage
from .variables import Variable, columns_of

# Prior variances, in squared log odds.
CLINICAL_VARIANCES = (0.02, 0.15, 1.0, 6.0)  # from next to no effect to separated classes; the evidence picks one
GENE_VARIANCE = 4.0  # for a score with a spread of 1
INTERCEPT_VARIANCE = 100.0  # next to flat
REFITS = 5


@dataclass(frozen=True, eq=False)
class Combination(FittedStage):
    """ratio_c = intercept_c + coefficients_c . terms + gene_weight * the genes' ratio_c.

    `coefficients` is classes x terms.
    """

    name = "clinical"

    variables: list[Variable]
    intercepts: Array
    coefficients: Array
    gene_weight: float = 0.0

    @property
    def columns(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        clinical = _terms(self.variables, cases) @ self.coefficients.T
        return Scores.of(self.intercepts + clinical + self.gene_weight * scores.ratios)

    def check(self, data: Dataset, replay: Replay) -> None:
        for variable in self.variables:
            variable.check(data, replay)

    def describe(self) -> str:
        return f"combined with {listing(self.columns, len(self.columns))}"

    def described(self, classes: list[str], temperature: float) -> dict[str, Any]:
        """Each term's log odds of each class against the last, for one unit of a number or for being in a category."""
        terms = [
            (name, centre, variable.spread or np.inf)
            for variable in self.variables
            for name, centre in zip(variable.term_names, variable.centre.tolist())
        ]
        against = self.coefficients[:-1] - self.coefficients[-1]
        return {
            "against": classes[-1],
            "gene_weight": self.gene_weight / temperature,  # of the rule's own score
            "intercept": dict(zip(classes, (self.intercepts[:-1] - self.intercepts[-1]).tolist())),
            "terms": [
                {"term": name, "centre": centre, "log_odds": dict(zip(classes, (own / spread).tolist()))}
                for (name, centre, spread), own in zip(terms, against.T)
            ],
        }

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        variables, weight = [Variable.load(one) for one in saved["variables"]], float(saved["gene_weight"])
        expect(variables and weight >= 0)
        terms = sum(len(variable.centre) for variable in variables)
        return cls(variables, array(saved["intercepts"], classes), array(saved["coefficients"], classes, terms), weight)


@dataclass(frozen=True)
class Combine(Stage):
    name = "clinical"
    fitted = Combination

    clinical: tuple[str, ...] = setting(
        "A clinical variable to weigh the genes against, and combine them with. Repeatable.",
        (),
        metavar="COLUMN",
        column=True,
    )
    with_genes: bool = True

    def learn(self, lesson: Lesson) -> Combination:
        train, weights = lesson.train, _weights(lesson.train)
        columns = columns_of(train.cases.info, self.clinical)
        variables = [Variable.learn(name, column[train.cases.rows], weights) for name, column in columns.items()]
        terms = _terms(variables, train.cases)
        tried = [_regression(terms, train.codes, weights, variance) for variance in CLINICAL_VARIANCES]
        solutions = [regression.solve() for regression in tried]
        best = int(np.argmax([regression.log_evidence(solution) for regression, solution in zip(tried, solutions)]))
        if self.with_genes and (both := _with_genes(lesson, variables, CLINICAL_VARIANCES[best])):
            return both
        intercepts, slopes = _without_lean(tried[best], solutions[best])
        return Combination(variables, intercepts, slopes.reshape(len(intercepts), -1))

    def passed_on(self, fitted: FittedStage, lesson: Lesson) -> Scores:
        """The regression has seen these samples, so each is scored again by one that has not."""
        train, held, genes = lesson.train, lesson.held, lesson.scores.ratios
        ratios = fitted.apply(lesson.scores, held.cases).ratios
        for _, rows in folds.held_out_rows(folds.inner(train.codes, train.groups, REFITS, seed=0)):
            out = np.isin(held.groups, train.groups[rows])
            others = train.take(~np.isin(train.groups, train.groups[rows]))
            if out.any():
                refitted = self.learn(
                    replace(lesson, train=others, held=held.take(~out), scores=Scores.of(genes[~out]))
                )
                ratios[out] = refitted.apply(Scores.of(genes[out]), held.take(out).cases).ratios
        return Scores.of(ratios)


def _with_genes(lesson: Lesson, variables: list[Variable], variance: float) -> Combination | None:
    """None if the held-out gene scores add nothing."""
    if not lesson.holds_every_class:
        return None
    held, weights = lesson.held, _weights(lesson.held)
    genes = lesson.scores.ratios - lesson.scores.ratios.mean(axis=1, keepdims=True)
    centre = np.average(genes, axis=0, weights=weights)
    spread = float(np.sqrt(np.average(((genes - centre) ** 2).mean(axis=1), weights=weights)))
    if not spread:
        return None
    clinical = _regression(_terms(variables, held.cases), held.codes, weights, variance)
    design = np.dstack([clinical.design, (genes - centre) / spread])
    regression = replace(clinical, design=design, variances=np.append(clinical.variances, GENE_VARIANCE))
    solution = regression.solve()
    if solution[-1] <= 0:  # held-out scores of noise run slightly against the class, but new samples' will not
        return None
    intercepts, slopes = _without_lean(regression, solution)
    weight = float(slopes[-1]) / spread
    return Combination(variables, intercepts - weight * centre, slopes[:-1].reshape(len(intercepts), -1), weight)


def _terms(variables: list[Variable], cases: Cases) -> Array:
    return np.hstack([variable.terms(cases.cells(variable.name)) for variable in variables])


def _weights(samples: Labelled) -> Array:
    """Classes count alike, and so do the patients of a class. The total is the size of an equally good even study."""
    codes, groups = samples.codes, number(samples.groups)
    table = group_table(codes, groups)
    patients = np.count_nonzero(table, axis=0)
    return 1 / (table[groups, codes] * patients[codes] * np.mean(1 / patients))


def _regression(terms: Array, codes: Array, weights: Array, variance: float) -> Regression:
    """Its parameters are each class's intercept, and then each class's coefficients."""
    classes = codes.max() + 1
    parts = [for_each_class(one, classes) for one in (np.ones((len(codes), 1)), terms)]
    variances = np.repeat([INTERCEPT_VARIANCE, variance], [part.shape[2] for part in parts])
    return Regression(np.concatenate(parts, axis=2), codes, weights, variances)


def _without_lean(regression: Regression, solution: Array) -> tuple[Array, Array]:
    """The intercepts, and the other parameters.

    A small class's samples pull the fit toward themselves more than a large one's do, and new samples will not. So
    the intercepts are fitted again, to the score that each sample would have had if it had been left out.
    """
    classes = regression.design.shape[1]
    left_out = np.einsum(
        "icp,ip->ic", regression.design[:, :, classes:], regression.without_each(solution)[:, classes:]
    )
    design, variances = regression.design[:, :, :classes], regression.variances[:classes]
    return replace(regression, design=design, variances=variances, fixed=left_out).solve(), solution[classes:]
