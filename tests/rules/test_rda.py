"""Regularized discriminant analysis against its dense formula."""

import literal
import made
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import contrasts, same, seeds

import rtlda_cli as rtlda


@given(
    st.integers(2, 3),
    seeds,
    st.sampled_from([1, 4, 25, 90]),
    st.sampled_from([0, 0.3, 1]),
    st.sampled_from([0.05, 0.5, 1]),
)
def test_rda(classes, seed, k, lam, nu):
    X, y = made.study([7, 12, 6][:classes], 90, seed=seed)
    predictions = made.cross_validate(X + 1e3, y, k=k, cv=3, rule="rda", lam=lam, nu=nu).predictions()
    want = literal.held_out(literal.rda, X, y, k, predictions.fold.to_numpy(), lam=lam, nu=nu)
    assert same(made.class_scores(predictions, scale=2), contrasts(want))
    if classes > 2:
        assert same(predictions.filter(like="score_").to_numpy(), want)


@pytest.mark.parametrize("lam", [0, 0.5])
def test_no_shrinkage_works_for_few_genes_and_is_refused_for_many(lam):
    X, y = made.study()
    genes = literal.top_genes(X, y, 3)
    settings = {"rule": "rda", "lam": lam, "nu": 0, "calibrate": False}
    found = rtlda.predict(made.fit(X, y, k=3, **settings), X).columns["score"]
    assert same(found, literal.rda(X[:, genes], y, X[:, genes], lam, 0) @ [2, -2])
    with pytest.raises(rtlda.RtldaError, match="singular"):
        made.fit(X, y, k=21, **settings)
