"""A signature that is given: reading it, and keeping its weights as they are."""

import made
import numpy as np
import pandas as pd
import pytest
from laboratories import EFFECTS, cohort
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.io.sheets.signature import terms_of

MARKS = (("GBP5", "up"), ("DUSP3", "up"), ("KLF2", "down"))
WEIGHTS = (("GBP5", 0.5), ("DUSP3", 1.25), ("KLF2", -1.0))
X, Y = cohort((24, 16))
A, B, *_, C = X.columns[np.argsort(EFFECTS[1] - EFFECTS[0])]  # C is up in class 1
GIVEN = pd.Series({A: -0.5, B: -0.2, C: 1.0})


def fit(data=X, labels=Y, signature=GIVEN, **settings):
    return rtlda.fit(data, labels, rule="signature", signature=signature, **settings)


def weights(model):
    return dict(zip(model.genes, model.gene_columns()["weight"]))


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("gene,weight\nGBP5,0.5\nDUSP3,1.25\nKLF2,-1\n", WEIGHTS),
        ("GBP5;0,5\nDUSP3;1,25\nKLF2;−1\n", WEIGHTS),
        ("GBP5 0,5\nDUSP3  1,25\nKLF2 -1\n", WEIGHTS),
        ("GBP5 0,5\nDUSP3 1,25\nKLF2 -1,0\n", WEIGHTS),
        ('"","s1"\n"(Intercept)",3\n"GBP5",0.5\n"TP53",0\n"DUSP3",1.25\n"KLF2",-1\n', WEIGHTS),
        (",0\nGBP5,0.5\nDUSP3,1.25\nKLF2,-1\n", WEIGHTS),
        ("Symbol\tp\tCoefficient\nGBP5\t0.01\t+0.5\nDUSP3\t0.02\t1.25\nKLF2\t0.03\t-1\n", WEIGHTS),
        ("7157\t2\n3039\t-1\n", (("7157", 2.0), ("3039", -1.0))),
        ("GBP5,2\n", (("GBP5", 2.0),)),
        ("GBP5 up\nKLF2 down\n", MARKS[::2]),
        ("up GBP5\ndown KLF2\n", MARKS[::2]),
        ("# Sweeney 2016\nGBP5, Up\nDUSP3, up-regulated\n\nKLF2, DOWN\n", MARKS),
        ("+\tGBP5\n+\tDUSP3\n-\tKLF2\n", MARKS),
        ("GBP5 +\nDUSP3 +\nKLF2 -\n", MARKS),
        ("Up,Down\nGBP5,KLF2\nDUSP3,\n", MARKS),
        ("up,GBP5,DUSP3\ndown,KLF2\n", MARKS),
    ],
)
def test_as_people_type_it(put, text, want):
    assert terms_of(put("signature.txt", text)) == want


def test_a_workbook(put):
    assert terms_of(put("signature.xlsx", made.workbook(genes=[["gene", "beta"], *map(list, WEIGHTS)]))) == WEIGHTS


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("GBP5\nDUSP3\n", "no weights"),
        ("GBP5\n", "no weights"),
        ("GBP5,0\nKLF2,0\n", "no weights"),
        ("GBP5,up\nKLF2,-1\n", "mixes"),
        ("GBP5,1,2\nKLF2,3,4\n", "several columns"),
        ("GBP5,1\nDUSP3,\nKLF2,-1\n", "'DUSP3' with ''"),
        ("GBP5,upp\nDUSP3,up\nKLF2,down\n", "'GBP5' with 'upp'"),
        ("GBP5,1\nDUSP3,inf\nKLF2,-1\n", "'DUSP3' with 'inf'"),
    ],
)
def test_what_cannot_be_read(put, text, problem):
    with pytest.raises(rtlda.RtldaError, match=problem):
        terms_of(put("signature.csv", text))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_score_is_the_published_one_on_the_logs_as_they_were(sign):
    brighter = X + np.linspace(-1, 1, len(X))[:, None]
    model = fit(rtlda.preprocess(brighter, Y), None, sign * GIVEN, cutoff="priors")
    score = brighter[GIVEN.index] @ GIVEN
    want = score.groupby(Y).mean().mean() - score
    assert rtlda.predict(model, brighter).columns["score"] == approx(want.tolist())


def test_counts_stay_per_million():
    counts = np.round(2**X * np.linspace(1, 3, len(X))[:, None])
    model = fit(rtlda.preprocess(counts, Y, preset="counts"), None)
    kept = counts[model.raw_genes]
    score = np.log2(1 + 1e6 * kept.div(kept.sum(axis=1), axis=0))[GIVEN.index] @ GIVEN
    assert np.ptp(rtlda.predict(model, counts).columns["score"] + score) < 1e-9


