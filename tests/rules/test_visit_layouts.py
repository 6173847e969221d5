"""The layouts that repeated measurements come in."""

import json

import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.data.visits import arrange
from rtlda_cli.io.frames import as_dataset

FIXED = "--rule growth --lambda 0.5 --nu 0.1"


@pytest.fixture
def dental(tmp_path):
    data = rtlda.load_dataset("dental")
    wide = pd.DataFrame(data.values, pd.Index(data.samples, name="child"), [8, 10, 12, 14]).assign(sex=data.labels)
    wide.to_csv(tmp_path / "wide.csv")
    long = wide.reset_index().melt(["child", "sex"], var_name="years", value_name="distance")
    long.sample(frac=1, random_state=0).to_csv(tmp_path / "long.csv", index=False)
    long.set_axis(["subject", "class", "time", "value"], axis=1).to_csv(tmp_path / "named.csv", index=False)


def test_long_and_wide_tables_agree(sh, dental, tmp_path):
    def scores(source):
        sh(f"rtlda evaluate {source} {FIXED} --loo --cutoff priors --predictions p.tsv")
        return dict(pd.read_csv(tmp_path / "p.tsv", sep="\t", index_col=0).score)

    want = scores("--dataset dental")
    assert scores("wide.csv --label-column sex") == approx(want)
    assert scores("long.csv --subject child --time years --label-column sex") == approx(want)
    assert scores("named.csv") == approx(want)


def test_a_model_shows_its_curves_and_takes_either_layout(sh, dental):
    sh("rtlda fit --dataset dental --rule growth --lambda 0 --nu 0 --cutoff priors -o m.json")
    assert "17.422 + 0.48232 t" in sh("rtlda inspect m.json").stdout
    for source in ("wide.csv --samples-in rows", "named.csv", "long.csv --subject child --time years"):
        rows = json.loads(sh(f"rtlda predict m.json {source} --format json").stdout)["predictions"]
        assert {row["sample"]: row["score"] for row in rows}["F01"] == approx(5.953460608218723)


def test_a_gap_takes_the_subjects_standing_at_its_nearest_visit():
    values = np.random.default_rng(0).normal(size=(8, 2, 4)) * [1, 2, 3, 4] + [0, 50, 10, 90]
    gappy = values.copy()
    gappy[0, :, 1] = gappy[1, 0, 3] = np.nan
    data = arrange(as_dataset(made.visits(gappy, [0, 1] * 4, [0, 1, 3, 9]).drop("s2")), None, None)
    mean, spread = np.nanmean(gappy, axis=0), np.nanstd(gappy, axis=0)
    z = (gappy - mean) / spread
    values[0, :, 1] = mean[:, 1] + spread[:, 1] * z[0, :, 0]
    values[1, 0, 3] = mean[0, 3] + spread[0, 3] * z[1, 0, 2]
    assert data.values == approx(values)
    assert data.times == (0, 1, 3, 9) and data.remarks[0].startswith("1 subject missed a visit (p0)")


CLASSES = np.repeat([0, 1], 12)


def trends(seed=0, genes=30):
    """24 subjects x genes x 6 times. Every gene follows a curve, and none differs between the classes."""
    rng = np.random.default_rng(seed)
    curves = 3 * rng.normal(size=(genes, 1)) * np.sin(np.arange(6)) + 2 * np.arange(6)
    return 20 + curves + rng.normal(size=(24, genes, 6)) + rng.normal(size=(24, genes, 1))


def held_out(table, **settings):
    return made.cross_validate(table, cv=4, rule="growth", k=10, lam=0.5, nu=0.5, **settings)


@pytest.mark.parametrize("missed", [[4, 5], [0, 1], [2]])
@pytest.mark.parametrize("form", ["absent rows", "empty cells", "imputed"])
def test_a_class_that_drops_out_is_compared_at_the_shared_times(missed, form):
    values = trends()
    shared = np.delete(np.arange(6), missed)
    want = made.visits(values[:, :, shared], CLASSES, shared)
    values[12:, :, missed] = np.nan
    table = made.visits(values, CLASSES, range(6))
    forms = {"absent rows": table.dropna(), "empty cells": table, "imputed": rtlda.preprocess(table, preset="none")}
    found = held_out(forms[form])
    assert found.predictions().score.to_numpy() == approx(held_out(want).predictions().score.to_numpy())
    assert f"no visit at time {missed[0]}" in str(found.to_dict()["notes"])
    assert rtlda.select(forms[form], k=5, time="time").selection == rtlda.select(want, k=5, time="time").selection


