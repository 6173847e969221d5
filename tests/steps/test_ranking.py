"""Genes are ranked by their BW ratio, with ties in the table's order."""

import literal
import made
import numpy as np
from hypothesis import given
from pytest import approx
from scipy import stats

import rtlda_cli as rtlda


def test_ties_follow_the_original_order_after_select(tmp_path):
    X, y = made.study((9, 8), 200, seed=5)
    X = np.maximum(X, 1.8)
    rtlda.write(rtlda.select(X, y, k=40), tmp_path / "t.tsv")
    piped, direct = made.leave_one_out(rtlda.read(tmp_path / "t.tsv")), made.leave_one_out(X, y, k=40)
    assert list(piped.predictions().score) == approx(list(direct.predictions().score))


@given(made.awkward_studies(classes=3))
def test_genes_are_ranked_as_the_literal_ratios_rank_them(case):
    X, y, k = case
    genes = made.cross_validate(made.frame(X), y, k=k, cv=2, group="none").stability()
    assert list(genes.gene[:k]) == [f"g{j + 1}" for j in literal.top_genes(X, y, k)]


def test_the_reported_ratio_is_between_over_within():
    X, y = made.study((9, 5, 7))
    X[:, -1] += 1000 * y  # so well separated that the quick sums lose their digits
    genes = made.cross_validate(made.frame(X), y, cv=2).stability()
    f = stats.f_oneway(*(made.frame(X)[genes.gene][y == c] for c in range(3))).statistic
    assert list(genes.bw) == approx(f * (3 - 1) / (21 - 3))


def test_a_genes_sums_of_squares_add_up_over_its_visits():
    values, y = np.random.default_rng(0).normal(size=(12, 30, 3)), np.arange(12) % 2
    model = made.fit(made.visits(values, y, range(3)), rule="growth", k=8, lam=1, nu=1, calibrate=False)
    columns = literal.top_genes(values.reshape(12, 90), y, 8, width=3)
    assert model.genes == [f"g{column // 3 + 1}" for column in columns[::3]]
