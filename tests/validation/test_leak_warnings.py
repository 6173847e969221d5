"""Where the warnings about twins and about genes chosen with the labels begin and end."""

import made
import numpy as np
import pytest

import rtlda_cli as rtlda
from rtlda_cli.data.labels import class_codes
from rtlda_cli.findings import whole_table as leaks
from rtlda_cli.io.frames import as_dataset
from rtlda_cli.training.prepare import Request, prepare
from rtlda_cli.training.study import Study


def warnings(X, y):
    return [finding.message for finding in prepare(as_dataset(X, y), Request.from_keywords("fit", {})).findings]


@pytest.mark.parametrize(("genes", "warned"), [(9, False), (10, True), (60, True)])
def test_a_handful_of_measurements_may_all_differ_between_classes(genes, warned):
    X, y = made.noise(0, genes=genes)
    assert any("too low" in warning for warning in warnings(X + 2 * y[:, None], y)) == warned


@pytest.mark.parametrize("sizes", [(20, 20), (10, 10, 10, 10)])
@pytest.mark.parametrize("genes", [20, 200])
def test_a_table_in_which_half_the_genes_differ_raises_no_alarm(sizes, genes):
    assert warnings(*made.study(sizes, genes, shift=3, marked=genes // 2)) == []


@pytest.mark.parametrize(("noise", "twins"), [(0.05, True), (0.3, False)])
def test_a_near_copy_is_a_twin_and_a_replicate_is_not(noise, twins):
    X, y = made.study()
    X[20] = X[13] + noise * np.random.default_rng(1).normal(size=60)
    assert any("14 and 21" in warning for warning in warnings(X, y)) == twins


@pytest.mark.parametrize("end", [np.argmin, np.argmax])
def test_twins_are_found_among_the_dimmest_and_brightest_of_many_arrays(end):
    X, y = made.study((700, 700))
    original = end(X[:-1].sum(axis=1))
    X[-1] = X[original]
    assert f"{original + 1} and 1400" in warnings(X, y)[0]


def test_one_gene_on_a_large_scale_makes_no_twins():
    X, y = made.study()
    X[:, 0] *= 1e4
    X[1, 0] = X[0, 0]
    assert warnings(X, y) == []


def test_genes_that_all_differ_only_a_little_still_look_chosen():
    X, y = made.noise(0)
    residuals = X - np.array([X[y == c].mean(axis=0) for c in (0, 1)])[y]
    # Every gene's t is about 0.83, and without selection half would be below 0.67.
    assert "too low" in warnings(residuals / residuals.std(axis=0) + 0.27 * y[:, None], y)[0]


def looks_chosen(X, y):
    study = Study.of(as_dataset(X, y))
    return leaks.looks_preselected(study.sums, study.ratios)


@pytest.mark.parametrize("sizes", [(20, 20), (200, 200), (20,) * 5])
@pytest.mark.parametrize("genes", [300, 2000])
@pytest.mark.parametrize("effects", ["alike", "spread"])
def test_a_whole_table_in_which_every_gene_differs_raises_no_alarm(sizes, genes, effects):
    X, y = made.study(sizes, genes, shift=5 if effects == "spread" else 0, marked=genes)
    assert not looks_chosen(X + 2 * y[:, None] if effects == "alike" else X, y)


@pytest.mark.parametrize("k", [50, 100, 200, 500, 1000])
@pytest.mark.parametrize("source", ["noise", "leukemia", "srbct"])
def test_the_best_genes_of_noise_or_of_a_real_study_look_chosen(source, k):
    X, y = made.noise(0, genes=5000)
    if source != "noise":
        data = rtlda.preprocess(rtlda.load_dataset(source))
        X, y = data.values, class_codes(data)
    assert not looks_chosen(X, y)
    assert looks_chosen(X[:, rtlda.select(X, y, k=k).shown], y)
