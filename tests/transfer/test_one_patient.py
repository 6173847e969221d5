"""The verdict on each sample, the portable rule, and a model for one laboratory."""

import io
import json

import made
import numpy as np
import pandas as pd
import pytest
from laboratories import GENES, cohort
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.data import arrays
from rtlda_cli.data.dataset import numbered
from rtlda_cli.prediction import verdict
from rtlda_cli.report.equation import Equation
from rtlda_cli.training import classifier

TRAIN, Y = cohort((30, 30))
OWN, OWN_Y = cohort((100, 100), seed=1)
AWAY, AWAY_Y = cohort((60, 60), laboratory=1)
REFERENCES = np.r_[:3, 60:63]


@pytest.fixture(scope="module")
def models():
    data = rtlda.preprocess(TRAIN, Y)
    return {rule: rtlda.fit(data, rule=rule) for rule in ("blend", "panel", "portable")} | {
        "rda": rtlda.fit(data, rule="rda", k=50, lam=0.5, nu=0.5)
    }


def calls(model, frame, **settings):
    return rtlda.predict(model, frame, **settings).to_frame()


def error(found, y):
    """No call is a guess."""
    return np.where(found.predicted == "no call", 0.5, found.predicted != y.astype(str)).mean()


def with_strangers(frame, rows=2):
    """Another tissue: each gene at another level."""
    mixed = frame.copy()
    mixed.iloc[:rows] += np.random.default_rng(5).normal(0, 1, GENES)
    return mixed


@pytest.mark.parametrize("rule", ["blend", "panel", "portable", "rda"])
def test_strangers_get_no_call_and_the_others_are_called(models, rule):
    prediction = rtlda.predict(models[rule], with_strangers(OWN))
    found = prediction.to_frame()
    assert list(found.predicted[:2]) == ["no call"] * 2 and found.p_0[:2].isna().all()
    assert list(found.reason[:2]) == ["unlike the training samples"] * 2
    assert (found.predicted[2:] == "no call").mean() <= 0.03
    assert ((found.predicted == "no call") == (found.reason != "")).all()
    (message,) = prediction.warnings
    assert "No call for" in message and "adjust" not in message  # most samples fit, so this is no other laboratory


@pytest.mark.parametrize(("rule", "adjust"), [("panel", "none"), ("blend", "none"), ("portable", "sample")])
def test_a_result_does_not_depend_on_its_company(models, rule, adjust):
    mixed = pd.concat(
        [with_strangers(OWN[:6]), 2 ** OWN[6:7], OWN[7:8] * np.r_[[np.nan] * (GENES - 1), 1], OWN[8:9] * np.log(2)]
    )
    together = calls(models[rule], mixed, adjust=adjust)
    alone = pd.DataFrame([calls(models[rule], mixed[i : i + 1], adjust=adjust).iloc[0] for i in range(9)])
    assert list(alone.predicted) == list(together.predicted) and list(alone.reason) == list(together.reason)
    assert alone.p_0.astype(float).to_numpy() == approx(together.p_0.to_numpy(), nan_ok=True)
    assert together.predicted[7] == "no call"


def test_natural_logs_for_a_panel_of_log2_get_no_call(models):
    assert calls(models["panel"], OWN[:1] * np.log(2)).reason[0] == "on another scale"


def test_one_wild_value_cannot_make_the_call(models):
    model = models["panel"]
    weights = model.gene_table().set_index("gene").weight
    patients = OWN[100:120][model.genes].copy()
    patients[weights.abs().idxmax()] += 15 * np.sign(weights[weights.abs().idxmax()])
    assert "0" not in {calls(model, patients[i : i + 1]).predicted[0] for i in range(20)}


def test_the_remedy_fits_the_samples(models):
    (one,), (many,) = (rtlda.predict(models["blend"], AWAY[:n]).warnings for n in (1, 20))
    assert "adapt()" in one and "cohort" not in one
    assert "adjust='cohort'" in many
    assert "adjust='sample'" in rtlda.predict(models["portable"], AWAY[:1]).warnings[0]
    assert "adapt()" not in rtlda.predict(models["rda"], AWAY[:1]).warnings[0]


