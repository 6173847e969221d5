"""The scikit-learn estimators."""

import warnings

import made
import numpy as np
import pytest
from pytest import approx

pytest.importorskip("sklearn")

from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.utils.estimator_checks import check_estimator  # noqa: E402

import rtlda_cli as rtlda  # noqa: E402
from rtlda_cli.sklearn import RDA, RTLDA, BlendedLDA, BWSelector, Preprocessor, PreselectedGenesWarning  # noqa: E402


@pytest.mark.parametrize("estimator", [RTLDA(), RDA(nu=0.5), BlendedLDA(), BWSelector(), Preprocessor()], ids=repr)
def test_check_estimator(estimator):
    statuses = [check["status"] for check in check_estimator(estimator, on_skip=None)]
    assert statuses.count("passed") > 35 and set(statuses) <= {"passed", "skipped"}


def test_the_default_preprocessor_suits_the_values():
    X, _ = made.study(genes=200)
    raw, counts = 400 * 3.0**X, np.random.default_rng(0).poisson(2 * 3.0**X)
    for values, preset in [(raw, "dudoit"), (counts, "counts"), (X, "logged")]:
        assert Preprocessor().fit_transform(values) == approx(rtlda.preprocess(values, preset=preset).values)


def test_priors_may_be_a_list():
    X, y = made.study()
    listed, named = (RTLDA(priors=priors).fit(X, y).predict_proba(X) for priors in ([0.9, 0.1], {0: 0.9, 1: 0.1}))
    assert listed == approx(named) and listed[:, 0].mean() > RTLDA().fit(X, y).predict_proba(X)[:, 0].mean()


def test_without_a_seed_numpy_chooses_one():
    X, y = made.study()
    assert len({RTLDA(seed=None).fit(X, y).classifier_.pipeline.seed for _ in range(3)}) > 1


def test_a_classifier_warns_of_preselected_genes():
    X, y = made.noise(0, genes=2000)
    with pytest.warns(PreselectedGenesWarning, match="all genes and k"):
        make_pipeline(BWSelector(50), RTLDA()).fit(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        RTLDA(k=50).fit(X, y)


@pytest.mark.filterwarnings("ignore::rtlda_cli.sklearn.PreselectedGenesWarning")
def test_a_pipeline_gives_the_commands_scores():
    X, y = made.study()
    pipeline = make_pipeline(Preprocessor("logged"), BWSelector(10), RTLDA(cutoff="priors"))
    found = cross_val_predict(pipeline, X, y, cv=LeaveOneOut(), method="decision_function")
    want = made.leave_one_out(rtlda.preprocess(X, y, preset="logged"), k=10).predictions().score.to_numpy()
    assert -found == approx(want)


@pytest.mark.parametrize("estimator", [RTLDA(), RDA(lam=0.5, nu=0.5), BlendedLDA()], ids=repr)
@pytest.mark.filterwarnings("ignore::rtlda_cli.sklearn.PreselectedGenesWarning")
def test_grid_search(estimator):
    X, y = made.study(shift=3)
    pipeline = make_pipeline(Preprocessor("logged"), BWSelector(), estimator).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"bwselector__k": [3, 20]}, cv=3).fit(made.frame(X), y)
    assert search.best_score_ > 0.9
    assert set(search.best_estimator_[:-1].get_feature_names_out()) <= set(made.frame(X).columns)
