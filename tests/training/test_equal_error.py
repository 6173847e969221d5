"""The cutoff that evens the class errors."""

import made
import numpy as np
import pytest
from pytest import approx

from rtlda_cli.stages import cutoffs


def test_equal_error_evens_what_the_report_points_out():
    X, y = made.study((60, 15), 500, shift=0.45, marked=60)
    plain, even = (made.cross_validate(X, y, cv=5, repeats=2, cutoff=cutoff) for cutoff in ("priors", "equal-error"))
    assert np.ptp(made.class_errors(plain)) > 0.4 and "cutoff='equal-error'" in plain.to_dict()["notes"][-1]
    assert np.ptp(made.class_errors(even)) < 0.15


@pytest.mark.parametrize("bias", [[2, 0], [2, 0, -1], [0, 3, -1, 1]])
def test_equal_error_takes_away_a_known_bias(bias):
    classes = len(bias)
    y = np.repeat(np.arange(classes), [900, 400, 600, 500][:classes])
    scores = np.random.default_rng(0).normal(size=(len(y), classes)) + 1.5 * np.eye(classes)[y] + bias
    offsets = cutoffs.equal_error(scores, y, classes)
    assert offsets == approx(np.mean(bias) - np.array(bias), abs=0.15)
    wrong = (scores + offsets).argmax(axis=1) != y
    assert np.ptp([wrong[y == c].mean() for c in range(classes)]) < 0.025


def test_equal_error_evens_three_classes_in_new_samples():
    X, y = made.study((800, 300, 150), 300, shift=0.4, marked=60)
    new = np.arange(len(y)) % 10 > 0

    def spread(cutoff):
        wrong = made.probabilities(made.fit(X[~new], y[~new], cutoff=cutoff), X).argmax(axis=1) != y
        return np.ptp([wrong[new & (y == c)].mean() for c in range(3)])

    assert spread("equal-error") < spread("priors") / 2


def test_the_cutoff_is_midway_between_classes_that_do_not_overlap():
    scores = np.outer([9.0, 10, 11, 3, 4, 5], [1, 0])
    assert cutoffs.equal_error(scores, np.repeat([0, 1], 3), 2) == approx([-3.5, 3.5], abs=0.01)
