"""A cohort's measures against scikit-learn's, and their intervals against the truth."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from rtlda_cli.metrics import interval
from rtlda_cli.metrics.calibration import calibration
from rtlda_cli.metrics.cohort import as_cohort, cohort_measures


def draw(rng, sizes, arrays=1, classes=None):
    """A patient's arrays share nearly all of their noise."""
    classes = classes or len(sizes)
    patient = np.arange(sum(sizes)).repeat(arrays)
    y = np.repeat(np.arange(len(sizes)), sizes)[patient]
    scores = 1.2 * np.eye(classes)[y] + rng.normal(size=(sum(sizes), classes))[patient]
    return 2 * (scores + rng.normal(0, 0.2, scores.shape)), y, patient


def measure(scores, y, patient, positive=1):
    return cohort_measures(as_cohort(scores, y, patient), softmax(scores, 1), list("abcd")[: scores.shape[1]], positive)


@pytest.mark.parametrize("positive", [0, 1])
def test_two_classes_agree_with_scikit_learn(positive):
    scores, y, patient = draw(np.random.default_rng(0), [50, 20])
    found, true, called = measure(scores, y, patient, positive), y == positive, scores.argmax(1) == positive
    p = softmax(scores, 1)[:, positive]
    expected = {
        "error": metrics.zero_one_loss(true, called),
        "balanced_error": 1 - metrics.balanced_accuracy_score(true, called),
        "sensitivity": metrics.recall_score(true, called),
        "specificity": metrics.recall_score(~true, ~called),
        "ppv": metrics.precision_score(true, called),
        "npv": metrics.precision_score(~true, ~called),
        "auc": metrics.roc_auc_score(true, p),
        "brier": metrics.brier_score_loss(true, p),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["confusion"] == metrics.confusion_matrix(y, scores.argmax(1)).tolist()
    fit = LogisticRegression(C=1e12, tol=1e-12).fit(np.log(p / (1 - p))[:, None], true)
    assert found["calibration"] == pytest.approx({"slope": fit.coef_[0, 0], "intercept": fit.intercept_[0]}, abs=1e-5)


@pytest.mark.parametrize("classes", [3, 4])
def test_three_classes_of_the_models_agree_with_plain_fits(classes):
    scores, y, patient = draw(np.random.default_rng(1), [30, 20, 25], classes=classes)
    found, calls = measure(scores, y, patient), scores.argmax(1)
    assert 1 - found["balanced_error"] == pytest.approx(
        metrics.recall_score(y, calls, labels=[0, 1, 2], average="macro")
    )
    pairs = [(a, b, np.isin(y, [a, b])) for a, b in combinations(range(3), 2)]
    areas = [metrics.roc_auc_score(y[own] == a, scores[own, a] - scores[own, b]) for a, b, own in pairs]
    assert found["auc"] == pytest.approx(np.mean(areas))
    best = minimize(lambda t: metrics.log_loss(y, softmax(t[0] * scores[:, :3] + [t[1], t[2], 0], 1)), np.zeros(3)).x
    assert found["calibration"] == pytest.approx({"slope": best[0], "intercept": best[2] - best[1] / 2}, abs=1e-3)


@pytest.mark.parametrize("p", [[0.6, 0.7, 0.8, 0.9], [0.9, 0.8, 0.2, 0.1], [0.5] * 4, [0, 0, 1, 1], [0.1, 0.5, 0.5, 1]])
def test_separated_classes_have_no_calibration(p):
    found = calibration(np.array([0, 0, 1, 1]), np.column_stack([1 - np.array(p), p]), 1)
    assert found == {"slope": None, "intercept": None}


def test_the_brier_interval_of_certain_calls_is_binomial():
    for wrong in (0, 3, 20):
        losses = (np.arange(20) < wrong).astype(float)
        found = interval.bounded_mean(losses.repeat(2), np.arange(20).repeat(2), 20)
        assert found == pytest.approx(interval.binomial(wrong / 20, 20))


def test_doubt_in_the_boundary_widens_a_rate():
    for rate in (0, 0.3, 1):
        bounds = interval.binomial(rate, 20)
        assert interval.with_boundary_doubt(bounds, rate, 1e-9) == pytest.approx(bounds)
    rng = np.random.default_rng(3)
    rates = (rng.normal(1, 1, (400, 200)) > rng.normal(0, 0.3, (400, 1))).mean(axis=1)
    bounds = [interval.with_boundary_doubt(interval.binomial(rate, 200), rate, 0.3) for rate in rates]
    assert 0.93 <= np.mean([low <= rates.mean() <= high for low, high in bounds]) <= 0.99


@pytest.mark.parametrize("arrays", [1, 4])
def test_cohort_intervals_cover(arrays):
    rng = np.random.default_rng(2)
    truth = measure(*draw(rng, [60_000, 30_000]))
    cohorts = [measure(*draw(rng, [20, 10], arrays))["intervals"] for _ in range(300)]
    for name in truth["intervals"]:
        assert np.mean([found[name][0] <= truth[name] <= found[name][1] for found in cohorts]) >= 0.93, name
        assert np.mean([np.ptp(found[name]) for found in cohorts]) < 0.6, name
