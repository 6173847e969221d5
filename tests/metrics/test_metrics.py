"""Each figure in a report, worked out again from the held-out predictions."""

import literal
import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import special

from rtlda_cli.data import folds


@pytest.mark.parametrize("sizes", [(20, 11), (14, 9, 11)])
def test_rates_are_counted_from_the_held_out_calls(sizes):
    evaluation = made.cross_validate(*made.study(sizes, shift=0.6), k=10, cv=3, repeats=2)
    calls, found = evaluation.predictions(), made.row(evaluation)
    wrong = calls.predicted != calls["class"]
    assert 0.1 < wrong.mean() < 0.6
    assert found["error"] == approx(wrong.mean())
    assert found["balanced_error"] == approx(wrong.groupby(calls["class"]).mean().mean())
    assert found["confusion"] == pd.crosstab(calls["class"], calls.predicted).div(2).to_numpy().tolist()
    assert set(found["misclassified"]) == set(calls["sample"][wrong])
    assert evaluation.to_dict()["baseline_error"] == approx(1 - max(sizes) / sum(sizes))
    for name, own in found["by_class"].items():
        member, called = calls["class"] == name, calls.predicted == name
        assert own["errors"] == wrong[member].sum() / 2
        assert own["error"] == approx(wrong[member].mean())
        assert own["sensitivity"] == approx(called[member].mean())
        assert own["specificity"] == approx((~called)[~member].mean())


@pytest.mark.parametrize("sizes", [(20, 11), (14, 9, 11)])
def test_the_auc_compares_samples_within_each_fold(sizes):
    X, y = made.study(sizes, shift=0.6)
    evaluation = made.cross_validate(X, y, k=10, cv=4, repeats=2)
    calls = evaluation.predictions()
    want = literal.auc(made.class_scores(calls), np.tile(y, 2), list(zip(calls["repeat"], calls.fold)))
    assert made.row(evaluation)["auc"] == approx(want)


def test_tied_scores_count_half_in_the_auc():
    X, y = made.study((20, 20), 1, seed=1)
    X, fold_of = X.round(), np.arange(40) % 2
    want = literal.auc(literal.held_out(literal.rtlda, X, y, 1, fold_of), y, fold_of)
    assert made.row(made.on_folds(X, y, folds=fold_of, group="none"))["auc"] == approx(want)


@pytest.mark.parametrize("sizes", [(20, 12), (14, 10, 12)])
@pytest.mark.parametrize("arrays_each", [1, 2])
def test_the_brier_score_uses_temperatures_fitted_on_other_patients(sizes, arrays_each):
    X, y = made.study(sizes)
    patient = np.arange(len(y)) // arrays_each
    evaluation = made.cross_validate(made.frame(X), y, k=10, cv=4, group=patient)
    scores = made.class_scores(evaluation.predictions())
    probabilities = np.empty_like(scores)
    for part in range(5):
        own = evaluation.study.groups % 5 == part
        probabilities[own] = special.softmax(scores[own] / literal.temperature(scores[~own], y[~own]), axis=1)
    assert made.row(evaluation)["brier"] == approx(literal.brier(probabilities, y), abs=1e-6)


def test_the_brier_score_without_calibration_uses_the_rules_own_probabilities():
    X, y = made.study()
    evaluation = made.cross_validate(X, y, k=10, cv=4, calibrate=False)
    probabilities = special.softmax(made.class_scores(evaluation.predictions()), axis=1)
    assert made.row(evaluation)["brier"] == approx(literal.brier(probabilities, y))


def test_stability_counts_the_folds_that_chose_a_gene():
    genes = made.cross_validate(*made.study(shift=3), k=12, cv=4, repeats=2).stability()
    assert genes.stability.sum() == approx(12)
    assert genes.stability[0] == 1 and genes.in_model.sum() == genes.weight.count() == 12


