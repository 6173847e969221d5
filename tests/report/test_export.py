"""Exported models, run by R and by LibreOffice, against `predict`."""

import io
import os
import shutil
import subprocess
from dataclasses import replace

import made
import numpy as np
import openpyxl
import pandas as pd
import pytest
from laboratories import cohort
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.report.formats import delimited

AWKWARD = ['a"b', "c\\", "=1+1", "1-Mar", "NA", "é'#,β", '");quit();("']
CLASSES = np.array(["=A1", 'ill "\\" é'])


def program(name):
    if not shutil.which(name) and not os.environ.get("RTLDA_NEEDS_PROGRAMS"):
        pytest.skip(f"needs {name}")
    return name


def trained(sizes=(20, 14), raw=lambda X: 2**X, steps=None, **settings):
    """A model, and new samples for it."""
    X, y = cohort(sizes, signal=0.6)
    model = rtlda.fit(rtlda.preprocess(raw(X), y, **(steps or {"preset": "genepattern"})), **settings)
    return model, raw(cohort([4] * len(sizes), seed=1, signal=0.6)[0])


def adapted():
    model, _ = trained(rule="panel", sensitivity=0.9)
    return rtlda.adapt(model, *cohort((8, 8), laboratory=1)), cohort((4, 4), laboratory=1, seed=1)[0]


def of_cycles(**settings):
    X, y = cohort((20, 14))
    cycles = 34 - X.iloc[:, :40] + np.linspace(-2, 2, len(y))[:, None]
    return rtlda.fit(rtlda.preprocess(cycles, y, ct=True), **settings), cycles[::5]


def adapted_to_cycles():
    model, _ = trained(rule="panel")
    X, y = cohort((8, 8), laboratory=1)
    return rtlda.adapt(model, 34 - X[model.genes], y, ct=True), 34.1 - X[model.genes]


def collapsed():
    X, y = cohort((20, 14))
    data = rtlda.preprocess(X, y, preset="none")
    data = replace(data, steps=[], gene_info={"symbol": [f"G{j // 2}" for j in range(X.shape[1])]})
    return rtlda.fit(rtlda.preprocess(data, collapse="symbol"), rule="panel"), X[::5]


def awkward():
    X, y = made.study(genes=len(AWKWARD))
    X = pd.DataFrame(X, columns=AWKWARD)
    model = rtlda.fit(X, CLASSES[y], rule="signature", signature=dict(zip(AWKWARD, range(1, 9))))
    return model, X[::3][: len(AWKWARD)].set_axis(AWKWARD)


FEW_GENES = {
    "panel": lambda: trained(rule="panel", cutoff="equal-error", priors="sample", min_probability=0.95),
    "three classes": lambda: trained((14, 12, 10), rule="panel", steps={"preset": "dudoit"}),
    "standardized genes": lambda: trained(raw=lambda X: X, steps={"standardize": "genes"}, k=5),
    "adapted": adapted,
    "cycles": lambda: of_cycles(k=3),
    "adapted to cycles": adapted_to_cycles,
    "collapsed": collapsed,
    "awkward": awkward,
}
ALL_GENES = {
    "blend": lambda: trained(rule="blend", specificity=0.9),
    "counts": lambda: trained(raw=lambda X: np.round(2**X), steps={"preset": "counts"}, k=50),
}


def read(text):
    return pd.read_csv(io.BytesIO(text), sep="\t", dtype=str, keep_default_na=False)


def in_r(folder, model, new, **how):
    rtlda.export(model, folder / "score.R")
    new.T.to_csv(folder / "new.csv", **how)
    return subprocess.run([program("Rscript"), "score.R", "new.csv"], cwd=folder, capture_output=True)


@pytest.mark.parametrize("name", FEW_GENES | ALL_GENES)
def test_the_script_agrees_with_predict(tmp_path, name):
    model, new = (FEW_GENES | ALL_GENES)[name]()
    done = in_r(tmp_path, model, new.iloc[:, ::-1])
    assert not done.stderr
    found, want = read(done.stdout), read(delimited(rtlda.predict(model, new, any_scale=True).columns, "\t"))
    words = ["sample", "predicted", "reason"]
    assert list(found) == list(want) and found[words].equals(want[words])
    assert (
        np.abs(found.drop(columns=words).astype(float) - want.drop(columns=words).astype(float)).max(axis=None) < 1e-8
    )
    assert ("no call" in set(found.predicted)) == (name == "panel")


