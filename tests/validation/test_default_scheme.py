"""Repeated stratified folds, sized by the study."""

import made
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import rtlda_cli as rtlda


@pytest.mark.parametrize(
    ("sizes", "folds", "repeats"),
    [((2, 2), 2, 12), ((5, 5), 5, 5), ((12, 10), 10, 3), ((40, 2), 5, 5), ((47, 25), 6, 4), ((300, 200), 6, 1)],
)
def test_the_size_of_the_study_sets_the_folds(sizes, folds, repeats):
    found = rtlda.evaluate(*made.study(sizes, 10)).predictions()
    assert (found.fold.max(), found.repeat.max()) == (folds, repeats)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 5)), min_size=4, max_size=14))
def test_the_default_takes_whatever_leave_one_out_takes(rows):
    y, groups = np.array(rows).T
    X = np.random.default_rng(0).normal(size=(len(y), 6))
    try:
        rtlda.evaluate(X, y, group=groups, loo=True)
    except rtlda.RtldaError:
        return
    assert np.isfinite(rtlda.evaluate(X, y, group=groups).predictions().score).all()


@pytest.mark.parametrize("loo", [False, True])
def test_a_study_of_five_and_five_reports_about_its_true_error(loo):
    reported, true = [], []
    for seed in range(50):  # one study's report is off by 0.17
        X, y = made.study((105, 105), 500, shift=0.6, seed=seed, marked=30)
        reported.append(rtlda.evaluate(X[::21], y[::21], k=50, loo=loo, repeats=None if loo else 2).results[0].error)
        calls = rtlda.predict(rtlda.fit(X[::21], y[::21], k=50), X, any_scale=True).columns["predicted"]
        true.append(np.delete(np.array(calls, dtype=int) != y, np.s_[::21]).mean())
    assert 0.15 < np.mean(true) < 0.4
    assert np.mean(reported) == approx(np.mean(true), abs=0.08)


def test_the_formulas_bring_the_papers_cutoff_unless_told_otherwise():
    assert rtlda.evaluate(*made.study(), epmc="hyodo").to_dict()["cutoff"] == "priors"
    with pytest.raises(rtlda.RtldaError, match="cutoff='priors'"):
        rtlda.evaluate(*made.study(), epmc="hyodo", cutoff="corrected")
