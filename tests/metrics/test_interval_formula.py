"""The exact formula of the interval."""

import made
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import rtlda_cli as rtlda


@pytest.mark.parametrize(("sizes", "effective"), [((30, 20), 20), ((80, 64), 48), ((24, 20, 20), 25.6)])
def test_the_interval_is_clopper_pearson_on_a_reduced_sample_size(sizes, effective):
    found = made.row(made.cross_validate(*made.study(sizes, shift=0.8), k=10, cv=4))
    errors = found["error"] * effective
    fewer = errors if len(sizes) == 2 else errors * (1 - 2 / np.sqrt(sum(sizes)))
    want = stats.beta.ppf(0.025, fewer, effective - fewer + 1), stats.beta.ppf(0.975, errors + 1, effective - errors)
    assert found["interval"] == approx(want)


def test_the_interval_with_no_errors():
    found = made.row(made.cross_validate(*made.study((9, 9, 9), shift=9), k=10, cv=3))
    assert found["interval"] == [0, approx(1 - 0.025 ** (1 / 10.8))]


@pytest.mark.parametrize(("priors", "ceiling"), [("equal", 0.55), ("0=0.001,1=0.999", 0.8)])
def test_two_class_intervals_stop_at_chance_unless_priors_can_do_worse(priors, ceiling):
    found = made.row(made.cross_validate(*made.noise(0, (30, 10)), k=10, cv=4, priors=priors))
    assert found["interval"][1] == approx(ceiling)


def test_the_interval_on_leukemia():
    found = made.row(made.leave_one_out(rtlda.load_dataset("leukemia"), k=500))
    assert found["interval"] == approx([0.005, 0.210], abs=5e-4)
