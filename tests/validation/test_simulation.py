"""Hyodo's Monte Carlo model against a simulation with dense matrices and random numbers of its own."""

import made
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import rtlda_cli as rtlda


def one_study(rng, p, c, n1, n2, rho):
    """Class 1's true error, and eq. (2.3)."""
    i = np.arange(1, p + 1)
    sigma = 2 + (p - i + 1) / p
    Sigma = np.outer(sigma, sigma) * rho ** np.abs(i[:, None] - i)
    mu = (-1.0) ** i * (c + rng.random(p))
    noise = rng.normal(size=(n1 + n2, p)) @ np.linalg.cholesky(Sigma).T
    first, second = mu + noise[:n1], noise[n1:]

    n, mean1, mean2 = n1 + n2 - 2, first.mean(axis=0), second.mean(axis=0)
    R = np.vstack([first - mean1, second - mean2])
    S = R.T @ R / n
    w = np.linalg.solve(S + np.trace(S) / (n * np.sqrt(p)) * np.eye(p), mean1 - mean2)
    true = -w @ (mu - (mean1 + mean2) / 2) / np.sqrt(w @ Sigma @ w)

    a1, a2 = np.trace(Sigma) / p, np.trace(Sigma @ Sigma) / p
    u = mu @ mu / (p * a1) + (n1 - n2) / (n1 * n2)
    v = (mu @ Sigma @ mu / p + (1 / n1 + 1 / n2) * a2) / a1**2
    return true, -np.sqrt(p) * u / (2 * np.sqrt(v))


@pytest.mark.parametrize("setting", [(12, 0.5, 4, 9, 0.6), (30, 0.2, 10, 5, -0.3)])
def test_the_simulation_agrees_with_a_dense_one(setting):
    rng, repeats = np.random.default_rng(1), 1500
    errors = stats.norm.cdf([one_study(rng, *setting) for _ in range(repeats)])
    (found,) = rtlda.simulate(**dict(zip(["p", "c", "n1", "n2", "rho"], setting)), repeats=repeats)
    for name, mean, se in zip(["true", "approx"], errors.mean(axis=0), stats.sem(errors)):
        assert found[name] == approx(mean, abs=4 * se)
        assert found[f"{name}_se"] == approx(se, rel=0.15)


def test_the_simulated_estimators_are_those_that_evaluate_reports():
    rng, y, i = np.random.default_rng(2), np.repeat([0, 1], [6, 12]), np.arange(1, 41)
    (found,) = rtlda.simulate(p=40, c=0.5, n1=6, n2=12, rho=0, repeats=2000)
    for name in ("hyodo", "rmt"):
        estimates = []
        for _ in range(60):
            X = rng.normal(size=(18, 40)) * (2 + (41 - i) / 40)
            X[y == 0] += (-1.0) ** i * (0.5 + rng.random(40))
            estimates.append(made.row(made.cross_validate(X, y, cv=2, epmc=name))["by_class"]["0"]["epmc"])
        assert found[name] == approx(np.mean(estimates), abs=3 * stats.sem(estimates))


@pytest.mark.parametrize("bad", [{"repeats": 1}, {"seed": -1}, {"p": 0}, {"n2": 1}, {"rho": 1}, {"p": 2_000_000}])
def test_impossible_settings_are_refused(bad):
    with pytest.raises(rtlda.RtldaError):
        rtlda.simulate(**bad)
