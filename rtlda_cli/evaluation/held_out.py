"""Held-out scores: the plain loop over folds, and the choice of the closed form where there is one."""

from dataclasses import dataclass, field

import numpy as np

from ..data.arrays import Array
from ..method import Method
from ..parallel import Workers
from . import calibration, leave_one_out, training
from .folds import held_out_rows
from .study import Study


@dataclass(eq=False)
class HeldOut:
    """One method's results. Arrays start with the axes repeats x samples."""

    raw: Array  # the rule's own scores, for each class
    cutoff: Array  # what the cutoff adds to them
    prior: Array  # what the priors add
    temperature: Array
    chosen: Array  # for each gene, the number of folds that used it
    settings: list[Method] = field(default_factory=list)  # for each fold, after tuning

    @property
    def scores(self) -> Array:
        """(repeats x samples) x classes. The largest in each row is the call."""
        return (self.raw + self.cutoff + self.prior).reshape(-1, self.raw.shape[-1])


def _empty(study: Study, repeats: int) -> HeldOut:
    raw, cutoff, prior = np.zeros((3, repeats, len(study.codes), study.classes))
    return HeldOut(raw, cutoff, prior, np.ones(raw.shape[:2]), np.zeros(study.genes, dtype=int))


def _fold(study: Study, task: tuple[Array, list[Method]]) -> tuple:
    test, methods = task
    train = np.delete(study.rows, test)
    methods = [training.tune(study, train, method) for method in methods]
    decisions = [training.decide(study, train, method, probabilities=False) for method in methods]
    return methods, decisions, *training.score_fold(study, train, test, methods)


def refit(
    study: Study, folds: Array, methods: list[Method], workers: Workers, results: list[HeldOut] | None = None
) -> list[HeldOut]:
    """Tune, select, fit and set the cutoff again in every fold. `results` may hold other folds already."""
    results = results or [_empty(study, len(folds)) for _ in methods]
    tests = list(held_out_rows(folds))
    done = workers.map(_fold, study, [(rows, methods) for _, rows in tests], "Folds", study.bytes_to_fit(methods))
    for (tuned, decisions, genes, scores, offsets), (repeat, rows) in zip(done, tests):
        for result, method, decision, raw, offset in zip(results, tuned, decisions, scores, offsets):
            result.raw[repeat, rows] = raw
            result.cutoff[repeat, rows] = offset + decision.offsets
            result.prior[repeat, rows] = decision.prior_offsets
            result.temperature[repeat, rows] = decision.temperature
            result.chosen[genes[: method.k]] += 1
            result.settings.append(method)
    return results


def has_closed_form(study: Study, method: Method) -> bool:
    return (
        method.rule == "rtlda"
        and study.classes == 2
        and not method.tuned
        and method.cutoff != "corrected"
        and not training.needs_inner_scores(method, probabilities=False)
    )


def held_out(study: Study, folds: Array, methods: list[Method], workers: Workers) -> list[HeldOut]:
    """The closed form for samples that are held out alone, if most are, and a refit for every other fold."""
    used = np.flatnonzero(folds[0] >= 0)
    alone = used[np.bincount(folds[0, used])[folds[0, used]] == 1]
    if len(folds) > 1 or 2 * len(alone) <= len(used) or not all(has_closed_form(study, m) for m in methods):
        return refit(study, folds, methods, workers)
    results = [_empty(study, 1) for _ in methods]
    for result, method in zip(results, methods):
        assert method.k
        W, result.chosen = leave_one_out.scores(study, method.k, method.ridge, alone)
        result.raw[0, alone] = W[:, None] * np.array([0.5, -0.5])
        solved, rest = alone[~np.isnan(W)], folds.copy()
        result.settings, rest[0, solved] = [method] * len(solved), -1
        for code in (0, 1) if method.priors != "equal" else ():
            own = np.flatnonzero(study.codes == code)
            result.prior[0, own] = calibration.log_priors(method, np.delete(study.codes, own[0]))
        if len(solved) < len(used):
            refit(study, rest, [method], workers, [result])
    return results
