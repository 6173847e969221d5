"""A panel's model takes its own genes, at any amount of RNA, and as qPCR cycles."""

from dataclasses import replace

import made
import numpy as np
import pytest
from laboratories import balanced_error, cohort
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.io.frames import as_dataset

(X, Y), (NEW, NEW_Y) = cohort((25, 25)), cohort((15, 15), seed=1)
AMOUNTS = np.random.default_rng(0).uniform(-1, 1, (len(NEW), 1))
PREPARED = {
    "as it is": lambda: rtlda.preprocess(X, Y, preset="none"),
    "arrays": lambda: rtlda.preprocess(X, Y),
    "genes": lambda: rtlda.preprocess(X, Y, standardize="genes"),
    "intensities": lambda: rtlda.preprocess(2**X, Y, preset="dudoit", floor=0.01, ceiling=1e9),
    "counts": lambda: rtlda.preprocess(np.round(2 ** (X + 4)), Y, preset="counts"),
}
RAW = {"intensities": lambda logs: 2**logs, "counts": lambda logs: 2 ** (logs + 4)}


def scores(model, data, **settings):
    return np.array(rtlda.predict(model, data, **settings).columns["score"])


@pytest.fixture(scope="module")
def panel():
    return rtlda.fit(X, Y, rule="panel")


@pytest.mark.parametrize("adjust", ["none", "cohort"])
@pytest.mark.parametrize("kind", PREPARED)
def test_its_own_genes_at_any_amount_and_as_cycles(kind, adjust):
    model, raw = rtlda.fit(PREPARED[kind](), rule="panel"), RAW.get(kind, lambda logs: logs)
    want, few = scores(model, raw(NEW), adjust=adjust), NEW[model.genes]
    assert sorted(model.raw_genes) == sorted(model.genes) and len(model.genes) == 10
    if kind in RAW and adjust == "cohort":  # a whole array is clipped as its own values need
        want = scores(model, raw(few), adjust=adjust)
    assert scores(model, raw(few + (3 if kind in RAW else 500) * AMOUNTS), adjust=adjust) == approx(want, abs=1e-6)
    assert scores(model, 34 - few + AMOUNTS, ct=True, adjust=adjust) == approx(want, abs=1e-6)
    if kind not in RAW:
        assert scores(model, NEW + 20 + AMOUNTS, adjust=adjust) == approx(want, abs=1e-6)


@pytest.mark.parametrize("kind", PREPARED)
def test_the_preprocessed_table_gives_the_scores_of_the_raw_one(kind):
    table, raw = PREPARED[kind](), RAW.get(kind, lambda logs: logs)(X)
    model, raw = rtlda.fit(table, rule="panel"), np.round(raw) if kind == "counts" else raw
    assert scores(model, table) == approx(scores(model, raw))
    assert "repeat a training sample" in rtlda.predict(model, raw).warnings[0]


def test_evaluate_scores_as_a_model_of_each_training_set_would():
    table = PREPARED["arrays"]()
    found = rtlda.evaluate(table, rule="panel", cv=2).predictions()
    held = (found.fold == found.fold[0]).to_numpy()
    model = rtlda.fit(table.take_samples(np.flatnonzero(~held)), rule="panel")
    assert scores(model, X[model.genes][held]) == approx(found.score[held].to_numpy())


@pytest.mark.parametrize("adjust", ["none", "cohort"])
def test_a_gap_is_filled_at_the_level_of_its_sample(panel, adjust):
    few = NEW[panel.genes].copy()
    few.iloc[0, 0] = np.nan
    want = scores(panel, few, adjust=adjust)
    assert scores(panel, few + 50 * AMOUNTS, adjust=adjust) == approx(want, abs=1e-6)
    not_assayed = replace(as_dataset(34 - few), known_kind="cycles")
    assert scores(panel, not_assayed, adjust=adjust) == approx(want, abs=1e-6)


@pytest.mark.parametrize("other", [lambda logs: logs * np.log10(2), lambda logs: 2**logs])
def test_another_scale_is_still_refused(panel, other):
    with pytest.raises(rtlda.RtldaError, match="another (scale|laboratory)"):
        rtlda.predict(panel, other(NEW[panel.genes]))


@pytest.mark.parametrize("adjust", ["none", "cohort"])
@pytest.mark.parametrize("rule", ["panel", "rtlda"])
def test_values_that_run_the_wrong_way_are_refused(rule, adjust):
    model = rtlda.fit(X, Y, rule=rule, k=10)
    for values, ct in [(34 - NEW, False), (8 - NEW, False), (NEW, True), (2**NEW, True)]:
        with pytest.raises(rtlda.RtldaError, match="ct=True"):
            rtlda.predict(model, values[model.genes], ct=ct, adjust=adjust)


