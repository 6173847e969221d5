"""The rule, the step and the stage of CONTRIBUTING.md, added to a copy of the package exactly as it says."""

import io
import json
import re
import shutil
from pathlib import Path

import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx

ROOT = Path(__file__).parent.parent
X, Y = made.study((12, 12), 300, shift=2, marked=30)
PIPE = "rtlda markers t.csv --each 5"
RULE = "--rule medians --power 1 --cutoff priors"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    package = tmp_path_factory.mktemp("copy") / "rtlda_cli"
    shutil.copytree(ROOT / "rtlda_cli", package)
    guide = (ROOT / "CONTRIBUTING.md").read_text()
    blocks = re.findall(r"`rtlda_cli/([\w/]+\.py)`:\n\n```(?:py\n|diff\n\+)(.*?)```", guide, re.S)
    assert len(blocks) == 6
    for name, code in blocks:
        path = package / name
        if path.exists():
            assert len(code.splitlines()) == 1
            code = path.read_text().replace("_ALL = [\n", f"_ALL = [\n{code}")
        path.write_text(code)
    return package


@pytest.fixture(scope="module")
def warm_folder(start_warm, package):
    return start_warm(PYTHONPATH=str(package.parent))


@pytest.fixture
def extended(sh, tmp_path, package):
    sh.env["PYTHONPATH"] = str(package.parent)
    save(tmp_path, X, Y)
    return sh


def save(folder, values, labels):
    made.frame(values).assign(label=labels).to_csv(folder / "t.csv", index_label="sample")


def table(done):
    return pd.read_csv(io.StringIO(done.stdout), sep="\t")


def by_hand(train, y, new):
    rise = train[y == 0].mean(axis=0) - train[y == 1].mean(axis=0)
    markers = [np.argsort(-rise)[:5], np.argsort(rise)[:5]]
    train, new = (np.column_stack([values[:, own].mean(axis=1) for own in markers]) for values in (train, new))
    distances = [np.abs(new - np.median(train[y == code], axis=0)).sum(axis=1) for code in (0, 1)]
    return distances[1] - distances[0]


def test_every_fold_learns_the_step_and_the_rule_from_its_training_samples(extended):
    found = table(extended(f"{PIPE} | rtlda select --k 2 | rtlda evaluate {RULE} --cv 4 --predictions -"))
    for fold in range(1, 5):
        test = (found.fold == fold).to_numpy()
        assert list(found.score[test]) == approx(by_hand(X[~test], Y[~test], X[test]))


def test_the_step_sees_no_held_out_label(extended, tmp_path):
    fold_of, scores = np.arange(24) % 3, []
    made.frame(X).assign(fold=fold_of).fold.to_csv(tmp_path / "f.csv", index_label="sample")
    for labels in (Y, np.where(fold_of == 0, 1 - Y, Y)):
        save(tmp_path, X, labels)
        line = f"{PIPE} | rtlda evaluate --rule medians --cutoff equal-error --folds f.csv --predictions -"
        scores.append(table(extended(line)).score.to_numpy())
    assert scores[0][fold_of == 0] == approx(scores[1][fold_of == 0])
    assert scores[0][fold_of == 1] != approx(scores[1][fold_of == 1])


def test_both_are_saved_and_replayed(extended, tmp_path):
    extended(f"rtlda preprocess t.csv --preset none | rtlda markers --each 5 | rtlda fit {RULE} -o m.json")
    new = X + 0.3 * made.study((12, 12), 300, shift=0, seed=1)[0]
    made.frame(new).iloc[:, ::-1].to_csv(tmp_path / "new.csv", index_label="sample")
    assert list(table(extended("rtlda predict m.json new.csv")).score) == approx(by_hand(X, Y, new))
    shown = json.loads(extended("rtlda inspect m.json --format json").stdout)
    assert (shown["rule"], shown["power"], shown["steps"][-1]) == ("medians", 1, "markers: means of 10 markers")


def test_the_report_names_them_and_tunes_the_rule(extended):
    report = json.loads(extended(f"{PIPE} | rtlda evaluate --rule medians --cv 3 --format json").stdout)
    (result,) = report["results"]
    assert report["steps_in_folds"] == ["markers: means of 10 markers"] and "power" in result["tuning"]
    assert {gene["gene"] for gene in result["top_genes"]} == {"0 markers", "1 markers"}


def test_the_stage_is_learned_in_folds_saved_and_applied(extended):
    def odds(line):
        found = table(extended(line))
        return np.abs(np.log(found.p_0 / found.p_1))

    plain, capped = (odds(f"rtlda evaluate t.csv --k 5 --cv 3 --predictions - --cap {share}") for share in (1, 0.3))
    assert (capped <= plain + 1e-9).all() and capped.round(6).value_counts().head(3).sum() > 12
    extended("rtlda fit t.csv --k 5 --cap 0.3 -o capped.json; rtlda fit t.csv --k 5 -o plain.json")
    most = json.loads(extended("cat capped.json").stdout)["stages"][1]["most"]
    plain, capped = (odds(f"rtlda predict {name}.json t.csv") for name in ("plain", "capped"))
    assert plain.max() > most and list(capped) == approx(list(plain.clip(upper=most)))
