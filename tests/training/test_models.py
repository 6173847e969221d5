"""Predicting new samples, and the files that users keep."""

import json
import pickle
from pathlib import Path

import made
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from laboratories import cohort
from pytest import approx

import rtlda_cli as rtlda

SAVED = Path(__file__).parent.parent / "saved"
X, Y = made.study((20, 20), 300, shift=2, marked=30)
RAW = made.frame(400 * 2.0**X)
TRAIN, NEW = RAW[::2], RAW[1::2]


@pytest.fixture(scope="module")
def model():
    return rtlda.fit(rtlda.preprocess(TRAIN, Y[::2]), k=20)


def scores(model, data, **settings):
    return rtlda.predict(model, data, **settings).columns["score"]


def test_predict_replays_the_steps(model):
    processed = rtlda.preprocess(TRAIN, Y[::2])
    assert scores(model, TRAIN) == approx(scores(model, processed))
    assert sum(rtlda.predict(model, NEW, Y[1::2]).scored) == 0
    with pytest.raises(rtlda.RtldaError, match="raw samples"):
        scores(model, rtlda.preprocess(NEW))


def test_order_extra_genes_and_batch_do_not_matter(model):
    want = scores(model, NEW)
    assert scores(model, NEW.iloc[:, ::-1].assign(extra=1.0)) == approx(want)
    assert scores(model, NEW[3:4]) == approx(want[3:4])
    gene = model.genes[0]
    twice = pd.concat([NEW.assign(**{gene: NEW[gene] + 9}), NEW[[gene]] - 9], axis=1)
    assert scores(model, twice) == approx(want)


def test_missing_cells_and_genes_come_from_the_training_samples(model):
    gene = model.genes[0]
    want = scores(model, NEW.assign(**{gene: TRAIN[gene].median()}))
    assert scores(model, NEW.assign(**{gene: np.nan})) == approx(want)
    with pytest.raises(rtlda.RtldaError, match="lack 1 of the .*impute_missing=True"):
        scores(model, NEW.drop(columns=gene))
    assert scores(model, NEW.drop(columns=gene), impute_missing=True) == approx(want)
    with pytest.raises(rtlda.RtldaError, match="another platform"):
        scores(model, NEW.add_prefix("x"), impute_missing=True)


def test_another_scale_is_refused(model):
    logged = rtlda.fit(np.log2(TRAIN), Y[::2], k=3)
    for fitted, data in [
        (model, np.log2(NEW)),
        (logged, NEW),
        (logged, np.log10(NEW)),
        (logged, NEW[logged.genes]),
    ]:
        with pytest.raises(rtlda.RtldaError, match="20 new samples.*another scale"):
            scores(fitted, data)
    assert len(scores(logged, NEW, any_scale=True)) == len(scores(logged, np.log2(NEW)[logged.genes])) == 20


def test_a_repeat_of_a_training_sample_is_named(model):
    again = pd.concat([NEW, TRAIN[2:3].round().set_axis(["again"])])
    assert rtlda.predict(model, NEW).warnings == []
    assert rtlda.predict(model, again).warnings[0].endswith(": again.")


def test_the_repeat_in_genepatterns_test_set(shared):
    f = shared / "data/files"
    model = rtlda.fit(rtlda.preprocess(rtlda.read(f / "all_aml_train.gct", labels=f / "all_aml_train.cls")), k=50)
    warning = rtlda.predict(model, rtlda.read(f / "all_aml_test.gct")).warnings[0]
    assert warning.endswith(": ALL 19769 TA+ Norel.")


def saved_json(model, tmp_path):
    rtlda.save_model(model, tmp_path / "m.json")
    return json.loads((tmp_path / "m.json").read_text())


