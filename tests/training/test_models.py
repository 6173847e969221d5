"""Predicting new samples, and the files that users keep."""

import json
from pathlib import Path

import made
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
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
    assert rtlda.predict(model, again).warnings[0].endswith("again (as s5).")


def test_the_repeat_in_genepatterns_test_set(shared):
    f = shared / "data/files"
    model = rtlda.fit(rtlda.preprocess(rtlda.read(f / "all_aml_train.gct", labels=f / "all_aml_train.cls")), k=50)
    (warning,) = rtlda.predict(model, rtlda.read(f / "all_aml_test.gct")).warnings
    assert warning.endswith(": ALL 19769 TA+ Norel (as ALL_19769_B-cell).")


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
        assert inserted is not None and np.isfinite(found).all()


def test_newer_versions_are_refused(put):
    model = json.loads((SAVED / "v1-rtlda.json").read_text()) | {"version": 99}
    with pytest.raises(rtlda.RtldaError, match="version 99.*Upgrade"):
        rtlda.load_model(put("m", json.dumps(model)))
    with pytest.raises(rtlda.RtldaError, match="Upgrade"):
        rtlda.read(put("t", (SAVED / "v1-table.tsv").read_text().replace("#rtlda 1", "#rtlda 99")))


# The files in saved/ stand for users' files. Never write them again: add new ones for a new version.
@pytest.mark.parametrize(
    ("rule", "settings"),
    [
        ("rtlda", {"cutoff": "corrected", "priors": "sample"}),
        ("rda", {"lam": 0.5, "nu": 0.25, "cutoff": "balanced"}),
        ("growth", {"lam": 0, "nu": 0}),
    ],
)
def test_version_1_files_still_open(rule, settings):
    dental = rtlda.load_dataset("dental")
    data = dental if rule == "growth" else rtlda.read(SAVED / "v1-table.tsv")
    saved, fresh = rtlda.load_model(SAVED / f"v1-{rule}.json"), rtlda.fit(data, rule=rule, **settings)
    assert scores(saved, dental) == approx(scores(fresh, dental), abs=1e-6)


def test_an_unknown_step_or_rule_is_refused_by_name(put):
    model, table = (SAVED / "v1-rtlda.json").read_text(), (SAVED / "v1-table.tsv").read_text()
    with pytest.raises(rtlda.RtldaError, match="uses the rule 'forest', which this rtlda does not have"):
        rtlda.load_model(put("m", model.replace('"rule":"rtlda"', '"rule":"forest"')))
    with pytest.raises(rtlda.RtldaError, match="uses the step 'combat'"):
        rtlda.load_model(put("m", model.replace('"step":"preprocess"', '"step":"combat"')))
    for name in ("preprocess", "select"):
        with pytest.raises(rtlda.RtldaError, match="uses the step 'combat'"):
            rtlda.read(put("t", table.replace(f'"step":"{name}"', '"step":"combat"')))
