"""A locked boundary, predictive values and subgroups."""

import made
import numpy as np
import pandas as pd
import pytest
from laboratories import cohort
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.metrics import clinic
from rtlda_cli.report.evaluation import document
from rtlda_cli.report.formats import render
from rtlda_cli.stages.base import Cases, Labelled, Lesson, Scores
from rtlda_cli.stages.target import Target


def placed(leads, codes, **target):
    held = Labelled(Cases({}, np.arange(len(codes))), codes, np.arange(len(codes)))
    scores = Scores.of(np.column_stack([leads, 0 * leads]))
    return Target(**target).learn(Lesson(held, held, scores, np.ones(len(codes)), np.zeros(2))).threshold


@pytest.mark.parametrize("cases", [9, 14, 40])
def test_a_new_patient_passes_the_boundary_as_often_as_was_asked(cases):
    """Uniform scores, so the threshold is itself the share that is missed."""
    rng, codes = np.random.default_rng(0), np.repeat([0, 1], cases)
    draws = rng.random((1500, 2 * cases))
    assert np.mean([placed(leads, codes, sensitivity=0.9) for leads in draws]) == approx(0.1, abs=0.007)
    assert np.mean([placed(leads, codes, specificity=0.8) for leads in draws]) == approx(0.8, abs=0.01)


@pytest.mark.parametrize("rate", ["sensitivity", "specificity"])
def test_the_boundary_is_saved_and_survives_a_move(rate, tmp_path):
    reached = []
    for seed in range(6):
        model = rtlda.fit(*cohort((40, 40), seed=seed, signal=0.35), rule="blend", positive=1, **{rate: 0.9})
        rtlda.save_model(model, tmp_path / "m.json")
        model, away = rtlda.load_model(tmp_path / "m.json"), cohort((50, 50), seed + 1, signal=0.35, leaning=0)
        site = rtlda.adapt(model, *cohort((5, 5), seed + 1, seed=9, signal=0.35, leaning=0))
        results = [
            rtlda.validate(model, *cohort((150, 150), seed=99, signal=0.35), adjust="none"),
            rtlda.validate(model, *away, adjust="cohort"),
            rtlda.validate(site, *away, adjust="none"),
        ]
        reached.append([getattr(one.results[0], rate) for one in results])
    own, *moved = np.mean(reached, axis=0)
    assert own == approx(0.9, abs=0.05) and min(moved) > 0.85


def test_on_noise_the_other_rate_pays_for_it():
    found = [rtlda.evaluate(*made.noise(seed, (30, 30)), k=10, cv=5, sensitivity=0.8).results[0] for seed in range(8)]
    assert np.mean([[one.sensitivity, one.specificity] for one in found], axis=0) == approx([0.8, 0.2], abs=0.08)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sensitivity": 0.95}, "with 12 cases.* 19 to fit a model, and about 24 to evaluate"),
        ({"sensitivity": 0.9, "specificity": 0.9}, "fixes one rate"),
        ({"specificity": 90}, "above 0 and below 1"),
        ({"sensitivity": 0.8, "priors": "sample"}, "would move again.*prevalence="),
    ],
)
def test_refusals(options, message):
    with pytest.raises(rtlda.RtldaError, match=message):
        rtlda.fit(*made.study((20, 12)), **options)


def test_predictive_values_follow_bayes_and_hold_both_doubts():
    rates = {
        "sensitivity": 0.9,
        "specificity": 0.8,
        "intervals": {"sensitivity": [0.8, 0.96], "specificity": [0.7, 0.88]},
    }
    found = clinic.at_prevalence(rates, 0.05)
    assert (found["ppv"], found["npv"]) == approx((0.045 / (0.045 + 0.19), 0.76 / (0.76 + 0.005)))
    one_doubt, both_at_once = 0.045 / (0.045 + 0.95 * 0.3), 0.04 / (0.04 + 0.95 * 0.3)
    assert both_at_once < found["intervals"]["ppv"][0] < one_doubt
    assert found["intervals"]["npv"][0] < 0.76 / (0.76 + 0.01) < found["npv"] < found["intervals"]["npv"][1]


def test_net_benefit_of_treating_all_is_zero_at_the_prevalence():
    assert clinic.net_benefit(1, 0, 0.2, np.array([0, 0.2])) == approx([0.2, 0])
    assert clinic.net_benefit(0.9, 0.8, 0.2, np.array([0.5])) == approx([0.18 - 0.16])


def test_subgroups_are_counted_from_the_held_out_calls():
    (X, y), sex = made.study((24, 20), shift=0.5), np.array(["F", "m", "f", "M", ""])[np.arange(44) % 5]
    evaluation = rtlda.evaluate(made.frame(X).assign(sex=sex), y, k=10, by="sex", prevalence=0.1, positive=1)
    held, (result,) = evaluation.predictions(), evaluation.results
    assert set(result.subgroups) == {"F", "m", "(no value)"}
    women = held[np.tile(np.char.lower(sex) == "f", held.repeat.max())]
    rates = (women.predicted == women["class"]).groupby(women["class"]).mean()
    assert [result.subgroups["F"][name] for name in ("specificity", "sensitivity")] == approx(list(rates))
    page = render(document(evaluation, "rtlda evaluate"), "html").decode()
    assert all(text in page for text in ("Decision curve", "specificity by sex", "own boundary", "sex: F"))


def test_a_subgroup_of_one_class_in_a_cohort(sh, tmp_path):
    (X, y), ward = cohort((20, 20), seed=1), ["a"] * 10 + ["b"] * 30
    rtlda.save_model(rtlda.fit(*cohort((20, 20)), k=20), tmp_path / "m.json")
    pd.concat([X, pd.DataFrame({"label": y, "ward": ward}, X.index)], axis=1).to_csv(
        tmp_path / "new.csv", index_label="sample"
    )
    text = sh(
        "rtlda validate m.json new.csv --by ward --prevalence 0.01 -o r.html; rtlda validate m.json new.csv --by ward"
    ).stdout
    assert "By ward" in text and "1.0% of patients have" in (tmp_path / "r.html").read_text()
    found = rtlda.validate(rtlda.load_model(tmp_path / "m.json"), X, y, by=ward, positive=1).results[0].subgroups
    assert found["a"]["sensitivity"] is None and found["a"]["samples"] == 10


@pytest.mark.parametrize(
    "arguments", ["--dataset colon --rule blend", "--dataset srbct", "--dataset leukemia --loo --k 5,50,500,1000,all"]
)
def test_the_text_opens_with_the_answer_and_fits_a_screen(sh, arguments):
    lines = sh(f"rtlda evaluate {arguments}").stdout.splitlines()
    assert "is wrong for about" in lines[0] and len(lines) <= 30 and max(map(len, lines)) <= 100


def test_a_boundary_after_many_clinical_variables_is_not_flattered_by_their_fit():
    def patients(seed, n):
        rng, y = np.random.default_rng(seed), np.arange(n) % 2
        about = {f"v{j}": (rng.normal(size=n) + 0.35 * y).round(3) for j in range(15)}
        return made.frame(rng.normal(size=(n, 5))).assign(**about), y

    new, names = patients(99, 600), [f"v{j}" for j in range(15)]
    models = [rtlda.fit(*patients(seed, 60), clinical=names, sensitivity=0.9) for seed in range(12)]
    assert np.mean([rtlda.validate(model, *new).results[0].sensitivity for model in models]) == approx(0.9, abs=0.04)
