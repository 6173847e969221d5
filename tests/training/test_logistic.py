import numpy as np
from sklearn.linear_model import LogisticRegression

from rtlda_cli.metrics.logistic import Regression, for_each_class


def made(n=150):
    rng = np.random.default_rng(0)
    codes = np.arange(n) % 3
    return rng.normal(size=(n, 2)) + np.eye(3)[codes, :2], codes, rng.uniform(0.5, 1.5, n)


def test_it_agrees_with_scikit_learn():
    terms, codes, weights = made()
    found = Regression(for_each_class(terms, 3), codes, weights, np.full(6, 0.5)).solve()
    peer = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(terms, codes, weights)
    assert np.allclose(found.reshape(3, 2), peer.coef_, atol=1e-4)


def test_leaving_one_out_is_close_to_a_refit():
    terms, codes, weights = made()
    design, variances = for_each_class(terms, 3), np.ones(6)
    regression = Regression(design, codes, weights, variances)
    solution = regression.solve()
    for i, guess in enumerate(regression.without_each(solution)[:10]):
        exact = Regression(design, codes, weights * (np.arange(150) != i), variances).solve()
        assert np.linalg.norm(guess - exact) < 0.15 * np.linalg.norm(solution - exact)
