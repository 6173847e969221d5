"""A batch that follows the class is named; a restatement of the class is not."""

import made
import numpy as np
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.data.dataset import Dataset, numbered
from rtlda_cli.findings.confounding import find_confounding

ROWS = np.arange(40)
Y = ROWS // 20


def table(name, cells):
    X, _ = made.noise(0, genes=60)
    data = Dataset(X, numbered(40), numbered(60), {name: list(map(str, cells))})
    return data.with_labels([["ill", "well"][code] for code in Y])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("batch", Y),
        ("SeqRun", ROWS // 10),
        ("Hybridization plate no.", ROWS // 5),
        ("centre", ROWS >= 18),
        ("x", [f"lane_{code}" for code in Y]),
        ("x", [f"2019-0{1 + row // 20}-{1 + row % 20:02}T10:00" for row in ROWS]),
        ("x", [f"{1 + row // 10}/3/2019" for row in ROWS]),
    ],
)
def test_the_report_opens_with_the_name(name, cells):
    warning = made.leave_one_out(table(name, cells)).to_dict()["warnings"][0]
    assert "confounded" in warning and repr(name) in warning


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("batch", ROWS % 4),
        ("batch", ROWS >= 10),
        ("batch", [""] * 20 + [1, 2] * 10),
        ("file", [f"{row}.CEL" for row in ROWS]),
        ("subtype", ROWS // 10),
        ("title", [f"tumour {code}" for code in Y]),
        ("tumor site", Y),
        ("site", ["ill"] * 20 + ["well"] * 20),
    ],
)
def test_other_columns_raise_no_alarm(name, cells):
    assert find_confounding(table(name, cells)) == []


def test_accuracy_is_balanced_and_a_patient_does_not_vouch_for_itself():
    assert find_confounding(table("batch", ROWS >= 18))[0].accuracy == approx((18 / 20 + 1) / 2)
    assert find_confounding(table("run", ROWS // 2), patients=ROWS // 4) == []


@pytest.mark.parametrize("seed", range(3))
def test_strong_programmes_do_not_hide_a_weak_batch(seed):
    rng, batch = np.random.default_rng(seed), Y ^ (ROWS % 5 == 0)
    X = rng.normal(size=(40, 500)) + 0.7 * rng.normal(size=(40, 5)) @ rng.normal(size=(5, 500))
    data = Dataset(
        X + 0.45 * rng.normal(size=(2, 500))[batch], numbered(40), numbered(500), {"run": list(map(str, batch))}
    )
    assert [found.learnable for found in find_confounding(data.with_labels(list(map(str, Y))))] == [True]


def test_holding_out_batches():
    with pytest.raises(rtlda.RtldaError, match="confounded with 'batch'.*tell class from batch"):
        made.leave_one_out(table("batch", Y), group="batch")
    assert "group='batch'" in made.fit(table("batch", ROWS // 5)).warnings[0]
    assert made.fit(table("batch", ROWS // 5), group="batch").warnings == []
