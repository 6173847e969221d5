"""Run a validation scheme and gather everything that a report says about it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np

from ..data.arrays import Array
from ..errors import RtldaError
from ..method import EpmcMethod, Method, check_choice
from ..parallel import Workers
from ..rules.base import class_residuals
from ..rules.covariance import Scatter
from ..rules.rda import Quadratic
from ..rules.rtlda import Linear
from . import calibration, epmc, metrics, permutation, training
from .folds import inner
from .held_out import HeldOut, held_out, refit
from .interval import chance_level, interval
from .problem import Problem
from .schemes import Scheme

AUC_FOLDS = 4
BRIER_PARTS = 5
MAX_PERMUTATIONS = 1_000_000


@dataclass(eq=False)
class Result:
    """One row of the report: one k."""

    problem: Problem
    method: Method
    held: HeldOut
    paired: tuple[Array, Array]  # scores and folds in which classes meet, for the AUC and the ROC curve
    final: training.Classifier  # the method, fitted on all samples
    epmc_method: str
    p_value: float | None

    @property
    def k(self) -> int | str:
        return self.method.k or "auto"

    @cached_property
    def codes(self) -> Array:
        return np.tile(self.problem.study.codes, len(self.held.raw))

    @cached_property
    def calls(self) -> Array:
        return self.held.scores.argmax(axis=1)

    @cached_property
    def confusion(self) -> Array:
        return metrics.confusion(self.codes, self.calls, self.problem.study.classes)

    @property
    def error(self) -> float:
        return float(np.mean(self.calls != self.codes))

    @property
    def class_errors(self) -> Array:
        sizes = self.confusion.sum(axis=1)
        return (sizes - self.confusion.diagonal()) / sizes

    @property
    def chance(self) -> float:
        return chance_level(self.confusion)

    @cached_property
    def interval(self) -> tuple[float, float]:
        return interval(self.confusion, int(self.problem.study.groups.max()) + 1, self.method.priors == "equal")

    @cached_property
    def auc(self) -> float | None:
        return metrics.auc(self.paired[0], self.problem.study.codes, self.paired[1])

    @cached_property
    def probabilities(self) -> Array:
        """Held-out probabilities, each with a temperature from other samples' held-out scores."""
        temperature = self.held.temperature.ravel().copy()
        scores, study = self.held.scores, self.problem.study
        if self.method.calibrate and not training.needs_inner_scores(self.method, probabilities=False):
            parts = np.tile(study.groups % BRIER_PARTS, len(self.held.raw))
            for part in set(parts.tolist()):
                others = parts != part
                temperature[~others] = calibration.temperature(scores[others], self.codes[others])
        return calibration.softmax(scores / temperature[:, None])

    @cached_property
    def brier(self) -> float:
        return metrics.brier(self.codes, self.probabilities)

    @cached_property
    def epmc(self) -> Array:
        if self.epmc_method == "smoothed":
            return epmc.smoothed(self.held.scores, self.codes)
        study = self.problem.study
        sizes, means, R = class_residuals(study.matrix.take(study.rows, self.final.genes), study.codes)
        scatter, d = Scatter(R), means[:1] - means[1:]
        if scatter.trace <= 1e-14 * np.vdot(d, d) or not d.any():  # no spread, or no difference
            return np.full(2, 0.0 if d.any() else 0.5)
        if self.epmc_method == "hyodo":
            return epmc.hyodo(scatter, d, sizes)
        return epmc.rmt(scatter, d, sizes, self.ridge)

    @property
    def optimistic(self) -> bool:
        return self.epmc_method != "smoothed" and len(self.final.genes) < self.problem.study.genes

    @property
    def ridge(self) -> float | None:
        return self.final.rule.ridge if isinstance(self.final.rule, Linear) else None

    @cached_property
    def balance(self) -> dict[str, float] | None:
        """Shim & Yim's M1, M2, q1 and cutoff, fitted on all samples, at the mean covariates."""
        if not isinstance(self.final.rule, Quadratic) or self.method.cutoff != "balanced":
            return None
        F = self.problem.study.covariates
        return self.final.rule.balance_at(np.ones(1) if F is None else F.mean(axis=0))

    @property
    def tuning(self) -> dict[str, dict[str, Any]]:
        """For each tuned setting: its value on all samples, and how many folds chose each value."""
        found = {}
        for name, field in [("k", "k"), ("lambda", "lam"), ("nu", "nu")]:
            if getattr(self.method, field) is None and getattr(self.final.method, field) is not None:
                tally = Counter(getattr(setting, field) for setting in self.held.settings)
                folds = {f"{value:g}" if name != "k" else str(value): n for value, n in tally.most_common()}
                found[name] = {"final": getattr(self.final.method, field), "folds": folds}
        return found

    @property
    def misclassified(self) -> list[str]:
        wrong = (self.calls != self.codes).reshape(len(self.held.raw), -1).any(axis=0)
        return [self.problem.data.samples[i] for i in np.flatnonzero(wrong)]

    def genes(self, most: int | None = None) -> dict[str, list]:
        """Columns for the final model's genes, best first, and then others that some fold chose."""
        data, final, chosen = self.problem.data, self.final.genes, self.held.chosen
        others = np.flatnonzero(chosen * ~np.isin(np.arange(len(chosen)), final, kind="table"))
        genes = np.concatenate([final, others[np.argsort(-chosen[others], kind="stable")]])[:most]
        columns: dict[str, list] = {
            "gene": [data.genes[j] for j in genes],
            "bw": self.problem.study.ratios[genes].tolist(),
            "stability": (chosen[genes] / len(self.held.settings)).tolist(),
            "in_model": (np.arange(len(genes)) < len(final)).tolist(),
        }
        if isinstance(self.final.rule, Linear):
            w = self.final.rule.weights
            named = {"weight": w[0] - w[1]} if len(w) == 2 else {f"weight_{c}": v for c, v in zip(data.classes, w)}
            columns |= {name: (v[:most].tolist() + [None] * len(others))[:most] for name, v in named.items()}
        return columns | data.describe_genes(genes)


