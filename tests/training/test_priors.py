"""Class priors move the calls by Bayes' rule."""

import literal
import made
import numpy as np
import pytest
from made import contrasts, same
from pytest import approx

import rtlda_cli as rtlda


@pytest.mark.parametrize("rule", ["rtlda", "rda", "blend", "growth"])
@pytest.mark.parametrize("cutoff", ["priors", "equal-error"])
def test_priors_act_monotonically_and_calls_follow_probabilities(rule, cutoff):
    X, y = made.study((120, 120), 120, shift=0.6, seed=2)
    data = made.visits(X.reshape(240, 40, 3), y, range(3)) if rule == "growth" else made.frame(X).assign(label=y)
    train = data[np.arange(len(data)) // (len(data) // 240) % 6 == 0]
    called = []
    for prior in (0.02, 0.3, 0.5, 0.7, 0.98):
        labels = "class" if rule == "growth" else "label"
        model = made.fit(train, labels, rule=rule, k=20, cutoff=cutoff, priors={"0": prior, "1": 1 - prior})
        out = rtlda.predict(model, data).to_frame()
        assert list(out.predicted == "0") == list(out.p_0 >= out.p_1) == list(out.score >= 0)
        called.append((out.predicted == "0").sum())
    assert called == sorted(called)
    assert called[0] + 40 < called[2] < called[4] - 40


@pytest.mark.parametrize(("priors", "weights"), [("sample", [24, 8, 12]), ({"0": 1, "1": 6, "2": 3}, [1, 6, 3])])
def test_priors_multiply_the_probabilities(priors, weights):
    X, y = made.study((24, 8, 12))
    new = made.study(seed=1)[0]
    want = made.probabilities(made.fit(X, y, k=10), new) * weights
    found = made.probabilities(made.fit(X, y, k=10, priors=priors), new)
    assert found == approx(want / want.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("n_folds", [3, 28])
def test_sample_priors_are_each_training_sets_class_shares(n_folds):
    X, y = made.study((20, 8))
    fold_of = np.arange(28) % n_folds
    sizes = np.array([np.bincount(y[fold_of != fold]) for fold in fold_of])
    found = made.on_folds(X, y, k=10, folds=fold_of, priors="sample", calibrate=False).predictions()
    want = literal.held_out(literal.rtlda, X, y, 10, fold_of) + np.log(sizes)
    assert same(made.class_scores(found), contrasts(want))
    assert list(found.cutoff) == approx(np.log(sizes[:, 1] / sizes[:, 0]))
