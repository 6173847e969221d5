"""Which shortcut runs, and shortcuts whose results the public interface does not show."""

import literal
import made
import numpy as np
import pytest
from made import contrasts, same

from rtlda_cli.evaluation import (
    leave_one_out,
    training,
)
from rtlda_cli.evaluation.study import Study
from rtlda_cli.method import Method


@pytest.mark.parametrize(("sizes", "genes", "k"), [((30, 20), 400, 60), ((150, 90), 300, 40), ((9, 9), 900, 300)])
def test_ordinary_data_never_needs_a_refit(sizes, genes, k):
    X, y = made.study(sizes, genes)
    W, _ = leave_one_out.scores(Study.of(X, y), k, None, np.arange(len(y)))
    assert same(W, literal.held_out(literal.rtlda, X, y, k, np.arange(len(y))) @ [1, -1])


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
