"""The cases of data/faults/defaults in the reference folder, as its table states them."""

import io
import json
import shutil

import pandas as pd
import pytest
from pytest import approx


@pytest.fixture
def case(shared, sh, tmp_path):
    folder = shared / "data/faults/defaults"
    commands = dict(line.split("\t")[:2] for line in (folder / "CASES.tsv").read_text().splitlines())

    def run(name, old="", new="", status=0):
        shutil.copytree(folder / name, tmp_path, dirs_exist_ok=True, copy_function=shutil.copyfile)
        return sh(commands[name].replace(old, new), status).stdout

    return run


def first(report):
    return json.loads(report)["results"][0]


@pytest.mark.parametrize("name", ["group-forgets-patients", "batch-leans-to-a-class", "replicates-named-in-ids"])
def test_noise_is_not_learned(case, name):
    result = first(case(name))
    assert result["balanced_error"] > 0.3 and result["intervals"]["balanced_error"][1] >= 0.5


def test_one_pair_is_not_the_auc(case):
    assert first(case("patient-with-both-classes"))["auc"] == approx(0.5, abs=0.2)


def test_an_empty_cell(case):
    assert first(case("empty-cell-in-a-cohort"))["error"] < 0.1


def test_priors_with_batches(case):
    assert first(case("priors-of-other-batches"))["balanced_error"] == approx(0.5, abs=0.15)


def test_the_order_of_rows(case):
    shuffled, clean = (case("order-of-rows", "data.csv", name) for name in ("data.csv", "clean.csv"))
    shuffled, clean = (pd.read_table(io.StringIO(text)) for text in (shuffled, clean))
    assert list(shuffled.predicted) == list(clean.predicted)
    assert list(shuffled.score) == approx(list(clean.score))


def test_no_id_in_a_model(case, tmp_path):
    model = case("ids-in-a-model")
    ids = [line.split(",")[0] for line in (tmp_path / "data.csv").read_text().splitlines()[1:]]
    assert "twins" in model and not any(name[:12] in model or name[-12:] in model for name in ids)


def test_a_pipe_leaves_its_input(case, shared, tmp_path):
    case("pipe-overwrites-its-input", status=1)
    original = shared / "data/faults/defaults/pipe-overwrites-its-input/data.csv"
    assert (tmp_path / "data.csv").read_bytes() == original.read_bytes()


def test_the_event_is_positive(case):
    assert json.loads(case("positive-class"))["positive"] == "1:DECEASED"


def test_a_default_model_goes_to_cohorts_with_gaps(shared, sh):
    train, *cohorts = (
        f"{stem}.tsv.gz --labels {stem}.labels.tsv"
        for stem in (shared / "data/cohorts/breast_er" / name for name in ("West", "Sotiriou", "vantVeer"))
    )
    sh(f"rtlda preprocess {train} | rtlda fit -o m.json")
    for cohort in cohorts:
        assert first(sh(f"rtlda validate m.json {cohort} --format json").stdout)["auc"] > 0.8
