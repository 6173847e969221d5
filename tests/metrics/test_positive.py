"""The class that sensitivity refers to."""

import made
import numpy as np
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.metrics.positive import positive_class

CONTROL_AND_CASE = [
    ("Normal", "Tumor"),
    ("HealthyDonor", "TB"),
    ("ctrl_2", "sepsis"),
    ("non-tumor", "tumor"),
    ("nonresponder", "responder"),
    ("no relapse", "relapse"),
    ("wild type", "mutant"),
    ("unmutated", "mutated"),
    ("untreated", "drug"),
    ("benign", "malignant"),
    ("ER-", "ER+"),
    ("0", "1"),
    ("0:LIVING", "1:DECEASED"),
    ("0:DiseaseFree", "1:Recurred/Progressed"),
    ("Alive", "Dead"),
    ("alive", "other"),
    ("censored", "event"),
    ("survivor", "non-survivor"),
    ("good prognosis", "poor prognosis"),
    ("CCR", "relapse"),
    ("-1", "1"),
    ("FALSE", "TRUE"),
    ("normal", "abnormal"),
    ("normal", "not normal"),
    ("normal", "triple negative"),
    ("adjacent tissue", "non-small cell carcinoma"),
]


@pytest.mark.parametrize(("control", "case"), CONTROL_AND_CASE)
def test_the_default_is_not_the_control(control, case):
    assert positive_class([control, case]) == 1
    assert positive_class([case, control]) == 0


@pytest.mark.parametrize("classes", [["ALL", "AML"], ["nodular", "conjunctival"], ["10", "20"]])
def test_otherwise_it_is_the_first_class(classes):
    assert positive_class(classes) == positive_class(classes[::-1]) == 0


def test_sensitivity_follows_the_positive_class_and_scores_do_not():
    X, y = made.study((20, 11), shift=0.6)
    labels = np.array(["normal", "tumour"])[y]
    default, named = (made.cross_validate(X, labels, k=10, cv=3, positive=name) for name in (None, "Normal"))
    assert (default.to_dict()["positive"], named.to_dict()["positive"]) == ("tumour", "normal")
    called = default.predictions().predicted == "tumour"
    found, others = called[y == 1].mean(), 1 - called[y == 0].mean()
    assert found != approx(others)
    assert [made.row(default)[name] for name in ("sensitivity", "specificity")] == approx([found, others])
    assert [made.row(named)[name] for name in ("sensitivity", "specificity")] == approx([others, found])
    assert default.predictions().equals(named.predictions())


def test_an_unknown_class_is_refused():
    with pytest.raises(rtlda.RtldaError, match="no such class. There are:\n  0\n  1"):
        made.cross_validate(*made.study(), cv=2, positive="tumour")
