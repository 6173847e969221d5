"""qPCR cycles are a kind of value, from a table to a saved model and its calls."""

import io
import itertools
from dataclasses import replace
from functools import cache

import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.io.frames import as_dataset

GENES = 40
_RNG = np.random.default_rng(0)
LEVELS, EFFECTS = _RNG.normal(9, 2, GENES), np.r_[2.0, -2, 2, -2, 2, 2, -2, 2, np.zeros(GENES - 8)]
OFFSETS = _RNG.normal(0, 0.7, GENES)  # of another laboratory's assays


def study(seed, size=24):
    """Log2 expression, labels, and the same samples as cycles with their own amounts of RNA."""
    rng, y = np.random.default_rng(seed), np.arange(size) % 2
    logs = made.frame(LEVELS + np.outer(y - 0.5, EFFECTS) + rng.normal(0, 0.5, (size, GENES)))
    return logs, y, 35 - logs + rng.uniform(-2, 2, (size, 1))


(LOGS, Y, CT), (NEW, NEW_Y, NEW_CT), (REFERENCES, REFERENCE_Y, REFERENCE_CT) = study(1), study(2, 12), study(3, 8)


def delta(cycles):
    return cycles.sub(cycles.iloc[:, -3:].mean(axis=1), axis=0)


TRAINED = {
    "logs": lambda: rtlda.preprocess(LOGS, Y),
    "standardized genes": lambda: rtlda.preprocess(LOGS, Y, standardize="genes"),
    "intensities": lambda: rtlda.preprocess(2**LOGS, Y, preset="none", floor=1, log=10),
    "counts": lambda: rtlda.preprocess(np.round(2 ** (LOGS + 2)), Y, preset="counts"),
    "cycles": lambda: rtlda.preprocess(CT, Y, ct=True),
    "delta Ct": lambda: rtlda.preprocess(delta(CT), Y, ct=True),
    "cycles, not said": lambda: rtlda.preprocess(CT, Y),
    "delta Ct, not said": lambda: rtlda.preprocess(delta(CT), Y),
}
FORMS = {"cycles": lambda logs, ct: ct, "delta Ct": lambda logs, ct: delta(ct), "logs": lambda logs, ct: logs}


@cache
def model_of(trained, rule):
    return rtlda.fit(TRAINED[trained](), rule=rule, k=8)


def unless_refused(function, *given, **settings):
    try:
        return function(*given, **settings)
    except rtlda.RtldaError:
        return None


def outcomes(model, moved=0):
    """For each way of giving new samples: how many are called rightly and wrongly, or None for a refusal."""
    found = {}
    ways = itertools.product(FORMS, [False, True], ["none", "cohort", "sample"], ["many", "one", "own", "preprocessed"])
    for form, ct, adjust, table in ways:
        values = FORMS[form](NEW + moved, NEW_CT - moved)
        values = {"one": values[:1], "own": values[model.genes]}.get(table, values)
        if table == "preprocessed":
            values = unless_refused(rtlda.preprocess, values, ct=ct)
        prediction = unless_refused(rtlda.predict, model, values, ct=ct, adjust=adjust)
        calls = prediction and list(zip(prediction.columns["predicted"], NEW_Y))
        found[form, ct, adjust, table] = calls and tuple(sum(c == str(y ^ flip) for c, y in calls) for flip in (0, 1))
    return found


