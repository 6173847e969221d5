import json

import numpy as np
import pandas as pd
import pytest

import rtlda_cli as rtlda
from rtlda_cli.core.errors import RtldaError
from rtlda_cli.report.equation import Equation

BOTH = ["age", "smoker"]


def patients(sizes=(24, 16), seed=0):
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(codes), 60)) + 0.8 * (np.arange(60) // 10 == codes[:, None])
    frame = pd.DataFrame(values, [f"P{seed}_{i}" for i in range(len(codes))]).add_prefix("g")
    frame["age"] = np.where(np.arange(len(codes)) % 9, rng.normal(50 + 12 * codes, 10), np.nan)
    frame["smoker"] = rng.choice(["yes", "no", None], len(codes))
    return frame, np.array(["a", "b", "c"])[codes]


def probabilities(model, frame, **options):
    return rtlda.predict(model, frame, **options).to_frame().filter(like="p_").to_numpy()


@pytest.mark.parametrize(
    ("sizes", "options"),
    [
        ((24, 16), {}),
        ((20, 16, 12), {"k": 20, "priors": "sample"}),
        ((24, 16), {"rule": "rda", "k": 15, "lam": 0.5}),
        ((24, 24), {"rule": "panel", "k": "auto"}),
        ((24, 16), {"rule": "blend"}),
    ],
)
def test_evaluate_is_a_literal_refit(sizes, options, tmp_path):
    frame, y = patients(sizes)
    folds = np.arange(len(y)) % 2
    both = rtlda.evaluate(frame, y, clinical=BOTH, folds=folds, **options).results[2]
    for fold in range(2):
        test = folds == fold
        rtlda.save_model(rtlda.fit(frame[~test], y[~test], clinical=BOTH, **options), tmp_path / "model.json")
        found = probabilities(rtlda.load_model(tmp_path / "model.json"), frame[test], any_scale=True)
        assert np.allclose(found, both.probabilities[test], atol=1e-5)


@pytest.fixture(scope="module")
def model():
    return rtlda.fit(*patients((45, 35)), clinical=BOTH)


def test_new_samples_variables(model):
    new, _ = patients(seed=1)
    with pytest.raises(RtldaError, match="'smoker'"):
        rtlda.predict(model, new.drop(columns="smoker"))
    with pytest.raises(RtldaError, match="another unit"):
        rtlda.predict(model, new.assign(age=new["age"] * 365))
    with pytest.raises(RtldaError, match="as it was in training"):
        rtlda.predict(model, new.assign(smoker="Y"))
    unseen = new.assign(smoker=new["smoker"].fillna("former"))
    assert any("former" in warning for warning in rtlda.predict(model, unseen).warnings)
    assert np.array_equal(probabilities(model, unseen), probabilities(model, new))
    assert np.allclose(probabilities(model, new[:1]), probabilities(model, new)[:1])


def test_the_printed_equation_gives_the_score(model):
    new = patients(seed=1)[0].dropna()
    genes = rtlda.predict(rtlda.fit(patients((45, 35))[0].drop(columns=BOTH), patients((45, 35))[1]), new)
    shown = model.clinical.described(model.classes, model.classifier.calibration.temperature)
    terms = [new["age"], new["smoker"] == "no", new["smoker"] == "yes"]
    by_hand = shown["intercept"]["a"] + shown["gene_weight"] * np.array(genes.columns["score"])
    by_hand += sum(term["log_odds"]["a"] * (x - term["centre"]) for term, x in zip(shown["terms"], terms))
    assert shown["gene_weight"] > 0
    assert np.allclose(by_hand, rtlda.predict(model, new).columns["score"])


def test_adjusting_moves_the_gene_part(model):
    new, y = patients((60, 60), seed=2)
    moved = new.copy()
    moved.iloc[:, :60] += np.random.default_rng(0).normal(0, 1.5, 60)
    home = rtlda.validate(model, new, y, adjust="none").to_dict()["results"][0]
    away = rtlda.validate(model, moved, y, adjust="cohort").to_dict()["results"][0]
    assert away["brier"] < home["brier"] + 0.05
    young, old = (probabilities(model, moved.assign(age=age), adjust="cohort") for age in (40, 70))
    assert (old[:, 1] > young[:, 1]).all()


def test_on_the_command_line(sh, tmp_path):
    frame, y = patients()
    frame.drop(columns=BOTH).to_csv(tmp_path / "genes.csv", index_label="sample")
    sheet = frame[BOTH].assign(ward=["x", "y"] * 20, side=["l", "l", "r", "r"] * 10)
    sheet.to_csv(tmp_path / "new.csv", index_label="sample", sep=";", decimal=",")
    frame[BOTH].assign(kind=y).to_csv(tmp_path / "sheet.csv", index_label="sample")
    sh("rtlda fit genes.csv --labels sheet.csv --clinical age --clinical smoker -o m.json")
    text = (tmp_path / "m.json").read_text()
    assert "P0_" not in text
    assert not any(f"{age:.12g}"[:10] in text for age in frame["age"].dropna())
    assert "smoker = yes" in sh("rtlda inspect m.json").stdout
    sh("rtlda predict m.json genes.csv --labels new.csv -o calls.tsv")
    calls = pd.read_csv(tmp_path / "calls.tsv", sep="\t")
    assert np.allclose(calls[["p_a", "p_b"]], probabilities(rtlda.fit(frame, y, clinical=BOTH), frame), atol=1e-4)
    found = json.loads(sh("rtlda validate m.json genes.csv --labels sheet.csv --format json").stdout)
    assert found["results"][0]["error"] == pytest.approx(np.mean(calls["predicted"] != y))
    sh("rtlda validate m.json genes.csv --labels sheet.csv -o report.html")
    assert "'age'" in sh("rtlda predict m.json genes.csv", status=1).stderr


def test_the_gene_equation_feeds_the_combination_under_priors():
    model, new = rtlda.fit(*patients(), clinical="age", rule="panel", priors=[4, 1]), patients(seed=1)[0].dropna()
    equation, shown = (
        Equation.of(model),
        model.clinical.described(model.classes, model.classifier.calibration.temperature),
    )
    gene_score, (age,) = new[model.genes] @ equation.weights[0] + equation.intercept[0], shown["terms"]
    odds = shown["intercept"]["a"] + age["log_odds"]["a"] * (new["age"] - age["centre"]) + np.log(4)
    assert shown["gene_weight"] > 0
    assert np.allclose(odds + shown["gene_weight"] * gene_score, rtlda.predict(model, new).columns["score"])
