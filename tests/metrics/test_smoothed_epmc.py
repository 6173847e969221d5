"""The exact formula of the smoothed EPMC."""

import literal
import made
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import rtlda_cli as rtlda


@pytest.mark.parametrize("sizes", [(20, 11), (14, 9, 11)])
def test_held_out_margins_are_counted_through_a_normal_kernel(sizes):
    X, y = made.study(sizes)
    evaluation = made.cross_validate(X, y, k=10, cv=4, epmc="smoothed")
    margins = literal.margins(made.class_scores(evaluation.predictions()), y)
    for c, own in enumerate(made.row(evaluation)["by_class"].values()):
        m = margins[y == c]
        centre, spread = np.median(m), stats.median_abs_deviation(m, scale="normal")
        want = stats.norm.cdf(0, centre + np.sqrt(0.75) * (m - centre), spread / 2).mean()
        assert own["epmc"] == approx(want, rel=1e-4)


def test_the_smoothed_epmc_on_leukemia(expected):
    for want in expected("leukemia")["table5"]:
        found = made.row(made.leave_one_out(rtlda.load_dataset("leukemia"), k=want["k"], epmc="smoothed"))
        assert [own["epmc"] for own in found["by_class"].values()] == approx(want["epmc_smoothed"], abs=1e-9)


def test_margins_with_no_spread_are_counted_as_they_are():
    X, y = np.repeat([0.0, 1, 1, 0], [8, 2, 6, 2])[:, None], np.repeat([0, 1], [10, 8])
    found = made.row(made.on_folds(X, y, folds=np.arange(18) % 2, epmc="smoothed"))
    assert [own["epmc"] for own in found["by_class"].values()] == approx([2 / 10, 2 / 8])
