"""Which shortcut runs, and shortcuts whose results the public interface does not show."""

import literal
import made
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import contrasts, same

import rtlda_cli as rtlda
from rtlda_cli.rules.blend import Blend
from rtlda_cli.rules.rda import Rda
from rtlda_cli.rules.rtlda import Rtlda
from rtlda_cli.training import classifier, tuning
from rtlda_cli.training.pipeline import Pipeline
from rtlda_cli.training.scoring import score_fold


@pytest.mark.parametrize(("sizes", "genes", "k"), [((30, 20), 400, 60), ((150, 90), 300, 40), ((9, 9), 900, 300)])
def test_ordinary_data_never_needs_a_refit(sizes, genes, k):
    X, y = made.study(sizes, genes)
    W = Rtlda().leave_one_out(made.resampling(X, y).sums, k, np.arange(len(y))).scores @ [1, -1]
    assert same(W, literal.held_out(literal.rtlda, X, y, k, np.arange(len(y))) @ [1, -1])


@pytest.mark.parametrize("method", [Pipeline(Rtlda()), Pipeline(Rda(), 50), Pipeline(Rda(0.5)), Pipeline(Blend())])
def test_a_grid_equals_its_settings_one_by_one(method):
    X, y = made.study((14, 11, 8), 120)
    study = made.resampling(X, y)
    train, test = study.rows[study.rows % 4 > 0], study.rows[::4]
    grid = tuning.candidates(method, study.genes)
    together = [one.raw for one in score_fold(study, train, test, grid)]
    for setting, scores in zip(grid, together, strict=True):
        alone, _ = classifier.fit(made.resampling(X[train], y[train]), setting, probabilities=False)
        assert same(contrasts(scores), contrasts((own := alone.scores(X[test][:, alone.genes])).ratios - own.added))


def test_rules_passed_together_each_get_their_own_scores():
    X, y = made.study()
    study, pipelines = (
        made.resampling(X, y),
        [Pipeline(Rtlda(), 10), Pipeline(Blend(), 10), Pipeline(Rda(0.5, 0.5), 10)],
    )
    train, test = study.rows[study.rows % 4 > 0], study.rows[::4]
    for pipeline, together in zip(pipelines, score_fold(study, train, test, pipelines), strict=True):
        assert same(together.raw, score_fold(study, train, test, [pipeline])[0].raw)


def test_leave_one_out_of_two_classes_takes_the_closed_form(monkeypatch):
    solved = []
    closed_form = Rtlda.leave_one_out
    monkeypatch.setattr(Rtlda, "leave_one_out", lambda *given: solved.append(len(given[3])) or closed_form(*given))
    made.leave_one_out(*made.study((12, 10)), k=5)
    assert solved == [22]


@given(
    made.awkward_studies(classes=3, least=3), st.sampled_from([None, 0.5]), st.sampled_from([{"loo": True}, {"cv": 3}])
)
def test_one_gram_matrix_gives_what_refitting_all_genes_gives(case, ridge, scheme):
    X, y, _ = case
    quick = rtlda.evaluate(X, y, ridge=ridge, group="none", **scheme).predictions()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Rtlda, "on_all_genes", lambda *_: None)
        slow = rtlda.evaluate(X, y, ridge=ridge, group="none", **scheme).predictions()
    assert same(made.class_scores(quick), made.class_scores(slow))


def test_ordinary_data_takes_the_gram_matrix():
    X, y = made.study((9, 7, 8), 200)
    train = np.arange(3, 20)
    found = Rtlda().on_all_genes(made.resampling(X, y).matrix, train, y[train])
    assert same(contrasts(found), contrasts(literal.rtlda(X[train], y[train], X)))