def test_the_script_calls_no_sample_that_lacks_a_gene(tmp_path):
    model, new = trained(rule="panel")
    gene = model.genes[1]
    new.loc["s1", gene] = np.nan
    for how in ({"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}, {"sep": "\t", "index_label": False}):
        found = read(in_r(tmp_path, model, new, **how).stdout)
        assert found.reason.tolist() == [f"no value for {gene}", *[""] * 7] and found.score[0] == "NA"
    assert set(read(in_r(tmp_path, model, new.drop(columns=gene)).stdout).predicted) == {"no call"}
    assert b"gene ids such as" in in_r(tmp_path, model, new.T).stderr
    twice = pd.concat([new.assign(**{gene: new[gene] / 2}), new[gene] * 1.5], axis=1)
    assert read(in_r(tmp_path, model, twice).stdout).score[1:].astype(float).tolist() == approx(
        found.score[1:].astype(float).tolist()
    )


def test_the_script_takes_no_code_for_a_cycle(tmp_path):
    model, new = adapted_to_cycles()
    new.iloc[:2, 0] = [0, 999]
    assert (read(in_r(tmp_path, model, new[:3]).stdout).predicted == "no call").tolist() == [True, True, False]


def test_the_sheet_agrees_with_predict_when_it_is_recalculated(tmp_path):
    office, wanted = program("soffice"), []

    def type_in(values, want):
        book = openpyxl.load_workbook(tmp_path / "score.xlsx")
        for gene, value, *_ in book.active.iter_rows():
            if value.fill.fill_type:
                value.value = values[gene.value]
        book.save(tmp_path / f"{len(wanted)}.xlsx")
        wanted.append(want)

    for make in FEW_GENES.values():
        model, new = make()
        rtlda.export(model, tmp_path / "score.xlsx")
        want = rtlda.predict(model, new, any_scale=True).to_frame().set_index("sample")
        for sample in {want.score.abs().idxmin(), want.score.idxmin()}:
            type_in(new.loc[sample], want.loc[sample].to_dict())
        if model.kind == "cycles":
            for code in (0, 999):
                type_in(new.iloc[0].to_dict() | {model.genes[0]: code}, {"predicted": "no call"})
    for gap in (None, "n/a"):
        type_in(new.iloc[0].to_dict() | {model.genes[0]: gap}, {"predicted": "no call", "score": ""})

    files = [f"{i}.xlsx" for i in range(len(wanted))]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    line = [office, profile, "--headless", "--convert-to", "xlsx", "--outdir", "done", *files]
    subprocess.run(line, cwd=tmp_path, check=True, capture_output=True)
    for file, want in zip(files, wanted):
        rows = openpyxl.load_workbook(tmp_path / "done" / file, data_only=True).active.values
        found = {name: "" if value is None else value for name, value, *_ in rows}
        assert {name: found[name] for name in want} == approx(want, abs=1e-8)
    assert set(AWKWARD) < set(found)


def test_refusals_give_the_reason(sh, tmp_path):
    X, y = made.study()
    data = made.frame(X).assign(age=np.arange(len(y)) % 5)
    for model, name, reason in [
        (rtlda.fit(X, y, rule="rda", lam=0.5, nu=0.5), "score.R", "not a weighted sum"),
        (rtlda.fit(data, y, clinical="age"), "score.R", "clinical"),
        (rtlda.fit(rtlda.preprocess(X, y, preset="logged"), k=3), "score.xlsx", "Export it as score.R"),
        (rtlda.fit(X, y, batch=np.arange(len(y)) % 2), "score.R", "no real laboratory"),
        (rtlda.fit(X, y), "score.py", "Name the file"),
    ]:
        rtlda.save_model(model, tmp_path / "model.json")
        assert reason in sh(f"rtlda export model.json -o {name}", status=1).stderr
    assert not list(tmp_path.glob("score*"))
    assert "lacks the checks" in sh("rtlda export model.json -o score.R; cat score.R").stdout
