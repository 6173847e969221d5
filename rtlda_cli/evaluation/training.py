"""Everything that is learned from labels, given the rows of a training set and no others."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..data.arrays import Array
from ..method import Method
from ..rules import RULES
from ..rules.base import Rule, Samples
from ..rules.cutoffs import equal_error
from ..steps.ranking import best
from . import calibration, folds
from .metrics import balanced_error
from .study import Study

# Each grid starts with its most regularized setting, which wins ties.
K_GRID = (10, 20, 50, 100, 200, 500, 1000, 2000)
NU_GRID = (1.0, 0.75, 0.5, 0.25, 0.1, 0.01)
LAMBDA_GRID = (1.0, 0.75, 0.5, 0.25, 0.0)
TUNING_FOLDS = 5
CALIBRATION_FOLDS = 10  # more, since a cutoff or a temperature depends on the size of the training set


@dataclass(frozen=True, eq=False)
class Decision:
    """How scores become calls: p_c is proportional to prior_c exp((score_c + offset_c) / temperature)."""

    offsets: Array
    log_priors: Array
    temperature: float = 1.0

    @property
    def prior_offsets(self) -> Array:
        """The priors, in the units of the scores."""
        return self.temperature * self.log_priors


@dataclass(frozen=True, eq=False)
class Classifier:
    """A fitted method. It takes the columns of `genes`, as they were before centring."""

    method: Method
    genes: Array
    centre: Array
    rule: Rule
    decision: Decision

    def scores(
        self, values: Array, covariates: Array | None = None, together: Array | None = None
    ) -> tuple[Array, Array]:
        """The rule's own scores, and what the cutoff and the priors add. The largest sum wins."""
        new = Samples(values - self.centre, covariates=covariates)
        raw = self.rule.scores(new)
        learned = np.broadcast_to(self.decision.offsets, raw.shape)
        if together is not None:
            raw, learned = together @ raw, together @ learned
        return raw, self.rule.offsets(new, together) + learned + self.decision.prior_offsets

    def probabilities(self, scores: Array) -> Array:
        return calibration.softmax(scores / self.decision.temperature)


def score_fold(study: Study, train: Array, test: Array, methods: list[Method]) -> tuple[Array, Array, Array]:
    """Choose genes and fit on `train`, then score `test`, whose labels no rule is shown.

    Returns the ranked genes, and scores and offsets as methods x test x classes.
    """
    genes = study.best_genes(train, max(method.k or study.genes for method in methods))
    fitted = RULES[methods[0].rule].trials(
        study.samples(train, genes), study.samples(test, genes, labelled=False), methods
    )
    scores, offsets = zip(*((rule.scores(new), rule.offsets(new)) for rule, new in fitted))
    return genes, np.array(scores), np.array(offsets)


def inner_scores(study: Study, train: Array, methods: list[Method], n_folds: int) -> tuple[Array, Array]:
    """Held-out scores (methods x samples x classes) from within `train`, and those samples' classes."""
    split = folds.inner(study.codes[train], study.groups[train], n_folds, methods[0].seed)
    scores, codes = [np.empty((len(methods), 0, study.classes))], [np.empty(0, dtype=int)]
    for _, rows in folds.held_out_rows(split):
        _, raw, offsets = score_fold(study, np.delete(train, rows), train[rows], methods)
        scores.append(raw + offsets)
        codes.append(study.codes[train[rows]])
    return np.concatenate(scores, axis=1), np.concatenate(codes)


def candidates(method: Method, genes: int) -> list[Method]:
    small = (1, 2, 5) if genes <= 50 else ()
    ks = [method.k] if method.k else [*(k for k in small + K_GRID if k < genes), genes]
    nus = NU_GRID if method.quadratic and method.nu is None else [method.nu]
    lams = LAMBDA_GRID if method.quadratic and method.lam is None else [method.lam]
    return [replace(method, k=k, nu=nu, lam=lam) for k, nu, lam in product(ks, nus, lams)]


def tune(study: Study, train: Array, method: Method) -> Method:
    """The setting with the lowest inner balanced error. Priors play no part, so they act monotonically."""
    grid = candidates(method, study.genes)
    if method.nu == 0 and method.tuned:
        grid = [setting for setting in grid if _full_rank(study, train, setting)] or grid[:1]
    if len(grid) == 1:
        return grid[0]
    scores, codes = inner_scores(study, train, grid, TUNING_FOLDS)
    if not len(codes):
        return grid[0]
    errors = [balanced_error(codes, calls) for calls in scores.argmax(axis=2)]
    return grid[int(np.argmin(np.round(errors, 12)))]


def _full_rank(study: Study, train: Array, method: Method) -> bool:
    """Whether an inner fold has enough samples to do without shrinkage."""
    sizes = np.bincount(study.codes[train]) * (TUNING_FOLDS - 1) // TUNING_FOLDS - 1
    return bool((sizes.sum() if method.lam else sizes.min()) >= (method.k or 0) * study.width)


def needs_inner_scores(method: Method, probabilities: bool) -> bool:
    # With equal priors the temperature changes no call.
    return method.cutoff == "equal-error" or (method.calibrate and (probabilities or method.priors != "equal"))


def decide(study: Study, train: Array, method: Method, probabilities: bool) -> Decision:
    """Learn the cutoff and the temperature of a tuned method."""
    decision = Decision(np.zeros(study.classes), calibration.log_priors(method, study.codes[train]))
    if not needs_inner_scores(method, probabilities):
        return decision
    (scores,), codes = inner_scores(study, train, [method], CALIBRATION_FOLDS)
    if method.cutoff == "equal-error":
        decision = replace(decision, offsets=equal_error(scores, codes, study.classes))
    if method.calibrate:
        decision = replace(decision, temperature=calibration.temperature(scores + decision.offsets, codes))
    return decision


def fit(study: Study, method: Method, probabilities: bool = True) -> Classifier:
    """The method, fitted on every sample."""
    method = tune(study, study.rows, method)
    decision = decide(study, study.rows, method, probabilities)
    genes = best(study.ratios, method.k or study.genes)
    rule = RULES[method.rule].fit(study.samples(study.rows, genes), method)
    return Classifier(method, genes, study.matrix.centre[study.columns(genes)], rule, decision)
