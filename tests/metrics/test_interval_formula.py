"""The exact formulas of the intervals."""

import made
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import rtlda_cli as rtlda
from rtlda_cli.metrics import beta, interval
from rtlda_cli.metrics.held_out import HeldOut
from rtlda_cli.metrics.measures import Measures


def bounds(rate, trials, folds, classes=2):
    wrong = rate * trials
    fewest = wrong * (1 - 1 / folds) - classes / 4
    low = stats.beta.ppf(0.025, fewest, trials - fewest + 1) if fewest > 0 else 0
    return np.array([low, stats.beta.ppf(0.975, wrong + 0.5, trials - wrong + 0.5)])


def cohort(sizes, wrong, arrays_each=1):
    """Two classes, of which the first `wrong` patients are misclassified."""
    codes = np.repeat([0, 1], sizes)
    calls = codes ^ np.concatenate([np.arange(size) < errors for size, errors in zip(sizes, wrong)])
    patient = np.arange(len(codes)).repeat(arrays_each)
    held = HeldOut(np.eye(2)[calls][None, patient], codes[patient], patient, np.zeros((1, len(patient)), dtype=int))
    return Measures(held, held, positive=1)


@given(st.floats(-9, 4), st.floats(-0.3, 4))
def test_beta_quantiles_are_scipys(log_a, log_b):
    a, b = 10**log_a, 10**log_b
    assert beta.lower_quantile(0.025, a, b) == approx(stats.beta.ppf(0.025, a, b), rel=1e-6, abs=1e-12)


@pytest.mark.parametrize(
    ("sizes", "scheme", "folds", "trials"),
    [
        ((30, 20), {"cv": 4, "repeats": 3}, 4, 0.9 * 50),
        ((30, 20), {"cv": 4}, 4, 0.6 * 50),
        ((30, 20), {"loo": True}, 20, 0.4 * 50),
        ((80, 64), {"cv": 4}, 4, 0.6 * 120),
        ((24, 20, 20), {"cv": 4}, 4, 0.6 * 64),
    ],
)
def test_the_interval_is_a_pair_of_beta_quantiles_on_a_reduced_sample_size(sizes, scheme, folds, trials):
    found = made.row(rtlda.evaluate(*made.study(sizes, shift=0.8), k=10, cutoff="priors", **scheme))
    assert found["interval"] == found["intervals"]["error"] == approx(bounds(found["error"], trials, folds, len(sizes)))


def test_each_measure_counts_the_patients_that_it_rests_on():
    found = made.row(made.cross_validate(*made.study((60, 30), shift=0.8), k=10, cv=4, positive="1"))
    for name, patients in {"sensitivity": 30, "specificity": 60, "auc": 0.7 * 3 / (1 / 60 + 1 / 30)}.items():
        assert found["intervals"][name] == approx(1 - bounds(1 - found[name], 0.6 * patients, 4)[::-1])


def test_the_balanced_error_is_less_sure_when_the_small_class_has_the_errors():
    sizes = np.array([90, 10])
    assert interval.patients_in_mean(np.array([0.5, 0.5]), sizes) == approx(36)
    p = np.array([0.5 / 91, 4.5 / 11])
    want = p.mean() * (1 - p.mean()) / (p * (1 - p) / sizes / 4).sum()
    assert interval.patients_in_mean(np.array([0, 0.4]), sizes) == approx(want) and want < 30


@pytest.mark.parametrize(("priors", "ceiling"), [("equal", 0.58), ("0=0.001,1=0.999", 0.83)])
def test_intervals_stop_near_chance_unless_priors_can_do_worse(priors, ceiling):
    found = made.row(made.cross_validate(*made.noise(0, (15, 5)), k=10, cv=4, priors=priors))
    assert found["interval"][1] == approx(ceiling)


@pytest.mark.parametrize("arrays_each", [1, 3])
@pytest.mark.parametrize("wrong", [(0, 0), (3, 5), (30, 12)])
def test_a_cohort_gets_exact_binomial_intervals_on_its_patients(wrong, arrays_each):
    found = cohort((30, 12), wrong, arrays_each).intervals
    counts = {"error": (sum(wrong), 42), "sensitivity": (12 - wrong[1], 12), "specificity": (30 - wrong[0], 30)}
    for name, (hits, patients) in counts.items():
        assert found[name] == approx(tuple(stats.binomtest(hits, patients).proportion_ci()))
