"""A saved model on a labelled cohort."""

import json

import numpy as np
import pytest
from laboratories import cohort

import rtlda_cli as rtlda


@pytest.fixture(scope="module")
def model():
    return rtlda.fit(*cohort([30, 30]), k=100)


def results(model, X, y, **options):
    return rtlda.validate(model, X, y, **options).to_dict()["results"]


def test_which_results_are_shown(model):
    def uses(X, y, **options):
        return [result["adjust"] for result in results(model, X, y, **options)]

    X, y = cohort([20, 20], laboratory=1)
    assert uses(*cohort([20, 20], seed=1)) == ["none"]
    assert uses(X, y) == ["none", "cohort"]
    assert uses(X, y, adjust="none") == ["none"]
    assert uses(X, y, adjust="cohort") == uses(X.iloc[:, ::2], y) == ["cohort"]
    few = rtlda.validate(model, X[17:24], y[17:24])
    assert len(few.results) == 1 and "at least 8 samples" in few.warnings[0]
    with pytest.raises(rtlda.RtldaError, match="cannot be adjusted"):
        uses(X.iloc[17:24, ::2], y[17:24])


def test_calls_are_predicts_whatever_the_labels(model):
    X, y = cohort([25, 15], laboratory=2)
    expected = [rtlda.predict(model, X, any_scale=True), rtlda.predict(model, X, adjust="cohort")]
    expected[0].columns |= {"predicted": ["no call"] * 40, "p_1": [None] * 40}
    for labels in (y, np.random.default_rng(0).permutation(y), [*map(str, y[:30]), *[""] * 5, *["other"] * 5]):
        columns = rtlda.validate(model, X, labels).prediction_columns()
        for name in ("predicted", "score", "p_1"):
            assert columns[name] == expected[0].columns[name] + expected[1].columns[name]


def test_labels_that_do_not_match_the_models(model):
    X, _ = cohort([10, 10], seed=1)
    found = rtlda.validate(model, X, ["0"] * 10 + ["ill"] * 9 + [""]).to_dict()
    assert found["samples"] == len(found["left_out"]) == 10 and "1=ill" in found["warnings"][0]
    (result,) = found["results"]
    assert result["auc"] is result["sensitivity"] is result["npv"] is result["calibration"]["slope"] is None
    assert result["specificity"] == pytest.approx(1 - result["error"])
    with pytest.raises(rtlda.RtldaError, match="merge"):
        rtlda.validate(model, X, ["well"] * 10 + ["ill"] * 10)


def test_copies_of_a_patient_do_not_narrow_the_intervals(model):
    X, y = cohort([15, 15], seed=1)
    rows = np.arange(30).repeat(2)
    twice = X.iloc[rows].set_axis([f"p{row}_{i}" for i, row in enumerate(rows)])
    (once,) = results(model, X, y)
    for options in ({}, {"group": rows}, {"group_pattern": r"p\d+"}):
        (found,) = results(model, twice, y[rows], adjust="none", **options)
        for name, bounds in once["intervals"].items():
            assert found["intervals"][name] == pytest.approx(bounds)


def test_a_training_sample_is_named(model):
    X, y = cohort([30, 30])
    assert "repeat a training sample" in rtlda.validate(model, X[25:35], y[25:35]).warnings[0]


@pytest.mark.parametrize("options", [{}, {"rule": "blend"}, {"cutoff": "equal-error"}, {"priors": "sample"}])
def test_training_scores_are_on_the_scale_of_new_ones(options):
    model = rtlda.fit(*cohort([120, 50], signal=0.6), k=100, **options)
    (result,) = results(model, *cohort([200, 200], seed=1, signal=0.6))
    for own in result["log_odds"].values():
        assert own["mean"] == pytest.approx(own["training_mean"], abs=0.6 * own["sd"])
        assert own["sd"] == pytest.approx(own["training_sd"], rel=0.3)


def test_every_format(sh, tmp_path):
    rtlda.save_model(rtlda.fit(*cohort([15, 15, 15]), k=100), tmp_path / "model.json")
    X, y = cohort([10, 10, 10], laboratory=1)
    X.assign(label=y).to_csv(tmp_path / "new.csv")
    line = "rtlda validate model.json new.csv --label-column label"
    found = json.loads(sh(f"{line} --format json --predictions calls.tsv").stdout)
    assert len((tmp_path / "calls.tsv").read_text().splitlines()) == 61
    for form in ("text", "markdown", "latex", "html"):
        assert f"{found['results'][1]['brier']:.3f}" in sh(f"{line} --format {form}").stdout
    assert str(found["results"][1]["brier"]) in sh(f"{line} --format csv").stdout
    sh(f"{line} -o model.json", status=1)