def inverted(found):
    return {way: calls for way, calls in found.items() if calls and calls[1] > calls[0] // 4}


@pytest.mark.parametrize("rule", ["panel", "rtlda"])
@pytest.mark.parametrize("trained", TRAINED)
def test_no_combination_inverts_a_call(trained, rule):
    model = model_of(trained, rule)
    found = outcomes(model)
    assert not inverted(found)
    if "not said" not in trained:
        for form, adjust in itertools.product(FORMS, ["cohort", "sample", *["none"] * (rule == "panel")]):
            if (form, adjust) != ("logs", "none") or trained not in ("intensities", "counts"):
                assert (found[form, form != "logs", adjust, "many"] or [0])[0] >= 10, (form, adjust)
    for form, ct in itertools.product(FORMS, [False, True]):
        if report := unless_refused(rtlda.validate, model, FORMS[form](NEW, NEW_CT), NEW_Y, ct=ct):
            calls = report.predictions().query("predicted != 'no call'")
            assert (calls.predicted != calls["class"]).sum() <= len(calls) // 5, (form, ct)


@pytest.mark.parametrize("rule", ["panel", "rtlda"])
@pytest.mark.parametrize("trained", ["logs", "standardized genes", "counts", "cycles", "cycles, not said"])
def test_nor_does_any_after_adapt(trained, rule):
    for form, ct in itertools.product(FORMS, [False, True]):
        references = FORMS[form](REFERENCES + OFFSETS, REFERENCE_CT - OFFSETS)
        site = unless_refused(rtlda.adapt, model_of(trained, rule), references, REFERENCE_Y, ct=ct)
        found = outcomes(site, OFFSETS) if site else {}
        assert not inverted(found), (form, ct)
        if ct == (form != "logs") and "not said" not in trained:
            assert found[form, ct, "none", "many"][0] >= 10, (form, ct)


@pytest.mark.parametrize("steps", ["none", "preprocess", "genes", "select"])
@pytest.mark.parametrize("rule", ["rtlda", "rda", "blend", "panel", "portable"])
def test_the_amount_of_rna_changes_nothing(rule, steps, tmp_path):
    def table(cycles):
        if steps == "select":
            return rtlda.select(cycles, Y, k=8, ct=True)
        settings = {"standardize": "genes"} if steps == "genes" else {}
        return cycles.assign(**{"class": Y}) if steps == "none" else rtlda.preprocess(cycles, Y, ct=True, **settings)

    def scores(cycles, new):
        rtlda.save_model(rtlda.fit(table(cycles), ct=True, rule=rule, k=8), tmp_path / "model.json")
        found = rtlda.predict(rtlda.load_model(tmp_path / "model.json"), new).to_frame()
        assert (found.predicted == NEW_Y.astype(str)).sum() >= 10
        held = rtlda.evaluate(table(cycles), ct=True, rule=rule, k=8, cv=3).predictions()
        return [*found.score, *held.sort_values("sample").score]

    assert scores(CT, NEW_CT) == approx(scores(36 - LOGS, 32 - NEW), rel=1e-6)


def test_directions_and_fold_changes_are_those_of_expression():
    genes = rtlda.fit(CT, Y, ct=True, k=8).gene_table().set_index("gene").loc[LOGS.columns[:8]]
    assert list(genes.log2_fold_change) == approx(-EFFECTS[:8], abs=0.6)
    assert list(genes.direction) == [f"higher in {int(effect > 0)}" for effect in EFFECTS[:8]]


def test_training_on_cycles_that_were_not_said_to_be_is_warned_of():
    assert [trained for trained in TRAINED if "ct=True" in str(model_of(trained, "panel").warnings)] == [
        "cycles, not said"
    ]


def test_a_clinical_column_is_not_taken_for_cycles():
    plate = CT.assign(psa=np.random.default_rng(0).uniform(1, 90, len(CT)))
    model = rtlda.fit(plate, Y, ct=True, clinical="psa", rule="panel")
    assert not any("psa" in note for note in model.notes + rtlda.predict(model, plate, ct=True).notes)


def test_counts_of_a_few_hundred_probes_keep_their_genes(shared):
    counts = rtlda.read(shared / "data/assays/GSE117751_expression_matrix.csv")
    assert len(rtlda.preprocess(counts).genes) == len(rtlda.preprocess(counts.values).genes) == 451


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("rule", ["panel", "portable"])
def test_a_laboratory_of_counts_with_an_empty_lane(rule):
    counts = np.round(2 ** (NEW + OFFSETS))
    counts.iloc[0] = 0
    lanes, model = replace(as_dataset(counts), known_kind="counts"), model_of("intensities", rule)
    for calls in [rtlda.predict(rtlda.adapt(model, lanes, NEW_Y), lanes), rtlda.predict(model, lanes, adjust="cohort")]:
        assert calls.columns["predicted"] == ["no call", *map(str, NEW_Y[1:])]


def test_water_is_not_trained_on_and_cycles_take_no_log():
    wet = CT.copy()
    wet.iloc[0] = np.nan
    assert rtlda.preprocess(wet, Y, ct=True).left_out == {str(CT.index[0]): "hardly any well rose"}
    assert not rtlda.check(CT, Y, ct=True).findings
    with pytest.raises(rtlda.RtldaError, match="logs already"):
        rtlda.preprocess(CT, ct=True, ceiling=35)


@pytest.mark.parametrize("adjust", ["none", "cohort", "sample", "adapted"])
@pytest.mark.parametrize("trained, rule", [("logs", "panel"), ("cycles", "rtlda"), ("cycles", "portable")])
def test_neither_water_nor_a_dead_well_makes_a_call(trained, rule, adjust):
    model = model_of(trained, rule)
    if adjust == "adapted":
        model, adjust = rtlda.adapt(model, REFERENCE_CT, REFERENCE_Y, ct=True), "none"
    for gene in model.genes:
        plate = NEW_CT - 4
        plate.loc[plate.index[:2], gene] = plate.iloc[2] = np.nan
        calls = rtlda.predict(model, plate, ct=True, adjust=adjust).to_frame()
        assert calls.reason[2] == "hardly any well rose"
        assert calls.predicted[0] != "1" and calls.predicted[1] != "0", gene
        assert (calls.predicted[3:] == NEW_Y[3:].astype(str)).sum() >= 8, gene


def table_of(done):
    return pd.read_csv(io.StringIO(done.stdout), sep="\t", index_col="sample")


def test_the_assay_cases(shared, sh):
    folder = shared / "data/faults/assays"
    cases = pd.read_csv(folder / "CASES.tsv", sep="\t", index_col="folder")

    def run(case, command, *status):
        return sh(f"cp -f {folder / case}/* . && {command}", *status)

    for case, (command, must) in cases.iterrows():
        if must.startswith("The same as"):
            found, want = table_of(run(case, command)), table_of(run(case, must.split("`")[1]))
            assert list(found.loc[want.index].predicted) == list(want.predicted) and "no call" not in set(
                want.predicted
            )
            assert list(found.loc[want.index].score) == approx(list(want.score), abs=1e-3), case
        elif case == "trained-on-cycles":
            assert "fit the model again with --ct" in run(case, command, 1).stderr
            calls = table_of(run(case, command.replace("train.csv", "train.csv --ct")))
            assert (calls.predicted != ["control", "case"] * 24).sum() <= 4
        elif case == "absent-in-one-class":
            assert pd.read_json(io.StringIO(run(case, command).stdout), typ="series").results[0]["error"] < 0.1
        else:
            calls = table_of(run(case, command)).predicted
            assert set(calls[["N01", "N03", "N05", "N07"]]) <= {"case", "no call"}
            assert all(sample.startswith("N0") or sample.startswith("N1") for sample in calls.index[calls != "no call"])