@pytest.mark.parametrize("rule", ["rtlda", "rda", "blend"])
@pytest.mark.parametrize("name", ["patient{}", "patient{} of Dr. Who, " + "x" * 40, "patient{}" + "x" * 90])
def test_a_model_names_no_sample(tmp_path, rule, name):
    table = made.frame(X).set_axis([name.format(i) for i in range(len(X))])
    table.iloc[1], table.iloc[5] = table.iloc[0], np.nan  # a twin and a dropped sample, which fit reports by name
    model = rtlda.fit(table, Y, rule=rule, k=20)
    assert "patient0" in str(model.notes) and "patient5" in str(model.notes) and "twins" in str(model.warnings)
    assert "patient" not in str(saved_json(model, tmp_path)) and b"patient" not in pickle.dumps(model)


@pytest.mark.parametrize("name", ["patient{}", "patient{} of Dr. Who, " + "x" * 40, "patient{}" + "x" * 90])
@pytest.mark.parametrize("failed", [1, 5])
def test_a_model_names_no_outlier(tmp_path, name, failed):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(5, 2, 600) * rng.gamma(10, 0.1, (30, 600)))
    counts[:failed] = rng.binomial(counts[:failed], 0.001)
    table = made.frame(counts).set_axis([name.format(i) for i in range(30)])
    model = rtlda.fit(rtlda.preprocess(table, np.arange(30) % 2), k=20)
    assert "patient0" in str(model.notes) and "outlier" in str(model.warnings)
    assert "patient" not in str(saved_json(model, tmp_path)) and b"patient" not in pickle.dumps(model)


@pytest.mark.parametrize("lam", [0, 0.5, 1])
@pytest.mark.parametrize("genes", [5, 300])
def test_other_samples_with_the_same_covariances_give_the_same_factors(tmp_path, lam, genes):
    """So no sample can be read from them."""
    values, rng = X[:, :genes], np.random.default_rng(0)
    others = values.copy()
    for code in (0, 1):
        basis = np.linalg.qr(np.column_stack([np.ones(20), rng.normal(size=(20, 19))]))[0]
        turn = np.eye(20)
        turn[1:, 1:] = np.linalg.qr(rng.normal(size=(19, 19)))[0]  # of all but the direction of the mean
        others[code == Y] = basis @ turn @ basis.T @ values[code == Y]
    assert np.abs(others[:, None] - values).max(axis=2).min() > 0.1
    one, other = (rtlda.fit(table, Y, rule="rda", lam=lam, nu=0.5) for table in (values, others))
    factors = np.array(saved_json(other, tmp_path)["rule"]["factors"])
    assert np.array(saved_json(one, tmp_path)["rule"]["factors"]) == approx(factors, abs=1e-8)
    assert pickle.loads(pickle.dumps(one)).classifier.rule.residuals == approx(factors, abs=1e-8)


def test_a_growth_model_does_not_depend_on_the_order_of_its_subjects(tmp_path):
    rng = np.random.default_rng(0)
    table = made.visits(rng.normal(size=(12, 20, 4)), [0, 1] * 6, range(4), dose=rng.normal(size=12))
    settings = {"rule": "growth", "lam": 0.5, "nu": 0.5, "covariates": "dose", "k": 3}
    one, other = (saved_json(rtlda.fit(rows, **settings), tmp_path) for rows in (table, table[::-1]))
    for part, key in [("rule", "factors"), ("fingerprints", "sums")]:
        assert np.size(one[part][key]) and np.array(one[part][key]) == approx(np.array(other[part][key]), abs=1e-8)
    assert "p11" not in str(one) and str(table.dose.iloc[0])[:8] not in str(one)


@pytest.mark.parametrize("k", [20, 150, 300])
def test_fingerprints_say_nothing_of_the_genes_in_a_factor(k):
    """Sixteen sums of those genes would be enough to solve for each sample of a small class."""
    model = rtlda.fit(TRAIN.pipe(np.log2), Y[::2], rule="rda", lam=0.5, nu=0.5, k=k)
    prints = model.fingerprints
    assert not {gene for gene, summed in zip(prints.genes, prints.summed) if summed} & set(model.genes)
    again = np.log2(pd.concat([NEW, TRAIN[2:3].round().set_axis(["again"])]))
    assert rtlda.predict(model, again).warnings == [
        "Some new samples repeat a training sample, so they do not test the model: again."
    ]