def test_doubtful_samples_get_no_call_and_the_error_stays(models):
    model = rtlda.fit(rtlda.preprocess(*cohort((30, 30), signal=0.5)), rule="panel", min_probability=0.8)
    new, y = cohort((50, 50), seed=2, signal=0.5)
    found, every = calls(model, new), calls(model, new, min_probability=0)
    doubtful = np.maximum(every.p_0, every.p_1) < 0.8
    assert 0.2 < doubtful.mean() < 0.95 and ((found.predicted == "no call") == (doubtful | (every.reason != ""))).all()
    (strict,), (plain,) = (rtlda.validate(model, new, y, min_probability=p).results for p in (None, 0))
    assert strict.no_call == approx((found.predicted == "no call").mean()) and strict.error == plain.error
    called = found.predicted != "no call"
    assert strict.error_of_calls == approx((found.predicted[called] != y[called].astype(str)).mean())


def test_evaluate_counts_samples_without_a_call():
    evaluation = rtlda.evaluate(*cohort((20, 20), signal=0.5), k=20, cv=4, min_probability=0.7)
    (result,), held = evaluation.results, evaluation.predictions()
    assert result.no_call == approx((np.maximum(held.p_0, held.p_1) < 0.7).mean()) and result.no_call > 0
    assert result.no_call == approx((held.predicted == "no call").mean())
    assert result.error == rtlda.evaluate(*cohort((20, 20), signal=0.5), k=20, cv=4).results[0].error


def test_a_class_cannot_be_named_no_call():
    with pytest.raises(rtlda.RtldaError, match="gets no call"):
        rtlda.fit(TRAIN, np.where(Y, "No call", "ill"))


def test_the_portable_weights_ignore_level_contrast_and_spread(models):
    model = models["portable"]
    weights, reference = model.gene_table().weight.to_numpy(), model.classifier.reference
    assert len(weights) == 200
    assert [weights.sum(), weights @ reference.middle, weights @ reference.spread] == approx([0, 0, 0], abs=1e-9)


def test_the_portable_rule_is_at_chance_on_noise():
    found = [rtlda.evaluate(*cohort((24, 12), seed=seed, signal=0), rule="portable", cv=4) for seed in range(8)]
    assert np.mean([one.results[0].class_errors for one in found], axis=0) == approx(0.5, abs=0.13)


def test_one_sample_is_called_on_the_genes_that_it_has_with_more_doubt(models):
    model = models["portable"]
    pairs = [cohort((20, 20), laboratory=number, signal=2, leaning=0) for number in range(1, 5)]
    strong = rtlda.fit(rtlda.preprocess(*cohort((30, 30), signal=2)), rule="portable")
    assert np.mean([error(calls(strong, X.iloc[:, ::2], adjust="sample"), y) for X, y in pairs]) < 0.2
    near, far = (calls(model, frame[:40], adjust="sample").score.abs().mean() for frame in (OWN, AWAY))
    assert far < 0.7 * near
    logs, others = (calls(model, frame, adjust="sample").score for frame in (AWAY, 3 + AWAY * np.log(2)))
    assert list(others) == approx(list(logs))


@pytest.mark.parametrize("rule", ["blend", "panel"])
@pytest.mark.parametrize("rows", [REFERENCES, np.arange(6), None], ids=["three of each", "controls", "unlabelled"])
def test_an_adapted_model_calls_that_laboratory_and_no_other(models, rule, rows):
    references = (AWAY[::2], None) if rows is None else (AWAY.iloc[rows], AWAY_Y[rows])
    site = rtlda.adapt(models[rule], *references)
    new, y = cohort((50, 50), laboratory=1, seed=3)
    found = calls(site, new)
    assert error(found, y) < error(calls(models[rule], OWN), OWN_Y) + 0.15
    assert (found.predicted == "no call").mean() <= 0.05
    assert set(calls(site, OWN[:10]).predicted) == {"no call"}


def test_a_panel_is_adapted_to_cycles_and_its_equation_gives_the_scores(models, tmp_path):
    cycles = 35 - AWAY[models["panel"].genes] + np.random.default_rng(0).normal(0, 1, (len(AWAY), 1))
    adapted = rtlda.adapt(models["panel"], cycles.iloc[REFERENCES], AWAY_Y[REFERENCES], ct=True)
    rtlda.save_model(adapted, tmp_path / "site.json")
    site = rtlda.load_model(tmp_path / "site.json")
    found = calls(site, cycles, any_scale=True)
    assert error(found, AWAY_Y) < 0.25 and found.equals(calls(site, cycles, ct=True, any_scale=True))
    equation = Equation.of(site).facts()
    by_hand = -cycles[equation["genes"]] @ equation["weights"]["score"] + equation["intercept"]["score"]
    assert list(found.score) == approx(list(by_hand)) and "minus" in equation["steps"][0]


