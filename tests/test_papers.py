"""Published data against values from slow, literal implementations."""

import json

import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rtlda_cli as rtlda


def golub(shared, *sets):
    files = [shared / f"data/golub/data_set_ALL_AML_{name}.csv" for name in sets]
    return rtlda.read(*files, labels=shared / "data/golub/actual.csv")


def by_patient(columns):
    return pd.DataFrame(columns).astype({"sample": int}).sort_values("sample", kind="stable")


def test_table_5_from_the_bundled_data(sh):
    report = json.loads(sh("rtlda reproduce table5 --format json").stdout)
    errors = [[own["errors"] for own in row["by_class"].values()] for row in report["results"]]
    assert errors == [[2, 2], [2, 1], [2, 1], [2, 1], [2, 1]]
    first = report["results"][0]
    assert first["by_class"]["ALL"]["epmc"] == approx(0.008666087797951824)
    for row in report["results"]:
        assert row["uncorrected"] == approx(row["by_class"]["ALL"]["paper_epmc"], abs=0.0011)


def test_the_pipeline_on_the_raw_files(sh, shared):
    g = shared / "data/golub"
    done = sh(
        f"rtlda preprocess {g}/*train.csv {g}/*independent.csv --labels {g}/actual.csv"
        " | rtlda select --k 500 | rtlda evaluate --loo --cutoff priors --format json"
    )
    assert "3,571 genes" in done.stderr
    assert sorted(json.loads(done.stdout)["results"][0]["misclassified"]) == ["17", "32", "66", "67"]


@pytest.mark.parametrize("epmc", ["hyodo", "rmt"])
@pytest.mark.parametrize("raw", [True, False])
def test_scores_and_epmcs(shared, expected, raw, epmc):
    data = rtlda.preprocess(golub(shared, "train", "independent")) if raw else rtlda.load_dataset("leukemia")
    evaluation = made.leave_one_out(data, k=[500, 1000, 2000, 3000, "all"], epmc=epmc)
    scores = by_patient(evaluation.predictions())
    for row, result in zip(expected("leukemia")["table5"], evaluation.to_dict()["results"], strict=True):
        assert list(scores[scores.k == row["k"]].score) == approx(row["loo_scores"], abs=1e-6)
        assert [own["epmc"] for own in result["by_class"].values()] == approx(row[f"epmc_{epmc}"], abs=1e-9)
        assert result["ridge"] == approx(row["ridge"])


def test_a_model_from_38_arrays_classifies_the_other_34(shared, expected, tmp_path):
    train = rtlda.preprocess(golub(shared, "train"))
    rtlda.save_model(made.fit(rtlda.select(train, k=500)), tmp_path / "m.json")
    prediction = rtlda.predict(rtlda.load_model(tmp_path / "m.json"), golub(shared, "independent"))
    assert (len(train.genes), sum(prediction.scored), prediction.warnings) == (3051, 0, [])
    want = expected("leukemia")["train_1_38_test_39_72"]["scores"]
    assert list(by_patient(prediction.columns).score) == approx(want, abs=1e-6)


def test_rda_on_leukemia(expected):
    for row in expected("leukemia")["rda"]:
        found = made.leave_one_out(
            rtlda.load_dataset("leukemia"), k=row["k"], rule="rda", lam=row["lambda"], nu=row["nu"]
        )
        assert list(found.predictions().score) == approx(row["loo_scores"], abs=1e-6)


def test_rda_on_four_classes(shared, expected):
    data = rtlda.read(shared / "data/accuracy/khan.tsv.gz", labels=shared / "data/accuracy/khan.labels.tsv")
    for row in expected("khan")["rda"]:
        evaluation = made.leave_one_out(data, k=row["k"], rule="rda", lam=row["lambda"], nu=row["nu"])
        assert made.row(evaluation)["misclassified"] == row["misclassified"]
        scores = evaluation.predictions().filter(like="score_").to_numpy()
        assert -2 * scores[:5] == approx(np.array(row["loo_distances_first_5_samples"]), abs=1e-6)


@pytest.mark.parametrize("index", range(15))
def test_growth_curves_on_the_dental_data(expected, index):
    case, data = expected("dental")["cases"][index], rtlda.load_dataset("dental")
    settings = {"rule": "growth", "degree": case["degree"], "lam": case["lambda"], "nu": case["nu"]}
    model = made.fit(data, **settings)
    assert dict(zip(data.samples, rtlda.predict(model, data).columns["score"])) == approx(case["scores"], abs=1e-6)

    sets = {child: name for name in case["joint_scores"] for child in name.split("+")}
    data.sample_info["family"] = [sets.get(child, "") for child in data.samples]
    joint = rtlda.predict(model, data, together="family").to_frame().set_index("sample").score
    assert dict(joint[list(case["joint_scores"])]) == approx(case["joint_scores"], abs=1e-6)

    for cutoff, name in [("priors", "zero"), ("balanced", "balanced")]:
        evaluation = made.leave_one_out(data, cutoff=cutoff, **settings)
        held = evaluation.predictions().set_index("sample")
        assert dict(held.score + held.cutoff) == approx(case["loo_scores"], abs=1e-6)
        assert made.row(evaluation)["misclassified"] == case["loo_errors"][name]["wrong"]
    assert dict(held.cutoff) == approx(case["loo_cutoffs"], abs=1e-6)
    balance = made.row(evaluation)["balance"]
    assert balance == approx({name: case[name] for name in ("M1", "M2", "q1", "cutoff")}, abs=1e-7)


@pytest.mark.parametrize("index", [0, 7, 14])
def test_inspect_shows_the_dental_curves(sh, tmp_path, expected, index):
    case = expected("dental")["cases"][index]
    settings = {"rule": "growth", "degree": case["degree"], "lam": case["lambda"], "nu": case["nu"]}
    rtlda.save_model(made.fit(rtlda.load_dataset("dental"), **settings), tmp_path / "m.json")
    curves = json.loads(sh("rtlda inspect m.json --format json").stdout)["curves"]
    assert {curve["class"] for curve in curves} == set(case["fitted"])
    for curve in curves:
        assert curve["coefficients"] == approx(case["coefficients"][curve["class"]], abs=1e-6)
        assert curve["fitted"] == approx(case["fitted"][curve["class"]], abs=1e-7)


@pytest.mark.parametrize("table", [1, 2, 3, 4])
def test_simulated_tables(sh, shared, table):
    want = pd.read_csv(shared / "expected/simulation.tsv", sep="\t")[9 * table - 9 : 9 * table]
    found = pd.DataFrame(json.loads(sh(f"rtlda reproduce table{table} --repeats 1000 --format json").stdout)["results"])
    assert found[want.columns].to_numpy() == approx(want.to_numpy(), abs=0.015)
    assert (found.misprint != "").sum() == {2: 1, 4: 6}.get(table, 0)


def test_endotoxin_is_held_out_by_subject(sh, shared):
    f = shared / "data/files"
    files = f"{f}/endotoxin_expr.csv --labels {f}/endotoxin_samples.csv"
    line = f"rtlda evaluate {files} --k 20 --loo --cutoff priors --format json"
    report = json.loads(sh(f"{line} --rule growth --subject subject --time time").stdout)
    assert report["samples"] == 8
    assert "1 subject missed a visit (6)" in report["notes"][0]
    assert json.loads(sh(line).stdout)["group"] == "subject"