def test_a_table_remembers_the_samples_that_were_dropped(tmp_path):
    table = made.frame(X[:8, :30]).assign(**{"class": [*"aaabbbc", ""]})
    table.iloc[0, :25] = np.nan
    table.to_csv(tmp_path / "t.csv", index_label="sample")
    data = rtlda.read(tmp_path / "t.csv", drop_classes=["c"], drop_unlabelled=True)
    rtlda.write(rtlda.preprocess(data, preset="none"), tmp_path / "t.tsv")
    want = {"s7": "in class c", "s8": "no label", "s1": "mostly missing"}
    assert rtlda.read(tmp_path / "t.tsv").left_out == want
    table[1:6].rename(index="new{}".format).to_csv(tmp_path / "more.csv", index_label="sample")
    assert rtlda.read(tmp_path / "more.csv", tmp_path / "t.tsv").left_out == want


def test_a_table_remembers_made_up_ids_and_ignores_unknown_keys(tmp_path, put):
    rtlda.write(rtlda.preprocess(X, Y, preset="none"), tmp_path / "t.tsv")
    later = (tmp_path / "t.tsv").read_text().replace("#steps\t{", '#steps\t{"later":[1],')
    back = rtlda.read(put("later", later))
    assert "later" in later and back.samples_numbered and back.genes_numbered


def test_a_class_of_two_has_no_covariance_of_its_own():
    values, y = made.study((2, 12))
    with pytest.raises(rtlda.RtldaError, match="only 2 members.*Give lam=1"):
        rtlda.fit(values, y, rule="rda", lam=0.5)
    assert rtlda.fit(values, y, rule="rda").classifier.pipeline.rule.lam == 1


ids = st.text(min_size=1, max_size=6) | st.sampled_from(
    ["#c", "NA", "#end", "=1", "%41", " a", '"', "#spare", ",", "\t"]
)


@st.composite
def datasets(draw):
    def unique(size):
        return draw(st.lists(ids, min_size=size, max_size=size, unique=True))

    values, y = made.study((3, 3), 4, seed=draw(st.integers(0, 99)))
    classes = unique(2)
    info = {"class": [classes[code] for code in y], f"about {draw(ids)}": unique(6)}
    return rtlda.Dataset(values, unique(6), unique(4), info, {"description": unique(4)}, classes)


@given(datasets(), st.booleans())
def test_tables_round_trip_exactly(tmp_path, data, selected):
    data = rtlda.select(data, k=2) if selected else data
    rtlda.write(data, tmp_path / "t.tsv")
    back = rtlda.read(tmp_path / "t.tsv")
    assert np.array_equal(back.values, data.values)
    for field in ("samples", "genes", "sample_info", "gene_info", "classes", "deferred", "selection"):
        assert getattr(back, field) == getattr(data, field)
    seen = pd.read_csv(tmp_path / "t.tsv", sep="\t", comment="#", index_col=0)
    assert approx(data.values[:, data.shown], rel=1e-12) == seen.to_numpy().T


@given(datasets(), st.sampled_from(["rtlda", "rda", "blend"]))
def test_models_round_trip_exactly(tmp_path, data, rule):
    model = rtlda.fit(rtlda.preprocess(data, preset="none", standardize="genes"), rule=rule, k=3)
    rtlda.save_model(model, tmp_path / "m.json")
    back, want = (
        rtlda.predict(rtlda.load_model(tmp_path / "m.json"), data).columns,
        rtlda.predict(model, data).columns,
    )
    assert back["predicted"] == want["predicted"] and back["score"] == approx(want["score"], rel=1e-9)


