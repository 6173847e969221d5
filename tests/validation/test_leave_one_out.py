"""The closed form of leave-one-out against the literal refit."""

import literal
import made
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from made import contrasts, same


@given(made.awkward_studies(least=3), st.sampled_from([0.05, 3.0]))
def test_closed_form_equals_the_literal_refit(case, ridge):
    X, y, k = case
    assume(np.ptp(X) < 100)  # the dense inverse itself loses digits beyond that
    predictions = made.leave_one_out(X, y, k=k, ridge=ridge, group="none").predictions()
    want = literal.held_out(literal.rtlda, X, y, k, np.arange(len(y)), ridge=ridge)
    assert same(made.class_scores(predictions), contrasts(want))


@given(made.awkward_studies(), st.booleans())
def test_closed_form_equals_the_plain_loop(case, one_pair):
    X, y, k = case
    fold_of = np.arange(len(y)) % (len(y) - one_pair)
    # The closed form serves a single repeat, so giving the same folds twice runs the plain loop.
    fast = made.on_folds(X, y, k=k, folds=fold_of, group="none")
    slow = made.on_folds(X, y, k=k, folds=np.column_stack([fold_of, fold_of]), group="none")
    assert np.isfinite(fast.predictions().score).all()
    assert fast.stability()[["gene", "stability"]].equals(slow.stability()[["gene", "stability"]])
    assert same(fast.predictions().score.to_numpy(), slow.predictions().score.to_numpy()[: len(y)])


@pytest.mark.parametrize("sizes", [(4, 4), (12, 3), (9, 9)])
def test_genes_that_hang_on_one_sample_are_chosen_as_a_refit_chooses_them(sizes):
    y = np.repeat([0, 1], sizes)
    X = 50 * np.random.default_rng(0).standard_t(2, size=(len(y), 150))
    for k in (3, 20, 100):
        want = literal.held_out(literal.rtlda, X, y, k, np.arange(len(y)))
        assert same(made.class_scores(made.leave_one_out(X, y, k=k, group="none").predictions()), contrasts(want))
