"""Labels stay inside folds, and noise looks like noise."""

import made
import numpy as np
import pytest
from pytest import approx

import rtlda_cli as rtlda


def test_select_then_evaluate_on_noise():
    found = made.rows(made.leave_one_out(rtlda.select(*made.noise(seed, genes=3000), k=100)) for seed in range(25))
    assert 0.47 < found.error.mean() < 0.65
    assert 0.47 < np.mean([own["epmc"] for row in found.by_class for own in row.values()]) < 0.65
    assert found.auc.mean() == approx(0.5, abs=0.07)
    assert found.brier.mean() == approx(0.25, abs=0.02)


SETTINGS = [
    {"k": "auto"},
    {"k": 30, "rule": "rda"},
    {"k": 30, "cutoff": "equal-error"},
    {"k": 30, "priors": "0=0.8,1=0.2"},
    {"rule": "blend"},
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_noise_gives_chance(settings):
    found = made.rows(made.cross_validate(*made.noise(seed, (24, 16), 200), cv=3, **settings) for seed in range(14))
    assert found.balanced_error.mean() == approx(0.5, abs=0.07)
    assert found.auc.mean() == approx(0.5, abs=0.09)


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_held_out_label_cannot_change_its_own_score(settings):
    X, y = made.study((14, 12), 80)
    fold_of, changed = np.arange(26) % 3, y.copy()
    changed[fold_of == 0] = changed[fold_of == 0][::-1]
    a, b = (made.on_folds(X, labels, folds=fold_of, **settings).predictions().score for labels in (y, changed))
    assert list(a[fold_of == 0]) == approx(list(b[fold_of == 0]))
    assert list(a[fold_of == 1]) != approx(list(b[fold_of == 1]))


def test_growth_with_selection_on_noise():
    def run(seed):
        values = np.random.default_rng(seed).normal(size=(20, 150, 4))
        return made.cross_validate(
            made.visits(values, [0, 1] * 10, range(4)), rule="growth", k=10, lam=0.5, nu=0.5, cv=5
        )

    assert made.rows(map(run, range(25))).balanced_error.mean() == approx(0.5, abs=0.07)


def test_arrays_of_one_patient_are_held_out_together_by_default():
    assert made.rows(made.leave_one_out(made.patients(seed), k=20) for seed in range(15)).error.mean() > 0.45
    assert made.rows(made.cross_validate(made.patients(seed), k=20, cv=3) for seed in range(15)).error.mean() > 0.4
    assert (
        made.rows(made.leave_one_out(made.patients(seed), k=20, group="none") for seed in range(15)).error.mean() < 0.15
    )
    assert "same Patient ID" in made.leave_one_out(made.patients(0)).to_dict()["notes"][0]
    with pytest.raises(rtlda.RtldaError, match="group='none'"):
        made.on_folds(made.patients(0), folds=np.arange(36) % 3)


@pytest.mark.parametrize("sizes", [(12, 10), (900, 900)])
def test_twins_are_named_and_share_a_fold(sizes):
    X, y = made.study(sizes)
    X[5] = X[2].round(2)
    evaluation = made.leave_one_out(X, y)
    assert "3 and 6" in evaluation.to_dict()["warnings"][0]
    fold_of = evaluation.predictions().fold
    assert fold_of[2] == fold_of[5] != fold_of[3]


@pytest.mark.parametrize("k", [15, 100, 1000])
def test_a_table_cut_down_with_the_labels_opens_with_a_warning(k):
    X, y = made.noise(0, genes=3000)
    assert "too low" in made.leave_one_out(X[:, rtlda.select(X, y, k=k).shown], y).to_dict()["warnings"][0]
