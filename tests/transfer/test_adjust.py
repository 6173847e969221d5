"""Moving a model to another laboratory, and refusing to use it there as it is."""

import json
from pathlib import Path

import numpy as np
import pytest
from laboratories import balanced_error, cohort
from pytest import approx
from scipy import special, stats

import rtlda_cli as rtlda
from rtlda_cli.stages import mixture


def fitted(sizes=(25, 25), **settings):
    return rtlda.fit(rtlda.preprocess(*cohort(sizes)), **{"rule": "blend"} | settings)


@pytest.fixture(scope="module")
def model():
    return fitted()


def adjusted(model, data, labels=None, **settings):
    return rtlda.predict(model, data, labels, adjust="cohort", **settings)


@pytest.mark.parametrize("sizes", [(30, 30), (54, 6), (6, 54)])
@pytest.mark.parametrize("settings", [{}, {"rule": "rtlda", "k": 200}], ids=str)
def test_the_boundary_and_the_mix_are_found_whatever_the_mix(sizes, settings):
    model, (X, y) = fitted(**settings), cohort(sizes, laboratory=1)
    found = adjusted(model, X)
    assert balanced_error(found, y) < 0.1 < 0.25 < balanced_error(rtlda.predict(model, X, any_scale=True), y)
    assert found.adjustment["mix"]["0"] == approx(sizes[0] / 60, abs=0.07)


@pytest.mark.parametrize("sizes", [(20, 20, 20), (40, 8, 12), (25, 6, 20, 9)])
def test_more_classes(sizes):
    X, y = cohort(sizes, laboratory=2)
    assert balanced_error(adjusted(fitted([20] * len(sizes)), X), y) < 0.1


def test_a_tenth_of_the_genes(model):
    X, y = cohort((30, 30), laboratory=1)
    found = adjusted(model, X.iloc[:, ::10])
    assert balanced_error(found, y) < 0.25 and 0.04 < found.adjustment["share_of_rule"] < 0.2


def test_intensities_for_a_model_of_counts():
    train, y = cohort((25, 25))
    counts = train.copy()
    counts[:] = np.random.default_rng(0).poisson(2 ** (2 * train - 12))
    model, (X, truth) = rtlda.fit(rtlda.preprocess(counts, y, preset="counts"), rule="blend"), cohort((20, 35), 1)
    assert balanced_error(adjusted(model, 2**X), truth) < 0.15


def test_labels_and_order_change_nothing_and_the_file_is_enough(model, tmp_path):
    X, y = cohort((20, 12), laboratory=1)
    want = adjusted(model, X, y).columns["score"]
    rtlda.save_model(model, tmp_path / "m.json")
    shuffled = np.random.default_rng(0).permutation(y)
    assert adjusted(rtlda.load_model(tmp_path / "m.json"), X, shuffled).columns["score"] == approx(want)
    assert adjusted(model, X.iloc[::-1, ::-1]).columns["score"] == approx(want[::-1])


def test_doubt_about_the_boundary_widens_the_probabilities():
    model, (X, _) = rtlda.fit(*cohort((25, 25), signal=0.6), rule="blend"), cohort((60, 60), 1, signal=0.6)
    few, many = adjusted(model, X[::12]), adjusted(model, X)
    assert few.adjustment["boundary_sd"] > 1.15 * many.adjustment["boundary_sd"]
    sure = [np.abs(np.array(one.columns["score"])[::step]).mean() for one, step in [(few, 1), (many, 12)]]
    assert sure[0] < sure[1]


def test_the_sampler_agrees_with_a_grid():
    scores = np.random.default_rng(0).normal(np.repeat([1.2, -1.2], [22, 8]))
    scores -= scores.mean()
    share, gain, width, middle = np.meshgrid(
        special.expit(np.linspace(-20, 20, 80)),
        np.geomspace(0.15, 3, 20),
        np.geomspace(0.3, 3, 20),
        np.linspace(-4, 4, 60),
        sparse=True,
    )
    weight = stats.norm.pdf(np.log(gain / 0.75), 0, 0.4) * stats.norm.pdf(np.log(width), 0, 0.35)
    weight = (
        weight * stats.t.pdf(middle, 4, 0.5, 2) * stats.beta.pdf(share, *[mixture.MIX_PRIOR] * 2) * share * (1 - share)
    )
    for x in scores:
        first, second = (stats.t.pdf(x, 8, middle + side * gain, width) for side in (1.5, -1.5))
        weight *= share * first + (1 - share) * second
    share, middle, _ = np.broadcast_arrays(share, middle, weight)
    found = mixture.Cohort(
        scores[:, None], np.array([[1.5], [-1.5]]), np.array([0.5]), np.array([2.0]), np.full(30, -1)
    ).posterior()
    assert found.weights @ found.mix[:, 0] == approx(np.average(share, weights=weight), abs=0.025)
    assert found.weights @ found.parts.mean(axis=1)[:, 0] == approx(np.average(middle, weights=weight), abs=0.08)


