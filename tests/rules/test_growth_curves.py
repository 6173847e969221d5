"""The growth-curve rule against its dense formula."""

import literal
import made
import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from made import same, seeds
from pytest import approx

import rtlda_cli as rtlda


@given(
    seeds,
    st.sampled_from([1, 3, 30]),
    st.integers(0, 3),
    st.sampled_from([0, 0.4, 1]),
    st.sampled_from([0.1, 1]),
)
def test_growth_curves_with_covariates(seed, k, degree, lam, nu):
    rng, times, y = np.random.default_rng(seed), np.array([0, 1, 3, 8.0]), np.repeat([0, 1], [7, 6])
    Y = rng.normal(size=(13, 30, 4)) + y[:, None, None] * times / 8 + 5
    F = np.column_stack([np.ones(13), rng.normal(size=13)])
    data = made.visits(Y, y, times, dose=F[:, 1], family=["a"] * 3 + ["b"] * 4 + ["c"] * 6)
    Y, basis = Y.reshape(13, -1), np.kron(np.eye(k), np.vander(times, degree + 1))
    settings = {"rule": "growth", "k": k, "degree": degree, "lam": lam, "nu": nu, "covariates": ["dose"]}
    held = made.leave_one_out(data, cutoff="balanced", **settings).predictions()

    columns = literal.top_genes(Y[1:], y[1:], k, 4)
    fitted = literal.growth_fit(Y[1:, columns], y[1:], lam, nu, basis, F[1:])
    cutoff = literal.balanced_cutoff(*fitted, F[:1])
    assert held.cutoff[0] == approx(cutoff, abs=1e-6)
    assert same(held.score[0] + cutoff, literal.quadratic(*fitted, Y[:1, columns], F[:1])[0] @ [2, -2])

    columns = literal.top_genes(Y, y, k, 4)
    fitted = literal.growth_fit(Y[:, columns], y, lam, nu, basis, F)
    model = made.fit(data, cutoff="balanced", calibrate=False, **settings)
    joint = rtlda.predict(model, data, together="family").columns["score"][0]
    want = literal.quadratic(*fitted, Y[:3, columns], F[:3]).sum(axis=0) @ [2, -2]
    assert same(joint, want - literal.balanced_cutoff(*fitted, F[:3]))
