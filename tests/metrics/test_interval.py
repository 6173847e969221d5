"""What the interval for the true error must do, whatever its formula."""

import made
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import rtlda_cli as rtlda


@pytest.mark.parametrize(("sizes", "shift"), [((15, 15), 0), ((25, 10), 1), ((8, 8, 8, 8), 0), ((16, 8, 8, 6), 1)])
def test_the_interval_covers_the_true_error(sizes, shift):
    covered = []
    for seed in range(40):
        X, y = made.study([30 * size for size in sizes], 100, shift, seed)
        low, high = made.cross_validate(X[::30], y[::30], k=20, cv=5).results[0].interval
        calls = rtlda.predict(made.fit(X[::30], y[::30], k=20, calibrate=False), X, any_scale=True).columns["predicted"]
        covered.append(low <= np.mean(np.delete(np.array(calls, dtype=int) != y, np.s_[::30])) <= high)
    assert np.mean(covered) >= 0.9


def test_the_interval_counts_patients_and_not_their_arrays():
    X, y = made.study((10, 10), shift=1.5)
    patient = np.arange(20).repeat(5)
    arrays = X[patient] + 0.3 * np.random.default_rng(0).normal(size=(100, 60))
    grouped, ungrouped = (
        made.row(made.on_folds(arrays, y[patient], k=10, folds=patient % 5, group=group)) for group in (patient, "none")
    )
    assert grouped["confusion"] == ungrouped["confusion"]
    assert np.ptp(grouped["interval"]) > 1.5 * np.ptp(ungrouped["interval"])


def test_repeating_the_same_folds_does_not_narrow_the_interval():
    X, y = made.study()
    fold_of = np.arange(22) % 4
    once = made.row(made.on_folds(X, y, k=10, folds=fold_of))
    thrice = made.row(made.on_folds(X, y, k=10, folds=np.column_stack([fold_of] * 3)))
    assert thrice["interval"] == approx(once["interval"])


@given(made.seeds, st.sampled_from([(2, 2), (5, 5), (12, 3), (4, 4, 3)]), st.sampled_from([0, 1, 9]), st.booleans())
def test_every_interval_contains_its_estimate(seed, sizes, shift, loo):
    found = made.row(rtlda.evaluate(*made.study(sizes, shift=shift, seed=seed), k=5, loo=loo, cutoff="priors"))
    assert set(found["intervals"]) == {"error", "balanced_error", "sensitivity", "specificity", "auc"}
    for name, (low, high) in found["intervals"].items():
        assert 0 <= low <= found[name] <= high <= 1 and low < high
