"""The permutation test of the whole procedure."""

import literal
import made
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rtlda_cli.validation import permutation


@pytest.mark.parametrize("make", [lambda seed: made.noise(seed, (8, 6), 30), lambda seed: (made.patients(seed), None)])
def test_permutation_p_values_are_uniform(make):
    found = [made.cross_validate(*make(seed), k=5, cv=2, permutations=11, seed=seed) for seed in range(60)]
    p = [evaluation.results[0].p_value for evaluation in found]
    assert stats.chisquare(np.histogram(p, np.linspace(0.01, 1.01, 5))[0]).pvalue > 0.01


def test_a_real_signal_gets_the_smallest_p_value():
    assert made.row(made.leave_one_out(*made.study(shift=3), k=5, permutations=99))["p_value"] == 0.01


@given(st.integers(0, 1000))
def test_shuffles_respect_groups(seed):
    groups, codes = np.array([0, 0, 1, 1, 2, 2, 2, 3, 4, 4]), np.array([0, 1, 0, 1, 0, 0, 0, 1, 1, 1])
    new = codes[permutation.shuffle(codes, groups, np.random.default_rng(seed))]
    assert new[:2].sum() == new[2:4].sum() == 1
    assert new[4] == new[5] == new[6] and new[8] == new[9]
    assert new[4] + new[7] + new[8] == 2


def statistic(X, y, fold_of):
    """Lower is better: the balanced error, with ties broken by the mean margin."""
    scores = literal.held_out(literal.rtlda, X, y, 3, fold_of)
    margins = literal.margins(scores, y)
    mean = np.mean([margins[y == c].mean() for c in np.unique(y)]) / np.abs(margins).mean()
    return round(literal.balanced_error(scores, y), 9), round(-mean, 9)


@pytest.mark.parametrize(("sizes", "shift", "n_folds"), [((4, 4), 2, 8), ((4, 4), 2, 3), ((7, 4), 0.5, 3)])
def test_the_p_value_equals_that_of_refitting_every_shuffle_in_full(sizes, shift, n_folds):
    """With a strong signal most shuffles are stopped early, which must change nothing."""
    X, y = made.in_order(*made.study(sizes, 8, shift=shift, seed=1))
    samples = np.arange(len(y))
    fold_of, as_good = samples % n_folds, 1
    observed = statistic(X, y, fold_of)
    for index in range(200):
        source = permutation.shuffle(y, samples, np.random.default_rng([0, 1, index]))
        as_good += statistic(X, y[source], fold_of[source]) <= observed
    assert 1 < as_good < 200
    assert made.row(made.on_folds(X, y, k=3, folds=fold_of, permutations=200))["p_value"] == as_good / 201
