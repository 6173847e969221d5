"""Clinical variables, alone or combined with a gene rule's score. docs/methods.md gives the reasons."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.saved import Saved, array, expect
from ..data.arrays import Array, number
from ..data.dataset import Dataset
from ..data.folds import group_table
from ..steps.replay import Replay
from .decision import decide
from .logistic import Regression, for_each_class
from .pipeline import Pipeline
from .priors import log_priors
from .scoring import InnerScores, inner_scores, score_fold
from .study import Study
from .tuning import TUNING_FOLDS, tune
from .variables import Columns, Variable, columns_of

# Prior variances, in squared log odds.
CLINICAL_VARIANCES = (0.02, 0.15, 1.0, 6.0)  # from next to no effect to separated classes; the evidence picks one
GENE_VARIANCE = 4.0  # for a score with a spread of 1
INTERCEPT_VARIANCE = 100.0  # next to flat


@dataclass(frozen=True, eq=False)
class Combination:
    """log p_c = intercept_c + coefficients_c . terms + gene_weight * gene score_c + a constant, under equal priors.

    `coefficients` is classes x terms. The gene score has its cutoff added, but no priors.
    """

    variables: list[Variable]
    intercepts: Array
    coefficients: Array
    gene_weight: float = 0.0

    @property
    def columns(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def scores(self, columns: Columns, gene_scores: Array | float = 0.0) -> Array:
        """samples x classes."""
        clinical = _terms(self.variables, columns) @ self.coefficients.T
        return self.intercepts + clinical + self.gene_weight * gene_scores

    def read(self, data: Dataset, replay: Replay) -> Columns:
        return {variable.name: variable.read(data, replay) for variable in self.variables}

    def described(self, classes: list[str]) -> dict[str, Any]:
        """Each term's log odds of each class against the last, for one unit of a number or for being in a category."""
        terms = [
            (name, centre, variable.spread or np.inf)
            for variable in self.variables
            for name, centre in zip(variable.term_names, variable.centre.tolist())
        ]
        against = self.coefficients[:-1] - self.coefficients[-1]
        return {
            "against": classes[-1],
            "gene_weight": self.gene_weight,
            "intercept": dict(zip(classes, (self.intercepts[:-1] - self.intercepts[-1]).tolist())),
            "terms": [
                {"term": name, "centre": centre, "log_odds": dict(zip(classes, (own / spread).tolist()))}
                for (name, centre, spread), own in zip(terms, against.T)
            ],
        }

    @classmethod
    def load(cls, entry: Saved, classes: int) -> "Combination":
        variables, weight = [Variable.load(one) for one in entry["variables"]], float(entry["gene_weight"])
        expect(variables and weight >= 0)
        terms = sum(len(variable.centre) for variable in variables)
        return cls(variables, array(entry["intercepts"], classes), array(entry["coefficients"], classes, terms), weight)


def rows_of(columns: Columns, rows: Array) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def _terms(variables: list[Variable], columns: Columns) -> Array:
    return np.hstack([variable.terms(columns[variable.name]) for variable in variables])


def _weights(codes: Array, groups: Array) -> Array:
    """Classes count alike, and so do the patients of a class. The total is the size of an equally good even study."""
    groups = number(groups)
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


def combinations(
    study: Study, columns: Columns, train: Array, inner: InnerScores, gap: float
) -> tuple[Combination, Combination]:
    """The variables alone, and with the gene rule that has the training `gap` on `train` and the `inner` scores."""
    codes, weights = study.codes[train], _weights(study.codes[train], study.groups[train])
    variables = [Variable.learn(name, column[train], weights) for name, column in columns.items()]
    terms = _terms(variables, columns)
    tried = [_regression(terms[train], codes, weights, variance) for variance in CLINICAL_VARIANCES]
    solutions = [regression.solve() for regression in tried]
    best = int(np.argmax([regression.log_evidence(solution) for regression, solution in zip(tried, solutions)]))
    intercepts, slopes = _without_lean(tried[best], solutions[best])
    alone = Combination(variables, intercepts, slopes.reshape(study.classes, -1))
    if len(set(inner.codes.tolist())) < study.classes or gap <= 0:
        return alone, alone

    # Rules from fewer samples score on another scale. As shares of each rule's training gap, the scores agree.
    shares = inner.scores / np.where(inner.gaps > 0, inner.gaps, np.inf)[:, None]
    weights = _weights(inner.codes, study.groups[inner.rows])
    shares -= shares.mean(axis=1, keepdims=True)
    centre = np.average(shares, axis=0, weights=weights)
    spread = float(np.sqrt(np.average(((shares - centre) ** 2).mean(axis=1), weights=weights)))
    if not spread:
        return alone, alone
    clinical = _regression(terms[inner.rows], inner.codes, weights, CLINICAL_VARIANCES[best])
    design = np.dstack([clinical.design, (shares - centre) / spread])
    regression = replace(clinical, design=design, variances=np.append(clinical.variances, GENE_VARIANCE))
    solution = regression.solve()
    if solution[-1] <= 0:  # held-out scores of noise run slightly against the class, but new samples' will not
        return alone, alone
    intercepts, slopes = _without_lean(regression, solution)
    weight, coefficients = float(slopes[-1]) / spread, slopes[:-1].reshape(study.classes, -1)
    return alone, Combination(variables, intercepts - weight * centre, coefficients, weight / gap)


class Learned(NamedTuple):
    alone: Combination
    both: Combination
    gene_scores: Array  # of the test rows
    log_priors: Array


def learn(study: Study, columns: Columns, pipeline: Pipeline, train: Array, test: Array) -> Learned:
    """Tune and fit the gene rule and both combinations on `train`. The labels of `test` are never looked at."""
    tuned, inner = tune(study, train, pipeline)
    inner = inner or inner_scores(study, train, [tuned], TUNING_FOLDS)[0]
    (scored,) = score_fold(study, train, test, [tuned])
    (decision,) = decide(study, train, [tuned], [scored.separation], [inner])
    alone, both = combinations(study, columns, train, inner, scored.gap)
    gene_scores = scored.raw + scored.offsets + decision.offsets
    return Learned(alone, both, gene_scores, log_priors(pipeline.priors, study.codes[train]))


def on_all_samples(study: Study, pipeline: Pipeline) -> Learned:
    return learn(study, columns_of(study.data, pipeline.clinical), pipeline, study.rows, study.rows[:1])