@pytest.mark.parametrize("sizes", [(12, 10), (9, 3)])
def test_leave_one_out_takes_its_auc_from_folds_in_which_the_classes_meet(sizes):
    X, y = made.in_order(*made.study(sizes, shift=0.7))
    repeats = folds.inner(y, np.arange(len(y)), min(4, *sizes), 0, 3)
    scores = np.vstack([literal.held_out(literal.rtlda, X, y, 10, fold_of) for fold_of in repeats])
    want = literal.auc(scores, np.tile(y, 3), (repeats + 4 * np.arange(3)[:, None]).ravel())
    assert made.row(made.leave_one_out(made.frame(X), y, k=10))["auc"] == approx(want)


def test_the_brier_score_with_priors_is_that_of_models_fitted_on_each_training_set():
    X, y = made.study((16, 11))
    fold_of, settings = np.arange(27) % 3, {"k": 10, "priors": "0=0.7,1=0.3", "cutoff": "equal-error"}
    probabilities = np.empty((27, 2))
    for fold in range(3):
        test = fold_of == fold
        probabilities[test] = made.probabilities(made.fit(X[~test], y[~test], **settings), X[test])
    assert made.row(made.on_folds(X, y, folds=fold_of, **settings))["brier"] == approx(literal.brier(probabilities, y))


@pytest.mark.parametrize("sizes", [(12, 12), (8, 8, 8), (20, 6)])
def test_better_than_chance_means_better_than_guessing_among_the_classes(sizes):
    found = made.rows(made.cross_validate(*made.noise(seed, sizes, 30), cv=2) for seed in range(12))
    assert list(found.better_than_chance) == list(found.balanced_error.round(9) < round(1 - 1 / len(sizes), 9))
    assert 0 < found.better_than_chance.sum() < len(found)


def test_each_genes_stability_is_its_share_of_the_training_sets():
    X, y = made.study()
    fold_of = np.arange(22) % 4
    genes = made.on_folds(made.frame(X), y, k=6, folds=fold_of).stability()
    chosen = [literal.top_genes(X[fold_of != fold], y[fold_of != fold], 6) for fold in range(4)]
    counts = np.bincount(np.concatenate(chosen), minlength=60)
    listed = {*np.flatnonzero(counts), *literal.top_genes(X, y, 6)}
    assert dict(zip(genes.gene, genes.stability)) == {f"g{j + 1}": counts[j] / 4 for j in listed}
    assert genes.stability[6:].is_monotonic_decreasing


def test_a_class_that_is_never_called_keeps_its_column():
    found = made.row(made.cross_validate(*made.noise(0), k=5, cv=2, priors={"0": 1, "1": 1e-30}, calibrate=False))
    assert found["confusion"] == [[20, 0], [20, 0]]


@pytest.mark.parametrize(("sizes", "folds_made"), [((12, 10), 4), ((12, 10), 22), ((8, 7, 7), 22)])
def test_with_all_genes_stability_is_the_share_of_folds_that_rank_a_gene_in_their_top_20(sizes, folds_made):
    X, y = made.study(sizes)
    fold_of = np.arange(22) % folds_made
    genes = made.on_folds(made.frame(X), y, folds=fold_of).stability()
    on_top = [literal.top_genes(X[fold_of != fold], y[fold_of != fold], 20) for fold in range(folds_made)]
    shares = np.bincount(np.concatenate(on_top), minlength=60) / folds_made
    assert dict(zip(genes.gene, genes.stability)) == {f"g{j + 1}": share for j, share in enumerate(shares)}


def test_predictions_have_the_probabilities_behind_the_brier_score():
    X, y = made.study((14, 9, 11))
    evaluation = made.cross_validate(X, y, k=10, cv=3, repeats=2)
    calls = evaluation.predictions()
    probabilities = calls[["p_0", "p_1", "p_2"]].to_numpy()
    assert list(probabilities.argmax(axis=1).astype(str)) == list(calls.predicted)
    assert made.row(evaluation)["brier"] == approx(literal.brier(probabilities, np.tile(y, 2)))


def test_misclassified_means_wrong_in_at_least_half_of_the_repeats():
    evaluation = made.cross_validate(*made.study((20, 20), shift=0.6), k=10, cv=3, repeats=4)
    calls = evaluation.predictions()
    share = (calls.predicted != calls["class"]).groupby(calls["sample"]).mean()
    assert {0.25, 0.5} <= set(share)
    assert set(made.row(evaluation)["misclassified"]) == set(share.index[share >= 0.5])
