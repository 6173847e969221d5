"""Several rules on the same folds, their differences, and learning curves."""

import json

import made
import numpy as np
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.metrics.difference import difference
from rtlda_cli.metrics.held_out import HeldOut
from rtlda_cli.metrics.measures import Measures


def test_each_rule_gets_what_it_gets_alone():
    X, y = made.study((14, 10))
    together = rtlda.evaluate(X, y, rule="rtlda,rda,panel", k=5, lam=0.5, nu=0.5, cv=3).predictions()
    for rule, settings in {"rtlda": {}, "rda": {"lam": 0.5, "nu": 0.5}, "panel": {}}.items():
        alone = rtlda.evaluate(X, y, rule=rule, k=5, cv=3, **settings).predictions()
        assert list(together.score[together.rule == rule]) == approx(list(alone.score))


def test_every_pair_is_compared_with_the_later_row_first():
    X, y = made.study((40, 40), 300, shift=0.5, marked=150)
    report = rtlda.evaluate(X, y, k=[1, 200, "all"]).to_dict()
    results, differences = report["results"], report["differences"]
    assert [(one["first"], one["second"]) for one in differences] == [(1, 0), (2, 0), (2, 1)]
    for one in differences:
        for measure in ("balanced_error", "auc"):
            assert one[measure] == approx(results[one["first"]][measure] - results[one["second"]][measure])
            assert one["intervals"][measure][0] < one[measure] < one["intervals"][measure][1]
    assert "k = 200 does better than k = 1" in differences[0]["verdict"] and "cannot tell" in differences[2]["verdict"]


@pytest.mark.parametrize("arrays", [1, 3])
def test_the_interval_counts_the_patients_on_whom_the_rules_disagree(arrays):
    def measures(wrong):
        codes, patients = np.repeat([0, 1], 20 * arrays), np.arange(40).repeat(arrays)
        held = HeldOut(np.eye(2)[codes ^ np.isin(patients, wrong)][None], codes, patients, patients[None] % 4)
        return Measures(held, held, 0)

    found = difference(measures([0, 1, 2, 3, 4]), measures([4]))
    reach = 1.96 * np.sqrt(1.35 * (0.2 * 0.8 / 20) / 4 + 1 / 40**2)
    assert found.intervals["balanced_error"] == approx((0.1 - reach, 0.1 + reach))


def test_a_learning_curve_ends_at_the_rows_own_error():
    X, y = made.study((60, 60), 1000, 0.4, marked=60)
    row = made.row(rtlda.evaluate(made.frame(X), y, k=50, cv=5, learning_curve=True))
    sizes, errors = ([point[key] for point in row["learning_curve"]] for key in ("samples", "balanced_error"))
    assert sizes == [24, 34, 48, 68, 96] and errors[-1] == approx(row["balanced_error"])
    assert errors[0] > errors[-1] + 0.1 and row["still_falling"]


@pytest.mark.parametrize("shift", [0, 5])
def test_a_flat_curve_is_not_said_to_fall(shift):
    rows = made.rows(
        rtlda.evaluate(*made.study((20, 20), shift=shift, seed=s), cv=4, learning_curve=True) for s in range(8)
    )
    assert rows.still_falling.sum() <= 1


def test_the_command(sh):
    line = "rtlda evaluate --dataset leukemia --rule panel,rtlda --cv 3 --learning-curve"
    assert [(row["rule"], row["k"]) for row in json.loads(sh(f"{line} --format json").stdout)["results"]] == [
        ("panel", 10),
        ("rtlda", 3571),
    ]
    assert "rtlda at k = 3571" in sh(line).stdout
    assert "one --rule" in sh("rtlda fit --dataset dental --rule rtlda,blend -o m.json", status=1).stderr
    assert "same folds" in sh("rtlda evaluate --dataset dental --rule rtlda,growth", status=1).stderr
