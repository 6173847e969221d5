import numpy as np
import pandas as pd
import pytest

import rtlda_cli as rtlda
from rtlda_cli.core.errors import RtldaError
from rtlda_cli.io.frames import as_dataset
from rtlda_cli.stages.base import Cases, Labelled, Lesson, Scores
from rtlda_cli.stages.clinical import Combine

BOTH = ["age", "smoker"]


def patients(sizes=(24, 16), shift=1.0, years=10, seed=0, genes=60):
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    values = rng.normal(size=(len(codes), genes)) + shift * (np.arange(genes) // 10 == codes[:, None])
    frame = pd.DataFrame(values, [f"P{seed}_{i}" for i in range(len(codes))]).add_prefix("g")
    frame["age"] = rng.normal(50 + years * codes, 10).round(1)
    frame["smoker"] = rng.choice(["yes", "no"], len(codes))
    frame.loc[frame.index[::9], "age"] = np.nan
    frame.loc[frame.index[3::11], "smoker"] = None
    return frame, np.array(["a", "b", "c"])[codes]


def scores(evaluation):
    return np.array([result.held.scores for result in evaluation.results])


@pytest.mark.parametrize("options", [{"cv": 3}, {"cv": 3, "rule": "panel", "k": "auto"}, {"loo": True, "k": 10}])
def test_three_rows_and_the_genes_are_as_without(options):
    frame, y = patients((12, 10))
    found = rtlda.evaluate(frame, y, clinical=BOTH, **options).to_dict()
    assert [result["uses"] for result in found["results"]] == ["clinical", "genes", "both"]
    assert [(one["first"], one["second"]) for one in found["differences"]] == [(1, 0), (2, 0), (2, 1)]
    assert all(0 < result["auc"] <= 1 for result in found["results"])
    (plain,) = rtlda.evaluate(frame.drop(columns=BOTH), y, **options).to_dict()["results"]
    assert found["results"][1] == plain | {"uses": "genes"}


def test_the_verdict():
    for shift, add in [(1.5, True), (0.0, False)]:
        found = rtlda.evaluate(*patients((40, 40), shift), clinical=BOTH, cv=5).to_dict()
        assert found["genes_add"] is add
        assert ("do not show" in found["verdict"]) is not add


def test_a_held_out_label_cannot_change_its_own_score():
    frame, y = patients()
    folds, changed = np.arange(len(y)) % 4, y.copy()
    changed[0] = "b"
    before, after = (scores(rtlda.evaluate(frame, one, clinical=BOTH, folds=folds)) for one in (y, changed))
    assert np.allclose(before[:, :, folds == 0], after[:, :, folds == 0])
    assert not np.allclose(before[2][:, folds == 1], after[2][:, folds == 1])


def test_overfitted_genes_do_not_crowd_out_age():
    gaps, weights = [], []
    for seed in range(8):
        found = rtlda.evaluate(*patients((30, 30), 0, 20, seed, 500), clinical="age", cv=3, k=20).results
        gaps.append(found[2].auc - found[0].auc)
        weights.append(found[2].combination.gene_weight)
    assert np.mean(gaps) > -0.03
    assert min(weights) == 0


def cases(columns):
    rows = np.arange(len(columns["0"]))
    return Cases({name: list(map(repr, column.tolist())) for name, column in columns.items()}, rows)


def alone(columns, codes, new):
    train, nothing = Labelled(cases(columns), codes, np.arange(len(codes))), Scores.of(np.zeros((1, 2)))
    lesson = Lesson(train, train, nothing, np.ones(1), np.zeros(2))
    return Combine(tuple(columns), with_genes=False).learn(lesson).apply(nothing, cases(new)).ratios


def draw(rng, codes, gap):
    return {str(j): rng.normal(size=len(codes)) + gap * codes * (j == 0) for j in range(6)}


def test_no_lean_to_the_larger_class_and_calibrated():
    rng, codes, new = np.random.default_rng(0), np.repeat([0, 1], [80, 10]), np.arange(1000) % 2
    found = [alone(draw(rng, codes, 1.5), codes, draw(rng, new, 1.5)) for _ in range(80)]
    odds, truth = np.concatenate([one[:, 1] - one[:, 0] for one in found]), np.tile(new, len(found))
    assert abs(np.mean(odds > 0) - 0.5) < 0.025
    sure = 1 / (1 + np.exp(-np.abs(odds)))
    assert abs(sure.mean() - np.mean((odds > 0) == truth)) < 0.04


def test_separated_classes_stay_finite_and_priors_act():
    frame, y = patients((12, 12, 12), 5, 200)
    frame["age"] = frame["age"].fillna(50)
    equal, tilted = (rtlda.evaluate(frame, y, clinical=BOTH, cv=3, priors=p) for p in ("equal", [8, 1, 1]))
    assert equal.results[2].error == 0
    assert equal.results[2].probabilities.min() > 0
    for plain, moved in zip(equal.results[::2], tilted.results[::2]):
        expected = plain.probabilities * [8, 1, 1]
        assert np.allclose(moved.probabilities, expected / expected.sum(axis=1, keepdims=True))


def test_cells_as_people_type_them():
    frame, y = patients()
    data = as_dataset(frame, y)
    clean = scores(rtlda.evaluate(data, clinical=BOTH, cv=3))
    words = iter(["unknown", "n.d.", "None", "-", "not recorded"])
    data.sample_info["age"] = [cell.replace(".", ",") or next(words) for cell in data.sample_info["age"]]
    smoker = [cell or "Unknown" for cell in data.sample_info["smoker"]]
    data.sample_info["smoker"] = [cell.upper() if i % 2 else cell for i, cell in enumerate(smoker)]
    assert np.allclose(scores(rtlda.evaluate(data, clinical=["AGE", "smoker"], cv=3)), clean)


def test_a_variable_is_not_a_gene_nor_a_patient():
    frame, y = patients((20, 20), 0, genes=200)
    frame = frame.drop(columns=BOTH)
    frame += 2 * np.random.default_rng(1).normal(size=(10, 200))[np.arange(40) % 10]
    frame["score"] = np.arange(40) % 10
    assert rtlda.evaluate(frame, y, cv=3).study.grouped_by == "score"
    found = rtlda.evaluate(frame, y, clinical="score", cv=3).to_dict()
    assert (found["group"], found["genes"]) == (None, 200)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["x"] * 24 + ["y"] * 16, {}, "class itself"),
        ([f"case {i}" for i in range(40)], {}, "an id"),
        ([str(100 + i) for i in range(40)], {}, "an id"),
        (["1.5", "2.5"] + [""] * 38, {}, "only 2 samples"),
        (["same"] * 40, {}, "fewer than two"),
        ([">89", *(str(2 * i) for i in range(39))], {}, "'>89'"),
        (["1,250", "2,500"] * 20, {}, "not clear"),
        (["x", "y"] * 20, {"epmc": "hyodo"}, "nothing after the rule"),
        (["x", "y"] * 20, {"clinical": "class"}, "class itself"),
        (["x", "y"] * 20, {"clinical": "absent"}, "no sample annotation"),
    ],
)
def test_refusals(cells, options, message):
    data = as_dataset(*patients())
    data.sample_info["other"] = cells
    with pytest.raises(RtldaError, match=message):
        rtlda.evaluate(data, **({"clinical": "other"} | options))


