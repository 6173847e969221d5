"""Settings chosen by an inner cross-validation."""

import literal
import made
import numpy as np
import pytest

from rtlda_cli.data import folds
from rtlda_cli.data.arrays import number


def inner_error(rule, X, y, groups, k, **settings):
    (fold_of,) = folds.inner(y, groups, 5, 0)
    return round(literal.balanced_error(literal.held_out(rule, X, y, k, fold_of, **settings), y), 12)


def final(evaluation):
    return {name: found["final"] for name, found in made.row(evaluation)["tuning"].items()}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("genes", "grid"), [(30, [1, 2, 5, 10, 20, 30]), (120, [10, 20, 50, 100, 120])])
def test_tuning_takes_the_k_with_the_lowest_inner_balanced_error(seed, genes, grid):
    X, y = made.in_order(*made.study((22, 10, 8), genes, shift=0.6, seed=seed, marked=25))
    errors = [inner_error(literal.rtlda, X, y, np.arange(40), k) for k in grid]
    assert min(errors) < max(errors)
    assert final(made.cross_validate(X, y, k="auto", cv=2)) == {"k": grid[np.argmin(errors)]}


@pytest.mark.parametrize("seed", range(3))
def test_tuning_takes_the_best_lambda_and_nu(seed):
    X, y = made.study((24, 16), 6, shift=0.5, seed=seed)
    X[y == 1] *= np.linspace(0.4, 2, 6)
    X, y = made.in_order(X, y)
    grid = [{"lam": lam, "nu": nu} for nu in (1, 0.75, 0.5, 0.25, 0.1, 0.01) for lam in (1, 0.75, 0.5, 0.25, 0)]
    best = min(grid, key=lambda setting: inner_error(literal.rda, X, y, np.arange(40), 6, **setting))
    assert final(made.cross_validate(X, y, rule="rda", cv=2)) == {"lambda": best["lam"], "nu": best["nu"]}


@pytest.mark.parametrize("seed", range(4))
def test_tuning_keeps_a_patients_arrays_together(seed):
    data, grid = made.patients(seed), [10, 20, 50, 100, 200]
    X, y, patient = data.filter(regex="^g").to_numpy(), data["class"].to_numpy(), data["Patient ID"].to_numpy()
    X, rows = made.in_order(X, np.arange(len(X)))
    best = min(grid, key=lambda k: inner_error(literal.rtlda, X, y[rows], number(patient[rows]), k))
    assert final(made.cross_validate(data, k="auto", cv=2)) == {"k": best}


def test_tuning_ties_go_to_the_most_regularized_setting():
    tuning = made.row(made.cross_validate(*made.study(shift=30), rule="rda", k="auto", cv=2))["tuning"]
    assert tuning == {
        "k": {"final": 10, "folds": {"10": 2}},
        "lambda": {"final": 1, "folds": {"1": 2}},
        "nu": {"final": 1, "folds": {"1": 2}},
    }


@pytest.mark.parametrize(("lam", "grid"), [(0, [1, 2, 5]), (1, [1, 2, 5, 10, 20])])
def test_without_shrinkage_only_the_k_that_an_inner_fold_can_fit_are_tried(lam, grid):
    X, y = made.in_order(*made.study((20, 12), 40, shift=0.7, marked=40))
    best = min(grid, key=lambda k: inner_error(literal.rda, X, y, np.arange(32), k, lam=lam, nu=0))
    assert len(made.fit(X, y, rule="rda", k="auto", lam=lam, nu=0, calibrate=False).genes) == best
