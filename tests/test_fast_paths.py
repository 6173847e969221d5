"""Every shortcut against the literal refit."""

import literal
import made
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.evaluation import held_out, leave_one_out, permutation, training
from rtlda_cli.evaluation.study import Study
from rtlda_cli.method import Method
from rtlda_cli.parallel import Workers

seeds = st.integers(0, 10**6)


def contrasts(scores):
    return scores - scores[:, :1]


def same(found, want):
    return found == approx(want, rel=1e-6, abs=1e-6 * np.abs(want).max() + 1e-9)


@st.composite
def studies(draw, classes=2, least=2):
    sizes = draw(st.lists(st.integers(least, 25), min_size=classes, max_size=classes))
    genes = draw(st.sampled_from([1, 2, 5, 12, 40, 150]))
    X, y = made.study(sizes, genes, draw(st.sampled_from([0, 1, 4])), draw(seeds))
    kind = draw(st.sampled_from(["plain", "floored", "whole", "copies", "outlier", "scales"]))
    if kind == "floored":  # many genes are constant, or constant but for one sample, and tie exactly
        X = np.maximum(X, 1.6)
    elif kind == "whole":
        X = np.round(X)
    elif kind == "copies":
        X[:, genes // 2 :] = X[:, : genes - genes // 2]
    elif kind == "outlier":
        X[0] *= 1e4
    elif kind == "scales":
        X *= np.logspace(-3, 3, genes)
    shift = draw(st.sampled_from([0, 1e6]))
    return X + shift, y, min(genes, draw(st.sampled_from([1, 2, 7, 30, 100, 150])))


@given(studies(), st.booleans())
def test_closed_form_equals_the_plain_loop(case, one_pair):
    X, y, k = case
    study, methods = Study.of(X, y), [Method(k=k)]
    folds = study.rows[None] % (len(y) - one_pair)
    (fast,), (slow,) = (run(study, folds, methods, Workers()) for run in (held_out.held_out, held_out.refit))
    assert np.isfinite(fast.scores).all()
    assert list(fast.chosen) == list(slow.chosen)
    assert same(contrasts(fast.scores), contrasts(slow.scores))


@given(studies(least=3), st.sampled_from([0.05, 3.0]))
def test_closed_form_equals_the_literal_refit(case, ridge):
    X, y, k = case
    assume(np.ptp(X) < 100)  # the dense inverse itself loses digits beyond that
    (result,) = rtlda.evaluate(X, y, k=k, ridge=ridge, group="none").results
    want = literal.held_out(literal.rtlda, X, y, k, np.arange(len(y)), ridge=ridge)
    assert same(contrasts(result.held.scores), contrasts(want))


@pytest.mark.parametrize(("sizes", "genes", "k"), [((30, 20), 400, 60), ((150, 90), 300, 40), ((9, 9), 900, 300)])
def test_ordinary_data_never_needs_a_refit(sizes, genes, k):
    X, y = made.study(sizes, genes)
    W, _ = leave_one_out.scores(Study.of(X, y), k, None, np.arange(len(y)))
    assert same(W, literal.held_out(literal.rtlda, X, y, k, np.arange(len(y))) @ [1, -1])


@given(st.integers(2, 4), seeds, st.booleans())
def test_rtlda_over_several_k(classes, seed, corrected):
    X, y = made.study([7, 12, 5, 9][:classes], 70, seed=seed)
    cutoff = "corrected" if corrected else "priors"
    evaluation = rtlda.evaluate(X, y, k=[3, 40, 70, 35], cv=4, cutoff=cutoff, seed=seed)
    for result in evaluation.results:
        want = literal.held_out(literal.rtlda, X, y, result.method.k, evaluation.scheme.folds[0], corrected=corrected)
        assert same(contrasts(result.held.scores), contrasts(want))


@given(
    st.integers(2, 3),
    seeds,
    st.sampled_from([1, 4, 25, 90]),
    st.sampled_from([0, 0.3, 1]),
    st.sampled_from([0.05, 0.5, 1]),
)
def test_rda(classes, seed, k, lam, nu):
    X, y = made.study([7, 12, 6][:classes], 90, seed=seed)
    evaluation = rtlda.evaluate(X + 1e3, y, k=k, cv=3, rule="rda", lam=lam, nu=nu)
    want = literal.held_out(literal.rda, X, y, k, evaluation.scheme.folds[0], lam=lam, nu=nu)
    assert same(evaluation.results[0].held.scores, want)


@given(
    seeds,
    st.sampled_from([1, 3, 30]),
    st.integers(0, 3),
    st.sampled_from([0, 0.4, 1]),
    st.sampled_from([0.1, 1]),
)
def test_growth_curves_with_covariates(seed, k, degree, lam, nu):
    rng, times, y = np.random.default_rng(seed), np.array([0, 1, 3, 8.0]), np.repeat([0, 1], [7, 6])
    Y = rng.normal(size=(13, 30, 4)) + y[:, None, None] * times / 8 + 5
    F = np.column_stack([np.ones(13), rng.normal(size=13)])
    data = made.visits(Y, y, times, dose=F[:, 1], family=["a"] * 3 + ["b"] * 4 + ["c"] * 6)
    Y, basis = Y.reshape(13, -1), np.kron(np.eye(k), np.vander(times, degree + 1))
    settings = {"rule": "growth", "k": k, "degree": degree, "lam": lam, "nu": nu, "covariates": ["dose"]}
    held = rtlda.evaluate(data, cutoff="balanced", **settings).predictions()

    columns = literal.top_genes(Y[1:], y[1:], k, 4)
    fitted = literal.growth_fit(Y[1:, columns], y[1:], lam, nu, basis, F[1:])
    cutoff = literal.balanced_cutoff(*fitted, F[:1])
    assert held.cutoff[0] == approx(cutoff, abs=1e-6)
    assert same(held.score[0] + cutoff, literal.quadratic(*fitted, Y[:1, columns], F[:1])[0] @ [2, -2])

    columns = literal.top_genes(Y, y, k, 4)
    fitted = literal.growth_fit(Y[:, columns], y, lam, nu, basis, F)
    model = rtlda.fit(data, cutoff="balanced", calibrate=False, **settings)
    joint = rtlda.predict(model, data, together="family").columns["score"][0]
    want = literal.quadratic(*fitted, Y[:3, columns], F[:3]).sum(axis=0) @ [2, -2]
    assert same(joint, want - literal.balanced_cutoff(*fitted, F[:3]))


@pytest.mark.parametrize("method", [Method("rtlda"), Method("rda", 50), Method("rda", None, 0.5), Method("blend")])
def test_a_grid_equals_its_settings_one_by_one(method):
    X, y = made.study((14, 11, 8), 120)
    study = Study.of(X, y)
    train, test = study.rows[study.rows % 4 > 0], study.rows[::4]
    grid = training.candidates(method, study.genes)
    together = training.score_fold(study, train, test, grid)[1]
    for setting, scores in zip(grid, together, strict=True):
        alone = training.fit(Study.of(X[train], y[train]), setting, probabilities=False)
        assert same(contrasts(scores), contrasts(alone.scores(X[test][:, alone.genes])[0]))


@pytest.mark.parametrize("cv", [None, 3])
def test_stopping_hopeless_shuffles_early_changes_no_p_value(cv):
    X, y = made.study((4, 4), 8, shift=2, seed=1)
    evaluation = rtlda.evaluate(X, y, k=3, cv=cv, permutations=300)
    (result,), as_good = evaluation.results, 1
    for index in range(300):
        source = permutation.shuffle(y, np.arange(8), np.random.default_rng([0, 1, index]))
        (null,) = held_out.refit(Study.of(X, y[source]), evaluation.scheme.folds[:, source], [result.method], Workers())
        as_good += permutation.statistic(null, y[source]) <= permutation.statistic(result.held, y)
    assert result.error <= 0.125 and as_good > 1
    assert result.p_value == as_good / 301


def test_ties_follow_the_original_order_after_select(tmp_path):
    X, y = made.study((9, 8), 200, seed=5)
    X = np.maximum(X, 1.8)
    rtlda.write(rtlda.select(X, y, k=40), tmp_path / "t.tsv")
    piped, direct = rtlda.evaluate(rtlda.read(tmp_path / "t.tsv")), rtlda.evaluate(X, y, k=40)
    assert piped.prediction_columns()["score"] == approx(direct.prediction_columns()["score"])
