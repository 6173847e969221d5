"""Ridge-type LDA against its dense formula."""

import literal
import made
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import contrasts, same, seeds

import rtlda_cli as rtlda


@given(st.integers(2, 4), seeds)
def test_rtlda_over_several_k(classes, seed):
    X, y = made.study([7, 12, 5, 9][:classes], 70, seed=seed)
    predictions = made.cross_validate(X, y, k=[3, 40, 70, 35], cv=4, seed=seed).predictions()
    assert list(predictions.k.unique()) == [3, 40, 70, 35]
    for k, own in predictions.groupby("k"):
        want = literal.held_out(literal.rtlda, X, y, k, own.fold.to_numpy())
        assert same(made.class_scores(own), contrasts(want))


@pytest.mark.parametrize("k", [5, 40])
def test_a_fitted_model_and_its_gene_weights(k):
    X, y = made.study((9, 14))
    new, genes = made.study(seed=1)[0], literal.top_genes(X, y, k)
    want = literal.rtlda(X[:, genes], y, new[:, genes]) @ [1, -1]
    assert same(rtlda.predict(made.fit(X, y, k=k), new, any_scale=True).columns["score"], want)

    weights = made.cross_validate(X, y, k=k, cv=2).stability().weight[:k].to_numpy()
    assert same((new - new[0])[:, genes] @ weights, want - want[0])