def test_refusals(model):
    X, _ = cohort((10, 10), laboratory=1)
    for fit, data, message in [
        (model, X[:5], "at least 8 samples"),
        (model, X.iloc[:, :4], "4 of the model's 1,200 genes"),
        (model, X.add_prefix("x"), "0 of the model's .* genes="),
        (fitted(rule="rda", k=20), X, "for linear rules"),
        (rtlda.load_model(Path(__file__).parent.parent / "saved/v1-rtlda.json"), X, "earlier release.* Fit it again"),
    ]:
        with pytest.raises(rtlda.RtldaError, match=message):
            adjusted(fit, data)


@pytest.mark.parametrize("settings", [{}, {"rule": "rtlda", "k": 10}, {"rule": "rda", "k": 100}], ids=str)
def test_a_shift_gets_no_call_and_the_training_laboratory_is_not(settings):
    model, (own, _), (other, _) = fitted(**settings), cohort((40, 40), seed=1), cohort((15, 15), laboratory=1)
    for samples in (own, own[:40], own[40:], own[:1], own[70:73]):
        assert rtlda.predict(model, samples).warnings == []
    assert rtlda.predict(model, other).no_call == 1
    assert "enough to change calls" in rtlda.predict(model, other, any_scale=True).warnings[-1]


def test_a_shift_that_shows_only_in_the_many_is_refused():
    model, (own, _) = fitted(rule="rtlda", k=10), cohort((60, 60), seed=1)
    own[model.genes] += 0.5 * (-1) ** np.arange(10)
    assert rtlda.predict(model, own[:1]).no_call == 0
    with pytest.raises(rtlda.RtldaError, match="another laboratory.*any_scale=True.*adjust='cohort'"):
        rtlda.predict(model, own)


def test_the_command_reports_what_it_did(sh, model, tmp_path):
    rtlda.save_model(model, tmp_path / "m.json")
    cohort((20, 10), laboratory=1)[0].T.to_csv(tmp_path / "new.csv")
    assert "--adjust cohort" in sh("rtlda predict m.json new.csv").stderr
    done = sh("rtlda predict m.json new.csv --adjust cohort --format json")
    assert "depends on the other samples" in done.stderr and json.loads(done.stdout)["adjustment"]["share_of_rule"] == 1


def test_the_share_of_calls_that_the_doubt_could_change():
    """The boundary is at 0 or at 2, with the weights 3 to 1, and one of four samples lies between."""
    parts = np.array([[[-1.0], [1.0]], [[1.0], [3.0]]])
    posterior = mixture.Posterior(np.array([0.75, 0.25]), np.full((2, 2), 0.5), parts, np.ones(2))
    assert posterior.unsettled(np.array([[-2.0], [1.0], [3.0], [4.0]]), np.array([0, 1, 1, 1])) == approx(0.25 / 4)


def test_a_cohort_of_one_class_is_warned_of(model):
    def is_warned(sizes, laboratory):
        return any("where the boundary" in text for text in adjusted(model, cohort(sizes, laboratory)[0]).warnings)

    assert sum(is_warned((0, 20), laboratory) for laboratory in range(1, 7)) >= 3
    assert not any(is_warned((10, 10), laboratory) for laboratory in range(1, 7))
    found = rtlda.validate(model, *cohort((0, 20), 1), adjust="cohort")
    assert any("all samples are of one class" in text for text in found.warnings)


def test_genes_that_do_not_vary_are_not_blamed_on_their_ids():
    X, y = cohort((10, 10))
    model = rtlda.fit(X, y, k=10)
    with pytest.raises(rtlda.RtldaError, match="leaves out 10 genes whose values are all equal") as refusal:
        adjusted(model, X.assign(**X[model.genes].mean()))
    assert "ids" not in str(refusal.value)


def test_a_path_is_not_a_model():
    for function in (rtlda.predict, rtlda.validate):
        with pytest.raises(rtlda.RtldaError, match="load_model"):
            function("model.json", *cohort((5, 5)))
