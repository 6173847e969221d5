"""The size of a validation, against the interval that `validate` reports."""

import json

import numpy as np
import pytest
from pytest import approx
from scipy.stats import binom

import rtlda_cli as rtlda
from rtlda_cli.metrics.interval import binomial


def clears(size, bound):
    """For each number of right calls."""
    return np.array([binomial(right / size, size)[0] > bound for right in range(size + 1)])


def power_of(size, rate, bound):
    return binom.pmf(np.arange(size + 1), size, rate) @ clears(size, bound)


@pytest.mark.parametrize(("rate", "bound", "power"), [(0.9, 0.8, 0.8), (0.7, 0.5, 0.9), (0.99, 0.9, 0.8)])
def test_the_power_is_that_of_simulated_studies_and_stays(rate, bound, power):
    (row,) = rtlda.plan(sensitivity=rate, at_least=bound, power=power)["rates"]
    size, passed = row["needed"], clears(row["needed"], bound)
    assert passed[np.random.default_rng(0).binomial(size, rate, 40_000)].mean() == approx(row["power"], abs=0.006)
    assert row["right"] == passed.argmax()
    assert power_of(size - 1, rate, bound) < power <= min(power_of(size + more, rate, bound) for more in range(15))


def test_the_rarer_kind_sets_the_number_to_enrol(sh):
    line = "rtlda plan --sensitivity 0.9 --specificity 0.8 --at-least 0.8,0.7"
    found = json.loads(sh(f"{line} --prevalence 0.2 --format json").stdout)
    assert found["controls"] == rtlda.plan(specificity=0.8, at_least=0.7)["patients"]
    assert found["patients"] == 5 * found["cases"]
    assert rtlda.plan(specificity=0.8, at_least=0.7, prevalence=0.9)["patients"] == 10 * found["controls"]
    assert f"needs {found['cases']} cases and {found['controls']} controls" in sh(line).stdout


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"sensitivity": None}, "that you expect"),
        ({"sensitivity": 90}, "below 1"),
        ({"at_least": 0.9}, "No study"),
        ({"at_least": 0.8999}, "over 50,000 cases"),
        ({"at_least": [0.8, 0.7]}, "one for each"),
        ({"power": 1}, "below 1"),
        ({"prevalence": float("nan")}, "above 0"),
        ({"prevalence": 1e-320}, "takes over"),
    ],
)
def test_impossible_requests(settings, problem):
    with pytest.raises(rtlda.RtldaError, match=problem):
        rtlda.plan(**{"sensitivity": 0.9, "at_least": 0.8} | settings)
