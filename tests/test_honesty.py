"""Labels stay inside folds, noise looks like noise, and uncertainty is stated."""

import made
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats

import rtlda_cli as rtlda
from rtlda_cli.evaluation import calibration, folds, interval, metrics, permutation


def noise(seed, sizes=(20, 20), genes=400):
    return made.study(sizes, genes, shift=0, seed=seed)


def rows(evaluations):
    return pd.DataFrame([evaluation.to_dict()["results"][0] for evaluation in evaluations])


def test_select_then_evaluate_on_noise():
    found = rows(rtlda.evaluate(rtlda.select(*noise(seed, genes=3000), k=100)) for seed in range(25))
    assert 0.47 < found.error.mean() < 0.65
    assert 0.47 < np.mean([own["epmc"] for row in found.by_class for own in row.values()]) < 0.65
    assert found.auc.mean() == approx(0.5, abs=0.07)
    assert found.brier.mean() == approx(0.25, abs=0.02)


def test_the_formulas_are_labelled_optimistic_after_selection():
    report = rtlda.evaluate(*noise(0, genes=3000), k=100, epmc="hyodo").to_dict()
    assert report["results"][0]["by_class"]["0"]["epmc"] < 0.01
    assert "optimistic" in report["warnings"][0]
    assert rtlda.evaluate(*noise(0), epmc="rmt").warnings == []