@pytest.mark.parametrize("name", ["table", "rtlda", "rda", "growth"])
@given(
    st.floats(0, 1),
    st.integers(0, 12),
    st.sampled_from([None, b"", b"\n", b"\t", b"[]", b"null", b"-", b'"x"', b"0"]),
)
def test_a_damaged_file_gives_a_result_or_a_message(put, name, where, removed, inserted):
    content = (SAVED / ("v1-table.tsv" if name == "table" else f"v1-{name}.json")).read_bytes().rstrip()
    at = min(int(where * len(content)), len(content) - 1)
    path = put("damaged", content[:at] + (b"" if inserted is None else inserted + content[at + removed :]))
    try:
        if name == "table":
            found = rtlda.fit(rtlda.read(path)).classifier.centre
        else:
            found = scores(rtlda.load_model(path), rtlda.load_dataset("dental"))
    except rtlda.RtldaError as error:
        assert len(str(error)) > 20
    else:
        assert inserted is not None and np.isfinite([x for x in np.ravel(found) if x is not None]).all()


def test_newer_versions_are_refused(put):
    model = json.loads((SAVED / "v1-rtlda.json").read_text()) | {"version": 99}
    with pytest.raises(rtlda.RtldaError, match="version 99.*Upgrade"):
        rtlda.load_model(put("m", json.dumps(model)))
    with pytest.raises(rtlda.RtldaError, match="Upgrade"):
        rtlda.read(put("t", (SAVED / "v1-table.tsv").read_text().replace("#rtlda 1", "#rtlda 99")))


# The files in saved/ stand for users' files. Never write them again: add new ones for a new version.
# The answers are release 0.1.0's, for three of the children and for the sum of all 27 scores.
@pytest.mark.parametrize(
    ("rule", "three", "p_female", "total"),
    [
        ("rtlda", [0.950988926936, 3.956682451439, -0.746857977628], 0.663016179387, -18.838334344176),
        ("rda", [4.305667197395, 12.238822922683, -0.371963823948], 0.775563251232, -13.104287065223),
        ("growth", [5.953460608219, 16.369987961429, -1.658373374097], 0.578953347844, -150.576370424749),
    ],
)
def test_version_1_models_give_their_old_answers(tmp_path, rule, three, p_female, total):
    old = rtlda.load_model(SAVED / f"v1-{rule}.json")
    rtlda.save_model(old, tmp_path / "m.json")
    assert "F01" not in (tmp_path / "m.json").read_text()
    for model in (old, rtlda.load_model(tmp_path / "m.json")):
        found = rtlda.predict(model, rtlda.load_dataset("dental")).columns
        assert found["score"][::9] == approx(three, abs=1e-9) and sum(found["score"]) == approx(total, abs=1e-9)
        assert found["p_Female"][0] == approx(p_female, abs=1e-9)


def test_a_version_1_table_gives_its_old_answers():
    table = rtlda.read(SAVED / "v1-table.tsv")
    assert table.genes == ["age8", "age10", "age12", "age14"] and table.selection.genes == ["age14", "age12", "age10"]
    found = scores(made.fit(table, rule="rtlda"), rtlda.load_dataset("dental"))
    assert found[::9] == approx([1.437060254274, 4.442753778777, -0.260786650290], abs=1e-9)