@pytest.mark.parametrize("rule, k", [("panel", 10), ("panel", 4), ("rtlda", 10)])
def test_assays_with_their_own_offsets_are_adjusted(rule, k):
    model = rtlda.fit(X, Y, rule=rule, k=k)
    cycles = 34 - NEW[model.genes] + 2 * (-1) ** np.arange(k)
    try:
        assert rtlda.predict(model, cycles, ct=True).no_call == 1
    except rtlda.RtldaError as refusal:
        assert "adjust='cohort'" in str(refusal)
    assert balanced_error(rtlda.predict(model, cycles, ct=True, adjust="cohort"), NEW_Y) < 0.2
    assert [one.adjust for one in rtlda.validate(model, cycles, NEW_Y, ct=True).results][-1] == "cohort"


def test_any_model_asks_only_for_the_genes_that_its_steps_need():
    model = rtlda.fit(rtlda.preprocess(2**X, Y, preset="genepattern", standardize="genes"), k=8)
    assert len(model.raw_genes) == 8
    assert scores(model, 2 ** NEW[model.genes]) == approx(scores(model, 2**NEW))
    model = rtlda.fit(PREPARED["arrays"](), k=8)
    with pytest.raises(rtlda.RtldaError, match="scales each sample by all of them.*rule='panel'"):
        rtlda.predict(model, NEW[model.genes])


def test_a_pipe_keeps_the_record_and_a_table_without_it_is_refused(sh, tmp_path):
    done = sh("rtlda preprocess --dataset colon | tee table.tsv | rtlda fit --rule panel -o model.json")
    assert "New samples need 10 genes." in done.stderr and "array_scales" not in (tmp_path / "model.json").read_text()
    assert "Run rtlda preprocess" in sh("sed s/array_scales/other/ table.tsv | rtlda fit --rule panel", 1).stderr


@pytest.mark.parametrize("rule", ["panel", "rtlda"])
@pytest.mark.parametrize("sizes", [(12, 20), (9, 12, 7)])
def test_the_printed_equation_gives_predicts_scores(rule, sizes, sh, tmp_path):
    values, y = made.study(sizes)
    raw = made.frame(2 ** (values + 8))
    model = rtlda.fit(rtlda.preprocess(raw, y, preset="none", floor=100, log=10), rule=rule, k=5, priors="sample")
    rtlda.save_model(model, tmp_path / "model.json")
    text, want = sh("rtlda inspect model.json --weights weights.tsv").stdout, rtlda.predict(model, raw).to_frame()
    assert "1. Raise each value below 100 to that." in text and "2. Take log10 of each value." in text

    x, sums = np.log10(raw.clip(lower=100)), []
    for line in text.splitlines():
        if line.startswith("score"):
            _, _, intercept, *terms = line.split()
            products = (float(sign + w) * x[gene[1:-1]] for sign, w, _, gene in np.reshape(terms, (-1, 4)))
            sums.append(float(intercept) + sum(products))
    sums = np.array(sums if len(sizes) > 2 else [sums[0], 0 * sums[0]])
    odds = np.exp(sums / float(text.split("exp(")[1].split("/ ")[1].split(")")[0]))
    assert odds[0] / odds.sum(axis=0) == approx(want.p_0.to_numpy(), abs=1e-3)
    assert np.diff(np.sort(sums, axis=0), axis=0)[-1] == approx(want.score.abs().to_numpy(), abs=1e-3)
    assert len((tmp_path / "weights.tsv").read_text().splitlines()) == 1 + 5 + 1


def test_a_collapsed_model_takes_its_own_probes_or_symbols(put):
    chip = put("chip.tsv", "ID\tGene Symbol\n" + "".join(f"{gene}\tS{j // 2}\n" for j, gene in enumerate(X)))
    study = rtlda.read(put("study.csv", X.to_csv()), genes=chip, collapse="symbol", samples_in="rows")
    model = rtlda.fit(rtlda.preprocess(study, Y), rule="panel")
    want, few = scores(model, NEW), NEW[model.raw_ids(model.genes)]
    assert len(model.raw_genes) == 10 and scores(model, few) == approx(want)
    assert scores(model, few.set_axis(model.genes, axis=1)) == approx(want)


@pytest.mark.parametrize("samples", [1, 3, 10, 30])
@pytest.mark.parametrize("turned", [False, True])
def test_a_file_of_ten_genes_is_read_either_way_round(panel, put, samples, turned):
    cycles = (34 - NEW[panel.genes][:samples]).rename(index="P{}".format)
    data = rtlda.read(put("ct.csv", (cycles.T if turned else cycles).to_csv()), expect_genes=panel.expected_genes)
    assert not data.set_aside and scores(panel, data, ct=True) == approx(scores(panel, NEW)[:samples])


@pytest.mark.parametrize("word", ["Undetermined", "undet.", "No Ct", "NoCq", "No Amp", "not detected", "N.D."])
def test_an_instruments_word_for_an_empty_well_is_no_measurement(put, word):
    data = rtlda.read(
        put("ct.csv", f"gene,s1,s2,s3\nTP53,{word},24.5,25.1\nMYC,28.2,27.9,{word}\nKRAS,30.1,31.2,30.4\n")
    )
    assert data.genes == ["TP53", "MYC", "KRAS"]
    assert np.argwhere(data.values == 40 if data.kind == "cycles" else np.isnan(data.values)).tolist() == [
        [0, 0],
        [2, 1],
    ]