@pytest.mark.parametrize("gap", [np.s_[21:, :, 3:], np.s_[12:, :10, 4:], np.s_[12:, :10, 2]])
def test_gaps_that_are_filled_do_not_tell_the_class(gap):
    errors = []
    for seed in range(8):
        values = trends(seed)
        values[gap] = np.nan
        errors.append(made.class_errors(held_out(made.visits(values, CLASSES, range(6)))).mean())
    assert np.mean(errors) > 0.42


def test_imputed_cells_are_gaps_again_after_a_pipe(sh, tmp_path):
    values = trends()
    values[12:, :10, 4:] = np.nan
    table = made.visits(values, CLASSES, range(6))
    table.to_csv(tmp_path / "t.csv", index_label="sample")
    evaluate = f"rtlda evaluate --k 10 --cv 4 {FIXED} --predictions -"
    assert sh(f"rtlda preprocess t.csv --preset none | {evaluate}").stdout == sh(f"{evaluate} t.csv").stdout
    with pytest.raises(rtlda.RtldaError, match="At time 4, class '1' has more empty cells.*standardize="):
        held_out(rtlda.preprocess(table, preset="logged"))


def test_random_empty_cells_pass_through_preprocess():
    values = trends()
    values[12:, :5] += 4
    values[np.random.default_rng(1).random(values.shape) < 0.05] = np.nan
    found = held_out(rtlda.preprocess(made.visits(values, CLASSES, range(6)), preset="logged"))
    assert made.class_errors(found).mean() < 0.1


def test_classes_without_shared_times_are_refused():
    values = trends()
    values[12:, :, 1:] = np.nan
    with pytest.raises(rtlda.RtldaError, match="share fewer than two times.*Dropout"):
        held_out(made.visits(values, CLASSES, range(6)).dropna())


def test_a_subject_who_missed_most_visits_is_left_out():
    values = trends()
    values[3, :, 1:] = np.nan
    assert held_out(made.visits(values, CLASSES, range(6))).data.left_out == {"p3": "missed most visits"}


@pytest.mark.parametrize("preprocessed", [False, True])
def test_predict_scores_only_what_was_measured(preprocessed):
    table = made.visits(trends(genes=3), CLASSES, range(6))
    table = rtlda.preprocess(table, preset="none") if preprocessed else table
    model = made.fit(table, rule="growth", lam=0.5, nu=0.25)
    new = trends(1, genes=3)[:2]
    new[0, :, 4:] = new[0, 1, 0] = np.nan
    found = rtlda.predict(model, made.visits(new, [0, 1], range(6)).dropna(thresh=4)).columns["score"]

    rule, order = model.classifier.rule, [int(gene[1:]) - 1 for gene in model.genes]
    for score, subject in zip(found, new[:, order] - model.classifier.centre):
        seen, d = ~np.isnan(subject.ravel()), []
        for C, mean in zip(rule.covariances, rule.coefficients[:, 0]):
            dense = (C.ridge * np.eye(18) + C.scale * C.scatter.rows.T @ C.scatter.rows)[np.ix_(seen, seen)]
            z = (subject.ravel() - mean)[seen]
            d.append(z @ np.linalg.solve(dense, z) + np.linalg.slogdet(dense)[1])
        assert score == approx(d[1] - d[0])
    with pytest.raises(rtlda.RtldaError, match="Subject p0 came to fewer than half"):
        rtlda.predict(model, made.visits(new, [0, 1], range(6))[3:].dropna(thresh=4))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(time=["2h", "1d", "3d"] * 8), "one unit"),
        (lambda t: t.assign(time=[1, 1, 2] * 8), "two measurements at one time"),
        (lambda t: t.assign(**{"class": [0, 1] * 12}), "more than one class"),
        (lambda t: t.assign(time=range(24)), "share few"),
        (lambda t: t.drop(columns="time").rename(columns={"g1": "ACTB"}), "time=.*The annotations are:\n  subject$"),
    ],
)
def test_bad_layouts(change, message):
    table = made.visits(np.random.default_rng(0).normal(size=(8, 2, 3)), [0, 1] * 4, range(3))
    with pytest.raises(rtlda.RtldaError, match=message):
        rtlda.evaluate(change(table), rule="growth")


@pytest.mark.parametrize("told", ["", "--time time"])
def test_select_leaves_missed_visits_to_the_rule(sh, tmp_path, told):
    values = np.random.default_rng(0).normal(size=(12, 9, 4)) + 3 * np.arange(4)
    values[2, :3, 1] = values[7, 4:, 3] = np.nan
    made.visits(values, [0, 1] * 6, range(4)).to_csv(tmp_path / "t.csv", index_label="sample")
    direct = sh(f"rtlda evaluate t.csv --k 4 {FIXED} --cv 3 --predictions -").stdout
    assert sh(f"rtlda select t.csv --k 4 {told} | rtlda evaluate {FIXED} --cv 3 --predictions -").stdout == direct