def check_epmc(name: str, method: Method, classes: int) -> None:
    check_choice("--epmc", name, get_args(EpmcMethod))
    papers_rule = (method.rule, classes, method.priors, method.cutoff) == ("rtlda", 2, "equal", "priors")
    if name != "smoothed" and (not papers_rule or (name == "hyodo" and method.ridge is not None)):
        raise RtldaError(
            f"--epmc {name} describes only two-class RTLDA with equal priors and the default cutoff"
            f"{' and ridge' if name == 'hyodo' else ''}. Use --epmc smoothed."
        )


def assess(
    problem: Problem, methods: list[Method], scheme: Scheme, epmc_method: str, shuffles: int, workers: Workers
) -> list[Result]:
    study, folds = problem.study, scheme.folds
    check_epmc(epmc_method, methods[0], study.classes)
    if not 0 <= shuffles <= MAX_PERMUTATIONS:
        raise RtldaError(f"--permutations must be between 0 and {MAX_PERMUTATIONS:,}.")
    held = held_out(study, folds, methods, workers)
    paired, pair_folds = held, folds
    if metrics.auc(held[0].raw, study.codes, folds) is None:
        # Leave-one-out never scores two classes with one rule, so the AUC gets folds of its own.
        n_folds = min(AUC_FOLDS, int(np.bincount(study.codes).min()))
        repeats = 3 if len(study.codes) <= 200 else 1  # one split of a small study compares few pairs
        pair_folds = inner(study.codes, study.groups, n_folds, methods[0].seed, repeats)
        uncut = [replace(method, priors="equal", cutoff="priors") for method in methods]
        paired = refit(study, pair_folds, uncut, workers)
    p_values: list[Any] = [None] * len(methods)
    if shuffles:
        p_values = permutation.p_values(study, folds, methods, held, shuffles, workers)
    return [
        Result(problem, method, one, (pair.raw, pair_folds), training.fit(study, method, False), epmc_method, p)
        for method, one, pair, p in zip(methods, held, paired, p_values)
    ]
