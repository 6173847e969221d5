"""The temperature that turns scores into probabilities."""

import literal
import made
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import seeds
from pytest import approx
from scipy import special

from rtlda_cli.data import folds
from rtlda_cli.stages import calibration


def test_temperature_recovers_a_known_scale():
    rng, codes = np.random.default_rng(0), np.arange(4000) % 2
    log_odds = 2 * rng.normal(1 - 2 * codes)
    assert calibration.temperature(np.column_stack([50 * log_odds, 0 * codes]), codes) == approx(50, rel=0.1)
    assert 0 < calibration.temperature(np.array([[9.0, 0], [8, 0], [0, 9], [0, 7]]), np.array([0, 0, 1, 1])) < 100


@given(st.lists(st.integers(3, 30), min_size=2, max_size=4), seeds, st.sampled_from([0.01, 1, 300]))
def test_the_temperature_is_the_slope_of_a_normal_discriminant(sizes, seed, scale):
    y = np.repeat(np.arange(len(sizes)), sizes)
    scores = scale * (np.random.default_rng(seed).normal(size=(len(y), len(sizes))) + 3 * np.eye(len(sizes))[y])
    assert calibration.temperature(scores, y) == approx(literal.temperature(scores, y), rel=1e-5)


@pytest.mark.parametrize("sizes", [(18, 12), (14, 10, 12)])
@pytest.mark.parametrize("arrays_each", [1, 2])
def test_a_models_temperature_comes_from_inner_folds_that_keep_patients_whole(sizes, arrays_each):
    X, y = made.in_order(*made.study(sizes))
    patient, genes = np.arange(len(y)) // arrays_each, literal.top_genes(X, y, 10)
    (fold_of,) = folds.inner(y, patient, 10, 0)
    temperature = literal.temperature(literal.held_out(literal.rtlda, X, y, 10, fold_of), y)
    new = made.study(sizes, seed=1)[0]
    want = special.softmax(literal.rtlda(X[:, genes], y, new[:, genes]) / temperature, axis=1)
    assert made.probabilities(made.fit(X, y, k=10, group=patient), new) == approx(want, abs=1e-5)


def test_recognizing_a_patient_does_not_make_a_model_confident():
    new = made.patients(99).filter(regex="^g")
    confidence = [made.probabilities(made.fit(made.patients(seed), k=50), new).max(axis=1) for seed in range(8)]
    assert np.mean(confidence) < 0.58
