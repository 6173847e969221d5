"""Preprocessing and selection."""

import made
import numpy as np
import pytest
from pytest import approx

import rtlda_cli as rtlda

RAW = np.array([[50, 110, 200, 100, 20], [501, 600, 1000, 20000, 120], [300, 611, 900, 300, 60.0]])


def standardized(values):
    return (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, ddof=1, keepdims=True)


def test_dudoit_bounds_are_strict():
    data = rtlda.preprocess(RAW)
    assert data.genes == ["2", "4"]
    assert list(data.steps[0].kept.values()) == [5, 3, 2]
    assert data.values == approx(standardized(np.log10(RAW.clip(100, 16000)[:, [1, 3]])))


def test_genepattern_bounds_are_inclusive():
    assert rtlda.preprocess(RAW, preset="genepattern").values == approx(standardized(np.log2(RAW)))


def test_each_flag_overrides_its_preset():
    data = rtlda.preprocess(RAW, floor="none", ceiling=900, min_fold=1, min_range=0, log=2, standardize="genes")
    assert data.values == approx(standardized(np.log2(RAW.clip(None, 900)).T).T)


def test_counts():
    counts = np.random.default_rng(0).poisson(np.logspace(-1, 5, 50), size=(20, 50)).astype(float)
    counts[:, 0] = np.arange(20) == 0
    kept = counts[:, (counts / counts.sum(axis=1, keepdims=True) >= 1e-6).sum(axis=0) >= 2]
    want = standardized(np.log2(1 + 1e6 * kept / kept.sum(axis=1, keepdims=True)))
    assert kept.shape[1] < 50
    assert rtlda.preprocess(counts, preset="counts").values == approx(want)
    with pytest.raises(rtlda.RtldaError, match="preset='counts'"):
        rtlda.preprocess(counts, preset="dudoit")
    assert "preprocess was skipped" in rtlda.evaluate(counts, [0, 1] * 10).warnings[0]


@pytest.mark.parametrize(
    ("values", "cure"),
    [
        (made.X, "preset='logged'"),
        (2 ** (made.X - 7), "preset='none' log=2"),
        (made.X * 1e6, "ceiling='none'"),
    ],
)
def test_dudoit_refuses_what_it_would_destroy(values, cure):
    with pytest.raises(rtlda.RtldaError, match=cure):
        rtlda.preprocess(values, preset="dudoit")


def test_negative_intensities_are_fine_but_have_no_log():
    raw = 2**made.X * 4 - 300
    assert raw.min() < 0 < len(rtlda.preprocess(raw).genes)
    with pytest.raises(rtlda.RtldaError, match="floor="):
        rtlda.preprocess(raw, preset="none", log=2)


def test_missing_values_are_imputed_or_dropped_and_reported():
    X = made.X.copy()
    X[0, 0] = X[:6, 1] = X[8, 2:] = np.nan
    data = rtlda.preprocess(X, preset="none")
    assert (len(data.samples), len(data.genes)) == (8, 29)
    assert data.values[0, 0] == np.median(X[1:8, 0])
    assert [note.split(",")[0][:16] for note in data.notes] == [
        "Dropped 1 gene",
        "Dropped 1 sample",
        "Filled 1 missing",
    ]
    assert np.isnan(X[0, 0])


def test_bw_ranks_separating_constants_first_and_constants_last():
    X = np.array([[0.1, 1, 1, 0.3], [0.1, 2, 2, 0.3], [0.1, 3, 3, 0.3], [0.1, 5, 5, 0.7], [0.1, 7, 7, 0.7]])
    data = rtlda.select(X, list("aaabb"), k=9)
    assert list(data.shown) == [3, 1, 2, 0]
    assert data.selection.ratios == approx([np.inf, 4.8, 4.8, 0])
    assert "all 4 genes" in data.notes[-1]


def test_preprocess_after_select_is_refused():
    with pytest.raises(rtlda.RtldaError, match="cannot follow select"):
        rtlda.preprocess(rtlda.select(*made.study(), k=5), preset="none")


@pytest.mark.parametrize("rule", ["rtlda", "rda", "blend"])
@pytest.mark.parametrize("k", [1, 3, 999])
def test_constant_genes_give_finite_output(rule, k):
    X, y = made.study((5, 4), 6)
    X[:, 0], X[:, 1:3] = y, 0.1
    (result,) = rtlda.evaluate(X, y, k=k, rule=rule, cv=4).results
    assert np.isfinite([*result.held.scores.ravel(), *result.epmc, result.brier]).all()
    assert k > 1 or result.error == 0
    assert np.isfinite(rtlda.evaluate(np.ones((9, 4)), y, k=k, rule=rule, cv=2).results[0].held.scores).all()


@pytest.mark.parametrize("rule", ["rtlda", "rda", "blend"])
def test_scaling_or_shifting_changes_no_call(rule):
    X, y = made.study()
    a, b, c = (rtlda.evaluate(v, y, k=10, cv=5, rule=rule).results[0].held.calls[0] for v in (X, X * 1e6, X + 1e6))
    assert list(a) == list(b) == list(c)


def test_one_unlogged_array_among_logged_ones_is_the_one_that_is_named():
    X = np.random.default_rng(0).normal(8, 2, (12, 300))
    X[4] = 2 ** X[4]
    with pytest.raises(rtlda.RtldaError, match="Sample 5: most others .* were logged"):
        rtlda.preprocess(X, preset="dudoit", floor=100)
