"""The exact formula of the smoothed EPMC."""

import literal
import made
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import rtlda_cli as rtlda
from rtlda_cli.metrics import epmc


@pytest.mark.parametrize("sizes", [(20, 11), (14, 9, 11)])
def test_held_out_margins_are_counted_through_a_normal_kernel(sizes):
    X, y = made.study(sizes)
    rng = np.random.default_rng(0)
    evaluation = made.cross_validate(X, y, k=10, cv=4, epmc="smoothed")
    margins = literal.margins(made.class_scores(evaluation.predictions()), y)
    for c, own in enumerate(made.row(evaluation)["by_class"].values()):
        m = margins[y == c]
        centre, spread = np.median(m), stats.median_abs_deviation(m, scale="normal")
        # Draw the median and the spread that the samples leave plausible.
        spreads = spread * np.exp(rng.normal(0, 1.17 / np.sqrt(len(m)), (20_000, 1)))
        centres = rng.normal(centre, spreads * np.sqrt(np.pi / 2 / len(m)))
        want = stats.norm.cdf(0, centres + np.sqrt(0.75) * (m - centre) * spreads / spread, spreads / 2).mean()
        assert own["epmc"] == approx(want, rel=0.03)


def test_a_few_margins_that_happen_to_agree_do_not_promise_no_errors():
    margins = np.array([1.2, 1.6, 2, 2.4, 2.8])
    scores, codes = np.column_stack([np.r_[margins, -margins], np.zeros(10)]), np.repeat([0, 1], 5)
    assert epmc.smoothed(scores, codes).max() < 0.001
    assert epmc.smoothed(scores, codes, patients=np.array([5, 5])).min() > 0.01


def test_the_smoothed_epmc_on_leukemia(expected):
    for want in expected("leukemia")["table5"]:
        found = made.row(made.leave_one_out(rtlda.load_dataset("leukemia"), k=want["k"], epmc="smoothed"))
        assert [own["epmc"] for own in found["by_class"].values()] == approx(want["epmc_smoothed"], abs=1e-9)


def test_margins_with_no_spread_are_counted_as_they_are():
    X, y = np.repeat([0.0, 1, 1, 0], [8, 2, 6, 2])[:, None], np.repeat([0, 1], [10, 8])
    found = made.row(made.on_folds(X, y, folds=np.arange(18) % 2, epmc="smoothed"))
    assert [own["epmc"] for own in found["by_class"].values()] == approx([2 / 10, 2 / 8])