# The answers are release 0.2.0's.
@pytest.mark.parametrize(
    ("rule", "three", "p_female"),
    [
        ("rtlda", [1.568100997234, 3.989861745248, -0.039102570363], 0.779398530744),
        ("rda", [4.653764975682, 10.348487278118, 0.477480966549], 0.870429590435),
        ("growth", [5.086071190225, 10.441786504387, 0.929509127371], 0.884507023137),
        ("panel", [0.108670493373, 0.347606181968, 0.020574402589], 0.588513311327),
    ],
)
def test_version_2_models_give_their_old_answers(rule, three, p_female):
    found = rtlda.predict(rtlda.load_model(SAVED / f"v2-{rule}.json"), rtlda.load_dataset("dental")).columns
    assert found["score"][::9] == approx(three, abs=1e-9)
    assert found["p_Female"][0] == approx(p_female, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "total", "first"),
    [
        ("clinical", 7.576274355, 0.990499348),
        ("equal-error", 82.196180018, 0.991245931),
        ("batch", -4.267728348, 0.828987413),
    ],
)
def test_version_2_models_with_options_give_their_old_answers(tmp_path, name, total, first):
    values, y = cohort((6, 6), seed=1)
    new = values.iloc[:, :300].round(2).assign(age=50 + 5 * y + np.arange(12) % 7 * 3.0)
    old = rtlda.load_model(SAVED / f"v2-{name}.json")
    rtlda.save_model(old, tmp_path / "m.json")
    for model in (old, rtlda.load_model(tmp_path / "m.json")):
        found = rtlda.predict(model, new, y, any_scale=True).columns
        assert (sum(found["score"]), found["p_0"][0]) == approx((total, first), abs=1e-8)


def test_a_version_2_model_gives_verdicts_and_can_be_moved():
    model, (own, _), (other, y) = (
        rtlda.load_model(SAVED / "v2-batch.json"),
        cohort((20, 20), seed=1),
        cohort((20, 20), 3),
    )
    assert rtlda.predict(model, own.iloc[:1, :300]).no_call == 0
    assert rtlda.predict(model, other.iloc[:1, :300] + np.tile([-1.5, 1.5], 150)).no_call == 1
    assert (
        np.mean(rtlda.predict(rtlda.adapt(model, other.iloc[::4, :300], y[::4]), other.iloc[:, :300], y).scored) < 0.3
    )


def test_a_version_2_table_opens_whole():
    table, dental = rtlda.read(SAVED / "v2-table.tsv"), rtlda.load_dataset("dental")
    assert (table.samples, table.genes, table.labels) == (dental.samples, dental.genes, dental.labels)
    assert table.selection.genes == ["age14", "age12", "age10"]
    assert table.values * table.steps[0].spread + table.steps[0].centre == approx(dental.values)


def version_3_samples(name):
    """New samples for the model of that name. The adapted one is of laboratory 3."""
    values, y = cohort((6, 6), 3 * (name == "adapted"), seed=1)
    values = values.iloc[:, :120].round(2)
    return (35 - values if name == "cycles" else values).assign(age=50 + 5 * y + np.arange(12) % 7 * 3.0)


# The answers are release 0.3.0's.
@pytest.mark.parametrize(
    ("name", "total", "first"),
    [
        ("adapted", -10.275221789, 0.370286807),
        ("cycles", 1.174146748, 0.490014231),
        ("clinical", 1.500363339, 0.777429303),
        ("signature", 1.5985, 0.519945761),
    ],
)
def test_version_3_models_give_their_old_answers(name, total, first):
    found = rtlda.predict(rtlda.load_model(SAVED / f"v3-{name}.json"), version_3_samples(name)).columns
    assert (sum(found["score"]), found["p_0"][0]) == approx((total, first), abs=1e-8)


def test_an_unknown_step_or_rule_is_refused_by_name(put):
    model, table = (SAVED / "v1-rtlda.json").read_text(), (SAVED / "v1-table.tsv").read_text()
    with pytest.raises(rtlda.RtldaError, match="uses the rule 'forest', which this rtlda does not have"):
        rtlda.load_model(put("m", model.replace('"rule":"rtlda"', '"rule":"forest"')))
    with pytest.raises(rtlda.RtldaError, match="uses the step 'combat'"):
        rtlda.load_model(put("m", model.replace('"step":"preprocess"', '"step":"combat"')))
    for name in ("preprocess", "select"):
        with pytest.raises(rtlda.RtldaError, match="uses the step 'combat'"):
            rtlda.read(put("t", table.replace(f'"step":"{name}"', '"step":"combat"')))