def test_the_amount_of_rna_is_taken_out_of_cycles_in_training_and_after_it():
    cycles = 34 - X + np.linspace(-2, 2, len(X))[:, None]
    model = fit(rtlda.preprocess(cycles, Y, ct=True), None, cutoff="priors")
    score = rtlda.predict(model, cycles + 1, ct=True).to_frame().score
    assert score.groupby(Y).mean().sum() == approx(0, abs=1e-9)


def test_missing_genes_are_named_and_the_means_are_of_the_others():
    model = fit(signature={A: "down", B.upper(): "down", C: "up", "LOST": "up"})
    assert weights(model) == {A: 0.5, B: 0.5, C: -1}
    assert "1 of the signature's 4 genes, with 25% of its weight: LOST" in model.warnings[-1]


def test_a_symbol_takes_its_highest_row():
    values = np.random.default_rng(0).normal([5, 8, 6], 1, (20, 3))
    data = rtlda.Dataset(values, list("abcdefghijklmnopqrst"), ["p1", "p2", "p3"], {}, {"symbol": ["G", "G", "K"]})
    assert fit(data, [0, 1] * 10, {"G": 1, "p3": -1}).genes == ["p2", "p3"]


def test_another_laboratory_changes_no_weight_beside_another():
    adapted = weights(rtlda.adapt(fit(), *cohort((12, 12), laboratory=1)))
    assert np.ptp(pd.Series(adapted) / GIVEN) < 1e-9


def test_noise_gives_chance():
    studies = (made.noise(seed, (24, 16), 10) for seed in range(30))
    given = dict.fromkeys(X.columns[:3], 1)
    found = made.rows(rtlda.evaluate(made.frame(x), y, rule="signature", signature=given, cv=3) for x, y in studies)
    assert [found.balanced_error.mean(), found.auc.mean()] == approx([0.5, 0.5], abs=0.06)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"labels": np.arange(40) % 3}, "two classes"),
        ({"signature": None}, "needs its genes"),
        ({"signature": [A]}, "a mapping"),
        ({"signature": {A: 1, "LOST": 2}}, "67% of its weight: LOST. Too little"),
        ({"signature": pd.Series([1, 2], [A, A])}, "twice"),
        ({"k": 2}, "nothing to choose"),
        ({"calibrate": False}, "must be calibrated"),
    ],
)
def test_what_has_no_meaning(settings, problem):
    with pytest.raises(rtlda.RtldaError, match=problem):
        fit(**settings)


def test_from_the_shell(sh, put, tmp_path):
    X.assign(**{"class": Y, "age": np.arange(40) % 7 + 50}).to_csv(tmp_path / "study.csv", index_label="sample")
    put("secret.csv", GIVEN.to_csv())
    given = "study.csv --signature secret.csv --rule signature"
    assert "flatter" in sh(f"rtlda evaluate {given},panel --k 2,4 --cv 3 --clinical age").stdout
    sh(f"rtlda evaluate {given} --loo; rtlda fit {given} -o model.json; rtlda validate model.json study.csv")
    assert f"- 1 * [{C}]" in sh("rtlda inspect model.json").stdout
    assert "secret" not in (tmp_path / "model.json").read_text()
    assert "keeps them" in sh("rtlda predict model.json study.csv --adjust sample", status=1).stderr
    assert "also an input" in sh(f"rtlda evaluate {given} -o secret.csv", status=1).stderr


def test_sweeneys_score_has_its_own_auc_in_each_cohort(shared):
    from sklearn.metrics import roc_auc_score

    tables = []
    for path in sorted((shared / "data/cohorts/tb_vs_latent").glob("*.tsv.gz")):
        labels = pd.read_csv(str(path).replace(".tsv.gz", ".labels.tsv"), sep="\t", index_col=0)["class"]
        table = pd.read_csv(path, sep="\t", index_col=0).loc[["GBP5", "DUSP3", "KLF2"]].T
        tables.append(table.assign(label=labels, cohort=path.name))
    table = pd.concat(tables)
    found = rtlda.evaluate(table.iloc[:, :3], table.label, rule="signature", signature=dict(MARKS), batch=table.cohort)
    table["found"] = found.predictions().set_index("sample").score
    for _, own in table.groupby("cohort"):
        want = roc_auc_score(own.label == "active", (own.GBP5 + own.DUSP3) / 2 - own.KLF2)
        assert roc_auc_score(own.label == "active", own.found) == approx(want, abs=0.003)
