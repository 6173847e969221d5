"""Options compose, because every fold and every new sample goes through one chain."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rtlda_cli as rtlda


def study(seed, shift=0.0, n=48, years=0.0, wider=1.0, genes=80):
    """Three centres with their own offsets. The class "b" is `wider` along the genes that tell the classes apart."""
    rng, codes, centre = np.random.default_rng(seed), np.arange(n) % 2, np.arange(n) // 2 % 3
    markers = np.arange(genes) < 10
    signal = shift * codes + (wider - 1) * codes * rng.normal(size=n)
    values = 8 + np.linspace(-2, 2, genes) + rng.normal(size=(n, genes)) + np.outer(signal, markers)
    frame = pd.DataFrame(values, [f"s{i}" for i in range(n)], [f"g{j}" for j in range(genes)])
    about = {"centre": [f"c{c}" for c in centre], "age": (60 + 8 * rng.normal(size=n) + years * codes).round(1)}
    return frame.assign(**about), np.array(["a", "b"])[codes]


@pytest.mark.parametrize(
    "options",
    [
        {"clinical": "age", "batch": "centre"},
        {"clinical": "age", "cutoff": "equal-error", "cv": 3},
        {"clinical": "age", "cutoff": "priors", "calibrate": False, "cv": 3},
        {"clinical": "age", "k": [5, 40], "cv": 3},
        {"clinical": "age", "rule": "rtlda,panel", "cv": 3},
    ],
)
def test_each_pair_is_at_chance_on_noise(options):
    found = [rtlda.evaluate(*study(seed), **({"k": 10} | options)) for seed in range(8)]
    errors = np.mean([[result.balanced_error for result in one.results] for one in found], axis=0)
    assert errors == approx(0.5, abs=0.1)
    assert not any(one.to_dict()["genes_add"] for one in found)


def test_a_learning_curve_over_batches_is_at_chance_on_noise_and_falls_with_signal():
    def curve(seed, shift):
        frame, y = study(seed, shift, 72)
        (result,) = rtlda.evaluate(frame.drop(columns="age"), y, batch="centre", k=10, learning_curve=True).results
        assert result.learning_curve[-1]["balanced_error"] == result.balanced_error
        return [point["balanced_error"] for point in result.learning_curve]

    assert np.mean([curve(seed, 0) for seed in range(5)], axis=0) == approx(0.5, abs=0.08)
    first, *_, last = np.mean([curve(seed, 0.9) for seed in range(3)], axis=0)
    assert last < first - 0.05


def test_rows_that_share_a_fit_equal_those_run_alone():
    frame, y = study(0, 0.8, years=6)
    together = rtlda.evaluate(frame, y, clinical="age", rule="rtlda,blend", k=[5, 20], cv=3)
    assert [result.uses for result in together.results] == ["clinical", *["genes", "both"] * 4]
    alone = rtlda.evaluate(frame, y, clinical="age", rule="blend", k=20, cv=3).results
    for shared, own in zip([together.results[0], *together.results[-2:]], alone, strict=True):
        assert shared.probabilities == approx(own.probabilities)
    assert "of the 4 combinations" in together.to_dict()["verdict"]


def test_a_batch_fold_is_a_model_of_the_others_moved_to_it():
    frame, y = study(1, 0.8, 72, years=6)
    options = {"clinical": "age", "k": 10, "cutoff": "equal-error", "priors": [3, 1], "batch": "centre"}
    held = rtlda.evaluate(frame, y, **options).results[-1].probabilities
    out = (frame.centre == "c1").to_numpy()
    model = rtlda.fit(frame[~out], y[~out], **options)
    assert list(rtlda.predict(model, frame[out], adjust="cohort").to_frame().p_a) == approx(held[out, 0], abs=1e-6)


def log_odds(adjust, **options):
    (frame, y), (new, _) = study(2, 2.0, 200, wider=3.0), study(3, 2.0, 100, wider=3.0)
    model = rtlda.fit(frame.iloc[:, :-2], y, k=10, **options)
    found = rtlda.predict(model, new.iloc[:, :-2], adjust=adjust, any_scale=True).to_frame()
    return np.log(found.p_a / found.p_b).to_numpy(), (found.predicted == "a").sum()


def test_the_priors_act_on_adjusted_calls():
    (plain, called), (tilted, more) = log_odds("cohort"), log_odds("cohort", priors=[9, 1])
    assert tilted - plain == approx(np.log(9))
    assert more > called


def test_the_cutoff_acts_on_adjusted_calls():
    """The wider class is missed more often, so equal errors move the boundary toward the other."""
    (plain, called), (evened, fewer) = log_odds("cohort"), log_odds("cohort", cutoff="equal-error")
    as_it_is = np.mean(log_odds("none", cutoff="equal-error")[0] - log_odds("none")[0])
    assert as_it_is < -0.2
    assert np.mean(evened - plain) == approx(as_it_is, abs=0.15)
    assert fewer < called


def test_no_calibrate_holds_with_batches():
    frame, y = study(4, 0.8, 72)
    sure = [
        rtlda.evaluate(frame.drop(columns="age"), y, batch="centre", k=40, calibrate=on).results[0].probabilities
        for on in (True, False)
    ]
    assert sure[1].max(axis=1).mean() > sure[0].max(axis=1).mean() + 0.05
