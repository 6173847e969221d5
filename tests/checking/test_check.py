"""Faults that are planted are found, and what is merely different is not."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import rtlda_cli as rtlda
from rtlda_cli.findings import outliers
from rtlda_cli.findings.associations import explained
from rtlda_cli.findings.outliers import RIDGE, unshared
from rtlda_cli.findings.profiles import Profiles
from rtlda_cli.validation.label_check import positions

N, GENES = 40, 300
MALE = np.arange(N) % 4 < 2


def logged(seed=0, **annotations):
    rng, classes = np.random.default_rng(seed), np.arange(N) % 2
    values = rng.normal(8, 1.5, GENES) + rng.normal(0, 0.4, (N, GENES))
    values[classes == 1, 10:50] += 0.8
    info = {name: [str(cell) for cell in cells] for name, cells in annotations.items()}
    data = rtlda.Dataset(values, [f"s{i}" for i in range(N)], [f"g{j}" for j in range(GENES)], info)
    return data.with_labels(["ab"[code] for code in classes])


def counts(thinned=()):
    data, rng = logged(), np.random.default_rng(1)
    values = rng.poisson(2 ** (2 * data.values - 8) * rng.uniform(0.7, 1.4, (N, 1)))
    for row in thinned:
        values[row] = rng.binomial(values[row], 0.001)
    return replace(data, values=values.astype(float))


def found(data, **settings):
    return [(one.kind, one.column or one.samples) for one in rtlda.check(data, **settings).findings]


def test_sound_samples_give_no_finding_and_no_warning():
    for data in (logged(), counts()):
        assert found(data) == []
        assert rtlda.fit(rtlda.preprocess(data)).warnings == []


@pytest.mark.parametrize("prepared", [lambda data: data, rtlda.preprocess])
def test_a_thinned_library_is_found_with_its_depth(prepared):
    data = counts(thinned=[7])
    (finding,) = rtlda.check(prepared(data)).findings
    assert finding.samples == ["s7"] and "drop_samples=['s7']" in finding.message
    assert f"total count of {data.values[7].sum():,.0f}," in finding.message


def test_many_failed_libraries_do_not_excuse_each_other():
    assert sorted(rtlda.check(counts(thinned=range(12))).samples_of("outlier")) == sorted(f"s{i}" for i in range(12))


@pytest.mark.parametrize("prepared", [lambda data: data, rtlda.preprocess])
@pytest.mark.parametrize(
    ("fault", "evidence"),
    [
        (lambda row: row - 3, "mean log value"),
        (lambda row: 8 + (row - 8) / 3, "spread"),
        (lambda row: np.random.default_rng(0).permutation(row), "distance"),
        (lambda row: np.where(np.arange(GENES) < 120, np.nan, row), "40% of its values missing"),
        (lambda row: np.where(np.arange(GENES) < 240, np.nan, row), "values missing"),
    ],
)
def test_each_kind_of_outlier(fault, evidence, prepared):
    data = logged()
    data.values[5] = fault(data.values[5])
    (finding,) = rtlda.check(prepared(data)).findings
    assert (finding.kind, finding.samples) == ("outlier", ["s5"]) and evidence in finding.message


@pytest.mark.parametrize(("size", "shift"), [(2, 0), (3, 0), (4, 2), (15, 2)])
def test_a_subtype_or_a_batch_is_not_a_list_of_outliers(size, shift):
    data = logged()
    data.values[:size] += np.random.default_rng(2).normal(shift, 1, GENES)
    assert found(data.values) == []


def test_distances_are_those_of_the_plain_loop(monkeypatch):
    data = logged()
    data.values[5] += np.random.default_rng(9).normal(size=GENES)
    centred = data.values - data.values.mean(axis=1, keepdims=True)
    nearest = min(np.sqrt(np.mean((centred[5] - other) ** 2)) for other in np.delete(centred, 5, axis=0))
    for reference in (N, 9):
        monkeypatch.setattr(outliers, "REFERENCE_SAMPLES", reference)
        outlier, *_ = outliers.find_outliers(data, Profiles.of(data, GENES))
        assert (outlier.row, outlier.measure, outlier.value) == (5, "distance", pytest.approx(nearest))


def test_unshared_parts_are_those_of_plain_regressions():
    profiles = stats.zscore(logged().values[:12], axis=1)

    def residual(row, others):
        correlations = np.corrcoef(profiles) + RIDGE * np.eye(12)
        weights = np.linalg.solve(correlations[np.ix_(others, others)], correlations[others, row])
        return np.sqrt(correlations[row, row] - weights @ correlations[others, row])

    own, alone = unshared(profiles, np.arange(10), set_aside=2)
    by_likeness = np.argsort(-profiles[:10] @ profiles[0])
    assert [own[0], own[11]] == pytest.approx([residual(0, by_likeness[1:]), residual(11, by_likeness)])
    assert alone[0] == pytest.approx(residual(0, by_likeness[3:]))


def test_a_patient_without_replicates_is_no_outlier():
    values = logged().values[np.arange(N) // 3] + np.random.default_rng(5).normal(0, 0.1, (N, GENES))
    assert rtlda.check(values).samples_of("outlier") == []


def test_swapped_labels_are_found_beside_an_outlier_a_small_class_and_an_unlabelled_sample():
    data = logged()
    data.values[9] += np.random.default_rng(0).normal(0, 30, GENES)
    result = rtlda.check(data.with_labels(["b", "a", "rare", "", *data.labels[4:]]))
    assert (result.samples_of("outlier"), sorted(result.samples_of("mislabelled"))) == (["s9"], ["s0", "s1"])
    assert any("flatters" in note for note in result.notes) and any("s2, s3" in note for note in result.notes)


def test_positions_run_from_the_own_median_to_the_other():
    lean = np.array([-3.0, -2, -1, -2, 2, 1, 2, 3])
    other, position, z = positions(np.column_stack([0 * lean, lean]), np.repeat([0, 1], [5, 3]))
    assert (other[4], position[4], position[1], position[5]) == (1, 1, 0, 0.25)
    assert z[4] == pytest.approx(4 / 1.4826)


@pytest.mark.parametrize("seed", range(6))
def test_no_label_is_wrong_on_noise(seed):
    result = rtlda.check(np.random.default_rng(seed).normal(size=(24, 200)), np.arange(24) % 2)
    assert not result.findings


def test_twins_and_patients():
    data = logged(patient=np.arange(N) // 2)
    data.values[6] = data.values[0]
    assert found(data) == [("twins", ["s0", "s6"]), ("groups", "patient")]


def test_annotations_that_follow_the_class_or_a_component():
    rng, codes = np.random.default_rng(3), np.arange(N) % 2
    data = logged(
        batch=codes ^ (np.arange(N) < 2),
        age=50 + 20 * codes + rng.integers(15, size=N),
        wave=MALE,
        weight=rng.normal(size=N),
        diagnosis=np.array(["healthy", "ill"])[codes],
    )
    data.values[MALE] += rng.normal(0, 0.4, GENES)
    messages = {one.column: one.message for one in rtlda.check(data).findings}
    assert list(messages) == ["batch", "age", "wave"]
    assert "95% balanced" in messages["batch"] and "clinical='age'" in messages["age"]
    assert "principal component 1" in messages["wave"]


def test_explained_is_a_regression():
    x, y = np.random.default_rng(0).normal(size=(2, 20))
    line = stats.linregress(x, x + y)
    want = (1 - (1 - line.rvalue**2) * 19 / 18, line.pvalue)
    assert explained(x + y, x[:, None], np.ones((20, 1)), 20) == pytest.approx(want)


@pytest.mark.parametrize("symbols", [("XIST", "RPS4Y1"), ("", "DDX3Y"), ("Xist", "")])
@pytest.mark.parametrize(
    ("column", "words", "male"),
    [
        ("x", ("F", "M"), MALE),
        ("Sex", (2, 1), MALE),
        ("gender", ("Female", "male"), MALE & False),
        ("gender", ("Female", "male"), MALE | True),
        ("is_male", ["0", "1"], MALE),
        ("karyotype", ["XX", "XY"], MALE),
    ],
)
def test_a_wrong_sex(symbols, column, words, male):
    data = logged(**{column: np.array(words)[male.astype(int)]})
    truly_male = male ^ (np.arange(N) == 4)
    data.values[:, 0] += 4 * ~truly_male
    data.values[:, 1] += 4 * truly_male
    assert "sex" in rtlda.check(data).skipped
    assert rtlda.check(replace(data, gene_info={"symbol": [*symbols, *data.genes[2:]]})).samples_of("sex") == ["s4"]


@pytest.mark.parametrize("shape", [(1, 50), (3, 50), (30, 1), (5, 50)])
def test_tiny_tables_say_what_was_skipped(shape):
    result = rtlda.check(np.random.default_rng(0).normal(size=shape))
    assert not result.findings and {"mislabelled", "sex"} <= result.skipped.keys()
    assert ("outlier" in result.skipped) == (shape != (5, 50))


def test_the_command(sh, tmp_path):
    data = counts(thinned=[7])
    rtlda.write(replace(data, samples=[name.replace("s7", "<b>7") for name in data.samples]), tmp_path / "counts.tsv")
    report = json.loads(sh("rtlda preprocess counts.tsv | rtlda check --format json").stdout)
    assert [(one["kind"], one["samples"]) for one in report["findings"]] == [("outlier", ["<b>7"])]
    assert "--drop-sample '<b>7'" in report["findings"][0]["message"]
    assert "<b>7 is a gross outlier" in sh("rtlda preprocess counts.tsv | rtlda evaluate").stdout
    page = sh("rtlda check counts.tsv --format html").stdout
    assert page.count("<figure>") == 5 and "<b>" not in page
    assert sh("rtlda check counts.tsv --drop-sample '<b>7' --format tsv").stdout == "kind\tsamples\tmessage\tcolumn\n"


def test_notes_name_the_preset_and_not_the_column_that_gave_the_labels():
    data = logged()
    notes = rtlda.check(replace(data, sample_info={**data.sample_info, "response": data.labels})).notes
    assert len(notes) == 1
    assert "300 genes that preprocess() keeps with preset='logged'" in notes[0]


def test_a_sheet_whose_class_was_not_chosen_is_told_to_choose_it():
    data = logged()
    result = rtlda.check(rtlda.Dataset(data.values, data.samples, data.genes, {"response": data.labels}))
    assert "label_column=" in result.skipped["mislabelled"]
    assert "If it is the class, give label_column='response'." in result.findings[0].message


def test_an_unlogged_sample_does_not_hide_a_shuffled_one():
    data = logged()
    data.values[3] = 2 ** (1.3 * data.values[3])
    data.values[8] = np.random.default_rng(0).permutation(data.values[8])
    assert Profiles.of(data, GENES).scale.kind == "logged or ratios"
    assert sorted(rtlda.check(data).samples_of("outlier")) == ["s3", "s8"]


@pytest.mark.parametrize("preprocessed", [False, True])
@pytest.mark.parametrize("ratio", [1, 3])
def test_a_library_size_that_follows_the_class(ratio, preprocessed):
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    depth = np.where(y, ratio, 1) * rng.lognormal(0, 0.2, 30)
    counts = rng.poisson(np.outer(depth, rng.lognormal(2, 2, 800)) * rng.gamma(10, 0.1, (30, 800)))
    result = rtlda.check(rtlda.preprocess(counts, y)) if preprocessed else rtlda.check(counts, y)
    found = [one.message for one in result.findings if one.kind == "confounded"]
    assert len(found) == (ratio > 1)
    assert all(f"{np.median(counts[y == 1].sum(axis=1)):,.0f} in '1'" in one or preprocessed for one in found)
