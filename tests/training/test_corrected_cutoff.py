"""The default boundary: its formula, its shortcuts, and that it does not lean."""

import literal
import made
import numpy as np
import pytest
from made import same
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.data import folds
from rtlda_cli.rules.base import Samples
from rtlda_cli.rules.rda import Rda
from rtlda_cli.rules.rtlda import Rtlda
from rtlda_cli.stages import lean


def margins_of(X, y, k, new):
    """RTLDA's W_r for the two training means, and for new samples."""
    genes = literal.top_genes(X, y, k)
    points = np.vstack([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0), new])
    W = literal.rtlda(X[:, genes], y, points[:, genes]) @ [1, -1]
    return W[0], W[1], W[2:]


def excess(X, y, k, fold_of, growth):
    gaps, shortfall = [], np.empty(len(y))
    for fold in np.unique(fold_of):
        test = fold_of == fold
        first, second, W = margins_of(X[~test], y[~test], k, X[test])
        gaps.append(first - second)
        shortfall[test] = np.where(y[test] == 0, first - W, W - second)
    share = np.clip((shortfall[y == 0].mean() + shortfall[y == 1].mean()) / np.mean(gaps), 0, 1)
    return share / growth / (share / growth + 1 - share)


def corrected(X, y, k, new, share):
    """W_r less the boundary w'(overall mean) + (f_2 - f_1) D / 2."""
    (first, second, W), (f1, f2) = margins_of(X, y, k, new), np.bincount(y) / len(y)
    return W - (f1 * first + f2 * second) - (f2 - f1) * (1 - share) * (first - second) / 2


@pytest.mark.parametrize("k", [3, 40])
def test_the_boundary_of_a_model_and_of_every_fold(k):
    X, y = made.in_order(*made.study((9, 20), 70))
    found = rtlda.evaluate(X, y, k=k, cv=4).predictions()
    for fold in range(1, 5):
        test = (found.fold == fold).to_numpy()
        (inner,) = folds.inner(y[~test], np.arange((~test).sum()), 5, 0)
        want = corrected(X[~test], y[~test], k, X[test], excess(X[~test], y[~test], k, inner, 5 / 4))
        assert same(found.score[test].to_numpy(), want)
        assert same(
            np.array(rtlda.predict(rtlda.fit(X[~test], y[~test], k=k), X[test], any_scale=True).columns["score"]), want
        )


@pytest.mark.parametrize("closed_form", [True, False])
def test_leave_one_out_takes_each_parts_correction_from_the_other_parts(monkeypatch, closed_form):
    if not closed_form:
        monkeypatch.setattr(Rtlda, "leave_one_out", lambda *_: None)
    X, y = made.in_order(*made.study((28, 14), 70))
    part_of = np.random.default_rng([0, 2]).permutation(42) % 6
    shares = [excess(X[part_of != p], y[part_of != p], 10, part_of[part_of != p], 6 / 4) for p in range(6)]
    want = [corrected(np.delete(X, i, 0), np.delete(y, i), 10, X[[i]], shares[part_of[i]])[0] for i in range(42)]
    assert same(rtlda.evaluate(X, y, k=10, loo=True).predictions().score.to_numpy(), np.array(want))


@pytest.mark.parametrize("sizes", [(10, 6), (28, 14), (20, 12, 10)])
def test_under_leave_one_out_a_label_cannot_change_its_own_score(sizes):
    X, y = made.study(sizes, 70)
    changed = np.where(np.arange(len(y)) == 3, 1, y)
    a, b = (rtlda.evaluate(X, labels, k=10, loo=True).predictions().score for labels in (y, changed))
    assert a[3] == approx(b[3]) and a[4] != approx(b[4])


@pytest.mark.parametrize("sizes", [(8, 8), (6, 6, 6)])
def test_equal_classes_keep_the_papers_boundary(sizes):
    X, y = made.study(sizes)
    ours, papers = (rtlda.evaluate(X, y, k=10, cv=2, cutoff=cutoff).predictions() for cutoff in ("corrected", "priors"))
    assert same(made.class_scores(ours), made.class_scores(papers))