SETTINGS = [
    {"k": "auto"},
    {"k": 30, "rule": "rda"},
    {"k": 30, "cutoff": "equal-error"},
    {"k": 30, "priors": "0=0.8,1=0.2"},
    {"rule": "blend"},
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_noise_gives_chance(settings):
    found = rows(rtlda.evaluate(*noise(seed, (24, 16), 200), cv=4, **settings) for seed in range(25))
    assert found.balanced_error.mean() == approx(0.5, abs=0.05)
    assert found.auc.mean() == approx(0.5, abs=0.07)


@pytest.mark.parametrize("settings", SETTINGS)
def test_a_held_out_label_cannot_change_its_own_score(settings):
    X, y = made.study((14, 12), 80)
    fold_of, changed = np.arange(26) % 3, y.copy()
    changed[fold_of == 0] = changed[fold_of == 0][::-1]
    a, b = (rtlda.evaluate(X, labels, folds=fold_of, **settings).predictions().score for labels in (y, changed))
    assert list(a[fold_of == 0]) == approx(list(b[fold_of == 0]))
    assert list(a[fold_of == 1]) != approx(list(b[fold_of == 1]))


def test_growth_with_selection_on_noise():
    def run(seed):
        values = np.random.default_rng(seed).normal(size=(20, 150, 4))
        return rtlda.evaluate(made.visits(values, [0, 1] * 10, range(4)), rule="growth", k=10, lam=0.5, nu=0.5, cv=5)

    assert rows(map(run, range(25))).balanced_error.mean() == approx(0.5, abs=0.07)


def patients(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(12, 200)).repeat(3, axis=0) + 0.7 * rng.normal(size=(36, 200))
    return made.frame(X).assign(**{"Patient ID": np.arange(12).repeat(3), "class": np.arange(36) // 18})


def test_arrays_of_one_patient_are_held_out_together_by_default():
    assert rows(rtlda.evaluate(patients(seed), k=20) for seed in range(15)).error.mean() > 0.45
    assert rows(rtlda.evaluate(patients(seed), k=20, cv=3) for seed in range(15)).error.mean() > 0.4
    assert rows(rtlda.evaluate(patients(seed), k=20, group="none") for seed in range(15)).error.mean() < 0.15
    assert "same Patient ID" in rtlda.evaluate(patients(0)).notes[0]
    with pytest.raises(rtlda.RtldaError, match="--group none"):
        rtlda.evaluate(patients(0), folds=np.arange(36) % 3)


@pytest.mark.parametrize("make", [lambda seed: noise(seed, (8, 6), 30), lambda seed: (patients(seed), None)])
def test_permutation_p_values_are_uniform(make):
    p = [rtlda.evaluate(*make(seed), k=5, cv=2, permutations=19, seed=seed).results[0].p_value for seed in range(80)]
    assert stats.chisquare(np.histogram(p, np.linspace(0.01, 1.01, 5))[0]).pvalue > 0.01


def test_a_real_signal_gets_the_smallest_p_value():
    assert rtlda.evaluate(*made.study(shift=3), k=5, permutations=99).results[0].p_value == 0.01


@given(st.integers(0, 1000))
def test_shuffles_respect_groups(seed):
    groups, codes = np.array([0, 0, 1, 1, 2, 2, 2, 3, 4, 4]), np.array([0, 1, 0, 1, 0, 0, 0, 1, 1, 1])
    new = codes[permutation.shuffle(codes, groups, np.random.default_rng(seed))]
    assert new[:2].sum() == new[2:4].sum() == 1
    assert new[4] == new[5] == new[6] and new[8] == new[9]
    assert new[4] + new[7] + new[8] == 2


@given(st.lists(st.integers(5, 20), min_size=2, max_size=4), st.integers(2, 5), st.integers(1, 3))
def test_folds_are_stratified_and_keep_groups(sizes, n_folds, each):
    codes = np.repeat(np.arange(len(sizes)), sizes).repeat(each)
    groups = np.arange(len(codes)) // each
    for fold_of in folds.stratified(codes, groups, n_folds, 2, 0):
        assert np.ptp(folds.group_table(codes, fold_of), axis=0).max() <= each
        assert np.ptp(fold_of.reshape(-1, each), axis=1).max() == 0


def test_auc_ignores_each_folds_offset():
    codes, fold_of = np.array([0, 0, 1, 0, 1, 1]), np.array([[0, 0, 0, 1, 1, 1]])
    score = np.array([3, 1, 2, 103, 103, 101.0])
    assert metrics.auc(np.stack([score, 0 * score], axis=1)[None], codes, fold_of) == (1 + 0 + 0.5 + 1) / 4


@given(st.sampled_from([0.025, 0.975]), st.floats(0.01, 500), st.floats(0.5, 900))
def test_beta_quantile(q, a, b):
    assert interval.beta_quantile(q, a, b) == approx(special.betaincinv(a, b, q), abs=1e-9)


@pytest.mark.parametrize(("sizes", "shift"), [((15, 15), 0), ((25, 10), 1), ((8, 8, 8, 8), 0), ((16, 8, 8, 6), 1)])
def test_the_interval_covers_the_true_error(sizes, shift):
    covered = []
    for seed in range(40):
        X, y = made.study([30 * size for size in sizes], 100, shift, seed)
        low, high = rtlda.evaluate(X[::30], y[::30], k=20, cv=5).results[0].interval
        calls = rtlda.predict(rtlda.fit(X[::30], y[::30], k=20, calibrate=False), X).columns["predicted"]
        covered.append(low <= np.mean(np.delete(np.array(calls, dtype=int) != y, np.s_[::30])) <= high)
    assert np.mean(covered) >= 0.9


def test_two_class_intervals_stop_at_chance_unless_priors_can_do_worse():
    table = np.array([[10, 20], [7, 3]])
    assert interval.interval(np.array([[15, 15], [7, 3]]), 40, True)[1] == 0.55
    assert interval.interval(table, 40, False)[1] == 0.8
    assert interval.interval(np.diag([9, 9, 9]), 27, True) == (0, approx(1 - 0.025 ** (1 / 10.8)))


def test_temperature_recovers_a_known_scale():
    rng, codes = np.random.default_rng(0), np.arange(4000) % 2
    log_odds = 2 * rng.normal(1 - 2 * codes)
    assert calibration.temperature(np.column_stack([50 * log_odds, 0 * codes]), codes) == approx(50, rel=0.1)
    assert 0 < calibration.temperature(np.array([[9.0, 0], [8, 0], [0, 9], [0, 7]]), np.array([0, 0, 1, 1])) < 100


@pytest.mark.parametrize("rule", ["rtlda", "rda", "blend", "growth"])
@pytest.mark.parametrize("cutoff", ["priors", "equal-error"])
def test_priors_act_monotonically_and_calls_follow_probabilities(rule, cutoff):
    X, y = made.study((120, 120), 120, shift=0.6, seed=2)
    data = made.visits(X.reshape(240, 40, 3), y, range(3)) if rule == "growth" else made.frame(X).assign(label=y)
    train = data[np.arange(len(data)) // (len(data) // 240) % 6 == 0]
    called = []
    for prior in (0.02, 0.3, 0.5, 0.7, 0.98):
        labels = "class" if rule == "growth" else "label"
        model = rtlda.fit(train, labels, rule=rule, k=20, cutoff=cutoff, priors={"0": prior, "1": 1 - prior})
        out = rtlda.predict(model, data).to_frame()
        assert list(out.predicted == "0") == list(out.p_0 >= out.p_1) == list(out.score >= 0)
        called.append((out.predicted == "0").sum())
    assert called == sorted(called)
    assert called[0] + 40 < called[2] < called[4] - 40


def test_equal_error_evens_what_the_report_points_out():
    X, y = made.study((60, 15), 500, shift=0.45, marked=60)
    plain, even = (rtlda.evaluate(X, y, cv=5, repeats=2, cutoff=cutoff) for cutoff in ("priors", "equal-error"))
    assert np.ptp(plain.results[0].class_errors) > 0.4 and "--cutoff equal-error" in plain.notes[-1]
    assert np.ptp(even.results[0].class_errors) < 0.15


def test_tuning_ties_go_to_the_most_regularized_setting():
    X, y = made.study(shift=30)
    chosen = rtlda.fit(X, y, rule="rda", k="auto").classifier.method
    assert (chosen.k, chosen.lam, chosen.nu) == (10, 1, 1)


def test_stability_counts_the_folds_that_chose_a_gene():
    genes = rtlda.evaluate(*made.study(shift=3), k=12, cv=4, repeats=2).stability()
    assert genes.stability.sum() == approx(12)
    assert genes.stability[0] == 1 and genes.in_model.sum() == genes.weight.count() == 12


@pytest.mark.parametrize("sizes", [(12, 10), (900, 900)])
def test_twins_are_named_and_share_a_fold(sizes):
    X, y = made.study(sizes)
    X[5] = X[2].round(2)
    evaluation = rtlda.evaluate(X, y)
    assert "3 and 6" in evaluation.warnings[0]
    assert evaluation.scheme.folds[0, 2] == evaluation.scheme.folds[0, 5]


@pytest.mark.parametrize("k", [15, 100, 1000])
def test_a_table_cut_down_with_the_labels_opens_with_a_warning(k):
    X, y = noise(0, genes=3000)
    assert "too low" in rtlda.evaluate(X[:, rtlda.select(X, y, k=k).shown], y).warnings[0]


def test_the_eight_studies_raise_no_alarm_and_the_blend_beats_its_starting_point(shared):
    results = []
    for path in sorted((shared / "data/accuracy").glob("*.tsv.gz")):
        stem = str(path).removesuffix(".tsv.gz")
        given = pd.read_csv(f"{stem}.folds.tsv", sep="\t", index_col=0)
        results.append(rtlda.evaluate(rtlda.read(path, labels=f"{stem}.labels.tsv"), rule="blend", folds=given))
    assert [evaluation.warnings for evaluation in results] == [[]] * 8
    assert rows(results).error.mean() <= 0.153 and rows(results).balanced_error.mean() <= 0.159
