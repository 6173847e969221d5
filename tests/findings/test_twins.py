"""Copies are found however many there are."""

import made
import numpy as np
import pytest

from rtlda_cli.data.dataset import Dataset, numbered
from rtlda_cli.findings.twins import find_twins


def twins(X):
    return [rows.tolist() for rows in find_twins(Dataset(X, numbered(len(X)), numbered(X.shape[1])))]


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("copies", [2, 5, 50, 1200])
def test_copies_of_one_sample(copies, noise):
    X, _ = made.study((copies, 20 + copies // 2))
    X[:copies] = X[0] + noise * np.random.default_rng(1).normal(size=(copies, 60))
    assert twins(X) == [list(range(copies))]


@pytest.mark.parametrize("copies", [5, 50])
def test_a_table_in_which_every_sample_is_copied(copies):
    X, y = made.study((6, 6))
    X = X.repeat(copies, axis=0) + 0.02 * np.random.default_rng(1).normal(size=(12 * copies, 60))
    assert twins(X) == np.arange(len(X)).reshape(12, copies).tolist()
    report = made.leave_one_out(X, y.repeat(copies)).to_dict()
    assert "twins" in report["warnings"][0] and report["group"] == "expression profile"


def test_far_apart_classes_and_a_wild_sample_make_no_twins():
    assert twins(made.study((10, 10, 10), shift=50, marked=60)[0]) == []
    X, _ = made.study()
    X[0] += 1000
    assert twins(X) == []
