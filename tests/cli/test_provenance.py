"""A report and a model say how to repeat them."""

import hashlib
import json

import made
import pytest

import rtlda_cli as rtlda


@pytest.fixture
def digests(tmp_path):
    X, y = made.study((12, 12), 80)
    table = made.frame(X + 8).rename(index=lambda name: f"Doe_{name}")
    table.to_csv(tmp_path / "Doe.csv", index_label="sample")
    table.assign(label=y).label.to_csv(tmp_path / "Doe_labels.csv", index_label="sample")
    table.iloc[:, :60].to_csv(tmp_path / "Doe_other.csv", index_label="sample")
    return {path.name: f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}" for path in tmp_path.glob("Doe*")}


FIRST = "rtlda preprocess Doe.csv --labels Doe_labels.csv --shared-with Doe_other.csv --drop-sample Doe_s3 --log none"


def test_a_report_has_every_stage_and_input(sh, digests, tmp_path):
    sh(f"{FIRST} | rtlda select --k 7 > t.tsv; rtlda evaluate --cv 3 -o r.html < t.tsv")
    stages = json.loads(sh("cat t.tsv | rtlda evaluate --cv 3 --format json").stdout)["provenance"]
    assert [stage["command"] for stage in stages] == ["preprocess", "select", "evaluate"]
    assert set(stages[0]["inputs"]) == set(digests.values())
    assert stages[0]["settings"]["labels"] == [digests["Doe_labels.csv"]] and stages[0]["settings"]["log"] == "none"
    assert (stages[1]["settings"]["k"], stages[2]["settings"]["cv"]) == ("7", 3)
    assert stages[2]["versions"]["rtlda"] == rtlda.__version__
    page = (tmp_path / "r.html").read_text()
    assert digests["Doe.csv"] in page and "that a second table also had" in page


def test_a_model_has_them_too_and_no_name(sh, digests, tmp_path):
    sh(f"{FIRST} | rtlda fit --k 5 -o Doe_model.json")
    rtlda.save_model(rtlda.load_model(tmp_path / "Doe_model.json"), tmp_path / "again.json")
    text = (tmp_path / "again.json").read_text()
    assert digests["Doe.csv"] in text and "Doe" not in text
    found = json.loads(sh("cat Doe.csv | rtlda validate again.json --labels Doe_labels.csv --format json").stdout)
    assert [stage["command"] for stage in found["provenance"]] == ["preprocess", "fit", "validate"]
    assert digests["Doe.csv"] in found["provenance"][-1]["inputs"]
