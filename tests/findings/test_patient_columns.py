"""Patient columns are found by the samples' likeness, and other columns are left alone."""

from dataclasses import replace

import made
import numpy as np
import pytest
from pytest import approx
from scipy import stats

import rtlda_cli as rtlda
from rtlda_cli.data.arrays import number
from rtlda_cli.data.dataset import Dataset, numbered
from rtlda_cli.findings.likeness import Likeness, variable_genes
from rtlda_cli.findings.patients import find_patients, fisher
from rtlda_cli.training.prepare import Request, prepare

ROWS = np.arange(48)


def table(y, effects, seed=0, **columns):
    """Noise, a class effect, and for each (levels, size) of `effects` a profile that each level shares."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(len(y), 300))
    for levels, size in [(y, 1), *effects]:
        X += size * rng.normal(size=(levels.max() + 1, 300))[levels]
    info = {name: list(map(str, cells)) for name, cells in columns.items()}
    return Dataset(X, numbered(len(y)), numbered(300), info).with_labels(list(map(str, y)))


def found(data):
    return [column.name for column in find_patients(data) if not column.crosses]


DESIGNS = {
    "replicates": (ROWS // 2, ROWS // 24),
    "tumour and normal": (ROWS // 2, ROWS % 2),
    "a time course": (ROWS // 8, ROWS // 24),
    "three among singletons": (np.where(ROWS < 6, ROWS // 2, ROWS), ROWS // 24),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_alike_groups_are_found_and_others_are_not(design):
    patient, y = DESIGNS[design]
    assert all(found(table(y, [(patient, 0.8)], seed, code=patient)) == ["code"] for seed in range(10))
    assert sum(bool(found(table(y, [], seed, code=patient))) for seed in range(50)) <= 1


def test_gaps_are_not_a_patient_and_labels_are_not_needed():
    data = table(ROWS // 24, [(ROWS // 2, 1)], code=[row // 2 if row < 20 else "" for row in ROWS])
    data.values[3, 7] = np.nan
    (column,) = find_patients(replace(data, classes=[]))
    assert np.bincount(column.groups).tolist() == [2] * 10 + [1] * 28


def test_a_shared_treatment_is_not_a_patient():
    arm = ROWS // 2 % 2
    assert not any(found(table(ROWS // 24, [(arm, 2)], seed, arm=arm, tube=ROWS // 2)) for seed in range(10))


@pytest.mark.parametrize(("name", "levels"), [("x", 2), ("x", 3), ("ScanBatch", 8), ("site", 6), ("dose", 8)])
def test_large_groups_are_not_patients(name, levels):
    assert found(table(ROWS // 24, [(ROWS % levels, 2)], **{name: ROWS % levels})) == []


def test_many_columns_of_chance_ties_raise_no_alarm_even_if_neighbours_are_alike():
    def alarm(seed):
        rng = np.random.default_rng([seed, 1])
        columns = {f"c{j}": rng.integers(0, rng.choice([8, 30, 300]), 48) for j in range(30)}
        return bool(found(table(ROWS // 24, [(ROWS // 2, 0.3)], seed, **columns)))

    assert sum(map(alarm, range(50))) <= 1


def test_nested_columns_give_the_widest_and_crossing_ones_are_only_named():
    y, biopsy, person = ROWS // 24, ROWS // 2, ROWS // 4
    nested = table(y, [(biopsy, 1), (person, 1)], biopsy=biopsy, person=person, copy=person)
    assert found(nested) == ["biopsy", "person"]
    assert "(12 groups)" in made.fit(nested).notes[1]
    other = (ROWS + 1) // 2
    crossing = table(y, [(biopsy, 1), (other, 1)], biopsy=biopsy, other=other)
    assert [column.crosses for column in find_patients(crossing)] == [False, True]
    assert "group='other'" in made.fit(crossing).notes[1]


def test_a_numeric_id_that_was_read_as_a_gene():
    data = made.patients(0).rename(columns={"Patient ID": "PATID"})
    report = made.leave_one_out(data, k=20).to_dict()
    assert (report["group"], report["genes"]) == ("PATID", 200)


def test_ranks_against_a_plain_count():
    y, groups = ROWS // 24, ROWS // 2
    likeness = Likeness.of(variable_genes(table(y, [])), [y])
    r = likeness.profiles @ likeness.profiles.T
    others = [r[i, j] for i in range(24) for j in range(i) if groups[i] != groups[j]]
    expected = (np.sum(others > r[0, 1]) + 0.5) / (len(others) + 1)
    assert likeness.ranks(np.array([0]), np.array([1]), [groups]) == approx([expected])


@pytest.mark.parametrize("size", [1, 5, 2000])
def test_fisher(size):
    ranks = np.random.default_rng(0).uniform(0, 0.9, size)
    assert fisher(ranks) == approx(stats.combine_pvalues(ranks).pvalue, rel=1e-6, abs=0)


def test_a_refusal_names_the_column_and_the_way_out():
    data = table((ROWS >= 4).astype(int), [(ROWS // 4, 1)], code=ROWS // 4)
    with pytest.raises(rtlda.RtldaError, match="by code; group='none'"):
        made.fit(data)
    with pytest.raises(rtlda.RtldaError, match=r"\(code\).*group='none'"):
        made.on_folds(table(ROWS // 24, [(ROWS // 4, 1)], code=ROWS // 4), folds=ROWS % 3)


def test_tuberculosis_donors(shared):
    folder = shared / "data/exports"
    data = rtlda.read(folder / "tb_counts.txt.gz", labels=folder / "tb_sheet.txt", label_column="status")
    data = rtlda.preprocess(data, preset="counts")
    assert made.leave_one_out(data, k=50).to_dict()["group"] == "PATID or month in infection"
    grouped, split = (made.leave_one_out(data, k=50, group=group, batch="none").to_dict() for group in (None, "none"))
    assert grouped["group"] == "PATID" and "more alike" in grouped["notes"][0]
    assert grouped["results"][0]["balanced_error"] > 0.4 and split["results"][0]["balanced_error"] < 0.25
    # With six donors in a class, the folds of one seed move the AUC by 0.1.
    areas = [
        rtlda.evaluate(data, k=50, cv=4, repeats=20, group=group, batch="none").results[0].auc
        for group in (None, "none")
    ]
    assert areas[0] < 0.65 and areas[1] > 0.8


def test_the_eight_studies_get_no_group_or_warning(shared):
    sheets = sorted((shared / "data/accuracy").glob("*.labels.tsv"))
    assert len(sheets) == 8
    for sheet in sheets:
        data = rtlda.read(str(sheet).replace(".labels.tsv", ".tsv.gz"), labels=sheet)
        study = prepare(data, Request.from_keywords("fit", {}))
        assert (study.grouped_by, study.findings) == (None, [])


def test_a_pattern_reads_the_ids_or_a_column():
    ids = [f"P{row // 2}-{'TN'[row % 2]}" for row in ROWS]
    data = table(ROWS % 2, [], title=ids)
    for evaluation in (
        made.leave_one_out(replace(data, samples=ids), group_pattern=r"p\d+"),
        made.leave_one_out(data, group="title", group_pattern="(.+)-[TN]"),
    ):
        assert list(number(evaluation.study.groups)) == list(ROWS // 2)


@pytest.mark.parametrize(
    ("group", "pattern", "message"),
    [
        ("title", "(", "not a regular expression"),
        ("title", "(.+)-T", "matches nothing in 'P0-N'"),
        (None, "P", "of the sample ids"),
        ("title", ".+", "a patient of its own"),
        ("title", "P", "all samples one patient"),
        ("none", "P", "not both"),
    ],
)
def test_bad_patterns(group, pattern, message):
    data = table(ROWS % 2, [], title=[f"P{row // 2}-{'TN'[row % 2]}" for row in ROWS])
    with pytest.raises(rtlda.RtldaError, match=message):
        made.fit(data, group=group, group_pattern=pattern)


@pytest.mark.parametrize("seed", range(5))
def test_what_describes_a_patient_does_not_hide_the_patient(seed):
    rng, patient = np.random.default_rng(seed), np.repeat(np.arange(10), 4)
    frame = made.frame(8 + 2 * rng.normal(size=(10, 300))[patient] + rng.normal(size=(40, 300)))
    for name, levels in {"sex": 2, "stage": 3, "site": 4, "age": 40}.items():
        frame[name] = [f"level {level}" for level in rng.integers(levels, size=10)[patient]]
    frame["code"] = [f"q{one}" for one in patient]
    assert rtlda.evaluate(frame, patient % 2, cv=2).to_dict()["group"] == "code"
