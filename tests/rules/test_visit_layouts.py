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
        sh(f"rtlda evaluate {source} {FIXED} --predictions p.tsv")
        return dict(pd.read_csv(tmp_path / "p.tsv", sep="\t", index_col=0).score)

    want = scores("--dataset dental")
    assert scores("wide.csv --label-column sex") == approx(want)
    assert scores("long.csv --subject child --time years --label-column sex") == approx(want)
    assert scores("named.csv") == approx(want)


def test_a_model_shows_its_curves_and_takes_either_layout(sh, dental):
    sh("rtlda fit --dataset dental --rule growth --lambda 0 --nu 0 -o m.json")
    assert "17.422 + 0.48232 t" in sh("rtlda inspect m.json").stdout
    for source in ("wide.csv --samples-in rows", "named.csv", "long.csv --subject child --time years"):
        rows = json.loads(sh(f"rtlda predict m.json {source} --format json").stdout)["predictions"]
        assert {row["sample"]: row["score"] for row in rows}["F01"] == approx(5.953460608218723)


def test_a_missed_visit_is_filled_from_the_same_subject():
    values = np.array([[[1, 2, 4, 9.0]], [[10, 0, 40, 0]], [[5, 6, np.nan, 8]]])
    table = made.visits(values, [0, 1, 1], [0, 1, 3, 9]).drop(["s6", "s8"])
    data = arrange(as_dataset(table), None, None)
    assert data.values[:, 0] == approx(np.array([[1, 2, 4, 9], [10, 20, 40, 40], [5, 6, 6.5, 8]]))
    assert data.times == (0, 1, 3, 9) and data.remarks[0].startswith("2 subjects missed a visit (p1, p2)")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(time=["2h", "1d", "3d"] * 8), "one unit"),
        (lambda t: t.assign(time=[1, 1, 2] * 8), "two measurements at one time"),
        (lambda t: t.assign(**{"class": [0, 1] * 12}), "more than one class"),
        (lambda t: t.assign(time=range(24)), "share few"),
        (lambda t: t.drop(columns="time").rename(columns={"g1": "ACTB"}), "time="),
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
    direct = sh(f"rtlda evaluate t.csv --k 4 {FIXED} --predictions -").stdout
    assert sh(f"rtlda select t.csv --k 4 {told} | rtlda evaluate {FIXED} --predictions -").stdout == direct
