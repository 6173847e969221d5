"""Training on several batches, and holding each out."""

import json

import made
import numpy as np
import pandas as pd
import pytest
from laboratories import balanced_error, cohort
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.io.frames import as_dataset
from rtlda_cli.steps.batches import RemoveBatches

MIXES = [(20, 5), (5, 20), (12, 12)]


def batches(mixes=MIXES, **settings):
    parts = [cohort(sizes, laboratory, **settings) for laboratory, sizes in enumerate(mixes, 1)]
    frames = [X.assign(label=y, site=f"site {i}") for i, (X, y) in enumerate(parts)]
    return pd.concat(frames, ignore_index=True)


def test_levels_and_spreads_go_and_class_differences_stay():
    y, batch = np.array([0] * 9 + [1] * 3 + [0] * 3 + [1] * 9), np.repeat([0, 1], 12)
    noise = np.random.default_rng(0).normal(size=(12, 30))
    noise[:9] -= noise[:9].mean(axis=0)
    noise[9:] -= noise[9:].mean(axis=0)
    clean = np.vstack([noise, noise[::-1]]) + 2 * y[:, None]
    data = as_dataset(made.frame(clean * np.where(batch, 3, 1)[:, None] + 7 * batch[:, None]).assign(batch=batch), y)
    found = RemoveBatches("batch").learn(data).transform(data).values
    assert found - found.mean(axis=0) == approx(2 * (clean - clean.mean(axis=0)))


def test_each_batch_is_scored_as_a_model_of_the_others_would_score_it():
    table = batches()
    evaluation = rtlda.evaluate(table, "label", batch="site", rule="blend")
    scores, by_batch = evaluation.predictions().score, made.row(evaluation)["by_batch"]
    for name, own in table.groupby("site"):
        model = rtlda.fit(table[table.site != name], "label", batch="site", rule="blend")
        alone = rtlda.predict(model, own.filter(regex="^g"), adjust="cohort")
        assert list(scores[own.index]) == approx(alone.columns["score"], rel=1e-4, abs=1e-4)
        assert by_batch[name]["balanced_error"] == approx(balanced_error(alone, own.label.to_numpy()))
    assert made.row(evaluation)["balanced_error"] < 0.1


def test_noise_in_batches_with_different_mixes_gives_chance():
    tables = [batches(seed=seed, signal=0).iloc[:, -302:] for seed in range(15)]
    found = made.rows(rtlda.evaluate(table, "label", batch="site", k=50) for table in tables)
    assert found.balanced_error.mean() == approx(0.5, abs=0.06)
    ignored = made.rows(rtlda.evaluate(table, "label", k=50, cv=3, batch="none") for table in tables)
    assert ignored.balanced_error.mean() < 0.4


def test_a_patient_of_the_held_out_batch_is_not_trained_on():
    table = batches().assign(patient=lambda t: np.arange(len(t)) % 70)
    changed = table.copy()
    changed.iloc[70:, :50] += 5 * np.random.default_rng(0).normal(size=(4, 50))
    a, b = (rtlda.evaluate(one, "label", batch="site", k=50).predictions().score for one in (table, changed))
    assert list(a[:25]) == approx(list(b[:25])) and list(a[25:50]) != approx(list(b[25:50]))


@pytest.mark.parametrize(
    ("mixes", "settings", "message"),
    [
        ([(12, 0), (0, 12), (10, 0)], {}, "cannot be told apart"),
        ([(12, 1), (0, 12), (10, 0)], {}, "cannot be told apart"),
        ([(12, 12), (10, 0)], {}, "without batch 'site 0'"),
        ([(12, 12), (2, 1)], {}, "a batch needs 4"),
        (MIXES, {"loo": True}, "takes no other folds"),
        (MIXES, {"rule": "rda", "k": 10}, "linear rules"),
    ],
)
def test_refusals(mixes, settings, message):
    with pytest.raises(rtlda.RtldaError, match=message):
        rtlda.evaluate(batches(mixes), "label", batch="site", **settings)


def test_files_as_batches_through_a_pipe(sh, tmp_path):
    table = batches([*MIXES, (9, 0)]).rename(index="s{}".format)
    for name, own in table.groupby("site"):
        own.filter(regex="^g").T.to_csv(tmp_path / f"{name[-1]}.csv")
    table.label.to_csv(tmp_path / "labels.tsv", sep="\t", index_label="sample")
    line = "rtlda preprocess ?.csv --labels labels.tsv | rtlda evaluate --batch file --k 100 --permutations 3"
    (result,) = json.loads(sh(f"{line} --format json").stdout)["results"]
    assert list(result["by_batch"]) == ["0.csv", "1.csv", "2.csv", "3.csv"] and result["p_value"] == 0.25
    assert result["by_batch"]["3.csv"]["auc"] is None and "By batch" in sh(line).stdout


def test_batches_may_be_given_as_values():
    frame = batches()
    _, rows = made.in_order(frame.drop(columns=["label", "site"]).to_numpy(), np.arange(len(frame)))
    frame = frame.iloc[rows].set_axis(frame.index)  # so that the ids give the folds that the bare values do
    named = rtlda.evaluate(frame, "label", batch="site", k=20).results[0]
    genes = frame.drop(columns=["label", "site"])
    for data, batch in [(genes, frame.site[::-1]), (genes.to_numpy(), frame.site.to_numpy())]:
        (found,) = rtlda.evaluate(data, frame.label, batch=batch, k=20).results
        assert found.held.scores == approx(named.held.scores)


def test_batch_file_needs_several_files():
    with pytest.raises(rtlda.RtldaError, match="came in one table"):
        rtlda.evaluate(batches(), "label", batch="file")


def test_a_batch_in_which_a_panel_has_one_usable_gene_gets_even_odds():
    frame = batches()
    frame = frame[[*frame.columns[:2], "label", "site"]].copy()
    frame.loc[frame.site == "site 0", frame.columns[0]] = 7.0
    (result,) = rtlda.evaluate(frame, "label", batch="site", rule="panel").results
    assert result.probabilities[frame.site == "site 0"] == approx(0.5)
