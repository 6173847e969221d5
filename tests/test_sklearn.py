"""The scikit-learn estimators."""

import made
import pytest
from pytest import approx

pytest.importorskip("sklearn")

from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.utils.estimator_checks import check_estimator  # noqa: E402

import rtlda_cli as rtlda  # noqa: E402
from rtlda_cli.sklearn import RDA, RTLDA, BlendedLDA, BWSelector, Preprocessor  # noqa: E402


@pytest.mark.parametrize("estimator", [RTLDA(), RDA(), BlendedLDA(), BWSelector(), Preprocessor("none")], ids=repr)
def test_check_estimator(estimator):
    statuses = [check["status"] for check in check_estimator(estimator, on_skip=None)]
    assert statuses.count("passed") > 35 and set(statuses) <= {"passed", "skipped"}


def test_a_pipeline_gives_the_commands_scores():
    X, y = made.study()
    pipeline = make_pipeline(Preprocessor("logged"), BWSelector(10), RTLDA())
    found = cross_val_predict(pipeline, X, y, cv=LeaveOneOut(), method="decision_function")
    want = made.leave_one_out(rtlda.preprocess(X, y, preset="logged"), k=10).predictions().score.to_numpy()
    assert -found == approx(want)


@pytest.mark.parametrize("estimator", [RTLDA(), RDA(lam=0.5, nu=0.5), BlendedLDA()], ids=repr)
def test_grid_search(estimator):
    X, y = made.study(shift=3)
    pipeline = make_pipeline(Preprocessor("logged"), BWSelector(), estimator).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"bwselector__k": [3, 20]}, cv=3).fit(made.frame(X), y)
    assert search.best_score_ > 0.9
    assert set(search.best_estimator_[:-1].get_feature_names_out()) <= set(made.frame(X).columns)