def test_curves_over_visits_are_refused():
    with pytest.raises(RtldaError, match="covariates="):
        rtlda.evaluate(rtlda.load_dataset("dental"), rule="growth", clinical="age")


def matched(seed, shift):
    """Ten pairs of a case and a control, of the same age and habit."""
    frame, y = patients((10, 10), shift, seed=seed)
    frame["age"], frame["smoker"] = np.tile(np.arange(40, 80, 4), 2), np.tile(["yes", "no"], 10)
    return rtlda.evaluate(frame, y, clinical=BOTH)


def test_noise_does_not_add_to_variables_that_the_classes_were_matched_on():
    found = [matched(seed, 0.0) for seed in range(12)]
    assert np.mean([one.results[0].balanced_error for one in found]) > 0.7  # which noise beats
    assert sum(one.differences[1]["intervals"]["auc"][0] > 0 for one in found) >= 3
    assert not any(one.to_dict()["genes_add"] for one in found)
    assert any("matched" in note for note in found[0].notes)
    assert matched(0, 2.0).to_dict()["genes_add"]


def test_validate_says_that_the_model_has_clinical_variables():
    found = rtlda.validate(rtlda.fit(*patients(), clinical=BOTH), *patients(seed=1)).to_dict()
    assert found["clinical"] == BOTH
    assert any("clinical variables (age, smoker)" in note for note in found["notes"])
