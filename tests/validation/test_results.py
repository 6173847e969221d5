"""A Python result has all that the command's JSON has, and the notes fire only when they should."""

import json
import pickle

import made
import numpy as np
import pytest

import rtlda_cli as rtlda


@pytest.fixture
def data(tmp_path):
    X, y = made.study((15, 15), 40)
    made.frame(X).assign(label=y, site=list("xyz") * 10, stage=list("ab") * 15).to_csv(
        tmp_path / "t.csv", index_label="id"
    )
    return rtlda.read(tmp_path / "t.csv")


def assert_same(results, done):
    entries = json.loads(done.stdout)["results"]
    assert len(entries) == len(results)
    for result, entry in zip(results, entries):
        assert {"balanced_error", "intervals", "calibration", "confusion"} <= entry.keys()
        for name in entry.keys() - {"combination"}:  # that attribute is the fitted object, of which the JSON tells
            assert rounded(json.dumps(getattr(result, name))) == rounded(json.dumps(entry[name])), name


def rounded(text):
    return json.loads(text, parse_float=lambda digits: round(float(digits), 8))


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        (
            "--k 5,all --learning-curve --permutations 3 --cv 3",
            {"k": [5, "all"], "learning_curve": True, "permutations": 3, "cv": 3},
        ),
        (
            "--rule rda --lambda 0.5 --cutoff balanced --cv 2",
            {"rule": "rda", "lam": 0.5, "cutoff": "balanced", "cv": 2},
        ),
        ("--batch site", {"batch": "site"}),
        ("--clinical stage --cv 2", {"clinical": "stage", "cv": 2}),
    ],
)
def test_evaluate(data, sh, flags, settings):
    assert_same(rtlda.evaluate(data, **settings).results, sh(f"rtlda evaluate t.csv {flags} --format json"))


def test_validate(data, sh):
    done = sh("rtlda fit t.csv --k 20 -o m.json; rtlda validate m.json t.csv --adjust cohort --format json")
    results = rtlda.validate(rtlda.fit(data, k=20), data, adjust="cohort").results
    assert_same(pickle.loads(pickle.dumps(results)), done)
    assert not hasattr(results[0], "eror")


def size_notes(sizes, **settings):
    """The second class is so spread out that it is missed far more often."""
    X, y = made.noise(0, sizes, 3)
    X[y == 0] = 0.2 * X[y == 0] + 1
    X[y == 1] *= 3
    evaluation = rtlda.evaluate(X, y, cv=5, **settings)
    assert np.ptp(evaluation.results[0].class_errors) > 0.2
    return [note for note in evaluation.notes if "differ in size" in note]


def test_the_note_on_class_sizes():
    assert size_notes((16, 15)) == size_notes((10, 30)) == []
    assert "already allows" in size_notes((30, 12))[0] and "'corrected'" not in size_notes((30, 12))[0]
    assert "cutoff='corrected'" in size_notes((30, 12), cutoff="priors")[0]