@pytest.mark.parametrize("genes", [4, 40])
@pytest.mark.parametrize("groups", [np.arange(18), np.arange(18) // 3, np.arange(18) % 8])
def test_rda_scores_its_training_samples_without_their_own_spread(genes, groups):
    X, y = made.study((10, 8), genes)
    train = Samples(X, y, groups=groups)
    fitted = Rda(0.3, 0.2).fit(train)
    R = X - np.array([X[y == c].mean(axis=0) for c in (0, 1)])[y]
    for c, C in enumerate(literal.regularized(R, y, 0.3, 0.2)):
        weights = np.where(y == c, 1, 0.3) / np.where(y == c, 1, 0.3).sum()
        for i in range(18):
            kept = groups != groups[i]
            others = X - np.array([X[kept & (y == a)].mean(axis=0) for a in (0, 1)])[y]
            without = C + 0.8 * ((weights * kept * others.T) @ others - (weights * R.T) @ R)
            extra = R[i] @ np.linalg.solve(without, others[i]) - R[i] @ np.linalg.solve(C, R[i])
            assert fitted.training_scores(train)[i, c] == approx(fitted.scores(train)[i, c] - extra / 2, rel=1e-6)


def test_a_wider_class_gets_more_of_the_gap():
    codes = np.repeat([0, 1], 4)
    W = np.array([5, 5, 7, 7, -5, -5, -11, -11.0])  # means 6 and -8, spreads 1 and 3
    separation = lean.Separation.of(np.outer(W, [1, 0]), codes, lean.mean_noise(np.eye(2)[codes], 0), True)
    assert separation.offsets(lean.Correction(0)) @ [1, -1] == approx(-(6 - 14 / 4))


def class_errors(sizes, arrays=(1, 1, 1), studies=12, **settings):
    """True errors, where each class but the first has 50 of 1,000 genes shifted by 0.55."""
    errors = []
    for seed in range(studies):
        rng, classes = np.random.default_rng(seed), len(sizes)
        means = 0.55 * (np.arange(1000) // 50 == np.arange(-1, classes - 1)[:, None])
        y, truth = np.repeat(range(classes), sizes), np.repeat(range(classes), 100)
        patient = np.arange(len(y)).repeat(np.array(arrays)[y])
        X = (means[y] + 0.95 * rng.normal(size=(len(y), 1000)))[patient] + 0.3 * rng.normal(size=(len(patient), 1000))
        model = rtlda.fit(X, y[patient], group=patient, **settings)
        calls = rtlda.predict(model, means[truth] + rng.normal(size=(len(truth), 1000)), any_scale=True).columns[
            "predicted"
        ]
        errors.append(np.bincount(truth, np.array(calls, dtype=int) != truth) / 100)
    return np.mean(errors, axis=0)


@pytest.mark.parametrize("sizes", [(30, 10), (30, 12, 8)])
@pytest.mark.parametrize("k", [100, "all"])
@pytest.mark.parametrize("rule", [{}, {"rule": "blend"}, {"rule": "rda", "lam": 0, "nu": 0.1}], ids=str)
def test_unequal_classes_get_like_errors(sizes, k, rule):
    assert np.ptp(class_errors(sizes, k=k, **rule)) < 0.2


def test_the_papers_boundary_leans_on_the_same_studies():
    assert np.ptp(class_errors((30, 10), k=100, cutoff="priors")) > 0.6


def test_a_class_is_as_large_as_its_patients_not_its_arrays():
    assert np.ptp(class_errors((24, 8), arrays=(1, 3), k=100)) < 0.2


def test_sample_priors_lower_the_plain_error():
    equal, sample = (class_errors((30, 10), k=100, priors=priors) @ [0.75, 0.25] for priors in ("equal", "sample"))
    assert sample < equal - 0.02


def test_leave_one_out_still_misclassifies_table_5s_patients():
    report = rtlda.evaluate(rtlda.load_dataset("leukemia"), k=[500, 1000, 2000, 3000, "all"], loo=True).to_dict()
    assert [row["misclassified"] for row in report["results"]] == [["17", "32", "66", "67"]] + 4 * [["17", "66", "67"]]


@pytest.mark.parametrize(("lam", "seen"), [(0, 6), (0.5, 6), (1, 3)])
def test_the_growth_rule_does_not_lean_on_all_visits_or_half(lam, seen):
    y, truth, errors = np.repeat([0, 1], [24, 8]), np.repeat([0, 1], 60), []
    trend = 0.6 * np.outer(np.arange(40) < 10, np.ones(6))
    for rng in map(np.random.default_rng, range(8)):
        train, new = (rng.normal(size=(len(codes), 40, 6)) + codes[:, None, None] * trend for codes in (y, truth))
        model = rtlda.fit(made.visits(train, y, range(6)), rule="growth", lam=lam, nu=0.5)
        calls = rtlda.predict(model, made.visits(new[:, :, :seen], truth, range(seen)), any_scale=True).columns[
            "predicted"
        ]
        errors.append(np.bincount(truth, np.array(calls, dtype=int) != truth) / 60)
    assert np.ptp(np.mean(errors, axis=0)) < 0.15


def test_a_large_study_measures_its_correction_on_one_inner_fold():
    X, y = made.in_order(*made.study((150, 100), 70))
    (inner,) = folds.inner(y, np.arange(250), 5, 0)
    first, second, W = margins_of(X[inner > 0], y[inner > 0], 20, X[inner == 0])
    share = np.clip(1 - (W[y[inner == 0] == 0].mean() - W[y[inner == 0] == 1].mean()) / (first - second), 0, 1)
    want = corrected(X, y, 20, X, 0.8 * share / (1 - 0.2 * share))
    assert same(np.array(rtlda.predict(rtlda.fit(X, y, k=20), X).columns["score"]), want)


def test_a_class_of_one_takes_its_excess_from_the_other_class():
    """The large class's mean has a tenth of the noise, and so an eleventh of the excess."""
    separation = lean.Separation.midway(lean.mean_noise(np.eye(2, dtype=int)[[0] * 10 + [1]], 0))
    held_out = np.array([[0.5 - 0.8 / 11, 0.0]])
    assert lean.measure([lean.InnerFold(separation, held_out, np.array([0]))]).excess == approx(0.8)


def test_a_class_of_two_is_not_always_missed_on_noise():
    y = [0] * 12 + [1] * 2
    found = [rtlda.evaluate(np.random.default_rng(seed).normal(size=(14, 500)), y, repeats=1) for seed in range(20)]
    assert np.mean([one.results[0].class_errors for one in found], axis=0) == approx([0.5, 0.5], abs=0.2)
    assert any("only two samples" in note for note in found[0].notes)
