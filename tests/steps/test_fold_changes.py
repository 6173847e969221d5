"""A planted fold change comes back on the log2 scale, in every table of genes, or is said to be unknown."""

import io
import json
from dataclasses import replace

import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.steps.select import ranking

PLANTED = {"1": 3.0, "2": -2.0, "3": 1.0}  # a over b
Y = ["a"] * 8 + ["b"] * 6


def logs(brightness=0.0, genes=1500):
    """log2 intensities. Each gene is raised in one sample of each class, so that filters keep it."""
    rng = np.random.default_rng(0)
    X = rng.uniform(7, 13.5, genes) + 0.03 * rng.normal(size=(14, genes))
    X[:, :3] = 10 + 0.03 * rng.normal(size=(14, 3))
    X[[0, 1, 2, 3, 8, 9, 10], ::2] += 2.5
    X[[4, 5, 6, 7, 11, 12, 13], 1::2] += 2.5
    X[:8, :3] += list(PLANTED.values())
    X[:8] += brightness
    return X


def changes(table, column="log2_fold_change"):
    return pd.DataFrame(table).set_index("gene").loc[list(PLANTED), column].to_dict()


def ranked(data):
    return ranking(rtlda.select(data, k="all"))


CASES = {
    "dudoit": (np.exp2, {"preset": "dudoit", "ceiling": "none"}),
    "genepattern": (np.exp2, {"preset": "genepattern", "ceiling": "none"}),
    "counts": (lambda X: np.round(np.exp2(X)), {"preset": "counts"}),
    "logged": (np.array, {"preset": "logged"}),
    "none": (np.array, {"preset": "none"}),
    "log10": (np.exp2, {"preset": "none", "log": 10}),
    "genes scaled": (np.exp2, {"preset": "none", "log": 10, "standardize": "genes"}),
    "unlogged": (np.exp2, {"preset": "none"}),
    "unlogged arrays scaled": (np.exp2, {"preset": "none", "standardize": "arrays"}),
    "counts per million": (np.exp2, {"preset": "counts", "log": "none", "standardize": "none"}),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("rule", ["rtlda", "rda"])
def test_every_preset_gives_the_planted_fold_change(case, rule, tmp_path):
    values, settings = CASES[case]
    rtlda.write(rtlda.preprocess(values(logs()), Y, **settings), tmp_path / "t.tsv")
    data, own = rtlda.read(tmp_path / "t.tsv"), {"lam": 1, "nu": 0.5} if rule == "rda" else {}
    rtlda.save_model(made.fit(data, rule=rule, **own), tmp_path / "m.json")
    evaluation = made.cross_validate(data, rule=rule, cv=2, **own)
    for table in (ranked(data), rtlda.load_model(tmp_path / "m.json").gene_table(), evaluation.stability()):
        assert changes(table) == approx(PLANTED, abs=0.08)
        assert list(changes(table, "direction").values()) == ["higher in a", "higher in b", "higher in a"]
        assert set(table["numerator"]) == {"a"}


@pytest.mark.parametrize("case", ["dudoit", "counts", "genes scaled"])
def test_a_panel_undoes_the_steps_and_gives_the_same_fold_change(case):
    values, settings = CASES[case]
    table = made.fit(rtlda.preprocess(values(logs()), Y, **settings), rule="panel", k=3).gene_table()
    assert table.log2_fold_change[0] == approx(PLANTED[table.gene[0]], abs=0.08)


def test_means_are_those_of_the_log2_values():
    X = logs()
    X[0, 0] = np.nan
    data = rtlda.preprocess(np.exp2(X[:, 1:]), Y, preset="none", log=10, standardize="genes")
    assert changes(ranked(data), "mean_b")["1"] == approx(X[8:, 1].mean())
    assert changes(ranking(rtlda.select(X, Y, k="all")), "mean_a")["1"] == approx(X[1:8, 0].mean())


def test_brighter_arrays_are_no_fold_change_once_they_are_standardized():
    data = rtlda.preprocess(np.exp2(logs(brightness=1)), Y, preset="dudoit", ceiling="none")
    assert changes(ranked(data)) == approx(PLANTED, abs=0.08)


@pytest.mark.parametrize("unit", [np.log(2), np.log10(2)])
def test_an_unknown_base_gives_a_difference_and_no_fold_change(unit):
    (result,) = made.cross_validate(rtlda.preprocess(unit * logs(), Y), k=5, cv=2).results
    top = result.top_genes[0]
    assert result.gene_scale == "unknown base" and top["log2_fold_change"] is None
    assert top["difference"] == approx(unit * PLANTED[top["gene"]], abs=0.05)


def test_log2_intensities_with_a_floor_at_1_are_known_by_their_top():
    X = logs()
    X[:, -100:] = 0
    assert changes(ranking(rtlda.select(X, Y, k="all"))) == approx(PLANTED, abs=0.08)


@pytest.mark.parametrize("base", [2, np.e, 10])
def test_the_totals_of_logged_counts_per_million_tell_the_base(base):
    counts = np.exp2(logs())
    counts[0, -1] = 0
    values = np.log1p(1e6 * counts / counts.sum(axis=1, keepdims=True)) / np.log(base)
    assert changes(ranked(rtlda.preprocess(values, Y, preset="logged"))) == approx(PLANTED, abs=0.08)


def test_two_runs_of_preprocess_are_undone_unless_a_record_is_lost():
    once = rtlda.preprocess(np.exp2(logs()), Y, preset="dudoit", ceiling="none")
    assert changes(ranked(rtlda.preprocess(once, preset="none", standardize="genes"))) == approx(PLANTED, abs=0.08)
    for lost in (rtlda.preprocess(once, preset="logged"), replace(once, array_scales={})):
        assert set(ranked(lost)["log2_fold_change"]) == {None}


def test_genes_are_followed_through_a_collapse():
    data = rtlda.preprocess(np.exp2(logs()), Y, preset="none", log=2, standardize="genes")
    data = replace(data, gene_info={"symbol": [f"S{gene}" for gene in data.genes]})
    table = pd.DataFrame(ranked(rtlda.preprocess(data, collapse="symbol", preset="none"))).set_index("gene")
    assert table.log2_fold_change["S2"] == approx(PLANTED["2"], abs=0.08)


def test_a_batch_that_leans_to_one_class_is_not_a_fold_change():
    X, y = made.study((30, 30), 300, shift=0)
    lab = (np.arange(60) % 30 < np.where(y == 0, 22, 8)).astype(int)
    X = 8 + 0.1 * X + np.outer(lab, np.random.default_rng(1).normal(size=300)) + np.linspace(-2, 2, 300)
    X[y == 0, :20] += np.tile([2, -2], 10)
    data = rtlda.preprocess(made.frame(np.exp2(X)).assign(lab=[f"L{one}" for one in lab]), y, preset="logged", log=2)
    assert list(rtlda.fit(data, k=20, batch="lab").gene_table().log2_fold_change.abs()) == approx([2] * 20, abs=0.25)


def test_of_more_classes_the_one_that_stands_out_is_the_numerator():
    X, y = made.study((6, 6, 6), 30, shift=0)
    X = 8 + 0.01 * X
    X[:, :3] += np.array([[0, 0, 1], [3, 0, 0], [0, -2, 0]])[y]
    table = ranked(rtlda.preprocess(np.exp2(X), np.array(list("abc"))[y], preset="none", log=10))
    assert changes(table) == approx(PLANTED, abs=0.03)
    assert list(changes(table, "direction").values()) == ["higher in b", "lower in c", "higher in a"]


def test_visits_are_averaged():
    dental = rtlda.load_dataset("dental")
    table = made.fit(dental, rule="growth", lam=1, nu=0).gene_table()
    assert table.mean_Male[0] == approx(dental.values[np.array(dental.labels) == "Male"].mean())


def test_the_commands_agree_and_name_the_numerator(sh, tmp_path):
    sh("rtlda preprocess --dataset colon -o t.tsv; rtlda fit t.tsv --k 5 -o m.json")
    lines = ["select t.tsv --k 5 --ranking -", "inspect m.json --weights -", "evaluate t.tsv --k 5 --stability -"]
    done = [sh(f"rtlda {line}") for line in lines]
    first, *others = (pd.read_csv(io.StringIO(one.stdout), sep="\t").log2_fold_change[:5].tolist() for one in done)
    assert all(other == approx(first) for other in others)
    assert all("{} over {}".format(*rtlda.load_dataset("colon").classes) in one.stderr for one in done)
    assert f"{first[0]:.3f}" in sh("rtlda inspect m.json").stdout

    saved = json.loads((tmp_path / "m.json").read_text())
    del saved["class_means"]
    (tmp_path / "m.json").write_text(json.dumps(saved))
    assert "Fit it again" in sh("rtlda inspect m.json --weights w.tsv").stdout
