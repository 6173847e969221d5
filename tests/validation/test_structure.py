"""Patients, batches and the order of the rows must not show in the error, unless it is as doubt."""

from dataclasses import replace

import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.findings.confounding import find_confounding


def noise(seed, y, genes=200, **effects):
    """Each keyword is a column, and numbers the samples that share an effect."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(len(y), genes))
    for levels in effects.values():
        values += rng.normal(size=(levels.max() + 1, genes))[levels]
    return made.frame(values).assign(label=y, **{name: [f"v{v}" for v in own] for name, own in effects.items()})


def leaning(seed, mixes=((25, 5), (5, 25))):
    y = np.concatenate([np.repeat([0, 1], mix) for mix in mixes])
    return noise(seed, y, batch=np.repeat(np.arange(len(mixes)), np.sum(mixes, axis=1)))


def mean_error(tables, **settings):
    return np.mean([rtlda.evaluate(table, "label", **settings).results[0].balanced_error for table in tables])


@pytest.mark.parametrize("with_ids", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        {"k": "auto", "rule": "panel", "cv": 3},
        {"k": 20, "loo": True, "permutations": 15},
        {"k": 20, "cv": 3, "learning_curve": True, "permutations": 15, "group": "pair"},
    ],
)
def test_the_order_of_the_rows_changes_nothing(with_ids, settings):
    X, y = made.study((21, 13), shift=0.5)
    pairs, found = np.arange(34) % 17, []
    for rows in (np.arange(34), np.random.default_rng(0).permutation(34)):
        data = made.frame(X).iloc[rows] if with_ids else X[rows]
        own = settings | ({"group": pairs[rows]} if "group" in settings else {})
        (result,) = rtlda.evaluate(data, y[rows], **own).results
        model = rtlda.fit(data, y[rows], k=settings["k"], rule=settings.get("rule"))
        calls = made.probabilities(model, made.frame(X) if with_ids else X)[:, 0]
        measures = [result.auc, result.brier, result.p_value or 0, *result.epmc, *calls]
        found.append(measures + [point["error"] for point in result.learning_curve or []])
    assert found[0] == approx(found[1])


def test_the_auc_of_leave_one_out_is_not_that_of_one_patient():
    y, patient = np.arange(40) % 2, np.r_[0, np.arange(39)]
    tables = [noise(seed, y).assign(patient=patient) for seed in range(10)]
    areas = [made.leave_one_out(table, "label", k=20).results[0].auc for table in tables]
    assert np.mean(areas) == approx(0.5, abs=0.1) and np.ptp(areas) < 0.7


def test_an_auc_from_one_batch_counts_only_its_patients():
    mixed, with_pure = (leaning(0, mixes) for mixes in ([(6, 6), (6, 6)], [(6, 6), (6, 6), (40, 0), (0, 40)]))
    for table in (mixed, with_pure):
        table.iloc[:, :20] += 3 * table.label.to_numpy()[:, None]
    lowest = [
        rtlda.evaluate(one, "label", batch="batch", k=20).results[0].intervals["auc"][0] for one in (mixed, with_pure)
    ]
    assert lowest[1] == approx(lowest[0], abs=0.05)


@pytest.mark.parametrize("name", ["patient", "who"])
def test_a_given_group_does_not_replace_the_patients(name):
    patient = np.arange(80) % 40
    tables = [noise(seed, patient % 2, **{name: patient}).assign(batch=np.arange(80) // 8) for seed in range(5)]
    assert mean_error(tables, group="batch", k=50) == approx(0.5, abs=0.12)
    assert rtlda.evaluate(tables[0], "label", group="batch", k=50).study.grouped_by == f"{name} or batch"


def test_groups_that_merge_into_few_are_named():
    patient = np.arange(60) % 30
    table = noise(0, patient % 2, patient=patient)
    assert (
        "leaves 3 groups" in rtlda.evaluate(table.assign(batch=np.arange(60) // 10), "label", group="batch").warnings[0]
    )
    with pytest.raises(rtlda.RtldaError, match="patient or batch must.* leaves 1 group: too few"):
        rtlda.evaluate(table.assign(batch=np.arange(60) // 30), "label", group="batch")


@pytest.mark.parametrize(
    "form",
    [
        *("patient{p}_rep{r}", "rep{r}-{p}", "P{p}{letter}", "{y}_{q}.{r}", "GSM{i} donor {p} ({letter})"),
        *(
            "S{i}_{word}",
            "TCGA-AB-{p:04}-01{letter}",
            "x1{p:02}{r}",
            "{word}{letter}",
            "P{zeros}{p}_{r}",
            "P{p}{again}",
        ),
    ],
)
@pytest.mark.parametrize("column", [None, "title"])
def test_replicates_that_only_ids_name(form, column):
    patient = np.arange(20).repeat(3)
    table = noise(0, patient // 10, hidden=patient).drop(columns="hidden")
    marks = [{"r": r, "letter": "abc"[r], "zeros": r * "0", "again": f".{r}" if r else ""} for r in range(3)]
    ids = [
        form.format(i=i, p=p, y="TN"[p // 10], q=p % 10, word=3 * chr(65 + p), **marks[i % 3])
        for i, p in enumerate(patient)
    ]
    table = table.assign(title=ids) if column else table.set_axis(ids)
    study = rtlda.evaluate(table, "label", k=10, cv=2).study
    assert len(set(zip(study.groups, patient))) == len(set(study.groups)) == 20
    assert [finding.kind for finding in rtlda.check(table, "label").findings] == ["groups"]


def test_the_values_decide_whether_a_part_is_the_patient():
    table = noise(0, np.arange(60) // 30).set_axis([f"patient{i // 3}_rep{i % 3}" for i in range(60)])
    assert rtlda.evaluate(table, "label", k=10, cv=2).study.grouped_by is None


@pytest.mark.parametrize(("form", "each"), [("donor_{p}_cell{r}", 16), ("r{r}_patient{p}", 16), ("P{p}_day{r}", 5)])
def test_the_word_before_a_number_says_what_it_counts(form, each):
    patient = np.arange(6).repeat(each)
    table = noise(0, patient % 2, hidden=patient).drop(columns="hidden")
    ids = [form.format(p=p, r=i % each) for i, p in enumerate(patient)]
    assert len(set(rtlda.evaluate(table.set_axis(ids), "label", k=10, cv=2).study.groups)) == 6


def test_an_unrecorded_plate_is_not_a_patient_and_hides_none():
    rows = np.arange(96)
    ids = [f"P{row // 3}_{row % 3}" for row in rows]
    for effects, groups in [({}, 96), ({"hidden": rows // 3}, 32)]:
        table = noise(0, rows // 3 % 2, **effects).drop(columns=list(effects)).set_axis(ids)
        table.iloc[:, :200] += 0.3 * np.random.default_rng(1).normal(size=(8, 200))[rows // 12]
        assert len(set(rtlda.evaluate(table, "label", k=10, cv=2).study.groups)) == groups


SMALL_BATCHES = [(5, 1), (1, 5), (6, 0), (0, 6)] * 3


@pytest.mark.parametrize(
    ("mixes", "settings"),
    [
        (((25, 5), (5, 25)), {}),
        (((25, 5), (5, 25)), {"loo": True}),
        (SMALL_BATCHES, {"cv": 4}),
        (SMALL_BATCHES, {"rule": "rda", "lam": 1, "nu": 0.5}),
    ],
)
def test_a_batch_that_leans_is_allowed_for(mixes, settings):
    found = [rtlda.evaluate(leaning(seed, mixes), "label", k=50, **settings) for seed in range(6)]
    assert np.mean([one.results[0].balanced_error for one in found]) == approx(0.5, abs=0.12)
    ignored = rtlda.evaluate(leaning(0, mixes), "label", k=50, batch="none", **settings)
    flattered = ignored.results[0].balanced_error
    assert found[0].results[0].without_batch["balanced_error"] == flattered < 0.3
    assert f"{flattered:.3f}" in found[0].warnings[0] and "may be learning the batch" in ignored.warnings[0]


def test_years_are_batches_and_a_column_of_unknown_meaning_is_named():
    table = leaning(0)
    cells, rest = table.batch.to_numpy(), table.drop(columns="batch")
    assert rtlda.evaluate(rest.assign(when=np.where(cells == cells[0], "2011", "2014")), "label").study.batch == "when"

    def notes(**column):
        found = rtlda.evaluate(rest.assign(**column), "label", k=50, cv=2)
        assert found.study.batch is None
        return " ".join(found.to_dict()["notes"])

    wave = np.where(cells == cells[0], "north", "south")
    assert "batch='wave'" in notes(wave=wave)
    assert "alone predicts" not in notes(subtype=wave) + notes(wave=np.random.default_rng(0).permutation(wave))


def test_a_date_is_a_batch_and_fit_removes_it():
    table = leaning(0)
    dated = table.drop(columns="batch").assign(scanned=[f"2019-0{1 + i // 30}-{1 + i % 28:02}" for i in range(60)])
    assert rtlda.evaluate(dated, "label", k=50).study.batch == "month in scanned"
    assert rtlda.fit(dated, "label", k=50).genes == rtlda.fit(table, "label", k=50, batch="batch").genes


@pytest.mark.parametrize(
    "form", ["0{m}/{d}/2019", "{d}.{m}.19", "{d} {name} 2019", "{name} {d}, 2019", "2019-0{m}", "20190{m}{d:02}"]
)
def test_the_month_in_any_form_of_date(form):
    dates = [form.format(m=1 + i // 30, d=1 + i % 28, name=["January", "Feb"][i // 30]) for i in range(60)]
    table = rtlda.preprocess(leaning(0).drop(columns="batch"), "label")
    (found,) = find_confounding(replace(table, sample_info=table.sample_info | {"when": dates}))
    assert (found.period, found.learnable, found.batches.tolist()) == ("month", True, [0] * 30 + [1] * 30)


@pytest.mark.parametrize("form", ["plate{b}_s{i}", "S{i}-Run-{b}", "s{i}_batch{letter}"])
def test_a_batch_that_only_ids_name(form):
    ids = [form.format(b=i // 30, i=i, letter="AB"[i // 30]) for i in range(60)]
    table = leaning(0).drop(columns="batch").set_axis(ids)
    (result,) = rtlda.evaluate(table, "label", k=50).results
    assert result.without_batch["balanced_error"] < 0.3
    assert result.balanced_error == approx(mean_error([leaning(0)], k=50, batch="batch"), abs=0.05)
    assert [finding.kind for finding in rtlda.check(table, "label").findings] == ["confounded"]


def test_a_batch_casts_no_doubt_on_labels_but_a_swap_against_it_is_found():
    assert rtlda.check(leaning(0), "label").samples_of("mislabelled") == []
    table = leaning(0)
    table.iloc[:, :100] += 3 * table.label.to_numpy()[:, None]
    table.loc[table.index[29], "label"] = 0
    assert rtlda.check(table, "label").samples_of("mislabelled") == [table.index[29]]


def test_holding_out_is_not_advised_when_a_class_has_one_batch():
    (warning,) = rtlda.fit(leaning(0, [(30, 0), (15, 15)]), "label", k=10).warnings
    assert "from other batches" in warning and "group=" not in warning


def test_a_batch_needs_both_a_lean_and_an_effect():
    even, idle = (
        leaning(0, [(15, 15), (15, 15)]),
        noise(0, leaning(0).label.to_numpy()).assign(batch=np.arange(60) // 30),
    )
    for table in (even, idle):
        evaluation = rtlda.evaluate(table, "label", k=10, cv=2)
        assert evaluation.study.batch is None and evaluation.warnings == []


@pytest.mark.parametrize("option", ["batch", "group"])
def test_sample_priors_do_not_come_from_the_other_batches(option):
    y = np.repeat([0, 1, 0, 1], [24, 6, 6, 24])
    tables = [noise(seed, y).assign(batch=np.arange(60) // 30) for seed in range(8)]
    assert mean_error(tables, priors="sample", k=50, **{option: "batch"}) == approx(0.5, abs=0.1)


@pytest.mark.parametrize("what", ["library size", "brightness"])
def test_a_warning_when_the_measuring_follows_the_class(what):
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    for follows in (y, np.arange(30) // 15):
        means = rng.lognormal(5, 1.5, 500) * rng.lognormal(0, 0.2, (30, 500)) * (1 + follows[:, None])
        table = pd.DataFrame(rng.poisson(means) if what == "library size" else np.log2(means))
        warnings = rtlda.fit(rtlda.preprocess(table, y), k=10).warnings
        assert any(what in warning for warning in warnings) == (follows is y)


def test_two_batch_columns_that_lean_are_both_allowed_for():
    y = np.repeat([0, 1], 50)
    plate, site = (
        np.r_[np.repeat(one, [32, 8, 8, 2]), 1 - np.repeat(one, [32, 8, 8, 2])] for one in ([0, 0, 1, 1], [0, 1, 0, 1])
    )
    tables = [noise(seed, y, plate=plate, site=site) for seed in range(6)]
    assert mean_error(tables, k=20) == approx(0.5, abs=0.08)
    (warning,) = rtlda.evaluate(tables[0], "label", k=20).warnings
    assert "plate and site" in warning
