"""The blend against its dense version, and its estimate of each gene's signal."""

import literal
import made
import numpy as np
import pandas as pd
import pytest
from made import contrasts, same

import rtlda_cli as rtlda
from rtlda_cli.rules import blend


@pytest.mark.parametrize("sizes", [(7, 12), (7, 12, 6)])
@pytest.mark.parametrize("k", [3, 20, 60, 100, 170])
def test_the_blend_equals_its_literal_version(sizes, k):
    X, y = made.study(sizes, 170, seed=k)
    X = X * np.linspace(0.5, 2, 170) + 7
    predictions = made.cross_validate(X, y, rule="blend", k=k, cv=2).predictions()
    want = literal.held_out(literal.blend, X, y, k, predictions.fold.to_numpy())
    assert same(made.class_scores(predictions), contrasts(want))


def test_a_fitted_blend_of_every_size_equals_its_literal_version():
    X, y = made.study((6, 8), 1510)
    genes, new = literal.top_genes(X, y, 1510), X[[0, -1]] + 0.5
    want = literal.blend(X[:, genes], y, new[:, genes]) @ [1, -1]
    assert same(rtlda.predict(made.fit(X, y, rule="blend", calibrate=False), new).columns["score"], want)


@pytest.mark.parametrize("df", [1, 3])
def test_em_learns_how_many_genes_carry_signal(df):
    null = np.random.default_rng(0).chisquare(df, 4000)
    assert blend.signal_share(null, df).mean() < 0.1

    inflation = np.where(np.arange(4000) < 200, 32, 1)
    share = blend.signal_share(null * inflation, df)
    assert share[200:].mean() < 0.12
    assert share[:200].mean() > 0.6


def test_the_eight_studies_raise_no_alarm_and_the_blend_beats_its_starting_point(shared):
    results = []
    for path in sorted((shared / "data/accuracy").glob("*.tsv.gz")):
        stem = str(path).removesuffix(".tsv.gz")
        fold_of = pd.read_csv(f"{stem}.folds.tsv", sep="\t", index_col=0)
        results.append(made.on_folds(rtlda.read(path, labels=f"{stem}.labels.tsv"), rule="blend", folds=fold_of))
    assert [evaluation.to_dict()["warnings"] for evaluation in results] == [[]] * 8
    assert made.rows(results).error.mean() <= 0.153 and made.rows(results).balanced_error.mean() <= 0.159
