"""The panel's search and its weights."""

import literal
import made
import numpy as np
import pytest
from made import contrasts, same
from pytest import approx

import rtlda_cli as rtlda


def literal_panel(X, y, new, size):
    """Every candidate is refitted from scratch, and the constraint is met through contrasts of the genes."""
    N, K = len(y), y.max() + 1
    means = np.array([X[y == c].mean(axis=0) for c in range(K)])
    R = X - means[y]
    variance, between = (R**2).sum(axis=0) / (N - K), np.bincount(y) @ (means - X.mean(axis=0)) ** 2
    ratio, V = between / ((N - K) * variance + 4 * np.median(variance)), (variance + np.median(variance)) / 2
    ridge = 0.7 * V * np.sort(ratio)[-size:].mean() / ratio
    Z = np.vstack([X - X.mean(axis=0), np.full(X.shape[1], 30 * np.median(np.sqrt(V)) * np.sqrt(N))])
    Y = np.vstack([(np.eye(K)[y] - np.bincount(y) / N) / np.sqrt(np.bincount(y)), np.zeros(K)])

    def loss(genes):
        B = np.linalg.solve(Z[:, genes].T @ Z[:, genes] + N * np.diag(ridge[genes]), Z[:, genes].T @ Y)
        return ((Y - Z[:, genes] @ B) ** 2).sum() + N * (ridge[genes] @ B**2).sum()

    genes = [0]
    while len(genes) < size:
        genes.append(min(set(range(X.shape[1])) - set(genes), key=lambda gene: loss([*genes, gene])))
    C = np.diff(np.eye(size), axis=0)
    inverse = np.linalg.inv(C @ (R[:, genes].T @ R[:, genes] / (N - K) + np.diag(ridge[genes])) @ C.T)
    return np.array([[-(C @ (x - m)) @ inverse @ (C @ (x - m)) / 2 for m in means[:, genes]] for x in new[:, genes]])


@pytest.mark.parametrize("sizes", [(12, 10), (9, 12, 7)])
@pytest.mark.parametrize("size", [2, 7])
def test_the_search_and_the_weights(sizes, size):
    X, y = made.study(sizes, 40)
    found = made.cross_validate(X, y, rule="panel", k=size, cv=3).predictions()
    want = literal.held_out(literal_panel, X, y, 40, found.fold.to_numpy(), size=size)
    assert same(made.class_scores(found), contrasts(want))


def test_a_gene_that_only_repeats_another_is_passed_over():
    X, y = made.study((40, 40), 60, shift=0)
    X[:, :8] = X[:, [0]] + 0.05 * X[:, :8] + 2 * y[:, None]
    X[:, 8:10] += 1.6 * np.outer(y, [-1, -1])
    assert {"9", "10"} < set(rtlda.fit(X, y, rule="panel", k=3).genes)


def test_the_amount_of_rna_changes_no_score():
    X, y = made.study((12, 10, 9))
    model, amounts = rtlda.fit(X, y, rule="panel", k=6), np.linspace(-0.5, 0.5, len(y))[:, None]
    want = rtlda.predict(model, X).columns["score"]
    assert len(model.genes) == 6 and rtlda.predict(model, X + amounts, any_scale=True).columns["score"] == approx(want)


@pytest.mark.parametrize("k", [10, "auto"])
def test_noise_gives_chance(k):
    found = made.rows(rtlda.evaluate(*made.noise(seed, (24, 16), 200), rule="panel", k=k, cv=3) for seed in range(12))
    assert found.balanced_error.mean() == approx(0.5, abs=0.07)


def test_auto_takes_few_genes_only_when_few_are_enough():
    few, many = made.study((30, 30), 300, shift=4, marked=4), made.study((60, 60), 300, shift=0.45, marked=120)
    assert len(rtlda.fit(*few, rule="panel", k="auto").genes) == 3
    assert len(rtlda.fit(*many, rule="panel", k="auto").genes) >= 10


def test_a_panel_needs_two_genes():
    X, y = np.random.default_rng(0).normal(size=(20, 8)), [0, 1] * 10
    for values, k in [(X, 1), (X[:, :1], None), (X[:, :1], "auto")]:
        with pytest.raises(rtlda.RtldaError, match="at least 2"):
            rtlda.fit(values, y, rule="panel", k=k)
    for seed in range(5):
        assert len(rtlda.fit(X, y, rule="panel", k="auto", seed=seed).genes) >= 2