@pytest.mark.parametrize("rows", [[0, 60], [0, 1, 2], list(REFERENCES)])
def test_an_adapted_model_holds_no_patients_values_or_ids(models, tmp_path, rows):
    references = AWAY.iloc[rows].rename(index=lambda name: f"patient_{name}")
    rtlda.save_model(rtlda.adapt(models["panel"], references, AWAY_Y[rows]), tmp_path / "site.json")
    text, numbers = (tmp_path / "site.json").read_text(), []
    json.loads(text, parse_float=lambda number: numbers.append(float(number)))
    assert "patient_" not in text and not np.isin(references.round(9), np.round(numbers, 9)).any()


@pytest.mark.parametrize(
    ("rule", "rows", "labels", "message"),
    [("panel", 1, ["0"], "at least 2"), ("panel", 5, None, "8 without"), ("rda", 2, ["0", "1"], "linear rules")],
)
def test_what_cannot_be_adapted_is_refused(models, rule, rows, labels, message):
    with pytest.raises(rtlda.RtldaError, match=message):
        rtlda.adapt(models[rule], AWAY[:rows], labels)


@pytest.mark.parametrize("sizes", [(40, 0), (0, 40), (4, 4), (0, 0, 20), (3, 3, 3)])
def test_adjusting_is_seldom_sure_and_wrong(sizes):
    model = rtlda.fit(rtlda.preprocess(*cohort((25,) * len(sizes))), rule="portable")
    shares = []
    for laboratory in range(1, 7):
        new, y = cohort(sizes, laboratory, leaning=0)
        found = calls(model, new, adjust="cohort")
        shares.append(np.mean((found.filter(like="p_").max(axis=1) >= 0.9) & (found.predicted != y.astype(str))))
    assert np.mean(shares) <= 0.05


def test_the_equation_of_several_batches_says_that_it_needs_a_laboratory():
    frame = pd.concat([TRAIN.assign(centre="a"), AWAY.assign(centre="b")], ignore_index=True)
    model = rtlda.fit(frame, np.r_[Y, AWAY_Y], rule="panel", batch="centre")
    assert "no real laboratory" in Equation.of(model).facts()["cautions"][0]
    assert not Equation.of(rtlda.adapt(model, AWAY.iloc[REFERENCES], AWAY_Y[REFERENCES])).cautions


def test_from_a_study_to_one_patient_in_a_shell(sh, tmp_path):
    TRAIN.assign(label=Y).to_csv(tmp_path / "train.csv", index_label="sample")
    AWAY.assign(label=AWAY_Y).iloc[REFERENCES].to_csv(tmp_path / "references.csv", index_label="sample")
    AWAY[-1:].to_csv(tmp_path / "patient.csv", index_label="sample")
    sh("rtlda preprocess train.csv | rtlda fit --rule blend -o m.json; rtlda adapt m.json references.csv -o site.json")
    before, after = (sh(f"rtlda predict {name}.json patient.csv") for name in ("m", "site"))
    assert "no call" in before.stdout and "rtlda adapt" in before.stderr
    assert pd.read_csv(io.StringIO(after.stdout), sep="\t").predicted[0] == 1


@pytest.mark.parametrize("adjust", ["none", "cohort", "sample"])
def test_batches_of_rows_give_what_one_pass_gives_and_leave_the_table_alone(adjust, monkeypatch):
    X, y = made.study((30, 30), 80, shift=2)
    model, new = rtlda.fit(rtlda.preprocess(X[::2] + 8, y[::2], preset="logged"), k=10), X[1::2] + 8
    new[17, int(model.genes[0]) - 1] -= 40 * np.sign(model.gene_columns()["weight"][0])
    data = rtlda.Dataset(np.asfortranarray(new), numbered(30), numbered(80), genes_numbered=True)
    whole = rtlda.predict(model, data, adjust=adjust).columns
    for module in (arrays, classifier, verdict):
        monkeypatch.setattr(module, "BATCH_CELLS", 40)
    batched = rtlda.predict(model, data, adjust=adjust).columns
    assert batched["reason"] == whole["reason"] and batched["score"] == pytest.approx(whole["score"])
    assert np.array_equal(data.values, new)
