"""How samples are split."""

import literal
import made
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import contrasts, same

from rtlda_cli.data import folds


@given(st.lists(st.integers(5, 20), min_size=2, max_size=4), st.integers(2, 5), st.integers(1, 3))
def test_folds_are_stratified_and_keep_groups(sizes, n_folds, each):
    codes = np.repeat(np.arange(len(sizes)), sizes).repeat(each)
    groups = np.arange(len(codes)) // each
    for fold_of in folds.stratified(codes, groups, n_folds, 2, 0):
        assert set(fold_of) == set(range(n_folds))
        assert np.ptp(pd.crosstab(fold_of, codes).to_numpy(), axis=0).max() <= each
        assert np.ptp(fold_of.reshape(-1, each), axis=1).max() == 0


def partitions(predictions):
    """Each repeat's folds as sets of samples, so that renumbering the folds does not make them differ."""
    return [
        frozenset(frozenset(fold["sample"]) for _, fold in repeat.groupby("fold"))
        for _, repeat in predictions.groupby("repeat")
    ]


@pytest.mark.parametrize("group", ["none", "Patient ID"])
def test_every_repeat_and_every_seed_has_folds_of_its_own(group):
    first, again, other = (
        partitions(made.cross_validate(made.patients(0), k=5, cv=3, repeats=4, group=group, seed=seed).predictions())
        for seed in (1, 1, 2)
    )
    assert first == again
    assert len(set(first + other)) == 8


def test_each_repeat_is_scored_on_its_own_folds():
    X, y = made.study()
    for _, repeat in made.cross_validate(X, y, k=10, cv=3, repeats=3).predictions().groupby("repeat"):
        want = literal.held_out(literal.rtlda, X, y, 10, repeat.fold.to_numpy())
        assert same(made.class_scores(repeat), contrasts(want))


def test_inner_folds_keep_patients_whole_and_never_hold_out_a_whole_class():
    codes, patient = np.repeat([0, 1], [10, 2]), np.arange(12) // 2
    (fold_of,) = folds.inner(codes, patient, 6, 0)
    assert list(fold_of[::2]) == list(fold_of[1::2])
    assert list(fold_of < 0) == list(codes == 1)
